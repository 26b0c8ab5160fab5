/** Marks may be written as a word for right and another for wrong: Y and N, O and X, richtig and falsch. */
import { range, sum } from "d3-array";
import { parseCell, parseMark } from "../cell-values.ts";
import { namesStudents } from "../hints.ts";
import { isHeadedAsTotal } from "./candidates.ts";
import { type ColumnProfile, withValues } from "./profile.ts";

const FEWEST_QUESTIONS = 3;

/** Profiles such columns as marks, where a total counts one of the words and so shows which is right. */
export function withWordsAsMarks(columns: ColumnProfile[]): ColumnProfile[] {
  const wordsIn = ({ texts }: ColumnProfile): string[] => texts.map((text) => text.toLowerCase());
  const worded = columns.filter(
    (column) =>
      !column.hint &&
      column.distinct <= 4 &&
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
  const usual = [...byWord].flatMap(([word, { length }]) => (length > Math.max(1, worded.length / 4) ? word : []));
  const questions = worded.filter((column) => wordsIn(column).some((word) => usual.includes(word)));
  if (questions.length < FEWEST_QUESTIONS || usual.length > 2) return columns;
  const cells = questions.map(wordsIn);
  const counted = usual.find((word) => {
    const counts = range(cells[0].length).map((row) =>
      sum(cells, (words, question) => (words[row] === word ? (questions[question].max ?? 1) : 0)),
    );
    // A column that nothing calls a total may count mistakes, which are mostly the fewer.
    const isCommoner = cells.flat().filter((each) => each === word).length > cells.flat().filter(Boolean).length / 2;
    const countsWord = ({ values, filled }: ColumnProfile): boolean =>
      values.filter((value, row) => value === counts[row]).length >= 0.8 * filled;
    return totals.some((total) => (isCommoner || parseCell(word) === 1 || isHeadedAsTotal(total)) && countsWord(total));
  });
  // A tick needs no total, and the cross beside it is then a wrong answer and no blank.
  const right = counted ?? usual.find((word) => parseCell(word) === 1 && /^\P{L}+$/u.test(word));
  if (right === undefined) return columns;
  return columns.map((column) => {
    if (!questions.includes(column)) return column;
    const values = wordsIn(column).map((word) => (word ? Number(word === right) * (column.max ?? 1) : Number.NaN));
    return withValues({ ...column, kind: "number", filled: column.texts.filter(Boolean).length, right }, values);
  });
}
