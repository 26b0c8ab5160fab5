/** A workbook's tabs that only show again what its marks say: totals by topic or by paper, and one student's slip. */
import { range, sum } from "d3-array";
import { normaliseStudentKey } from "../../../core/cohort/sheet.ts";
import type { RawRow, RawTable } from "../apply/raw-table.ts";
import { parseCell } from "../cell-values.ts";

type Figure = (row: RawRow) => number;

const COMPARED_ROWS = 200;
const MOST_PAPERS = 12;

const totalOf = (cells: readonly string[]): number => sum(cells, (cell) => Number(parseCell(cell)));

/** Whether one of some figures in each row of a table is that student's total over other tables. */
function givesTotals(table: RawTable, figures: readonly Figure[], others: readonly RawTable[]): boolean {
  return (["id", "name"] as const).some((field) => {
    const keyOf = (row: RawRow): string => normaliseStudentKey(row[field] ?? row.id ?? row.name ?? "");
    const theirs = Map.groupBy(
      others.flatMap(({ rows }) => rows),
      keyOf,
    );
    const shared = table.rows.slice(0, COMPARED_ROWS).flatMap((row) => {
      const total = sum(theirs.get(keyOf(row)) ?? [], ({ cells }) => totalOf(cells));
      return total > 0 ? { row, total } : [];
    });
    return figures.some((figureOf) => {
      const same = shared.filter(({ row, total }) => Math.abs(figureOf(row) - total) < 0.01);
      return new Set(same.map(({ total }) => total)).size > 3 && same.length >= 0.8 * shared.length;
    });
  });
}

/** Whether a table has fewer columns, which add up to the totals of one of the others or of all, or one of which gives them. */
export function summarises(table: RawTable, others: readonly RawTable[]): boolean {
  const fuller = others.filter(({ questions }) => questions.length > table.questions.length);
  const figures: Figure[] = [
    ({ cells }) => totalOf(cells),
    ...range(Math.min(table.questions.length, MOST_PAPERS)).map(
      (column): Figure =>
        ({ cells }) =>
          totalOf([cells[column]]),
    ),
  ];
  return [...fuller.map((other) => [other]), fuller].some((some) => givesTotals(table, figures, some));
}

/** Whether a table's own total adds up some papers, which shows them to be one exam. */
export const addsUp = (table: RawTable, papers: readonly RawTable[]): boolean =>
  givesTotals(table, [({ totals }) => totalOf(totals)], papers);

/** A feedback slip lists the questions down the side, with the marks of whichever student was last looked up. */
export const isSlip = ({ rows, layout }: RawTable, others: readonly RawTable[]): boolean =>
  rows.length === 1 &&
  layout.shape === "transposed" &&
  others.some(
    (other) => other.rows.length > 1 && (other.layout.shape !== "transposed" || !(rows[0].name ?? rows[0].id)),
  );
