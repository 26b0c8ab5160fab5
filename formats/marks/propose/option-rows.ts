/** Rows that describe multiple-choice questions: the key, what each is worth, and how many had it right. */
import { sum } from "d3-array";
import type { RowRole } from "../../../core/cohort/layout.ts";
import { commonest } from "../cell-values.ts";
import type { GridRow } from "../grid.ts";
import { sampleOf } from "../header.ts";
import type { ColumnProfile } from "./profile.ts";
import type { Questions } from "./row-cells.ts";
import { numberIn } from "./row-figures.ts";
import { SUGGESTIVE_LABEL } from "./row-forms.ts";
import { lacksMaxima, type Place, type RowTable } from "./row-table.ts";

/** Under the students, numbers above this on average are percentages. */
const MOST_WORTH = 10;

/** The role of a row that has numbers where the students have letters or words. */
export function numbersAmongOptions(table: RowTable, row: GridRow, place: Place): RowRole | undefined {
  const { questions, numeric } = table;
  const options = questions.filter((question) => !numeric.includes(question));
  const texts = questions.map(({ column }) => row.cells[column] ?? "");
  const numbers = questions.map((question) => numberIn(row, question));
  if (options.length < 2 || !texts.every((text, at) => /\d/.test(text) && numbers[at] >= 0)) return undefined;
  // One student's answers may have been marked by hand.
  const areMarks = numbers.every((number) => number === 0 || number === 1) && numbers.includes(0);
  if (areMarks) return undefined;
  const countsOption = (question: ColumnProfile): boolean =>
    numberIn(row, question) === 0 ||
    [...Map.groupBy(question.texts, (text) => (/\d/.test(text) ? "" : text.toLowerCase()))].some(
      // The key may be among the texts.
      ([option, { length }]) => option && [0, 1].includes(length - numberIn(row, question)),
    );
  const areFigures =
    texts.some((text) => text.endsWith("%")) ||
    numbers.includes(0) ||
    (numbers.every((number) => number <= 1) &&
      numbers.some((number) => number % 0.25 > 0) &&
      new Set(numbers).size > 2) ||
    (place !== "head" &&
      asWorth(row, table) === 0 &&
      (sum(numbers) > MOST_WORTH * numbers.length ||
        (options.every(countsOption) && sum(numbers) > 2.5 * numbers.length)));
  if (!areFigures && lacksMaxima(table)) return "max";
  return options.length > numeric.length ? "summary" : undefined;
}

/** A column that counts how many of each student's answers are the same as a row's. */
export function scoreByKey({ header, questions, others, roles }: RowTable, key: GridRow): ColumnProfile | undefined {
  const optionsIn = ({ cells }: GridRow): string[] => questions.map(({ column }) => cells[column]?.toLowerCase() ?? "");
  const keys = optionsIn(key);
  // Among marks of 0 and 1, the answers that match full marks are the sum.
  if (!keys.every(Boolean) || questions.some(({ kind, low }) => kind === "number" && low <= 0)) return undefined;
  const rows = sampleOf(header.body, 50).filter((row) => row !== key && !roles.has(row));
  const counts = rows.map((row) => sum(optionsIn(row), (option, index) => Number(option === keys[index])));
  const agrees = (score: ColumnProfile): boolean =>
    rows.filter((row, index) => numberIn(row, score) === counts[index]).length >= 0.8 * rows.length;
  return new Set(counts).size > 1 && rows.length > 3 ? others.find(agrees) : undefined;
}

/** Options that are numbers are not bounded by what their question is worth, but the worths add up to the row's total. */
export function asWorth(row: GridRow, { questions, others }: RowTable): number {
  const worths = questions.map((question) => numberIn(row, question));
  if (!worths.every((worth) => worth > 0)) return -Infinity;
  return others.some((total) => numberIn(row, total) === sum(worths)) ? SUGGESTIVE_LABEL : 0;
}

export const mayBeNumberedOptions = (questions: Questions): boolean =>
  questions.length > 3 && questions.every(({ low, high }) => low > 0 && high < 10);

/** Most students get most questions right, so a key agrees with the commonest options, unless each version has its own. */
export function couldBeKey(row: GridRow, questions: Questions, isVouchedFor: boolean): boolean {
  const letters = questions.filter(({ kind }) => kind === "letters");
  const options = letters.length > 0 ? letters : mayBeNumberedOptions(questions) ? questions : [];
  const isOption = (question: ColumnProfile): boolean =>
    /^(?!(abs|-)$)\S{1,7}$/i.test(row.cells[question.column] ?? "") &&
    (question.kind === "number" || Number.isNaN(numberIn(row, question)));
  if (options.length === 0 || !options.every(isOption)) return false;
  const agreeing = options.filter(
    ({ column, texts }) => row.cells[column].toLowerCase() === commonest(texts)?.toLowerCase(),
  );
  return isVouchedFor || agreeing.length > options.length / 2;
}
