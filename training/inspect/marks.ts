/**
 * An item's marks against ability on the other items. A student's own mark is divided out of their posterior,
 *
 *   p(θ | other marks) ∝ p(θ | all marks) / P(mark | θ)
 *
 * since ability that held the mark would make every item look as if it told students apart.
 */
import { sort, sum } from "d3-array";
import type { ItemCurves } from "../../core/marks/curves.ts";
import { isPass } from "../../core/marks/matrix.ts";
import { locateMark } from "../../core/marks/posterior.ts";
import { type ObservedItem, SMALLEST_CELL } from "../../core/observed.ts";
import { type AbilityBins, bandsOf, rounded, type Sums } from "./ability-bins.ts";

/** `earned`, `expected` and `variance` are of the share of the item's marks. */
type MarkSum = "earned" | "expected" | "variance" | "earnedSquared" | "abilitySquared" | "product";
export type MarkBins = AbilityBins<MarkSum>;

const MOST_BANDS = 7;
/** A band's share is then within about 0.2 of the truth. Fewer are allowed only to make two bands. */
const STUDENTS_A_BAND = 15;
const FEWEST_TO_CORRELATE = 10;
/** With more, as with fractional marks, they are counted in four ranges. */
const MOST_MARKS_LISTED = 7;

/** One student's terms. `weights` is their posterior from all their marks, this one included. */
export function markTerms(item: ItemCurves, mark: number, weights: Float64Array, thetas: Float64Array): Sums<MarkSum> {
  const { upper, share } = locateMark(item.scoreValues, mark);
  const above = item.probabilities[upper];
  const below = item.probabilities[Math.max(0, upper - 1)];
  let mass = 0;
  let ability = 0;
  let mean = 0;
  let square = 0;
  for (let node = 0; node < weights.length; node++) {
    const weight = weights[node] / (share * above[node] + (1 - share) * below[node]);
    mass += weight;
    ability += weight * thetas[node];
    mean += weight * item.mean[node];
    square += weight * (item.variance[node] + item.mean[node] ** 2);
  }
  const max = item.scoreValues[item.scoreValues.length - 1];
  const earned = Math.min(1, mark / max);
  ability /= mass;
  return {
    students: 1,
    ability,
    earned,
    expected: mean / mass / max,
    variance: Math.max(0, square / mass - (mean / mass) ** 2) / max ** 2,
    earnedSquared: earned ** 2,
    abilitySquared: ability ** 2,
    product: earned * ability,
  };
}

export function describeMarks(bins: MarkBins): Pick<ObservedItem, "bands" | "discrimination"> {
  const students = sum(bins.values(), (sums) => sums.students);
  const wanted = Math.min(MOST_BANDS, Math.max(2, Math.floor(students / STUDENTS_A_BAND)));
  const bands = bandsOf(bins, wanted, SMALLEST_CELL).map(({ sums }) => sums);
  const means = (name: keyof Sums<MarkSum>): number[] => bands.map((sums) => rounded(sums[name] / sums.students));
  const mean = (name: keyof Sums<MarkSum>): number => sum(bins.values(), (sums) => sums[name]) / students;
  const variances = [mean("earnedSquared") - mean("earned") ** 2, mean("abilitySquared") - mean("ability") ** 2];
  const covariance = mean("product") - mean("earned") * mean("ability");
  const varies = students >= FEWEST_TO_CORRELATE && variances.every((variance) => variance > 1e-9);
  return {
    discrimination: varies ? rounded(covariance / Math.sqrt(variances[0] * variances[1])) : undefined,
    bands:
      bands.length < 2
        ? undefined
        : {
            students: bands.map((sums) => sums.students),
            ability: means("ability"),
            earned: means("earned"),
            expected: means("expected"),
            se: bands.map((sums) => rounded(Math.sqrt(sums.variance) / sums.students)),
          },
  };
}

/** Undefined where every student got all or nothing. */
export function describePartialCredit(
  studentsByMark: ReadonlyMap<number, number>,
  max: number,
): ObservedItem["partialCredit"] {
  const marks = sort(studentsByMark.keys());
  if (marks.every((mark) => mark === 0 || mark === max)) return undefined;
  const rangeOf = (mark: number): [number, number] => {
    if (marks.length <= MOST_MARKS_LISTED || mark === 0 || mark === max) return [mark, mark];
    return isPass(mark, max) ? [max / 2, max] : [0, max / 2];
  };
  const counts = [...Map.groupBy(marks, (mark) => rangeOf(mark).join()).values()]
    .map((own) => ({ marks: rangeOf(own[0]), students: sum(own, (mark) => studentsByMark.get(mark)) }))
    .filter(({ students }) => students >= SMALLEST_CELL);
  return counts.length > 0 ? counts : undefined;
}
