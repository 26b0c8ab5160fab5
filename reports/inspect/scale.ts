/** Where on the scale the items measure well. */
import { areaY, dot, lineY, ruleY } from "@observablehq/plot";
import { greatest, range, sum } from "d3-array";
import type { Manifest } from "../../core/bundle.ts";
import { itemAt } from "../../core/marks/irt.ts";
import type { MarksModel } from "../../core/marks/model.ts";
import type { ObservedCohort } from "../../core/observed.ts";
import { counted } from "../../core/text.ts";
import { legend, PALETTE } from "../charts/plot.ts";
import { type Content, html } from "../page/html.ts";
import { footnote, type Section, sideBySide } from "../page/page.ts";
import { chart } from "./chart.ts";
import { abilityModel, type ItemFacts } from "./item-facts.ts";
import { figure, signed } from "./wording.ts";

const GREY = "#8b96a280";
/** In SDs from the mean. Nearer than this, the items suit the students. */
const OFF_TARGET = 0.6;

export function scaleSection(manifest: Manifest, items: readonly ItemFacts[]): Section | undefined {
  const model = abilityModel(manifest);
  if (!model) return undefined;
  const { mean, sd } = model.ability;
  return {
    id: "scale",
    heading: "Information along the scale",
    lead: `The more information at an ability, the more precisely students there are measured. The average student is ${manifest.card.students > 0 ? "" : "taken to be "}at ${figure(mean, 1)}, with two thirds within ${figure(sd, 1)} of that.`,
    body: sideBySide(
      informationBlock(model, items, manifest.card.students),
      precisionBlock(manifest.card.observed?.precision),
    ),
  };
}

function informationBlock({ ability }: MarksModel, items: readonly ItemFacts[], cohort: number): Content {
  const inUse = items.flatMap(({ curve, bank, students }) => (curve && !bank?.retired ? { curve, students } : []));
  const curves = inUse.map(({ curve }) => curve);
  // Each item counts by the share of students who had it, so that a bank gives the information of an average form.
  const isWeighed = inUse.some(({ students }) => students > 0);
  const weights = inUse.map(({ students }) => (isWeighed ? Math.min(1, students / cohort) : 1));
  const nodes = range(-3, 3.01, 0.1).map((z) => {
    const theta = ability.mean + ability.sd * z;
    return { z, theta, information: sum(curves, (curve, place) => weights[place] * itemAt(curve, theta).information) };
  });
  const peak = greatest(nodes, ({ information }) => information) as (typeof nodes)[number];
  const length = Math.round(sum(weights));
  const title =
    length < 0.8 * curves.length
      ? `In an average form of ${counted(length, "item")}`
      : `In all ${counted(curves.length, "item")}`;
  const advice =
    Math.abs(peak.z) < OFF_TARGET
      ? "which suits the average student"
      : peak.z < 0
        ? "below most students. Unless a pass mark lies there, write harder items"
        : "above most students. Unless a pass mark lies there, write easier items";
  const finding = `The items measure best at ${signed(peak.theta, 1)}, ${advice}.`;
  const drawn = chart(finding, { label: "Ability" }, { label: "Information", zero: true, nice: true }, [
    areaY(nodes, {
      x: "theta",
      y: ({ z }) => 0.6 * peak.information * Math.exp((-z * z) / 2),
      fill: GREY,
      fillOpacity: 0.5,
    }),
    lineY(nodes, { x: "theta", y: "information", stroke: PALETTE[0], strokeWidth: 2.5 }),
    ruleY([0]),
  ]);
  return html`<h3>${title}</h3>${drawn}${legend(["Information", "Where the students are"], [PALETTE[0], GREY])}<p>${finding}</p>`;
}

function precisionBlock(precision: ObservedCohort["precision"]): Content {
  if (!precision || precision.se.length < 2) return undefined;
  const { ability, se } = precision;
  const finding = `From marks alone, the standard error is ${figure(se[0])} for the weakest students, ${figure(se[se.length >> 1])} in the middle and ${figure(se.at(-1))} for the strongest.`;
  const drawn = chart(
    finding,
    { label: "Estimated ability", nice: true },
    { label: "Standard error", zero: true, nice: true },
    [lineY(se, { x: ability, stroke: PALETTE[0] }), dot(se, { x: ability, y: se, fill: PALETTE[0] }), ruleY([0])],
  );
  return html`<h3>On the items that students were given</h3>${drawn}${footnote(`${finding} Lower is better.`)}`;
}
