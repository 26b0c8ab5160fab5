/**
 * Theta from what an attempt shows of each item: the posterior mean (EAP; Bock and Mislevy 1982), with bounds on how far
 * anything but marks may move it.
 */

import type { Attempt } from "../attempt.ts";
import { addMark, type Posterior, posteriorOf, standardError } from "../marks/posterior.ts";
import { clamp } from "../maths.ts";
import { ownValue } from "../own-value.ts";
import { chanceOfChosenGuesses } from "./chosen-guesses.ts";
import { logPosteriorFrom, type ThetaModel, type WeighedEvidence, weighEvidence } from "./likelihood.ts";
import type { EvidenceWeights } from "./model.ts";
import { type ItemObservation, isEvidence } from "./observations.ts";

export interface EstimateWithError {
  estimate: number;
  se: number;
}

export interface Theta extends EstimateWithError {
  /** IRT's own, from the recorded marks and nothing else. */
  fromMarks: EstimateWithError;
  /** Before the bounds. */
  posterior: Posterior;
}

/** The most that a student can gain by skipping an item in place of failing it, in SDs of ability. */
const MOST_GAINED_BY_SKIPPING = 0.2;
/** A skip or a guess is penalised for what its log would have shown, at this many SDs below the usual. */
const WITHHELD_SDS = 4;

export function estimateTheta(
  model: ThetaModel,
  observations: readonly ItemObservation[],
  attempt: Pick<Attempt, "marks">,
): Theta {
  const { curves, marks, process } = model;
  const summarise = (posterior: Posterior): EstimateWithError => ({
    estimate: posterior.mean,
    se: standardError(marks, posterior),
  });
  const posteriorWith = (weights: EvidenceWeights, weighed: WeighedEvidence): Posterior =>
    posteriorOf(logPosteriorFrom(model, weighed, weights), curves.thetas);

  const recorded = observations.filter(({ item, mark }) => mark === ownValue(attempt.marks, marks.items[item].id));
  const marksPosterior = posteriorOfMarks(model, recorded);
  const fromMarks = summarise(marksPosterior);
  const evidence = observations.filter(isEvidence);
  const onlyRecorded = evidence.length === recorded.length;
  if (onlyRecorded && evidence.every(isOnlyAMark)) return { ...fromMarks, fromMarks, posterior: marksPosterior };

  const { guessedMark } = process.weights;
  const chosen = chanceOfChosenGuesses(model, evidence);
  const powers = { ...process.weights, guessedMark: guessedMark + (1 - guessedMark) * chosen };
  const weighed = weighEvidence(model, evidence, powers);
  // Marks, predicted where they have not arrived. Once all have, this is `fromMarks`.
  const marksOnly = onlyRecorded ? fromMarks : summarise(posteriorWith(withoutProcess(powers), weighed));
  const posterior = posteriorWith(powers, weighed);
  const allowance = MOST_GAINED_BY_SKIPPING * marks.ability.sd;
  let estimate = posterior.mean;
  const withheld = evidence.reduce(
    (total, { response }) => total + (response === "skipped" ? 1 : response === "guessed" ? powers.guessedMark : 0),
    0,
  );
  const withheldShare = withheld / (evidence.length || 1);
  const withheldSd = process.usualShift * marksOnly.se * Math.sqrt(withheldShare);
  // No honest log could have given less than one standard error below the marks, so the penalty stops short of that.
  const fullyPenalised = Math.min(estimate, marksOnly.estimate - marksOnly.se + allowance);
  estimate = Math.max(fullyPenalised, estimate - Math.max(0, WITHHELD_SDS * withheldSd - allowance));
  estimate = clamp(estimate, marksOnly.estimate - marksOnly.se, marksOnly.estimate + marksOnly.se);
  // The estimate errs by as much again as it was moved off the posterior's mean, or rests on skips that may be undone.
  const settled = evidence.filter(({ provisional }) => !provisional);
  const provisionalShift =
    settled.length < evidence.length
      ? posteriorWith(powers, weighEvidence(model, settled, powers)).mean - posterior.mean
      : 0;
  const se = standardError(marks, {
    mean: estimate,
    variance: posterior.variance + (estimate - posterior.mean) ** 2 + provisionalShift ** 2,
  });
  return { estimate, se, fromMarks, posterior };
}

export function posteriorOfMarks({ curves }: ThetaModel, marked: readonly ItemObservation[]): Posterior {
  const logPosterior = curves.logPrior.slice();
  for (const { item, mark } of marked) addMark(logPosterior, curves.items[item], mark);
  return posteriorOf(logPosterior, curves.thetas);
}

export const withoutProcess = (weights: EvidenceWeights): EvidenceWeights => ({
  ...weights,
  time: 0,
  processScore: 0,
  distractor: 0,
  guessedMark: 1,
});

const isOnlyAMark = ({ response, time, processScore, option }: ItemObservation): boolean =>
  response === "worked" && Number.isNaN(time) && Number.isNaN(processScore) && option === undefined;
