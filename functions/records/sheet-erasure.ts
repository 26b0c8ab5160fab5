/** Takes the students who have been erased out of one marks sheet. */

import type { SheetStudent } from "../../core/cohort/sheet.ts";
import { mentionFinder, messageAbout, sheetIssue, sheetNotes } from "../../core/cohort/sheet-messages.ts";
import type { Message } from "../../core/messages/index.ts";
import { ownValue } from "../../core/own-value.ts";
import { keySegment } from "../../store/object-store.ts";
import { type Alias, barredAmong, couldBeName, looksLikeName } from "./erased.ts";
import { findSheet, type SheetRecord } from "./sheet-record.ts";
import type { Tenant } from "./tenant.ts";

/** Written with no space between words, so a name in a title is not a word of it. */
const UNSPACED_SCRIPT = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}]/u;

/** The reader tells apart two rows with one id as `0042` and `0042 (2)`, or by their classes. */
export const idAsWritten = ({ student }: SheetStudent): string => student.replace(/ \(.*\)′*$/, "");

export function aliasesOf(row: SheetStudent): Alias[] {
  const { student, name } = row;
  const written = idAsWritten(row);
  // A sheet with no ids knows its students by name, though the column may be headed only "Student".
  const isName = name === undefined ? looksLikeName(written) : written === name && couldBeName(name);
  const own = [...new Set([student, written])].map((text): Alias => ({ kind: isName ? "name" : "id", text }));
  return name && name !== written ? [...own, { kind: "name", text: name }] : own;
}

/** Gives `record` itself where none of its students has been erased. */
export async function withoutErased(tenant: Tenant, cohort: string, record: SheetRecord): Promise<SheetRecord> {
  const { sheet } = record;
  const erased = await barredAmong(tenant, sheet.students, aliasesOf, cohort);
  if (erased.size === 0) return record;
  const students = sheet.students.filter((row) => !erased.has(row));
  const kept = new Set(students.map(({ student }) => student));
  const aboutKept = <M extends Message>(messages: M[]): M[] =>
    messages.flatMap((message) => messageAbout(message, (student) => kept.has(student)) ?? []);
  // A file, a title or a tab may be named after a student. A small number in one is far more likely a paper's.
  const findErased = mentionFinder(
    Array.from(erased, (row) => (/^\d{1,3}$/.test(idAsWritten(row)) ? { ...row, student: row.name ?? "" } : row)),
  );
  const unspaced = [...erased].flatMap(aliasesOf).filter(({ text }) => UNSPACED_SCRIPT.test(text));
  const namesErased = (value: unknown): boolean =>
    typeof value === "string"
      ? findErased(value).length > 0 || unspaced.some(({ text }) => value.includes(text))
      : Object.values(value ?? {}).some(namesErased);
  const unlessNaming = <T>(value: T): T | undefined => (namesErased(value) ? undefined : value);
  return {
    ...record,
    name: unlessNaming(record.name) ?? "marks",
    title: unlessNaming(record.title),
    // A corrected cell may be the student's, and the fingerprint would confirm a copy of their row.
    reading: record.reading && {
      ...record.reading,
      sheets: unlessNaming(record.reading.sheets),
      cells: undefined,
      joins: undefined,
      fingerprint: undefined,
    },
    bank: unlessNaming(record.bank),
    earlierStudents: pairsWhere(record.earlierStudents, (student) => kept.has(student)),
    sheet: {
      ...sheet,
      title: unlessNaming(sheet.title),
      layout: unlessNaming(sheet.layout),
      students,
      issues: aboutKept(sheet.issues).map((issue) => sheetIssue(issue.cell, issue)),
      ...sheetNotes(aboutKept(sheet.messages)),
    },
    analysis: undefined,
  };
}

/** The sheet that `record` is compared with, if it is still there. */
export async function earlierOf(tenant: Tenant, cohort: string, record: SheetRecord): Promise<SheetRecord | undefined> {
  const found = record.earlier && (await findSheet(tenant, { cohort, id: record.earlier }));
  return found ? withoutErased(tenant, cohort, found) : undefined;
}

/**
 * The pairs whose students are on both sheets, since an erasure would not find any other. A pair also lapses once the
 * earlier row is not the one that it was made with: in another file, two namesakes may have each other's ids.
 *
 * @param before The record as it was stored. A pair that it lacks has only just been made.
 */
export function pairsWith(
  { sheet, earlierStudents }: SheetRecord,
  earlier?: SheetRecord,
  before?: SheetRecord,
): Pick<SheetRecord, "earlierStudents" | "pairedRows"> {
  const now = new Set(sheet.students.map(({ student }) => student));
  const then = new Map(earlier?.sheet.students.map((row) => [row.student, row]));
  const hashOf = (other: string): string => {
    const { name, group, marks } = then.get(other) ?? {};
    return keySegment(JSON.stringify([other, name, group, marks]));
  };
  const known = before?.pairedRows && new Set(before.pairedRows);
  const isSame = (student: string, other: string): boolean =>
    !known || ownValue(before?.earlierStudents, student) !== other || known.has(hashOf(other));
  const pairs = pairsWhere(
    earlierStudents,
    (student, other) => now.has(student) && then.has(other) && isSame(student, other),
  );
  return { earlierStudents: pairs, pairedRows: pairs && Object.values(pairs).map(hashOf) };
}

type Pairs = SheetRecord["earlierStudents"];

const pairsWhere = (pairs: Pairs, holds: (student: string, other: string) => boolean): Pairs =>
  pairs && Object.fromEntries(Object.entries(pairs).filter(([student, other]) => holds(student, other)));
