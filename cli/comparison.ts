/** Prints two models' figures side by side. */
import { counted } from "../core/text.ts";
import type { ModelComparison } from "../training/evaluation/compare.ts";
import { fixed } from "./log-figures.ts";
import { formatTable } from "./printing.ts";

export function formatComparison({ students, figures, noWorse }: ModelComparison): string {
  const rows = figures.map(({ name, current, candidate, gain, interval: [low, high], worse }) => [
    `  ${name}`,
    ...[current, candidate, gain].map((value) => fixed(value, 4)),
    `${fixed(low, 4)} to ${fixed(high, 4)}`,
    worse ? "worse" : low > 0 ? "better" : "",
  ]);
  const header = [`On ${counted(students, "student")}`, "current", "candidate", "gain", "95% interval", ""];
  return `${formatTable([header, ...rows])}\n\nThe candidate is ${noWorse ? "no worse" : "worse"}.`;
}
