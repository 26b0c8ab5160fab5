/**
 * The one test behind every check of a share: has the logit of what the model expects moved by some δ?
 *
 *   L(δ) = Σ weight · (observed · η − ln(1 + e^η)),   η = logit(expected) + δ · x
 *   z² = 2 · (max L(δ) − max (L(δ) − δ² / 2v))
 *
 * It is a likelihood ratio test with an offset (quasi-binomial, for partial credit). The model is itself an estimate, and
 * no two cohorts are quite alike, so even an unchanged item's δ is not 0: it has the variance v. Since v does not shrink
 * with the new cohort, no number of students makes a trivial misfit significant.
 */
import { clamp, sigmoid } from "../maths.ts";

export interface Trial {
  /** Shares, from 0 to 1. */
  expected: number;
  observed: number;
  /** expected · (1 − expected) over the variance of `observed`. 1 for right or wrong, and by default. */
  weight?: number;
  /** What δ multiplies. 1 by default. */
  x?: number;
}

export interface Shift {
  /** δ, in logits. */
  size: number;
  /** Standard normal where nothing has changed, with the sign of δ. */
  z: number;
  /** The means of the trials. */
  expected: number;
  observed: number;
}

/** Keeps δ finite where everyone, or no one, succeeds. */
const WIDE_VARIANCE = 100;
const SUREST = 1e-4;

export function testShift(trials: readonly Trial[], nullVariance: number): Shift {
  let expected = 0;
  let observed = 0;
  const offsets = trials.map((trial) => {
    expected += trial.expected / trials.length;
    observed += trial.observed / trials.length;
    const share = clamp(trial.expected, SUREST, 1 - SUREST);
    return Math.log(share / (1 - share));
  });
  const free = maximise(trials, offsets, WIDE_VARIANCE + nullVariance);
  const held = maximise(trials, offsets, nullVariance);
  const z = Math.sign(free.size) * Math.sqrt(2 * Math.max(0, free.value - held.value));
  return { size: free.size, z, expected, observed };
}

/** The same, for `count` of `total` students where each had one chance. */
export function testCount(count: number, total: number, expected: number, nullVariance: number): Shift {
  return testShift([{ expected, observed: count / (total || 1), weight: total }], nullVariance);
}

/** The variance of the logit of a share that was measured on so many students. */
export const logitVariance = (share: number, students: number): number =>
  1 / (students * share + 0.5) + 1 / (students * (1 - share) + 0.5);

/** Newton's method. The objective is concave, and steps shorten so that they cannot overshoot for ever. */
function maximise(trials: readonly Trial[], offsets: number[], variance: number): { size: number; value: number } {
  let size = 0;
  for (let round = 0; round < 40; round++) {
    let slope = -size / variance;
    let curvature = 1 / variance;
    trials.forEach(({ observed, weight = 1, x = 1 }, at) => {
      const chance = sigmoid(offsets[at] + size * x);
      slope += weight * x * (observed - chance);
      curvature += weight * x * x * chance * (1 - chance);
    });
    const longest = 2 * 0.9 ** round;
    size += clamp(slope / curvature, -longest, longest);
    if (Math.abs(slope / curvature) < 0.01) break;
  }
  let value = -(size ** 2) / (2 * variance);
  trials.forEach(({ observed, weight = 1, x = 1 }, at) => {
    const logit = offsets[at] + size * x;
    value += weight * (observed * logit - Math.log1p(Math.exp(logit)));
  });
  return { size, value };
}
