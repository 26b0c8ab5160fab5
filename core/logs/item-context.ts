/**
 * What the other items say of an item's mark. Each gives the models of marks one piece of evidence and never two: its
 * mark where that has arrived, and otherwise what its log says of the mark.
 */
import type { ItemObservation } from "../ability/observations.ts";
import { type ItemEvidence, type MarksPrediction, markEvidence } from "../marks/evidence.ts";
import type { MarksScorer } from "../marks/scorer.ts";
import { type BlendInput, blendSignals } from "./blend.ts";
import type { ItemMemberPredictions } from "./member-runner.ts";
import type { ItemsModel } from "./model.ts";

interface ObservedAttempt {
  student: string;
  observations: readonly ItemObservation[];
}

/** What the models of marks make of one student. */
export interface MarksRow extends Pick<ObservedAttempt, "observations"> {
  scorer: MarksScorer;
  prediction: MarksPrediction;
}

/** @throws InputError where a mark is above its item's stated maximum. */
export async function predictMarks(scorer: MarksScorer, attempts: readonly ObservedAttempt[]): Promise<MarksRow[]> {
  const evidence = attempts.map(({ student, observations }) => {
    const own: ItemEvidence[] = [];
    for (const { item, mark, predicted } of observations) {
      if (!Number.isNaN(mark)) own.push(markEvidence(scorer.model.items, item, mark, student));
      else if (predicted && !predicted.from.log.rapid) own.push({ item, likelihoods: predicted.ratios });
    }
    return own;
  });
  const predictions = await scorer.predictEach(evidence);
  return attempts.map(({ observations }, row) => ({ scorer, prediction: predictions[row], observations }));
}

/** An item's own log beside what the models of marks expect of it from the other items. */
export function contextInput(
  { heads, blend, formLength }: ItemsModel,
  own: ItemMemberPredictions,
  { scorer, prediction, observations }: MarksRow,
): BlendInput {
  const expected = prediction.scoreProbabilities(heads[own.head].marked);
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
