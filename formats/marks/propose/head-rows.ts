/** What a row above or under the header holds: maxima, topics, question numbers or parts. */
import type { RowRole } from "../../../core/cohort/layout.ts";
import { isMark, parseCell, parseMaximum } from "../cell-values.ts";
import { filled, type GridRow } from "../grid.ts";
import { headerOf } from "../header.ts";
import {
  isLettered,
  isPart,
  looksLikeQuestion,
  numbersQuestions,
  parseQuestionHeading,
  questionRun,
} from "../headings.ts";
import { columnHint, isAlsoAName, isClassName, isSummaryLabel, namesStudents, PAPER, rowHint } from "../hints.ts";
import { profileColumns } from "./profile.ts";
import { asMaxima, MISTYPED, marksReader } from "./row-figures.ts";

/** A row's label stands in one of the columns that name the students. */
const LABEL_COLUMNS = 12;

export function labelOf({ cells }: GridRow): RowRole | undefined {
  return rowHint(cells.slice(0, LABEL_COLUMNS).find(Boolean));
}

/** The row's cells in the columns that the header leaves for questions. */
function overQuestions({ cells }: GridRow, main: GridRow): string[] {
  return cells.filter(
    (cell, column) => cell && column > 0 && (columnHint(main.cells[column]) ?? "objective") === "objective",
  );
}

/** "Paper, 1, Date, 3 March" and "Total marks, 80" are titles, though they start with a label. */
export function roleAbove(row: GridRow, main: GridRow): RowRole | undefined {
  const label = filled(row).length > 2 ? labelOf(row) : undefined;
  if (label === "max" && !coversWithMaxima(row, main)) return undefined;
  const namesPaper = (cell: string, index: number): boolean => !index || /^(paper|p)? ?\d[fh]?(?![\w/.-])/i.test(cell);
  if (label === "paper" && !filled(row).every(namesPaper)) return undefined;
  return label ?? guessAbove(row, main);
}

function coversWithMaxima(row: GridRow, main: GridRow): boolean {
  const cells = overQuestions(row, main).filter((cell) => !rowHint(cell));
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
  if (questionRun(row.cells).some(isLettered) && !row.cells[0] && questionRun(main.cells).length === 0)
    return "question";
  if (cells.length < 2 || row.cells[0]) return undefined;
  if (!cells.some((cell) => PAPER.test(cell)) && numbersQuestions(cells) && spans(row, main) && below.some(isPart))
    return "question";
  if (cells.every((cell) => /^(paper|p) ?\d/i.test(cell))) return "paper";
  if (below.some(isPart) && cells.every(looksLikeQuestion)) return "question";
  return cells.every((cell) => cell.length > 1 && parseCell(cell) === "unreadable" && !/^section/i.test(cell))
    ? "topic"
    : undefined;
}

/** What a row under the header describes, or nothing if it is the first student's. */
export function roleBelow(row: GridRow, main: GridRow, later: GridRow[]): RowRole | undefined {
  const cells = overQuestions(row, main);
  const isName = (column: number): boolean =>
    namesStudents(columnHint(main.cells[column])) || (column === 0 && !startsWithQuestion(main));
  const names = row.cells.filter((cell, column) => cell && isName(column));
  const label =
    names.length > 1 && !/^points possible$/i.test(names[0]) ? undefined : (rowHint(names[0]) ?? labelOf(row));
  const isUnderMerged = names.length === 0 && spans(main, row);
  if (isUnderMerged && cells.every(isPart)) return "part";
  if (isUnderMerged && questionRun(cells).length > Math.max(3, cells.length / 2)) return "question";
  if (names.length === 1 && /^totals?$/i.test(names[0]) && holdsMaxima(row, main, later)) return "max";
  if (names.length > 1 && rowHint(names.join(" ")) === "max" && !isStudentsRow(row, main, later)) return "max";
  if (isAlsoAName(names[0]) && label) return isStudentsRow(row, main, later) ? undefined : label;
  const othersAreNamed = later.some((other) => other.cells.some((cell, column) => cell && isName(column)));
  const standsOut = othersAreNamed || cells.every((cell) => /\D/.test(cell) && parseMaximum(cell) !== undefined);
  if (!label && names.length === 0 && cells.length > 0 && standsOut && holdsMaxima(row, main, later)) return "max";
  if (label || names.length > 0 || cells.length === 0) return label;
  if (spans(main, row) && !cells.some((cell) => isMark(parseCell(cell))))
    return cells.some((cell) => /^\D+\d/.test(cell) && !isPart(cell) && !/[(（[/]/.test(cell)) &&
      numbersQuestions(cells)
      ? "question"
      : "part";
  if (cells.some(isPart) && cells.every((cell) => isPart(cell) || /^[(/[]/.test(cell))) return "part";
  if (cells.some((cell) => /^(manual posting|muted)$/i.test(cell))) return "ignore";
  return othersAreNamed && cells.every((cell) => cell.length > 1 && parseCell(cell) === "unreadable")
    ? "topic"
    : undefined;
}

/** Whether headings are merged across several of the columns that the row under them heads. */
export function spans(upper: GridRow, lower: GridRow): boolean {
  const merged = [...lower.cells.keys()].filter(
    (column) => lower.cells[column] && lower.cells[column - 1] && upper.cells[column - 1] && !upper.cells[column],
  );
  // A class and a date under a title stay at the left.
  const reachesAcross = upper.cells.findLastIndex(Boolean) > lower.cells.findLastIndex(Boolean) / 3;
  return merged.length > 1 && reachesAcross && lower.number === upper.number + 1;
}

const startsWithQuestion = ({ cells }: GridRow): boolean => looksLikeQuestion(cells[0]) && !isClassName(cells[0]);

/** Max is a student if he has a class, or if the others go by names too and his marks do not bound theirs. */
function isStudentsRow(row: GridRow, main: GridRow, later: GridRow[]): boolean {
  const at = row.cells.findIndex((cell) => isAlsoAName(cell));
  const hasClass = (cell: string, column: number): boolean =>
    Boolean(cell) && column !== at && columnHint(main.cells[column]) === "group";
  if (main.cells.some(looksLikeQuestion) && row.cells.some(hasClass)) return true;
  const areStated = overQuestions(main, main).every((heading) => parseQuestionHeading(heading).max !== undefined);
  const goByIds = later.filter(({ cells }) => /\d/.test(cells[at] ?? "")).length > later.length / 2;
  return (areStated || !goByIds) && !holdsMaxima(row, main, later);
}

/** Whether a row's numbers could be the maxima of the students under it, as far as the first gap or average. */
function holdsMaxima(row: GridRow, main: GridRow, later: readonly GridRow[]): boolean {
  const end = later.findIndex(
    (other, index) => index > 2 && (other.number > later[index - 1].number + 1 || isSummaryLabel(filled(other)[0])),
  );
  const students = later.slice(0, end < 0 ? undefined : end);
  const isRemark = (column: number): boolean =>
    parseMaximum(row.cells[column]) === undefined && !looksLikeQuestion(main.cells[column]);
  const given = profileColumns(headerOf({ rows: [] }, new Map([[main, "headings"]])), students).filter(
    ({ column, hint }) => column > 0 && !hint && row.cells[column] && !isRemark(column),
  );
  return asMaxima(row, marksReader(students, given)(students), MISTYPED) !== undefined;
}
