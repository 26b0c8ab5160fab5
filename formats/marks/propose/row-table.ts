/** What is known of a table's students, against which each of its other rows is weighed. */
import { pairs, sum } from "d3-array";
import type { RowRole } from "../../../core/cohort/layout.ts";
import { filled, type GridRow } from "../grid.ts";
import { type Header, SAMPLE_ROWS, sampleOf } from "../header.ts";
import { questionRun } from "../headings.ts";
import { namesStudents } from "../hints.ts";
import { MARGIN } from "./evidence.ts";
import { identityRoles } from "./identity.ts";
import { type ColumnProfile, isSerialNumber } from "./profile.ts";
import { namesIn, type Questions } from "./row-cells.ts";
import { type Marks, marksReader, numberIn } from "./row-figures.ts";
import { formEvidence, orderEvidence } from "./row-forms.ts";
import { labelledRows } from "./row-labels.ts";
import { type SummaryRun, summaryRuns } from "./summary-runs.ts";

/**
 * Above the first student, after a summary, in a few rows at the foot after a gap, the last of a list, the last of a
 * class that another follows, or among students.
 */
export type Place = "head" | "follows" | "apart" | "last" | "closing" | "among";

/** A table whose rows are being told apart. */
export interface RowTable {
  header: Header;
  questions: Questions;
  /** The questions that hold numbers, and the columns that name the students. */
  numeric: Questions;
  naming: Questions;
  /** Every column that is no question. */
  others: Questions;
  /** Columns of numbers that tell rows apart, whether or not they were taken for ids. */
  serials: Questions;
  classOf(row: GridRow): string | undefined;
  /** Those found so far. */
  roles: Map<GridRow, RowRole>;
  /** For a row among the statistics that stand above or under a list of students. */
  runs: Map<GridRow, SummaryRun>;
  /** Whether a row's total is the sum of its marks, where it has one and the students' are. */
  addsUp(row: GridRow): boolean | undefined;
  hasTotal: boolean;
  isInEnglish: boolean;
  /** The first of a ranked list is the best by design. */
  isRanked: boolean;
  formBits(row: GridRow): number;
  orderBits(row: GridRow, place: Place): number;
  marksOf(rows: GridRow[]): Marks;
  /** The marks of the other rows that look like students'. */
  marksBeside(row: GridRow): Marks;
}

export const hasNumbers = (row: GridRow, numeric: Questions): boolean =>
  numeric.some((question) => !Number.isNaN(numberIn(row, question)));

export const hasRow = ({ header, roles }: RowTable, role: RowRole): boolean =>
  header.described[role] !== undefined || [...roles.values()].includes(role);

export const lacksMaxima = (table: RowTable): boolean =>
  !hasRow(table, "max") && table.questions.filter(({ max }) => max === undefined).length > table.questions.length / 2;

export function rowTable(header: Header, questions: Questions, columns: Questions): RowTable {
  const others = columns.filter((column) => !questions.includes(column));
  const identities = identityRoles(others);
  // Where nothing else differs from row to row, a total after the questions passes for an id.
  const isFigure = (other: ColumnProfile): boolean =>
    ["number", "percent"].includes(other.kind) &&
    other.column > questions[0].column &&
    !namesStudents(other.hint) &&
    !isSerialNumber(other);
  const named = others.filter((other) => namesStudents(identities.get(other.column)) && !isFigure(other));
  const naming =
    named.length > 0 ? named : others.filter(({ column, heading, filled }) => column === 0 && heading && filled === 0);
  const roles = labelledRows(header, questions, naming);
  const numeric = questions.filter(({ kind }) => kind !== "letters" && kind !== "text");
  const runs = runsAround(header, roles, numeric, naming);
  const marked = sampleOf(header.body).filter(
    (row) => !roles.has(row) && !runs.has(row) && (numeric.length < questions.length || hasNumbers(row, numeric)),
  );
  // `Total`, `No.` and `%` head columns in many languages.
  const worded = others.filter(({ heading }) => /\p{L}/u.test(heading));
  const isInEnglish = naming.some(({ hint }) => hint) && worded.filter(({ hint }) => hint).length > worded.length / 2;
  // Where nothing is known by its heading, a grade may be among the questions, and a row of maxima leave it empty.
  const besides =
    columns.some(({ hint }) => hint) || questionRun(questions.map(({ heading }) => heading)).length > 0
      ? others
      : columns;
  const formBits = formEvidence(
    marked,
    naming,
    besides.filter((column) => !naming.includes(column)),
  );
  const ordinary = marked.filter((row) => formBits(row) < MARGIN);
  const students = ordinary.length > 0 ? ordinary : marked;
  const marksOf = marksReader(students, numeric);
  const marksBeside = (row: GridRow): Marks => marksOf(students.filter((other) => other !== row && !roles.has(other)));
  const sumOf = (row: GridRow): number => sum(numeric, (question) => numberIn(row, question));
  const sums = students.map(sumOf);
  const total = others.find(
    (other) =>
      other.kind === "number" &&
      students.filter((row, at) => numberIn(row, other) === sums[at]).length > 0.8 * students.length,
  );
  const totals = ordinary.slice(1).map(sumOf);
  const isRanked = totals.length > 3 && pairs(totals).every(([a, b]) => b <= a);
  const group = others.find(({ column }) => identities.get(column) === "group");
  const classOf = ({ cells }: GridRow): string | undefined => group && cells[group.column];
  return {
    header,
    questions,
    numeric,
    naming,
    others,
    serials: others.filter((other) => isSerialNumber(other) && other.low > 1),
    classOf,
    roles,
    runs,
    addsUp: (row) =>
      total && numberIn(row, total) >= 0 ? Math.abs(numberIn(row, total) - sumOf(row)) < 0.01 : undefined,
    hasTotal: total !== undefined,
    isInEnglish,
    isRanked,
    formBits,
    orderBits: (row, place) =>
      place === "head" || place === "last" ? orderEvidence(row, place === "head", students, naming) : 0,
    marksOf,
    marksBeside,
  };
}

/** For each row in a run of statistics, that run. Classes under one header are tried each alone, as well as together. */
function runsAround(
  { body }: Header,
  roles: RowTable["roles"],
  numeric: Questions,
  naming: Questions,
): Map<GridRow, SummaryRun> {
  const classes: GridRow[][] = [[]];
  const apart = new Set<GridRow>();
  let isBroken = false;
  for (const [index, row] of body.length > SAMPLE_ROWS ? [] : body.entries()) {
    const skips = index > 0 && row.number > body[index - 1].number + 1;
    isBroken ||= skips || roles.has(row);
    if (roles.get(row) === "group" || (filled(row).length === 1 && (skips || namesIn(row, naming).length === 0)))
      classes.push([]);
    else if (!roles.has(row) && hasNumbers(row, numeric)) {
      classes[classes.length - 1].push(row);
      if (isBroken) apart.add(row);
      isBroken = false;
    }
  }
  const listed = classes.filter(({ length }) => length > 0);
  const lists = listed.length > 1 ? [listed.flat(), ...listed] : listed;
  const runs = lists.flatMap((rows) => summaryRuns(rows, numeric, (row) => apart.has(row)));
  return new Map(runs.flatMap((run) => run.rows.map((row) => [row, run])));
}
