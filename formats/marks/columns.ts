/** Decides which of a sheet's columns are questions, and what is stated of each. */

import { columnLetters } from "../../core/cohort/addresses.ts";
import { listed } from "../../core/cohort/wording.ts";
import { InputError } from "../../core/errors.ts";
import { isMark, parseEntry, parseMaximum } from "./entries.ts";
import type { GridRow } from "./grid.ts";
import { type Header, SAMPLE_ROWS } from "./header.ts";
import { type ColumnRole, columnRole, looksLikeQuestion, namesStudents, parseQuestionHeading } from "./labels.ts";
import type { RawQuestion } from "./raw-table.ts";

export interface Columns {
  roles: (ColumnRole | undefined)[];
  questions: (RawQuestion & { column: number })[];
  totals: number[];
  notes: string[];
}

const LONGEST_ID = 200;

export function readColumns(header: Header, place: string): Columns {
  const { headings, described } = header;
  const sample = header.body.slice(0, SAMPLE_ROWS);
  const roles = rolesOf(header);
  const notes: string[] = [];
  const unrecognised = roles.some(namesStudents) ? undefined : guessNames(headings, sample);
  if (unrecognised !== undefined) roles[unrecognised] = "person";
  const open = [...headings.keys()].filter((column) => !roles[column]);
  const numeric = open.filter((column) => headings[column] && holdsMarks(column, header, sample));
  const columns = withoutDerived(numeric, roles, header, sample);
  if (columns.length === 0) {
    throw new InputError(
      `${place}: no column holds question marks. Its columns are ${listed(headings.filter(Boolean))}.`,
    );
  }
  const mayBeTopic = (column: number): boolean =>
    roles[column] === "other" && /^(number|index|(part|section) .)$/i.test(headings[column]);
  const unused = [...headings.keys()]
    .filter((column) => open.includes(column) || mayBeTopic(column))
    .filter((column) => !columns.includes(column) && sample.some(({ cells }) => cells[column]));
  if (unused.length > 0) {
    const names = unused.map((column) => `${columnLetters(column)} (${headings[column].slice(0, 40) || "no heading"})`);
    notes.push(`Columns not read as questions: ${listed(names)}.`);
  }
  checkIsHeader(
    columns.map((column) => headings[column]),
    place,
  );
  const totals = [...roles.keys()].filter((column) => roles[column] === "total" || roles[column] === "mark");
  const [topics, papers] = [described.topic, described.paper].map((row) => spread(row, columns));
  const questions = headingsAsQuestions(columns, header).map((question, index) => ({
    ...question,
    column: columns[index],
    topic: topics[index],
    paper: papers[index]?.replace(/^(p ?)?(?=\d)/i, "Paper "),
    text: described.text?.[columns[index]] || question.text,
    optional: !/^(|no?|false|0|compulsory|required|-)$/i.test(described.optional?.[columns[index]] ?? ""),
  }));
  return { roles, questions, totals, notes };
}

/** Where questions go by their topics, "Number" or "Sets" with a maximum is a question too. */
function rolesOf({ headings, described }: Header): Columns["roles"] {
  const byTopic = !headings.some(looksLikeQuestion);
  return headings.map((heading, column) => {
    const role = columnRole(heading);
    const max = parseMaximum(described.max?.[column]);
    return byTopic && (role === "other" || role === "group") && max && max !== 100 ? undefined : role;
  });
}

/** Under a heading in another language, or none: the first column that differs on every row, or else the first. */
function guessNames(headings: string[], sample: GridRow[]): number | undefined {
  const differs = (column: number): boolean => {
    const texts = sample.map(({ cells }) => cells[column]).filter(Boolean);
    return texts.length > 10 && new Set(texts).size >= 0.9 * texts.length;
  };
  const firstQuestion = headings.findIndex((heading, column) => looksLikeQuestion(heading) && !differs(column));
  if (firstQuestion === 0) return undefined;
  return Math.max(
    0,
    headings.slice(0, Math.max(1, firstQuestion)).findIndex((_, column) => differs(column)),
  );
}

