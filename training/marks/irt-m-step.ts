/**
 * EM's M-step for one item: a step of Fisher scoring on its expected counts, under its priors. The parameters are the slope,
 * then every intercept but the first, which is 0, then the lower asymptote if the item has one.
 */
import { deviation, sum } from "d3-array";
import { CholeskyDecomposition, Matrix } from "ml-matrix";
import { itemAt } from "../../core/marks/irt.ts";
import type { IrtItem, MarkedItem } from "../../core/marks/model.ts";
import type { Measurement, Normal } from "./empirical-bayes.ts";
import { abilityOnItem } from "./irt-e-step.ts";
import type { CountTable, ItemPrior } from "./item-prior.ts";

export interface ItemPriors {
  /** In units of `typicalSlope`. */
  slope: Normal;
  guessing: Normal;
  /** What is known of this item in particular, with its pseudo-students laid out for its score values. */
  own?: ItemPrior & CountTable;
}

export interface ItemStep {
  item: IrtItem;
  /** What the item's marks alone say, without its priors. The slope is in units of `typicalSlope`. */
  slope: Measurement;
  guessing?: Measurement;
}

/** Of the log likelihood. Only the lower triangle of `information` is filled. */
interface Derivatives {
  gradient: number[];
  information: number[][];
}

/** A step this short cannot overshoot, so it is not checked. */
const SAFE_STEP = 0.2;
/** The slope's prior is Student's t, so that a very steep or a negative slope survives given the evidence. */
const SLOPE_PRIOR_DEGREES = 4;
/** A slope may be negative only this many standard errors below 0. Otherwise chance alone could make a mark lower ability. */
const REVERSED_Z = -3;
/** In units of `typicalSlope`. */
const LEAST_SLOPE = 0.02;
const MOST_GUESSING = 0.6;
/** Keeps the chance of full marks off 0, where its logarithm has no slope. */
const LEAST_GUESSING = 1e-3;
/** Keeps some chance on a score value that an earlier calibration lacks. */
const LEAST_TYPICAL_STUDENT = 0.1;
const NEGLIGIBLE_STUDENTS = 1e-4;
/** A precision that holds a parameter at its bound. */
const RIGID = 1e12;

/** 1.2 for a one-mark item, and less for each mark as the marks spread. */
export function typicalSlope({ scoreValues }: Pick<MarkedItem, "scoreValues">): number {
  return 0.6 / ((deviation(scoreValues) as number) * Math.sqrt(1 - 1 / scoreValues.length));
}

/** The largest change in a parameter, in logits, counting the slope as a share of a typical one. */
export function movement(from: IrtItem, to: IrtItem): number {
  const intercepts = from.intercepts.map((value, k) => Math.abs(value - to.intercepts[k]));
  const guessing = 4 * Math.abs((from.guessing ?? 0) - (to.guessing ?? 0));
  return Math.max(Math.abs(from.slope - to.slope) / typicalSlope(from), guessing, ...intercepts);
}

/**
 * @param expected For each score value, the students at each node of `grid`.
 * @param reliability The share of the information in the counts that is real, abilities being uncertain.
 */
export function stepItem(
  item: IrtItem,
  expected: Float64Array[],
  grid: Float64Array,
  priors: ItemPriors,
  reliability: number,
): ItemStep {
  const { counts, thetas } = withPriorStudents(expected, grid, priors.own);
  const { carried, students: lent = 0 } = priors.own ?? {};
  const centreOn = (own: number | undefined, usual: number): number =>
    usual + (carried?.share ?? 0) * ((own ?? usual) - usual);
  const guessed = item.guessing !== undefined;
  const values = [item.slope, ...item.intercepts.slice(1), ...(guessed ? [item.guessing as number] : [])];
  const last = values.length - 1;
  const unit = typicalSlope(item);
  // A curve whose place is uncertain is flatter on average: by 1 / √(1 + π · variance / 8), with a variance of about 5 / n
  // logits².
  const known = item.students + lent;
  const usualSlope = unit * priors.slope.mean * Math.sqrt(known / (known + 2));
  const centres = values.with(0, centreOn(carried?.curve.slope, usualSlope));
  const precisions = values.map(() => 0);
  precisions[0] =
    (SLOPE_PRIOR_DEGREES + 1) / (SLOPE_PRIOR_DEGREES * (unit * priors.slope.sd) ** 2 + (item.slope - centres[0]) ** 2);
  if (guessed) {
    centres[last] = centreOn(carried?.curve.guessing, priors.guessing.mean);
    precisions[last] = priors.guessing.sd ** -2;
  }

  const derivatives = (guessed ? guessingDerivatives : partialCreditDerivatives)(item, counts, thetas);
  const free = solve(derivatives, values, centres, precisions);
  const measure = (p: number, scale: number): Measurement => {
    const variance = free.variance(p);
    const information = Math.max(1e-6, reliability * (1 / variance - precisions[p]));
    const gradient = free.step[p] / variance + precisions[p] * (values[p] - centres[p]);
    return { value: (values[p] + gradient / information) / scale, variance: 1 / (information * scale ** 2) };
  };
  const slope = measure(0, unit);
  const bounds: [number, number, number][] = [];
  if (slope.value > REVERSED_Z * Math.sqrt(slope.variance)) bounds.push([0, LEAST_SLOPE * unit, Infinity]);
  if (guessed) bounds.push([last, LEAST_GUESSING, MOST_GUESSING]);
  let { step } = free;
  const heldCentres = [...centres];
  const heldPrecisions = [...precisions];
  for (const [p, low, high] of [...bounds, ...bounds]) {
    if (heldPrecisions[p] === RIGID || (values[p] + step[p] >= low && values[p] + step[p] <= high)) continue;
    heldCentres[p] = values[p] + step[p] < low ? low : high;
    heldPrecisions[p] = RIGID;
    step = solve(derivatives, values, heldCentres, heldPrecisions).step;
  }

  const itemOf = ([newSlope, ...rest]: number[]): IrtItem => ({
    ...item,
    slope: newSlope,
    intercepts: [0, ...rest.slice(0, counts.length - 1)],
    ...(guessed && { guessing: rest[last - 1] }),
  });
  const moved = (length: number): number[] => values.map((value, p) => value + length * step[p]);
  const objective = (trial: number[]): number =>
    logLikelihood(itemOf(trial), counts, thetas) -
    sum(trial, (value, p) => precisions[p] * (value - centres[p]) ** 2) / 2;
  let length = 1;
  while (movement(item, itemOf(moved(length))) > SAFE_STEP && !(objective(moved(length)) >= objective(values)))
    length /= 2;
  return { item: itemOf(moved(length)), slope, ...(guessed && { guessing: measure(last, 1) }) };
}

