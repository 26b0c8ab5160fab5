/**
 * One indicator over a student's items, with the student's own trait integrated out, so that thirty slow items are one
 * slow student. It is van der Linden's (2007) hierarchical model, with theta's loading free for each item and mark.
 *
 * With r = x − intercept − mark · u, c = theta + interaction · u, f = trait, and sums over items weighted by 1 / variance:
 *
 *   η | z ~ Normal((Σ f r − z Σ f c) / P, 1 / P),   P = 1 + Σ f²
 *   ln p(x | z) = z (Σ c r − Σ f r Σ f c / P) − ½ z² (Σ c² − (Σ f c)² / P) + constant
 */
import { clamp, sortedNumbers } from "../maths.ts";
import type { IndicatorItem, IndicatorScale } from "./model.ts";

/** One item's indicator, in SDs, beside the share of its marks less ½. */
export interface IndicatorValue {
  parameters: IndicatorItem;
  x: number;
  u: number;
}

export interface TraitPosterior {
  /** The trait's mean is `mean + slope · z`. */
  mean: number;
  slope: number;
  variance: number;
  /** ln p(x | z) = `linear · z − ½ quadratic · z²`. */
  linear: number;
  quadratic: number;
}

/** In SDs. Past these, an item left open over lunch or a student unlike any in training would decide the estimate. */
const ITEM_LIMIT = 3;
const STUDENT_LIMIT = 2.5;

/**
 * A student's values in SDs, winsorised twice: each about the student's median, and that median about the cohort's.
 * NaN stays NaN. `excess` is what the second took off.
 */
export function standardiseIndicator(raw: readonly number[], scale: IndicatorScale): { xs: number[]; excess: number } {
  const { sd, betweenStudents, withinStudents } = scale;
  const known = sortedNumbers(raw.filter((value) => Number.isFinite(value)));
  const median = known.length > 0 ? (known[(known.length - 1) >> 1] + known[known.length >> 1]) / 2 : 0;
  const centre = median / sd;
  const studentLimit = STUDENT_LIMIT * Math.sqrt(betweenStudents ** 2 + withinStudents ** 2 / (known.length || 1));
  const itemLimit = ITEM_LIMIT * withinStudents;
  const bounded = clamp(centre, -studentLimit, studentLimit);
  return {
    xs: raw.map((value) => bounded + clamp(value / sd - centre, -itemLimit, itemLimit)),
    excess: centre - bounded,
  };
}

export function integrateTrait(values: readonly (IndicatorValue | undefined)[]): TraitPosterior {
  let ff = 1;
  let fr = 0;
  let fc = 0;
  let cr = 0;
  let cc = 0;
  for (const value of values) {
    if (!value) continue;
    const { parameters, x, u } = value;
    const { intercept, mark, theta, interaction, trait: f, variance } = parameters;
    const r = x - intercept - mark * u;
    const c = theta + interaction * u;
    ff += (f * f) / variance;
    fr += (f * r) / variance;
    fc += (f * c) / variance;
    cr += (c * r) / variance;
    cc += (c * c) / variance;
  }
  return {
    mean: fr / ff,
    slope: -fc / ff,
    variance: 1 / ff,
    linear: cr - (fr * fc) / ff,
    quadratic: cc - (fc * fc) / ff,
  };
}
