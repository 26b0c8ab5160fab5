/**
 * A change that began part-way through is diluted by the students who came before it. So each item is tested on all of its
 * students, and then on the latest half, quarter and so on. Bonferroni's rule shares the false-alarm rate among them.
 */
import { probit } from "simple-statistics";
import type { Among } from "../messages/check.ts";
import type { Response } from "./responses.ts";

export interface Window {
  responses: readonly Response[];
  /** The place of the first among all the item's. */
  start: number;
  /** The |z| from which a test on it is significant. */
  critical: number;
  /** For a message about `count` of its students. */
  among(count: number): Among;
}

/** No item is judged on fewer students. */
export const FEWEST_STUDENTS = 10;
const SMALLEST_PART = 25;
const SHARE_FOR_ALL = 0.8;
const CLASS_SIZE = 28;

/** How much of the variance between single classes is left in the mean of so many students. */
export const oneClassShare = (students: number): number => Math.min(1, CLASS_SIZE / students);

/** Longest first. `rate` is the two-sided chance of a false alarm that one test may have, over all of them. */
export function windowsOf(responses: readonly Response[], rate: number): Window[] {
  if (responses.length < FEWEST_STUDENTS) return [];
  const sizes = [responses.length];
  while (sizes[sizes.length - 1] >= 2 * SMALLEST_PART) sizes.push(sizes[sizes.length - 1] >> 1);
  return sizes.map((size, place) => ({
    responses: responses.slice(-size),
    start: responses.length - size,
    critical: -probit((rate * (place === 0 ? SHARE_FOR_ALL : (1 - SHARE_FOR_ALL) / (sizes.length - 1))) / 2),
    among: (students) => (place === 0 ? { students } : { students, latest: true }),
  }));
}
