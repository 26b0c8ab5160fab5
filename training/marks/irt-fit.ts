/**
 * Calibrates the IRT model by marginal maximum likelihood with EM (Bock and Aitkin 1981). Items that were not given are
 * left out of a student's likelihood, which is right for fixed, random and adaptive forms alike (Mislevy and Wu 1996).
 * Each population has its own distribution of ability (Bock and Zimowski 1997). After each round the scale is reset to mean 0
 * and SD 1, which removes EM's slowest direction (parameter expansion: Liu, Rubin and Wu 1998), and the priors on slopes and
 * lower asymptotes are re-estimated from the whole bank.
 */
import { range, sum } from "d3-array";
import { tabulateCurves } from "../../core/marks/curves.ts";
import { rescaled, rescaledAbility, STANDARD, standardising } from "../../core/marks/irt.ts";
import type { AbilityDistribution, IrtItem, IrtModel, MarkedItem } from "../../core/marks/model.ts";
import { type Measurement, type Normal, pool } from "./empirical-bayes.ts";
import { abilityOnItem, expectedCounts, pooledAbility, populationAbilities, reliabilityOf } from "./irt-e-step.ts";
import { type ItemStep, movement, stepItem, typicalSlope } from "./irt-m-step.ts";
import { countTable, type ItemPrior } from "./item-prior.ts";
import { withPriorStudent } from "./responses.ts";
import { longestForm, type SparseScores, scoreCounts } from "./sparse-scores.ts";

/** What one fit can hand to the next, to start from. */
export interface CohortFit extends IrtModel {
  populations?: AbilityDistribution[];
  /** The bank's distributions, in the units of `USUAL_SLOPES` and `USUAL_GUESSING`. */
  slopes?: Normal;
  guesses?: Normal;
}

export interface Calibration extends CohortFit {
  logLikelihood: number;
  /** For each item with a lower asymptote, what its own marks say of it. */
  asymptotes: (Measurement | undefined)[];
  /** For each item, those of the students who had it. */
  abilities: AbilityDistribution[];
}

export interface CalibrationOptions {
  /** Parameters to start from, for some or all of the items. Those that have `guessing` keep a lower asymptote. */
  start?: Omit<CohortFit, "items" | "ability"> & { items: readonly (IrtItem | undefined)[] };
  /** For each item, on the scale of the fit. */
  priors?: readonly (ItemPrior | undefined)[];
  /** Holds the items of `start` fixed, and estimates the cohort's mean and SD on their scale. Otherwise those are 0 and 1. */
  holdsStart?: boolean;
  /** A prior for every lower asymptote, in place of the one estimated. */
  guessingPrior?: Normal;
  tolerance?: number;
}

const MAX_ROUNDS = 200;
const TOLERANCE = 2e-3;
/** Of a large bank, this share of the items may still be creeping when the fit stops. Their own marks hardly place them. */
const UNSETTLED_SHARE = 0.005;
/** In units of `typicalSlope`. */
export const USUAL_SLOPES: Normal = { mean: 1, sd: 0.4 };
/** In units of `blindGuess`. Wrong options attract, so asymptotes are often below a blind guess. */
const USUAL_GUESSING: Normal = { mean: 0.9, sd: 0.25 };

/** The chance of guessing an item right, taking four options where their number is not known. */
export const blindGuess = ({ options = 4 }: MarkedItem): number => 1 / options;

export function guessingPriorOf(item: MarkedItem, { mean, sd }: Normal = USUAL_GUESSING): Normal {
  return { mean: mean * blindGuess(item), sd: sd * blindGuess(item) };
}

/** An item that nobody has a mark on is passed through as it starts, and costs nothing. */
export function fitIrt(scores: SparseScores, options: CalibrationOptions = {}): Calibration {
  const { start, priors } = options;
  const all = scoreCounts(scores).map((counts, j) => ({
    ...(start?.items[j] ?? firstGuess(scores.items[j], counts)),
    students: sum(counts),
  }));
  const marked = range(all.length).filter((j) => all[j].students > 0);
  const places = new Int32Array(all.length).fill(-1);
  for (const [place, j] of marked.entries()) places[j] = place;
  const items = marked.map((j) => all[j]);
  const columns = marked.length === all.length ? scores.columns : scores.columns.map((j) => places[j]);
  const fit = runEm({ ...scores, items, columns }, items, {
    ...options,
    start: start && { ...start, items: marked.map((j) => start.items[j]) },
    priors: priors && marked.map((j) => priors[j]),
  });
  return {
    ...fit,
    items: all.map((item, j) => fit.items[places[j]] ?? item),
    asymptotes: all.map((_, j) => fit.asymptotes[places[j]]),
    abilities: all.map((_, j) => fit.abilities[places[j]] ?? fit.ability),
  };
}

