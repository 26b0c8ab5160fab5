/** Tells whether a sheet has a row for each student, or a column. */
import { max, pairs, range } from "d3-array";
import { filled, type Grid } from "../grid.ts";
import type { Header } from "../header.ts";
import { isLettered, looksLikeQuestion, questionNumber, questionRun } from "../headings.ts";
import { columnHint, namesStudents } from "../hints.ts";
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
  const arePrefixed = run.filter((cell) => /^\D/.test(cell)).length >= 0.8 * run.length;
  const lettering = run.some(isLettered) ? (arePrefixed ? 4 : 2 * Number(areParts)) : 0;
  const headsStudents = isAcross && !run[0].startsWith("00") && before.some((cell) => namesStudents(columnHint(cell)));
  return lettering + (label === "question" ? 2 : 3 * Number(headsStudents));
}

/** Titles stand above the row of students' names. */
export function firstWideRow({ rows }: Grid): number {
  const widest = max(rows, (row) => filled(row).length) ?? 0;
  return rows.find((row) => filled(row).length >= widest / 2)?.number ?? 1;
}
