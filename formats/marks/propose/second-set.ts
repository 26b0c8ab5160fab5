/** Weighs two sets of marks under like headings: papers of one exam add up, and two sittings or two markers do not. */
import { mean, sum } from "d3-array";
import { MARGIN } from "./evidence.ts";
import { dwarfs, SAYS_MARK } from "./groups.ts";
import { type TwoSets, twoSetsAmong } from "./paired-headings.ts";
import { type ColumnProfile, correlation, couldBeMarks } from "./profile.ts";
import type { ProposedQuestions } from "./questions.ts";
import type { Kinship } from "./sittings.ts";

/** Two sets that a proposal adds together though they may be the same questions, or of which it takes one for no good reason. */
export function disputedSets(
  columns: readonly ColumnProfile[],
  { questions, readings, evidence }: ProposedQuestions,
): TwoSets | undefined {
  const totals = [...readings.values()].filter(({ role }) => role === "total").length;
  const hasGrandTotal = evidence.total && totals === 1;
  const added = hasGrandTotal ? undefined : twoSetsAmong(questions);
  if (added && mayBeSameQuestions(added, evidence.total && totals === 0)) return added;

  // Other marks can pass for the options chosen or their key, so those roles do not rule a column out.
  const isMark = ({ column }: ColumnProfile): boolean => readings.get(column)?.role === "mark";
  const numeric = columns.filter((column) => column.kind === "number");
  const candidates = numeric.filter((column) => isMark(column) || (!column.hint && couldBeMarks(column)));
  const sets = candidates.every(isMark) ? undefined : twoSetsAmong(candidates);
  if (!sets) return undefined;
  const taken = [sets.first, sets.second].find((set) => set.every(isMark));
  const left = [sets.first, sets.second].find((set) => !set.some(isMark));
  const otherTotals = numeric.filter(({ column }) => !readings.has(column));
  return taken && left && rivalsMarks(taken, left, sets.kinship, evidence.total ? otherTotals : undefined)
    ? sets
    : undefined;
}

/** How often the same question shows the same maximum twice. An unstated one is the highest mark, which a small class may miss. */
const KEEPS_MAXIMUM = { stated: 0.99, seen: 0.7 };
/** Between the facilities of the same questions at two sittings, allowing for a small class's noise. */
const FACILITY_CORRELATION = 0.6;
/** The odds beforehand that the questions are the same, in bits: where the labels count, and for each column with no counterpart. */
const PRIOR = { counted: -12, unpaired: -2 };

/** log₂ of how much likelier the maxima and the facilities are if the two sets are the same questions than if they are not. */
function samenessBits({ first, second, unpaired }: TwoSets): number {
  const topOf = ({ max: stated, high }: ColumnProfile): number => stated ?? high;
  const tops = [...first, ...second].map(topOf);
  const ofMaxima = sum(first, (a, index) => {
    const b = second[index];
    const kept = a.max === undefined || b.max === undefined ? KEEPS_MAXIMUM.seen : KEEPS_MAXIMUM.stated;
    const byChance = tops.filter((top) => top === topOf(a)).length / tops.length;
    return Math.log2(1 - kept + (topOf(a) === topOf(b) ? kept / byChance : 0));
  });
  const [x, y] = [first, second].map((set) => set.map((column) => column.mean / (topOf(column) || 1)));
  // A bivariate normal with correlation ρ against one with none, given the sample's r.
  const rho = FACILITY_CORRELATION;
  const each = -Math.log2(1 - rho ** 2) / 2 + (Math.LOG2E * rho * (correlation(x, y) - rho)) / (1 - rho ** 2);
  // Different papers also run from easy to hard, so agreement proves little.
  return ofMaxima + Math.min(MARGIN, each * (first.length - 1)) + PRIOR.unpaired * unpaired;
}

const FEWEST_CELLS = 30;

/** Two markers agree on each answer: by over half of what the student's other marks leave unexplained. */
function areOneScript({ first, second }: TwoSets): boolean {
  const agreement = (shift: number): number =>
    mean(first, (a, index) => correlation(a.values, second[(index + shift) % second.length].values)) ?? 0;
  return sum(first, ({ filled }) => filled) >= FEWEST_CELLS && agreement(0) > (1 + agreement(1)) / 2;
}

/**
 * Two sets are added together only where they are named as parts of an exam, or are shown to be other questions.
 * @param isVouchedFor Whether a percentage follows their sum. So would the mean of two markers.
 */
function mayBeSameQuestions(sets: TwoSets, isVouchedFor: boolean): boolean {
  if (sets.kinship === "parts") return false;
  if (sets.kinship === "sittings" || areOneScript(sets)) return true;
  return samenessBits(sets) + (sets.kinship === "counted" || isVouchedFor ? PRIOR.counted : 0) > -MARGIN;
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
  const sumsOf = (set: ColumnProfile[]): number[] =>
    set[0].values.map((_, row) => sum(set, ({ values }) => values[row]));
  const claims = (set: ColumnProfile[]): number =>
    Number(set.every(({ heading }) => SAYS_MARK.test(heading))) + Number(set.some((each) => each.max !== undefined));
  const sums = sumsOf(left);
  const addsUp = ({ values }: ColumnProfile): boolean =>
    values.filter((value, row) => Math.abs(value - sums[row]) < 0.01).length > sums.length / 2;
  const behavesAsMarks =
    !dwarfs(left, taken) &&
    (correlation(sumsOf(taken), sums) > 0 || dwarfs(taken, left)) &&
    (left.some(({ low }) => low <= 0) || taken.every(({ low }) => low > 0));
  const isNamedAsMarks = kinship === "parts" || kinship === "sittings";
  return claims(left) >= claims(taken) && (isNamedAsMarks || behavesAsMarks) && (totals?.some(addsUp) ?? true);
}
