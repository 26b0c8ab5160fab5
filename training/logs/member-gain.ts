/** Whether costly members earn their place: what a blend gains by them on held-out students. */
import { sum } from "d3-array";
import type { BlendExample } from "./blend-loss.ts";
import { exampleLosses, fitBlend } from "./fit-blend.ts";

/**
 * In log likelihood for each example: over all finished rows, or over one part, which is the unfinished rows or one head's.
 * A part is one test of many and a share of the use, so it needs more.
 */
const LEAST_GAIN = { overall: { gain: 0.0015, standardErrors: 1.5 }, part: { gain: 0.02, standardErrors: 3.5 } };

/** One head has one row for each student, which seldom proves anything. There it is enough that the gain could well be this. */
const POSSIBLE_GAIN = { gain: 0.004, standardErrors: 1 };

export interface JudgedExample extends BlendExample {
  finished: boolean;
}

/**
 * Whether a blend of all the `signals` is enough better than one of the `cheap` ones. `outputs` is as for `fitBlend`.
 *
 * @param needsProof Set where the members cost too much to have the benefit of any doubt.
 */
export function earnsItsCost(
  examples: readonly JudgedExample[],
  outputs: readonly number[],
  { signals, cheap }: Record<"signals" | "cheap", string[]>,
  needsProof: boolean,
): boolean {
  const [withAll, withCheap] = [signals, cheap].map((own) =>
    exampleLosses(fitBlend(examples, own, outputs, 1 / own.length), examples),
  );
  const gains = examples.map((example, k) => ({ ...example, gain: withCheap[k] - withAll[k] }));
  const meanOf = (some: typeof gains): { mean: number; se: number } => {
    const total = sum(some, ({ weight }) => weight);
    const mean = sum(some, ({ weight, gain }) => weight * gain) / total;
    return { mean, se: Math.sqrt(sum(some, ({ weight, gain }) => (weight * (gain - mean)) ** 2)) / total };
  };
  const isClear = (some: typeof gains, least: typeof POSSIBLE_GAIN): boolean => {
    const { mean, se } = meanOf(some);
    return mean > Math.max(least.gain, least.standardErrors * se);
  };
  const finished = gains.filter((own) => own.finished);
  const { mean, se } = meanOf(finished);
  if (!needsProof && outputs.length === 1 && mean + POSSIBLE_GAIN.standardErrors * se > POSSIBLE_GAIN.gain) return true;
  const parts = [gains.filter((own) => !own.finished), ...Map.groupBy(finished, ({ input }) => input.head).values()];
  return isClear(finished, LEAST_GAIN.overall) || parts.some((part) => isClear(part, LEAST_GAIN.part));
}
