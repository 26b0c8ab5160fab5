/** Finds columns by the user's names for them or by their usual ones, in any letter case. */

import { InputError } from "../../core/errors.ts";
import type { ColumnOption } from "../../core/messages/files.ts";
import type { Message } from "../../core/messages/index.ts";
import { unescapeName } from "../table/escapes.ts";
import { fileAndLine, quoted } from "../table/rows.ts";
import type { CsvRow } from "../table/scanner.ts";
import type { FileInput } from "../table/source.ts";
import { normaliseColumnName, openTable, type Table, type TableHead } from "../table/table.ts";
import { ANSWER_NAMES, FALLBACK_STUDENT_NAMES, USUAL_NAMES, withoutUnit } from "./column-names.ts";
import type { RowFault } from "./diagnostics.ts";
import { isOecdKey, oecdStudentReader } from "./oecd.ts";
import type { ReadOptions } from "./options.ts";
import { studentOfFile } from "./student-of-file.ts";

export const ABSENT = -1;
const LONGEST_OFFERED = 200;
const MOST_OFFERED = 200;

export type UsualColumn = keyof typeof USUAL_NAMES;

/** The column called `name`, or else the first with one of the role's usual names. */
export function findColumn(head: TableHead, role: UsualColumn, name?: string): number {
  const names = head.columns.map((column) => normaliseColumnName(column.name));
  const exact = head.columns.filter((column) => column.name === name);
  if (exact.length === 1) return head.columns.indexOf(exact[0]);
  const found = (name === undefined ? USUAL_NAMES[role] : [normaliseColumnName(name)]).find((usual) =>
    names.includes(usual),
  );
  if (found === undefined) return ABSENT;
  const index = names.indexOf(found);
  if (index !== names.lastIndexOf(found)) throw repeatedColumn(head, head.columns[index].name);
  return index;
}

/** As `findColumn`, but a column that the user named must be there. */
export function namedColumn(head: TableHead, role: UsualColumn, name?: string): number {
  const index = findColumn(head, role, name);
  if (index === ABSENT && name !== undefined) throw missingColumn(head, `column ${quoted(name)}`);
  return index;
}

/** @param options Those that would name the column, or do without it. */
export function missingColumn(head: TableHead, wanted: string, ...options: ColumnOption[]): InputError {
  const headings = head.columns.map(({ name }) => quoted(name));
  const place = fileAndLine(head.name, head.headerLine);
  return new InputError({
    code: "missing-column",
    values: { place, wanted, headings, columns: columnsToOffer([head]), options },
  });
}

/** The headings that a user could name as a column. A file that is no table may have thousands, of any length. */
export function columnsToOffer(heads: readonly TableHead[]): string[] {
  const names = new Set(heads.flatMap(({ columns }) => columns.map(({ name }) => name)));
  return [...names].filter((name) => name && name.length <= LONGEST_OFFERED).slice(0, MOST_OFFERED);
}

export function repeatedColumn(head: TableHead, name: string): InputError {
  return new InputError({
    code: "column-named-twice",
    values: { place: fileAndLine(head.name, head.headerLine), heading: quoted(name) },
  });
}

/** A note on the columns that have a name and are not among `used`, if there are any. */
export function unusedColumns(head: TableHead, used: readonly number[]): Message[] {
  const taken = new Set(used);
  const columns = head.columns.flatMap(({ name }, index) => (name && !taken.has(index) ? [name] : []));
  return columns.length === 0 ? [] : [{ code: "unused-columns", values: { file: head.name, columns } }];
}

/** Opens a table whose header is the first row that names a student column, or else both an item and an action column. */
export function openStudentTable(file: FileInput, options: ReadOptions): Promise<Table> {
  const student = [
    ...(options.columns?.student ?? []).map(normaliseColumnName),
    ...USUAL_NAMES.student,
    "stidstd",
    "id",
  ];
  const isHeader = (cells: string[]): boolean => {
    const has = (names: string[]): boolean => cells.some((cell) => names.includes(normaliseColumnName(cell)));
    return cells.filter(Boolean).length > 1 && (has(student) || (has(USUAL_NAMES.item) && has(USUAL_NAMES.action)));
  };
  return openTable(file, isHeader, options);
}

/** Whose row it is. */
export interface KeyColumns {
  /** Empty where the row names no student. */
  studentOf(cells: string[]): string;
  attempt: number;
  test: number;
  /** Every column that makes up the key. */
  used: number[];
  /** Set where the file is one student's, and is named after them: the columns that would disprove that by changing. */
  constant?: number[];
}

