/**
 * Predicts, from the earlier part of an attempt, whether the later part will be used well: a multinomial logistic regression
 * on summaries of speed, with too fast and too slow apart (Zehner et al. 2021). Each summary is against the items' own
 * norms, so one set of weights serves any form of a bank.
 */
import { mean, min, sum } from "d3-array";
import type { Attempt } from "../attempt.ts";
import { InputError } from "../errors.ts";
import { clamp, softmaxInPlace, Z_90 } from "../maths.ts";
import type { EfficiencyModel, PaceModel, PacingSplit } from "./model.ts";
import type { Norms } from "./norms.ts";
import { GUESS_SHARE, type ItemProgress, progressOn } from "./progress.ts";
import { speedOf, timeNormOr } from "./speed.ts";
import { summariseWork } from "./work.ts";

/** The place of the first event of the later part, or the number of events where that has not begun. */
export function laterPartStart({ events, items, adaptive }: Attempt, split: PacingSplit, norms: Norms): number {
  const length = (adaptive ? adaptive.maxItems : items?.length) ?? norms.length ?? 0;
  const byBlock = split.source === "blocks";
  const most = byBlock ? split.earlierBlocks : Math.ceil(length / 2);
  const seen = new Set<string>();
  const start = events.findIndex(({ item, block }) => {
    const part = byBlock ? block : item;
    return part !== undefined && seen.add(part).size > most;
  });
  return start < 0 ? events.length : start;
}

/** All that the regression may read. Marks are left out, since they may rest on later work. */
export function earlierProgress(attempt: Attempt, split: PacingSplit, model: PaceModel): ItemProgress[] {
  const events = attempt.events.slice(0, laterPartStart(attempt, split, model));
  const earlier = { ...attempt, events, marks: undefined, choices: undefined, finished: false };
  return progressOn(summariseWork(earlier, model), model);
}

/** Shares and means are shrunk towards 0 as if by so many usual items. */
const PRIOR_ITEMS = 3;
const RECENT_ITEMS = 5;

/** A name keeps its meaning for good, as bundles give their weights by name. */
export function efficiencyFeatures(
  progress: readonly ItemProgress[],
  timeAllowance: number,
  norms: Norms,
): Record<string, number> {
  const done = progress.filter(({ state, seconds }) => state === "done" && seconds > 0);
  // Too fast is judged on the clock, and too slow against the student's allowance.
  const zScores = done.map(({ seconds, time }) => {
    const { intensity, noiseVariance } = timeNormOr(time, norms);
    return clamp((Math.log(seconds) - intensity) / Math.sqrt(noiseVariance + norms.speedVariance), -4, 4);
  });
  const shrunk = (total: number, count = done.length): number => total / (count + PRIOR_ITEMS);
  const speed = speedOf(progress, timeAllowance, norms).mean / Math.sqrt(norms.speedVariance);
  const centre = mean(zScores) ?? 0;
  const recent = zScores.slice(-RECENT_ITEMS);
  const guesses = done.filter(({ seconds, time }) => time && seconds < GUESS_SHARE * Math.exp(time.intensity));
  const skips = progress.filter(({ state }) => state === "skipped");
  return {
    intercept: 1,
    speed,
    slowness: Math.max(0, -speed),
    "extra time": Math.log(timeAllowance) / Math.sqrt(norms.speedVariance),
    "recent time": shrunk(sum(recent), recent.length),
    "shortest time": (min(zScores) ?? 0) + Math.sqrt(Math.log1p(done.length)),
    unevenness: shrunk(sum(zScores, (z) => (z - centre) ** 2 - 0.7)),
    "depth of short times": 3 * shrunk(sum(zScores, (z) => Math.max(0, -z) - 0.4)),
    "very short times": 5 * shrunk(sum(zScores, (z) => Number(z < -Z_90) - 0.05)),
    guesses: 5 * shrunk(guesses.length),
    skips: 5 * shrunk(skips.length, progress.length),
  };
}

/**
 * The chances of efficient, too fast and too slow.
 *
 * @throws InputError where the bundle reads a feature that this release lacks.
 */
export function efficiencyChances(weights: EfficiencyModel["weights"], features: Record<string, number>): number[] {
  const logits = [0, 0, 0];
  for (const [name, [tooFast, tooSlow]] of Object.entries(weights)) {
    if (!Object.hasOwn(features, name))
      throw new InputError(`The model bundle's pacing reads "${name}", which this release lacks. Upgrade workings.`);
    logits[1] += tooFast * features[name];
    logits[2] += tooSlow * features[name];
  }
  softmaxInPlace(logits);
  return logits;
}
