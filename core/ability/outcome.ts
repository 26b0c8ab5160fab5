/**
 * Ability on the scale of an outside measure. It is a stacked blend (Wolpert 1992) of the members that read the whole log, IRT's estimate, and
 * a regression on marks and times together; its error variance was fitted on held-out students at every stage of a test.
 */

import type { Attempt } from "../attempt.ts";
import { type AttemptFeatures, evidenceOfAbility, progressOf } from "../logs/attempt-features.ts";
import { type BlendInput, blendSignals } from "../logs/blend.ts";
import { type MemberPredictions, noMemberPredictions } from "../logs/member-runner.ts";
import type { AbilityModel, IndexedLogModel } from "../logs/model.ts";
import { addEvidence, addMark, posteriorOf, standardError } from "../marks/posterior.ts";
import { clamp } from "../maths.ts";
import { ownValue } from "../own-value.ts";
import type { ThetaModel } from "./likelihood.ts";
import type { OutcomeRegression } from "./model.ts";
import { type ItemObservation, observeItems } from "./observations.ts";
import { outcomeTerms, predictOutcome } from "./outcome-terms.ts";
import { type EstimateWithError, estimateTheta } from "./theta.ts";

export interface OutcomeInput extends BlendInput {
  /** What the error variance depends on. */
  varianceTerms: number[];
}

export interface OutcomeModels {
  logs: IndexedLogModel;
  theta?: ThetaModel;
}

type Work = Pick<Attempt, "marks" | "choices">;

/** The place in `varianceTerms` of ln(IRT's standard error). */
export const IRT_VARIANCE_TERM = 7;

/** Once every visited item has its mark, the logs move the estimate by at most one standard error of `fromMarks`. */
export function estimateOutcome(
  models: OutcomeModels,
  attempt: Work,
  predictions: MemberPredictions,
): EstimateWithError & { fromMarks: EstimateWithError } {
  const { blend, spreadWeights, mean, sd, regression } = models.logs.model.ability as AbilityModel;
  const given = (work: Work, own: MemberPredictions): EstimateWithError => {
    const input = outcomeInput(models, work, own, regression);
    return { estimate: mean + sd * blendSignals(blend, input)[0], se: sd * errorSd(spreadWeights, input) };
  };
  const { marks } = attempt;
  const nothing = noMemberPredictions(models.logs.model);
  const fromMarks = given({ marks }, nothing);
  const whole = given(attempt, predictions);
  const { logs, covariates } = predictions.features;
  const { items } = models.logs.index.layout;
  const markable = logs.map((log) => items[log.item].id).filter((id) => models.theta?.itemIndexes.has(id));
  if (markable.length === 0 || markable.some((id) => ownValue(marks, id) === undefined)) return { ...whole, fromMarks };
  const ability = predictions.abilityWithoutLogs;
  const withoutLogs = ability
    ? given({ marks }, { ...nothing, features: { logs: [], covariates }, ability })
    : fromMarks;
  const estimate = clamp(whole.estimate, withoutLogs.estimate - fromMarks.se, withoutLogs.estimate + fromMarks.se);
  return { estimate, se: Math.hypot(whole.se, estimate - whole.estimate), fromMarks };
}

export function outcomeInput(
  { logs, theta }: OutcomeModels,
  attempt: Work,
  predictions: MemberPredictions,
  regression: OutcomeRegression | undefined,
): OutcomeInput {
  const observations = theta ? observeItems(theta.itemIndexes, attempt, logs, predictions) : [];
  const irt = theta ? irtScore(theta, observations) : { estimate: 0, se: 1 };
  const signals: BlendInput["signals"] = { ...predictions.ability, irt: [irt.estimate] };
  if (theta && regression) {
    signals.regression = [
      predictOutcome(regression, outcomeTerms(theta, observations, estimateTheta(theta, observations, attempt))),
    ];
  }
  const conditions = conditionsOf(logs, attempt, predictions.features, theta?.marks.items.length ?? 1);
  const logSe = Math.log(irt.se);
  return { head: 0, base: [0], conditions, signals, varianceTerms: [1, ...conditions, logSe, logSe * conditions[2]] };
}

/** IRT's posterior from marks, recorded or predicted, as a z-score. */
function irtScore({ curves, marks }: ThetaModel, observations: readonly ItemObservation[]): EstimateWithError {
  const logPosterior = curves.logPrior.slice();
  for (const { item, mark, predicted } of observations) {
    if (!Number.isNaN(mark)) addMark(logPosterior, curves.items[item], mark);
    else if (predicted?.isTrusted) addEvidence(logPosterior, curves.items[item], predicted.ratios);
  }
  const posterior = posteriorOf(logPosterior, curves.thetas);
  const { mean, sd } = marks.ability;
  return { estimate: (posterior.mean - mean) / sd, se: standardError(marks, posterior) / sd };
}

/** How much is known, which the blend's weights move with: how many items and marks, and never which. */
function conditionsOf(
  { index }: IndexedLogModel,
  { marks = {} }: Work,
  features: AttemptFeatures,
  itemCount: number,
): number[] {
  const earnest = evidenceOfAbility(features);
  const unseen = 1 - progressOf(index, earnest);
  const marked = Math.min(1, Object.keys(marks).length / Math.min(itemCount, earnest.logs.length || 1));
  const unknownCovariates = features.covariates.filter(Number.isNaN).length / (features.covariates.length || 1);
  // Most is learnt from the first few items, which the higher power of `unseen` picks out.
  return [unseen, unseen ** 4, marked, marked * unseen, unknownCovariates, unknownCovariates * unseen];
}

export function errorSd(weights: ArrayLike<number>, { varianceTerms }: OutcomeInput): number {
  return Math.exp(varianceTerms.reduce((total, term, k) => total + term * weights[k], 0) / 2);
}
