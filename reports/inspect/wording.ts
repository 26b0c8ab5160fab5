import { SMALLEST_CELL } from "../../core/observed.ts";
import { counted, decimal, formatNumber, percent } from "../../core/text.ts";

/** A card's figure may be absent, or null where the data could not give it. */
export const figure = (value: number | null | undefined, places = 2): string =>
  decimal(value ?? null, places).replace("-", "−");

export function signed(value: number | null | undefined, places = 2): string {
  const text = figure(value, places);
  return Number(text) > 0 ? `+${text}` : text;
}

/** A share that is not 0 never reads as 0%. */
export const share = (value: number | null | undefined): string =>
  value && value > 0 && value < 0.005 ? "<1%" : percent(value ?? null);

export const points = (gap: number): string => counted(Math.round(100 * Math.abs(gap)), "percentage point");

/** "45 s", "1 min 20 s" or "14 min", with spaces that do not break. */
export function duration(seconds: number): string {
  const whole = Math.round(seconds);
  if (whole < 60) return `${decimal(seconds, seconds < 3 ? 1 : 0)}\u00a0s`;
  if (whole >= 600 || whole % 60 === 0) return `${formatNumber(Math.round(whole / 60))}\u00a0min`;
  return `${Math.floor(whole / 60)}\u00a0min\u00a0${whole % 60}\u00a0s`;
}

export const FEW = `under ${SMALLEST_CELL} students`;

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
