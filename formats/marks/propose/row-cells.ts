/** What a row has under a table's questions, and in the columns that name its students. */
import { pairs } from "d3-array";
import { type CellValue, isMark, parseCell } from "../cell-values.ts";
import type { GridRow } from "../grid.ts";
import type { ColumnProfile } from "./profile.ts";

export type Questions = readonly ColumnProfile[];

export const entriesIn = ({ cells }: GridRow, questions: Questions): CellValue[] =>
  questions.map(({ column }) => parseCell(cells[column]));
export const hasEntries = ({ cells }: GridRow, questions: Questions): boolean =>
  questions.some(({ column }) => parseCell(cells[column]) !== "empty");

export const namesIn = ({ cells }: GridRow, naming: Questions): string[] =>
  naming.map(({ column }) => cells[column]).filter((name) => name && name !== "NA");

/** From each of a row's numbers to the next. */
export const stepsAcross = ({ cells }: GridRow): number[] =>
  pairs(cells.map((cell) => parseCell(cell)).filter(isMark), (a, b) => b - a);
