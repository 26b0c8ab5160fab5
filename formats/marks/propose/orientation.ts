/** Tells whether a sheet has a row for each student, or a column. */
import { max, pairs, range } from "d3-array";
import { withPlainDigits } from "../cell-values.ts";
import { filled, type Grid, type GridRow } from "../grid.ts";
import type { Header } from "../header.ts";
import {
  isLettered,
  looksLikeQuestion,
  numbersQuestions,
  parseQuestionHeading,
  questionNumber,
  questionRun,
} from "../headings.ts";
import { columnHint, namesStudents, rowHint } from "../hints.ts";
import { MAX_QUESTIONS } from "../limits.ts";

const HEAD_ROWS = 15;
const HEAD_COLUMNS = 4;
const MOST_PAPERS = 6;
/** `Aufgabe 3` is a question as surely as `Q3`, where `P3` may as well be an id. */
const WORD_BEFORE_NUMBER = /^\p{L}{2,}\.? |^\p{L}{4,}/u;

export function hasStudentsAcross({ rows }: Grid): boolean {
  if (rows.length > 2 * MAX_QUESTIONS) return false;
  const across = rows.slice(0, HEAD_ROWS).map(({ cells }) => cells);
  const down = range(HEAD_COLUMNS).map((column) => rows.map(({ cells }) => cells[column] ?? ""));
  return (max(down, (cells) => sureness(cells, false)) ?? 0) > (max(across, (cells) => sureness(cells, true)) ?? 0);
}

/** Rows numbered from 1 under headings that are only words could be students or questions, and nothing says which. */
export function hasNumberedRows({ headings, body }: Header, prefix = WORD_BEFORE_NUMBER): boolean {
  const labels = body.slice(0, 2 * MAX_QUESTIONS).map(({ cells }) => cells[0].replace(prefix, ""));
  const numbered = questionRun(labels);
  const areLabelled = headings.some((heading) => looksLikeQuestion(heading) || namesStudents(columnHint(heading)));
  return !areLabelled && /^1(?!\d)/.test(numbered[0] ?? "") && numbered.length >= 0.6 * body.length;
}

export const FULL_NAME = /^[\p{Lu}\p{Lo}]\D{0,40}\s[\p{Lu}\p{Lo}]\D{0,40}$/u;
/** More different words than this, side by side, are more often people's names than questions'. */
const MOST_NAMED_QUESTIONS = 11;

/** Whether rows that are numbered after a word or a letter, in any language, have maxima or stand under what look like students. */
export function hasStudentsOverNumberedRows({ rows }: Grid): boolean {
  const labels =
    rows.length > 2 * MAX_QUESTIONS ? [] : rows.map(({ cells }) => withPlainDigits(cells[0] ?? "").normalize("NFKC"));
  const first = labels.findIndex(
    (label, row) =>
      /^[^\d@]*0?1(?!\d)[^@]*$/.test(label) &&
      numbersQuestions(labels.slice(row, row + 3)) &&
      !/^\D*0+$/.test(labels[row - 1] ?? "") &&
      filled(rows[row]).length > 4,
  );
  if (first < 1 || !numbersQuestions(labels.slice(first))) return false;
  if (labels.slice(first, first + 3).every((label) => parseQuestionHeading(label).max !== undefined)) return true;
  // A register is numbered too, and has its names beside the numbers.
  const isBare = /^\d+$/.test(rows[first].cells[0]);
  const beside = new Set(
    rows.slice(first).flatMap(({ cells }) => cells.slice(1, HEAD_COLUMNS).filter((cell) => /\p{L}|\d{4}/u.test(cell))),
  );
  if (isBare && beside.size > 0.7 * (rows.length - first)) return false;
  const word = labels[first].replace(/\d.*/, "");
  if (namesStudents(columnHint(word))) return false;
  // `Name` in the corner may head its row as well as its column.
  const isLabelled = ({ cells }: GridRow): boolean =>
    cells
      .slice(0, 2)
      .some((cell) => rowHint(cell) === "topic" || (namesStudents(columnHint(cell)) && !WORD_BEFORE_NUMBER.test(word)));
  return rows
    .slice(Math.max(0, first - HEAD_COLUMNS), first)
    .some(
      (row) => filled(row).length >= 0.8 * filled(rows[first]).length && !isLabelled(row) && listsStudents(row, isBare),
    );
}

export function listsStudents(row: GridRow, needsFullNames: boolean): boolean {
  const cells = filled(row).slice(1);
  const mostly = (pattern: RegExp): boolean =>
    new Set(cells.filter((cell) => pattern.test(cell))).size >= 0.6 * cells.length;
  const areWords = cells.length > MOST_NAMED_QUESTIONS && mostly(/^[\p{Lu}\p{Lo}]\D*$/u);
  return mostly(FULL_NAME) || (!needsFullNames && (areWords || mostly(/^[1-9]\d{2,}$/)));
}

/** How sure it is that a row or a column names the questions, and not students who go by numbers. */
function sureness(cells: string[], isAcross: boolean): number {
  const run = questionRun(cells);
  if (run.length === 0 || run.length < cells.filter(Boolean).length / 3) return 0;
  // Numbers that start again for each student are those of a table with a row for each answer.
  const restarts = pairs(run.map(questionNumber)).filter(([a, b]) => b < a).length;
  const repeatsExactly = new Set(run).size * (restarts + 1) === run.length;
  if (!isAcross && restarts >= (repeatsExactly ? MOST_PAPERS / 2 : MOST_PAPERS)) return 0;
  const before = cells.slice(0, cells.indexOf(run[0])).filter(Boolean);
  const label = columnHint(before.at(-1));
  // Classes and seats also go 1A, 1B, 2A, so a `3a` counts for less than a `Q3`, or than a row that heads the students.
  const areClasses = ["group", "form"].includes(columnHint(before[0]) ?? "") || new Set(run).size < run.length;
  const areParts = !areClasses && /^0?1(?!\d)/.test(run[0]);
  const isWorded = (cell: string): boolean => isLettered(cell) || /^\p{L}{4}|^\d\d?\.\d$/u.test(cell);
  const arePrefixed = run.filter((cell) => /^\D/.test(cell)).length >= 0.8 * run.length;
  const lettering = run.some(isWorded) ? (arePrefixed ? 4 : 2 * Number(areParts)) : 0;
  const headsStudents = isAcross && !run[0].startsWith("00") && before.some((cell) => namesStudents(columnHint(cell)));
  return lettering + (label === "question" ? 2 : 3 * Number(headsStudents));
}

/** Titles stand above the row of students' names. */
export function firstWideRow({ rows }: Grid): number {
  const widest = max(rows, (row) => filled(row).length) ?? 0;
  return rows.find((row) => filled(row).length >= widest / 2)?.number ?? 1;
}
