/** The figures of the models of marks, as text. */

import type { MarksCard } from "../core/marks/model.ts";
import { percent } from "../core/text.ts";
import type { MarksEvaluation } from "../training/marks/evaluate.ts";
import { formatTable, printable } from "./printing.ts";

export function formatMarksEvaluation({ students, items, folds, models, groups }: MarksEvaluation): string {
  const comparison = models.map((figures) => [
    figures.model,
    `${figures.logLoss.toFixed(4)} ±${figures.standardErrors.logLoss.toFixed(4)}`,
    ...(["accuracy", "recall", "f1", "mcc"] as const).map(
      (measure) => `${figures[measure].toFixed(3)} ±${figures.standardErrors[measure].toFixed(3)}`,
    ),
    figures.calibrationError.toFixed(4),
  ]);
  const served = models[models.length - 1];
  const bands = served.abilityBands.map(({ from, to }) => `${Math.round(100 * from)}-${percent(to)}`);
  const byBand = models.map(({ model, abilityBands }) => [
    model,
    ...abilityBands.map(({ logLoss }) => logLoss.toFixed(3)),
  ]);
  const calibration = served.calibration.map(({ predicted, observed, interval, count }) => [
    predicted.toFixed(3),
    observed.toFixed(3),
    interval.map((end) => end.toFixed(3)).join("-"),
    String(count),
  ]);
  return [
    `Each item's pass (over half marks) from the other items: ${students} students, ${items} items, ${folds > 0 ? `${folds} folds` : "one trained model"}, ± one standard error`,
    formatTable([["Model", "Log loss", "Accuracy", "Recall", "F1", "MCC", "Calibration error"], ...comparison]),
    "\nLog loss by the share of marks that the student got on the other items",
    formatTable([["Model", ...bands], ...byBand]),
    "\nCalibration of the served blend",
    formatTable([["Predicted", "Observed", "90% interval", "Marks"], ...calibration]),
    ...(groups
      ? ["\nThe served blend by group. Bias is the predicted pass rate less the real one", formatGroups(groups)]
      : []),
  ].join("\n");
}

function formatGroups(groups: NonNullable<MarksEvaluation["groups"]>): string {
  const rows = groups.map(({ group, students, passRate, logLoss, accuracy, bias, biasStandardError }) => [
    printable(group),
    String(students),
    passRate.toFixed(3),
    logLoss.toFixed(4),
    accuracy.toFixed(3),
    `${bias < 0 ? "" : "+"}${bias.toFixed(3)} ±${biasStandardError.toFixed(3)}`,
  ]);
  return formatTable([["Group", "Students", "Pass rate", "Log loss", "Accuracy", "Bias"], ...rows]);
}

export function formatMarksCard({ heldOutStudents, figures, notes }: MarksCard): string {
  const rows = figures.map(({ model, logLoss, accuracy, calibrationError }) => [
    model,
    logLoss.toFixed(4),
    accuracy.toFixed(3),
    calibrationError.toFixed(4),
  ]);
  const table = [
    `Each item's pass from the other items' marks, on ${heldOutStudents} held-out students`,
    formatTable([["Model", "Log loss", "Accuracy", "Calibration error"], ...rows]),
  ];
  return [...(rows.length > 0 ? table : []), ...notes.map(printable)].join("\n");
}
