/** Learns the feature layout from training attempts alone: vocabulary, usual times, pairs of actions, and scales. */
import { ascending, deviation, greatest, mean, median, quantileSorted, variance } from "d3-array";
import type { ActionKinds } from "../../core/actions.ts";
import type { Attempt } from "../../core/attempt.ts";
import { InputError } from "../../core/errors.ts";
import { compressCovariate, extractFeatures } from "../../core/logs/attempt-features.ts";
import { itemFeatures, testFeatures, toolSeconds } from "../../core/logs/expert-features.ts";
import { FEATURE_NAMES } from "../../core/logs/feature-names.ts";
import { type Ignored, withoutIgnored } from "../../core/logs/ignored.ts";
import { type ItemLog, isAnswer, splitByItem } from "../../core/logs/item-logs.ts";
import { type FeatureIndex, type FeatureLayout, indexLayout, type MeanAndSd } from "../../core/logs/layout.ts";
import { meanSecondsByType } from "../../core/logs/steps.ts";
import { ownValue } from "../../core/own-value.ts";
import { toFiveFigures } from "../manifest-numbers.ts";
import { findVisitEdges } from "./visit-edges.ts";
import { fitVocabulary, MIN_STUDENTS_SHARING } from "./vocabulary.ts";

const MIN_PAIR_STUDENTS = 8;
const NEARLY_ALL = 0.95;
const ANSWERED_BY = ["answer", "work"] as const;
/** The commonest pairs are kept: so many in all or, where that is more, for each item. */
const MAX_PAIRS = { all: 12_000, anItem: 20 };
const MAX_COVARIATES = 500;
/** Enough attempts to settle a mean and a percentile. */
const SCALE_SAMPLE = 5000;

export function fitLayout(given: readonly Attempt[], ignored?: Ignored, actionKinds?: ActionKinds): FeatureIndex {
  const attempts = given.map((attempt) => withoutIgnored(attempt, ignored));
  const layout: FeatureLayout = {
    features: FEATURE_NAMES,
    ignored,
    actionKinds,
    visitEdges: findVisitEdges(attempts, { actionKinds }),
    ...fitVocabulary(attempts),
    pairs: [],
    covariates: fitCovariates(attempts),
    testScales: [],
    speedVariance: 0,
    usualItems: 1,
  };
  // Tokens are settled now. The rest is filled in an order such that each part needs only those before it.
  const index = indexLayout(layout);
  const sample = everyNth(attempts, Math.ceil(attempts.length / (SCALE_SAMPLE * rarity(layout, attempts))));
  const split = (): ItemLog[][] => sample.map((attempt) => splitByItem(index, attempt));
  fitUsualActions(index, sample);
  fitTiming(index, split());
  const logs = split().filter(({ length }) => length > 0);
  layout.usualItems = median(logs, (own) => own.length) ?? 1;
  layout.pairs = commonPairs(index, logs.flat());
  const byItem = Map.groupBy(logs.flat(), (log) => log.item);
  layout.items.forEach((item, place) => {
    item.scales = scalesOf(
      FEATURE_NAMES.item.length,
      (byItem.get(place) ?? []).map((log) => itemFeatures(index, log)),
    );
  });
  const summaries = everyNth(sample, Math.floor(sample.length / SCALE_SAMPLE) || 1).map((attempt) =>
    testFeatures(index, extractFeatures(index, attempt).logs),
  );
  layout.testScales = scalesOf(FEATURE_NAMES.test.length, summaries);
  return indexLayout(layout);
}

const everyNth = <T>(all: readonly T[], n: number): T[] => all.filter((_, place) => place % n === 0);

/** How many attempts it takes to meet the least visited item once. */
function rarity({ items }: FeatureLayout, attempts: readonly Attempt[]): number {
  return Math.max(1, ...items.map(({ visitors }) => attempts.length / visitors));
}

function fitCovariates(attempts: readonly Attempt[]): FeatureLayout["covariates"] {
  const names = new Set<string>();
  for (const { covariates } of attempts) for (const name of Object.keys(covariates ?? {})) names.add(name);
  if (names.size > MAX_COVARIATES)
    throw new InputError(`There are ${names.size} covariates; a model takes at most ${MAX_COVARIATES}.`);
  return [...names]
    .sort()
    .map((name) => ({
      name,
      ...scaleOf(attempts.map(({ covariates }) => compressCovariate(ownValue(covariates, name)))),
    }))
    .filter(({ sd }) => sd > 0);
}

