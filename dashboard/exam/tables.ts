/** The files' tables as the layout has them, and changes to that layout. */
import { range } from "d3-array";
import { columnIndex, columnLetters, parseAddress } from "../../core/cohort/addresses.ts";
import type { MarksLayout, SheetLayout, TableLayout } from "../../core/cohort/layout.ts";
import type { SheetPreview } from "../../protocol/cohorts.ts";
import type { ExamSession } from "./session.ts";

export interface ShownTable {
  grid: SheetPreview["grids"][0];
  width: number;
  sheet: SheetLayout;
  table: TableLayout;
  /** The whole layout, with this table or its sheet changed. */
  withTable(changed: TableLayout): MarksLayout;
  withRole(role: SheetLayout["role"]): MarksLayout;
}

/** A row or a column of the file. In a transposed table, a row of the file is one of the layout's `columns`. */
export interface Line {
  /** A row's number or a column's letters. */
  at: string;
  list: "rows" | "columns";
  role: TableLayout["rows" | "columns"][0]["role"] | "student" | "outside";
}

/** What the teacher last asked for, or else the reader's nearest, with an entry for every tab. */
export function currentLayout({
  options,
  failure,
  saved,
  preview,
  areFilesSaved,
}: ExamSession): MarksLayout | undefined {
  const nearest = (failure?.error as { layout?: MarksLayout } | undefined)?.layout;
  const layout = options.layout ?? nearest ?? (areFilesSaved ? saved?.layout : undefined);
  if (!layout || !preview) return layout ?? preview?.layout;
  const left = [...layout.sheets];
  const proposed = preview.layout.sheets;
  const goesByOrder =
    left.length === proposed.length && !left.some(({ name }) => name && proposed.some((each) => each.name === name));
  const sheets = proposed.map((own): SheetLayout => {
    const index = goesByOrder ? 0 : left.findIndex(({ name }) => name === own.name);
    const [given] = index < 0 ? [] : left.splice(index, 1);
    return { name: own.name, role: given?.role ?? "ignore", tables: given?.tables?.length ? given.tables : own.tables };
  });
  return { ...layout, sheets };
}

/** Checked only as far as drawing it needs. The server checks the rest, as its schema would weigh on the page. */
export function layoutIn(json: string): MarksLayout | undefined {
  try {
    const layout: MarksLayout = JSON.parse(json);
    const lines = layout.sheets.flatMap(({ tables = [] }) =>
      tables.flatMap(({ rows, columns }) => [...rows, ...columns]),
    );
    return lines.every(({ at }) => at) ? layout : undefined;
  } catch {
    return undefined;
  }
}

export function shownTables(session: ExamSession): ShownTable[] {
  const layout = currentLayout(session);
  if (!layout || !session.preview) return [];
  return session.preview.grids.flatMap((grid, index) => {
    const sheet = layout.sheets[index];
    const { tables = [] } = sheet;
    const width = grid.rows.reduce((widest, { cells }) => Math.max(widest, cells.length), 0);
    const withSheet = (changed: SheetLayout): MarksLayout => ({
      ...layout,
      sheets: layout.sheets.map((each) => (each === sheet ? changed : each)),
    });
    return (sheet.role === "marks" ? tables : tables.slice(0, 1)).map((table) => ({
      grid,
      width,
      sheet,
      table,
      withTable: (changed) => withSheet({ ...sheet, tables: tables.map((each) => (each === table ? changed : each)) }),
      withRole: (role) => withSheet({ ...sheet, role }),
    }));
  });
}

export function rowLine({ table, sheet }: ShownTable, number: number): Line {
  const { firstRow = 1, lastRow = number } = table.area ?? {};
  const isInside = sheet.role === "marks" && number >= firstRow && number <= lastRow;
  return lineIn(table, table.shape === "transposed" ? "columns" : "rows", `${number}`, isInside);
}

export function columnLine({ table, sheet }: ShownTable, index: number): Line {
  const at = columnLetters(index);
  const { firstColumn = "A", lastColumn = at } = table.area ?? {};
  const isInside = sheet.role === "marks" && index >= columnIndex(firstColumn) && index <= columnIndex(lastColumn);
  return lineIn(table, table.shape === "transposed" ? "rows" : "columns", at, isInside);
}

function lineIn(table: TableLayout, list: Line["list"], at: string, isInside: boolean): Line {
  const listed = table[list].find((each) => each.at === at)?.role;
  return { at, list, role: isInside ? (listed ?? (list === "rows" ? "student" : "ignore")) : "outside" };
}

/** The lines of the table that run the same way, in order. */
export function linesOf(shown: ShownTable, list: Line["list"]): Line[] {
  const isDown = (list === "rows") === (shown.table.shape !== "transposed");
  const lines = isDown
    ? shown.grid.rows.map(({ number }) => rowLine(shown, number))
    : range(shown.width).map((index) => columnLine(shown, index));
  return lines.filter(({ role }) => role !== "outside");
}

/** A layout names each column's heading as a check, which a change to the head of the table would fail. */
export const withoutHeadings = (table: TableLayout): TableLayout => ({
  ...table,
  columns: table.columns.map(({ heading, ...column }) => column),
});

/** The table that has the cell, and the cell's place in its sheet. */
export function findCell(
  tables: ShownTable[],
  address: string,
): { table: number; row: number; column: number } | undefined {
  const at = parseAddress(address);
  if (!at) return undefined;
  const { prefix, row, column } = at;
  const table = tables.findIndex(
    (shown) =>
      shown.grid.prefix === prefix &&
      rowLine(shown, row).role !== "outside" &&
      columnLine(shown, column).role !== "outside",
  );
  return table < 0 ? undefined : { table, row, column };
}
