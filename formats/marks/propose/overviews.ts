/** A workbook's tabs that only show again what its marks say: totals by topic or by paper, and one student's slip. */

import { range, sum } from "d3-array";
import { normaliseStudentKey } from "../../../core/cohort/sheet.ts";
import type { RawRow, RawTable } from "../apply/raw-table.ts";
import { COMPARED_ROWS } from "../apply/raw-table.ts";
import { parseCell } from "../cell-values.ts";

type Figure = (row: RawRow) => number;

/** An overview has a column for each paper, and a few more. */
const MOST_COLUMNS = 15;

const totalOf = (cells: readonly string[]): number => sum(cells, (cell) => Number(parseCell(cell)));

/** Matches a table's students with those of others, and gives a test of whether some figure in each row is that student's total there. */
function totalsTest(table: RawTable, others: readonly RawTable[]): (figureOf: Figure) => boolean {
  const rows = others.flatMap((other) => other.rows);
  const matchings = (["id", "name"] as const).map((field) => {
    const keyOf = (row: RawRow): string => normaliseStudentKey(row[field] ?? row.id ?? row.name ?? "");
    const theirs = Map.groupBy(rows, keyOf);
    return table.rows.slice(0, COMPARED_ROWS).flatMap((row) => {
      const total = sum(theirs.get(keyOf(row)) ?? [], ({ cells }) => totalOf(cells));
      return total > 0 ? { row, total } : [];
    });
  });
  return (figureOf) =>
    matchings.some((shared) => {
      const same = shared.filter(({ row, total }) => Math.abs(figureOf(row) - total) < 0.01);
      return new Set(same.map(({ total }) => total)).size > 3 && same.length >= 0.8 * shared.length;
    });
}

/** The questions of a short table that are another's totals. */
function carriedIn(table: RawTable, others: readonly RawTable[]): number[] {
  if (table.questions.length > MOST_COLUMNS) return [];
  const tests = others.filter(({ questions }) => questions.length > 1).map((other) => totalsTest(table, [other]));
  return range(table.questions.length).filter((question) =>
    tests.some((givesTotals) => givesTotals(({ cells }) => totalOf([cells[question]]))),
  );
}

/** Whether a table has another's totals among its columns, or has fewer columns that add up to those of one or of all. */
export function summarises(table: RawTable, others: readonly RawTable[]): boolean {
  const fuller = others.filter(({ questions }) => questions.length > table.questions.length);
  return (
    [...fuller.map((other) => [other]), fuller].some((some) =>
      totalsTest(table, some)(({ cells }) => totalOf(cells)),
    ) || carriedIn(table, others).length > 0
  );
}

/**
 * A paper's tab may carry an earlier paper's total forward. That column, and any total that takes it in, are then left out of its layout.
 * @returns Whether there were such columns, and questions besides them.
 */
export function leaveOutCarried(table: RawTable, others: readonly RawTable[]): boolean {
  const marks = table.layout.columns.filter(({ role }) => role === "mark");
  const carried = marks.length === table.questions.length ? carriedIn(table, others) : [];
  if (carried.length === 0 || carried.length > marks.length / 2) return false;
  const totals = table.layout.columns.filter(({ role }) => role === "total");
  for (const column of [...carried.map((question) => marks[question]), ...totals]) column.role = "ignore";
  return true;
}

/** Whether a table's own total adds up some papers, which shows them to be one exam. */
export const addsUp = (table: RawTable, papers: readonly RawTable[]): boolean =>
  totalsTest(table, papers)(({ totals }) => totalOf(totals));

/** A feedback slip lists the questions down the side, with the marks of whichever student was last looked up. */
export const isSlip = ({ rows, layout }: RawTable, others: readonly RawTable[]): boolean =>
  rows.length === 1 &&
  layout.shape === "transposed" &&
  others.some(
    (other) => other.rows.length > 1 && (other.layout.shape !== "transposed" || !(rows[0].name ?? rows[0].id)),
  );
