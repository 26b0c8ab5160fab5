/**
 * Holds each item's times against training's, given each student's pace on the anchors, so that a slower cohort changes
 * nothing: the log-normal model of van der Linden (2006), with times winsorised.
 */
import { deviation, mean, median, sum } from "d3-array";
import type { ItemTiming } from "../logs/layout.ts";
import { clamp } from "../maths.ts";
import type { ItemTest } from "./anchors.ts";
import type { CheckedItem, Response } from "./responses.ts";
import { FEWEST_STUDENTS } from "./windows.ts";

export interface TimeShift {
  /** ln of the ratio of the times to those expected. */
  size: number;
  z: number;
  students: number;
}

/** In ln seconds. An item left open over lunch counts as no more than this. */
const LIMIT = 1.5;
/** The trapezium rule over the 5th, 25th, 50th, 75th and 95th percentiles. */
const CUT_WEIGHTS = [0.15, 0.225, 0.25, 0.225, 0.15];
/** How far an unchanged item's ln time differs between cohorts, as SDs: always, and for each SD by which they are stronger. */
const DRIFT = { always: 0.06, perSd: 0.12 };
/** The SD of ln pace between cohorts, which is all there is to go on with no anchor. */
const COHORT_PACE_SD = 0.25;

/** @param abilityOf The mean ability of an item's students, in SDs of the training cohort. */
export function timeTest(
  items: readonly CheckedItem[],
  abilityOf: (item: CheckedItem) => number,
): (anchors: ReadonlySet<CheckedItem>) => ItemTest<TimeShift> {
  const excesses = new Map(items.map((item) => [item, excessesOf(item)]));
  const ownVariances = new Map(items.map((item) => [item, errorVariance(item, abilityOf(item))]));
  return (anchors) => {
    const paces = new Map<number, { total: number; count: number }>();
    for (const item of anchors) {
      for (const [{ attempt }, excess] of excesses.get(item) ?? []) {
        const { total, count } = paces.get(attempt) ?? { total: 0, count: 0 };
        paces.set(attempt, { total: total + excess, count: count + 1 });
      }
    }
    const precisionOf = (item: CheckedItem): number =>
      anchors.has(item) && excesses.get(item)?.size ? 1 / (ownVariances.get(item) as number) : 0;
    const pacePrecision = COHORT_PACE_SD ** -2 + sum(anchors, precisionOf);
    return (item, { responses }) => {
      const residuals = responses.flatMap((response) => {
        const excess = excesses.get(item)?.get(response);
        if (excess === undefined) return [];
        const { total = 0, count = 0 } = paces.get(response.attempt) ?? {};
        const own = Number(anchors.has(item));
        // Where the student has no other item, their pace counts only if nobody has one.
        if (count === own) return precisionOf(item) + COHORT_PACE_SD ** -2 < pacePrecision - 1e-6 ? [] : excess;
        return excess - (total - own * excess) / (count - own);
      });
      if (residuals.length < FEWEST_STUDENTS) return undefined;
      const size = mean(residuals) as number;
      const variance =
        (deviation(residuals) as number) ** 2 / residuals.length +
        (ownVariances.get(item) as number) +
        1 / (pacePrecision - precisionOf(item));
      return { size, z: size / Math.sqrt(variance), students: residuals.length };
    };
  };
}

const logCuts = ({ secondsCuts }: ItemTiming): number[] => secondsCuts.map(Math.log1p);

/** Each response's ln time over training's mean. A guess says nothing of the item, unless it is right, as after a leak. */
function excessesOf({ logged, responses }: CheckedItem): Map<Response, number> {
  if (!logged?.timing || logged.visitors === 0) return new Map();
  const cuts = logCuts(logged.timing);
  const usual = sum(cuts, (cut, at) => CUT_WEIGHTS[at] * clamp(cut, cuts[2] - LIMIT, cuts[2] + LIMIT));
  const timed = responses.filter(({ log, mark = 0 }) => log && log.seconds >= 0 && (log.isEarnest || mark > 0));
  const values = timed.map(({ log }) => Math.log1p(log?.seconds as number));
  const middle = median(values) ?? 0;
  return new Map(timed.map((response, at) => [response, clamp(values[at], middle - LIMIT, middle + LIMIT) - usual]));
}

/** Of an unchanged item's mean excess: from training's sample, and from the difference between cohorts. */
function errorVariance({ logged }: CheckedItem, ability: number): number {
  if (!logged?.timing) return Number.POSITIVE_INFINITY;
  const cuts = logCuts(logged.timing);
  // A normal's quartiles are 1.35 SDs apart, and its 5th and 95th percentiles 3.29.
  const sd = Math.max((cuts[3] - cuts[1]) / 1.35, Math.min(cuts[4] - cuts[0], 2 * LIMIT) / 3.29);
  // Times that vary more between students also vary more between cohorts.
  const drift = (DRIFT.always ** 2 + (DRIFT.perSd * ability) ** 2) * Math.max(1, sd / 0.5) ** 2;
  return sd ** 2 / Math.max(1, logged.visitors) + drift;
}
