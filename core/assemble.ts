/** Puts estimates together from whichever models a bundle has. Training calls it too, for held-out figures. */
import { outcomeEstimate, thetaEstimate } from "./ability/estimate.ts";
import type { ThetaModel } from "./ability/likelihood.ts";
import { isEvidence, observeItems } from "./ability/observations.ts";
import { estimateOutcome } from "./ability/outcome.ts";
import { estimateTheta, type Theta } from "./ability/theta.ts";
import { weightedLikelihoodEstimate } from "./ability/weighted-likelihood.ts";
import type { NextChooser } from "./adaptive/next.ts";
import type { Attempt } from "./attempt.ts";
import { type AttemptScope, LEFT_OUT, scopeAttempt } from "./attempt-scope.ts";
import type { Estimate, ItemEstimate } from "./estimate.ts";
import type { ItemStanding } from "./item-standing.ts";
import { listedItems } from "./listed-items.ts";
import type { AttemptFeatures } from "./logs/attempt-features.ts";
import { effortOf, itemEstimatorFromLogs, pacingFromLogs, smallTrainingSetReason } from "./logs/estimates.ts";
import { type MarksRow, predictMarks } from "./logs/item-context.ts";
import type { MemberPredictions } from "./logs/member-runner.ts";
import type { IndexedLogModel } from "./logs/model.ts";
import { logWarnings } from "./logs/warnings.ts";
import { archetypeOf, itemEstimate } from "./marks/estimates.ts";
import type { MarksModel } from "./marks/model.ts";
import type { MarksScorer } from "./marks/scorer.ts";
import { type Message, wordMessage } from "./messages/index.ts";
import type { StrategyScorer } from "./strategies/estimate.ts";
import { markThin } from "./thin.ts";

export interface Models {
  /** The bundle's id. */
  id: string;
  logs?: IndexedLogModel;
  /** These two come together. */
  marks?: MarksScorer;
  theta?: ThetaModel;
  addStrategies?: StrategyScorer;
}

/** What the scorer knows beyond the models. Training's held-out figures do without it. */
export interface Serving {
  /** One for each attempt. */
  scopes: readonly AttemptScope[];
  standing: ItemStanding;
  exposure?: Readonly<Record<string, number>>;
  chooseNext?: NextChooser;
}

/** With fewer marked items than this, IRT cannot tell ability from noise. */
export const MIN_ITEMS_FOR_THETA = 3;
/** Below this share of items worked in earnest, a score is commonly held invalid (Wise and Kong 2005). */
const LEAST_EFFORT = 0.9;

/** `memberPredictions` has one for each attempt, where there is a log model. */
export async function assembleEstimates(
  models: Models,
  attempts: readonly Attempt[],
  memberPredictions: readonly MemberPredictions[],
  serving?: Serving,
): Promise<Estimate[]> {
  const { logs, marks: scorer, theta } = models;
  const observed = attempts.map((attempt, row) => ({
    student: attempt.student,
    observations: theta ? observeItems(theta.itemIndexes, attempt, logs, memberPredictions[row]) : [],
  }));
  const marksRows = scorer && (await predictMarks(scorer, observed));
  return attempts.map((attempt, row) => {
    const estimate: Estimate = { student: attempt.student, model: models.id };
    if (attempt.attempt !== undefined) estimate.attempt = attempt.attempt;
    if (attempt.test !== undefined) estimate.test = attempt.test;
    const marks = marksRows?.[row];
    const scope = serving?.scopes[row] ?? scopeAttempt(attempt);
    if (marks) {
      const estimateItem = itemEstimator(models, memberPredictions[row], marks);
      estimate.items = listItems(marks.scorer.model, scope, estimateItem, serving?.standing);
    }
    models.addStrategies?.(estimate, attempt, logs && memberPredictions[row].features.logs);
    if (logs) addLogParts(estimate, { logs, theta }, attempt, memberPredictions[row]);
    if (marks && theta && theta.marks.items.length >= MIN_ITEMS_FOR_THETA) {
      const ability = addThetaParts(estimate, models, theta, attempt, marks);
      if (serving?.chooseNext)
        estimate.next = serving.chooseNext(ability, { ...serving, attempt, worked: scope.worked });
    }
    if (estimate.ability && (estimate.effort ?? 1) < LEAST_EFFORT) {
      // Low effort outranks any other reason: more items will not mend it.
      estimate.ability.thin = undefined;
      markThin(estimate.ability, { code: "low-effort", values: {} });
    }
    addWarnings(estimate, models, scope, memberPredictions[row]);
    return estimate;
  });
}

/** An attempt's features, and each item's estimate from them alone. */
export interface LogReading {
  features: AttemptFeatures;
  estimateOf: ItemEstimator;
}

