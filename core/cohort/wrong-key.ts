/**
 * Whether another option than the key behaves like the right answer. Each option in turn is taken to be right, under
 * the nested logit model of Suh and Bolt (2010, Psychometrika 75) in its simplest form:
 *
 *     P(right | z) = 1 / (1 + exp(−(intercept + slope · z))),  where z is the student's z-score on the other questions,
 *
 * and wrong answers are shared among the other options in proportions with a Dirichlet prior. The parameters are
 * integrated out, and Bayes's rule gives each option's chance of being right. So a hard question with a tempting wrong
 * answer is not flagged, as long as it is the weaker students whom it tempts.
 */
import { greatestIndex, range, sum } from "d3-array";
import { gammaln } from "simple-statistics";
import { sigmoid, softmaxInPlace } from "../maths.ts";

/** The z-score of each band of students. */
export const BAND_SCORES: readonly number[] = range(-2, 2.1, 0.5);

/** Before the answers are seen. */
const CHANCE_OF_WRONG_KEY = 0.02;
const SLOPES = { values: range(0, 2.6, 0.25), mean: 0.9, sd: 0.45 };
const INTERCEPTS = { values: range(-4, 5, 0.2), mean: 0.5, sd: 1.3 };
const DIRICHLET_CONCENTRATION = 1.5;
/** The model is rough, so a larger cohort is counted as this many: past it, misfit would outweigh the evidence. */
const MOST_STUDENTS = 1000;
const FEWEST_STUDENTS = 10;

/** The students who chose one option, in each band. */
export type BandCounts = readonly number[];

/** Where the key is more likely wrong than right, the index of the distractor that is likeliest to be right. */
export function likelierKey(key: BandCounts, distractors: readonly BandCounts[]): number | undefined {
  const options = [key, ...distractors];
  const students = sum(options.flat());
  if (students < FEWEST_STUDENTS || distractors.length === 0) return undefined;
  const scaled = options.map((counts) => counts.map((count) => count * Math.min(1, MOST_STUDENTS / students)));
  const everyone = BAND_SCORES.map((_, band) => sum(scaled, (counts) => counts[band]));
  const chances = scaled.map((counts, index) => {
    const prior = index === 0 ? 1 - CHANCE_OF_WRONG_KEY : CHANCE_OF_WRONG_KEY / distractors.length;
    // The terms of the Dirichlet-multinomial that depend on which option is left out of it.
    const wrongAnswers =
      -gammaln(sum(counts) + DIRICHLET_CONCENTRATION) -
      gammaln(sum(everyone) - sum(counts) + distractors.length * DIRICHLET_CONCENTRATION);
    return Math.log(prior) + logMarginalLikelihood(counts, everyone) + wrongAnswers;
  });
  softmaxInPlace(chances);
  return chances[0] < 0.5 ? greatestIndex(chances.slice(1)) : undefined;
}

/** Up to a constant. */
const logPrior = (value: number, { mean, sd }: typeof SLOPES): number => -(((value - mean) / sd) ** 2) / 2;

function logMarginalLikelihood(right: BandCounts, everyone: BandCounts): number {
  const terms = SLOPES.values.flatMap((slope) =>
    INTERCEPTS.values.map((intercept) =>
      BAND_SCORES.reduce((total, z, band) => {
        const chance = sigmoid(intercept + slope * z);
        return total + right[band] * Math.log(chance) + (everyone[band] - right[band]) * Math.log(1 - chance);
      }, logPrior(slope, SLOPES) + logPrior(intercept, INTERCEPTS)),
    ),
  );
  return softmaxInPlace(terms);
}
