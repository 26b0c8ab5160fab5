/** The NAEP study's result: how early the use of time can be told. */
import * as Plot from "@observablehq/plot";
import type { PacingResult } from "../../core/study.ts";
import { decimal, formatNumber, percent } from "../../core/text.ts";
import { legend, PALETTE, plotChart } from "../charts/plot.ts";
import { html } from "../page/html.ts";
import { footnote, type Section } from "../page/page.ts";
import { type Column, table } from "../page/table.ts";
import { bound } from "./charts.ts";
import { FIGURE_LABELS, figureNames, PACING_MODELS, pacingLabelNote, pacingRows, withError } from "./wording.ts";

const COLOURS = [PALETTE[0], PALETTE[2]];

export function pacingSection(pacing: PacingResult): Section {
  const { horizons } = pacing;
  const rows = pacingRows(pacing);
  const number = (heading: string, cell: (row: (typeof rows)[number]) => string): Column<(typeof rows)[number]> => ({
    heading,
    cell,
    numeric: true,
  });
  const columns = [
    { heading: "Model", cell: ({ name }: (typeof rows)[number]) => name },
    number("Items seen", ({ itemsSeen }) => decimal(itemsSeen, 1)),
    ...figureNames(horizons[0]).map((name) => number(FIGURE_LABELS[name], ({ figures }) => withError(figures[name]))),
    number("Parameters", ({ parameters }) => (parameters === undefined ? "–" : formatNumber(parameters))),
  ];
  const marks = (["network", "linear"] as const).flatMap((model, k) => {
    const at = (side: number) => (horizon: (typeof horizons)[number]) => bound(horizon[model].auc, side);
    return [
      Plot.areaY(horizons, { x: "minutes", y1: at(-1), y2: at(1), fill: COLOURS[k], fillOpacity: 0.15 }),
      Plot.line(horizons, { x: "minutes", y: at(0), stroke: COLOURS[k], marker: "circle" }),
    ];
  });
  const chart = plotChart("AUC by the minutes that a model may read", {
    x: { label: "Minutes read", ticks: horizons.map(({ minutes }) => minutes), inset: 12 },
    y: { label: "AUC, ± one standard error", grid: true, nice: true },
    marks: [Plot.ruleY([0.5], { strokeDasharray: "3 3" }), ...marks],
  });
  return {
    id: "pacing",
    heading: "Use of time, from the first minutes",
    lead: `${pacingLabelNote(pacing)} ${percent(pacing.efficientShare)} of students were efficient.`,
    body: html`${legend(Object.values(PACING_MODELS), COLOURS)}${chart}${table("Pacing at each horizon", columns, rows)}
      ${footnote("Each model is trained for its own horizon. The BiLSTM is the NAEP study's: it reads each item's band of time, in order. The competition score is max(0, 2(AUC − 0.5)) + max(0, kappa). Once every log has ended, more minutes add nothing.")}`,
  };
}
