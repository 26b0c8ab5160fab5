/**
 * What the other items say of an item's mark. Each gives the models of marks one piece of evidence and never two: its
 * mark where that has arrived, and otherwise what its log says of the mark.
 */
import type { ItemObservation } from "../ability/observations.ts";
import {
  flatLikelihoods,
  itemPart,
  type ScoreLayout,
  type ScoreLikelihoods,
  setLikelihood,
  setMark,
} from "../marks/likelihoods.ts";
import type { MarksPredictions, MarksScorer } from "../marks/scorer.ts";
import { type BlendInput, blendSignals } from "./blend.ts";
import type { ItemMemberPredictions } from "./member-runner.ts";
import type { ItemsModel } from "./model.ts";

export interface ObservedAttempt {
  student: string;
  observations: readonly ItemObservation[];
}

/** One student's row of what the models of marks predict. */
export interface MarksRow extends Pick<ObservedAttempt, "observations"> {
  scorer: MarksScorer;
  predictions: MarksPredictions;
  row: number;
}

/** @throws InputError where a mark is above its item's stated maximum. */
export function scoreLikelihoods(layout: ScoreLayout, attempts: readonly ObservedAttempt[]): ScoreLikelihoods {
  const likelihoods = flatLikelihoods(layout, attempts.length);
  attempts.forEach(({ student, observations }, row) => {
    for (const { item, mark, predicted } of observations) {
      if (!Number.isNaN(mark)) setMark(likelihoods, row, item, mark, student);
      else if (predicted && !predicted.from.log.rapid) setLikelihood(likelihoods, row, item, predicted.ratios);
    }
  });
  return likelihoods;
}

/** An item's own log beside what the models of marks expect of it from the other items. */
export function contextInput(
  { heads, blend, formLength }: ItemsModel,
  own: ItemMemberPredictions,
  { scorer, predictions, row, observations }: MarksRow,
): BlendInput {
  const expected = itemPart(scorer.layout, predictions.blendProbabilities, row, heads[own.head].marked);
  const others = own.base.map((logRate, k) => Math.log(expected[k] + 1e-6) - logRate);
  // One student's logs tend to mislead in the same direction, so many predictions say less than as many marks.
  let predictedShare = 0;
  let openShare = 0;
  const share = 1 / (formLength ?? scorer.model.items.length);
  for (const { predicted } of observations) {
    if (!predicted || predicted.from === own) continue;
    predictedShare += share;
    if (predicted.from.log.open) openShare += share;
  }
  return {
    head: own.head,
    conditions: [...own.conditions, predictedShare, openShare],
    base: own.base,
    signals: { own: blendSignals(blend, own), others },
  };
}
