/** Finds where a sheet's head ends and its students begin, and what each row of the head holds. */
import { InputError } from "../../core/errors.ts";
import { isMark, parseEntry, parseMaximum } from "./entries.ts";
import type { Grid, GridRow } from "./grid.ts";
import { columnRole, looksLikeQuestion, namesStudents, type RowRole, rowRole } from "./labels.ts";
import { checkLimit, MAX_COLUMNS } from "./limits.ts";

export interface Header {
  title?: string;
  headings: string[];
  /** The rows that describe the questions, by what they hold. */
  described: Partial<Record<RowRole, string[]>>;
  /** Rows of the head whose labels are not known. */
  passedOver: GridRow[];
  body: GridRow[];
}

const MOST_HEAD_ROWS = 50;
/** A row's label stands in one of the columns that name the students. */
const LABEL_COLUMNS = 12;
/** How many rows are looked at to judge a column. */
export const SAMPLE_ROWS = 500;

export const filled = ({ cells }: GridRow): string[] => cells.filter(Boolean);

export function findHeader(grid: Grid): Header {
  const { rows } = grid;
  const main = mainRow(grid);
  const start = rows.indexOf(main);
  const above = rows.slice(0, start);
  const described: Header["described"] = {};
  for (const row of above) {
    const role = roleAbove(row, main);
    if (role) described[role] ??= row.cells;
  }
  // The questions are named above, and the row that names the other columns holds their maxima.
  const questionRow = described.question && { ...main, cells: described.question };
  if (questionRow && coversWithMaxima(main, questionRow)) described.max ??= main.cells;
  const passedOver: GridRow[] = [];
  let end = start + 1;
  for (; end < Math.min(rows.length, start + MOST_HEAD_ROWS); end++) {
    const later = rows.slice(end + 1, end + SAMPLE_ROWS);
    const role = roleBelow(rows[end], main, later);
    if (role) described[role] ??= rows[end].cells;
    else if (headGoesOn(later, described)) passedOver.push(rows[end]);
    else break;
  }
  const title = above.map(filled).find((cells) => cells.length === 1 && !cells[0].startsWith("#"))?.[0];
  return { title, headings: headingsOf(main.cells, described), described, passedOver, body: rows.slice(end) };
}

/** The row that heads the students' column, or else the first that spans the sheet. */
function mainRow({ rows, place }: Grid): GridRow {
  const top = rows.slice(0, MOST_HEAD_ROWS);
  checkLimit(place, Math.max(...top.map(({ cells }) => cells.findLastIndex(Boolean))), MAX_COLUMNS, "columns");
  const widest = Math.max(...top.map((row) => filled(row).length));
  const isWide = (row: GridRow): boolean => filled(row).length >= Math.max(2, widest / 2);
  const naming = top.filter(({ cells }) => cells.some((cell) => namesStudents(columnRole(cell))));
  const main =
    naming.find(isWide) ??
    naming.findLast((row) => filled(row).every(columnRole) && top.slice(0, top.indexOf(row)).some(isWide)) ??
    top.find((row) => isWide(row) && [undefined, "question"].includes(labelOf(row)));
  if (main) return main;
  throw new InputError(`${place}: no header row was found. Name the columns: Student, then each question.`);
}

/** Whether a row of maxima or topics is just ahead, with students under it. */
function headGoesOn(later: GridRow[], described: Header["described"]): boolean {
  const isAwaited = (row: GridRow): boolean => {
    const label = labelOf(row);
    return (label === "max" || label === "topic") && !described[label] && !isAlsoAName(filled(row)[0]);
  };
  return later.length > 5 && later.slice(0, 2).some(isAwaited);
}

function labelOf({ cells }: GridRow): RowRole | undefined {
  return rowRole(cells.slice(0, LABEL_COLUMNS).find(Boolean));
}

/** The row's cells in the columns that the header leaves for questions. */
function overQuestions({ cells }: GridRow, main: GridRow): string[] {
  return cells.filter((cell, column) => cell && column > 0 && !columnRole(main.cells[column]));
}

/** "Paper, 1, Date, 3 March" and "Total marks, 80" are titles, though they start with a label. */
function roleAbove(row: GridRow, main: GridRow): RowRole | undefined {
  const label = filled(row).length > 2 ? labelOf(row) : undefined;
  if (label === "max" && !coversWithMaxima(row, main)) return undefined;
  const namesPaper = (cell: string, index: number): boolean => !index || /^(paper|p)? ?\d[fh]?(?![\w/.-])/i.test(cell);
  if (label === "paper" && !filled(row).every(namesPaper)) return undefined;
  return label ?? guessAbove(row, main);
}

