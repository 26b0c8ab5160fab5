/** Rows that are worked out from the students' marks or the maxima, and the bits by which that is likelier than a student's. */
import { max, mean, median, min, sum } from "d3-array";
import type { GridRow } from "../grid.ts";
import { type Marks, numberIn, placesOf } from "./row-figures.ts";

type Cell = Omit<Marks[0], "places"> & { value: number };
type Statistic = (marks: number[], most?: number) => number | undefined;

/** For a row that gives each mean in fractions that no student has. */
export const EXACT_MEANS_BITS = 24;
const MOST_FOR_EXTREME = 8;

const countOf = (marks: number[], test: (mark: number) => boolean): number => marks.filter(test).length;

const WORKED_OUT: readonly Statistic[] = [(marks) => mean(marks), (marks) => sum(marks)];
const EXTREMES: Record<"highest" | "lowest", Statistic> = {
  highest: (marks) => max(marks),
  lowest: (marks) => min(marks),
};
/** As a spreadsheet saves it in cells that are formatted as whole. */
const roundedMean: Statistic = (marks) => Math.round(mean(marks) ?? 0);
const MIDDLES: readonly Statistic[] = [roundedMean, (marks) => median(marks)];
/** The median of fewer students than this is often one more student's marks. */
const FEWEST_FOR_MEDIAN = 5;
const fullMarks: Statistic = (marks, most = max(marks)) => countOf(marks, (mark) => mark === most);
const COUNTS: readonly Statistic[] = [
  (marks) => countOf(marks, (mark) => mark === 0),
  (marks) => countOf(marks, (mark) => mark > 0),
  fullMarks,
];

const cellsOf = (row: GridRow, marks: Marks): Cell[] =>
  marks
    .map(({ question, values, given, seen }) => ({ question, values, given, seen, value: numberIn(row, question) }))
    .filter(({ value, given }) => !Number.isNaN(value) && given.length > 1);

const isWholeRow = (cells: Cell[], marks: Marks): boolean =>
  cells.length > 3 && cells.length >= marks.length / 2 && cells[0].given.length > 2;

/** A grade after the questions may have no statistic, but each question has. */
function isUnbroken(cells: Cell[], marks: Marks): boolean {
  const last = cells.at(-1)?.question.column ?? 0;
  const upToLast = marks.filter(({ given, question }) => given.length > 1 && question.column <= last);
  return isWholeRow(cells, marks) && cells.length === upToLast.length;
}

/** How seldom a student would have just these marks. */
const surpriseOf = (cells: Cell[]): number =>
  sum(cells, ({ given, seen, value }) => Math.log2((given.length + 1) / ((seen.get(value) ?? 0) + 0.5)));

/** Marks rise and fall together, so a row is no rarer than the students who have just the same marks show it to be. */
function rarityOf(cells: Cell[]): number {
  const students = [...cells[0].values.keys()];
  const equals = students.filter((student) => cells.every(({ values, value }) => (values[student] || 0) === value));
  return Math.log2((students.length + 1) / equals.length);
}

/** A student may well be the best, or the worst, at everything. */
const extremeBits = (cells: Cell[]): number => Math.min(MOST_FOR_EXTREME, rarityOf(cells));

/** To the places written, and with or without the blanks, which may be zeros. */
function holds(statistic: Statistic, row: GridRow, { question, given, values, value }: Cell): boolean {
  const rounding = 0.5 * 10 ** -Math.max(1, placesOf(row.cells[question.column]));
  const isNear = (marks: number[]): boolean =>
    Math.abs((statistic(marks, question.max) ?? 0) - value) <= rounding + 1e-9;
  return isNear(given) || (given.length < values.length && isNear(values.map((mark) => mark || 0)));
}

export function extremeOf(row: GridRow, marks: Marks): keyof typeof EXTREMES | undefined {
  const cells = cellsOf(row, marks);
  return (["highest", "lowest"] as const).find(
    (name) => isUnbroken(cells, marks) && cells.every((cell) => holds(EXTREMES[name], row, cell)),
  );
}

/** Each column's mean or sum; or its highest or lowest mark. */
export function asStatistic(row: GridRow, marks: Marks): number {
  const cells = cellsOf(row, marks);
  const isWorkedOut = WORKED_OUT.some((statistic) => cells.every((cell) => holds(statistic, row, cell)));
  const fresh = cells.filter(({ given, value }) => !given.includes(value));
  const fractions = sum(fresh, ({ value }) => (value % 0.5 > 0 ? 3 : Number(value % 1 > 0)));
  if (fresh.length > 0 && isWorkedOut && (fractions > 2 || cells[0].given.length > 2))
    return surpriseOf(cells) + (fractions > 2 ? EXACT_MEANS_BITS : 0);
  return (isWorkedOut && isUnbroken(cells, marks)) || extremeOf(row, marks) ? extremeBits(cells) : -Infinity;
}

/** Figures that look just like marks. */
export function asWholeFigures(row: GridRow, marks: Marks): number {
  const cells = cellsOf(row, marks);
  // Where no maximum is stated, the highest mark may not be a full one.
  const mayBeUnreached = ({ value, question }: Cell): boolean => value === 0 && question.max === undefined;
  const fits = (statistic: Statistic): boolean =>
    cells.every((cell) => holds(statistic, row, cell) || (statistic === fullMarks && mayBeUnreached(cell))) &&
    cells.filter((cell) => holds(statistic, row, cell)).length > cells.length / 4;
  // Counts of only 0 and 1 are any student's marks.
  const all = cells.some(({ value }) => value > 1) ? [...MIDDLES, ...COUNTS] : MIDDLES;
  const statistics = cells[0]?.given.length < FEWEST_FOR_MEDIAN ? [roundedMean] : all;
  if (!isUnbroken(cells, marks) || !statistics.some(fits)) return -Infinity;
  const telling = MIDDLES.some(fits) ? cells : cells.filter((cell) => !mayBeUnreached(cell));
  // Where most answers are right, the median is a student who has them all right.
  const isUsual = cells.every(({ seen, value, given }) => (seen.get(value) ?? 0) >= given.length / 4);
  return Math.min(surpriseOf(telling), rarityOf(cells), isUsual || extremeOf(row, marks) ? MOST_FOR_EXTREME : Infinity);
}

const PASS_SHARES = [0.4, 0.5, 0.6];

/** A pass mark for each question: the same share of every maximum, rounded alike. */
export function asPassMarks(row: GridRow, marks: Marks): number {
  const cells = cellsOf(row, marks);
  const isShare = (share: number, round: (mark: number) => number): boolean =>
    cells.every(({ question, given, value }) => value === round(share * (question.max ?? Math.max(...given))));
  const varies = new Set(cells.map(({ value }) => value)).size > 1;
  const fits = PASS_SHARES.some((share) =>
    [Number, Math.floor, Math.round, Math.ceil].some((to) => isShare(share, to)),
  );
  return isWholeRow(cells, marks) && varies && fits ? surpriseOf(cells) : -Infinity;
}
