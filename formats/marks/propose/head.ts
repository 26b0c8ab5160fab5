/** Finds where a sheet's head ends and its students begin. */

import { greatest, pairs } from "d3-array";
import type { RowRole } from "../../../core/cohort/layout.ts";
import { InputError } from "../../../core/errors.ts";
import { isMark, parseCell } from "../cell-values.ts";
import { filled, type Grid, type GridRow } from "../grid.ts";
import { type Header, headerOf, SAMPLE_ROWS } from "../header.ts";
import { isLettered, isPart, questionNumber, questionRun } from "../headings.ts";
import { columnHint, isAlsoAName, namesStudents } from "../hints.ts";
import { labelOf, roleAbove, roleBelow, spans } from "./head-rows.ts";
import type { ColumnProfile } from "./profile.ts";
import { stepsAcross } from "./row-cells.ts";
import { stemOf } from "./row-forms.ts";

export const MOST_HEAD_ROWS = 50;
/** No student's marks count up for longer. */
const LONGEST_CHANCE_RUN = 9;

export function findHeader(grid: Grid): Header {
  const { rows } = grid;
  const main = mainRow(grid);
  const start = rows.indexOf(main);
  const roles = new Map<GridRow, RowRole>([[main, "headings"]]);
  const standsApart = (row: GridRow): boolean => main.number - row.number > start - rows.indexOf(row);
  for (const row of rows.slice(0, start)) {
    const isTitle = filled(row).length === 1 && !filled(row)[0].startsWith("#");
    const role = standsApart(row) && listsBoundaries(row) ? undefined : roleAbove(row, main);
    roles.set(row, role ?? (isTitle ? "title" : "ignore"));
  }
  return withRowsUnder(grid, headerOf(grid, roles));
}

/** Least totals only rise or only fall, and by more than questions' numbers do. */
function listsBoundaries(row: GridRow): boolean {
  const steps = stepsAcross(row);
  return steps.length > 2 && new Set(steps.map(Math.sign)).size === 1 && steps.some((step) => Math.abs(step) > 1);
}

/** Adds the rows between the headings and the first student. */
export function withRowsUnder(grid: Grid, { main, body, roles: above }: Header): Header {
  const { rows } = grid;
  const roles = new Map(above);
  const start = rows.length - body.length;
  for (let index = start; index < Math.min(rows.length, start + MOST_HEAD_ROWS); index++) {
    const later = rows.slice(index + 1, index + SAMPLE_ROWS);
    const role = roleBelow(rows[index], main, later) ?? (headGoesOn(later, [...roles.values()]) ? "ignore" : undefined);
    const isNamedSo = role === "max" && [...roles.values()].includes(role) && isAlsoAName(filled(rows[index])[0]);
    if (!role || isNamedSo) break;
    roles.set(rows[index], role);
  }
  return headerOf(grid, roles);
}

/** The row that heads the students' column, or numbers the questions, or else has the most to say above the marks. */
function mainRow({ rows, place }: Grid): GridRow {
  const top = withoutDetails(rows.slice(0, MOST_HEAD_ROWS));
  const widest = Math.max(...top.map((row) => filled(row).length));
  const isWide = (row: GridRow): boolean => filled(row).length >= Math.max(2, widest / 2);
  const holdsMarks = (row: GridRow): boolean =>
    filled(row).filter((cell) => cell.length < 2 || isMark(parseCell(cell))).length >= 0.3 * filled(row).length;
  // A word that runs on down its column, as "email" does for how a form was sent, heads nothing.
  const runsOn = (cell: string, column: number): boolean =>
    pairs(top).filter((both) => both.every(({ cells }) => cells[column] === cell)).length > 1;
  // Nor does a student called Sid or Child, under another's marks.
  const isAmongMarks = (index: number): boolean =>
    index > 1 &&
    top
      .slice(index - 1, index + 1)
      .every((row) => isWide(row) && holdsMarks(row) && questionRun(row.cells).length === 0 && !labelOf(row));
  const naming = top.filter(
    ({ cells }, index) =>
      cells.some((cell, column) => namesStudents(columnHint(cell)) && !runsOn(cell, column)) && !isAmongMarks(index),
  );
  // Under the questions and their maxima, a row may head only the students' columns.
  const labelling = naming.filter(
    (row) =>
      filled(row).every((cell) => columnHint(cell) || isPart(cell)) && top.slice(0, top.indexOf(row)).some(isWide),
  );
  const wide = top.filter((row) => isWide(row) && [undefined, "question"].includes(labelOf(row)));
  const marked = wide.findIndex(holdsMarks);
  const worded = greatest(wide.slice(0, marked < 0 ? 1 : marked), (row) => new Set(filled(row)).size);
  const mayNumber = (row: GridRow): boolean => mayNumberQuestions(row, worded === undefined);
  const main =
    naming.find(isWide) ??
    labelling.find((row) => !labelling.includes(top[top.indexOf(row) + 1])) ??
    top.slice(0, marked < 0 ? undefined : top.indexOf(wide[marked]) + 3).find(mayNumber) ??
    worded ??
    // Maxima or a key may stand above the headings.
    greatest(
      wide
        .slice(1, 3)
        .filter((row, index) => !holdsMarks(row) && wide.slice(index + 2, index + 6).filter(holdsMarks).length > 1),
      (row) => new Set(filled(row)).size,
    ) ??
    wide[0];
  if (main) return naming.length > 0 ? main : labellingRowOf(main, rows);
  throw new InputError({ code: "no-header-row", values: { place } });
}

