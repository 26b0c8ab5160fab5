/** Finds a column that is the students' result, but not the plain sum of their marks. Reading past it would change them all. */
import { greatest, pairs, range, sum, variance } from "d3-array";
import { alphaOf } from "../../../core/marks/reliability.ts";
import { MARGIN } from "./evidence.ts";
import { correlation } from "./profile.ts";
import type { Reading } from "./readings.ts";
import { asTotal, type Vector } from "./relations.ts";

export type TotalRule = { rule: "blanks-are-full" | "running" | "less" } | { rule: "best"; count: number };

/** On fewer rows than this, a rule may only happen to fit a slip of the hand. */
const FEWEST_AFFECTED = 2;

/** A total of only the best few questions, one less a penalty, one that takes an empty cell for full marks, or a running sum's last. */
export function ruledTotal(
  { questions, totals, unexplained }: Reading,
  others: readonly Vector[],
): (TotalRule & { total: Vector }) | undefined {
  const filledIn = totals.slice();
  for (const { given, profile } of questions) {
    const isGiven = new Set(given);
    for (const row of totals.keys()) if (!isGiven.has(row)) filledIn[row] += profile.max ?? profile.high + 1;
  }
  const bestFirst = [...totals.keys()].map((row) => questions.map(({ values }) => values[row]).sort((a, b) => b - a));
  // Of questions worth 1, the best few only cap the sum, as a grade does.
  const areRightOrWrong = questions.every(({ profile }) => profile.high <= 1);
  const isRunning = pairs(questions).every(([a, b]) => a.values.every((value, row) => value <= b.values[row]));
  const rules: [TotalRule, Float64Array][] = [
    [{ rule: "blanks-are-full" }, filledIn],
    [{ rule: "running" }, isRunning ? questions[questions.length - 1].values : totals],
    ...unexplained.map(({ values }): [TotalRule, Float64Array] => [
      { rule: "less" },
      totals.map((total, row) => total - values[row]),
    ]),
    ...range(2, areRightOrWrong ? 0 : questions.length).map((count): [TotalRule, Float64Array] => [
      { rule: "best", count },
      Float64Array.from(bestFirst, (marks) => sum(marks.slice(0, count))),
    ]),
  ];
  const fits = others.flatMap((total) => {
    const plain = Math.max(0, asTotal(total, { values: totals, rounding: 0 }));
    return rules.flatMap(([rule, values]) => {
      const agreeing = total.given.filter((row) => values[row] === total.values[row]);
      const affected = agreeing.filter((row) => values[row] !== totals[row]).length;
      if (affected < FEWEST_AFFECTED || agreeing.length < 0.9 * total.given.length) return [];
      const bits = asTotal(total, { values, rounding: 0 }) - plain - Math.log2(rules.length);
      return bits > MARGIN && total.profile.distinct > 3 ? [{ found: { ...rule, total }, bits }] : [];
    });
  });
  return greatest(fits, ({ bits }) => bits)?.found;
}

const FEWEST_ROWS = 8;
/** A perfect measure of ability would leave all of the sum's error variance unexplained, and another test more. */
const MOST_OF_ERROR = 0.2;

/** Whether a column is of the size of the sum, and follows it more closely than the score on any other test could. */
export function shadowsSum({ values, given }: Vector, { questions, totals }: Reading): boolean {
  if (given.length < FEWEST_ROWS || questions.length < 3) return false;
  const own = given.map((row) => values[row]);
  const sums = given.map((row) => totals[row]);
  const fit = correlation(own, sums);
  const error = 1 - alphaOf(given, questions.length, (row, question) => questions[question].values[row]);
  const isOfSize = (ratio: number): boolean => ratio > 0.6 && ratio < 1.5;
  return (
    fit > 0.9 &&
    1 - fit ** 2 < MOST_OF_ERROR * error &&
    isOfSize(sum(own) / sum(sums)) &&
    isOfSize(Math.sqrt((variance(own) ?? 0) / (variance(sums) ?? 0)))
  );
}
