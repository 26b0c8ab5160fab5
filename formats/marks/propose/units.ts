/** Cells may be shares of each maximum, percentages or a game's points, or may hold codes among the marks. */
import type { ColumnLayout } from "../../../core/cohort/layout.ts";
import { MISSING_CODES } from "../cell-values.ts";
import { type ColumnProfile, withValues } from "./profile.ts";

type Unit = ColumnLayout["unit"];

/** Other ways to read a column's cells, each of which gives back the column itself where it does not apply. */
export const CONVERSIONS: readonly [Unit, (column: ColumnProfile) => ColumnProfile][] = [
  ["share", (column) => (column.max && column.max !== 1 && column.high <= 1 ? times(column, column.max) : column)],
  ["percent", (column) => (isPercentOfMaximum(column) ? times(column, (column.max ?? 0) / 100) : column)],
  [undefined, withoutCodes],
];

const isPercentOfMaximum = ({ max, high, kind }: ColumnProfile): boolean =>
  max !== undefined && max > 0 && high <= 100 && (high > max || kind === "percent");

const times = (column: ColumnProfile, factor: number): ColumnProfile =>
  withValues(
    { ...column, kind: "number" },
    column.values.map((value) => Math.round(value * factor * 100) / 100),
  );

/** A total leaves out a 9 that stands for "missing". */
function withoutCodes(column: ColumnProfile): ColumnProfile {
  const marks = withValues(
    column,
    column.values.map((value) => (MISSING_CODES.has(value) ? 0 : value)),
  );
  const standApart = column.high >= 2 * marks.high + 3 || column.low < marks.low;
  return standApart && column.values.some((value) => value >= 0 && !MISSING_CODES.has(value)) ? marks : column;
}

/** Whether a value is the share of `whole`, to within rounding, that whole or half marks make of a maximum. */
export const isShareOf = (value: number, max: number, whole: number): boolean =>
  value <= whole && Math.abs((value / whole) * max * 2 - Math.round((value / whole) * max * 2)) <= 0.011 * max + 0.02;

/** What the cells themselves show, where no total has. */
export function unitOf(questions: readonly ColumnProfile[], isProved: boolean): Unit {
  const scored = questions.flatMap(({ values }) => values.filter(Boolean));
  if (questions.every(({ max }) => max === undefined)) {
    // Kahoot and its like give hundreds of points for a right answer, more for a quick one, and none for a wrong one.
    const hasZeros = questions.some(({ low, kind }) => low === 0 && kind === "number");
    return hasZeros && new Set(scored).size > 5 && scored.every((value) => value > 100) ? "points" : undefined;
  }
  if (questions.every(({ kind }) => kind === "percent")) return "percent";
  const areSharesOf = (whole: number): boolean =>
    !isProved &&
    scored.length > 10 &&
    questions.every(({ values, max }) => max && values.every((value) => !value || isShareOf(value, max, whole)));
  const fractional = questions.filter(({ max = 0, values }) => max > 1 && values.some((value) => value % 1 > 0));
  if (fractional.length > 1 && areSharesOf(1)) return "share";
  return questions.some(({ high, max = 100 }) => high === 100 && max < 100) && areSharesOf(100) ? "percent" : undefined;
}