function holdsMarks(column: number, { headings, described }: Header, sample: GridRow[]): boolean {
  const entries = sample.map(({ cells }) => parseEntry(cells[column]));
  const unreadable = entries.filter((entry) => entry === "unreadable").length;
  const max = parseMaximum(described.max?.[column]) ?? parseQuestionHeading(headings[column]).max;
  if (max !== undefined) return true;
  const marks = entries.filter(isMark).length;
  if (looksLikeQuestion(headings[column])) return unreadable <= Math.max(1, marks);
  // Nobody in the sample may have been given the question.
  const isUntried = unreadable === 0 && (sample.length === SAMPLE_ROWS || /\d/.test(headings[column]));
  return marks > unreadable || isUntried;
}

/** Leaves out numbers that are not marks: a reading age before the questions, topic subtotals after them. */
function withoutDerived(columns: number[], roles: Columns["roles"], header: Header, sample: GridRow[]): number[] {
  const { headings, described } = header;
  const numbered = columns.filter((column) => looksLikeQuestion(headings[column]));
  const hasMax = (column: number): boolean => parseMaximum(described.max?.[column]) !== undefined;
  const mostHaveMax = columns.filter(hasMax).length > columns.length / 2;
  const mostNumbered = numbered.length > columns.length / 2;
  const [first, last] = [numbered[0], numbered.at(-1) ?? 0];
  const kept = columns.filter((column) => {
    if (numbered.includes(column)) return true;
    if (mostHaveMax && !hasMax(column)) return false;
    if (!mostNumbered) return true;
    if (column < first) return hasMax(column) || parseQuestionHeading(headings[column]).max !== undefined;
    const followsTotal = column > last && roles.slice(last, column).some(Boolean);
    return !followsTotal && !described.topic?.includes(parseQuestionHeading(headings[column]).id);
  });
  const total = kept.findIndex(
    (column, index) => !numbered.includes(column) && isSumOf(kept.slice(0, index), column, sample),
  );
  if (total < 0) return kept;
  roles[kept[total]] = "total";
  return kept.filter((column, index) => index < total || numbered.includes(column));
}

/** A total under a heading that is not recognised, as in another language. */
function isSumOf(parts: number[], column: number, sample: GridRow[]): boolean {
  const mark = (text: string): number => Number(parseEntry(text)) || 0;
  const scored = sample.slice(0, 50).filter(({ cells }) => mark(cells[column]) > 0);
  const agreeing = scored.filter(
    ({ cells }) => Math.abs(parts.reduce((sum, part) => sum + mark(cells[part]), 0) - mark(cells[column])) < 0.01,
  );
  return parts.length > 2 && scored.length > 2 && agreeing.length >= 0.8 * scored.length;
}

/** A row of marks has repeats and zeros; a row of question numbers does not. */
function checkIsHeader(headings: string[], place: string): void {
  const repeats = headings.filter((heading, index) => heading === headings[index - 1] || heading === "0").length;
  if (headings.every((heading) => isMark(parseEntry(heading))) && repeats > Math.max(1, headings.length / 5)) {
    throw new InputError(`${place}: the first row holds marks, not headings. Add a row that names each question.`);
  }
}

function headingsAsQuestions(columns: number[], { headings, described }: Header): RawQuestion[] {
  const texts = columns.map((column) => headings[column].slice(-LONGEST_ID * 10));
  const parsed = texts.map(parseQuestionHeading);
  // In `3(1), 3(2), 4` the brackets number the parts.
  const stated = parsed.filter(({ max }) => max !== undefined);
  const areParts = texts.some(
    (text, index) => /\d\(2\)$/.test(text) && texts[index - 1] === text.replace("(2)", "(1)"),
  );
  return parsed.map((question, index) => {
    const { id, max, text } =
      areParts && stated.length > 0 ? { id: texts[index], max: undefined, text: undefined } : question;
    return { id: id.slice(0, LONGEST_ID), max: parseMaximum(described.max?.[columns[index]]) ?? max, text };
  });
}

/** A row's value for each question. Where most are empty, cells were merged, and each value runs on to the next. */
function spread(row: string[] | undefined, columns: number[]): (string | undefined)[] {
  const values = columns.map((column) => row?.[column]?.replace(/\s+/g, " ") || undefined);
  const given = values.filter((value) => value !== undefined);
  const wereMerged = given.every((value, index) => value !== given[index - 1]) && given.length <= 0.7 * values.length;
  let current: string | undefined;
  return values.map((value) => {
    current = value ?? (wereMerged ? current : undefined);
    return current;
  });
}
