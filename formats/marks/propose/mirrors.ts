/** A sheet may count each section's right and wrong answers side by side. Both have a total, and one falls as the other rises. */
import { SAYS_MARK } from "./groups.ts";
import { templateOf } from "./patterns.ts";
import { type ColumnProfile, correlation } from "./profile.ts";
import type { ProposedQuestions } from "./questions.ts";
import { hasGrandTotal } from "./second-set.ts";

/** Marks on different questions hardly ever correlate below this. */
const MIRRORED = -0.6;
/** In standard errors of Fisher's z, for a small class. */
const BEYOND_CHANCE = 2.5;
const FEWEST_STUDENTS = 5;
const SAYS_RIGHT = RegExp(String.raw`${SAYS_MARK.source}|\b(correct|right)`, "i");

/** The first such pair, where half the questions have one and neither the headings nor a total of all tells which counts. */
export function mirroredPair(
  columns: readonly ColumnProfile[],
  proposed: ProposedQuestions,
): ColumnProfile[] | undefined {
  const { questions, readings } = proposed;
  const isTaken = ({ column }: ColumnProfile): boolean => readings.get(column)?.role === "mark";
  const yieldsTo = (other: ColumnProfile, mark: ColumnProfile): boolean =>
    (other.heading !== mark.heading &&
      (other.heading.includes(mark.heading) || mark.heading.includes(other.heading))) ||
    (mark.max !== undefined && other.max === undefined) ||
    (SAYS_RIGHT.test(mark.heading) && !SAYS_RIGHT.test(other.heading));
  const mirrors = (other: ColumnProfile | undefined, mark: ColumnProfile): other is ColumnProfile =>
    other?.kind === "number" &&
    other.filled >= FEWEST_STUDENTS &&
    templateOf(other.heading) !== templateOf(mark.heading) &&
    Math.min(mark.high, other.high) > 1 &&
    readings.get(mark.column)?.unit === undefined &&
    (isTaken(other) ? !hasGrandTotal(proposed) : !yieldsTo(other, mark)) &&
    correlation(mark.values, other.values) <
      Math.min(MIRRORED, Math.tanh(-BEYOND_CHANCE / Math.sqrt(other.filled - 3)));
  const pairs = questions.filter(isTaken).flatMap((mark) => {
    const other = [columns[mark.column + 1], columns[mark.column - 1]].find((each) => mirrors(each, mark));
    return other ? [[mark, other].sort((a, b) => a.column - b.column)] : [];
  });
  return new Set(pairs.map(([first]) => first)).size > 1 && pairs.length >= questions.length / 2 ? pairs[0] : undefined;
}
