/** Fits a blend (core/logs/blend.ts) and ability's error variance to out-of-fold predictions. */
import { rollup, sum } from "d3-array";
import { errorSd, IRT_VARIANCE_TERM, type OutcomeInput } from "../../core/ability/outcome.ts";
import { type Blend, blendSignals, signalWeight } from "../../core/logs/blend.ts";
import { minimise } from "../optimise/lbfgs.ts";
import { type BlendExample, blendLoss, lossInPlace, packExamples } from "./blend-loss.ts";

/** Precisions of the normal priors. They keep a blend near an even mix where there are few students. */
const PRIOR = { logWeight: 4, condition: 0.3, head: 8, bias: 60, spread: 2 };

/** About the second derivative of one example's loss in a parameter. */
const USUAL_CURVATURE = 0.05;

/** `outputs` is the length of each head's base. `evenWeight` is what each signal gets before any evidence. */
export function fitBlend(
  examples: readonly BlendExample[],
  signals: string[],
  outputs: readonly number[],
  evenWeight: number,
): Blend {
  const conditionCount = examples[0]?.input.conditions.length ?? 0;
  const shapes = [
    ...signals.map(() => ({ size: 1 + conditionCount, precision: PRIOR.condition })),
    ...outputs.map(() => ({ size: outputs.length > 1 ? signals.length : 0, precision: PRIOR.head })),
    ...outputs.map((size) => ({ size, precision: PRIOR.bias })),
  ];
  const precisions = shapes.flatMap(({ size, precision }) => new Array<number>(size).fill(precision));
  const priorMean = new Float64Array(precisions.length);
  for (const signal of signals.keys()) {
    precisions[signal * (1 + conditionCount)] = PRIOR.logWeight;
    priorMean[signal * (1 + conditionCount)] = Math.log(evenWeight);
  }
  const asBlend = (flat: ArrayLike<number>): Blend => {
    let at = 0;
    const groups = shapes.map(({ size }) => Array.from({ length: size }, () => flat[at++]));
    const logWeights = groups.splice(0, signals.length);
    const headLogWeights = groups.splice(0, outputs.length);
    return { signals, logWeights, headLogWeights, biases: groups };
  };
  const packed = packExamples(examples, signals, outputs);
  // A head's own parameters meet only its examples. L-BFGS is several times as quick with each scaled to its curvature.
  const weightOf = rollup(
    examples,
    (own) => sum(own, ({ weight }) => weight),
    ({ input }) => input.head,
  );
  const groupWeights = [
    ...signals.map(() => sum(weightOf.values())),
    ...[...outputs.keys(), ...outputs.keys()].map((head) => weightOf.get(head) ?? 0),
  ];
  const steps = shapes.flatMap(({ size, precision }, group) =>
    new Array<number>(size).fill(1 / Math.sqrt(precision + USUAL_CURVATURE * groupWeights[group])),
  );
  const parametersAt = (point: Float64Array): Float64Array => point.map((value, k) => priorMean[k] + value * steps[k]);
  const objective = (point: Float64Array, gradient: Float64Array): number => {
    let loss = blendLoss(packed, parametersAt(point), gradient);
    for (let k = 0; k < point.length; k++) {
      const departure = point[k] * steps[k];
      loss += (precisions[k] * departure * departure) / 2;
      gradient[k] = steps[k] * (gradient[k] + precisions[k] * departure);
    }
    return loss;
  };
  const fitted = minimise(objective, new Float64Array(steps.length), { maxIterations: 60, tolerance: 1e-5 });
  return asBlend(Array.from(parametersAt(fitted), rounded));
}

/** Each example's loss, unweighted. */
export function exampleLosses(blend: Blend, examples: readonly BlendExample[]): number[] {
  return examples.map(({ input, target }) => {
    const outputs = blendSignals(blend, input).map((departure, k) => input.base[k] + departure);
    return lossInPlace(outputs, target);
  });
}

/**
 * Maximises the normal likelihood of the blend's errors, then widens it for a fit to few students. The error variance is
 * expected to follow IRT's standard error, less than in full since the measure has errors of its own.
 */
export function fitErrorVariance(
  examples: readonly BlendExample<OutcomeInput>[],
  blend: Blend,
  students: number,
): number[] {
  const squaredErrors = examples.map(({ input, target }) => (blendSignals(blend, input)[0] - target) ** 2);
  const priorMean = new Float64Array(examples[0].input.varianceTerms.length);
  priorMean[IRT_VARIANCE_TERM] = 1;
  // One student's errors go together at every stage, so all of their examples count as one.
  const share = students / sum(examples, ({ weight }) => weight);
  const objective = (point: Float64Array, gradient: Float64Array): number => {
    let loss = 0;
    examples.forEach(({ input, weight }, place) => {
      const variance = errorSd(point, input) ** 2;
      loss += (share * weight * (Math.log(variance) + squaredErrors[place] / variance)) / 2;
      const slope = (share * weight * (1 - squaredErrors[place] / variance)) / 2;
      for (let k = 0; k < point.length; k++) gradient[k] += slope * input.varianceTerms[k];
    });
    for (let k = 0; k < point.length; k++) {
      loss += (PRIOR.spread * (point[k] - priorMean[k]) ** 2) / 2;
      gradient[k] += PRIOR.spread * (point[k] - priorMean[k]);
    }
    return loss;
  };
  const fitted = minimise(objective, priorMean);
  fitted[0] += Math.log1p((blend.signals.length + 3) / students);
  return Array.from(fitted, rounded);
}

/** Each signal's mean share of the blend's weight. */
export function weightShares(blend: Blend, examples: readonly BlendExample[]): number[] {
  const totals = blend.signals.map((_, signal) =>
    sum(examples, ({ input, weight }) => weight * signalWeight(blend, signal, input)),
  );
  return totals.map((total) => total / sum(totals));
}

const rounded = (value: number): number => Number(value.toFixed(5));
