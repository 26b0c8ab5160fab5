/** The marks that an item can be given, and which of them a mark counts as. */
import { range } from "d3-array";
import { isPass } from "../../core/marks/matrix.ts";
import type { MarkedItem } from "../../core/marks/model.ts";
import type { SparseMarks } from "./sparse-marks.ts";

const MAX_WHOLE_MARKS = 40;
const MAX_SCORE_VALUES = 2 * MAX_WHOLE_MARKS + 1;
/** Finer marks are rounded to this many even steps. With 10, ability on an exam marked in percent was measurably worse. */
const STEPS_FOR_FINE_MARKS = 20;

/**
 * 0, the maximum, every mark seen, and every whole mark too, since one that nobody scored is still a mark.
 *
 * @param earlier For each item, the score values that an earlier model gave it, which it keeps.
 */
export function markedItems(
  { items, columns, marks }: SparseMarks,
  earlier: readonly (readonly number[] | undefined)[] = [],
): MarkedItem[] {
  const seen = items.map(
    ({ max }, j) => new Set([0, max, ...(max <= MAX_WHOLE_MARKS ? range(max) : []), ...(earlier[j] ?? [])]),
  );
  for (let i = 0; i < marks.length; i++) {
    const values = seen[columns[i]];
    if (marks[i] > 0 && marks[i] < items[columns[i]].max && values.size <= MAX_SCORE_VALUES) values.add(marks[i]);
  }
  return items.map(({ max, topic: _, ...item }, j) => {
    const limit = Math.min(MAX_SCORE_VALUES, Math.max(2 * max, STEPS_FOR_FINE_MARKS) + 1);
    const evenSteps = [...range(STEPS_FOR_FINE_MARKS).map((step) => (max * step) / STEPS_FOR_FINE_MARKS), max];
    return { ...item, scoreValues: seen[j].size > limit ? evenSteps : [...seen[j]].sort((a, b) => a - b) };
  });
}

/** The index of the nearest score value on the mark's side of half marks. */
export function nearestScore(values: readonly number[], given: number): number {
  const max = values[values.length - 1];
  const mark = Math.min(given, max);
  let above = 0;
  while (values[above] < mark) above++;
  if (values[above] === mark) return above;
  if (isPass(values[above], max) !== isPass(values[above - 1], max)) return isPass(mark, max) ? above : above - 1;
  return values[above] - mark < mark - values[above - 1] ? above : above - 1;
}
