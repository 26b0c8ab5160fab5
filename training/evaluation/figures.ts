/** Measures of predictions against what happened. A figure that the data cannot give, such as AUC on one class, is NaN. */
import { bisectLeft, bisectRight } from "d3-array";
import { sampleCorrelation } from "simple-statistics";
import type { CalibrationBin } from "../../core/figures.ts";

type Numbers = ArrayLike<number>;

const PROBABILITY_FLOOR = 1e-7;

export function meanOf(count: number, term: (index: number) => number): number {
  let total = 0;
  for (let i = 0; i < count; i++) total += term(i);
  return total / count;
}

/** The predictions for the negative cases, then the positive, each in ascending order. Typed arrays sort with no comparator. */
function sortedByTruth(predicted: Numbers, truth: Numbers): [Float64Array, Float64Array] {
  const both = new Float64Array(predicted.length);
  let negatives = 0;
  for (let i = 0, last = both.length; i < both.length; i++) both[truth[i] ? --last : negatives++] = predicted[i];
  return [both.subarray(0, negatives).sort(), both.subarray(negatives).sort()];
}

/** The chance that a positive case outranks a negative one, ties counting half. `truth` is 0 or 1. */
export function auc(predicted: Numbers, truth: Numbers): number {
  const [negatives, positives] = sortedByTruth(predicted, truth);
  let wins = 0;
  let below = 0;
  let notAbove = 0;
  for (const value of positives) {
    while (below < negatives.length && negatives[below] < value) below++;
    while (notAbove < negatives.length && negatives[notAbove] <= value) notAbove++;
    wins += (below + notAbove) / 2;
  }
  return wins / (positives.length * negatives.length);
}

/** For partial credit: the mean over the scores seen of each one's AUC against the rest. */
export function meanAuc(truth: Numbers, chanceOf: (row: number, value: number) => number): number {
  const scores = Array.from(truth);
  const distinct = [...new Set(scores)];
  const values = distinct.length === 2 ? distinct.slice(1) : distinct;
  return meanOf(values.length, (k) =>
    auc(
      scores.map((_, row) => chanceOf(row, values[k])),
      scores.map((score) => Number(score === values[k])),
    ),
  );
}

/** −ln of the probability given to what happened, in nats. */
export const negativeLog = (probability: number): number => -Math.log(Math.max(probability, PROBABILITY_FLOOR));

export function logLoss(predicted: Numbers, truth: Numbers): number {
  return meanOf(truth.length, (i) => negativeLog(truth[i] ? predicted[i] : 1 - predicted[i]));
}

/** Cohen's κ = (agreement − chance) / (1 − chance), between two lists of class numbers. */
export function kappa(predicted: Numbers, truth: Numbers): number {
  const truthCounts = new Map<number, number>();
  for (let i = 0; i < truth.length; i++) truthCounts.set(truth[i], (truthCounts.get(truth[i]) ?? 0) + 1);
  const agreement = meanOf(truth.length, (i) => Number(predicted[i] === truth[i]));
  const chance = meanOf(truth.length, (i) => (truthCounts.get(predicted[i]) ?? 0) / truth.length);
  return (agreement - chance) / (1 - chance);
}

/** Ten equal-count bins. Equal predictions share a bin, so that the order of the rows cannot matter. */
export function calibrationBins(predicted: Numbers, truth: Numbers, binCount = 10): CalibrationBin[] {
  const sorted = Float64Array.from(predicted).sort();
  const ends: number[] = [];
  for (let bin = 1; bin <= binCount; bin++) {
    const end = Math.round((bin * sorted.length) / binCount);
    if (end > (ends.at(-1) ?? 0)) ends.push(Math.max(end, bisectRight(sorted, sorted[end - 1])));
  }
  const highest = ends.map((end) => sorted[end - 1]);
  const observed = new Float64Array(ends.length);
  for (let i = 0; i < sorted.length; i++) observed[bisectLeft(highest, predicted[i])] += truth[i];
  return ends.map((end, bin) => {
    const own = sorted.subarray(ends[bin - 1] ?? 0, end);
    return { predicted: meanOf(own.length, (i) => own[i]), observed: observed[bin] / own.length, count: own.length };
  });
}

/** The mean gap between predicted and observed rates. */
export function calibrationError(bins: readonly CalibrationBin[]): number {
  const gaps = bins.reduce((total, bin) => total + bin.count * Math.abs(bin.predicted - bin.observed), 0);
  return gaps / bins.reduce((total, bin) => total + bin.count, 0);
}

export function correlation(a: Numbers, b: Numbers): number {
  return a.length < 2 ? Number.NaN : sampleCorrelation(Array.from(a), Array.from(b));
}

export function rmse(predicted: Numbers, truth: Numbers): number {
  return Math.sqrt(meanOf(truth.length, (i) => (predicted[i] - truth[i]) ** 2));
}

/** The NAEP data mining competition's score. */
export function competitionScore(areaUnderCurve: number, cohensKappa: number): number {
  return Math.max(0, 2 * (areaUnderCurve - 0.5)) + Math.max(0, cohensKappa);
}
