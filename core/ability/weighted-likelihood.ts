/**
 * Theta with no pull toward the cohort's mean: the weighted likelihood estimate (Warm 1989), which maximises
 *
 *   ln p(work | θ) + ½ ln information(θ)
 *
 * Unlike the maximum of the likelihood, it is finite for full marks or none, and nearly unbiased.
 */
import { addTo, standardError } from "../marks/posterior.ts";
import { clamp } from "../maths.ts";
import type { ThetaModel } from "./likelihood.ts";
import type { ItemObservation } from "./observations.ts";
import type { EstimateWithError, Theta } from "./theta.ts";

/** Undefined where the items say nothing of theta. */
export function weightedLikelihoodEstimate(
  { curves, marks }: ThetaModel,
  evidence: readonly ItemObservation[],
  { posterior, estimate: bounded }: Theta,
): EstimateWithError | undefined {
  const { thetas, logPrior } = curves;
  const objective = new Float64Array(thetas.length);
  for (const { item } of evidence) addTo(objective, curves.items[item].information);
  let highest = 0;
  for (let node = 0; node < objective.length; node++) {
    objective[node] = Math.log(posterior.weights[node] * Math.sqrt(objective[node])) - logPrior[node];
    if (objective[node] > objective[highest]) highest = node;
  }
  // The top of the parabola through the highest node and its neighbours.
  const node = clamp(highest, 1, thetas.length - 2);
  const step = thetas[1] - thetas[0];
  const bend = 2 * objective[node] - objective[node - 1] - objective[node + 1];
  if (!(bend > 0 && Number.isFinite(bend))) return undefined;
  const top = thetas[node] + step * clamp((objective[node + 1] - objective[node - 1]) / (2 * bend), -1, 1);
  // The bounds on what logs may do hold here too.
  const moved = bounded - posterior.mean;
  const mean = top + moved;
  return { estimate: mean, se: standardError(marks, { mean, variance: step ** 2 / bend + moved ** 2 }) };
}
