/** Which of a teacher's corrections still hold when other files take an exam's place. None may land on another student. */
import { min } from "d3-array";
import { columnIndex } from "../../core/cohort/addresses.ts";
import type { MarksLayout, SheetLayout, TableLayout } from "../../core/cohort/layout.ts";
import type { SheetOptions, SheetPreview } from "../../protocol/cohorts.ts";

type Row = TableLayout["rows"][0];

/** @param preview Of the new files, where they can be opened. */
export function carriedOver(options: SheetOptions, preview?: SheetPreview): SheetOptions {
  const { cells, joins, encoding, layout, ...kept } = options;
  if (!layout || !preview || !stillFits(layout, preview.layout)) return kept;
  return { ...kept, layout: withEveryStudent(layout) };
}

export const withEveryStudent = (layout: MarksLayout): MarksLayout => ({
  ...layout,
  sheets: layout.sheets.map((sheet) => ({ ...sheet, tables: sheet.tables?.map(headOf) })),
});

export const linesLeftOut = ({ sheets }: MarksLayout): string[] =>
  tablesOf(sheets).flatMap((table) => leftOut(table).map(({ at }) => at));

/** Whether the teacher made a correction that those files would be read without. */
export function losesCorrections(options: SheetOptions, preview?: SheetPreview): boolean {
  const { cells, joins, layout } = options;
  if (Object.keys({ ...cells, ...joins }).length > 0) return true;
  if (!layout) return false;
  return !carriedOver(options, preview).layout || linesLeftOut(layout).length > 0;
}

const tablesOf = (sheets: SheetLayout[]): TableLayout[] =>
  sheets.flatMap(({ role, tables = [] }) => (role === "marks" ? tables : []));

/** The reader checks a layout by its headings, and would not notice a new tab, question or student beyond it. */
function stillFits({ sheets }: MarksLayout, proposed: MarksLayout): boolean {
  const widthOf = ({ tables }: SheetLayout): number => tables?.[0]?.columns.length ?? 0;
  return (
    sheets.length === proposed.sheets.length &&
    sheets.every((sheet, index) => sheet.role !== "marks" || widthOf(sheet) >= widthOf(proposed.sheets[index])) &&
    tablesOf(sheets).every(
      ({ shape, area, columns }) =>
        columns.some(({ heading }) => heading) && !(shape === "transposed" ? area?.lastColumn : area?.lastRow),
    )
  );
}

const placeOf = ({ at }: Row): number => Number(at) || columnIndex(at);

/** The rows under the headings that are not read. In another file a student may be there. */
function leftOut({ rows }: TableLayout, roles: Row["role"][] = ["ignore"]): Row[] {
  const headings = min(rows, (row) => (row.role === "headings" ? placeOf(row) : undefined)) ?? 0;
  return rows.filter((row) => roles.includes(row.role) && placeOf(row) > headings);
}

/** It ends at its first row, so the reader works out those among the students afresh, even in a file of the same length. */
function headOf(table: TableLayout): TableLayout {
  const dropped = new Set(leftOut(table, ["ignore", "summary"]));
  const endsAt = table.shape === "transposed" ? "A" : "1";
  return { ...table, endsAt, rows: table.rows.filter((row) => !dropped.has(row)) };
}
