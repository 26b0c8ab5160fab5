/** A student's speed under the log-normal model: the posterior of a normal mean, from the items that they have done. */
import { clamp } from "../maths.ts";
import type { Norms, TimeNorm } from "./norms.ts";
import { GUESS_SHARE, type ItemProgress } from "./progress.ts";

export interface Speed {
  mean: number;
  variance: number;
  /** How many items it rests on. */
  items: number;
}

/** So that one interruption does not make a slow student. In SDs of an item's time over all students. */
const FURTHEST_Z = 3;

/** With nothing to compare with, every item is taken to be like the student's others: a minute, give or take a great deal. */
const UNKNOWN_ITEM: TimeNorm = { intensity: Math.log(60), noiseVariance: 0.5, pause: Math.log(30), pauseSd: 1 };
const UNKNOWN_SPEED_VARIANCE = 4;

export const timeNormOr = (time: TimeNorm | undefined, norms: Norms): TimeNorm => time ?? norms.anyItem ?? UNKNOWN_ITEM;

/** mean = Σ precision × (intensity − ln time) / (Σ precision + 1 / variance of speed). */
export function speedOf(progress: readonly ItemProgress[], timeAllowance: number, norms: Norms): Speed {
  const priorVariance = norms.anyItem ? norms.speedVariance : UNKNOWN_SPEED_VARIANCE;
  let precision = 1 / priorVariance;
  let total = 0;
  let items = 0;
  for (const { state, seconds, time } of progress) {
    if (state !== "done" || seconds === 0 || time?.fixed) continue;
    const { intensity, noiseVariance } = timeNormOr(time, norms);
    if (time && seconds < GUESS_SHARE * Math.exp(intensity)) continue;
    const furthest = FURTHEST_Z * Math.sqrt(noiseVariance + priorVariance);
    total += clamp(intensity - Math.log(seconds / timeAllowance), -furthest, furthest) / noiseVariance;
    precision += 1 / noiseVariance;
    items++;
  }
  return { mean: total / precision, variance: 1 / precision, items };
}
