/** Turns one student's row of scores into the parts of an estimate, and says where the evidence is thin. */
import type { ArchetypeEstimate, ItemEstimate } from "../estimate.ts";
import { markThin } from "../thin.ts";
import type { MarksPrediction } from "./evidence.ts";
import { passProbability } from "./likelihoods.ts";
import type { IrtItem, MarksModel } from "./model.ts";

/** With fewer students than this, an item's pass rate alone is uncertain by over 0.1. */
export const FEW_STUDENTS = 25;

export function itemEstimate(item: IrtItem, probabilities: ArrayLike<number>): ItemEstimate {
  const scoreProbabilities = item.scoreValues.map((_, k) => probabilities[k]);
  const pCorrect = Math.min(1, passProbability(item, probabilities));
  const estimate: ItemEstimate = { pCorrect, scoreValues: item.scoreValues, scoreProbabilities };
  const { students } = item;
  if (students < FEW_STUDENTS) markThin(estimate, { code: "few-marks-on-item", values: { students } });
  return estimate;
}

export function archetypeOf(
  model: MarksModel,
  prediction: Omit<MarksPrediction, "scoreProbabilities">,
): ArchetypeEstimate | undefined {
  if (!model.archetypes) return undefined;
  const { list, thin, thinReason } = model.archetypes;
  const probabilities = Array.from(prediction.archetypeProbabilities);
  const id = probabilities.indexOf(Math.max(...probabilities));
  const archetype: ArchetypeEstimate = { id, label: list[id].label, probabilities };
  if (prediction.fitsNone) archetype.fitsNone = true;
  if (thin) Object.assign(archetype, { thin, thinReason });
  if (probabilities[id] < 0.5) markThin(archetype, { code: "no-likely-archetype", values: {} });
  if (probabilities.every((probability, other) => Math.abs(probability - list[other].share) < 0.01)) {
    markThin(archetype, { code: "archetypes-not-told-apart", values: {} });
  }
  return archetype;
}
