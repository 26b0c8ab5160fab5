/** Fits the parts of an outside measure's model that are not its members: the regression, the blend and its errors. */
import { mean } from "d3-array";
import { observeItems } from "../../core/ability/observations.ts";
import { type OutcomeInput, type OutcomeModels, outcomeInput } from "../../core/ability/outcome.ts";
import { outcomeTerms, predictOutcome, SUMMARY_TERM } from "../../core/ability/outcome-terms.ts";
import { estimateTheta } from "../../core/ability/theta.ts";
import type { AbilityModel } from "../../core/logs/model.ts";
import type { BlendExample } from "../logs/blend-loss.ts";
import type { TrainingData } from "../logs/build-training-sets.ts";
import { fitPrunedBlend } from "../logs/calibrate.ts";
import { fitErrorVariance } from "../logs/fit-blend.ts";
import { fitRidge, type RidgeRow } from "../logs/ridge.ts";
import type { Snapshot } from "../logs/snapshots.ts";

/** A summary of the whole attempt may matter this many times as much as one item's term. */
const SUMMARY_PRIOR_SD = 8;

/**
 * The measure less what the items served say of it. Members that learn this have nothing to gain from noticing which
 * items a student was given, as on an adaptive or a tiered test they otherwise would.
 */
export function withoutFormEffects(
  { attempts, folds, heldOutFolds }: TrainingData,
  values: readonly number[],
): number[] {
  const rows = attempts.map(({ events, marks = {} }, row): RidgeRow => {
    const served = new Set([...events.map(({ item }) => item), ...Object.keys(marks)]);
    return { terms: new Map(Array.from(served, (id) => [id, 1])), target: values[row], fold: folds[row] };
  });
  const { served } = fitRidge(
    rows.filter(({ target }) => !Number.isNaN(target)),
    heldOutFolds,
  );
  return rows.map(({ terms, target }) => target - predictOutcome(served, terms));
}

/** `values` has the measure as a z-score for each attempt, or NaN. Fills in `model`. */
export function fitOutcome(
  model: AbilityModel,
  models: OutcomeModels,
  data: TrainingData,
  all: readonly Snapshot[],
  values: readonly number[],
): void {
  const snapshots = all.filter(({ attemptIndex }) => !Number.isNaN(values[attemptIndex]));
  const whole = snapshots.filter(({ kind }) => kind === "whole");
  const { theta, logs } = models;
  const regression =
    theta &&
    fitRidge(
      whole.map(({ attemptIndex, predictions }): RidgeRow => {
        const attempt = data.attempts[attemptIndex];
        const observations = observeItems(theta.itemIndexes, attempt, logs, predictions);
        const terms = outcomeTerms(theta, observations, estimateTheta(theta, observations, attempt));
        return { terms, target: values[attemptIndex], fold: data.folds[attemptIndex] };
      }),
      data.heldOutFolds,
      (term) => (term.startsWith(SUMMARY_TERM) ? SUMMARY_PRIOR_SD : 1),
    );
  model.regression = regression?.served;
  const examples = snapshots.map(
    ({ attemptIndex, attempt, predictions, weight }): BlendExample<OutcomeInput> => ({
      input: outcomeInput(models, attempt, predictions, regression?.heldOut[data.folds[attemptIndex]]),
      weight,
      target: values[attemptIndex],
    }),
  );
  fitPrunedBlend(model, examples, [1]);
  model.linearVariance =
    mean(
      whole,
      ({ attemptIndex, predictions }) => ((predictions.ability?.linear[0] ?? 0) - values[attemptIndex]) ** 2,
    ) ?? 1;
  model.spreadWeights = fitErrorVariance(examples, model.blend, whole.length);
}
