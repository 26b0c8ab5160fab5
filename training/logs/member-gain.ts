/** Whether costly members earn their place: what a blend gains by them on held-out students. */
import { sum } from "d3-array";
import type { BlendExample } from "./blend-loss.ts";
import { exampleLosses, fitBlend } from "./fit-blend.ts";

/**
 * In log likelihood for each example: over all finished rows, or over one part, which is the unfinished rows or one head's.
 * A part is one test of many and a share of the use, so it needs more.
 */
const LEAST_GAIN = { overall: { gain: 0.0015, standardErrors: 1.5 }, part: { gain: 0.02, standardErrors: 3.5 } };

/**
 * A target with one head has one row for each student, which is too few to show the small gain that a blend has from each
 * further member. So its members are judged only where there are so many logs that they cost much.
 */
export const isJudged = (headCount: number, hasManyLogs: boolean): boolean => headCount > 1 || hasManyLogs;

export interface JudgedExample extends BlendExample {
  finished: boolean;
}

/** Whether a blend of all the `signals` is clearly better than one of the `cheap` ones. `outputs` is as for `fitBlend`. */
export function gainsClearly(
  examples: readonly JudgedExample[],
  outputs: readonly number[],
  signals: string[],
  cheap: string[],
): boolean {
  const [withAll, withCheap] = [signals, cheap].map((own) =>
    exampleLosses(fitBlend(examples, own, outputs, 1 / own.length), examples),
  );
  const gains = examples.map((example, k) => ({ ...example, gain: withCheap[k] - withAll[k] }));
  const isClear = (some: typeof gains, least: { gain: number; standardErrors: number }): boolean => {
    const total = sum(some, ({ weight }) => weight);
    const mean = sum(some, ({ weight, gain }) => weight * gain) / total;
    const se = Math.sqrt(sum(some, ({ weight, gain }) => (weight * (gain - mean)) ** 2)) / total;
    return mean > Math.max(least.gain, least.standardErrors * se);
  };
  const finished = gains.filter((own) => own.finished);
  const parts = [gains.filter((own) => !own.finished), ...Map.groupBy(finished, ({ input }) => input.head).values()];
  return isClear(finished, LEAST_GAIN.overall) || parts.some((part) => isClear(part, LEAST_GAIN.part));
}
