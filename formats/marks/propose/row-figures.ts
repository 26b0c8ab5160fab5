/** What a row's numbers say of whether it is a student's, in bits, against the marks of those who surely are. */
import { deviation, mean, median, sum } from "d3-array";
import { isMark, parseCell, parseMaximum } from "../cell-values.ts";
import type { GridRow } from "../grid.ts";
import { questionRun } from "../headings.ts";
import { suggestsMaximum } from "../hints.ts";
import { normalDensity } from "./evidence.ts";
import type { ColumnProfile } from "./profile.ts";
import { isShareOf } from "./units.ts";

/** The share of students who may have a slip, or the rest of a paper, in some cell. */
const FAULTY_ROWS = 0.15;
/** The share of the maxima that may be mistyped, in a row that is plainly no student's. */
export const MISTYPED = 0.2;

/** A cell's number, or NaN. A mean may be followed by how many it is of. */
export function numberIn({ cells }: GridRow, { column, max: most }: ColumnProfile): number {
  const value = parseCell(cells[column]?.replace(/ ?(%|\(\d+\))$/, ""), most);
  return isMark(value) ? value : Number.NaN;
}

/** Some students' marks on each question: for each student, those that are numbers, and how often each of those comes. */
export type Marks = {
  question: ColumnProfile;
  values: number[];
  given: number[];
  seen: Map<number, number>;
  places: number;
}[];

export const placesOf = (text = ""): number => /[.,](\d+)/.exec(text)?.[1].length ?? 0;

/** Gives the marks of any of the `students`, having read them once. */
export function marksReader(
  students: readonly GridRow[],
  questions: readonly ColumnProfile[],
): (some: GridRow[]) => Marks {
  const numbers = new Map(students.map((row) => [row, questions.map((question) => numberIn(row, question))]));
  const places = questions.map(
    ({ column }) => median(students, ({ cells }) => (cells[column] ? placesOf(cells[column]) : undefined)) ?? 0,
  );
  return (some) =>
    questions.map((question, index) => {
      const values = some.map((row) => numbers.get(row)?.[index] ?? numberIn(row, question));
      const given = values.filter((value) => !Number.isNaN(value));
      const seen = new Map<number, number>();
      for (const value of given) seen.set(value, (seen.get(value) ?? 0) + 1);
      return { question, values, given, seen, places: places[index] };
    });
}

/** For a cell of a row of figures: a mark that students have, one that they could have, and one that they could not. */
const CELL_BITS = { seen: -1.5, possible: -0.5, oddlyWritten: 3, impossible: 6 };

const SLIP_BITS = 19;
/** For each cell that is within a standard error of the mean, as a mean of nearly the same students is. */
const CENTRAL_BITS = 2;

/** Means, deviations, percentages or counts, of anyone: numbers of a kind that students' marks are not. */
export function asFigures(row: GridRow, marks: Marks): number {
  const cells = marks.flatMap(({ question, given, seen, places }) => {
    const value = numberIn(row, question);
    if (Number.isNaN(value) || given.length === 0) return [];
    const text = row.cells[question.column];
    if (text.endsWith("%") && question.kind !== "percent") return CELL_BITS.impossible;
    const isOddlyWritten = placesOf(text) > places + Number(value % 1 === 0.5 && placesOf(text) === 1);
    if (given.includes(value)) return isOddlyWritten && value % 1 === 0 ? CELL_BITS.oddlyWritten : CELL_BITS.seen;
    const isTooHigh = value > (question.max ?? 2 * Math.max(1, ...given));
    if (!isTooHigh && value % 0.5 === 0) return isOddlyWritten ? CELL_BITS.oddlyWritten : CELL_BITS.possible;
    if (!isTooHigh && isOddlyWritten) return value % 0.25 === 0 ? CELL_BITS.oddlyWritten : CELL_BITS.impossible;
    // A student has a new value about as often as the others have one of their own (Good and Turing's estimate).
    const lone = sum(seen.values(), (times) => Number(times === 1));
    return Math.min(CELL_BITS.impossible, Math.log2((given.length + 1) / (lone + 1)));
  });
  const odd = cells.filter((bits) => bits > 0).length;
  if (odd === 0) return -Infinity;
  const isCentral = ({ question, given }: Marks[0]): boolean =>
    !(
      Math.abs(numberIn(row, question) - (mean(given) ?? 0)) >
      0.05 + (deviation(given) ?? 0) / Math.sqrt(given.length)
    );
  if (cells.length > 2 && marks.every(isCentral)) return sum(cells, (bits) => Math.max(0, bits) + CENTRAL_BITS);
  // One odd cell is a student's slip.
  return sum(cells) - (odd < Math.max(Math.min(2, marks.length), cells.length / 4) ? SLIP_BITS : 0);
}

