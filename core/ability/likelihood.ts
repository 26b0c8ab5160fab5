/**
 * A student's log posterior over theta: the prior, and one likelihood for each item that was given.
 *
 *   Σ over score values k of  weight(k) · P(k | θ) · p(time | k, θ, pace) · p(process score | k, θ, style) · P(option | k, θ)
 *
 * A recorded mark puts all the weight on its score value. Without one, the weights are what the log says of the mark.
 * Pace and style are normal given θ, so putting each at its posterior mean, with its prior, integrates it out exactly.
 * The parts are those of van der Linden (2007), Zhang, Wang, Qi, Liu and Ying (2023), and Suh and Bolt (2010).
 */
import type { IrtCurves } from "../marks/curves.ts";
import { type MarksModel, maxMark } from "../marks/model.ts";
import { addEvidence, addTo, markLogLikelihood, markWeights } from "../marks/posterior.ts";
import { softmaxInPlace } from "../maths.ts";
import { type IndicatorValue, integrateTrait, standardiseIndicator, type TraitPosterior } from "./indicators.ts";
import { type Distractor, type EvidenceWeights, INDICATORS, type Indicator, type ProcessModel } from "./model.ts";
import { type ItemObservation, isEvidence } from "./observations.ts";

/** A bundle's models of theta, tabulated on the grid. */
export interface ThetaModel {
  marks: MarksModel;
  curves: IrtCurves;
  process: ProcessModel;
  itemIndexes: ReadonlyMap<string, number>;
  /** The grid in SDs of the training cohort. Its middle node is 0. */
  zs: Float64Array;
  /** For each item, ln P(option | no marks, z) by option. */
  distractors: ReadonlyMap<string, Float64Array>[];
}

/** One indicator over the student's items. `values` follows the observations. */
interface StudentIndicator {
  name: Indicator;
  values: (IndicatorValue | undefined)[];
  trait: TraitPosterior;
  /** How much of the student's median was winsorised away, in SDs. */
  excess: number;
}

/** Whatever the log shows, a higher mark keeps this share of what it says of theta on its own. */
const MARK_SHARE_KEPT = 0.3;

export function tabulateTheta(marks: MarksModel, curves: IrtCurves, process: ProcessModel): ThetaModel {
  const zs = curves.thetas.map((theta) => (theta - marks.ability.mean) / marks.ability.sd);
  return {
    marks,
    curves,
    process,
    itemIndexes: new Map(marks.items.map(({ id }, item) => [id, item])),
    zs,
    distractors: marks.items.map((_, item) => tabulateDistractors(process.distractors?.[item] ?? [], zs)),
  };
}

export function tabulateDistractors(distractors: readonly Distractor[], zs: Float64Array): Map<string, Float64Array> {
  if (distractors.length === 0) return new Map();
  const normalisers = zs.map((z) => softmaxInPlace(distractors.map(({ intercept, slope }) => intercept + slope * z)));
  return new Map(
    distractors.map(({ option, intercept, slope }) => [
      option,
      zs.map((z, node) => intercept + slope * z - normalisers[node]),
    ]),
  );
}

export function logPosteriorOf(
  model: ThetaModel,
  all: readonly ItemObservation[],
  weights: EvidenceWeights,
): Float64Array {
  const { curves, zs } = model;
  const observations = all.filter(isEvidence);
  const predictedCount = observations.filter(
    ({ mark, response }) => Number.isNaN(mark) && response !== "guessed",
  ).length;
  const predictedPower = weights.predictedMark / (1 + weights.predictedMarkOverlap * Math.max(0, predictedCount - 1));
  const indicators = INDICATORS.flatMap((name) =>
    weights[name] > 0 || (name === "time" && predictedCount > 0) ? studentIndicator(model, observations, name) : [],
  );
  const logPosterior = curves.logPrior.slice();
  for (const { name, values, trait } of indicators) {
    const power = weights[name] * meanPower(observations, values, weights);
    for (let node = 0; node < zs.length; node++)
      logPosterior[node] -= (power * (trait.mean + trait.slope * zs[node]) ** 2) / 2;
  }
  observations.forEach((observation, place) => {
    const item = curves.items[observation.item];
    if (observation.response === "guessed") {
      // Until its mark arrives a guess is taken to be wrong, as most are.
      addTo(logPosterior, markLogLikelihood(item, observation.mark || 0), weights.guessedMark);
      return;
    }
    const scoreWeights = Number.isNaN(observation.mark)
      ? predictedWeights(
          model,
          observation,
          indicators[0]?.name === "time" ? indicators[0] : undefined,
          place,
          predictedPower,
        )
      : markWeights(item.scoreValues, observation.mark);
    addEvidence(
      logPosterior,
      item,
      scoreWeights,
      processTerms(model, observation, indicators, place, scoreWeights, weights),
    );
  });
  return logPosterior;
}

/** The share of an item's marks, less ½: as recorded, or as expected from the log. */
export function creditOf({ marks }: Pick<ThetaModel, "marks">, { item, mark, predicted }: ItemObservation): number {
  const { scoreValues } = marks.items[item];
  const expected = Number.isNaN(mark)
    ? (predicted?.chances.reduce((total, chance, k) => total + chance * scoreValues[k], 0) ?? Number.NaN)
    : mark;
  return Math.min(1, expected / maxMark(marks.items[item])) - 0.5;
}

