/**
 * Ability in a teacher's terms. Theta is standard normal among the students that the model's scale was set on, so Φ(theta)
 * is the share of them that this student is ahead of. Every verdict is of the whole 90% interval, never of its middle.
 */
import { html, svg, type TemplateResult } from "lit";
import { errorFunction } from "simple-statistics";
import type { AbilityEstimate } from "../../core/estimate.ts";
import type { LiveWords } from "./wording.ts";

export type Verdict = "above" | "atLeast" | "around" | "atMost" | "below" | "unclear";

/** The quartiles. "Average" means the middle half, which lies between them. */
const MIDDLE = 0.674;

/** From 1 to 99: an estimate is never a certainty. */
export const percentileOf = (theta: number): number =>
  Math.min(99, Math.max(1, 50 + 50 * errorFunction(theta / Math.SQRT2)));

export function verdictOf([low, high]: [number, number]): Verdict {
  if (low > 0) return "above";
  if (high < 0) return "below";
  if (low < -MIDDLE) return high > MIDDLE ? "unclear" : "atMost";
  return high > MIDDLE ? "atLeast" : "around";
}

/** A headline, and the range behind it where the evidence allows one. */
export function wordAbility(ability: AbilityEstimate, words: LiveWords): { headline: string; range?: string } {
  const { estimate, interval, scale, thin } = ability;
  if (thin) return { headline: words["ability.thin"] };
  if (scale === "outcome") {
    const [low, high] = interval;
    return { headline: words["ability.score"]({ estimate }), range: words["ability.scoreRange"]({ low, high }) };
  }
  const [low, high] = interval.map((end) => Math.round(percentileOf(end)));
  return { headline: words[`ability.${verdictOf(interval)}`], range: words["ability.range"]({ low, high }) };
}

/** The interval on a line from the weakest past student to the strongest. */
export function abilityBar({ interval, estimate, scale, thin }: AbilityEstimate): TemplateResult | undefined {
  if (thin || scale !== "theta") return undefined;
  const at = (theta: number): string => `${percentileOf(theta).toFixed(1)}%`;
  return html`<svg class="range" aria-hidden="true">${svg`<line x2="100%" y1="50%" y2="50%"/><line x1="50%" x2="50%" y2="100%"/>
    <line class="interval" x1=${at(interval[0])} x2=${at(interval[1])} y1="50%" y2="50%"/><circle cx=${at(estimate)} cy="50%" r="4"/>`}</svg>`;
}
