/**
 * The expert features of an item and of a test, before standardising, in the order of FEATURE_NAMES. Counts and times are ln(1 + x), and what cannot
 * be measured is NaN. The count of each action and the time spent after it are features of tokens: see sparse-features.ts.
 */
import { Z_90 } from "../maths.ts";
import { FEATURE_NAMES } from "./feature-names.ts";
import type { ItemLog } from "./item-logs.ts";
import type { FeatureIndex, ItemTiming } from "./layout.ts";

const TIME = FEATURE_NAMES.item.indexOf("time");
const ACTIONS = FEATURE_NAMES.item.indexOf("actions");
const VISITS = FEATURE_NAMES.item.indexOf("visits");
const ANSWER_CHANGES = FEATURE_NAMES.item.indexOf("answer changes");
const TOOL_ACTIONS = FEATURE_NAMES.item.indexOf("tool actions");
const RECENT_ITEMS = 5;
/** A student's own variance of pace is shrunk towards the usual one, which counts as so many items. */
const USUAL_PACE_VARIANCE = 0.7;
const PRIOR_ITEMS = 8;

/** A log with its expert features as z-scores. */
export interface ItemFeatures extends ItemLog {
  zScores: number[];
}

export function toolSeconds({ tokens }: FeatureIndex, log: ItemLog): number {
  let total = Number.isNaN(log.seconds) ? Number.NaN : 0;
  for (let k = 1; k < log.tokens.length; k++) if (tokens[log.tokens[k - 1]].kind === "tool") total += log.gaps[k] || 0;
  return total;
}

/** A `Set` for each log would cost as much as all its other features. */
function distinctCount({ tallies }: FeatureIndex, tokens: readonly number[]): number {
  const pass = ++tallies.passes;
  let count = 0;
  for (const token of tokens) {
    if (tallies.tokenMetIn[token] !== pass) count++;
    tallies.tokenMetIn[token] = pass;
  }
  return count;
}

export function itemFeatures(index: FeatureIndex, log: ItemLog): number[] {
  let onItem = 0;
  let onTools = 0;
  let changes = -1;
  let repeats = 0;
  let lastAnswer = -1;
  let pauses = 0;
  let sum = 0;
  let squares = 0;
  let longest = Number.NaN;
  let first = Number.NaN;
  let last = Number.NaN;
  for (let k = 0; k < log.tokens.length; k++) {
    const token = log.tokens[k];
    const { kind, answers, opensVisit } = index.tokens[token];
    if (kind === "item") onItem++;
    if (kind === "tool") onTools++;
    if (k > 0 && token === log.tokens[k - 1]) repeats++;
    if (answers && token !== lastAnswer) changes++;
    if (answers) lastAnswer = token;
    if (opensVisit || Number.isNaN(log.gaps[k])) continue;
    last = Math.log1p(log.gaps[k]);
    if (pauses++ === 0) first = longest = last;
    longest = Math.max(longest, last);
    sum += last;
    squares += last * last;
  }
  const spread = Math.sqrt(Math.max(0, squares / pauses - (sum / pauses) ** 2));
  return [
    Math.log1p(log.seconds),
    Math.log1p(log.tokens.length),
    Math.log1p(distinctCount(index, log.tokens)),
    first,
    last,
    sum / pauses,
    spread,
    longest,
    Number(log.rapid),
    Math.log1p(log.visits),
    Math.log1p(Math.max(0, changes)),
    Math.log1p(repeats),
    Math.log1p(onItem),
    Math.log1p(onTools),
    Math.log1p(log.tokens.length - onItem - onTools),
    Math.log1p(toolSeconds(index, log)),
  ];
}

/** Pace is an item's time as a z-score. It is read from finished items only: an open one's time is still growing. */
export function testFeatures(index: FeatureIndex, logs: readonly ItemFeatures[]): number[] {
  const { items, speedVariance } = index.layout;
  const timed = logs.filter((log) => !log.open && items[log.item].timing && Number.isFinite(log.zScores[TIME]));
  const total = (of: readonly ItemFeatures[], term: (log: ItemFeatures) => number): number =>
    of.reduce((sum, log) => sum + (term(log) || 0), 0);
  const meanOver = (of: readonly ItemFeatures[], term: (log: ItemFeatures) => number): number =>
    total(of, term) / of.length;
  const pace = (log: ItemFeatures): number => log.zScores[TIME];
  const paces = Float64Array.from(timed, pace).sort();
  const quantile = (share: number): number => paces[Math.round(share * (paces.length - 1))] ?? Number.NaN;
  const meanPace = meanOver(timed, pace);
  const timingOf = (log: ItemFeatures): ItemTiming => items[log.item].timing as ItemTiming;
  const paceVariance = meanOver(timed, (log) => (pace(log) - meanPace) ** 2);
  const meanIntensity = meanOver(timed, (log) => timingOf(log).intensity);
  const demand = (log: ItemFeatures): number => timingOf(log).intensity - meanIntensity;
  // The posterior mean of speed: Σ precision × (intensity − ln time) / (Σ precision + 1 / variance of speed).
  const speed =
    total(timed, (log) => (timingOf(log).intensity - Math.log1p(log.seconds)) / timingOf(log).noiseVariance) /
    (total(timed, (log) => 1 / timingOf(log).noiseVariance) + 1 / speedVariance);
  const seconds = timed.length > 0 ? total(timed, (log) => log.seconds) : Number.NaN;
  return [
    Math.log1p(logs.length),
    Math.log1p(total(logs, (log) => log.tokens.length)),
    Math.log1p(seconds),
    Math.log1p(seconds / timed.length),
    Math.log1p(seconds) - Math.log1p(total(timed, (log) => timingOf(log).meanSeconds)),
    timed.length > 0 ? speed : Number.NaN,
    -meanOver(timed.slice(-RECENT_ITEMS), pace),
    Math.sqrt(paceVariance),
    quantile(0),
    quantile(0.25),
    quantile(0.5),
    quantile(1),
    meanOver(timed, (log) => Number(log.seconds < timingOf(log).secondsCuts[1])),
    meanOver(timed, (log) => Number(log.seconds < timingOf(log).secondsCuts[0])),
    meanOver(timed, (log) => Number(log.rapid)),
    meanOver(timed, (log) => Math.max(0, -pace(log))),
    // How many of the student's own SDs lie between their usual pace and the 5th percentile.
    (meanPace + Z_90) /
      Math.sqrt((paceVariance * timed.length + USUAL_PACE_VARIANCE * PRIOR_ITEMS) / (timed.length + PRIOR_ITEMS)),
    // The slope of their times on the items' usual times, less 1: a disengaged student gives every item the same time.
    total(timed, (log) => demand(log) * (Math.log1p(log.seconds) - timingOf(log).intensity)) /
      (total(timed, (log) => demand(log) ** 2) + 0.5),
    ...[ACTIONS, VISITS, ANSWER_CHANGES, TOOL_ACTIONS].map((feature) => meanOver(logs, (log) => log.zScores[feature])),
  ];
}