/**
 * The intercepts' prior: one more student, shared among the score values, at the mean ability of those given the item. At
 * the cohort's mean they would flatten every item that an adaptive test gives only to the strongest or the weakest.
 */
function withPriorStudents(expected: Float64Array[], grid: Float64Array, own: ItemPriors["own"]): CountTable {
  const { students, means } = abilityOnItem(expected, grid);
  const typical = Math.max(LEAST_TYPICAL_STUDENT, 1 - (own?.carried?.share ?? 0)) / expected.length;
  const thetas = [students > 0 ? means / students : 0, ...Array.from(own?.thetas ?? [])];
  const counts = expected.map((_, k) => [typical, ...Array.from(own?.counts[k] ?? [])]);
  for (let node = 0; node < grid.length; node++) {
    let atNode = 0;
    for (const row of expected) atNode += row[node];
    if (atNode < NEGLIGIBLE_STUDENTS) continue;
    thetas.push(grid[node]);
    for (let k = 0; k < counts.length; k++) counts[k].push(expected[k][node]);
  }
  return { thetas, counts };
}

/** The step to the posterior's mode, and a parameter's variance there. */
function solve(
  { gradient, information }: Derivatives,
  values: number[],
  centres: number[],
  precisions: number[],
): { step: number[]; variance(p: number): number } {
  // The small ridge covers score values too unlikely to have any curvature.
  const curvature = information.map((row, i) =>
    row.map((value, k) => (k > i ? information[k][i] : value + (k === i ? precisions[i] + 1e-6 : 0))),
  );
  const factor = new CholeskyDecomposition(curvature);
  const solved = (right: number[]): number[] => factor.solve(Matrix.columnVector(right)).to1DArray();
  return {
    step: solved(gradient.map((value, p) => value - precisions[p] * (values[p] - centres[p]))),
    variance: (p) => solved(values.map((_, other) => Number(other === p)))[p],
  };
}

function logLikelihood(item: IrtItem, counts: CountTable["counts"], thetas: CountTable["thetas"]): number {
  let total = 0;
  for (let node = 0; node < thetas.length; node++) {
    const { probabilities } = itemAt(item, thetas[node]);
    for (const [k, row] of counts.entries()) if (row[node] > 0) total += row[node] * Math.log(probabilities[k]);
  }
  return total;
}

function zeroDerivatives(size: number): Derivatives {
  const zeros = (): number[] => new Array<number>(size).fill(0);
  return { gradient: zeros(), information: zeros().map(zeros) };
}

function partialCreditDerivatives(
  item: IrtItem,
  counts: CountTable["counts"],
  thetas: CountTable["thetas"],
): Derivatives {
  const { scoreValues } = item;
  const { gradient, information } = zeroDerivatives(scoreValues.length);
  for (let node = 0; node < thetas.length; node++) {
    let students = 0;
    for (let k = 0; k < counts.length; k++) students += counts[k][node];
    if (students === 0) continue;
    const { probabilities, mean } = itemAt(item, thetas[node]);
    for (let k = 0; k < counts.length; k++) {
      const expected = students * probabilities[k];
      const slopeTerm = thetas[node] * (scoreValues[k] - mean);
      gradient[0] += counts[k][node] * slopeTerm;
      information[0][0] += expected * slopeTerm * slopeTerm;
      if (k === 0) continue;
      gradient[k] += counts[k][node] - expected;
      information[k][0] += expected * slopeTerm;
      information[k][k] += expected;
      for (let other = 1; other <= k; other++) information[k][other] -= expected * probabilities[other];
    }
  }
  return { gradient, information };
}

/** With P = c + (1 − c) G, the derivatives of logit P in the slope, the intercept and c are (max · θ · G, G, 1 / (1 − c)) / P. */
function guessingDerivatives(
  item: IrtItem,
  [wrong, right]: CountTable["counts"],
  thetas: CountTable["thetas"],
): Derivatives {
  const guessing = item.guessing as number;
  const { gradient, information } = zeroDerivatives(3);
  for (let node = 0; node < thetas.length; node++) {
    const students = wrong[node] + right[node];
    const [fail, pass] = itemAt(item, thetas[node]).probabilities;
    const known = (pass - guessing) / (1 - guessing);
    const ofLogit = [item.scoreValues[1] * thetas[node] * known, known, 1 / (1 - guessing)].map((term) => term / pass);
    for (let p = 0; p < 3; p++) {
      gradient[p] += (right[node] - students * pass) * ofLogit[p];
      for (let other = 0; other <= p; other++)
        information[p][other] += students * pass * fail * ofLogit[p] * ofLogit[other];
    }
  }
  return { gradient, information };
}
