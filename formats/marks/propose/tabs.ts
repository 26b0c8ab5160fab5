/** What each of a workbook's tabs is, as far as it shows by itself. */
import type { SheetLayout, TableLayout } from "../../../core/cohort/layout.ts";
import type { InputError } from "../../../core/errors.ts";
import { listsQuestions } from "../bank.ts";
import { boundariesIn } from "../boundaries.ts";
import { isMark, parseCell } from "../cell-values.ts";
import type { Grid } from "../grid.ts";
import { isLettered, numbersQuestions, questionRun } from "../headings.ts";
import { columnHint, namesStudents, PAPER } from "../hints.ts";
import { namesPart } from "./sittings.ts";
import type { TableProposal } from "./wide.ts";

export interface SheetProposal {
  grid: Grid;
  role: SheetLayout["role"];
  tables: TableProposal[];
  error?: InputError;
}

const SUMMARY_SHEET = /summary|analysis|boundar|instruction|template|example/i;
const FEWEST_MARKS = 20;

export function sideRole(grid: Grid, grids: Grid[], chosen?: Grid[]): SheetLayout["role"] {
  if (grid.isHidden && !chosen?.includes(grid)) return "ignore";
  if (grids.length > 1 && listsQuestions(grid)) return "questions";
  if (grids.length > 1 && boundariesIn(grid).length > 0 && !headsStudentsOrQuestions(grid)) return "boundaries";
  return !chosen || chosen.includes(grid) ? "marks" : "ignore";
}

/** A few students whose ids are in order, beside a column of grades, pass for boundaries. */
const headsStudentsOrQuestions = ({ rows }: Grid): boolean =>
  rows.some(
    ({ cells }) =>
      cells.some((cell) => namesStudents(columnHint(cell))) || questionRun(cells).filter(isLettered).length > 2,
  );

export const isNamedAsPaper = ({ name }: Grid): boolean =>
  (namesPart(name) || PAPER.test(name)) && !SUMMARY_SHEET.test(name);

/** If such a tab cannot be read, the totals without it would be wrong. */
export const isMarkedPaper = (grid: Grid): boolean =>
  isNamedAsPaper(grid) &&
  grid.rows.slice(1, FEWEST_MARKS).flatMap(({ cells }) => cells.filter((cell) => isMark(parseCell(cell)))).length >
    3 * FEWEST_MARKS;

/** How sure it is that a tab holds question marks, from 0 to 4. Only the surest are read. */
export function sureness({ grid, tables, error }: SheetProposal): number {
  if (error || tables.every(({ evidence }) => !evidence.marks && !evidence.maxima)) return 0;
  const isNumbered = ({ columns }: TableLayout): boolean =>
    numbersQuestions(columns.flatMap(({ role, heading = "" }) => (role === "mark" ? heading : [])));
  const isVouchedFor =
    isNamedAsPaper(grid) ||
    tables.some(
      ({ evidence, layout }) => evidence.pattern || evidence.maxima || (evidence.total && isNumbered(layout)),
    );
  if (isVouchedFor) return SUMMARY_SHEET.test(grid.name) ? 3 : 4;
  return tables.some(({ doubt, evidence }) => doubt && !evidence.total) ? 1 : 2;
}

/** Tabs with the same headings, or named as `9A` and `9B` are, hold the same kind of thing, though a small one shows it less. */
export const areAlike = (a: SheetProposal, b: SheetProposal): boolean =>
  headingsOf(a) === headingsOf(b) ||
  (a.grid.name.length > 1 && a.grid.name.replace(/\D$/, "") === b.grid.name.replace(/\D$/, ""));

const headingsOf = ({ tables }: SheetProposal): string =>
  JSON.stringify(tables[0]?.layout.columns.map(({ heading }) => heading));
