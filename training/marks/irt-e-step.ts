/**
 * EM's E-step for IRT: how many students are expected at each ability with each score value. It takes the posterior of
 * core/marks/posterior.ts from the same tables, laid out flat for speed, and a test holds the two together.
 */
import { sum } from "d3-array";
import type { IrtCurves } from "../../core/marks/curves.ts";
import { scoreLayout } from "../../core/marks/likelihoods.ts";
import type { AbilityDistribution } from "../../core/marks/model.ts";
import { softmaxInPlace } from "../../core/maths.ts";
import type { SparseScores } from "./sparse-scores.ts";

/** Sums over some students of their posterior's mean, its square, and its variance. */
export interface AbilitySums {
  students: number;
  means: number;
  squaredMeans: number;
  variances: number;
}

export interface ExpectedCounts extends AbilitySums {
  /** For each item and score value, the students at each node. */
  counts: Float64Array[][];
  byPopulation: AbilitySums[];
  logLikelihood: number;
}

/** A node this far below a student's likeliest, in log weight, adds under 1e-8 of them. */
const NEGLIGIBLE = -18;

/** @param populations Each one's distribution of ability. One that has none takes the curves' prior. */
export function expectedCounts(
  given: SparseScores,
  { thetas, logPrior, items }: IrtCurves,
  populations: readonly AbilityDistribution[] = [],
): ExpectedCounts {
  const cells = cellsOf(given);
  const { starts, populations: populationOf } = given;
  const logPriors = populations.map((own) => logNormal(own, thetas));
  const nodes = thetas.length;
  const rows = items.flatMap(({ logProbabilities }) => logProbabilities);
  const table = new Float64Array(rows.length * nodes);
  for (const [i, row] of rows.entries()) table.set(row, i * nodes);
  const flat = new Float64Array(table.length);
  const totals = Array.from({ length: lastPopulation(populationOf) + 1 }, () => new Float64Array(5));
  const work = { thetas, table, cells, counts: flat, weights: new Float64Array(nodes) };
  for (let row = 0; row + 1 < starts.length; row++) {
    const population = populationOf[row];
    const own = population < logPriors.length ? logPriors[population] : logPrior;
    if (starts[row] < starts[row + 1]) addStudent(work, own, starts[row], starts[row + 1], totals[population]);
  }
  const byPopulation = totals.map(([students, means, squaredMeans, variances]) => ({
    students,
    means,
    squaredMeans,
    variances,
  }));
  const logLikelihood = sum(totals, (own) => own[4]);
  let next = 0;
  const counts = items.map(({ scoreValues }) => scoreValues.map(() => flat.subarray(next * nodes, ++next * nodes)));
  const all = noSums();
  for (const own of byPopulation) for (const key of Object.keys(all) as (keyof AbilitySums)[]) all[key] += own[key];
  return { ...all, counts, byPopulation, logLikelihood };
}

interface Workspace {
  thetas: Float64Array;
  /** ln P(score value | θ), a row of nodes for each score value. `counts` is laid out alike. */
  table: Float64Array;
  counts: Float64Array;
  cells: Int32Array;
  weights: Float64Array;
}

/**
 * For the marks from `from` to `to`. It is apart from the loop over students so that it is compiled once, as a whole.
 *
 * @param totals `AbilitySums` in order, and then the log likelihood.
 */
function addStudent(work: Workspace, logPrior: Float64Array, from: number, to: number, totals: Float64Array): void {
  const { thetas, table, counts, cells, weights } = work;
  const nodes = thetas.length;
  for (let node = 0; node < nodes; node++) weights[node] = logPrior[node];
  addRows(weights, table, cells, from, to);
  let peak = weights[0];
  for (let node = 1; node < nodes; node++) if (weights[node] > peak) peak = weights[node];
  let first = 0;
  let last = nodes - 1;
  while (weights[first] < peak + NEGLIGIBLE) first++;
  while (weights[last] < peak + NEGLIGIBLE) last--;
  let mass = 0;
  let moment = 0;
  let squares = 0;
  for (let node = first; node <= last; node++) {
    weights[node] = Math.exp(weights[node] - peak);
    mass += weights[node];
    moment += weights[node] * thetas[node];
    squares += weights[node] * thetas[node] * thetas[node];
  }
  for (let node = first; node <= last; node++) weights[node] /= mass;
  addWeights(counts, weights, first, last, cells, from, to);
  const mean = moment / mass;
  totals[0]++;
  totals[1] += mean;
  totals[2] += mean * mean;
  totals[3] += squares / mass - mean * mean;
  totals[4] += peak + Math.log(mass);
}

