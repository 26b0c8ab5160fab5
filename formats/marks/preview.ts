/** Marks files as they are, for a screen on which a layout is corrected. It works for sheets that the reader refuses. */
import { range } from "d3-array";
import { LAYOUT_VERSION, LayoutError, type MarksLayout, type TableLayout } from "../../core/cohort/layout.ts";
import { isInputError } from "../../core/errors.ts";
import type { FileInput, TextOptions } from "../table/source.ts";
import { type OpenedSheets, openSheets } from "./files/open.ts";
import { addressPrefix, type Grid, type GridRow, widthOf } from "./grid.ts";
import { tablesIfAny } from "./propose/tables.ts";
import { proposeLayout } from "./propose/workbook.ts";

export interface MarksPreview {
  /** The reader's proposal, or the nearest to one. Every sheet has `tables`, which count once its role is `marks`. */
  layout: MarksLayout;
  /** In the order of the layout's sheets. */
  grids: { name: string; prefix: string; rows: GridRow[] }[];
}

export async function previewMarks(files: readonly FileInput[], options: TextOptions): Promise<MarksPreview> {
  const opened = await openSheets(files, options);
  const { grids, checksum } = opened;
  const proposal = nearestLayout(opened);
  const sheets = grids.map((grid, index) => {
    const { role = grid.isHidden ? "ignore" : "marks", tables = [] } = proposal?.sheets[index] ?? {};
    return { ...(grids.length > 1 && { name: grid.name }), role, tables: tables.length > 0 ? tables : tablesOf(grid) };
  });
  return {
    layout: { version: LAYOUT_VERSION, checksum, sheets },
    grids: grids.map((grid) => ({ name: grid.name, prefix: addressPrefix(grid), rows: grid.rows })),
  };
}

function tablesOf(grid: Grid): TableLayout[] {
  const tables = tablesIfAny(grid).map(({ layout }) => layout);
  return tables.length > 0 ? tables : [plainTable(grid)];
}

/** Somewhere to start from: headings along the top, and students down the side. */
function plainTable({ rows, rowName, columnName }: Grid): TableLayout {
  return {
    shape: "wide",
    rows: [{ at: rowName(rows[0].number), role: "headings" }],
    columns: range(widthOf(rows)).map((column) => ({ at: columnName(column), role: column > 0 ? "ignore" : "id" })),
  };
}

function nearestLayout(opened: OpenedSheets): MarksLayout | undefined {
  try {
    return proposeLayout(opened, undefined, {}).layout;
  } catch (error) {
    if (!isInputError(error)) throw error;
    return error instanceof LayoutError ? error.layout : undefined;
  }
}
