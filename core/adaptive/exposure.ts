/**
 * Exposure control by Lagrange multipliers. To get the most information with no item served to over a target share of
 * students, each student takes the item with the highest
 *
 *   information(θ) − λ · (1 + 6u),   u uniform and drawn once for each student and item
 *
 * so a popular item goes to those whom it tells most about. Without u, students with the same answers would all get the same
 * items. Each λ is found by stochastic approximation (Robbins and Monro 1951), on simulated students of the training cohort:
 *
 *   λ ← max(0, λ + step · (served − target))
 */
import { min } from "d3-array";
import { randomNormal } from "d3-random";
import { itemAt } from "../marks/irt.ts";
import { type Random, seededRandom } from "../random.ts";
import type { ItemPool } from "./pool.ts";
import type { AdaptiveRules } from "./rules.ts";
import { selectItem } from "./select.ts";

export interface ExposureControl {
  /** The share of students that no item should pass: the rules' own, unless the pool is too small for that. */
  limit: number;
  /** λ for each of the pool's items. */
  multipliers: Float64Array;
}

const DEFAULT_MAX_EXPOSURE = 0.3;
/** Of the limit. Aiming at the limit itself would take half of the popular items past it by chance. */
const TARGET_SHARE = 0.7;
/** Past this share of what the target allows a pool to serve, there is no choice left to make. */
const FULLEST_USE = 0.8;
const SIMULATED_STUDENTS = 3000;
/** A pool that cannot keep to the default limit for even this many items is one short test, and is left alone. */
const SHORTEST_TEST = 3;
const LONGEST_SIMULATED_TEST = 100;

export const penalty = (multiplier: number, uniform: number): number => multiplier * (1 + 6 * uniform);

export function fitExposureControl(pool: ItemPool, rules: AdaptiveRules): ExposureControl {
  const { maxExposure = DEFAULT_MAX_EXPOSURE, minItems = 0, maxItems = minItems } = rules;
  // How long a test could be if every student could have every item. The scarcest topic decides.
  const capacity = min(pool.topics, ({ size, share }) => size / share || undefined) ?? 0;
  const limit = Math.max(maxExposure, maxItems / capacity / FULLEST_USE / TARGET_SHARE);
  const multipliers = new Float64Array(pool.items.length);
  const target = TARGET_SHARE * limit;
  const longest = Math.min(rules.maxItems ?? LONGEST_SIMULATED_TEST, Math.round(FULLEST_USE * target * capacity));
  const isTooSmall = rules.maxExposure === undefined && longest < SHORTEST_TEST;
  if (isTooSmall || !(limit < 1)) return { limit: 1, multipliers };
  const random = seededRandom(1);
  const normal = randomNormal.source(random)();
  const penalties = new Float64Array(multipliers.length);
  // With the most information that each has given, which is the scale of its λ.
  const penalised = new Map<number, number>();
  for (let student = 0; student < SIMULATED_STUDENTS; student++) {
    const theta = pool.ability.mean + pool.ability.sd * normal();
    const served = simulateTest(pool, { ...rules, maxItems: longest }, theta, (place) => penalties[place], random);
    for (const [place, information] of served) penalised.set(place, Math.max(information, penalised.get(place) ?? 0));
    for (const [place, scale] of penalised) {
      const step = scale / (student + 30);
      multipliers[place] = Math.max(0, multipliers[place] + step * (Number(served.has(place)) - target));
      penalties[place] = penalty(multipliers[place], random());
      if (multipliers[place] === 0) penalised.delete(place);
    }
  }
  return { limit, multipliers };
}

/** The information of each item served, by its place. Theta follows the marks by one step of Fisher scoring for each. */
function simulateTest(
  pool: ItemPool,
  rules: AdaptiveRules,
  trueTheta: number,
  penaltyOf: (place: number) => number,
  random: Random,
): Map<number, number> {
  const served = new Map<number, number>();
  const topicCounts = pool.topics.map(() => 0);
  const isAvailable = (place: number): boolean => !served.has(place);
  let theta = pool.ability.mean;
  let precision = 1 / pool.ability.sd ** 2;
  for (;;) {
    const se = 1 / Math.sqrt(precision);
    const next = selectItem(pool, rules, { theta, se, length: served.size, topicCounts, isAvailable, penaltyOf });
    if (!next || next.stop) return served;
    served.set(next.place, next.information);
    topicCounts[next.topic]++;
    const item = pool.items[next.place];
    const { probabilities } = itemAt(item, trueTheta);
    let k = 0;
    for (let left = random() - probabilities[0]; left > 0 && k < probabilities.length - 1; left -= probabilities[k])
      k++;
    const { mean, variance, information } = itemAt(item, theta);
    precision += information;
    theta += ((item.scoreValues[k] - mean) * Math.sqrt(information / variance) || 0) / precision;
  }
}