function coversWithMaxima(row: GridRow, main: GridRow): boolean {
  const cells = overQuestions(row, main);
  return (
    cells.length > 0 &&
    cells.length >= overQuestions(main, main).length / 2 &&
    cells.every((cell) => parseMaximum(cell) !== undefined)
  );
}

/** An unlabelled row above the header. A title has a cell over the students' names; these rows have none. */
function guessAbove(row: GridRow, main: GridRow): RowRole | undefined {
  const cells = overQuestions(row, main);
  const below = overQuestions(main, main);
  const areNumbered = cells.length > 0 && cells.every(looksLikeQuestion) && new Set(cells).size === cells.length;
  const repeatsItself = below.some((cell, index) => cell === below[index - 1]);
  if (areNumbered && (below.length === 0 || (repeatsItself && cells.length >= below.length))) return "question";
  if (cells.length < 2 || row.cells[0]) return undefined;
  if (cells.every((cell) => /^(paper|p) ?\d/i.test(cell))) return "paper";
  if (below.some(isPart) && cells.every(looksLikeQuestion)) return "question";
  if (cells.every((cell) => parseMaximum(cell))) return "max";
  return cells.every((cell) => parseEntry(cell) === "unreadable" && !/^section/i.test(cell)) ? "topic" : undefined;
}

/** What a row under the header describes, or nothing if it is the first student's. */
function roleBelow(row: GridRow, main: GridRow, later: GridRow[]): RowRole | undefined {
  const cells = overQuestions(row, main);
  const names = row.cells.filter((cell, column) => cell && (!column || namesStudents(columnRole(main.cells[column]))));
  const label = names.length > 1 && !/^points possible$/i.test(names[0]) ? undefined : labelOf(row);
  if (isAlsoAName(names[0]) && label) return isStudentsRow(row, main, later) ? undefined : label;
  if (!label && names.length === 0 && cells.length > 0 && holdsMaxima(row, main, later)) return "max";
  if (label || names.length > 0 || cells.length === 0) return label;
  if (cells.every(isPart)) return "part";
  if (cells.some((cell) => /^(manual posting|muted)$/i.test(cell))) return "other";
  return cells.every((cell) => parseEntry(cell) === "unreadable") ? "topic" : undefined;
}

const isAlsoAName = (label = ""): boolean => /^(max|mark)$/i.test(label);

/** Max is a student if he has a class, or if the others go by names too and his marks do not bound theirs. */
function isStudentsRow(row: GridRow, main: GridRow, later: GridRow[]): boolean {
  const at = row.cells.findIndex(Boolean);
  if (row.cells.some((cell, column) => cell && columnRole(main.cells[column]) === "group" && column !== at))
    return true;
  const goByIds = later.filter(({ cells }) => /\d/.test(cells[at] ?? "")).length > later.length / 2;
  return !goByIds && !holdsMaxima(row, main, later);
}

/** Whether a row is positive throughout, and almost no mark in `others` exceeds it. */
export function holdsMaxima(row: GridRow, main: Pick<GridRow, "cells">, others: readonly GridRow[]): boolean {
  let [marks, above] = [0, 0];
  for (const [column, text] of row.cells.entries()) {
    if (!text || column === 0 || columnRole(main.cells[column]) || rowRole(text)) continue;
    const max = parseMaximum(text);
    if (!max) return false;
    const entries = others.map(({ cells }) => parseEntry(cells[column])).filter(isMark);
    marks += entries.length;
    above += entries.filter((mark) => mark > max).length;
  }
  return above <= Math.max(Number(marks > 3), 0.02 * marks);
}

const isPart = (text: string): boolean => /^\(?([a-h]|i{1,3}|iv|v)\)?(\(?(i{1,3}|iv|v)\)?)?$/.test(text);

/** One heading for each column, from a header that may be spread over rows: `3` merged across `a` and `b`. */
function headingsOf(main: string[], { question, part }: Header["described"]): string[] {
  const numbers = question ?? main;
  const parts = part ?? (question ? main : []);
  let number = "";
  return Array.from({ length: Math.max(main.length, numbers.length) }, (_, column) => {
    if (columnRole(main[column])) return main[column];
    const suffix = parts[column] && (part || isPart(parts[column])) ? parts[column] : "";
    number = numbers[column] || (suffix ? number : "");
    return (number + suffix || main[column] || "").replace(/\s+/g, " ");
  });
}
