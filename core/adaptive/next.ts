/** The `next` part of an estimate. */
import { LRUCache } from "lru-cache";
import type { EstimateWithError } from "../ability/theta.ts";
import type { Attempt } from "../attempt.ts";
import { InputError } from "../errors.ts";
import type { NextStep } from "../estimate.ts";
import { givenItems } from "../given-items.ts";
import type { ItemStanding } from "../item-standing.ts";
import { type AbilityDistribution, type IrtItem, type IrtModel, isPretest } from "../marks/model.ts";
import { ownValue } from "../own-value.ts";
import { hashText, uniformFrom } from "../random.ts";
import { type ExposureControl, fitExposureControl, penalty } from "./exposure.ts";
import { createPool, type ItemPool } from "./pool.ts";
import type { AdaptiveRules } from "./rules.ts";
import { selectItem } from "./select.ts";

interface NextContext {
  attempt: Attempt;
  /** The items that the student has had. */
  worked: ReadonlySet<string>;
  standing: ItemStanding;
  /** The share of students so far who were given each item. */
  exposure?: Readonly<Record<string, number>>;
}

export type NextChooser = (theta: EstimateWithError, context: NextContext) => NextStep;

interface Design extends Partial<ExposureControl> {
  pool: ItemPool;
}

/** Of the limit. Counts are a little behind, so an item is held back before it gets there. */
const HELD_BACK_AT = 0.9;
/** More information than any item gives: an item that is held back is served only where all the rest are too. */
const HELD_BACK_PENALTY = 1e6;
/** For each bank. A design is a pool, a set of rules and the items named as changed, and takes about 1 KB an item. */
const DESIGNS_KEPT = { max: 1000, maxSize: 100_000, sizeCalculation: ({ pool }: Design) => 1 + pool.items.length };

export function createNextChooser(model: IrtModel, itemIndexes: ReadonlyMap<string, number>): NextChooser {
  const designs = new WeakMap<ItemStanding["bank"], LRUCache<string, Design>>();

  function servable({ attempt: { items }, standing }: NextContext): IrtItem[] {
    const given = items
      ? [...givenItems(items).ids].flatMap((id) => model.items[itemIndexes.get(id) ?? -1] ?? [])
      : model.items;
    return given.filter(({ id }) => standing.isServable(id));
  }

  function designFor(context: NextContext): Design {
    const { attempt, standing } = context;
    const topicOf = (id: string): string | undefined => standing.bank.get(id)?.topic;
    // A student sits the whole of their form, so its order exposes nothing.
    if (attempt.items && !attempt.adaptive) return { pool: createPool(servable(context), model.ability, topicOf) };
    const { exclude: _, prior: __, ...rules } = attempt.adaptive ?? {};
    const kept = designs.get(standing.bank) ?? new LRUCache<string, Design>(DESIGNS_KEPT);
    designs.set(standing.bank, kept);
    const key = JSON.stringify([rules, attempt.items && givenItems(attempt.items).key(), [...standing.named.keys()]]);
    let design = kept.get(key);
    if (!design) {
      checkTopics(rules, standing);
      // A pretest item would use up the test's length and leave the estimate where it was.
      const calibrated = servable(context).filter((item) => !isPretest(item));
      const pool = createPool(calibrated, model.ability, topicOf, rules.topics);
      design = { pool, ...fitExposureControl(pool, rules) };
      kept.set(key, design);
    }
    return design;
  }

  return (theta, context) => {
    const { attempt, worked, standing, exposure } = context;
    const { adaptive: rules = {}, student, test = "", attempt: sitting = "" } = attempt;
    if (attempt.finished) return { stop: true };
    const { pool, multipliers, limit = 1 } = designFor(context);
    // A player may log its instructions and other pages as it does items.
    const had = [...worked].filter((id) => itemIndexes.has(id) || standing.bank.has(id));
    const excluded = new Set(rules.exclude);
    const seed = hashText(JSON.stringify([student, test, sitting]));
    const selection = selectItem(pool, rules, {
      theta: rules.prior ? withPrior(theta, model.ability, rules.prior) : theta.estimate,
      se: theta.se,
      length: had.length,
      topicCounts: pool.topics.map(({ name }) => had.filter((id) => standing.bank.get(id)?.topic === name).length),
      isAvailable: (place) => !worked.has(pool.items[place].id) && !excluded.has(pool.items[place].id),
      penaltyOf(place) {
        const { id } = pool.items[place];
        const share = limit < 1 ? (ownValue(exposure, id) ?? 0) : 0;
        if (share >= HELD_BACK_AT * limit) return HELD_BACK_PENALTY * share;
        return multipliers?.[place] ? penalty(multipliers[place], uniformFrom(seed, hashText(id))) : 0;
      },
    });
    if (!selection || had.length >= (rules.maxItems ?? Number.POSITIVE_INFINITY)) return { stop: true };
    return { item: pool.items[selection.place].id, stop: selection.stop };
  };
}

/** The posterior mean with the student's own prior in place of the cohort's, taking all three as normal. */
function withPrior({ estimate, se }: EstimateWithError, cohort: AbilityDistribution, own: AbilityDistribution): number {
  const precision = 1 / Math.min(se, cohort.sd) ** 2;
  const weighted = precision * estimate - cohort.mean / cohort.sd ** 2 + own.mean / own.sd ** 2;
  return weighted / (precision - 1 / cohort.sd ** 2 + 1 / own.sd ** 2);
}

/** A misspelt topic is refused: the user would believe that it was being served. */
function checkTopics({ topics = {} }: AdaptiveRules, { bank }: ItemStanding): void {
  const known = new Set(Array.from(bank.values(), ({ topic }) => topic));
  const unknown = Object.keys(topics).find((topic) => !known.has(topic));
  if (unknown !== undefined) throw new InputError(`No item of the bank has the adaptive test's topic "${unknown}".`);
}