/** Learns how each item's log shows an opening and an answer, the latter from the logs that earned marks or, where none did, from all of them. */
function fitUsualActions(index: FeatureIndex, attempts: readonly Attempt[]): void {
  const { items } = index.layout;
  const noLogs = (): Record<"logs" | "answer" | "work", number> => ({ logs: 0, answer: 0, work: 0 });
  const tallies = items.map(() => ({ opened: 0, all: noLogs(), earned: noLogs() }));
  for (const attempt of attempts) {
    for (const { item, tokens } of splitByItem(index, attempt)) {
      const { all, earned } = tallies[item];
      if (tokens.some((token) => index.tokens[token].opensVisit)) tallies[item].opened++;
      for (const tally of (ownValue(attempt.marks, items[item].id) ?? 0) > 0 ? [all, earned] : [all]) {
        tally.logs++;
        for (const by of ANSWERED_BY) if (tokens.some((token) => isAnswer(index, token, "", by))) tally[by]++;
      }
    }
  }
  tallies.forEach(({ opened, all, earned }, item) => {
    if (all.logs === 0) return;
    if (opened >= NEARLY_ALL * all.logs) items[item].opens = true;
    const answered = earned.logs > 0 ? earned : all;
    items[item].answeredBy = ANSWERED_BY.find((by) => answered[by] >= NEARLY_ALL * answered.logs);
  });
}

function fitTiming(index: FeatureIndex, attempts: readonly ItemLog[][]): void {
  const { layout } = index;
  const timed = attempts.map((logs) => logs.filter((log) => log.seconds >= 0));
  const byItem = Map.groupBy(timed.flat(), (log) => log.item);
  const intensities = layout.items.map(
    (_, item) => mean(byItem.get(item) ?? [], (log) => Math.log1p(log.seconds)) ?? 0,
  );
  const quickness = (log: ItemLog): number => intensities[log.item] - Math.log1p(log.seconds);
  const speeds = timed.map((logs) => mean(logs, quickness) ?? Number.NaN);
  const speedOf = new Map(timed.flatMap((logs, attempt) => logs.map((log) => [log, speeds[attempt]] as const)));
  const typeSeconds = attempts.map((logs) => meanSecondsByType(index, logs));
  const types = new Set(layout.items.map(({ type }) => type));
  const typeCuts = new Map(
    Array.from(types, (type) => [type, cutsOf(typeSeconds.flatMap((own) => own.get(type) ?? []))]),
  );
  for (const [item, logs] of byItem) {
    const seconds = logs.map((log) => log.seconds);
    if (logs.length < MIN_STUDENTS_SHARING || !((greatest(seconds) ?? 0) > 0)) continue;
    // A test left open overnight must not turn everyone else's answers into rapid guesses.
    const ceiling = cutsOf(seconds)[4] * 3 || Number.POSITIVE_INFINITY;
    layout.items[item].timing = {
      meanSeconds: toFiveFigures(mean(seconds, (value) => Math.min(value, ceiling)) ?? 0),
      intensity: toFiveFigures(intensities[item]),
      noiseVariance: toFiveFigures(
        Math.max(0.02, variance(logs, (log) => quickness(log) - (speedOf.get(log) ?? 0)) ?? 0),
      ),
      secondsCuts: cutsOf(seconds),
      toolSecondsCuts: cutsOf(logs.map((log) => toolSeconds(index, log))),
      typeSecondsCuts: typeCuts.get(layout.items[item].type) ?? [],
    };
    layout.speedVariance ||= toFiveFigures(Math.max(0.01, variance(speeds) ?? 0));
  }
}

function commonPairs({ tokens, layout }: FeatureIndex, logs: readonly ItemLog[]): number[] {
  const students = new Map<number, number>();
  for (const log of logs) {
    const pairs = new Set(log.tokens.slice(1).map((token, k) => log.tokens[k] * tokens.length + token));
    for (const pair of pairs) students.set(pair, (students.get(pair) ?? 0) + 1);
  }
  const common = [...students]
    .filter(([, count]) => count >= MIN_PAIR_STUDENTS)
    .sort((a, b) => b[1] - a[1] || a[0] - b[0]);
  return common
    .slice(0, Math.max(MAX_PAIRS.all, MAX_PAIRS.anItem * layout.items.length))
    .map(([pair]) => pair)
    .sort(ascending);
}

function cutsOf(values: readonly number[]): number[] {
  const sorted = values.toSorted(ascending);
  return [0.05, 0.25, 0.5, 0.75, 0.95].map((share) => toFiveFigures(quantileSorted(sorted, share) ?? 0));
}

const scalesOf = (width: number, rows: readonly number[][]): MeanAndSd[] =>
  Array.from({ length: width }, (_, column) => scaleOf(rows.map((row) => row[column])));

function scaleOf(values: readonly number[]): MeanAndSd {
  const centre = mean(values) ?? 0;
  const sd = deviation(values) ?? 0;
  // Rounding error alone must not pass for variation.
  return { mean: Number(centre.toPrecision(9)), sd: sd > 1e-6 * Math.max(1, Math.abs(centre)) ? toFiveFigures(sd) : 0 };
}
