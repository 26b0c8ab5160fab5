/**
 * A student's log posterior over theta: the prior, and one likelihood for each item that was given.
 *
 *   Σ over score values k of  weight(k) · P(k | θ) · p(time | k, θ, pace) · p(process score | k, θ, style) · P(option | k, θ)
 *
 * A recorded mark puts all the weight on its score value. Without one, the weights are what the log says of the mark.
 * Pace and style are normal given θ, so putting each at its posterior mean, with its prior, integrates it out exactly.
 * The parts are those of van der Linden (2007), Zhang, Wang, Qi, Liu and Ying (2023), and Suh and Bolt (2010).
 */
import { max } from "d3-array";
import type { IrtCurves } from "../marks/curves.ts";
import { type MarksModel, maxMark } from "../marks/model.ts";
import { addTo, markLogLikelihood, markWeights } from "../marks/posterior.ts";
import { softmaxInPlace } from "../maths.ts";
import { type IndicatorValue, integrateTrait, standardiseIndicator, type TraitPosterior } from "./indicators.ts";
import { ItemProduct, type ProcessTerms } from "./item-product.ts";
import { type Distractor, type EvidenceWeights, INDICATORS, type Indicator, type ProcessModel } from "./model.ts";
import { type ItemObservation, isEvidence, type PredictedMark } from "./observations.ts";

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
  /** Working space for one student at a time. */
  product: ItemProduct;
  terms: ProcessTerms;
}

/** One indicator over the student's items. `values` follows the observations. */
interface StudentIndicator {
  name: Indicator;
  values: (IndicatorValue | undefined)[];
  trait: TraitPosterior;
  /** How much of the student's median was winsorised away, in SDs. */
  excess: number;
}