function lastPopulation(populations: Int32Array): number {
  let last = 0;
  for (let row = 0; row < populations.length; row++) last = Math.max(last, populations[row]);
  return last;
}

const cellsByScores = new WeakMap<SparseScores, Int32Array>();

/** Each mark's place among all the items' score values end to end. Kept from round to round. */
function cellsOf(given: SparseScores): Int32Array {
  let cells = cellsByScores.get(given);
  if (!cells) {
    const { columns, scores } = given;
    const { offsets } = scoreLayout(given.items);
    cells = new Int32Array(columns.length);
    for (let i = 0; i < cells.length; i++) cells[i] = offsets[columns[i]] + scores[i];
    cellsByScores.set(given, cells);
  }
  return cells;
}

const noSums = (): AbilitySums => ({ students: 0, means: 0, squaredMeans: 0, variances: 0 });

function logNormal({ mean, sd }: AbilityDistribution, thetas: Float64Array): Float64Array {
  const logWeights = thetas.map((theta) => -(((theta - mean) / sd) ** 2) / 2);
  const logTotal = softmaxInPlace(logWeights.slice());
  return logWeights.map((logWeight) => logWeight - logTotal);
}

/** Four rows at a time, which halves the time. */
function addRows(total: Float64Array, table: Float64Array, cells: Int32Array, from: number, to: number): void {
  const nodes = total.length;
  let i = from;
  for (; i + 4 <= to; i += 4) {
    const a = cells[i] * nodes;
    const b = cells[i + 1] * nodes;
    const c = cells[i + 2] * nodes;
    const d = cells[i + 3] * nodes;
    for (let node = 0; node < nodes; node++) {
      total[node] += table[a + node] + table[b + node] + (table[c + node] + table[d + node]);
    }
  }
  for (; i < to; i++) {
    for (let node = 0, start = cells[i] * nodes; node < nodes; node++) total[node] += table[start + node];
  }
}

function addWeights(
  counts: Float64Array,
  weights: Float64Array,
  first: number,
  last: number,
  cells: Int32Array,
  from: number,
  to: number,
): void {
  const nodes = weights.length;
  let i = from;
  for (; i + 4 <= to; i += 4) {
    const a = cells[i] * nodes;
    const b = cells[i + 1] * nodes;
    const c = cells[i + 2] * nodes;
    const d = cells[i + 3] * nodes;
    for (let node = first; node <= last; node++) {
      const weight = weights[node];
      counts[a + node] += weight;
      counts[b + node] += weight;
      counts[c + node] += weight;
      counts[d + node] += weight;
    }
  }
  for (; i < to; i++) {
    for (let node = first, start = cells[i] * nodes; node <= last; node++) counts[start + node] += weights[node];
  }
}

/** The mean and SD of the posteriors taken together. A few more students, from `prior`, keep the SD above 0. */
export function pooledAbility(
  { students, means, squaredMeans, variances }: AbilitySums,
  prior: AbilityDistribution,
  priorStudents = 1,
): AbilityDistribution {
  const all = students + priorStudents;
  const mean = (means + priorStudents * prior.mean) / all;
  const meanSquare = (squaredMeans + variances + priorStudents * (prior.sd ** 2 + prior.mean ** 2)) / all;
  return { mean, sd: Math.sqrt(meanSquare - mean ** 2) };
}

/** The sums of so many students with these abilities. */
export const sumsOf = ({ mean, sd }: AbilityDistribution, students: number): AbilitySums => ({
  students,
  means: students * mean,
  squaredMeans: students * mean ** 2,
  variances: students * sd ** 2,
});

/** The abilities of the students who had an item, from its expected counts. */
export function abilityOnItem(counts: readonly Float64Array[], thetas: Float64Array): AbilitySums {
  const sums = noSums();
  for (const row of counts) {
    for (let node = 0; node < row.length; node++) {
      sums.students += row[node];
      sums.means += row[node] * thetas[node];
      sums.squaredMeans += row[node] * thetas[node] ** 2;
    }
  }
  return sums;
}

/** Each population's distribution. Where there is only one, it is the prior of the curves, and none is given. */
export const populationAbilities = (
  { byPopulation }: ExpectedCounts,
  all: AbilityDistribution,
): AbilityDistribution[] => (byPopulation.length > 1 ? byPopulation.map((own) => pooledAbility(own, all)) : []);

/** The share of the variance of ability that the marks explain, on a scale with this SD. Kept off 0, to be divided by. */
export const reliabilityOf = ({ variances, students }: AbilitySums, sd = 1): number =>
  Math.max(0.05, 1 - variances / Math.max(1, students) / sd ** 2);
