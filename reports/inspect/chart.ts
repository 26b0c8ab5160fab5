import type { Markish, ScaleOptions } from "@observablehq/plot";
import { plotChart } from "../charts/plot.ts";
import type { Html } from "../page/html.ts";

/** A chart narrow enough for its labels to be read on a phone. */
export function chart(description: string, x: ScaleOptions, y: ScaleOptions, marks: Markish[]): Html {
  return plotChart(description, {
    width: 400,
    marginLeft: 44,
    x: { labelAnchor: "center", labelArrow: "none", ...x },
    y: { labelArrow: "none", grid: true, ticks: 5, tickSize: 0, ...y },
    marks,
  });
}
