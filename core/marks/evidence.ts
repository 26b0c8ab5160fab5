/** What the models of marks read and give for one student. Both cost only as much as the items concerned. */
import { checkMark } from "./matrix.ts";
import { type MarkedItem, maxMark } from "./model.ts";
import { markWeights } from "./posterior.ts";

/** What is known of a student's score on one item. An item of which nothing is known has none. */
export interface ItemEvidence {
  /** An index into the model's items. */
  item: number;
  /** For each score value: one-hot for a mark, or p(score | log) / p(score) for a prediction. Only ratios matter. */
  likelihoods: ArrayLike<number>;
}

export interface MarksPrediction {
  /** The chance of each of an item's score values, given the evidence on the other items. */
  scoreProbabilities(item: number): ArrayLike<number>;
  /** For each archetype. Empty where the model has none. */
  archetypeProbabilities: ArrayLike<number>;
  /** Whether the student's marks are unlikely under every archetype. */
  fitsNone: boolean;
}

/** @throws InputError where the mark is below 0, or above the item's stated maximum. */
export function markEvidence(items: readonly MarkedItem[], item: number, mark: number, student: string): ItemEvidence {
  const { id, scoreValues, maxInferred } = items[item];
  checkMark({ id, max: maxMark(items[item]), maxInferred }, mark, student);
  const k = scoreValues.indexOf(mark);
  return { item, likelihoods: k < 0 ? markWeights(scoreValues, mark) : oneHot(scoreValues.length, k) };
}

/** Shared, since making an array for every mark takes longer than scoring it. */
const oneHots: number[][][] = [];

function oneHot(length: number, k: number): readonly number[] {
  oneHots[length] ??= Array.from({ length }, (_, row) => Array.from({ length }, (_, column) => Number(row === column)));
  return oneHots[length][k];
}
