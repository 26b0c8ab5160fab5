/**
 * Each item's score from a student's other items, by IRT alone. The posterior is worked out once, and an item's own
 * likelihood L is divided back out of it:
 *
 *   P(k | the other items) ∝ Σ over θ of P(k | θ) · posterior(θ) / L(θ)
 */
import type { IrtCurves } from "./curves.ts";
import type { ItemEvidence, MarksPrediction } from "./evidence.ts";
import { addEvidence, expectation, posteriorOf } from "./posterior.ts";

export function predictByIrt(
  { thetas, logPrior, items }: IrtCurves,
  evidence: readonly ItemEvidence[],
): MarksPrediction {
  const logPosterior = logPrior.slice();
  for (const { item, likelihoods } of evidence) addEvidence(logPosterior, items[item], likelihoods);
  const { weights } = posteriorOf(logPosterior, thetas);
  const known = new Map(evidence.map(({ item, likelihoods }) => [item, likelihoods]));
  return {
    scoreProbabilities(item) {
      const { probabilities } = items[item];
      const own = known.get(item);
      const fromOthers = !own
        ? weights
        : weights.map(
            (weight, node) => weight / probabilities.reduce((all, curve, k) => all + own[k] * curve[node], 0),
          );
      const chances = probabilities.map((curve) => expectation(fromOthers, curve));
      const total = chances.reduce((all, chance) => all + chance);
      return chances.map((chance) => chance / total);
    },
    archetypeProbabilities: [],
    fitsNone: false,
  };
}
