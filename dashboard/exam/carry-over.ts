/** Which of a teacher's corrections still hold when other files take an exam's place. None may land on another student. */
import { min } from "d3-array";
import { columnIndex } from "../../core/cohort/addresses.ts";
import type { MarksLayout, SheetLayout, TableLayout } from "../../core/cohort/layout.ts";
import type { SheetOptions, SheetPreview } from "../../protocol/cohorts.ts";

type Row = TableLayout["rows"][0];

/** @param preview Of the new files, where they can be opened. */
export function carriedOver(options: SheetOptions, preview?: SheetPreview): SheetOptions {
  const { cells, joins, earlierStudents, encoding, layout, ...kept } = options;
  if (!layout || !preview || !stillFits(layout, preview.layout)) return kept;
  return { ...kept, layout };
}

/** Whether the teacher made a correction that those files would be read without. */
export function losesCorrections(options: SheetOptions, preview?: SheetPreview): boolean {
  const { cells, joins, earlierStudents, layout } = options;
  if (Object.keys({ ...cells, ...joins, ...earlierStudents }).length > 0) return true;
  if (!layout) return false;
  return !carriedOver(options, preview).layout || tablesOf(layout.sheets).some(leavesRowsOut);
}

const tablesOf = (sheets: SheetLayout[]): TableLayout[] =>
  sheets.flatMap(({ role, tables = [] }) => (role === "marks" ? tables : []));

/** Where a tab, a question or a block may have been added, the reader would refuse the layout, and does better without. */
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

/** In another file a student may be in those rows, so the reader works them out afresh. */
function leavesRowsOut({ rows }: TableLayout): boolean {
  const headings = min(rows, (row) => (row.role === "headings" ? placeOf(row) : undefined)) ?? 0;
  return rows.some((row) => row.role === "ignore" && placeOf(row) > headings);
}