export function tabulateTheta(marks: MarksModel, curves: IrtCurves, process: ProcessModel): ThetaModel {
  const zs = curves.thetas.map((theta) => (theta - marks.ability.mean) / marks.ability.sd);
  const mostScores = max(marks.items, ({ scoreValues }) => scoreValues.length) ?? 0;
  return {
    marks,
    curves,
    process,
    itemIndexes: new Map(marks.items.map(({ id }, item) => [id, item])),
    zs,
    distractors: marks.items.map((_, item) => tabulateDistractors(process.distractors?.[item] ?? [], zs)),
    product: new ItemProduct(curves.items, zs),
    terms: {
      linear: new Float64Array(mostScores),
      quadratic: new Float64Array(mostScores),
      option: undefined,
      optionPower: 0,
      isOrdered: true,
    },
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

/** A student's evidence, with all that does not depend on the powers of the indicators, the options and guesses. */
export interface WeighedEvidence {
  observations: ItemObservation[];
  indicators: StudentIndicator[];
  /** For each observation, the weight of each score value. Absent for a guess. */
  scoreWeights: (readonly number[] | undefined)[];
}

export const logPosteriorOf = (
  model: ThetaModel,
  all: readonly ItemObservation[],
  weights: EvidenceWeights,
): Float64Array => logPosteriorFrom(model, weighEvidence(model, all, weights), weights);

export function weighEvidence(
  model: ThetaModel,
  all: readonly ItemObservation[],
  weights: EvidenceWeights,
): WeighedEvidence {
  const observations = all.filter(isEvidence);
  let predictedCount = 0;
  for (const { mark, response } of observations) if (Number.isNaN(mark) && response !== "guessed") predictedCount++;
  const predictedPower = weights.predictedMark / (1 + weights.predictedMarkOverlap * Math.max(0, predictedCount - 1));
  const indicators: StudentIndicator[] = [];
  for (const name of INDICATORS) {
    const isRead = weights[name] > 0 || (name === "time" && predictedCount > 0);
    const indicator = isRead && studentIndicator(model, observations, name);
    if (indicator) indicators.push(indicator);
  }
  const time = indicators.find(({ name }) => name === "time");
  const scoreWeights = observations.map((observation, place) => {
    if (observation.response === "guessed") return undefined;
    return Number.isNaN(observation.mark)
      ? predictedWeights(model, observation, time, place, predictedPower)
      : markWeights(model.marks.items[observation.item].scoreValues, observation.mark);
  });
  return { observations, indicators, scoreWeights };
}

/** `weights` are those that the evidence was weighed with, or the same with lower powers. */
export function logPosteriorFrom(model: ThetaModel, evidence: WeighedEvidence, weights: EvidenceWeights): Float64Array {
  const { curves, zs, product } = model;
  const { observations, scoreWeights } = evidence;
  const indicators = evidence.indicators.filter(({ name }) => weights[name] > 0);
  const powers = indicators.map(({ name }) => weights[name]);
  const logPosterior = curves.logPrior.slice();
  for (const { name, values, trait } of indicators) {
    const power = weights[name] * meanPower(observations, values, weights);
    for (let node = 0; node < zs.length; node++)
      logPosterior[node] -= (power * (trait.mean + trait.slope * zs[node]) ** 2) / 2;
  }
  for (let place = 0; place < observations.length; place++) {
    const observation = observations[place];
    const { item, mark } = observation;
    const own = scoreWeights[place];
    if (own) product.multiply(item, own, processTerms(model, observation, indicators, powers, place, weights));
    // Until its mark arrives a guess is taken to be wrong, as most are.
    else addTo(logPosterior, markLogLikelihood(curves.items[item], mark || 0), weights.guessedMark);
  }
  product.moveInto(logPosterior);
  return logPosterior;
}

/** The share of an item's marks, less ½: as recorded, or as expected from the log. */
export function creditOf({ marks }: Pick<ThetaModel, "marks">, { item, mark, predicted }: ItemObservation): number {
  const { scoreValues } = marks.items[item];
  let expected = mark;
  if (Number.isNaN(mark) && predicted) {
    expected = 0;
    for (let k = 0; k < scoreValues.length; k++) expected += predicted.chances[k] * scoreValues[k];
  }
  return Math.min(1, expected / maxMark(marks.items[item])) - 0.5;
}

function studentIndicator(
  model: ThetaModel,
  observations: readonly ItemObservation[],
  name: Indicator,
): StudentIndicator | undefined {
  const indicator = model.process[name];
  if (!indicator) return undefined;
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
  return { name, values, excess, trait: integrateTrait(values) };
}

const powerOf = ({ mark }: ItemObservation, { unmarked }: EvidenceWeights): number =>
  Number.isNaN(mark) ? unmarked : 1;

/** The trait's prior is tempered as its items are, on average. */
function meanPower(
  observations: readonly ItemObservation[],
  values: StudentIndicator["values"],
  weights: EvidenceWeights,
): number {
  let total = 0;
  let count = 0;
  for (let place = 0; place < values.length; place++) {
    if (!values[place]) continue;
    total += powerOf(observations[place], weights);
    count++;
  }
  return total / (count || 1);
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
  const logRatios = (predicted as PredictedMark).ratios.slice();
  for (let k = 0; k < logRatios.length; k++) {
    let logRatio = Math.log(logRatios[k]);
    if (time && value) {
      const { intercept, mark, trait, variance } = value.parameters;
      const residual = value.x - intercept - mark * (scoreValues[k] / maxMark(marks.items[item]) - 0.5);
      const givenPace = (residual - trait * time.trait.mean) ** 2 / variance;
      logRatio -= (givenPace - (residual + time.excess) ** 2 / (variance + trait ** 2)) / 2;
    }
    logRatios[k] = power * logRatio;
  }
  softmaxInPlace(logRatios);
  return logRatios;
}

/** Undefined where the item's log adds nothing to its mark. The result is the model's working space. */
function processTerms(
  { marks, distractors, terms }: ThetaModel,
  observation: ItemObservation,
  indicators: readonly StudentIndicator[],
  powers: readonly number[],
  place: number,
  weights: EvidenceWeights,
): ProcessTerms | undefined {
  terms.option = weights.distractor > 0 ? distractors[observation.item].get(observation.option ?? "") : undefined;
  if (indicators.length === 0 && !terms.option) return undefined;
  const item = marks.items[observation.item];
  const power = powerOf(observation, weights);
  let isUsed = terms.option !== undefined;
  for (let k = 0; k < item.scoreValues.length; k++) {
    const u = item.scoreValues[k] / maxMark(item) - 0.5;
    let linear = 0;
    let quadratic = 0;
    for (let which = 0; which < indicators.length; which++) {
      const { values, trait } = indicators[which];
      const value = values[place];
      if (!value || power === 0) continue;
      const { parameters, x } = value;
      const residual = x - parameters.intercept - parameters.mark * u - parameters.trait * trait.mean;
      const loading = parameters.theta + parameters.interaction * u + parameters.trait * trait.slope;
      const precision = (powers[which] * power) / parameters.variance;
      linear += precision * residual * loading;
      quadratic += precision * loading * loading;
      isUsed = true;
    }
    terms.linear[k] = linear;
    terms.quadratic[k] = quadratic;
  }
  terms.optionPower = weights.distractor;
  terms.isOrdered = item.slope > 0;
  return isUsed ? terms : undefined;
}
