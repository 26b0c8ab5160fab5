/** Held-out predictions of a derived label, for `evaluate`. */
import type { LabelledAttempt } from "../../core/attempt.ts";
import { paceParts } from "../../core/pace/estimate.ts";
import type { PaceModel } from "../../core/pace/model.ts";
import type { ClassPrediction } from "../evaluation/predictions.ts";
import { deriveLabels, EFFICIENT } from "./labels.ts";

/**
 * Empty where the model derived no label. The model is itself a logistic regression, so it is its own linear baseline.
 *
 * @param minutes The model sees no more than this of each attempt. The label is always from the whole log.
 */
export function derivedPacingPredictions(
  model: PaceModel | undefined,
  attempts: readonly LabelledAttempt[],
  fold: number,
  minutes?: number,
): ClassPrediction[] {
  if (!model?.efficiency) return [];
  const labels = deriveLabels(attempts, model.efficiency.split, model);
  const rate = model.efficiency.rates[EFFICIENT];
  const chancesOf = (efficient: number): number[] => [efficient, 1 - efficient, efficient];
  return attempts.flatMap((attempt, row) => {
    if (Number.isNaN(labels[row])) return [];
    const own = chancesOf(paceParts(model, attempt, { minutes }).pacing?.pEfficient ?? rate);
    const passed = labels[row] === EFFICIENT;
    return {
      student: { group: attempt.group, fold },
      passed,
      scoreValues: [0, 1],
      place: Number(passed),
      chances: { model: own, linear: own, flat: chancesOf(rate) },
    };
  });
}
