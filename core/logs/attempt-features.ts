/** The first step of the feature pipeline: an attempt as item logs and z-scores. Everything later reads only this. */

import type { Attempt } from "../attempt.ts";
import { clamp } from "../maths.ts";
import { ownValue } from "../own-value.ts";
import { type ItemFeatures, itemFeatures } from "./expert-features.ts";
import { detectLogFault, isOutlier, type LogFault } from "./faults.ts";
import { FEATURE_NAMES, TIMED_ITEM_FEATURES } from "./feature-names.ts";
import { withoutIgnored } from "./ignored.ts";
import { splitByItem } from "./item-logs.ts";
import type { FeatureIndex, MeanAndSd } from "./layout.ts";

export interface AttemptFeatures {
  logs: ItemFeatures[];
  /** z-scores in the layout's order; NaN where unknown. */
  covariates: number[];
  fault?: LogFault;
}

/** No one wild value may decide an estimate. */
const Z_LIMIT = 4;

/** NaN for an unknown value, and for a feature that did not vary in training. */
const standardise = (value: number, { mean, sd }: MeanAndSd): number =>
  sd > 0 ? clamp((value - mean) / sd, -Z_LIMIT, Z_LIMIT) : Number.NaN;

/** `slots` says where each value's scale is. A feature that the bundle does not read becomes unknown. */
export function standardiseInPlace(values: number[], slots: readonly number[], scales: readonly MeanAndSd[]): number[] {
  for (let k = 0; k < values.length; k++)
    values[k] = slots[k] < 0 ? Number.NaN : standardise(values[k], scales[slots[k]]);
  return values;
}

/** Draws in long tails, such as those of times and counts, and is close to linear over a narrow range. */
export const compressCovariate = (value: number | undefined): number => Math.asinh(value ?? Number.NaN);

export function extractFeatures(index: FeatureIndex, attempt: Attempt): AttemptFeatures {
  const { items, covariates } = index.layout;
  const read = withoutIgnored(attempt, index.layout.ignored);
  const logs = splitByItem(index, read);
  for (const log of logs)
    log.zScores = standardiseInPlace(itemFeatures(index, log), index.slots.item, items[log.item].scales);
  return {
    logs,
    fault: detectLogFault(index, read.events, logs),
    covariates: covariates.map((scale) =>
      standardise(compressCovariate(ownValue(attempt.covariates, scale.name)), scale),
    ),
  };
}

export const isEffortful = ({ open, rapid, unanswered }: ItemFeatures): boolean => !open && !rapid && !unanswered;

const IS_TIMED = FEATURE_NAMES.item.map((name) => TIMED_ITEM_FEATURES.includes(name));

/** The log's actions alone. The process score reads this, so that time counts once, and pace cannot move the score. */
export function withoutTimes(log: ItemFeatures): ItemFeatures {
  const zScores = log.zScores.map((z, k) => (IS_TIMED[k] ? Number.NaN : z));
  return { ...log, zScores, gaps: log.gaps.map(() => Number.NaN), seconds: Number.NaN };
}

/** What the members of an outside measure read: not a faulty or wild log, a rapid response, or an item only opened. */
export function evidenceOfAbility(features: AttemptFeatures): AttemptFeatures {
  return {
    ...features,
    logs: features.logs.filter((log) => !features.fault && !isOutlier(log) && !log.rapid && !log.onlyOpened),
  };
}

/** Whether it has no log and no covariate. */
export const isBlank = ({ logs, covariates }: AttemptFeatures): boolean =>
  logs.length === 0 && covariates.every(Number.isNaN);

/** From 0 to 1: how much of a usual attempt has been seen. An open item counts half. */
export function progressOf({ layout }: FeatureIndex, { logs }: AttemptFeatures): number {
  const seen = logs.reduce((total, log) => total + (log.open && layout.items[log.item].closes ? 0.5 : 1), 0);
  return Math.min(1, seen / layout.usualItems);
}
