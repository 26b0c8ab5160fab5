/** Estimates as short texts. */
import { decimal, percent } from "workings/reports";

/** "+0.42" */
export function formatSigned(value: number): string {
  const text = decimal(value);
  return Number(text) > 0 ? `+${text}` : text.replace("-", "−");
}

/** From 1% to 99%. An estimate is never a certainty, so it is not rounded to one. */
export const formatChance = (probability: number): string => percent(Math.min(0.99, Math.max(0.01, probability)));