/** Where headings are merged over a second row of them, the one of the two that also heads the students' columns. */
function labellingRowOf(row: GridRow, rows: readonly GridRow[]): GridRow {
  const [above, below] = [-1, 1].map((step) => rows[rows.indexOf(row) + step]);
  const start = row.cells.findIndex(Boolean);
  const labels = (other?: GridRow): other is GridRow => /\p{L}/u.test(other?.cells.slice(0, start).join() ?? "");
  const holdsHeadings = (other: GridRow): boolean =>
    Math.max(questionRun(other.cells).length, filled(other).filter((cell) => !isMark(parseCell(cell))).length) >
    0.6 * filled(other).length;
  if (labels(above) && spans(above, row)) return above;
  return labels(below) && spans(row, below) && holdsHeadings(below) ? below : row;
}

/** The teacher, the class and the date may stand in rows of their own, with an empty one between them and the table. */
function withoutDetails(top: GridRow[]): GridRow[] {
  const isOfTable = (row: GridRow): boolean =>
    questionRun(row.cells).length > 2 ||
    filled(row).filter((cell) => cell.length < 2 || isMark(parseCell(cell))).length >
      Math.max(2, filled(row).length / 2);
  const first = top.findIndex(isOfTable);
  const numbers = questionRun(top[first]?.cells ?? []);
  const isHeader = numbers.length > 2 && new Set(numbers).size === numbers.length && questionNumber(numbers[0]) === 1;
  const isApart = first > 0 && top[first].number > top[first - 1].number + 1;
  return isHeader && isApart && top.length > 2 * first ? top.slice(first) : top;
}

/** In a form that no mark has, or counting up where a student's marks would not: under an empty corner, or under no words. */
function mayNumberQuestions({ cells }: GridRow, isFirst: boolean): boolean {
  const run = questionRun(cells.slice(1));
  const counts = new Set(run).size === run.length && (!cells[0] || (isFirst && questionNumber(run[0] ?? "") === 1));
  // Means such as 1.1, 0.9, 1.5 pass for parts.
  const rises = run.every((cell) => questionNumber(cell) > 0 && !/[.,]\d\d/.test(cell.replace(/\.1\d$/, "")));
  return run.length > 2 && (run.filter(isLettered).length > 1 || (counts && rises));
}

/** 1.2 after 1.1, and 2 or 2.1 after either. */
const isNextPart = (a: number, b: number): boolean =>
  [a + 0.1, Math.floor(a) + 1, Math.floor(a) + 1.1].some((next) => Math.abs(next - b) < 1e-6);

/** Refuses a header whose cells are like those under them, unless it numbers the questions and names no student. */
export function checkIsHeader({ place }: Grid, { main, described }: Header, columns: readonly ColumnProfile[]): void {
  if (
    described.question ||
    questionRun(main.cells).length > LONGEST_CHANCE_RUN ||
    main.cells.some((cell) => namesStudents(columnHint(cell)))
  )
    return;
  const answered = columns.filter(({ kind, column }) => ["number", "letters"].includes(kind) && main.cells[column]);
  const alike = answered.filter(({ column, kind, texts, high }) => {
    const entry = parseCell(main.cells[column]);
    // Words among marks are the header again, as for printing.
    if (kind === "number" && entry === "unreadable") return false;
    return texts.includes(main.cells[column]) || entry === "absent" || (isMark(entry) && entry <= 2 * high + 2);
  });
  const cells = answered
    .map(({ column }) => main.cells[column])
    .filter((cell) => cell.length < 2 || isMark(parseCell(cell)));
  const ordinals = cells.map((cell) => Number(cell) || cell.toUpperCase().charCodeAt(0) - 64);
  // Numbering may start again for a second paper.
  const slips = pairs(ordinals).filter(([a, b]) => b <= a && !(b === 1 && a > 1)).length;
  const steps = pairs(ordinals).filter(([a, b]) => isNextPart(a, b)).length;
  const isNumbering =
    (ordinals[0] === 1 || ordinals[0] === 1.1 || ordinals.length > 3) &&
    ordinals.length > alike.length / 2 &&
    slips <= (ordinals.length - 1) / 5 &&
    steps >= 0.6 * (ordinals.length - 1);
  const namesStudent = columns.some(
    ({ column, kind, texts }) =>
      kind !== "number" &&
      /\d/.test(texts[0] ?? "") &&
      stemOf(main.cells[column] ?? "") === stemOf(texts[0]) &&
      !texts.includes(main.cells[column]),
  );
  if (alike.length > 0 && alike.length >= 0.7 * answered.length && (namesStudent || !isNumbering))
    throw new InputError({ code: "marks-for-headings", values: { place } });
}

/** Whether a row of maxima or topics is just ahead, with students under it. */
function headGoesOn(later: GridRow[], found: RowRole[]): boolean {
  const isAwaited = (row: GridRow): boolean => {
    const label = labelOf(row);
    return (label === "max" || label === "topic") && !found.includes(label) && !isAlsoAName(filled(row)[0]);
  };
  return later.length > 5 && later.slice(0, 2).some(isAwaited);
}
