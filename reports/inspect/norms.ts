import { median, range, sum } from "d3-array";
import { probit } from "simple-statistics";
import { FEW_STUDENTS } from "../../core/marks/estimates.ts";
import type { AbilityDistribution } from "../../core/marks/model.ts";
import { expectedShare, type ItemFacts } from "./item-facts.ts";

/** What the items in use are like, to judge each against. */
export interface Norms {
  /** Standard errors that chance passes on some item in one report of twenty. */
  z: number;
  ability: AbilityDistribution;
  discrimination: number;
  skipped: number;
  guessed: number;
  /** If so, that is how the player logs answers, under names of its own. */
  mostLeak: boolean;
  families: Map<string | undefined, ItemFacts[]>;
  /** The share of the marks that the whole cohort would earn, whoever was given the item. */
  cohortShares: Map<string, number>;
}

const FALSE_ALARMS = 0.05;
const SOUND_DISCRIMINATION = 0.2;

/** Chance allows for the number of items looked at (Bonferroni), so that a bank of sound items does not fill the page. */
export function normsOf(inUse: readonly ItemFacts[], ability: AbilityDistribution): Norms {
  return {
    z: probit(1 - FALSE_ALARMS / Math.max(1, inUse.length)),
    ability,
    discrimination: Math.max(SOUND_DISCRIMINATION, median(inUse, ({ observed }) => observed?.discrimination) ?? 0),
    skipped: median(inUse, ({ skipped = 0 }) => skipped) ?? 0,
    guessed: median(inUse, ({ guessed = 0 }) => guessed) ?? 0,
    mostLeak: inUse.length > 2 && inUse.filter(({ leak }) => leak).length > inUse.length / 2,
    families: Map.groupBy(inUse, ({ family }) => family),
    cohortShares: new Map(inUse.flatMap((item) => cohortShare(item, ability))),
  };
}

const NORMAL_QUANTILES = range(9).map((ninth) => probit((ninth + 0.5) / 9));

function cohortShare(
  { id, curve, family, students }: ItemFacts,
  { mean, sd }: AbilityDistribution,
): [string, number][] {
  if (!curve || family === undefined || students < FEW_STUDENTS) return [];
  return [[id, sum(NORMAL_QUANTILES, (z) => expectedShare(curve, mean + sd * z)) / NORMAL_QUANTILES.length]];
}
