/** Settles each question's id and maximum. */
import { sum } from "d3-array";
import type { Question } from "../../../core/cohort/sheet.ts";
import { sheetIssue } from "../../../core/cohort/sheet-messages.ts";
import { InputError } from "../../../core/errors.ts";
import type { Message } from "../../../core/messages/index.ts";
import { questionLabel } from "../../../core/text.ts";
import { type CellValue, isMark } from "../cell-values.ts";
import { MAX_MARK } from "../limits.ts";
import { penalties } from "./codes.ts";
import type { RawQuestion, RawTable } from "./raw-table.ts";
import type { SheetDiagnostics } from "./students.ts";

/** Fewer marks than this cannot show that one of them is out of line. */
const ENOUGH_MARKS = 10;

export function settleQuestions(
  table: RawTable,
  entries: readonly CellValue[][],
  { notes, issues }: SheetDiagnostics,
): Question[] {
  const lastEntered = entries.map((row) => row.findLastIndex((entry) => entry !== "empty"));
  const doubted = doubtfulMaxima(table.questions, entries, lastEntered);
  const questions = withPapers(table.questions).map((raw, column): Question => {
    const { id, topic, paper, text, key, options, optionCount, maxCell = "" } = raw;
    const max = doubted.has(column) ? undefined : raw.max;
    const settled = max ?? highestMark(entries, column, lastEntered);
    const count = doubted.get(column);
    if (count)
      issues.push(
        sheetIssue(maxCell, {
          code: "maximum-doubtful",
          values: { question: id, stated: raw.max ?? 0, used: settled, count },
        }),
      );
    if (!(settled > 0 && settled <= MAX_MARK)) {
      throw new InputError({
        code: "maximum-out-of-range",
        values: { place: table.place, question: id, max: settled, limit: MAX_MARK },
      });
    }
    const known = {
      ...(topic && { topic }),
      ...(paper && { paper }),
      ...(text && { text }),
      ...(key && { key }),
      ...(options && { options }),
      ...(optionCount && { optionCount }),
    };
    return { id, max: settled, ...(max === undefined && { maxInferred: true }), ...known };
  });
  const lowest = penalties(
    entries,
    questions.map(({ max }) => max),
  );
  questions.forEach((question, column) => {
    const min = table.questions[column].min ?? lowest[column];
    if (min) question.min = min;
  });
  if (questions.some(({ min }) => min)) notes.push({ code: "negative-marking", values: {} });
  const inferred = questions
    .filter(({ maxInferred }, column) => maxInferred && !doubted.has(column))
    .map(({ id }) => id);
  if (inferred.length > 0) {
    notes.push({
      code: "maxima-inferred",
      values: inferred.length === questions.length ? {} : { questions: inferred },
    });
  }
  return questions;
}

/** How many marks exceed each maximum that is likelier to be mistyped than they all are. */
function doubtfulMaxima(
  questions: RawQuestion[],
  entries: readonly CellValue[][],
  lastEntered: number[],
): Map<number, number> {
  const doubted = new Map<number, number>();
  const sat = lastEntered.filter((last) => last >= 0).length;
  questions.forEach(({ max }, column) => {
    if (max === undefined) return;
    const isAbove = (row: CellValue[], index: number): boolean =>
      Number(row[column]) > max && (lastEntered[index] > column || column === questions.length - 1);
    const above = entries.filter(isAbove);
    if (above.length < Math.max(3, 0.1 * sat)) return;
    const highest = highestMark(entries, column, lastEntered);
    const believable = above.filter((row) => Number(row[column]) <= highest).length;
    if (believable >= Math.max(3, 0.1 * sat)) doubted.set(column, believable);
  });
  // Where many are exceeded, the cells are not marks at all.
  return doubted.size <= Math.max(1, questions.length / 5) ? doubted : new Map();
}

/** Where no row names the papers, numbering that starts again begins a new one. */
function withPapers(questions: RawQuestion[]): RawQuestion[] {
  const number = ({ id }: RawQuestion): number => Number(/\d+/.exec(id)?.[0]);
  const repeats = new Set(questions.map(({ id }) => id)).size < questions.length;
  if (!repeats || questions.some(({ paper }) => paper)) return questions;
  let papers = 1;
  const numbered = questions.map((question, index) => {
    if (index > 0 && number(question) === 1 && number(questions[index - 1]) > 1) papers++;
    return { ...question, paper: `Paper ${papers}` };
  });
  return papers > 1 ? numbered : questions;
}

/** The highest mark that is believable, or 1 where nobody scored. */
function highestMark(entries: readonly CellValue[][], column: number, lastEntered: number[]): number {
  const counts = new Map<number, { all: number; beforeBlanks: number }>();
  let marks = 0;
  entries.forEach((row, index) => {
    const entry = row[column];
    if (!isMark(entry) || entry < 0) return;
    const count = counts.get(entry) ?? { all: 0, beforeBlanks: 0 };
    counts.set(entry, count);
    count.all++;
    if (lastEntered[index] === column && column < row.length - 1) count.beforeBlanks++;
    marks++;
  });
  const ascending = [...counts].sort(([a], [b]) => a - b);
  if (marks < ENOUGH_MARKS) return ascending.at(-1)?.[0] || 1;
  const usual = ascending.findLast(([, { all, beforeBlanks }]) => all > beforeBlanks)?.[0] ?? MAX_MARK;
  const oftenLast = sum(counts.values(), ({ beforeBlanks }) => beforeBlanks) > marks / 4;
  let highest = 0;
  let left = marks;
  for (const [mark, { all }] of ascending) {
    // The rest of a paper in one cell; a slip such as 22 for 2; a code such as 99.
    const isLump = !oftenLast && usual > 0 && mark > usual + 1;
    const isFar =
      highest > 0 && mark > 3 * highest + 3 && (left <= Math.max(1, 0.02 * marks) || /^9{2,}$/.test(`${mark}`));
    if (isLump || isFar) break;
    highest = mark;
    left -= all;
  }
  return highest || 1;
}

/** Makes ids unique: by paper where papers share them, and otherwise by number. */
export function withUniqueIds(questions: Question[], notes: Message[]): Question[] {
  const papersOfId = Map.groupBy(questions, ({ id }) => id);
  const shared = [...papersOfId.values()].some((same) => same.some(({ paper }) => paper !== same[0].paper));
  const taken = new Set<string>();
  return questions.map((question) => {
    const base = shared && question.paper ? `${question.paper} ${questionLabel(question.id)}` : question.id;
    let id = base;
    for (let copy = 2; taken.has(id); copy++) id = `${base} (${copy})`;
    taken.add(id);
    if (id !== base) notes.push({ code: "heading-repeated", values: { heading: base, question: id } });
    return { ...question, id };
  });
}