function runEm(scores: SparseScores, first: IrtItem[], options: CalibrationOptions): Calibration {
  const { start, priors, holdsStart, guessingPrior, tolerance = TOLERANCE } = options;
  let items = first;
  const known = priors?.map((prior, j) => prior && { ...prior, ...countTable(prior.groups, items[j].scoreValues) });
  // Resetting the scale moves the items only so far as these marks, and not their priors, are what holds them.
  const ownShare =
    scores.scores.length / (scores.scores.length + sum(priors ?? [], (prior) => prior?.carried?.students)) || 0;
  const longest = longestForm(scores);
  let { slopes = USUAL_SLOPES, guesses = USUAL_GUESSING, populations = [] } = start ?? {};
  let ability = STANDARD;
  for (let round = 1; ; round++) {
    const curves = tabulateCurves({ items, ability, longestForm: longest });
    const expected = expectedCounts(scores, curves, populations);
    const reliability = reliabilityOf(expected, ability.sd);
    const steps = items.map((item, j) => {
      const own = { slope: slopes, guessing: guessingPrior ?? guessingPriorOf(item, guesses), own: known?.[j] };
      return stepItem(item, expected.counts[j], curves.thetas, own, reliability);
    });
    const pooled = pooledAbility(expected, STANDARD);
    const change = holdsStart ? STANDARD : standardising(pooled);
    const itemsChange = toward(STANDARD, change, ownShare);
    const next = steps.map(({ item }, j) => (holdsStart && start?.items[j] ? items[j] : rescaled(item, itemsChange)));
    const unsettled = sum(next, (item, j) => Number(movement(items[j], item) >= tolerance));
    const cohortMoved = holdsStart && distance(ability, pooled) >= tolerance / 2;
    if ((round > 1 && unsettled <= UNSETTLED_SHARE * items.length && !cohortMoved) || round === MAX_ROUNDS) {
      const abilities = expected.counts.map((counts) => pooledAbility(abilityOnItem(counts, curves.thetas), ability));
      const asymptotes = steps.map(({ guessing }) => guessing);
      const { logLikelihood } = expected;
      return { items, ability, populations, slopes, guesses, logLikelihood, asymptotes, abilities };
    }
    items = next;
    if (holdsStart) ability = pooled;
    populations = populationAbilities(expected, pooled).map((own) => rescaledAbility(own, change));
    // Slopes and asymptotes can explain the same marks, so whole steps in both would overshoot.
    const share = reliability / 2;
    const measured = steps.map(({ slope }) => slope);
    slopes = toward(slopes, pool(measured, USUAL_SLOPES), share);
    guesses = toward(guesses, pool(steps.flatMap(inBlindGuesses), USUAL_GUESSING), share);
  }
}

const distance = (a: AbilityDistribution, b: AbilityDistribution): number =>
  Math.abs(a.mean - b.mean) + Math.abs(a.sd - b.sd);

function toward(from: Normal, to: Normal, share: number): Normal {
  return { mean: from.mean + share * (to.mean - from.mean), sd: from.sd + share * (to.sd - from.sd) };
}

function inBlindGuesses({ item, guessing }: ItemStep): Measurement[] {
  const unit = blindGuess(item);
  return guessing ? [{ value: guessing.value / unit, variance: guessing.variance / unit ** 2 }] : [];
}

/** The distribution of ability in the cohort and in each population, with the items held fixed. */
export function fitCohortAbility(scores: SparseScores, start: CohortFit): CohortFit {
  const model = { ...start, longestForm: longestForm(scores) };
  // The items do not change, so they are tabulated again only when the cohort has moved well away from the grid's centre.
  let centre = model.ability;
  let curves = tabulateCurves(model);
  for (let round = 0, change = 1; round < MAX_ROUNDS && change > TOLERANCE / 4; round++) {
    const expected = expectedCounts(scores, curves, model.populations?.length ? model.populations : [model.ability]);
    const ability = pooledAbility(expected, start.ability);
    change = distance(ability, model.ability) / ability.sd;
    Object.assign(model, { ability, populations: populationAbilities(expected, ability) });
    if (distance(ability, centre) < 0.3 * centre.sd) continue;
    centre = ability;
    curves = tabulateCurves(model);
  }
  return model;
}

/** Exact if ability were normal among the students with each mark. */
function firstGuess(item: MarkedItem, observed: Float64Array): IrtItem {
  const { scoreValues } = item;
  const slope = typicalSlope(item);
  const counts = withPriorStudent(observed);
  const meanMark = sum(scoreValues, (mark, k) => mark * counts[k]) / sum(counts);
  const spread = (mark: number): number => (slope * (mark - meanMark)) ** 2;
  const shrinkage = 1 + sum(scoreValues, (mark, k) => spread(mark) * counts[k]) / sum(counts);
  const logits = scoreValues.map((mark, k) => Math.log(counts[k]) - spread(mark) / (2 * shrinkage));
  return { ...item, slope, intercepts: logits.map((logit) => logit - logits[0]), students: 0 };
}
