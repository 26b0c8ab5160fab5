/** Marks may be written as a word for right and another for wrong: Y and N, O and X, richtig and falsch. */
import { range, sum } from "d3-array";
import { parseCell, parseMark } from "../cell-values.ts";
import { namesStudents } from "../hints.ts";
import { isHeadedAsTotal } from "./candidates.ts";
import { type ColumnProfile, withValues } from "./profile.ts";

const FEWEST_QUESTIONS = 3;
/** The share of cells that a third word may have. */
const MOST_ABSENT = 0.15;

/** Profiles such columns as marks, where a total counts one of the words and so shows which is right. */
export function withWordsAsMarks(columns: ColumnProfile[]): ColumnProfile[] {
  const wordsIn = ({ texts }: ColumnProfile): string[] => texts.map((text) => text.toLowerCase());
  const worded = columns.filter(
    (column) =>
      !column.hint &&
      column.distinct <= 5 &&
      column.texts.some(Boolean) &&
      !column.texts.some((text) => parseMark(text) !== undefined),
  );
  const totals = columns.filter(
    ({ kind, hint, distinct }) => kind === "number" && !namesStudents(hint) && distinct > 2,
  );
  const byWord = Map.groupBy(
    worded.flatMap((column) => [...new Set(wordsIn(column))].filter(Boolean).map((word) => ({ word, column }))),
    ({ word }) => word,
  );
  // A class or a sex beside the questions has other words.
  const usual = [...byWord].flatMap(([word, { length }]) =>
    length > Math.max(1, worded.length / 4) && !isOwnMark(word) ? word : [],
  );
  const questions = worded.filter((column) => wordsIn(column).some((word) => usual.includes(word)));
  const cells = questions.map(wordsIn);
  const given = cells.flat().filter(Boolean);
  const shareOf = (word: string): number => given.filter((each) => each === word).length / given.length;
  // The word for absent may run across a few students' rows.
  const words = usual.toSorted((a, b) => shareOf(b) - shareOf(a)).slice(0, 2);
  if (questions.length < FEWEST_QUESTIONS || usual.some((word) => !words.includes(word) && shareOf(word) > MOST_ABSENT))
    return columns;
  const markOf = (text: string, right: string, { max = 1 }: ColumnProfile): number =>
    text === right ? max : words.includes(text) ? 0 : isOwnMark(text) ? Number(parseCell(text)) : Number.NaN;
  const totalsOf = (word: string): ColumnProfile[] => {
    const counts = range(cells[0].length).map((row) =>
      sum(questions, (each, at) => markOf(cells[at][row], word, each)),
    );
    return totals.filter(
      ({ values, filled }) => values.filter((value, row) => value === counts[row]).length >= 0.8 * filled,
    );
  };
  const counted = words.filter((word) => totalsOf(word).length > 0);
  const right =
    // A tick needs no total, and the cross beside it is then a wrong answer and no blank.
    words.find((word) => parseCell(word) === 1 && (/^\P{L}+$/u.test(word) || counted.includes(word))) ??
    counted.find((word) => totalsOf(word).some(isHeadedAsTotal)) ??
    // A column that nothing calls a total may count mistakes, which are mostly the fewer.
    counted.find((word) => counted.length === 1 && shareOf(word) > 0.5);
  if (right === undefined) return columns;
  return columns.map((column) => {
    if (!questions.includes(column)) return column;
    const values = wordsIn(column).map((text) => markOf(text, right, column));
    return withValues({ ...column, kind: "number", filled: column.texts.filter(Boolean).length, right }, values);
  });
}

/** Such as `½` among ticks. */
const isOwnMark = (word: string): boolean => Number(parseCell(word)) % 1 > 0;
