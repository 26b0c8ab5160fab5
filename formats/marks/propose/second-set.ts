/** Holds a proposal against a second set of marks under like headings, which it has either added in or left out. */
import { dwarfs, SAYS_MARK } from "./groups.ts";
import { FEWEST_PAIRED, type PairedSets, pairedSets } from "./paired-headings.ts";
import { type ColumnProfile, correlation, couldBeMarks, rowSums } from "./profile.ts";
import type { ProposedQuestions } from "./questions.ts";
import { mayBeSameQuestions } from "./same-questions.ts";
import type { Kinship } from "./sittings.ts";

const totalsIn = ({ readings }: ProposedQuestions): number =>
  [...readings.values()].filter(({ role }) => role === "total").length;

export const hasGrandTotal = (proposed: ProposedQuestions): boolean =>
  proposed.evidence.total && totalsIn(proposed) === 1;

const withOthers = (
  paired: PairedSets,
  isDisputed: (other: PairedSets["others"][0]) => boolean,
): PairedSets | undefined => {
  const others = paired.others.filter(isDisputed);
  return others.length > 0 ? { ...paired, others } : undefined;
};

/** Sets that a proposal adds together, though they may be the same questions. */
export function addedTwice(proposed: ProposedQuestions): PairedSets | undefined {
  const paired = hasGrandTotal(proposed) ? undefined : pairedSets(proposed.questions);
  if (!paired) return undefined;
  const { first, unpaired } = paired;
  const isInProportion = proposed.evidence.total && totalsIn(proposed) === 0;
  return withOthers(paired, ({ columns: second, kinship }) =>
    mayBeSameQuestions({ first, second, kinship, unpaired }, isInProportion),
  );
}

/** Sets of which a proposal takes one and leaves another, for no good reason. */
export function leftOut(
  columns: readonly ColumnProfile[],
  { readings, evidence }: ProposedQuestions,
): PairedSets | undefined {
  const numeric = columns.filter(({ kind }) => kind === "number");
  const taken = new Set(numeric.filter(({ column }) => readings.get(column)?.role === "mark"));
  // Other marks can pass for the options chosen or their key, so those roles do not rule a column out.
  const candidates = numeric.filter((column) => taken.has(column) || (!column.hint && couldBeMarks(column)));
  const paired = candidates.length - taken.size < FEWEST_PAIRED ? undefined : pairedSets(candidates, taken);
  // One set and a column of gains add up to the other set's total.
  const mayBeOthers = (role?: string): boolean =>
    !role || (role === "total" && paired?.first.length === taken.size - 1);
  const totals = evidence.total ? numeric.filter(({ column }) => mayBeOthers(readings.get(column)?.role)) : undefined;
  return paired && withOthers(paired, ({ columns: left, kinship }) => rivalsMarks(paired.first, left, kinship, totals));
}

/**
 * Whether the set that was left out has as good a claim as the one that was taken. Times, tries and hints do not: they
 * are of another size, never reach 0, or fall as the marks rise.
 * @param totals Where a total vouches for the set that was taken, the columns that could be the other's.
 */
function rivalsMarks(
  taken: ColumnProfile[],
  left: ColumnProfile[],
  kinship: Kinship,
  totals?: ColumnProfile[],
): boolean {
  const claims = (set: ColumnProfile[]): number =>
    Number(set.every(({ heading }) => SAYS_MARK.test(heading))) + Number(set.some((each) => each.max !== undefined));
  const [takenSums, sums] = [taken, left].map((set) => rowSums(set, taken[0].values.length));
  const addsUp = ({ values }: ColumnProfile): boolean =>
    values.filter((value, row) => Math.abs(value - sums[row]) < 0.01).length > sums.length / 2;
  const behavesAsMarks =
    !dwarfs(left, taken) &&
    (correlation(takenSums, sums) > 0 || dwarfs(taken, left)) &&
    (left.some(({ low }) => low <= 0) || taken.every(({ low }) => low > 0));
  const isNamedAsMarks = kinship === "parts" || kinship === "sittings";
  return claims(left) >= claims(taken) && (isNamedAsMarks || behavesAsMarks) && (totals?.some(addsUp) ?? true);
}