export async function readingsOf(
  models: Models,
  memberPredictions: readonly MemberPredictions[],
): Promise<LogReading[]> {
  const { logs, marks: scorer, theta } = models;
  const observed = memberPredictions.map((predictions) => ({
    student: "",
    observations: theta ? observeItems(theta.itemIndexes, {}, logs, predictions) : [],
  }));
  const marksRows = scorer && (await predictMarks(scorer, observed));
  return memberPredictions.map((predictions, row) => ({
    features: predictions.features,
    estimateOf: marksRows ? itemEstimator(models, predictions, marksRows[row]) : () => undefined,
  }));
}

/** Gives an item's estimate by its id, or undefined where the model lacks it. */
type ItemEstimator = (id: string) => ItemEstimate | undefined;

function itemEstimator({ logs, theta }: Models, predictions: MemberPredictions, marks: MarksRow): ItemEstimator {
  const fromLogs = logs && predictions.features.logs.length > 0 && itemEstimatorFromLogs(logs, predictions, marks);
  return (id) => {
    const item = theta?.itemIndexes.get(id);
    if (item === undefined) return undefined;
    if (fromLogs) return fromLogs(item);
    const part = itemEstimate(marks.scorer.model.items[item], marks.prediction.scoreProbabilities(item));
    const hasOtherWork = marks.observations.some((other) => other.item !== item);
    return markThin(part, !hasOtherWork && { code: "no-other-work", values: {} });
  };
}

function listItems(
  model: MarksModel,
  { trusted, worked }: AttemptScope,
  estimateItem: ItemEstimator,
  standing: ItemStanding | undefined,
): Record<string, ItemEstimate> {
  const entries: [string, ItemEstimate][] = [];
  for (const id of listedItems(model, trusted, worked, (item) => standing?.isRetired(item) ?? false)) {
    const part = estimateItem(id);
    const change = standing?.changeIn(id, trusted);
    // That the item has changed outranks any other reason.
    if (part) entries.push([id, change ? markThin({ ...part, changed: true, thin: undefined }, change) : part]);
  }
  return Object.fromEntries(entries);
}

function addLogParts(
  estimate: Estimate,
  models: { logs: IndexedLogModel; theta?: ThetaModel },
  attempt: Attempt,
  predictions: MemberPredictions,
): void {
  const { model } = models.logs;
  if (model.ability) {
    estimate.ability = markThin(
      outcomeEstimate(model.ability, estimateOutcome(models, attempt, predictions)),
      smallTrainingSetReason(model),
    );
  }
  if (model.pacing) estimate.pacing = pacingFromLogs(model, predictions);
  const effort = effortOf(model, predictions.features);
  if (effort !== undefined) estimate.effort = effort;
}

function addThetaParts(
  estimate: Estimate,
  { logs }: Models,
  model: ThetaModel,
  attempt: Attempt,
  marks: MarksRow,
): Theta {
  const theta = estimateTheta(model, marks.observations, attempt);
  const evidence = marks.observations.filter(isEvidence);
  if (!estimate.ability) {
    estimate.ability = markThin(
      thetaEstimate(model, theta),
      attempt.events.length > 0 && logs && smallTrainingSetReason(logs.model),
    );
    const withoutPrior = evidence.length >= MIN_ITEMS_FOR_THETA && weightedLikelihoodEstimate(model, evidence, theta);
    if (withoutPrior) estimate.ability.withoutPrior = withoutPrior;
  }
  const archetype = evidence.length > 0 && archetypeOf(model.marks, marks.prediction);
  if (archetype) estimate.archetype = archetype;
  return theta;
}

function addWarnings(
  estimate: Estimate,
  { logs, theta }: Models,
  { trusted, changed, hasWorkNotGiven, hasPretestWork }: AttemptScope,
  predictions: MemberPredictions,
): void {
  const isWhole = !hasWorkNotGiven && !hasPretestWork && changed.size === 0;
  const read = isWhole ? trusted : { ...trusted, events: trusted.events.filter(({ item }) => item !== LEFT_OUT) };
  const messages: Message[] = logs ? logWarnings(logs.index, read, predictions.features) : [];
  if (Object.keys(trusted.marks ?? {}).some((id) => !theta?.itemIndexes.has(id)))
    messages.push({ code: "unknown-marks", values: {} });
  if (hasWorkNotGiven) messages.push({ code: "work-not-given", values: {} });
  if (hasPretestWork) messages.push({ code: "pretest-items", values: {} });
  if (changed.size > 0) messages.push({ code: "changed-items", values: {} });
  if (messages.length === 0) return;
  estimate.warnings = messages.map((message) => wordMessage(message));
  estimate.messages = messages;
}
