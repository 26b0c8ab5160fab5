/** A table of each item's parameters, blanks, fit and differential item functioning (DIF). */
import { max, range } from "d3-array";
import { columnsOf } from "../../core/marks/likelihoods.ts";
import type { MarksMatrix } from "../../core/marks/matrix.ts";
import { type IrtItem, type IrtModel, maxMark } from "../../core/marks/model.ts";
import { type AttemptSoFar, type BlankCause, blanksOf } from "../../core/marks/omissions.ts";
import { fitOmissionRule } from "./blanks.ts";
import { type Dif, difByItem } from "./dif.ts";
import { largestGroups } from "./groups.ts";
import { type FitStatistic, misfits, pValueOf, scoreTestOfFit, summedScoreFit } from "./item-fit.ts";
import { type ItemResiduals, itemResiduals } from "./item-residuals.ts";
import { asSparseMarks, markCounts, type SparseMarks } from "./sparse-marks.ts";
import { encodeScores, selectScores, sortScores } from "./sparse-scores.ts";

/** Every row has the same keys, in the same order. A figure that the data cannot give is undefined. */
export type ItemFigures = Record<string, string | number | undefined>;

export interface ItemAnalysisOptions {
  /** Each row's group, for DIF. Only the 20 largest are compared. */
  groups?: readonly (string | undefined)[];
  /** The marks' rows, whose logs and forms tell an omitted item from one never seen. */
  attempts?: readonly AttemptSoFar[];
}

const TOO_FEW = "too few students";

/** The facility of fewer students would all but give their marks. */
const MIN_STUDENTS_FOR_FACILITY = 5;

/** A row for each of the model's items that the marks list. */
export function analyseItems(
  whole: IrtModel,
  given: MarksMatrix | SparseMarks,
  { groups = [], attempts }: ItemAnalysisOptions = {},
): ItemFigures[] {
  const marks = asSparseMarks(given);
  const counts = markCounts(marks);
  const columns = columnsOf(whole.items, marks);
  const marked = whole.items
    .map((item, j) => ({ item, column: columns[j] }))
    .filter(({ column }) => counts[column] > 0);
  // In the marks' order, which is then that of every row.
  const items = marked.sort((a, b) => a.column - b.column).map(({ item }) => item);
  const places = new Map(items.map((item, place) => [item, place]));
  const model = { items, ability: whole.ability };
  const encoded = encodeScores(marks, items);
  const scores = sortScores(encoded);
  const residuals = itemResiduals(scores, model);
  const summedScores = summedScoreFit(scores, model);
  const named = largestGroups(groups);
  const byItem = difByItem(
    named.map(({ rows }) => sortScores(selectScores(encoded, rows))),
    model,
  );
  const blanks = countBlanks(marks, attempts);
  const totals = new Float64Array(counts.length);
  for (const [i, mark] of marks.marks.entries()) totals[marks.columns[i]] += mark;
  const steps = max(whole.items, ({ scoreValues }) => scoreValues.length - 1) ?? 0;
  return whole.items.flatMap((item, j) => {
    if (columns[j] < 0) return [];
    const place = places.get(item) ?? -1;
    const students = counts[columns[j]];
    const { omitted, notReached } = blanks.get(item.id) as Record<BlankCause, number>;
    const difs = named.map(({ group }, g) => difColumns(group, byItem[place]?.[g]));
    return {
      item: item.id,
      max: maxMark(item),
      students,
      omitted,
      notReached,
      notGiven: marks.students.length - students - omitted - notReached,
      facility:
        students < MIN_STUDENTS_FOR_FACILITY ? undefined : figure(totals[columns[j]] / students / maxMark(item)),
      ...parameters(item, steps),
      ...fitColumns(residuals[place], summedScores[place]),
      ...Object.assign({}, ...difs),
    };
  });
}

function countBlanks(
  { students, items, starts, columns, marks }: SparseMarks,
  given: ItemAnalysisOptions["attempts"],
): Map<string, Record<BlankCause, number>> {
  const marksOf = (row: number): Record<string, number> =>
    Object.fromEntries(range(starts[row], starts[row + 1]).map((i) => [items[columns[i]].id, marks[i]]));
  const attempts = students.map((_, row) => ({ ...given?.[row], marks: given?.[row].marks ?? marksOf(row) }));
  const rule = fitOmissionRule(attempts, items);
  const counts = new Map(items.map(({ id }) => [id, { omitted: 0, notReached: 0 }]));
  for (const attempt of attempts)
    for (const [id, cause] of blanksOf(rule, attempt)) (counts.get(id) as Record<BlankCause, number>)[cause]++;
  return counts;
}

const figure = (value = Number.NaN): number | undefined =>
  Number.isFinite(value) ? Number(value.toFixed(4)) : undefined;

/** Step k is the ability at which the k-th score value becomes likelier than the one below it. */
function parameters(item: IrtItem, steps: number): ItemFigures {
  const { slope, intercepts, scoreValues } = item;
  const crossing = (low: number, high: number): number | undefined =>
    figure((intercepts[low] - intercepts[high]) / (slope * (scoreValues[high] - scoreValues[low])));
  return {
    slope: figure(slope),
    difficulty: crossing(0, scoreValues.length - 1),
    guessing: figure(item.guessing),
    scoreValues: scoreValues.join(" "),
    ...Object.fromEntries(range(1, steps + 1).map((k) => [`step${k}`, crossing(k - 1, k)])),
  };
}

function fitColumns(residuals: ItemResiduals | undefined, summedScore: FitStatistic | undefined): ItemFigures {
  const test = summedScore ?? (residuals && scoreTestOfFit(residuals));
  return {
    infit: figure(residuals && residuals.squares / residuals.variances),
    outfit: figure(residuals && residuals.standardisedSquares / residuals.students),
    sx2: figure(summedScore?.chiSquare),
    sx2Df: summedScore?.degrees,
    fitP: figure(test && pValueOf(test)),
    fitFlag: test ? (misfits(test) ? "misfit" : "none") : TOO_FEW,
  };
}

function difColumns(group: string, dif: Dif | undefined): ItemFigures {
  return {
    [`dif:${group}`]: figure(dif?.gap),
    [`difZ:${group}`]: figure(dif?.z),
    [`difCrossing:${group}`]: figure(dif?.crossingGap),
    [`difCrossingZ:${group}`]: figure(dif?.crossingZ),
    [`difP:${group}`]: figure(dif?.p),
    [`difFlag:${group}`]: dif?.flag ?? TOO_FEW,
  };
}
