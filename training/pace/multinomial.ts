import { softmaxInPlace } from "../../core/maths.ts";
import { minimise } from "../optimise/lbfgs.ts";

export interface WeightedRow {
  values: readonly number[];
  /** A class, from 0. */
  label: number;
  weight: number;
}

/**
 * Multinomial logistic regression on a few dense features, with a normal prior on each weight.
 *
 * @param prior For each feature, the mean and SD of its weights.
 * @returns [features][classes − 1]: log-odds against class 0.
 */
export function fitMultinomial(
  rows: readonly WeightedRow[],
  classes: number,
  prior: readonly { mean: number; sd: number }[],
): number[][] {
  const free = classes - 1;
  const chances = new Float64Array(classes);
  const start = Float64Array.from({ length: prior.length * free }, (_, at) => prior[Math.floor(at / free)].mean);
  const best = minimise(
    (weights, gradient) => {
      let loss = 0;
      for (const { values, label, weight } of rows) {
        chances.fill(0);
        for (let f = 0; f < values.length; f++)
          for (let k = 0; k < free; k++) chances[k + 1] += values[f] * weights[f * free + k];
        const logit = chances[label];
        loss += weight * (softmaxInPlace(chances) - logit);
        chances[label] -= 1;
        for (let f = 0; f < values.length; f++)
          for (let k = 0; k < free; k++) gradient[f * free + k] += weight * values[f] * chances[k + 1];
      }
      weights.forEach((value, at) => {
        const { mean, sd } = prior[Math.floor(at / free)];
        loss += (value - mean) ** 2 / (2 * sd ** 2);
        gradient[at] += (value - mean) / sd ** 2;
      });
      return loss;
    },
    start,
    { tolerance: 1e-6 },
  );
  return prior.map((_, f) => Array.from(best.subarray(f * free, (f + 1) * free)));
}
