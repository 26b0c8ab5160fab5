/**
 * Whether a student guessed at the items that they would have failed. A guess from haste or boredom falls on any item, and says
 * little of ability. One that is aimed at a hard item says as much as failing it.
 *
 * Given that k of n items were guessed at, any set is as likely as another in the first case. In the second, a set's chance is in
 * proportion to the product of its items' odds of failure, which under the Rasch model does not depend on theta. No mark is read,
 * so a higher one still never lowers the estimate.
 */
import { clamp, sigmoid } from "../maths.ts";
import type { ThetaModel } from "./likelihood.ts";
import type { ItemObservation } from "./observations.ts";

/** One guesser in ten is taken to choose, before their items are seen. */
const PRIOR_LOG_ODDS = Math.log(1 / 9);

/** The chance that the guesses were aimed. */
export function chanceOfChosenGuesses({ curves, zs }: ThetaModel, observations: readonly ItemObservation[]): number {
  const guesses = observations.filter(({ response }) => response === "guessed");
  if (guesses.length === 0) return 0;
  const oddsOf = ({ item }: ItemObservation): number => {
    const fails = clamp(curves.items[item].probabilities[0][zs.length >> 1], 0.02, 0.98);
    return fails / (1 - fails);
  };
  // The mean product of odds over all sets of k among the first n items, by k.
  const means = new Float64Array(guesses.length + 1).fill(1, 0, 1);
  for (const [place, observation] of observations.entries()) {
    const n = place + 1;
    const odds = oddsOf(observation);
    for (let k = Math.min(n, guesses.length); k > 0; k--) means[k] = ((n - k) * means[k] + k * odds * means[k - 1]) / n;
  }
  let logOdds = PRIOR_LOG_ODDS - Math.log(means[guesses.length]);
  for (const guess of guesses) logOdds += Math.log(oddsOf(guess));
  return sigmoid(logOdds);
}
