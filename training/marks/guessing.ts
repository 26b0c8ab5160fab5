/**
 * Decides which items get a lower asymptote, and fits the model with them. An item marked all or nothing gets one where its
 * number of options is known. The other such items must earn theirs, together:
 *
 * 1. Each is fitted with an asymptote under a loose prior, and is taken to be guessable if its estimate is likelier from
 *    `GUESSABLE` than from 0, given the share of guessable items, which is estimated by EM.
 * 2. Guessing on those items must yield a real share of the marks. Less than that hardly moves an estimate, and is also what
 *    a skewed cohort looks like.
 * 3. The model with those asymptotes must beat the one without by AIC, counting effective parameters.
 */
import { mean, sum } from "d3-array";
import { itemAt } from "../../core/marks/irt.ts";
import { type IrtItem, maxMark } from "../../core/marks/model.ts";
import { clamp, sigmoid } from "../../core/maths.ts";
import { seededRandom } from "../../core/random.ts";
import type { Measurement, Normal } from "./empirical-bayes.ts";
import { blindGuess, type Calibration, type CalibrationOptions, fitIrt } from "./irt-fit.ts";
import { markCounts } from "./sparse-marks.ts";
import { type SparseScores, sampleScores, scoreCounts, withItems } from "./sparse-scores.ts";

const MIN_STUDENTS_TO_EARN = 100;
/** The model is chosen on a sample, and then needs only a few rounds on everyone. */
const MAX_STUDENTS_TO_CHOOSE_ON = 15_000;
const STARTING_TOLERANCE = 0.03;
const POLISHING_TOLERANCE = 0.01;
/** Enough to tell which items are guessed. */
const MAX_STUDENTS_TO_SCREEN_ON = 3000;
const SCREENING: CalibrationOptions = { guessingPrior: { mean: 0.15, sd: 0.1 }, tolerance: 0.01 };
/** The asymptotes of items that can be guessed. */
const GUESSABLE: Normal = { mean: 0.22, sd: 0.08 };
/** An item that cannot be guessed still has lucky and careless marks. */
const NOT_GUESSABLE: Normal = { mean: 0, sd: 0.02 };
const LEAST_SHARE_OF_MARKS = 0.08;
/** In log likelihood. */
const LEAST_GAIN = 3;

/** Items that end with an asymptote have only two score values, so `scores` must be passed through `withItems`. */
export function fitIrtWithGuessing(scores: SparseScores, options: CalibrationOptions = {}): Calibration {
  const students = markCounts(scores);
  const allOrNothing = scoreCounts(scores).map((counts, j) => students[j] > 0 && sum(counts.subarray(1, -1)) === 0);
  // Where an earlier calibration rests on more students than these marks do, it has settled the matter.
  const settled = scores.items.map((_, j) => {
    const { carried } = options.priors?.[j] ?? {};
    return carried && carried.students >= students[j] ? carried.curve : undefined;
  });
  const known = scores.items.map(
    ({ options = 0 }, j) => allOrNothing[j] && (settled[j] ? settled[j].guessing !== undefined : options > 1),
  );
  const candidates = allOrNothing.map((is, j) => is && !known[j] && !settled[j]);
  const sample = sampleOf(scores, MAX_STUDENTS_TO_CHOOSE_ON);
  const chosen = chooseAsymptotes(sample, known, candidates, options);
  if (sample === scores) return chosen;
  return fitIrt(withItems(scores, chosen.items), { ...options, start: chosen, tolerance: POLISHING_TOLERANCE });
}

/** A sample that leaves the average item this many students. */
function sampleOf(scores: SparseScores, studentsAnItem: number): SparseScores {
  const shareGiven = scores.columns.length / (scores.students * markCounts(scores).filter(Boolean).length) || 1;
  return sampleScores(scores, Math.round(studentsAnItem / shareGiven), seededRandom(0));
}

function chooseAsymptotes(
  scores: SparseScores,
  known: boolean[],
  candidates: boolean[],
  given: CalibrationOptions,
): Calibration {
  const refit = (
    data: SparseScores,
    from: Calibration,
    chosen: boolean[],
    options?: CalibrationOptions,
  ): Calibration => {
    const items = from.items.map((item, j) => (chosen[j] ? withAsymptote(item) : item));
    return fitIrt(withItems(data, items), { ...given, ...options, start: { items, populations: from.populations } });
  };
  const hasKnown = known.includes(true);
  const plain = fitIrt(scores, { ...given, ...(hasKnown && { tolerance: STARTING_TOLERANCE }) });
  const base = hasKnown ? refit(scores, plain, known) : plain;
  if (
    scores.students < MIN_STUDENTS_TO_EARN ||
    shareOfMarks(base.items, candidates, GUESSABLE.mean) < LEAST_SHARE_OF_MARKS
  )
    return base;

  const screened = refit(sampleOf(scores, MAX_STUDENTS_TO_SCREEN_ON), base, candidates, SCREENING);
  const earned = guessable(screened.asymptotes.map((asymptote, j) => (candidates[j] ? asymptote : undefined)));
  if (shareOfMarks(screened.items, earned) < LEAST_SHARE_OF_MARKS) return base;
  const richer = refit(scores, base, earned);
  const parameters = sum(richer.asymptotes, (own, j) => (own && earned[j] ? shareFromData(own) : 0));
  const gain = richer.logLikelihood - base.logLikelihood;
  const worthwhile =
    gain > Math.max(LEAST_GAIN, parameters) && shareOfMarks(richer.items, earned) >= LEAST_SHARE_OF_MARKS;
  return worthwhile ? richer : base;
}

/** How much of a parameter an asymptote is: 1 where its item's marks settle it, and 0 where its prior does. */
const shareFromData = ({ variance }: Measurement): number => GUESSABLE.sd ** 2 / (GUESSABLE.sd ** 2 + variance);

/** A starting point that gives an average student about the same chance as before. */
export function withAsymptote(item: IrtItem): IrtItem {
  const max = maxMark(item);
  const guessing = 0.8 * blindGuess(item);
  const known = clamp((itemAt(item, 0).mean / max - guessing) / (1 - guessing), 0.05, 0.999);
  const slope = item.slope / (1 - guessing);
  return { ...item, scoreValues: [0, max], slope, intercepts: [0, Math.log(known / (1 - known))], guessing };
}

/** Of all the marks on offer, the share that guessing on the chosen items yields. */
function shareOfMarks(items: readonly IrtItem[], chosen: readonly boolean[], asymptote?: number): number {
  const onOffer = (item: IrtItem): number => maxMark(item) * item.students;
  return (
    sum(items, (item, j) => (chosen[j] ? (asymptote ?? item.guessing ?? 0) * onOffer(item) : 0)) / sum(items, onOffer)
  );
}

/** An easy item says almost nothing of its asymptote, so it goes the way of most others. */
function guessable(asymptotes: readonly (Measurement | undefined)[]): boolean[] {
  const logDensity = ({ value, variance }: Measurement, from: Normal): number =>
    -((value - from.mean) ** 2 / (variance + from.sd ** 2) + Math.log(variance + from.sd ** 2)) / 2;
  const logRatios = asymptotes.map((own) =>
    own ? logDensity(own, GUESSABLE) - logDensity(own, NOT_GUESSABLE) : Number.NaN,
  );
  let logOdds = 0;
  for (let round = 0; round < 50; round++) {
    const share = clamp(mean(logRatios, (ratio) => sigmoid(ratio + logOdds)) as number, 0.02, 0.98);
    logOdds = Math.log(share / (1 - share));
  }
  return logRatios.map((ratio) => ratio + logOdds > 0);
}
