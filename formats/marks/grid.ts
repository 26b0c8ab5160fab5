/** A CSV file and a workbook's sheet both become a grid of text, so that one reader serves both. */
import { max, range } from "d3-array";
import { columnIndex, columnLetters } from "../../core/cohort/addresses.ts";
import type { TableLayout } from "../../core/cohort/layout.ts";
import { checkLimit, MAX_COLUMNS } from "./limits.ts";

export interface GridRow {
  /** As a spreadsheet numbers it, from 1. */
  number: number;
  /** Trimmed. A row may be shorter than its neighbours. */
  cells: string[];
}

export interface Grid {
  /** The sheet's tab, or a CSV file's name without its extension. */
  name: string;
  /** The file, and the tab if it has several, for errors. */
  place: string;
  /** Whether its file has other sheets. */
  isOneOfMany: boolean;
  isHidden?: boolean;
  /** Without the empty ones. */
  rows: GridRow[];
  /** `H26`, with the sheet's name where several are read. */
  address(row: number, column: number): string;
  /** What the file calls a row and a column of this grid: `26` and `H`, or the other way round if it is transposed. */
  rowName(row: number): string;
  columnName(column: number): string;
  /** Whether a cell is merged with one before it. Absent for a CSV file, which cannot say. */
  isMerged?(row: number, column: number): boolean;
}

export const filled = ({ cells }: GridRow): string[] => cells.filter(Boolean);

/** The second cells nearly always differ, which spares joining the rest. */
export const haveSameCells = (a: GridRow, b: GridRow): boolean =>
  a.cells[1] === b.cells[1] && a.cells.join() === b.cells.join();

/** What starts the address of each of a whole sheet's cells: `'Paper 2'!`, or nothing. */
export const addressPrefix = ({ address }: Grid): string => address(1, 0).slice(0, -"A1".length);

export const widthOf = (rows: readonly GridRow[]): number => max(rows, ({ cells }) => cells.length) ?? 0;

/** The part of a sheet that a table takes up, with its students down the side. */
export function tableGrid(sheet: Grid, { shape, area }: Pick<TableLayout, "shape" | "area">): Grid {
  const grid = area ? cut(sheet, area) : sheet;
  return shape === "transposed" ? transpose(grid) : grid;
}

function cut(grid: Grid, area: NonNullable<TableLayout["area"]>): Grid {
  const { firstRow = 1, lastRow = Number.POSITIVE_INFINITY, firstColumn, lastColumn, where } = area;
  const left = firstColumn ? columnIndex(firstColumn) : 0;
  const right = lastColumn ? columnIndex(lastColumn) + 1 : undefined;
  const tested = columnIndex(where?.column ?? "A");
  const belongs = ({ number, cells }: GridRow): boolean =>
    number >= firstRow &&
    number <= lastRow &&
    (!where || number <= where.below || !cells[tested] || cells[tested] === where.equals);
  const rows = grid.rows.filter(belongs).map(({ number, cells }) => ({ number, cells: cells.slice(left, right) }));
  const { address, columnName, isMerged } = grid;
  return {
    ...grid,
    rows: rows.filter(({ cells }) => cells.some(Boolean)),
    address: (row, column) => address(row, column + left),
    columnName: (column) => columnName(column + left),
    isMerged: isMerged && ((row, column) => isMerged(row, column + left)),
  };
}

function transpose(grid: Grid): Grid {
  const { rows, address, rowName, columnName, isMerged } = grid;
  checkLimit(grid.place, rows.length, MAX_COLUMNS, "rows, where students are across the top");
  const numbers = rows.map(({ number }) => number);
  return {
    ...grid,
    rows: range(widthOf(rows))
      .map((column) => ({ number: column + 1, cells: rows.map(({ cells }) => cells[column] ?? "") }))
      .filter(({ cells }) => cells.some(Boolean)),
    address: (row, column) => address(numbers[column], row - 1),
    rowName: (row) => columnName(row - 1),
    columnName: (column) => rowName(numbers[column]),
    isMerged: isMerged && ((row, column) => isMerged(numbers[column], row - 1)),
  };
}

/** How the rows and columns of a whole sheet are named. */
export function sheetAddresses(prefix: string): Pick<Grid, "address" | "rowName" | "columnName"> {
  return {
    address: (row, column) => `${prefix}${columnLetters(column)}${row}`,
    rowName: String,
    columnName: columnLetters,
  };
}
