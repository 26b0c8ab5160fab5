/** Proposes the roles of a table with a row for each student. Rows and columns each show what the others are. */
import { sum } from "d3-array";
import type { BankItem } from "../../../core/bank/item.ts";
import type { ColumnRole, TableLayout } from "../../../core/cohort/layout.ts";
import { normaliseQuestionId } from "../../../core/cohort/sheet.ts";
import { InputError } from "../../../core/errors.ts";
import type { Message } from "../../../core/messages/index.ts";
import { isMark, parseCell, parseMaximum } from "../cell-values.ts";
import type { Grid, GridRow } from "../grid.ts";
import { type Header, hasMaximumBeside, headerOf, type RowRoles, sampleOf } from "../header.ts";
import { LONGEST_ID, looksLikeQuestion, parseQuestionHeading, questionNumber } from "../headings.ts";
import { namesStudents, platformBlanks } from "../hints.ts";
import { checkLimit, MAX_QUESTIONS } from "../limits.ts";
import { keyRowFinder } from "../versions.ts";
import type { ColumnReading } from "./groups.ts";
import { checkIsHeader } from "./head.ts";
import { attemptRole, identityRoles } from "./identity.ts";
import type { KeysOf } from "./keys.ts";
import { type ColumnProfile, profileColumns } from "./profile.ts";
import { likelyQuestions, type ProposedQuestions, proposeQuestions } from "./questions.ts";
import { type ProposedRows, proposeRows, rowsDoubt } from "./rows.ts";

export interface ProposalOptions {
  bank?: readonly BankItem[];
  groupColumn?: string;
}

export interface TableProposal extends Pick<ProposedQuestions, "evidence" | "notes" | "doubt"> {
  layout: TableLayout;
}

const MOST_PASSES = 3;

export function proposeWide(grid: Grid, first: Header, options: ProposalOptions): TableProposal {
  const keys = new Map(options.bank?.map(({ item, key }) => [normaliseQuestionId(item), key]));
  const columnsUnder = (found: Header): { profiles: ColumnProfile[]; keysOf: KeysOf } => {
    const sample = sampleOf(found.body);
    const profiles = profileColumns({ ...found, headings: withMergedHeadings(found, sample) }, sample).map((column) =>
      asGroup(column, options),
    );
    checkLimit(grid.place, profiles.filter(({ kind }) => kind === "number").length / 4, MAX_QUESTIONS, "questions");
    const keyRows = sample.map(keyRowFinder(grid, found) ?? (() => found.described.key));
    const keysOf: KeysOf = ({ column, heading }) => {
      const listed = keys.get(normaliseQuestionId(parseQuestionHeading(heading).id));
      const own = keyRows.map((row) => listed ?? (column > 0 ? row?.cells[column] : undefined) ?? "");
      return own.some(Boolean) ? own : undefined;
    };
    return { profiles, keysOf };
  };
  let header = first;
  let columns = columnsUnder(header);
  checkIsHeader(grid, header, columns.profiles);
  let rows: ProposedRows = { roles: new Map(), doubtful: [], resits: [] };
  const takeOutRows = (likely: ColumnProfile[]): boolean => {
    rows = proposeRows(grid, header, likely, columns.profiles);
    if (rows.roles.size === 0) return false;
    header = headerOf(grid, new Map([...header.roles, ...rows.roles]));
    columns = columnsUnder(header);
    return true;
  };
  let likely: ColumnProfile[] = [];
  // Each pass sees the columns and the students more clearly, without the rows that the last one took out.
  for (let pass = 0; pass < MOST_PASSES; pass++) {
    likely = likelyQuestions(grid, columns.profiles, columns.keysOf);
    if (likely.length === 0 || !takeOutRows(likely)) break;
  }
  let proposed = proposeQuestions(grid, columns.profiles, columns.keysOf);
  // Where only a total shows which columns are questions, the rows were weighed against ranks and seat numbers too.
  const proved = proposed.questions.map(({ column }) => columns.profiles[column]);
  const { total: isProved, pattern } = proposed.evidence;
  if (isProved && !pattern && proved.length < likely.length && proved.length > 0 && takeOutRows(proved))
    proposed = proposeQuestions(grid, columns.profiles, columns.keysOf);
  const { profiles } = columns;
  const { questions, readings, evidence, notes, doubt } = proposed;
  const others = profiles.filter(({ column }) => !readings.has(column));
  if (header.body.length === 0) throw new InputError({ code: "no-students", values: { place: grid.place } });
  const roles = identityRoles(others);
  const attempt = attemptRole(others, roles, header.body);
  if (attempt || [...roles.values()].some((role) => role === "attempt" || role === "started")) rows.resits = [];
  const all = new Map<number, ColumnReading>(readings);
  for (const [column, role] of [...roles, ...(attempt ? [attempt] : [])]) all.set(column, { role });
  for (const { column, heading } of questions) {
    const reading = all.get(column) as ColumnReading;
    const isMaximumNext = hasMaximumBeside(header.headings, column) && !all.has(column + 1);
    if (heading === header.headings[column] && !isMaximumNext) continue;
    reading.question ??= parseQuestionHeading(heading).id;
    if (isMaximumNext) all.set(column + 1, { role: "max", question: reading.question });
  }
  // Some programs repeat the header above each student, with the questions in that student's order.
  const { cells: headings } = header.main;
  const isReordered = ({ cells }: GridRow): boolean =>
    cells.find(Boolean) === headings.find(Boolean) &&
    questions.some(({ column }) => cells[column] !== headings[column]) &&
    questions.every(({ column }) => /\p{L}/u.test(cells[column] ?? "") && headings.includes(cells[column]));
  const shuffled: Message | undefined = [...header.roles.keys()].some(isReordered)
    ? { code: "questions-shuffled", values: { place: grid.place } }
    : undefined;
  // Such as a bank's parameters. No marker gives thousandths, though a program that shares out a total may.
  const numbers = questions.flatMap(({ values }) => values.filter(Boolean));
  const areMeasurements =
    !evidence.total &&
    !all.get(questions[0]?.column)?.unit &&
    numbers.filter((value) => Number(value.toFixed(2)) !== value).length > 0.8 * numbers.length;
  const noMarks: Message = {
    code: "no-marks-found",
    values: { place: grid.place, headings: header.headings.filter(Boolean).map((heading) => heading.slice(0, 40)) },
  };
  if (rows.likeMaxima)
    notes.push({ code: "student-like-maxima", values: { row: grid.rowName(rows.likeMaxima.number) } });
  // The nearest reading has each student's first sitting.
  header = headerOf(grid, new Map([...header.roles, ...rows.resits.map((row) => [row, "ignore"] as const)]));
  const blanks = platformBlanks(header.headings);
  // In a log, names come again and again, and so do the few numbers that could pass for marks.
  const namesEachRow = ({ column, distinct, filled }: ColumnProfile): boolean =>
    namesStudents(roles.get(column)) && distinct > filled / 3;
  const isLog =
    questions.length <= 3 &&
    !(evidence.total || (evidence.pattern && questions.length > 1) || evidence.maxima) &&
    !others.some(namesEachRow) &&
    others.some(({ kind }) => kind === "text");
  return {
    layout: { shape: "wide", ...(blanks && { blanks }), ...describeTable(grid, header, profiles, all) },
    evidence,
    notes,
    doubt: isLog
      ? { code: "rows-are-events", values: { place: grid.place } }
      : (shuffled ?? doubt ?? (questions.length === 0 || areMeasurements ? noMarks : rowsDoubt(grid, rows))),
  };
}

