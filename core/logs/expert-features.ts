/**
 * The expert features of an item and of a test, before standardising, in the order of FEATURE_NAMES. Counts and times are ln(1 + x), and what cannot
 * be measured is NaN. The count of each action and the time spent after it are features of tokens: see sparse-features.ts.
 */
import { logSeconds, sortedNumbers, Z_90 } from "../maths.ts";
import { FEATURE_NAMES } from "./feature-names.ts";
import type { ItemLog } from "./item-logs.ts";
import type { FeatureIndex, ItemTiming } from "./layout.ts";

const TIME = FEATURE_NAMES.item.indexOf("time");
/** The item features whose mean is a feature of the test. */
const AGAINST_THE_USUAL = (["actions", "visits", "answer changes", "tool actions"] as const).map((name) =>
  FEATURE_NAMES.item.indexOf(name),
);
const RECENT_ITEMS = 5;
/** A student's own variance of pace is shrunk towards the usual one, which counts as so many items. */
const USUAL_PACE_VARIANCE = 0.7;
const PRIOR_ITEMS = 8;

const LOG_OF_COUNT = Float64Array.from({ length: 256 }, (_, count) => Math.log1p(count));
const logCount = (count: number): number => (count < LOG_OF_COUNT.length ? LOG_OF_COUNT[count] : Math.log1p(count));

/** A log with its expert features as z-scores. */
export type ItemFeatures = ItemLog;

export function toolSeconds({ tokens }: FeatureIndex, log: ItemLog): number {
  let total = Number.isNaN(log.seconds) ? Number.NaN : 0;
  for (let k = 1; k < log.tokens.length; k++) if (tokens[log.tokens[k - 1]].kind === "tool") total += log.gaps[k] || 0;
  return total;
}

/** A `Set` for each log would cost as much as all its other features. */
function distinctCount({ tallies }: FeatureIndex, tokens: readonly number[]): number {
  const pass = ++tallies.passes;
  let count = 0;
  for (let k = 0; k < tokens.length; k++) {
    const token = tokens[k];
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
    last = logSeconds(log.gaps[k]);
    if (pauses++ === 0) first = longest = last;
    longest = Math.max(longest, last);
    sum += last;
    squares += last * last;
  }
  const spread = Math.sqrt(Math.max(0, squares / pauses - (sum / pauses) ** 2));
  return [
    logSeconds(log.seconds),
    logCount(log.tokens.length),
    logCount(distinctCount(index, log.tokens)),
    first,
    last,
    sum / pauses,
    spread,
    longest,
    Number(log.rapid),
    logCount(log.visits),
    logCount(Math.max(0, changes)),
    logCount(repeats),
    logCount(onItem),
    logCount(onTools),
    logCount(log.tokens.length - onItem - onTools),
    logSeconds(toolSeconds(index, log)),
  ];
}

/** Pace is an item's time as a z-score. It is read from finished items only: an open one's time is still growing. */
export function testFeatures(index: FeatureIndex, logs: readonly ItemFeatures[]): number[] {
  const { items, speedVariance } = index.layout;
  const paces: number[] = [];
  const usualSums = [0, 0, 0, 0];
  let actions = 0;
  let seconds = 0;
  let usualSeconds = 0;
  let intensities = 0;
  let precision = 0;
  let weightedSpeeds = 0;
  let fast = 0;
  let veryFast = 0;
  let rapid = 0;
  let depth = 0;
  const timingOf = (log: ItemFeatures): ItemTiming | undefined =>
    !log.open && Number.isFinite(log.zScores[TIME]) ? items[log.item].timing : undefined;
  for (const log of logs) {
    actions += log.tokens.length;
    for (let k = 0; k < AGAINST_THE_USUAL.length; k++) usualSums[k] += log.zScores[AGAINST_THE_USUAL[k]] || 0;
    const timing = timingOf(log);
    if (!timing) continue;
    paces.push(log.zScores[TIME]);
    seconds += log.seconds;
    usualSeconds += timing.meanSeconds;
    intensities += timing.intensity;
    precision += 1 / timing.noiseVariance;
    weightedSpeeds += (timing.intensity - logSeconds(log.seconds)) / timing.noiseVariance || 0;
    if (log.seconds < timing.secondsCuts[1]) fast++;
    if (log.seconds < timing.secondsCuts[0]) veryFast++;
    if (log.rapid) rapid++;
    depth += Math.max(0, -log.zScores[TIME]);
  }
  const count = paces.length;
  let demandByTime = 0;
  let squaredDemand = 0;
  for (const log of logs) {
    const intensity = timingOf(log)?.intensity;
    if (intensity === undefined) continue;
    const demand = intensity - intensities / count;
    demandByTime += demand * (logSeconds(log.seconds) - intensity);
    squaredDemand += demand ** 2;
  }
  const meanOf = (values: number[]): number => values.reduce((total, value) => total + value, 0) / values.length;
  const meanPace = meanOf(paces);
  const recentPace = meanOf(paces.slice(-RECENT_ITEMS));
  const paceVariance = paces.reduce((total, pace) => total + (pace - meanPace) ** 2, 0) / count;
  sortedNumbers(paces);
  const quantile = (share: number): number => (count > 0 ? paces[Math.round(share * (count - 1))] : Number.NaN);
  if (count === 0) seconds = Number.NaN;
  return [
    Math.log1p(logs.length),
    Math.log1p(actions),
    logSeconds(seconds),
    logSeconds(seconds / count),
    logSeconds(seconds) - logSeconds(usualSeconds),
    // The posterior mean of speed: Σ precision × (intensity − ln time) / (Σ precision + 1 / variance of speed).
    count > 0 ? weightedSpeeds / (precision + 1 / speedVariance) : Number.NaN,
    -recentPace,
    Math.sqrt(paceVariance),
    quantile(0),
    quantile(0.25),
    quantile(0.5),
    quantile(1),
    fast / count,
    veryFast / count,
    rapid / count,
    depth / count,
    // How many of the student's own SDs lie between their usual pace and the 5th percentile.
    (meanPace + Z_90) / Math.sqrt((paceVariance * count + USUAL_PACE_VARIANCE * PRIOR_ITEMS) / (count + PRIOR_ITEMS)),
    // The slope of their times on the items' usual times, less 1: a disengaged student gives every item the same time.
    demandByTime / (squaredDemand + 0.5),
    ...usualSums.map((total) => total / logs.length),
  ];
}
