/**
 * One step of an adaptive test: the topic furthest behind its share (Kingsbury and Zara 1989), and in it the item with
 * the most information, less its penalty for being popular.
 */
import type { ItemPool, RankedItem } from "./pool.ts";
import type { AdaptiveRules } from "./rules.ts";

export interface TestSoFar {
  theta: number;
  se: number;
  /** How many items the student has had: in all, and of each of the pool's topics. */
  length: number;
  topicCounts: readonly number[];
  isAvailable(place: number): boolean;
  /** In units of information, and never below 0. */
  penaltyOf(place: number): number;
}

export interface Selection extends RankedItem {
  topic: number;
  stop: boolean;
}

/** In SDs of ability: a reliability of 0.91. */
const TARGET_SE = 0.3;
/** An item is not worth a student's time unless it is expected to cut the standard error by this share. */
const WORTHWHILE_SE_CUT = 0.01;

/** Undefined where no item is left. */
export function selectItem(pool: ItemPool, rules: AdaptiveRules, soFar: TestSoFar): Selection | undefined {
  const { theta, se, length, topicCounts, isAvailable, penaltyOf } = soFar;
  let topic = -1;
  let largestDeficit = Number.NEGATIVE_INFINITY;
  let mostInformation = 0;
  pool.topics.forEach(({ share, rankedAt }, index) => {
    const best = rankedAt(theta).find(({ place }) => isAvailable(place));
    if (!best) return;
    mostInformation = Math.max(mostInformation, best.information);
    const deficit = share * (length + 1) - topicCounts[index];
    if (deficit <= largestDeficit) return;
    largestDeficit = deficit;
    topic = index;
  });
  if (topic < 0) return undefined;

  let chosen: RankedItem | undefined;
  let highestValue = Number.NEGATIVE_INFINITY;
  for (const item of pool.topics[topic].rankedAt(theta)) {
    if (item.information <= highestValue) break;
    if (!isAvailable(item.place)) continue;
    const value = item.information - penaltyOf(item.place);
    if (value <= highestValue) continue;
    chosen = item;
    highestValue = value;
  }

  const { targetSe = TARGET_SE * pool.ability.sd, minItems = 0, maxItems = Number.POSITIVE_INFINITY } = rules;
  const seAfter = 1 / Math.sqrt(1 / se ** 2 + mostInformation);
  const isSettled = se <= targetSe || seAfter > (1 - WORTHWHILE_SE_CUT) * se;
  const { place, information } = chosen as RankedItem;
  return { place, information, topic, stop: length >= maxItems || (length >= minItems && isSettled) };
}