/** Only a log must have the columns that the user named: other files may keep the usual names, and `id`. */
export function keyColumns(head: TableHead, options: ReadOptions, isLog: boolean): KeyColumns {
  const { columns = {} } = options;
  const find = (role: UsualColumn, name?: string): number =>
    isLog ? namedColumn(head, role, name) : firstFound(findColumn(head, role, name), findColumn(head, role));
  const numbered = find("attempt", columns.attempt);
  const attempt = head.columns[numbered]?.role === "tries" ? ABSENT : numbered;
  const test = find("test", columns.test);
  const keyed = (studentOf: KeyColumns["studentOf"], parts: number[]): KeyColumns => {
    return { studentOf, attempt, test, used: [...parts, numbered, test].filter((index) => index !== ABSENT) };
  };
  const named = columns.student?.map((name) => (isLog ? namedColumn : findColumn)(head, "student", name));
  if (named && named.length > 1 && !named.includes(ABSENT)) {
    return keyed((cells) => (named.every((part) => cells[part]) ? named.map((p) => cells[p]).join("-") : ""), named);
  }
  const own = named?.length === 1 ? named[0] : ABSENT;
  if (own === ABSENT && isOecdKey(head)) return keyed(...oecdStudentReader(head));
  let student = firstFound(own, findColumn(head, "student"));
  if (student === ABSENT && !(isLog && options.studentPerFile)) student = fallbackStudentColumn(head, isLog);
  const studentNamed = asAbove(studentIn);
  if (student !== ABSENT) return keyed((cells) => studentNamed(cells[student] ?? ""), [student]);
  const constant = isLog ? constantColumns(head, options) : undefined;
  if (!constant) throw missingStudentColumn(head, isLog);
  const name = studentOfFile(head.name);
  return { ...keyed(() => name, []), constant };
}

export const missingStudentColumn = (head: TableHead, isLog: boolean): InputError =>
  missingColumn(head, "student column", "studentColumn", ...(isLog ? (["studentPerFile"] as const) : []));

/** `NA` and `NULL` are what R and databases write for no id. Other short words may be real ones. */
const studentIn = (cell: string): string => (cell === "NA" || cell === "NULL" ? "" : unescapeName(cell));

/** In a log, an `id` that differs on every row is the row's own. */
function fallbackStudentColumn(head: TableHead, isLog: boolean): number {
  const isRowId = (name: string, column: number): boolean =>
    isLog && name === "id" && !["constant", "repeating"].includes(head.columns[column]?.spread ?? "");
  const found = FALLBACK_STUDENT_NAMES.map((name) => {
    const column = findColumn(head, "student", name);
    return isRowId(name, column) ? ABSENT : column;
  });
  return firstFound(...found);
}

/**
 * A timed log is one student's where no column could be telling students apart: each that is not understood has gaps, or
 * never changes. Gives the latter, or undefined if the log may be of several students.
 */
function constantColumns(head: TableHead, { columns: names = {}, studentPerFile }: ReadOptions): number[] | undefined {
  if (studentPerFile) return [];
  const usual = [...Object.values(USUAL_NAMES), ...Object.values(ANSWER_NAMES)].flat();
  const understood = new Set([...usual, ...Object.values(names).flat().filter(Boolean).map(normaliseColumnName)]);
  const others = [...head.columns.entries()].filter(
    ([, { name, spread }]) =>
      spread && name && !understood.has(normaliseColumnName(name)) && !understood.has(withoutUnit(name)),
  );
  const isOneStudent = others.every(([, { spread }]) => spread === "constant");
  return isOneStudent && findColumn(head, "time", names.time) !== ABSENT ? others.map(([index]) => index) : undefined;
}

/** For a column that mostly repeats the cell above. */
export function asAbove(nameOf: (cell: string) => string): (cell: string) => string {
  let above: string | undefined;
  let name = "";
  return (cell) => {
    if (cell !== above) name = nameOf(cell);
    above = cell;
    return name;
  };
}

/** Undefined where the column is absent or the cell empty. */
export const optionalCell = (cells: string[], index: number): string | undefined =>
  index === ABSENT || !cells[index] ? undefined : unescapeName(cells[index]);

export const cellFault = (
  head: TableHead,
  cells: string[],
  index: number,
  problem: string,
): Exclude<RowFault, string> => ({
  column: head.columns[index].name,
  text: cells[index],
  problem,
});

/** Why a row cannot be lined up with its header, if it cannot. It needs at least `width` cells. */
export function shapeFault({ cells, fault }: CsvRow, head: TableHead, width: number): string | undefined {
  const expected = head.columns.length;
  if (fault || cells.length === expected) return fault;
  if (cells.length >= width && !cells.slice(expected).some(Boolean)) return undefined;
  return `the row has ${cells.length} cells and the header has ${expected}`;
}

/** Files laid end to end repeat their header. */
export const repeatsHeader = (cells: string[], head: TableHead): boolean =>
  cells[0] === head.columns[0].name && head.columns.every(({ name }, index) => cells[index] === name);

export const firstFound = (...indexes: number[]): number => indexes.find((index) => index !== ABSENT) ?? ABSENT;