function studentIndicator(
  model: ThetaModel,
  observations: readonly ItemObservation[],
  name: Indicator,
): StudentIndicator[] {
  const indicator = model.process[name];
  if (!indicator) return [];
  const { xs, excess } = standardiseIndicator(
    observations.map((observation) => observation[name]),
    indicator,
  );
  const values = observations.map((observation, place) => {
    const parameters = indicator.items[observation.item];
    return parameters && Number.isFinite(xs[place])
      ? { parameters, x: xs[place], u: creditOf(model, observation) }
      : undefined;
  });
  return [{ name, values, excess, trait: integrateTrait(values.filter((value) => value !== undefined)) }];
}

const powerOf = ({ mark }: ItemObservation, { unmarked }: EvidenceWeights): number =>
  Number.isNaN(mark) ? unmarked : 1;

/** The trait's prior is tempered as its items are, on average. */
function meanPower(
  observations: readonly ItemObservation[],
  values: StudentIndicator["values"],
  weights: EvidenceWeights,
): number {
  const used = observations.filter((_, place) => values[place]);
  return used.reduce((total, observation) => total + powerOf(observation, weights), 0) / (used.length || 1);
}

/**
 * What the log says of the mark. The item's model saw this item alone, so it took all of a long time for a sign of
 * failing. The part that is the student's own pace is given back: × p(time | k, pace) / p(time | k).
 */
function predictedWeights(
  { marks }: ThetaModel,
  { item, predicted }: ItemObservation,
  time: StudentIndicator | undefined,
  place: number,
  power: number,
): number[] {
  const { scoreValues } = marks.items[item];
  const value = time?.values[place];
  const logRatios = (predicted?.ratios ?? []).map((ratio, k) => {
    if (!time || !value) return power * Math.log(ratio);
    const { intercept, mark, trait, variance } = value.parameters;
    const residual = value.x - intercept - mark * (scoreValues[k] / maxMark(marks.items[item]) - 0.5);
    const givenPace = (residual - trait * time.trait.mean) ** 2 / variance;
    return power * (Math.log(ratio) - (givenPace - (residual + time.excess) ** 2 / (variance + trait ** 2)) / 2);
  });
  softmaxInPlace(logRatios);
  return logRatios;
}

/** For each score value up to the highest that is possible, ln p(what the log shows | k, θ), less its value at z = 0. */
function processTerms(
  { marks, curves, zs, distractors }: ThetaModel,
  observation: ItemObservation,
  indicators: readonly StudentIndicator[],
  place: number,
  scoreWeights: Float64Array | number[],
  weights: EvidenceWeights,
): Float64Array[] | undefined {
  const item = marks.items[observation.item];
  const power = powerOf(observation, weights);
  const used = indicators.filter(({ name, values }) => values[place] && weights[name] * power > 0);
  const option = weights.distractor > 0 ? distractors[observation.item].get(observation.option ?? "") : undefined;
  if (used.length === 0 && !option) return undefined;
  const terms: Float64Array[] = [];
  for (let k = 0; k <= scoreWeights.findLastIndex((weight) => weight > 0); k++) {
    const u = item.scoreValues[k] / maxMark(item) - 0.5;
    let linear = 0;
    let quadratic = 0;
    for (const { name, values, trait } of used) {
      const { parameters, x } = values[place] as IndicatorValue;
      const residual = x - parameters.intercept - parameters.mark * u - parameters.trait * trait.mean;
      const loading = parameters.theta + parameters.interaction * u + parameters.trait * trait.slope;
      const precision = (weights[name] * power) / parameters.variance;
      linear += precision * residual * loading;
      quadratic += precision * loading * loading;
    }
    const term = new Float64Array(zs.length);
    for (let node = 0; node < zs.length; node++) term[node] = zs[node] * (linear - (quadratic * zs[node]) / 2);
    if (k === 0 && option) addTo(term, option, weights.distractor);
    const { logProbabilities } = curves.items[observation.item];
    if (k > 0 && item.slope > 0) keepOrder(term, terms[k - 1], logProbabilities[k], logProbabilities[k - 1]);
    terms.push(term);
  }
  for (const term of terms) {
    const atZero = term[zs.length >> 1];
    for (let node = 0; node < zs.length; node++) term[node] -= atZero;
  }
  return terms;
}

/**
 * Makes the likelihood ratio of a score value to the one below rise with θ, so that a higher mark cannot lower the
 * estimate. Where the log's terms would undo more of the marks' own rise than they may, `term` is steepened in place.
 */
function keepOrder(
  term: Float64Array,
  termBelow: Float64Array,
  logChance: Float64Array,
  logChanceBelow: Float64Array,
): void {
  let added = 0;
  for (let node = 1; node < term.length; node++) {
    const marksRise = logChance[node] - logChanceBelow[node] - (logChance[node - 1] - logChanceBelow[node - 1]);
    const logsRise = term[node] + added - termBelow[node] - (term[node - 1] - termBelow[node - 1]);
    added += Math.max(0, -(1 - MARK_SHARE_KEPT) * marksRise - logsRise);
    term[node] += added;
  }
}
