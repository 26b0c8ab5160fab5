/** Prints attributions: one student's, or the overall ones. */
import { percent } from "../core/text.ts";
import type { Explanation, OverallAttribution } from "../training/explain/explain.ts";
import { fixed } from "./log-figures.ts";
import { formatTable, printable } from "./printing.ts";

const SHOWN = 15;
const KIND_NAMES = {
  action: "sequence",
  expert: "expert features",
  covariate: "covariates",
  marks: "marks",
  "other items": "other items",
};

const signed = (value: number): string => (value < 0 ? "" : "+") + fixed(value);

export function explanationText({ target, shares, overall, students }: Explanation): string {
  const estimate =
    typeof target === "string" ? { ability: "Ability", pacing: "pEfficient" }[target] : `pCorrect on ${target.item}`;
  const [first] = students;
  const alone = students.length === 1;
  const heading = alone
    ? `${estimate} for student ${first.student}: ${fixed(first.prediction)}, from a baseline of ${fixed(first.baseline)}`
    : `${estimate}, over ${students.length} attempts`;
  const table = (title: string, rows: OverallAttribution[]): string => {
    const header = alone ? [title, "effect"] : [title, "importance", "mean effect", "attempts"];
    const cells = rows
      .slice(0, SHOWN)
      .map(({ item, name, importance, mean, students: count }) => [
        item === undefined ? `  ${name}` : `  ${item}: ${name}`,
        ...(alone ? [signed(mean)] : [fixed(importance), signed(mean), `${count}`]),
      ]);
    const rest = rows.slice(SHOWN);
    if (rest.length > 0)
      cells.push([
        `  ${rest.length} more`,
        ...(alone ? [signed(rest.reduce((total, { mean }) => total + mean, 0))] : []),
      ]);
    return formatTable([header, ...cells]);
  };
  const byKind = Object.entries(shares).map(
    ([kind, share]) => `${KIND_NAMES[kind as keyof typeof shares]} ${percent(share)}`,
  );
  return [
    printable(heading),
    `Shares: ${byKind.join(", ")}`,
    table(
      "By action",
      overall.filter(({ kind }) => kind === "action"),
    ),
    table(
      "By feature",
      overall.filter(({ kind }) => kind !== "action"),
    ),
  ].join("\n\n");
}
