/** The reasons for which the best reading of the columns must be put to the user. */
import { extent, mean, sum } from "d3-array";
import { roundMark } from "../../../core/cohort/sheet.ts";
import type { Message } from "../../../core/messages/index.ts";
import { numbersQuestions } from "../headings.ts";
import { saysOnlyTotal } from "../hints.ts";
import { type Candidates, isHeadedAsTotal, namedColumns } from "./candidates.ts";
import { log2Choose, MARGIN } from "./evidence.ts";
import { ODDS } from "./odds.ts";
import { type ColumnProfile, correlation, hasScores, rowSums } from "./profile.ts";
import { type Explanation, proofOf, type Reading } from "./readings.ts";
import { profilesOf, sumsOf, type Vector } from "./relations.ts";
import { ruledTotal } from "./total-rules.ts";

const FEWEST_TO_SEARCH = 6;

/** Some teachers write the marks that they took off. Their total is then what is left, where otherwise it would be the marks lost. */
export function deductionsDoubt({ grid }: Candidates, { explanations, totals }: Reading): Message | undefined {
  const total = explanations.find(({ column: { values, given, profile } }) => {
    const wholes = new Set(given.map((row) => roundMark(values[row] + Math.abs(totals[row]))));
    const isTotal =
      (isHeadedAsTotal(profile) && saysOnlyTotal(profile.heading)) || wholes.has(profile.max ?? Number.NaN);
    return wholes.size === 1 && (isTotal || totals.every((each) => each <= 0));
  });
  return (
    total && {
      code: "marks-deducted",
      values: { place: grid.place, total: namedColumns(grid, [total.column.profile])[0] },
    }
  );
}

export const mayBeResult = ({ profile }: Vector): boolean => profile.kind === "number" && profile.hint !== "other";

/** A search for the columns that add up to such a total finds only some of them, so the numbered ones are tried too. */
export function ruleDoubt(
  { grid, pattern }: Candidates,
  readings: readonly Reading[],
  proof: Explanation[],
): Message | undefined {
  const isNumbered = ({ questions }: Reading): boolean =>
    questions.length === pattern.length && questions.every(({ profile }) => pattern.includes(profile));
  const holdsThroughout = ({ column, parts }: Explanation): boolean => {
    const { values } = sumsOf(parts);
    return column.given.every((row) => column.values[row] === values[row]);
  };
  if (proof.length > 0 && proof.every(holdsThroughout)) return undefined;
  const reading = readings.find(isNumbered) ?? readings[0];
  const others =
    proof.length > 0
      ? proof.map(({ column }) => column)
      : [...reading.unexplained, ...reading.explanations.map(({ column }) => column)];
  const found = ruledTotal(reading, others.filter(mayBeResult));
  if (!found) return undefined;
  const { total, ...rule } = found;
  return {
    code: "total-by-rule",
    values: { place: grid.place, total: namedColumns(grid, [total.profile])[0], ...rule },
  };
}

/** A sum that leaves out what looks like questions, or two sums that nothing shows to be parts of one exam. */
export function partialSumDoubt(
  { grid, pattern }: Candidates,
  best: Reading,
  proof: Explanation[],
): Message | undefined {
  const { questions, explanations, uncovered } = best;
  const { place } = grid;
  const accounted = profilesOf([...questions, ...explanations.map(({ column }) => column)]);
  const dropped = pattern.filter((column) => !accounted.includes(column) && hasScores(column) && column.max !== 0);
  // Among numbered questions, a sum of a few may be a topic's.
  const claimant = explanations.find(
    ({ kind, column: { profile }, parts }) =>
      kind === "subtotal" &&
      (uncovered.some(({ odds }) => odds < ODDS.numbered) ||
        saysOnlyTotal(profile.heading) ||
        (profile.hint !== "other" && parts.length > questions.length / 2)),
  );
  const omitted = dropped.length > 0 ? dropped : claimant ? profilesOf(uncovered) : [];
  const adding = proof[0] ?? claimant ?? explanations[0];
  if (omitted.length > 0 && adding) {
    const [total] = namedColumns(grid, [adding.column.profile]);
    return { code: "total-omits-columns", values: { place, total, columns: namedColumns(grid, omitted) } };
  }
  const totals = profilesOf(proof.map(({ column }) => column));
  return totals.length > 1 && pattern.length === 0 && !totals.every(isHeadedAsTotal)
    ? { code: "totals-ambiguous", values: { place, totals: namedColumns(grid, totals) } }
    : undefined;
}

