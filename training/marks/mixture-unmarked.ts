/** Gives each archetype a chance of passing the items that nobody in its cohort had. */
import { least, range, sum } from "d3-array";
import { tabulateCurves } from "../../core/marks/curves.ts";
import { passProbability } from "../../core/marks/likelihoods.ts";
import type { IrtModel } from "../../core/marks/model.ts";
import { clamp } from "../../core/maths.ts";
import { classesOf, type Mixture, mixtureOf } from "./mixture-em.ts";

/**
 * It is IRT's chance, at the ability that would pass as many of the other items as the archetype does.
 *
 * @param counts For each item, how many students had a mark on it.
 */
export function withUnmarkedItems(mixture: Mixture, model: IrtModel, counts: Int32Array): Mixture {
  if (!counts.includes(0)) return mixture;
  const { thetas, items } = tabulateCurves(model);
  const chancesAt = range(thetas.length).map((node) =>
    items.map(({ probabilities }, j) => {
      const atNode = probabilities.map((curve) => curve[node]);
      return clamp(passProbability(model.items[j], atNode), 0.01, 0.99);
    }),
  );
  const passes = (chances: readonly number[]): number => sum(chances, (chance, j) => chance * counts[j]);
  return mixtureOf(
    classesOf(mixture).map(({ share, profile }) => {
      const nearest = least(chancesAt, (chances) => Math.abs(passes(chances) - passes(profile))) as number[];
      return { share, profile: profile.map((chance, j) => (counts[j] > 0 ? chance : nearest[j])) };
    }),
  );
}
