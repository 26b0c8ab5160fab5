/**
 * The generalised partial credit model (Muraki 1992), in slope and intercept form, with Birnbaum's (1968) lower asymptote c
 * on items that can be guessed:
 *
 *   G(k | θ) ∝ exp(slope · scoreValues[k] · θ + intercepts[k])
 *   P(k | θ) = (1 − c) · G(k | θ) + c if k is full marks
 */
import { softmaxInPlace } from "../maths.ts";
import type { AbilityDistribution, IrtModel, ItemCurve } from "./model.ts";

/** One item at one ability. */
export interface ItemAtAbility {
  /** For each score value. */
  probabilities: number[];
  /** Of the mark. */
  mean: number;
  variance: number;
  /** Fisher information: slope² · variance · (G / P)², with G and P those of full marks. */
  information: number;
}

export function itemAt({ scoreValues, slope, intercepts, guessing = 0 }: ItemCurve, theta: number): ItemAtAbility {
  const top = scoreValues.length - 1;
  const probabilities = scoreValues.map((value, k) => slope * value * theta + intercepts[k]);
  softmaxInPlace(probabilities);
  const known = probabilities[top];
  let mean = 0;
  for (let k = 0; k <= top; k++) {
    probabilities[k] = (1 - guessing) * probabilities[k] + (k === top ? guessing : 0);
    mean += scoreValues[k] * probabilities[k];
  }
  let variance = 0;
  for (let k = 0; k <= top; k++) variance += (scoreValues[k] - mean) ** 2 * probabilities[k];
  const notGuessed = guessing ? known / probabilities[top] : 1;
  return { probabilities, mean, variance, information: variance * (slope * notGuessed) ** 2 };
}

/** The same curves on the scale θ' = mean + sd · θ. */
export function rescaled<T extends ItemCurve>(item: T, { mean, sd }: AbilityDistribution): T {
  const slope = item.slope / sd;
  return { ...item, slope, intercepts: item.intercepts.map((value, k) => value - slope * item.scoreValues[k] * mean) };
}

export const STANDARD: AbilityDistribution = { mean: 0, sd: 1 };

/** The same students on the scale θ' = mean + sd · θ. */
export const rescaledAbility = (own: AbilityDistribution, { mean, sd }: AbilityDistribution): AbilityDistribution => ({
  mean: mean + sd * own.mean,
  sd: sd * own.sd,
});

/** The change of scale that gives these students mean 0 and SD 1. */
export const standardising = ({ mean, sd }: AbilityDistribution): AbilityDistribution => ({
  mean: -mean / sd,
  sd: 1 / sd,
});

/** Evenly spaced abilities and their normal weights, which add up to 1. */
export interface AbilityGrid {
  thetas: Float64Array;
  weights: Float64Array;
}

const GRID_HALF_WIDTH_IN_SDS = 5;
const MAX_NODES_A_SIDE = 125;

/**
 * The coarsest grid that integrates every student's posterior well. Equal steps sum a normal curve to within 0.1% once
 * they are under 1.5 of its SDs, so the step follows the most precise estimate that the items allow.
 */
export function abilityGrid({ items, ability, longestForm = items.length }: IrtModel): AbilityGrid {
  const information = (z: number): number =>
    Float64Array.from(items, (item) => itemAt(item, ability.mean + ability.sd * z).information)
      .sort()
      .reverse()
      .subarray(0, longestForm)
      .reduce((total, own) => total + own, 0);
  const smallestSe = 1 / Math.sqrt(1 + ability.sd ** 2 * Math.max(...[-2, -1, -0.5, 0, 0.5, 1, 2].map(information)));
  const step = Math.min(0.5, 1.25 * smallestSe);
  const side = Math.min(MAX_NODES_A_SIDE, Math.ceil(GRID_HALF_WIDTH_IN_SDS / step));
  const zs = Float64Array.from({ length: 2 * side + 1 }, (_, q) => (GRID_HALF_WIDTH_IN_SDS * (q - side)) / side);
  const weights = zs.map((z) => (-z * z) / 2);
  softmaxInPlace(weights);
  return { thetas: zs.map((z) => ability.mean + ability.sd * z), weights };
}
