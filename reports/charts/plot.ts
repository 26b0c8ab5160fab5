/** Charts with axes are drawn by Observable Plot, and handed on as markup like everything else in a report. */
import { type PlotOptions, plot } from "@observablehq/plot";
import * as linkedom from "linkedom";
import { Html, html } from "../page/html.ts";

/** Told apart under the common kinds of colour blindness. */
export const PALETTE: readonly string[] = ["#3d7bab", "#d9772f", "#2f8f76", "#a05fa8", "#55606d", "#b8951a"];

/**
 * Any Plot chart as an image. `description` is read out in its place, so it should give the finding.
 * Plot's own legends are left out of it: use `legend`.
 */
export function plotChart(description: string, options: PlotOptions): Html {
  // The "browser" field of package.json keeps linkedom out of a dashboard's bundle.
  const { parseHTML } = linkedom;
  const document = globalThis.document ?? parseHTML("<html></html>").document;
  const style = { fontSize: "12px", fontFamily: "inherit", color: "var(--wk-soft, #55606d)", overflow: "visible" };
  const chart = plot({ document, width: 480, height: 240, marginBottom: 40, marginTop: 28, style, ...options });
  chart.setAttribute("aria-hidden", "true");
  // linkedom escapes a text node but not every attribute, and Plot names its groups after the axes' labels.
  for (const group of chart.querySelectorAll("[aria-label]")) group.removeAttribute("aria-label");
  return html`<div class="wk-chart" role="img" aria-label="${description}">${new Html(chart.outerHTML)}</div>`;
}

/** The key to series that are coloured in order. */
export function legend(labels: readonly string[], colours: readonly string[] = PALETTE): Html {
  const key = (label: string, index: number): Html =>
    html`<span><i style="background:${colours[index % colours.length]}"></i>${label}</span>`;
  return html`<div class="wk-legend">${labels.map(key)}</div>`;
}
