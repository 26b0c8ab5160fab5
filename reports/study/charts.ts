import * as Plot from "@observablehq/plot";
import {
  type ConfigurationResult,
  type FoldMean,
  type ItemResult,
  type LevelResult,
  meanFigure,
  type VariabilityMeasure,
} from "../../core/study.ts";
import { decimal } from "../../core/text.ts";
import { legend, PALETTE, plotChart } from "../charts/plot.ts";
import { type Html, html } from "../page/html.ts";
import { configurationName, enoughStudentsFinding, FIGURE_LABELS } from "./wording.ts";

const INPUT_LABELS = ["Actions alone", "With expert features"];
const BASELINE_COLOUR = PALETTE[2];
const ROW_HEIGHT = 24;
/** More names than this would cover each other. */
const MAX_LABELLED_ITEMS = 15;

const shapeOf = (result: ConfigurationResult): string => configurationName({ ...result, expert: false });
const colourOf = ({ expert }: { expert: boolean }): string => PALETTE[Number(expert)];
export const bound = (figure: FoldMean | undefined, side: number): number | null =>
  figure && figure.mean !== null ? figure.mean + side * (figure.se ?? 0) : null;

function byShape(
  description: string,
  results: ConfigurationResult[],
  x: Plot.ScaleOptions,
  marks: Plot.Markish[],
): Html {
  const shapes = [...new Set(results.map(shapeOf))];
  const y = { domain: shapes, label: null, tickSize: 0, grid: true };
  const height = 70 + ROW_HEIGHT * shapes.length;
  return plotChart(description, { height, marginLeft: 96, marginTop: 8, x: { nice: true, ticks: 6, ...x }, y, marks });
}

export function accuracyChart({ configurations, linear, mainFigure }: LevelResult): Html {
  const label = FIGURE_LABELS[mainFigure];
  const at = (side: number) => (result: ConfigurationResult) => bound(result.figures[mainFigure], side);
  const marks = [false, true].flatMap((expert) => {
    const own = configurations.filter((result) => result.expert === expert);
    const colour = colourOf({ expert });
    const dy = expert ? 3 : -3;
    return [
      Plot.ruleY(own, { y: shapeOf, x1: at(-1), x2: at(1), stroke: colour, dy }),
      Plot.dot(own, { y: shapeOf, x: at(0), fill: colour, r: 4, dy }),
    ];
  });
  const baseline = Plot.ruleX([bound(linear[mainFigure], 0)], { stroke: BASELINE_COLOUR, strokeWidth: 2 });
  const x = { label: `${label}, ± one standard error` };
  return html`${legend([...INPUT_LABELS, "Linear baseline"])}${byShape(`${label} of each network`, configurations, x, [baseline, ...marks])}`;
}

export function timeChart({ configurations }: LevelResult): Html {
  const dots = Plot.dot(configurations, { y: shapeOf, x: "seconds", fill: colourOf, r: 4 });
  const x = { label: "Seconds to train once", zero: true };
  return html`${legend(INPUT_LABELS)}${byShape("Training time of each network", configurations, x, [dots])}`;
}

/** A small chart for each shape of network. */
export function lossCurves(results: readonly ConfigurationResult[], lossName: string): Html {
  const sizeOf = ({ layers, units }: ConfigurationResult): string => `${layers} × ${units}`;
  const sizes = new Set(results.map(sizeOf));
  const cells = new Set(results.map(({ cell }) => cell.toUpperCase()));
  const line = (kind: "train" | "validation", style: Plot.LineOptions): Plot.Markish => {
    const points = results.flatMap((result) =>
      (result.losses?.[kind] ?? []).map((loss, epoch) => ({
        loss,
        epoch: epoch + 1,
        size: sizeOf(result),
        cell: result.cell.toUpperCase(),
        expert: result.expert,
      })),
    );
    return Plot.line(points, {
      x: "epoch",
      y: "loss",
      fx: "size",
      fy: "cell",
      z: "expert",
      stroke: colourOf,
      ...style,
    });
  };
  const chart = plotChart(`Training and validation ${lossName} by epoch`, {
    width: 1000,
    height: 80 + 140 * cells.size,
    marginRight: 56,
    x: { label: "Epoch", ticks: 4, zero: true },
    y: { label: lossName, grid: true, ticks: 4, zero: true },
    fx: { domain: [...sizes], label: null },
    fy: { domain: [...cells], label: null },
    marks: [
      Plot.frame({ stroke: "#d9dee4" }),
      line("train", { strokeDasharray: "3 3", strokeWidth: 1 }),
      line("validation", { strokeWidth: 1.8 }),
    ],
  });
  return html`${legend(INPUT_LABELS)}${chart}`;
}

export function learningCurveChart(level: LevelResult): Html {
  const { points, configuration } = level.learningCurve;
  const marks = (["network", "linear"] as const).flatMap((model) => {
    const colour = model === "linear" ? BASELINE_COLOUR : colourOf(configuration);
    const at = (side: number) => (point: (typeof points)[number]) => bound(point[model], side);
    return [
      Plot.areaY(points, { x: "students", y1: at(-1), y2: at(1), fill: colour, fillOpacity: 0.15 }),
      Plot.line(points, { x: "students", y: at(0), stroke: colour, marker: "circle" }),
    ];
  });
  const chart = plotChart(enoughStudentsFinding(level), {
    x: { type: "log", label: "Training students", ticks: points.map(({ students }) => students), tickFormat: ",d" },
    y: { label: FIGURE_LABELS[level.mainFigure], grid: true, nice: true },
    marks,
  });
  return html`${legend([configurationName(configuration), "Linear baseline"], PALETTE.slice(1))}${chart}`;
}

export function variabilityChart(
  items: readonly ItemResult[],
  measure: VariabilityMeasure,
  label: string,
  r: number | null,
): Html {
  const position = { x: measure, y: ({ configurations }: ItemResult) => meanFigure(configurations, "auc") };
  const title = r === null ? label : `${label} (r = ${decimal(r)})`;
  return plotChart(`AUC against ${title}`, {
    x: { label: title, nice: true, ticks: 6, inset: 12, ...(measure.endsWith("Share") && { tickFormat: ".0%" }) },
    y: { label: "Mean AUC", grid: true, nice: true, insetTop: 14 },
    marks: [
      Plot.ruleY([0.5], { strokeDasharray: "3 3" }),
      Plot.dot(items, { ...position, fill: PALETTE[0], r: 4 }),
      items.length <= MAX_LABELLED_ITEMS
        ? Plot.text(items, { ...position, text: "item", dy: -10, fontSize: 10 })
        : null,
    ],
  });
}
