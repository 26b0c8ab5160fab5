/** What a table's head says of each column, once every row has its role. Proposing and applying a layout both use it. */
import type { RowRole } from "../../core/cohort/layout.ts";
import { parseMaximum, sharedMaximum } from "./cell-values.ts";
import { filled, type Grid, type GridRow } from "./grid.ts";
import {
  countsParts,
  isPart,
  joinParts,
  LONGEST_ID,
  looksLikeQuestion,
  mendHeadings,
  parseQuestionHeading,
  questionNumber,
  questionRun,
} from "./headings.ts";
import { columnHint } from "./hints.ts";

/** A row that has no role is a student's. */
export type RowRoles = ReadonlyMap<GridRow, RowRole>;

export interface Header {
  roles: RowRoles;
  title?: string;
  /** The row that heads the students' column. */
  main: GridRow;
  headings: string[];
  /** The first row of each role. */
  described: Partial<Record<RowRole, GridRow>>;
  /** The rows that have no role. */
  body: GridRow[];
}

/** How many rows are looked at to tell what a column is. */
export const SAMPLE_ROWS = 500;

/** Rows from all over a table, in order, since it may be sorted by tier or by class. */
export function sampleOf<T>(rows: readonly T[], size = SAMPLE_ROWS): T[] {
  if (rows.length <= size) return [...rows];
  return Array.from({ length: size }, (_, index) => rows[Math.round((index * (rows.length - 1)) / (size - 1))]);
}

export function headerOf({ rows }: Pick<Grid, "rows">, roles: RowRoles): Header {
  const described: Header["described"] = {};
  for (const [row, role] of [...roles].sort(([a], [b]) => a.number - b.number)) described[role] ??= row;
  const main = described.headings ?? { number: 0, cells: [] };
  // Under a row of question numbers, the row that names the other columns may hold the maxima or the topics.
  const under = main.cells.filter((cell, column) => cell && looksLikeQuestion(described.question?.cells[column] ?? ""));
  const areMerged = under.length < questionRun(described.question?.cells ?? []).length / 2;
  const areParts = countsParts(described.question?.cells ?? [], main.cells);
  if (under.length > 0 && !areMerged && !areParts && under.every((cell) => parseMaximum(cell) !== undefined))
    described.max ??= main;
  if (under.every((cell) => /^\p{L}{3}/u.test(cell) && !isPart(cell)) && new Set(under).size > 1)
    described.topic ??= main;
  return {
    roles,
    title: described.title && filled(described.title)[0]?.slice(0, LONGEST_ID),
    main,
    headings: headingsOf(main.cells, described.question?.cells, described.part?.cells),
    described,
    body: rows.filter((row) => !roles.has(row)),
  };
}

/** One heading for each column, from a header that may be spread over rows. */
function headingsOf(main: string[], question?: string[], part?: string[]): string[] {
  const parts = part ?? (question ? main.map((cell) => (isPart(cell) ? cell : "")) : []);
  const joined = joinParts(question ?? main, parts);
  const isJoined = (column: number): boolean =>
    !columnHint(main[column]) || looksLikeQuestion(question?.[column] ?? "");
  const width = Math.max(main.length, joined.length);
  return mendHeadings(
    Array.from({ length: width }, (_, column) => (isJoined(column) && joined[column]) || main[column] || ""),
  );
}

/** A column's maximum, from the row of maxima, its heading, or marks written as `2/3`. */
export function statedMaximum(
  { headings, described }: Header,
  column: number,
  sample: readonly GridRow[],
): number | undefined {
  return (
    parseMaximum(described.max?.cells[column]) ??
    (bracketsNumberParts(headings) || endsInFraction(headings, column)
      ? undefined
      : parseQuestionHeading(headings[column] ?? "").max) ??
    sharedMaximum(sample.map(({ cells }) => cells[column]).filter(Boolean))
  );
}

/** `Q1` and then `Max` or `Q1 max`. */
export function hasMaximumBeside(headings: readonly string[], column: number): boolean {
  const [heading, next = ""] = headings.slice(column, column + 2);
  const isAnothers = looksLikeQuestion(next) && questionNumber(next) !== questionNumber(heading);
  return columnHint(next) === "max" && looksLikeQuestion(heading) && !columnHint(heading) && !isAnothers;
}

/** `Simplify 6/8` and `Q1 12/9` are not out of 8 and 9, where `Aufgabe 6/8` after `Aufgabe 5/3` is. */
function endsInFraction(headings: readonly string[], column: number): boolean {
  const numerator = (heading = ""): string | undefined => / (\d+)\/\d+$/.exec(heading)?.[1];
  return (
    numerator(headings[column]) !== undefined &&
    questionRun(headings.flatMap((heading) => numerator(heading) ?? [])).length === 0
  );
}

/** In `3(1), 3(2), 4` the brackets hold no maxima. */
export const bracketsNumberParts = (headings: readonly string[]): boolean =>
  headings.some(
    (text, column) =>
      text.endsWith("(2)") && /\d\(2\)$/.test(text) && headings[column - 1] === text.replace("(2)", "(1)"),
  );
