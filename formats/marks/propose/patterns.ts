/** Patterns in a row of headings, in any language: a numbered series, or a group of columns that repeats for each question. */
import { greatest, mode, pairs, range } from "d3-array";
import {
  isLettered,
  isPart,
  looksLikeQuestion,
  OTHER_PART_LETTER,
  parseQuestionHeading,
  questionNumber,
  questionRun,
} from "../headings.ts";
import { MAX_QUESTIONS } from "../limits.ts";
import { type ColumnProfile, couldBeMarks, isConstant, isSerialNumber } from "./profile.ts";

const WIDEST_GROUP = 8;

const NUMBER_AND_PART = RegExp(
  String.raw`\d+([.,]\d+)*(( part)? ?\(?([a-h]|i+|${OTHER_PART_LETTER.source})\)?(?!\p{L}))*`,
  "gu",
);

/** `Aufgabe 3b (4)` is `aufgabe #`. */
export const templateOf = (heading: string): string =>
  heading
    .toLowerCase()
    .replace(NUMBER_AND_PART, "#")
    .replace(/(?<=.) ?[([/] ?#.*$/, "");

/** The text before a heading's number. All the usual English ways to number a question are one series. */
function seriesOf({ heading, hint, column, kind, distinct, filled }: ColumnProfile): string | undefined {
  // A class's name, such as 11A, may stand in the corner above its students.
  if (hint || (column === 0 && kind !== "number" && filled > 0 && distinct > 0.7 * filled && /^\d/.test(heading)))
    return undefined;
  // A code such as 5ba341 only starts like a question's number.
  if (looksLikeQuestion(heading)) return /^\d+[a-z]+\d\w{2}/i.test(heading) ? undefined : "";
  return /^(\D+)\d/.exec(parseQuestionHeading(heading).id)?.[1].toLowerCase().trim();
}

/** The series that most of the columns of marks or options belong to, with any sections that are lettered beside it. */
export function numberedSeries(columns: readonly ColumnProfile[]): ColumnProfile[] {
  const isAnswered = (column: ColumnProfile): boolean => column.kind === "letters" || couldBeMarks(column);
  const unhinted = columns.filter(
    (column) => column.heading && !column.hint && isAnswered(column) && !isSerialNumber(column),
  );
  const all = Map.groupBy(columns, seriesOf);
  all.delete(undefined);
  // Where every column is numbered alike, ids and dates too, the numbers mean nothing.
  const identifies = (column: ColumnProfile): boolean =>
    column.max === undefined &&
    (column.kind === "date" ||
      column.kind === "email" ||
      (column.filled > 1 &&
        column.distinct > 0.45 * column.filled &&
        (column.kind === "text" || isSerialNumber(column))));
  const namesStudents = (members: ColumnProfile[]): boolean =>
    members.some(identifies) &&
    !columns.some((column) => !members.includes(column) && column.kind !== "number" && column.filled > 0);
  const series = [...all]
    .map(([prefix = "", members]) => ({ prefix, members: prefix.length > 1 ? members : inSequence(members) }))
    .filter(({ prefix, members }) => members.length > (prefix ? 1 : 0) && !namesStudents(members));
  const main = greatest(series, ({ prefix, members }) => members.length + Number(!prefix));
  if (!main) return [];
  const isSection = ({ prefix, members }: (typeof series)[0]): boolean =>
    prefix.length <= 1 || (main.prefix !== "" && members.length >= main.members.length / 2);
  const members = series.filter((each) => each === main || isSection(each)).flatMap((each) => each.members);
  // Where several words are numbered, one may have got no further than 1.
  if (main.prefix && series.filter(isSection).length > 1)
    members.push(
      ...[...all.values()]
        .filter(({ length, 0: only }) => length === 1 && /\D1$/.test(only.heading) && couldBeMarks(only))
        .flat(),
    );
  const covered = members.filter((column) => column.kind !== "text").length || members.length;
  // `Soru 1` to `Soru 6` are a paper as surely as `Q1` to `Q6`, whatever stands beside them without a number.
  const countsUp =
    main.members.length > 3 &&
    (main.members.length > 4 || /\D1(?!\d)/.test(main.members[0].heading)) &&
    questionRun(main.members.map(({ heading }) => heading.replace(/^\D+/, ""))).length > 0;
  const rivals = countsUp ? unhinted.filter(({ heading }) => /\d/.test(heading)) : unhinted;
  const isEnough = main.prefix
    ? covered >= Math.max(0.7 * rivals.length, unhinted.length / 2)
    : covered >=
      Math.max(
        Math.min(members.some(({ heading }) => isLettered(heading)) ? 1 : 2, unhinted.length),
        unhinted.length / 2,
      );
  return isEnough ? members.sort((a, b) => a.column - b.column) : [];
}

/** Bare numbers, and those after one letter, are a series only if they count up. `9-1` before question 1 is a grade, and `80` after 20 is the total. */
function inSequence(members: ColumnProfile[]): ColumnProfile[] {
  const numbers = members.map(({ heading }) => questionNumber(heading) || Number(/\d+/.exec(heading)?.[0]));
  const isBare = ({ heading, max }: ColumnProfile): boolean => /^\d/.test(heading) && max === undefined;
  const steps = pairs(numbers.toSorted((a, b) => a - b)).filter(([a, b]) => b - a <= 1).length;
  const areNamed = members.some(({ heading }) => /^(q|\p{L}{2})/iu.test(heading));
  if (!areNamed && (steps < 0.7 * (members.length - 1) || numbers.every((number) => number > MAX_QUESTIONS))) return [];
  const first = numbers.indexOf(1);
  const hasStrays =
    first > 0 &&
    first < 3 &&
    numbers.length > 6 &&
    numbers[0] > 1 &&
    numbers[first + 1] <= 2 &&
    members.slice(0, first).every(isBare);
  return hasStrays ? members.slice(first) : members;
}

/** Whether a numbered column is headed as a sum would be: `3` beside `3a`, `P1` after `1, 2, 3`, or `80` after `20`. */
export function breaksNumbering(column: ColumnProfile, series: readonly ColumnProfile[]): boolean {
  const index = series.indexOf(column);
  if (index < 0) return false;
  const { heading } = column;
  const isItsPart = (other?: ColumnProfile): boolean =>
    other !== undefined &&
    other.heading !== heading &&
    other.heading.startsWith(parseQuestionHeading(heading).id) &&
    !(Math.abs(questionNumber(other.heading) - questionNumber(heading)) > 0);
  if (isItsPart(series[index - 1]) || isItsPart(series[index + 1])) return true;
  if (index < 2) return false;
  const [earlier, previous] = series.slice(index - 2, index).map((other) => other.heading);
  const startsSection =
    [previous, heading].every((each) => /^\p{L}\d/u.test(each)) &&
    templateOf(series[index + 1]?.heading ?? "") === templateOf(heading);
  const changesWording =
    !startsSection && templateOf(earlier) === templateOf(previous) && templateOf(previous) !== templateOf(heading);
  return changesWording || questionNumber(heading) > questionNumber(previous) + 1;
}

/** Columns that alone add words to another's heading, as `Q3 remark` does to `Q3`. Each may replace that mark, add to it, or neither. */
export function annotations(series: readonly ColumnProfile[]): ColumnProfile[] {
  const worded = series.filter(({ heading }) => /\d\w*[ _:(-]+\p{L}/u.test(heading));
  return series.flatMap((base) => {
    const { id } = parseQuestionHeading(base.heading);
    const added = worded.filter(({ heading }) => {
      const [, words] = heading.startsWith(id) ? (/^[ _:-]+(.+)/.exec(heading.slice(id.length)) ?? []) : [];
      return words && !isPart(words);
    });
    const isQuestion = ({ max, filled, texts }: ColumnProfile): boolean =>
      max !== undefined && filled > texts.length / 2;
    return added.length === 1 && !worded.includes(base) && !isQuestion(added[0]) ? added : [];
  });
}

/** `T1, T2` beside `Q1, Q2, Q3` may be another section, or the first two terms. */
export function strayLetters(series: readonly ColumnProfile[]): ColumnProfile[] {
  const lettered = series.filter(({ heading }) => !looksLikeQuestion(heading));
  return lettered.length < series.length / 2
    ? lettered.filter(({ max, kind }) => max === undefined && kind === "number")
    : [];
}

/** [question][place in the group]. A place may be missing at the table's edge. */
export type ColumnGroups = (ColumnProfile | undefined)[][];

/** `Stu1, Key1, Points1, Stu2, …`, or a question's wording and then `Points - ` and the wording again. */
export function repeatingGroups(columns: readonly ColumnProfile[]): ColumnGroups {
  const headings = columns.map(({ heading }) => heading);
  const templates = headings.map(templateOf);
  const stemOf = (column: number): string | undefined => templates[column]?.replace(/^#: .*/s, "#:");
  const restOf = (column: number): string | undefined => {
    const before = headings[column - 1] ?? "";
    const rest = before.length > 2 && headings[column].includes(before) ? headings[column].replace(before, "") : "";
    return /\p{L}{3}/u.test(rest) ? rest : undefined;
  };
  // A long number alone is no question's. Nor is a heading whose letters and digits alternate, such as d70f007.
  const isCode = (column: number): boolean =>
    /^\p{L}*##+$/u.test(templates[column]) || (templates[column] === "#" && /\d\w{2}\d/.test(headings[column]));
  const keys: [fewest: number, key: (column: number) => string | undefined][] = [
    [1, restOf],
    [2, (column) => (isCode(column) ? undefined : stemOf(column))],
    [3, (column) => /^\p{L}{3,}/u.exec(templates[column])?.[0]],
    [3, (column) => /\p{L}{3,}\W*$/u.exec(templates[column])?.[0]],
  ];
  const candidates = keys.flatMap(([fewest, key]) =>
    [...Map.groupBy(range(columns.length), key)]
      .filter(([text, { length }]) => text && length >= fewest)
      .map(([, anchors]) => anchors),
  );
  const numeric = columns.filter(
    (column) => column.kind === "number" && !column.hint && !isSerialNumber(column) && !isConstant(column),
  );
  const found = candidates.flatMap((anchors) => {
    const strides = pairs(anchors, (a, b) => b - a);
    const width = strides.length > 0 ? mode(strides) : 2;
    if (width < 2 || width > WIDEST_GROUP || strides.filter((stride) => stride === width).length < 0.7 * strides.length)
      return [];
    const [first, second] = anchors;
    const repeatsAt = (offset: number): boolean =>
      (offset === -1 && restOf(first) !== undefined) ||
      (Boolean(templates[first + offset]) && stemOf(first + offset) === stemOf(second + offset));
    // Unnumbered groups that would run past the table's edge end at their anchors.
    const room = templates[first].includes("#") ? 0 : columns.length - width - (anchors.at(-1) ?? 0);
    const start = Math.min(range(1 - width, 0).find(repeatsAt) ?? 0, room);
    const all = anchors.map((anchor) => range(width).map((place) => columns[anchor + start + place]));
    // A form's own total and feedback stand before its questions, and repeat no wording as theirs do.
    const isWorded = (group: ColumnGroups[0]): boolean => group.some((each) => each && restOf(each.column));
    const groups = all.length > 2 && !isWorded(all[0]) && all.slice(1).every(isWorded) ? all.slice(1) : all;
    // A total and then a grade may end with the same word as each question's mark.
    const firsts = groups.map(([column]) => templates[column?.column ?? -1]);
    if (groups.length > 3 && new Set(firsts.slice(0, -1)).size === 1 && firsts.at(-1) !== firsts[0]) groups.pop();
    const within = new Set(groups.flat());
    const isSupported =
      anchors.length > 2 || restOf(first) || range(start, start + width).some((offset) => offset && repeatsAt(offset));
    const covers = numeric.filter((column) => within.has(column)).length >= 0.6 * numeric.length;
    return isSupported && covers && groups.every(isOneQuestion) ? [groups] : [];
  });
  return greatest(found, (groups) => groups.length) ?? [];
}

/** `1a, 1b, Total` and `Q1 Ratio, Q2 Number` are two questions each. */
function isOneQuestion(group: ColumnGroups[0]): boolean {
  const headings = group.flatMap((column) => column?.heading || []);
  const numbered = headings.filter(looksLikeQuestion).map(questionNumber);
  return (
    new Set(headings.map(templateOf)).size === headings.length &&
    !numbered.some((number) => numbered.includes(number + 1))
  );
}

/** `Q1, Q2, Q3, Q1 time, Q2 time, Q3 time`: the same numbers again under other words, block after block. */
export function parallelBlocks(columns: readonly ColumnProfile[]): ColumnGroups {
  // A column for each option, such as `3_C1`, has two numbers and belongs to no block.
  const numbered = columns.filter(({ heading }) => /\d/.test(heading) && !/^#\S+#$/.test(templateOf(heading)));
  const blocks = [...Map.groupBy(numbered, ({ heading }) => templateOf(heading))].filter(
    ([, { length }]) => length > 2,
  );
  const byNumbers = Map.groupBy(blocks, ([, block]) => block.map(({ heading }) => /\d+/.exec(heading)?.[0]).join());
  const parallel =
    greatest(
      [...byNumbers.values()].filter(({ length }) => length > 1),
      (same) => same.length * same[0][1].length,
    ) ?? [];
  const covers = parallel.flatMap(([, block]) => block).length >= 0.8 * numbered.length;
  return covers ? (parallel[0]?.[1] ?? []).map((_, index) => parallel.map(([, block]) => block[index])) : [];
}
