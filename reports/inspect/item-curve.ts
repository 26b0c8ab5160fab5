/**
 * An item's curve, under what students earned. A bank has thousands of these, so the markup is written directly: Plot's
 * axes would make each several times as large and as slow.
 */
import { range } from "d3-array";
import type { AbilityDistribution, IrtItem } from "../../core/marks/model.ts";
import { clamp, Z_90 } from "../../core/maths.ts";
import type { AbilityBands } from "../../core/observed.ts";
import { type Html, html } from "../page/html.ts";
import { expectedShare } from "./item-facts.ts";
import { share, signed } from "./wording.ts";

const FRAME = { width: 300, height: 178, left: 38, right: 294, top: 8, bottom: 142 };
const HALF_WIDTH_IN_SDS = 2.5;
const CURVE_STEPS = 20;

const x = (z: number): number =>
  Math.round(FRAME.left + (FRAME.right - FRAME.left) * clamp((z / HALF_WIDTH_IN_SDS + 1) / 2, 0, 1));
const y = (earned: number): string => (FRAME.bottom - (FRAME.bottom - FRAME.top) * clamp(earned, 0, 1)).toFixed(1);

/** Every curve has the same axes, so the page holds them once. */
export function curveAxes({ mean, sd }: AbilityDistribution): Html {
  const { left, right, bottom, height } = FRAME;
  const levels = [0, 0.5, 1].map(
    (level) =>
      html`<path d="M${left} ${y(level)}H${right}"/><text x="${left - 5}" y="${y(level)}" dy="4" text-anchor="end">${share(level)}</text>`,
  );
  const ticks = range(-2, 3).map((z) => html`<text x="${x(z)}" y="${bottom + 15}">${signed(mean + sd * z, 1)}</text>`);
  return html`<svg class="wk-unseen" aria-hidden="true"><defs><g id="curve-axes" text-anchor="middle">${levels}${ticks}<text x="${x(0)}" y="${height - 4}">Ability, weaker to stronger</text></g></defs></svg>`;
}

export function itemCurve(curve: IrtItem, bands: AbilityBands | undefined, { mean, sd }: AbilityDistribution): Html {
  const at = (z: number): number => expectedShare(curve, mean + sd * z);
  const line = range(CURVE_STEPS + 1).map((step) => {
    const z = HALF_WIDTH_IN_SDS * ((2 * step) / CURVE_STEPS - 1);
    return `${x(z)},${y(at(z))}`;
  });
  const places = bands?.ability.map((theta) => x((theta - mean) / sd)) ?? [];
  const edge = (side: number): string[] =>
    bands?.expected.map((expected, band) => `${places[band]},${y(expected + side * Z_90 * bands.se[band])}`) ?? [];
  // A round cap on a line of no length is a dot, and one element draws them all.
  const dots = bands?.earned.map((earned, band) => `M${places[band]} ${y(earned)}h0`).join("");
  const description = bands
    ? `From the weakest students to the strongest, the marks earned were ${bands.earned.map(share).join(", ")}. The model expects ${bands.expected.map(share).join(", ")}.`
    : `The model expects weak students to earn ${share(at(-1))} of the marks, average students ${share(at(0))} and strong students ${share(at(1))}.`;
  return html`<svg class="curve" viewBox="0 0 ${FRAME.width} ${FRAME.height}" role="img" aria-label="${description}"><use href="#curve-axes"/>${
    bands && html`<polygon points="${[...edge(1), ...edge(-1).reverse()].join(" ")}"/>`
  }<polyline points="${line.join(" ")}"/>${dots && html`<path d="${dots}"/>`}</svg>`;
}
