/**
 * A student's posterior over ability, on the grid of `IrtCurves`, and its mean: the EAP estimate (Bock and Mislevy 1982).
 *
 *   ln p(θ | work) = ln prior(θ) + Σ over items ln Σ over score values k of weight[k] · P(k | θ) + constant
 *
 * A mark puts all the weight on its score value, and no mark puts 1 on each.
 *
 * @example
 * const logPosterior = curves.logPrior.slice();
 * for (const [item, mark] of marks.entries()) addMark(logPosterior, curves.items[item], mark);
 * const { mean, variance } = posteriorOf(logPosterior, curves.thetas);
 */
import { softmaxInPlace, Z_90 } from "../maths.ts";
import type { IrtCurves, ItemCurves } from "./curves.ts";
import type { MarksModel } from "./model.ts";

export interface Posterior {
  /** For each node of the grid. They add up to 1. */
  weights: Float64Array;
  mean: number;
  variance: number;
  /** ln p(work), with ability integrated out. */
  logLikelihood: number;
}

/** A mark as weights on the score values: `share` on `upper`, and the rest on the one below. */
export interface MarkPosition {
  upper: number;
  share: number;
}

/**
 * The one rule for reading a mark. One that lies between two score values, such as a half mark that training never saw,
 * is shared between them by its distance from each. One above them all counts as the highest.
 */
export function locateMark(scoreValues: readonly number[], mark: number): MarkPosition {
  let upper = 0;
  while (scoreValues[upper] < mark && upper < scoreValues.length - 1) upper++;
  if (upper === 0 || mark >= scoreValues[upper]) return { upper, share: 1 };
  return { upper, share: (mark - scoreValues[upper - 1]) / (scoreValues[upper] - scoreValues[upper - 1]) };
}

/** A weight for each score value: by `locateMark`, or 1 for each where the mark is NaN. */
export function markWeights(scoreValues: readonly number[], mark: number): number[] {
  const weights = scoreValues.map(() => 0);
  if (Number.isNaN(mark)) return weights.fill(1);
  const { upper, share } = locateMark(scoreValues, mark);
  weights[upper] = share;
  if (share < 1) weights[upper - 1] = 1 - share;
  return weights;
}

/** ln P(mark | θ) at each node. The result may be a row of the table, so do not write to it. */
export function markLogLikelihood(item: ItemCurves, mark: number): Float64Array {
  const { upper, share } = locateMark(item.scoreValues, mark);
  if (share === 1) return item.logProbabilities[upper];
  const below = item.probabilities[upper - 1];
  return item.probabilities[upper].map((above, node) => Math.log(share * above + (1 - share) * below[node]));
}

/** `total += times · term`, node by node. With −1 it takes an item back out of a log posterior. */
export function addTo(total: Float64Array, term: Float64Array, times = 1): void {
  for (let node = 0; node < total.length; node++) total[node] += times * term[node];
}

/** NaN, for no mark, adds nothing. */
export function addMark(logPosterior: Float64Array, item: ItemCurves, mark: number): void {
  if (!Number.isNaN(mark)) addTo(logPosterior, markLogLikelihood(item, mark));
}

/** Where the mark is uncertain: adds ln Σ weights[k] · P(k | θ). */
export function addEvidence(
  logPosterior: Float64Array,
  { probabilities, logProbabilities }: ItemCurves,
  weights: ArrayLike<number>,
): void {
  const possible: number[] = [];
  for (let k = 0; k < probabilities.length; k++) if (weights[k] > 0) possible.push(k);
  if (possible.length === 1 && weights[possible[0]] === 1) {
    addTo(logPosterior, logProbabilities[possible[0]]);
    return;
  }
  if (possible.length === probabilities.length && possible.every((k) => weights[k] === 1)) return;
  for (let node = 0; node < logPosterior.length; node++) {
    let total = 0;
    for (const k of possible) total += weights[k] * probabilities[k][node];
    logPosterior[node] += Math.log(total);
  }
}

/** Normalises a copy of `logPosterior`. */
export function posteriorOf(logPosterior: Float64Array, thetas: Float64Array): Posterior {
  const weights = logPosterior.slice();
  const logLikelihood = softmaxInPlace(weights);
  const mean = expectation(weights, thetas);
  let variance = 0;
  for (let node = 0; node < weights.length; node++) variance += weights[node] * (thetas[node] - mean) ** 2;
  return { weights, mean, variance, logLikelihood };
}

/** `marks` has one for each of the curves' items, or NaN. */
export function posteriorFromMarks({ thetas, logPrior, items }: IrtCurves, marks: ArrayLike<number>): Posterior {
  const logPosterior = logPrior.slice();
  for (let item = 0; item < items.length; item++) addMark(logPosterior, items[item], marks[item]);
  return posteriorOf(logPosterior, thetas);
}

/** A curve, such as an item's information or expected mark, averaged over a posterior's weights. */
export function expectation(weights: Float64Array, curve: Float64Array): number {
  let total = 0;
  for (let node = 0; node < weights.length; node++) total += weights[node] * curve[node];
  return total;
}

type ScaleErrors = Pick<MarksModel, "ability" | "students" | "linkError" | "unitError">;

/**
 * The posterior's SD, widened by the error that the items' parameters share. With n students, the scale's origin has the
 * variance 1 / n, and any link adds to that. An error in the unit grows with the distance from the mean:
 *
 *   se² = variance + sd² / n + linkError² + (θ − mean)² · unitError²
 *
 * Each item's own error is in the posterior already, since a curve that is unsure is fitted flatter.
 */
export function standardError(
  { ability, students, linkError = 0, unitError = 0 }: ScaleErrors,
  { mean, variance }: Pick<Posterior, "mean" | "variance">,
): number {
  const ofOrigin = ability.sd ** 2 / Math.max(1, students) + linkError ** 2;
  return Math.sqrt(variance + ofOrigin + ((mean - ability.mean) * unitError) ** 2);
}

const guessingByItems = new WeakMap<MarksModel["items"], boolean>();

/** Remembered, so that an estimate does not read through the whole bank. */
function allowsForGuessing(items: MarksModel["items"]): boolean {
  const allows = guessingByItems.get(items) ?? items.some(({ guessing }) => guessing);
  guessingByItems.set(items, allows);
  return allows;
}

/**
 * The 90% interval, widened as `standardError` is. Guessing leaves a weak student's posterior with a long lower tail, so a
 * model that allows for it takes the 5% and 95% quantiles. Otherwise the posterior is near enough normal.
 */
export function abilityInterval(
  model: ScaleErrors & Pick<MarksModel, "items">,
  posterior: Posterior,
  thetas: Float64Array,
): [number, number] {
  const { mean, variance, weights } = posterior;
  const se = standardError(model, posterior);
  if (!allowsForGuessing(model.items)) return [mean - Z_90 * se, mean + Z_90 * se];
  // Cornish and Fisher's expansion, since the grid is too coarse to read quantiles from.
  let third = 0;
  for (let node = 0; node < weights.length; node++) third += weights[node] * (thetas[node] - mean) ** 3;
  const centre = mean + ((Z_90 ** 2 - 1) / 6) * (third / Math.max(variance, se ** 2));
  return [centre - Z_90 * se, centre + Z_90 * se];
}
