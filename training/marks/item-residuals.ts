/**
 * What is left of each mark after the student's other marks have predicted it, summed for each item.
 *
 * The scores are those of Glas's (1998, 1999) Lagrange multiplier tests. Tilting an item's curve by exp(ε · mark · f(θ)) has
 * the score E[(mark − expected mark(θ)) · f(θ)], over the student's posterior. That has mean 0 however the items were
 * chosen. The functions f are 1, t, t² and t³, where t = tanh(z / 2) is standardised ability, bounded to keep the tests stable.
 */
import { max, range } from "d3-array";
import { CholeskyDecomposition, Matrix } from "ml-matrix";
import { type ItemCurves, tabulateCurves } from "../../core/marks/curves.ts";
import type { AbilityDistribution, IrtModel } from "../../core/marks/model.ts";
import { addTo, posteriorOf } from "../../core/marks/posterior.ts";
import { seededRandom } from "../../core/random.ts";
import { fitCohortAbility } from "./irt-fit.ts";
import { type SparseScores, sampleScores, withoutMarksOn } from "./sparse-scores.ts";

/** Sums over one item's students. */
export interface ItemResiduals {
  students: number;
  total: number;
  squares: number;
  variances: number;
  standardisedSquares: number;
  /** For each power of t. */
  scores: number[];
  /** The scores' covariance under the model. */
  covariance: number[][];
}

const POWERS = 4;
/** Enough to find any misfit or bias that matters. */
const MAX_STUDENTS = 20_000;
const NEGLIGIBLE_WEIGHT = 1e-8;

/**
 * The students get their own distribution of ability, or a group that is simply abler would seem favoured by every item.
 *
 * @param suspects Items whose marks are judged, but do not count toward ability.
 */
export function itemResiduals(
  all: SparseScores,
  model: IrtModel,
  suspects: ReadonlySet<number> = new Set(),
): ItemResiduals[] {
  const sample = sampleScores(all, MAX_STUDENTS, seededRandom(0));
  const { starts, columns, scores } = sample;
  const { items } = model;
  const curves = tabulateCurves(fitCohortAbility(withoutMarksOn(sample, suspects), model));
  const bounded = curves.thetas.map((theta) => boundedAbility(theta, model.ability));
  const sums = items.map(noResiduals);
  const byScore = new Float64Array((max(items, ({ scoreValues }) => scoreValues.length) ?? 0) * (POWERS + 1));
  for (let row = 0; row < sample.students; row++) {
    const logPosterior = curves.logPrior.slice();
    for (let i = starts[row]; i < starts[row + 1]; i++)
      if (!suspects.has(columns[i])) addTo(logPosterior, curves.items[columns[i]].logProbabilities[scores[i]]);
    const { weights } = posteriorOf(logPosterior, curves.thetas);
    for (let i = starts[row]; i < starts[row + 1]; i++) {
      const item = curves.items[columns[i]];
      integrate(byScore, item, suspects.has(columns[i]) ? undefined : item.probabilities[scores[i]], weights, bounded);
      addStudent(sums[columns[i]], byScore, items[columns[i]].scoreValues, scores[i]);
    }
  }
  return sums;
}

const boundedAbility = (theta: number, { mean, sd }: AbilityDistribution): number => Math.tanh((theta - mean) / sd / 2);

function noResiduals(): ItemResiduals {
  const zeros = (): number[] => new Array<number>(POWERS).fill(0);
  const sums = { students: 0, total: 0, squares: 0, variances: 0, standardisedSquares: 0 };
  return { ...sums, scores: zeros(), covariance: zeros().map(zeros) };
}

/**
 * For each score value, fills in the scores that it would have given and then its chance, not yet normalised.
 *
 * @param own The likelihood of the item's own mark, where that is in `weights`.
 */
function integrate(
  byScore: Float64Array,
  { scoreValues, probabilities, mean }: ItemCurves,
  own: Float64Array | undefined,
  weights: Float64Array,
  bounded: Float64Array,
): void {
  byScore.fill(0, 0, scoreValues.length * (POWERS + 1));
  for (let node = 0; node < weights.length; node++) {
    if (weights[node] < NEGLIGIBLE_WEIGHT) continue;
    const fromOthers = own ? weights[node] / own[node] : weights[node];
    for (let k = 0, start = 0; k < scoreValues.length; k++, start += POWERS + 1) {
      const chance = fromOthers * probabilities[k][node];
      let term = chance * (scoreValues[k] - mean[node]);
      for (let power = 0; power < POWERS; power++, term *= bounded[node]) byScore[start + power] += term;
      byScore[start + POWERS] += chance;
    }
  }
}

function addStudent(sums: ItemResiduals, byScore: Float64Array, scoreValues: number[], observed: number): void {
  const chanceOf = (k: number): number => byScore[k * (POWERS + 1) + POWERS];
  let mass = 0;
  for (let k = 0; k < scoreValues.length; k++) mass += chanceOf(k);
  let mean = 0;
  let square = 0;
  for (let k = 0, start = 0; k < scoreValues.length; k++, start += POWERS + 1) {
    mean += (chanceOf(k) / mass) * scoreValues[k];
    square += (chanceOf(k) / mass) * scoreValues[k] ** 2;
    for (let a = 0; a < POWERS; a++) {
      const score = byScore[start + a] / chanceOf(k);
      if (k === observed) sums.scores[a] += score;
      for (let b = 0; b < POWERS; b++) sums.covariance[a][b] += (score * byScore[start + b]) / mass;
    }
  }
  const residual = scoreValues[observed] - mean;
  const variance = Math.max(1e-9, square - mean ** 2);
  sums.students++;
  sums.total += residual;
  sums.squares += residual ** 2;
  sums.variances += variance;
  sums.standardisedSquares += residual ** 2 / variance;
}

/**
 * Makes each score independent of those before it, with variance 1. So the second is a change of slope that is no change of
 * difficulty, and the last two are what neither can explain.
 */
export function standardisedScores({ scores, covariance }: Pick<ItemResiduals, "scores" | "covariance">): number[] {
  const symmetric = new Matrix(covariance).add(new Matrix(covariance).transpose()).div(2);
  const lower = new CholeskyDecomposition(symmetric.add(Matrix.eye(POWERS).mul(1e-9))).lowerTriangularMatrix;
  const standardised: number[] = [];
  for (const a of range(POWERS)) {
    const explained = standardised.reduce((total, z, b) => total + lower.get(a, b) * z, 0);
    standardised.push((scores[a] - explained) / lower.get(a, a));
  }
  return standardised;
}
