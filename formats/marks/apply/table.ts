/** Applies one table's layout to its sheet. Nothing is worked out here: a role is taken as the layout gives it. */
import { range } from "d3-array";
import type { ColumnLayout, TableLayout } from "../../../core/cohort/layout.ts";
import { InputError } from "../../../core/errors.ts";
import { type Grid, tableGrid, widthOf } from "../grid.ts";
import { type Header, headerOf, type RowRoles } from "../header.ts";
import { LONGEST_ID } from "../headings.ts";
import { checkLimit, MAX_COLUMNS, MAX_QUESTIONS } from "../limits.ts";
import { readLong } from "./long.ts";
import type { PlacedColumn, RawTable } from "./raw-table.ts";
import { readWide } from "./wide.ts";

export function rowRolesOf({ rows, rowName }: Grid, layout: TableLayout): RowRoles {
  const listed = new Map(layout.rows.map(({ at, role }) => [at, role]));
  const roles = new Map<Grid["rows"][0], TableLayout["rows"][0]["role"]>();
  for (const row of rows) {
    const role = listed.get(rowName(row.number));
    if (role) roles.set(row, role);
  }
  return roles;
}

export function applyTable(sheet: Grid, layout: TableLayout): RawTable {
  const grid = tableGrid(sheet, layout);
  const header = headerOf(grid, rowRolesOf(grid, layout));
  const columns = placeColumns(grid, header, layout.columns);
  if (!columns.some(({ role }) => role === "mark" || role === "option")) {
    throw new InputError({ code: "layout-without-marks", values: { place: grid.place } });
  }
  const table = (layout.shape === "long" ? readLong : readWide)(grid, header, columns);
  if (table.rows.length === 0) throw new InputError({ code: "no-students", values: { place: grid.place } });
  checkLimit(grid.place, table.questions.length, MAX_QUESTIONS, "questions");
  if (layout.shape === "transposed") table.notes.unshift({ code: "students-across", values: {} });
  const above = sheet.rows[0].number < (layout.area?.firstRow ?? 0) && layout.shape === "transposed";
  const title = above ? sheet.rows[0].cells.find(Boolean)?.slice(0, LONGEST_ID) : header.title;
  return { ...table, name: layout.name ?? sheet.name, place: grid.place, title, blanks: layout.blanks, layout };
}

function placeColumns(grid: Grid, { headings, roles }: Header, columns: ColumnLayout[]): PlacedColumn[] {
  const indices = new Map(
    range(Math.min(widthOf(grid.rows), MAX_COLUMNS + 1)).map((column) => [grid.columnName(column), column]),
  );
  const placed = columns.map((layout) => {
    const { at, heading } = layout;
    const column = indices.get(at);
    const found =
      column === undefined
        ? []
        : [headings[column] ?? "", ...[...roles.keys()].slice(0, 50).map(({ cells }) => cells[column] || undefined)];
    if (column !== undefined && (heading === undefined || found.some((text) => text?.slice(0, LONGEST_ID) === heading)))
      return { ...layout, column };
    throw new InputError({
      code: "layout-unfit",
      values: { place: grid.place, column: at, heading, found: found[0]?.slice(0, 60) },
    });
  });
  const listed = new Set(placed.map(({ column }) => column));
  if (listed.size < placed.length)
    throw new InputError({ code: "layout-repeats-column", values: { place: grid.place } });
  const unlisted = [...headings.keys()].filter((column) => !listed.has(column) && headings[column]);
  return [
    ...placed,
    ...unlisted.map((column): PlacedColumn => ({ at: grid.columnName(column), role: "ignore", column })),
  ].sort((a, b) => a.column - b.column);
}
