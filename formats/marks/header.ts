/** Finds where a sheet's head ends and its students begin. */
import { InputError } from "../../core/errors.ts";
import { filled, type Grid, type GridRow } from "./grid.ts";
import { coversWithMaxima, labelOf, roleAbove, roleBelow } from "./head-rows.ts";
import { isLettered, isPart, joinParts, looksLikeQuestion, mendHeadings, questionRun } from "./headings.ts";
import { columnRole, isAlsoAName, namesStudents, type RowRole } from "./labels.ts";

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
