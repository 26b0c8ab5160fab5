/** Marks options by their key. */
import { range, sum } from "d3-array";
import { matchesKey, normaliseKey, normaliseOption } from "../../../core/cohort/options.ts";
import { sharedMaximum } from "../cell-values.ts";
import { templateOf } from "./patterns.ts";
import { type ColumnProfile, withValues } from "./profile.ts";

/** A column's key for each row, from the sheet or from a bank. */
export type KeysOf = (column: ColumnProfile) => string[] | undefined;

/** The columns that hold options for their key, as the marks that the key gives. A key may also stand above marks. */
export function markedByKey(columns: readonly ColumnProfile[], keysOf: KeysOf): Map<number, ColumnProfile> {
  const keyed = columns.flatMap((profile) => {
    const keys = keysOf(profile)?.map(normaliseKey);
    if (!keys?.some(Boolean)) return [];
    // An answer of 3/4 is not 3 marks out of 4.
    const column = sharedMaximum(profile.texts.filter(Boolean)) ? { ...profile, max: undefined } : profile;
    const values = column.texts.map((text, row) =>
      text ? Number(matchesKey(normaliseOption(text), keys[row])) * (column.max ?? 1) : Number.NaN,
    );
    return [
      {
        column,
        isChosen: values.some(Boolean),
        isZeroRight: column.values.some((value, row) => value === 0 && values[row] > 0),
        marked: withValues({ ...column, kind: "number", hint: undefined }, values),
      },
    ];
  });
  const numeric = keyed.filter(({ column }) => column.kind === "number");
  const areMarks = ({ column: { high, low, max } }: (typeof keyed)[0]): boolean =>
    high <= (max ?? 1) && (low <= 0 || max !== undefined);
  // True and false, or 1 and 0, are answers where every key is one of them and some are false.
  const areTrueOrFalse =
    numeric.length > 1 &&
    numeric.every(({ column }) => column.high <= 1) &&
    numeric.some(({ isZeroRight }) => isZeroRight);
  const areOptions =
    areTrueOrFalse || numeric.filter((each) => each.isChosen && !areMarks(each)).length >= numeric.length / 2;
  // Nobody may have given the right answer to a question that is headed like the rest.
  const templates = new Set(keyed.flatMap(({ column, isChosen }) => (isChosen ? templateOf(column.heading) : [])));
  const holdsOptions = (each: (typeof keyed)[0]): boolean =>
    each.column.kind === "number"
      ? areTrueOrFalse || (areOptions && !(areMarks(each) && each.column.low <= 0 && !each.isChosen))
      : each.column.kind === "letters" ||
        (each.column.kind !== "empty" && templates.has(templateOf(each.column.heading))) ||
        each.isChosen;
  return new Map(keyed.filter(holdsOptions).map(({ marked }) => [marked.column, marked]));
}

/**
 * A sheet may mark its own options, in columns of their own, and no question must count twice.
 *
 * @returns The columns to pass over: those marks if the key gives the same, and otherwise the options.
 */
export function repeatedByKey(
  marked: ReadonlyMap<number, ColumnProfile>,
  columns: readonly ColumnProfile[],
): Set<number> {
  const unkeyed = new Set(columns.filter(({ column, kind }) => kind === "number" && !marked.has(column)));
  const twins = [...marked.values()].flatMap((option) => {
    const isRight = (mark: number, row: number): boolean => mark > 0 === option.values[row] > 0;
    const mark = [...unkeyed].find(({ values, distinct }) => distinct <= 2 && values.every(isRight));
    return mark && unkeyed.delete(mark) ? { option, mark } : [];
  });
  if (marked.size < 3 || twins.length < marked.size) return new Set();
  const areSame = twins.every(({ option, mark }) => option.high === mark.high);
  return new Set(twins.map(({ option, mark }) => (areSame ? mark : option).column));
}

/** What a right answer and a wrong one earn, as multiples of the marks that a key alone gives. */
export interface MarkScheme {
  right: number;
  wrong: number;
}

const PENALTIES = [1, 1 / 2, 1 / 3, 1 / 4, 1 / 5];

/** Negative marking shows only in a total: +1 and −¼, or +4 and −1. */
export function negativeMarking(marked: ColumnProfile[], others: ColumnProfile[]): MarkScheme | undefined {
  const rows = range(marked[0]?.values.length ?? 0).filter((row) => marked.some(({ values }) => values[row] >= 0));
  const won = rows.map((row) => sum(marked, ({ values }) => values[row]));
  const lost = rows.map((row) => sum(marked, ({ values, max = 1 }) => max - values[row]));
  const schemes = (marked.some(({ max }) => max !== undefined) ? [1] : [1, 2, 3, 4, 5]).flatMap((right) =>
    PENALTIES.map((share) => ({ right, wrong: -right * share })),
  );
  const totals = others.filter(({ kind, distinct }) => kind === "number" && distinct > 2);
  return schemes.find(({ right, wrong }) =>
    totals.some(({ values }) => {
      const agrees = (row: number, index: number): boolean =>
        Math.abs(right * won[index] + wrong * lost[index] - values[row]) <= 0.006 * Math.max(1, lost[index]);
      return rows.length > 2 && rows.filter(agrees).length >= 0.8 * rows.length;
    }),
  );
}
