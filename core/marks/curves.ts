/**
 * The IRT model tabulated on a grid of abilities. Scoring, training, the ONNX graph and the analysis of a cohort all read
 * these tables. Every `Float64Array` here has one entry for each node of the grid.
 */
import { type AbilityGrid, abilityGrid, itemAt } from "./irt.ts";
import type { IrtItem, IrtModel } from "./model.ts";

export interface ItemCurves {
  scoreValues: number[];
  /** For each score value, P(score value | θ). */
  probabilities: Float64Array[];
  logProbabilities: Float64Array[];
  /** Of the mark, given θ. */
  mean: Float64Array;
  variance: Float64Array;
  /** Fisher information. */
  information: Float64Array;
}

export interface IrtCurves {
  /** Evenly spaced abilities. */
  thetas: Float64Array;
  /** The logarithms of weights that add up to 1. A student's log posterior starts as a copy of it. */
  logPrior: Float64Array;
  /** In the model's order. */
  items: ItemCurves[];
}

/** Keeps logarithms and quotients finite. */
const SMALLEST_PROBABILITY = 1e-100;

export function tabulateCurves(model: IrtModel, { thetas, weights }: AbilityGrid = abilityGrid(model)): IrtCurves {
  return { thetas, logPrior: weights.map(Math.log), items: model.items.map((item) => itemCurves(item, thetas)) };
}

export function itemCurves(item: IrtItem, thetas: Float64Array): ItemCurves {
  const { scoreValues } = item;
  // One buffer for them all, since a fit tabulates every item in every round.
  const all = new Float64Array((2 * scoreValues.length + 3) * thetas.length);
  let made = 0;
  const curve = (): Float64Array => all.subarray(made * thetas.length, ++made * thetas.length);
  const probabilities = scoreValues.map(curve);
  const logProbabilities = scoreValues.map(curve);
  const curves = {
    scoreValues,
    probabilities,
    logProbabilities,
    mean: curve(),
    variance: curve(),
    information: curve(),
  };
  for (let node = 0; node < thetas.length; node++) {
    const at = itemAt(item, thetas[node]);
    for (let k = 0; k < scoreValues.length; k++) {
      probabilities[k][node] = Math.max(SMALLEST_PROBABILITY, at.probabilities[k]);
      logProbabilities[k][node] = Math.log(probabilities[k][node]);
    }
    curves.mean[node] = at.mean;
    curves.variance[node] = at.variance;
    curves.information[node] = at.information;
  }
  return curves;
}