/** A column that is always filled in, among columns that nothing numbers, may be no question. */
const mayBeWorkedOut = (question: ColumnProfile, marks: Marks): boolean =>
  questionRun(marks.map(({ question: { heading } }) => heading)).length === 0 &&
  marks.every(({ given, values }) => given.length === values.length) &&
  question.filled > 1;

/**
 * Maxima are positive, and bound nearly everyone's marks. The evidence is how seldom a student does so well: from the
 * spread of the others' shares of those maxima, on the logit scale, and no more than their number can show.
 *
 * @param mistyped The share of the maxima that may be wrong.
 */
export function asMaxima(
  row: GridRow,
  marks: Marks,
  mistyped: number,
): { bits: number; isReached: boolean } | undefined {
  const cells = marks.map((column) => ({ ...column, most: parseMaximum(row.cells[column.question.column]) }));
  const stated = cells.flatMap(({ most, question, ...rest }) =>
    most === undefined ? [] : { most, question, ...rest },
  );
  // A percentage or a grade may stand among the questions, with no maximum.
  const unstated = cells.filter(({ most, question }) => most === undefined && !mayBeWorkedOut(question, marks));
  // One cell may be spoilt, as by a spreadsheet's error, however few the questions are.
  const isSpoilt = mistyped > 0 && stated.length > 2 && unstated.length === 1 && row.cells[unstated[0].question.column];
  const students = [...(marks[0]?.values.keys() ?? [])];
  if (students.length === 0 || stated.length < Math.max(1, cells.length / 3)) return undefined;
  const arePercentages =
    stated.every(({ most, given }) => given.every((value) => isShareOf(value, most, 100))) &&
    stated.some(({ most, given }) => given.includes(100) && most < 100);
  const scaled = stated.map(({ most, values, question }) => {
    const scale = arePercentages || question.kind === "percent" ? most / 100 : 1;
    return { most, values: values.map((value) => value * scale || 0) };
  });
  const allowed = Math.max(FAULTY_ROWS * students.length, Number(mistyped > 0 && students.length > 1));
  const sound = scaled.filter(
    ({ most, values }) => most > 0 && values.filter((value) => value > most).length <= allowed,
  );
  const exceeding = students.filter((student) => sound.some(({ most, values }) => values[student] > most));
  const areSums =
    students.length > 2 &&
    !row.cells.some(suggestsMaximum) &&
    scaled.every(({ most, values }) => most >= sum(values) && most <= 1.1 * sum(values));
  if (
    sound.length < (1 - mistyped) * (scaled.length + (isSpoilt ? 0 : unstated.length)) ||
    exceeding.length > allowed ||
    areSums
  )
    return undefined;
  const outOf = sum(sound, ({ most }) => most);
  const totals = students.map((student) => sum(sound, ({ values }) => values[student]));
  // Ids bound the marks too.
  if (
    students.length > 5 &&
    totals.some(Boolean) &&
    Math.max(...totals) < outOf / 5 &&
    !row.cells.some(suggestsMaximum)
  )
    return undefined;
  const logit = (total: number): number => Math.log((total + 0.5) / (Math.max(0, outOf - total) + 0.5));
  const logits = totals.map(logit);
  const equals = logits.filter((each) => each >= logit(outOf)).length;
  const variance = (deviation(logits) ?? 1) ** 2 + 0.5;
  const centre = mean(logits) ?? 0;
  const bits = Math.log2(normalDensity(centre, centre, variance) / normalDensity(logit(outOf), centre, variance));
  const unreached = scaled.filter(({ most, values }) => !values.some((value) => value >= most)).length;
  // Anyone could be the best of the class.
  const ofRank = Math.log2(students.length / (equals + 1));
  return {
    bits: Math.min(bits, equals > 0 ? ofRank : ofRank + Math.min(ofRank, 2 + unreached)),
    isReached: unreached === 0,
  };
}
