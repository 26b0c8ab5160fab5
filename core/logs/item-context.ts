/**
 * What the other items say of an item's mark. Each gives the models of marks one piece of evidence and never two: its
 * mark where that has arrived, and otherwise what its log says of the mark.
 */
import type { ItemObservation, PredictedMark } from "../ability/observations.ts";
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
  /** The marks that are predicted from logs, and how many of those logs are open. */
  predicted: PredictedMark[];
  predictedOpen: number;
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
  return attempts.map(({ observations }, row) => {
    const predicted: PredictedMark[] = [];
    let predictedOpen = 0;
    for (let place = 0; place < observations.length; place++) {
      const mark = observations[place].predicted;
      if (mark) predicted.push(mark);
      if (mark?.from.log.open) predictedOpen++;
    }
    return { scorer, prediction: predictions[row], observations, predicted, predictedOpen };
  });
}

/** An item's own log beside what the models of marks expect of it from the other items. */
export function contextInput(
  { heads, blend, formLength }: ItemsModel,
  own: ItemMemberPredictions,
  { scorer, prediction, predicted, predictedOpen }: MarksRow,
): BlendInput {
  const expected = prediction.scoreProbabilities(heads[own.head].marked);
  const others = own.base.slice();
  for (let k = 0; k < others.length; k++) others[k] = Math.log(expected[k] + 1e-6) - own.base[k];
  // One student's logs tend to mislead in the same direction, so many predictions say less than as many marks.
  const length = formLength ?? scorer.model.items.length;
  const ownMark = predicted.find(({ from }) => from === own);
  const itself = ownMark ? 1 : 0;
  const predictedShare = (predicted.length - itself) / length;
  const openShare = (predictedOpen - (own.log.open ? itself : 0)) / length;
  return {
    head: own.head,
    conditions: [own.conditions[0], own.conditions[1], predictedShare, openShare],
    base: own.base,
    signals: { own: ownMark?.departures ?? blendSignals(blend, own), others },
  };
}