/** Names the columns on which the readings within the margin differ from the best, if that changes anyone's total. */
export function nearTie(
  { grid, places, pattern, open }: Candidates,
  readings: readonly Reading[],
  isProved: boolean,
): Message | undefined {
  const { place } = grid;
  const [best] = readings;
  const firsts = places.map(([first]) => first);
  if (!isProved && places.length > 1)
    return { code: "marks-ambiguous", values: { place, columns: namedColumns(grid, firsts) } };
  // A reading that the sheet's arithmetic bears out does not yield easily to one that rests on looks.
  const proving = proofOf(best).map(({ column }) => column);
  // Nor does one that takes in more of the columns, and in which the supposed total is their grade.
  const explainsMore = ({ questions, explanations }: Reading): boolean =>
    questions.length > best.questions.length &&
    best.questions.every((column) => questions.includes(column)) &&
    questions.every(({ odds }) => odds > ODDS.outsider) &&
    explanations.some(({ column, kind }) => kind !== "total" && proving.includes(column));
  const marginOf = (rival: Reading): number =>
    (isProved ? explainsMore(rival) : proofOf(rival).length > 0) ? 2 * MARGIN : MARGIN;
  // A number that is the same for everyone, and that an exact total leaves out, says something of the test.
  const isExact = proofOf(best)[0]?.kind === "total";
  const addsConstant = ({ questions }: Reading): boolean =>
    questions.some((each) => !best.questions.includes(each) && each.profile.distinct === 1 && each.profile.low > 0);
  const rivals = readings.filter(
    (rival) =>
      !(isExact && addsConstant(rival) && proofOf(rival)[0]?.kind !== "total") &&
      rival.bits > best.bits - marginOf(rival) &&
      rival.totals.some((total, row) => Math.abs(total - best.totals[row]) > 1e-6),
  );
  const disputed = rivals.flatMap(({ questions }) => [
    ...new Set(questions).symmetricDifference(new Set(best.questions)),
  ]);
  // Without a total, nothing can show that a column of numbers does not count, however unlike the rest it is.
  const isVouched = isProved || pattern.length > 0 || best.questions.every(({ profile }) => profile.max !== undefined);
  const unexplained = isVouched
    ? []
    : profilesOf(best.unexplained).filter((column) => open.includes(column) && hasScores(column));
  // Nor can an empty heading, which may be merged with the one before it.
  const [first = 0, last = 0] = extent(best.questions, ({ profile }) => profile.column);
  const unheaded = profilesOf(isProved ? [] : best.unexplained).filter(
    (each) =>
      !each.heading &&
      hasScores(each) &&
      each.filled > each.texts.length / 2 &&
      each.column > first &&
      each.column < last,
  );
  const columns = [...new Set([...profilesOf(disputed), ...unexplained, ...unheaded])].sort(
    (a, b) => a.column - b.column,
  );
  return columns.length > 0
    ? { code: "columns-unlike", values: { place, columns: namedColumns(grid, columns) } }
    : undefined;
}

/** What each row of a total tells, where a grade or a percentage could be within a few marks of the sum anyway. */
const BITS_A_ROW = 2;
/** Out of this many marks or more, a percentage may be the sum of the marks and any one other column. */
const NEARLY_100 = 60;

/**
 * A few rows add up in more ways than can be weighed. So where no heading vouches for anything, only an exact total is
 * believed, and it must hold on enough rows to pay for choosing the columns like marks that it leaves out.
 */
export function tooFewRows(
  { grid, columns, pattern, open }: Candidates,
  { questions, unexplained, totals }: Reading,
  [proof]: Explanation[],
): Message | undefined {
  const areNumbered = pattern.length > 0 && numbersQuestions(pattern.map(({ heading }) => heading));
  if (totals.length >= FEWEST_TO_SEARCH || areNumbered || columns.some(({ hint }) => hint)) return undefined;
  const isExact = proof?.kind === "total" && proof.column.values.every((total, row) => total === totals[row]);
  const leftOut = unexplained.filter(({ odds, profile }) => odds > -MARGIN / 2 && hasScores(profile)).length;
  const mayBePercentage =
    sum(questions, ({ profile }) => profile.high) >= NEARLY_100 &&
    questions.some(({ profile }) => profile.max === undefined) &&
    totals.every((total) => total <= 100);
  const choices = log2Choose(questions.length + leftOut, leftOut) + (mayBePercentage ? Math.log2(questions.length) : 0);
  return isExact && questions.length >= open.length / 4 && choices <= BITS_A_ROW * totals.length - MARGIN
    ? undefined
    : { code: "students-too-few", values: { place: grid.place, columns: namedColumns(grid, open) } };
}

/**
 * A scanner's own score stays within a mark or two of ours, where its key differs on a question or two. Where it weights
 * the questions, it is out of more, or follows ours more closely than another test's would.
 */
export function isMarkedByOtherKey(column: ColumnProfile, reading: Reading, { keyed, scheme }: Candidates): boolean {
  const { questions, explanations } = reading;
  if (keyed.size < 3 || scheme || column.kind !== "number" || column.hint === "other" || column.filled < 5)
    return false;
  const sums = rowSums(profilesOf(questions), column.values.length);
  const gaps = column.values.map((value, row) => Math.abs(value - sums[row]) || 0);
  const usualGap = mean(gaps) ?? 0;
  const fit = correlation(column.values, sums);
  const isNear = keyed.size >= 5 && Math.max(...gaps) <= 2 && usualGap > 0.15 && usualGap <= 1 && fit > 0.7;
  const isGrade = explanations.some((each) => each.column.profile === column && each.kind === "grade");
  const isWeighted = !isGrade && fit > (column.max === undefined ? 0.9 : 0.6);
  const isOutOfMore = (column.max ?? 0) > sum(questions, ({ profile }) => profile.max ?? Math.max(1, profile.high));
  const isUnproved = proofOf(reading).every(
    (each) => each.column.profile === column && each.kind === "total" && isOutOfMore,
  );
  return fit < 0.999 && (isNear || (isWeighted && isUnproved));
}
