/** From a table of text to students, questions and cells. */
import { greatest } from "d3-array";
import type { MarksSheet, SheetStudent } from "../../../core/cohort/sheet.ts";
import { sheetIssue } from "../../../core/cohort/sheet-messages.ts";
import { InputError } from "../../../core/errors.ts";
import type { Message } from "../../../core/messages/index.ts";
import { type CellValue, isMark, parseCell } from "../cell-values.ts";
import type { AttemptRule } from "./attempts.ts";
import { findDesigns, type PaperDesign, readCellValues, usualBlankRule } from "./blanks.ts";
import { clearMissingCodes } from "./codes.ts";
import { settleQuestions } from "./maxima.ts";
import type { BlankRule, RawTable } from "./raw-table.ts";
import { oneRowEach, type SheetDiagnostics, type StudentRow } from "./students.ts";
import { checkTotals } from "./totals.ts";
import { validateRow } from "./validate-row.ts";

export interface ReadingRules {
  /** What every empty cell of a student who sat the paper means. By default the sheet decides, and a note says how. */
  blanks?: BlankRule;
  /** Which finished attempt counts, where an export has several. The first by default. */
  attempt?: AttemptRule;
}

export interface ReadPaper extends Omit<MarksSheet, "messages" | "notes"> {
  notes: Message[];
  /** The cell that names a student. */
  addressOf(student: SheetStudent): string;
}

/** With more of its cells doubtful than this, a sheet holds something other than marks. */
const MOST_DOUBTFUL = 0.3;

export function readPaper(whole: RawTable, rules: ReadingRules): ReadPaper {
  const diagnostics: SheetDiagnostics = { issues: [], notes: [...whole.notes] };
  const table = withoutUnmarked(whole, diagnostics.notes);
  const rows = oneRowEach(table, rules.attempt ?? "first", diagnostics);
  // Moodle gives a finished attempt with no answers a dash for each question and a total of 0.
  for (const row of table.blanks === "zero" ? rows : []) {
    if (parseCell(row.totals[0]) === 0 && !row.cells.some((cell) => cell !== "-")) row.cells.fill("no response");
  }
  const { entries, hasCrosses } = readCellValues(rows, table);
  clearMissingCodes(entries, table.questions, diagnostics.notes);
  const questions = settleQuestions(table, entries, diagnostics);
  const designs = rules.blanks === "zero" ? undefined : findDesigns(table, questions, rows, entries);
  const fixed: PaperDesign = { notSet: questions.map(() => false) };
  const designOf = (row: number): PaperDesign => designs?.get(rows[row].tier) ?? fixed;
  const blanks =
    rules.blanks ??
    table.blanks ??
    (hasCrosses ? "zero" : usualBlankRule(table, entries, (row) => designOf(row).notSet));
  const parts = [...Map.groupBy(questions.keys(), (column) => questions[column].paper).values()];
  const mostIssues = Math.max(20, MOST_DOUBTFUL * rows.length * questions.length);
  const students = rows.map((row, index) =>
    validateRow(row, entries[index], { questions, parts, blanks }, designOf(index), (message, column) => {
      if (
        diagnostics.issues.push(sheetIssue(row.address(column), { ...message, students: [row.student] })) <= mostIssues
      )
        return;
      const [{ cell, code, values }] = diagnostics.issues;
      throw new InputError({ code: "mostly-doubtful", values: { place: table.place, cell, first: { code, values } } });
    }),
  );
  const totals = checkTotals(students, rows, questions, diagnostics);
  const outOf = greatest(students, (student) => student.outOf)?.outOf ?? 0;
  const read = {
    students: students.length,
    questions: questions.length,
    outOf,
    columns: table.source,
    ...(totals && { totals }),
  };
  diagnostics.notes.push({ code: "table-read", values: { ...read, shape: table.layout.shape } });
  const untried = questions.filter(
    (_, column) =>
      students.some(({ marks }) => marks[column] === "blank") && !entries.some((row) => isMark(row[column])),
  );
  if (untried.length > 0)
    diagnostics.notes.push({ code: "questions-untried", values: { questions: untried.map(({ id }) => id) } });
  diagnostics.notes.push(...blankNotes(students, entries, (row) => designOf(row).notSet));
  let rowsById: Map<string, StudentRow> | undefined;
  const addressOf = ({ student }: SheetStudent): string => {
    rowsById ??= new Map(rows.map((row) => [row.student, row]));
    return (rowsById.get(student) as StudentRow).address();
  };
  return { title: table.title, questions, students, ...diagnostics, addressOf };
}

/** Surveys and honour pledges are out of 0. */
function withoutUnmarked(table: RawTable, notes: Message[]): RawTable {
  const unmarked = table.questions.filter(({ max }) => max === 0);
  if (unmarked.length === 0) return table;
  notes.push({ code: "questions-unmarked", values: { questions: unmarked.map(({ id }) => id) } });
  const kept = [...table.questions.keys()].filter((column) => table.questions[column].max !== 0);
  const original = (index: number): number => kept[index] ?? index + unmarked.length;
  return {
    ...table,
    questions: kept.map((column) => table.questions[column]),
    rows: table.rows.map((row) => ({
      ...row,
      cells: kept.map((column) => row.cells[column]),
      options: row.options && kept.map((column) => row.options?.[column] ?? ""),
      address: (index) => row.address(index === undefined ? undefined : original(index)),
    })),
  };
}

function blankNotes(students: SheetStudent[], entries: CellValue[][], notSet: (row: number) => boolean[]): Message[] {
  let zero = 0;
  let designed = 0;
  let missing = 0;
  students.forEach(({ marks }, row) => {
    if (!entries[row].some(isMark)) return;
    entries[row].forEach((entry, column) => {
      if (marks[column] === "blank") zero++;
      else if (entry !== "empty" || marks[column] !== null) return;
      else if (notSet(row)[column]) designed++;
      else missing++;
    });
  });
  const counts = [
    ["blanks-as-zero", zero],
    ["blanks-not-set", designed],
    ["blanks-not-given", missing],
  ] as const;
  return counts.filter(([, count]) => count > 0).map(([code, count]) => ({ code, values: { count } }));
}
