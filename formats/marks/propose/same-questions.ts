/** Weighs whether two sets of marks are for the same questions, as at two sittings or from two markers, and so must not be added. */
import { mean, sum, variance } from "d3-array";
import { MARGIN } from "./evidence.ts";
import { type ColumnProfile, correlation } from "./profile.ts";
import type { Kinship } from "./sittings.ts";

/** One question's marks, with the students in the same order in both sets. */
export type QuestionMarks = Pick<ColumnProfile, "values" | "high" | "max">;

export interface TwoSets {
  first: QuestionMarks[];
  second: QuestionMarks[];
  kinship: Kinship;
  /** How many questions have no counterpart. */
  unpaired: number;
}

/** The odds beforehand that the questions are the same, in bits: by the sets' names, and for each question with no counterpart. */
const PRIOR = { unknown: -2, counted: -2, numbered: -12, inProportion: -12, unpaired: -2 };
/** How often the same question shows the same maximum twice. An unstated one is the highest mark, which a small class may miss. */
const KEEPS_MAXIMUM = { stated: 0.99, seen: 0.7 };
/** The SD of facility, which is the mean mark as a share of the maximum: among a paper's questions, and of one's gain between sittings. */
const FACILITY_SD = { among: 0.15, ofGain: 0.07 };
const FEWEST_CELLS = 20;
/** Fewer questions than this are often alike by chance. */
const FEWEST_TO_WEIGH = 3;

/**
 * Two sets are added together only where they are named as parts of an exam, or are shown to be other questions.
 * @param isInProportion Whether a percentage follows their sum. So would the mean of two markers, so it only lengthens the odds.
 */
export function mayBeSameQuestions(sets: TwoSets, isInProportion = false): boolean {
  const { kinship, unpaired } = sets;
  if (kinship === "parts") return false;
  // The parts of a question agree too, where one's answer is carried into the next.
  if (kinship === "sittings" || (kinship !== "numbered" && areOneScript(sets))) return true;
  if (sets.first.length < FEWEST_TO_WEIGH) return false;
  const prior = (isInProportion ? PRIOR.inProportion : PRIOR[kinship]) + PRIOR.unpaired * unpaired;
  return prior + maximaBits(sets) + facilityBits(sets) > -MARGIN;
}

const topOf = ({ max, high }: QuestionMarks): number => max ?? high;
const marksIn = ({ values }: QuestionMarks): number[] => values.filter((value) => !Number.isNaN(value));

/** log₂ of how much likelier the maxima are if the questions are the same than if they are not. */
function maximaBits({ first, second }: TwoSets): number {
  const tops = [...first, ...second].map(topOf);
  return sum(first, (a, index) => {
    const b = second[index];
    const kept = a.max === undefined || b.max === undefined ? KEEPS_MAXIMUM.seen : KEEPS_MAXIMUM.stated;
    const byChance = tops.filter((top) => top === topOf(a)).length / tops.length;
    return Math.log2(1 - kept + (topOf(a) === topOf(b) ? kept / byChance : 0));
  });
}

/**
 * The same for the facilities. The same questions all gain about as much, within the noise of the class. Between other
 * questions, the gaps also have twice the variance among a paper's.
 */
function facilityBits({ first, second }: TwoSets): number {
  const gaps = first.map((a, index) => {
    const b = second[index];
    const [topA, topB] = [a, b].map((each) => topOf(each) || 1);
    return a.values.map((value, row) => b.values[row] / topB - value / topA).filter((gap) => !Number.isNaN(gap));
  });
  const measured = gaps.filter(({ length }) => length > 1);
  const spread = variance(measured, (each) => mean(each)) ?? 0;
  const ifSame = FACILITY_SD.ofGain ** 2 + (mean(measured, (each) => (variance(each) ?? 0) / each.length) ?? 0);
  const ifNot = ifSame + 2 * FACILITY_SD.among ** 2;
  const bitsEach = (Math.log2(ifNot / ifSame) + Math.LOG2E * spread * (1 / ifNot - 1 / ifSame)) / 2;
  return Math.max(0, measured.length - 1) * bitsEach;
}

/** Two markers agree on each answer: by over half of what the student's other marks leave unexplained. */
function areOneScript({ first, second }: TwoSets): boolean {
  const agreement = (shift: number): number =>
    mean(first, (a, index) => correlation(a.values, second[(index + shift) % second.length].values)) ?? 0;
  return (
    first.length > 1 &&
    sum(first, (each) => marksIn(each).length) >= FEWEST_CELLS &&
    agreement(0) > (1 + agreement(1)) / 2
  );
}
