/** The items that an adaptive test may serve, ranked by Fisher information, so that a choice looks at only the best few. */
import { itemAt } from "../marks/irt.ts";
import type { AbilityDistribution, IrtItem } from "../marks/model.ts";
import { clamp } from "../maths.ts";

export interface RankedItem {
  /** Its place in the pool's `items`. */
  place: number;
  information: number;
}

interface PoolTopic {
  /** Undefined for the one topic of a test that is not balanced. */
  name?: string;
  /** Of the test. The topics' shares add up to 1. */
  share: number;
  size: number;
  /** The most informative first. */
  rankedAt(theta: number): readonly RankedItem[];
}

export interface ItemPool {
  items: readonly IrtItem[];
  ability: AbilityDistribution;
  topics: PoolTopic[];
}

/** In SDs of ability. An item's information hardly changes over half of this. */
const RANKING_STEP = 0.25;
const RANKING_LIMIT = 3.5;

/** @param shares Each topic's share of the test. Without them, topics are not balanced. */
export function createPool(
  items: readonly IrtItem[],
  ability: AbilityDistribution,
  topicOf: (id: string) => string | undefined,
  shares?: Readonly<Record<string, number>>,
): ItemPool {
  const places = Map.groupBy(items.keys(), (place) => shares && topicOf(items[place].id));
  const wanted = shares ? Object.entries(shares).filter(([, share]) => share > 0) : [[undefined, 1] as const];
  const total = wanted.reduce((sum, [, share]) => sum + share, 0);
  const topics = wanted.map(([name, share]): PoolTopic => {
    const own = places.get(name) ?? [];
    const rankings = new Map<number, RankedItem[]>();
    function rankedAt(theta: number): RankedItem[] {
      const step = Math.round(clamp((theta - ability.mean) / ability.sd, -RANKING_LIMIT, RANKING_LIMIT) / RANKING_STEP);
      let ranking = rankings.get(step);
      if (!ranking) {
        const node = ability.mean + ability.sd * RANKING_STEP * step;
        ranking = own.map((place) => ({ place, information: itemAt(items[place], node).information }));
        rankings.set(
          step,
          ranking.sort((a, b) => b.information - a.information),
        );
      }
      return ranking;
    }
    return { name, share: share / total, size: own.length, rankedAt };
  });
  return { items, ability, topics };
}
