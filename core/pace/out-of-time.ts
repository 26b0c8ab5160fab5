/**
 * The chance that a student's remaining items take longer than they have left.
 *
 * Given speed, the sum of the items' log-normal times is taken as log-normal with the same mean and variance (Fenton 1960).
 * Speed multiplies the sum, so its posterior variance adds to that of the logarithm.
 */
import { sigmoid } from "../maths.ts";
import type { Norms, TimeNorm } from "./norms.ts";
import type { ItemsAhead } from "./progress.ts";
import { type Speed, timeNormOr } from "./speed.ts";

/** ln(seconds still needed) is normal with this mean and SD. */
export interface TimeNeeded {
  logSeconds: number;
  sd: number;
}

/** The log-odds of running out are `intercept + slope × shortfall`. */
export interface TimeCalibration {
  intercept: number;
  slope: number;
}

/** Φ(z) is within 0.01 of the logistic function of 1.7 z, whose heavier tails suit real times. */
export const AT_OWN_PACE: TimeCalibration = { intercept: 0, slope: 1.7 };
/** Speed drifts in the course of a test, by about this SD between what is done and what is ahead. */
const DRIFT_SD = 0.1;

/** `ahead` must hold an item. The `quiet` seconds since the last event were spent on the first. */
export function timeNeeded(
  ahead: ItemsAhead,
  speed: Speed,
  timeAllowance: number,
  norms: Norms,
  quiet: number,
): TimeNeeded {
  const scale = timeAllowance * Math.exp(-speed.mean);
  let mean = 0;
  let variance = 0;
  const add = ({ intensity, noiseVariance, fixed }: TimeNorm, count: number, spent: number): void => {
    const whole = (fixed ? 1 : scale) * Math.exp(intensity + noiseVariance / 2);
    const sd = whole * Math.sqrt(Math.expm1(noiseVariance));
    // A log-normal time that has passed its mean has about one SD still to run.
    const part = Math.min(1, spent / whole);
    mean += count * Math.hypot(whole * (1 - part), sd * part);
    variance += count * sd ** 2;
  };
  const [first = { time: undefined, spent: 0 }, ...rest] = ahead.known;
  add(timeNormOr(first.time, norms), 1, first.spent + quiet);
  for (const { time, spent } of rest) add(timeNormOr(time, norms), 1, spent);
  add(timeNormOr(undefined, norms), ahead.others - Number(ahead.known.length === 0), 0);
  const logVariance = Math.log1p(variance / mean ** 2);
  return { logSeconds: Math.log(mean) - logVariance / 2, sd: Math.sqrt(logVariance + speed.variance + DRIFT_SD ** 2) };
}

/** By how many SDs the time needed is over the time left. */
export const shortfall = ({ logSeconds, sd }: TimeNeeded, secondsLeft: number): number =>
  (logSeconds - Math.log(secondsLeft)) / sd;

export function chanceOfRunningOut(
  needed: TimeNeeded,
  secondsLeft: number,
  { intercept, slope }: TimeCalibration,
): number {
  return secondsLeft > 0 ? sigmoid(intercept + slope * shortfall(needed, secondsLeft)) : 1;
}