export const asGroup = (column: ColumnProfile, { groupColumn }: ProposalOptions): ColumnProfile => {
  if (groupColumn === undefined) return column;
  if (column.heading.toLowerCase() === groupColumn.toLowerCase())
    return { ...column, hint: "group", kind: "text", max: undefined };
  return column.hint === "group" ? { ...column, hint: "form" } : column;
};

export const describeRows = (grid: Grid, roles: RowRoles): TableLayout["rows"] =>
  [...roles].sort(([a], [b]) => a.number - b.number).map(([{ number }, role]) => ({ at: grid.rowName(number), role }));

export function describeTable(
  grid: Grid,
  header: Header,
  profiles: readonly ColumnProfile[],
  readings: ReadonlyMap<number, ColumnReading>,
): Pick<TableLayout, "rows" | "columns"> {
  const ignored: { role: ColumnRole } = { role: "ignore" };
  const columns = profiles
    .filter(({ column, heading, filled }) => heading || filled > 0 || readings.has(column))
    .map(({ column }) => ({
      at: grid.columnName(column),
      heading: header.headings[column].slice(0, LONGEST_ID),
      ...(readings.get(column) ?? ignored),
    }));
  return { rows: describeRows(grid, header.roles), columns };
}

/** `Q3` merged across columns of marks, with no row of parts under it, heads `Q3.1` and `Q3.2`. */
function withMergedHeadings(header: Header, sample: GridRow[]): string[] {
  const headings = [...header.headings];
  const last = headings.findLastIndex(looksLikeQuestion);
  const maxima = (header.described.max?.cells ?? []).map((cell) => parseMaximum(cell) ?? 0);
  const isMarked = (column: number): boolean =>
    column < headings.length &&
    sample.filter(({ cells }) => isMark(parseCell(cells[column]))).length > sample.length / 2;
  for (let start = 0; start <= last; start++) {
    if (!looksLikeQuestion(headings[start]) || parseQuestionHeading(headings[start]).max !== undefined) continue;
    let end = start + 1;
    while (!headings[end] && isMarked(end)) end++;
    // At a paper's end an unheaded column may be its total, so it needs a small maximum.
    if (!(questionNumber(headings[end] ?? "") > questionNumber(headings[start]))) {
      end = start + 1;
      while (!headings[end] && isMarked(end) && maxima[end] > 0 && maxima[end] < sum(maxima.slice(0, start)) / 2) end++;
    }
    if (end === start + 1) continue;
    for (let column = start; column < end; column++)
      headings[column] = `${header.headings[start]}.${column - start + 1}`;
  }
  return headings;
}
