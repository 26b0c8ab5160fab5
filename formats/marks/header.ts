/** Finds where a sheet's head ends and its students begin, and what each row of the head holds. */
import { sum } from "d3-array";
import { InputError } from "../../core/errors.ts";
import { parseEntry, parseMaximum } from "./entries.ts";
import { filled, type Grid, type GridRow } from "./grid.ts";
import {
  isLettered,
  isPart,
  joinParts,
  looksLikeQuestion,
  mendHeadings,
  parseQuestionHeading,
  questionRun,
} from "./headings.ts";
import {
  columnRole,
  isAlsoAName,
  isClassName,
  isSummaryLabel,
  namesStudents,
  type RowRole,
  rowRole,
} from "./labels.ts";

export interface Header {
  title?: string;
  /** The row that heads the students' column. */
  main: GridRow;
  headings: string[];
  /** The rows that describe the questions, by what they hold. */
  described: Partial<Record<RowRole, string[]>>;
  /** Rows of the head whose labels are not known. */
  passedOver: GridRow[];
  body: GridRow[];
}

export const MOST_HEAD_ROWS = 50;
/** A row's label stands in one of the columns that name the students. */
const LABEL_COLUMNS = 12;
/** The share of students who may have a slip, or the rest of a paper, in some cell. */
const FAULTY_ROWS = 0.15;
/** How many rows are looked at to judge a column. */
export const SAMPLE_ROWS = 500;

export function findHeader(grid: Grid): Header {
  const { rows } = grid;
  const main = mainRow(grid);
  const start = rows.indexOf(main);
  const above = rows.slice(0, start);
  const described: Header["described"] = {};
  for (const row of above) {
    const role = roleAbove(row, main, rows.slice(start + 1, start + SAMPLE_ROWS));
    if (role) described[role] ??= row.cells;
  }
  // The questions are named above, and the row that names the other columns holds their maxima.
  const questionRow = described.question && {
    ...main,
    cells: described.question.map((cell, column) => (columnRole(main.cells[column]) ? main.cells[column] : cell)),
  };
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
  if (described.question && holdsTopics(main.cells, described.question)) described.topic ??= main.cells;
  const title = above.map(filled).find((cells) => cells.length === 1 && !cells[0].startsWith("#"))?.[0];
  return { title, main, headings: headingsOf(main.cells, described), described, passedOver, body: rows.slice(end) };
}

function holdsTopics(cells: string[], numbers: string[]): boolean {
  const under = cells.filter((_, column) => looksLikeQuestion(numbers[column] ?? ""));
  return under.every((cell) => /^\p{L}{3}/u.test(cell) && !isPart(cell)) && new Set(under).size > 1;
}

/** The row that heads the students' column, or else the first that spans the sheet. */
function mainRow({ rows, place }: Grid): GridRow {
  const top = rows.slice(0, MOST_HEAD_ROWS);
  const widest = Math.max(...top.map((row) => filled(row).length));
  const isWide = (row: GridRow): boolean => filled(row).length >= Math.max(2, widest / 2);
  const naming = top.filter(({ cells }) => cells.some((cell) => namesStudents(columnRole(cell))));
  const main =
    naming.find(isWide) ??
    naming.findLast(
      (row) =>
        filled(row).every((cell) => columnRole(cell) || isPart(cell)) && top.slice(0, top.indexOf(row)).some(isWide),
    ) ??
    top.find(numbersQuestions) ??
    top.find((row) => isWide(row) && [undefined, "question"].includes(labelOf(row)));
  if (main) return main;
  throw new InputError(`${place}: no header row was found. Name the columns: Student, then each question.`);
}

/** Under an empty corner, as a student's marks are not, or in a form that no mark has. */
function numbersQuestions({ cells }: GridRow): boolean {
  const run = questionRun(cells.slice(1));
  return run.length > 2 && (run.some(isLettered) || (!cells[0] && new Set(run).size === run.length));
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
function roleAbove(row: GridRow, main: GridRow, later: GridRow[]): RowRole | undefined {
  const label = filled(row).length > 2 ? labelOf(row) : undefined;
  if (label === "max" && !coversWithMaxima(row, main)) return undefined;
  const namesPaper = (cell: string, index: number): boolean => !index || /^(paper|p)? ?\d[fh]?(?![\w/.-])/i.test(cell);
  if (label === "paper" && !filled(row).every(namesPaper)) return undefined;
  return label ?? guessAbove(row, main, later);
}

function coversWithMaxima(row: GridRow, main: GridRow): boolean {
  const cells = overQuestions(row, main).filter((cell) => !rowRole(cell));
  return (
    cells.length > 0 &&
    cells.length >= overQuestions(main, main).length / 2 &&
    cells.every((cell) => parseMaximum(cell) !== undefined)
  );
}

/** An unlabelled row above the header. A title has a cell over the students' names; these rows have none. */
function guessAbove(row: GridRow, main: GridRow, later: GridRow[]): RowRole | undefined {
  const cells = overQuestions(row, main);
  const below = overQuestions(main, main);
  const areNumbered = cells.length > 0 && cells.every(looksLikeQuestion) && new Set(cells).size === cells.length;
  const repeatsItself = below.some((cell, index) => cell === below[index - 1]);
  if (areNumbered && (below.length === 0 || (repeatsItself && cells.length >= below.length))) return "question";
  if (questionRun(row.cells).some(isLettered) && !row.cells[0] && questionRun(main.cells).length === 0)
    return "question";
  if (cells.length < 2 || row.cells[0]) return undefined;
  if (cells.every((cell) => /^(paper|p) ?\d/i.test(cell))) return "paper";
  if (below.some(isPart) && cells.every(looksLikeQuestion)) return "question";
  if (holdsMaxima(row, main, later)) return "max";
  return cells.every((cell) => parseEntry(cell) === "unreadable" && !/^section/i.test(cell)) ? "topic" : undefined;
}

/** What a row under the header describes, or nothing if it is the first student's. */
function roleBelow(row: GridRow, main: GridRow, later: GridRow[]): RowRole | undefined {
  const cells = overQuestions(row, main);
  const isName = (column: number): boolean =>
    namesStudents(columnRole(main.cells[column])) || (column === 0 && !startsWithQuestion(main));
  const names = row.cells.filter((cell, column) => cell && isName(column));
  const label =
    names.length > 1 && !/^points possible$/i.test(names[0]) ? undefined : (rowRole(names[0]) ?? labelOf(row));
  if (names.length === 1 && /^totals?$/i.test(names[0]) && holdsMaxima(row, main, later) && !sumsUp(row, later))
    return "max";
  if (names.length > 1 && rowRole(names.join(" ")) === "max" && !isStudentsRow(row, main, later)) return "max";
  if (isAlsoAName(names[0]) && label) return isStudentsRow(row, main, later) ? undefined : label;
  if (!label && names.length === 0 && cells.length > 0 && holdsMaxima(row, main, later)) return "max";
  if (label || names.length > 0 || cells.length === 0) return label;
  if (cells.some(isPart) && cells.every((cell) => isPart(cell) || /^[(/[]/.test(cell))) return "part";
  if (cells.some((cell) => /^(manual posting|muted)$/i.test(cell))) return "other";
  return cells.every((cell) => parseEntry(cell) === "unreadable") ? "topic" : undefined;
}

const startsWithQuestion = ({ cells }: GridRow): boolean => looksLikeQuestion(cells[0]) && !isClassName(cells[0]);

function sumsUp({ cells }: GridRow, later: GridRow[]): boolean {
  const column = cells.findLastIndex(Boolean);
  return parseEntry(cells[column]) === sum(later, (row) => Number(parseEntry(row.cells[column])));
}

/** Max is a student if he has a class, or if the others go by names too and his marks do not bound theirs. */
function isStudentsRow(row: GridRow, main: GridRow, later: GridRow[]): boolean {
  const at = row.cells.findIndex((cell) => isAlsoAName(cell));
  const hasClass = (cell: string, column: number): boolean =>
    Boolean(cell) && column !== at && columnRole(main.cells[column]) === "group";
  if (main.cells.some(looksLikeQuestion) && row.cells.some(hasClass)) return true;
  const areStated = overQuestions(main, main).every((heading) => parseQuestionHeading(heading).max !== undefined);
  const goByIds = later.filter(({ cells }) => /\d/.test(cells[at] ?? "")).length > later.length / 2;
  return (areStated || !goByIds) && !holdsMaxima(row, main, later);
}

/** Whether a row is positive throughout, and few of the students in `others` exceed it anywhere. */
export function holdsMaxima(row: GridRow, main: Pick<GridRow, "cells">, others: readonly GridRow[]): boolean {
  const isRemark = (cell: string, column: number): boolean =>
    parseMaximum(cell) === undefined &&
    main.cells.some(looksLikeQuestion) &&
    !looksLikeQuestion(main.cells[column] ?? "");
  const columns = [...row.cells.keys()].filter(
    (column) =>
      column > 0 &&
      row.cells[column] &&
      !columnRole(main.cells[column]) &&
      !rowRole(row.cells[column]) &&
      !isRemark(row.cells[column], column),
  );
  const maxima = columns.map((column) => parseMaximum(row.cells[column]) ?? 0);
  const end = others.findIndex(
    (other, index) => index > 2 && (other.number > others[index - 1].number + 1 || isSummaryLabel(filled(other)[0])),
  );
  const students = others.slice(0, end < 0 ? undefined : end);
  const exceeds = ({ cells }: GridRow): boolean =>
    columns.some((column, index) => Number(parseEntry(cells[column])) > maxima[index]);
  const allowed = Math.max(Number(students.length > 1), FAULTY_ROWS * students.length);
  return columns.length > 0 && !maxima.includes(0) && students.filter(exceeds).length <= allowed;
}

/** One heading for each column, from a header that may be spread over rows. */
function headingsOf(main: string[], { question, part }: Header["described"]): string[] {
  const parts = part ?? (question ? main.map((cell) => (isPart(cell) ? cell : "")) : []);
  const joined = joinParts(question ?? main, parts);
  const width = Math.max(main.length, joined.length);
  return mendHeadings(
    Array.from(
      { length: width },
      (_, column) =>
        ((!columnRole(main[column]) || looksLikeQuestion(question?.[column] ?? "")) && joined[column]) ||
        main[column] ||
        "",
    ),
  );
}
