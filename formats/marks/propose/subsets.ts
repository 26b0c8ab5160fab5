/**
 * Finds sets of columns that may add up to another, whatever they are called and however they are ordered.
 *
 * For a total t and columns X, the task is w ∈ {0,1}ᵏ with Xw = t on most rows. It is relaxed to least squares with
 * 0 ≤ w ≤ 1, which usually has the binary answer as its only one even with fewer rows than columns (Mangasarian and
 * Recht, 2011, "Probability of unique integer solution to a system of linear equations"). That answer, and the sets
 * that are likely beforehand, are each improved by local search. Whether a fit is more than chance is weighed elsewhere.
 */
import { cumsum, mean, minIndex, range, sum } from "d3-array";
import { correlation } from "./profile.ts";
import { add, dot, type Vector } from "./relations.ts";

const SWEEPS = 400;
const MOST_STEPS = 40;
/** Trying every exchange of two columns is quadratic. */
const MOST_FOR_SWAPS = 100;
/** Less of the total's variance than this, explained by any weights, and no set can do. */
const LEAST_FIT = 0.8;

interface Equations {
  /** [column][row] */
  columns: Float64Array[];
  target: Float64Array;
  /** Whether the target is only in proportion to the sum, as a percentage is. */
  isScaled: boolean;
}

export function likelySubsets(total: Vector, others: readonly Vector[], isScaled: boolean): Vector[][] {
  const compared = ({ values }: Vector): Float64Array =>
    total.given.length === values.length ? values : Float64Array.from(total.given, (row) => values[row]);
  const target = compared(total);
  const hasPenalties = others.filter(({ profile }) => profile.low < 0).length > 1;
  const pool = others.filter((column) => {
    const values = compared(column);
    // Another form of the total would explain it alone.
    const isTwin = values.length > 4 && others.length > 3 && column.odds < 0 && correlation(values, target) > 0.995;
    const fitsUnder = values.filter((value, row) => value > target[row]).length <= 0.2 * values.length;
    return values.some(Boolean) && !isTwin && (isScaled || hasPenalties || fitsUnder);
  });
  if (pool.length === 0 || !target.some(Boolean)) return [];
  const equations: Equations = { columns: pool.map(compared), target, isScaled };
  const likely = pool.map(({ odds }) => odds > 0);
  const relaxed = relaxedSolution(equations);
  // With fewer rows than columns, the search can end at a near fit, so it starts from a third place too.
  const starts = relaxed ? [relaxed, likely, ...(target.length < pool.length ? [pool.map(() => true)] : [])] : [];
  const searched = starts.map((start) => improved(equations, start));
  const sets = [likely, ...searched].map((set) => pool.filter((_, index) => set[index]));
  return [...sets, ...(isScaled ? [] : runsBeside(total, pool))].filter(({ length }) => length > 0);
}

/** A paper's questions usually run up to its total, or on from it. A small class has too few rows for a search to find that. */
function runsBeside(total: Vector, pool: readonly Vector[]): Vector[][] {
  const overGiven = ({ values }: Vector): number => sum(total.given, (row) => values[row]);
  const before = pool.filter(({ profile }) => profile.column < total.profile.column);
  return [before.toReversed(), pool.slice(before.length)].map((side) => {
    const wanted = overGiven(total);
    const nearest = minIndex(cumsum(side, overGiven), (reached) => Math.abs(reached - wanted));
    return side.slice(0, nearest + 1);
  });
}

/** Coordinate descent, on centred columns with the means as one more row, since marks all rise together. */
function relaxedSolution({ columns, target, isScaled }: Equations): boolean[] | undefined {
  const centred = (vector: Float64Array): Float64Array => {
    const centre = mean(vector) ?? 0;
    const extended = new Float64Array(vector.length + 1).fill(centre);
    extended.set(vector.map((value) => value - centre));
    return extended;
  };
  const vectors = columns.map(centred);
  const lengths = vectors.map((vector) => dot(vector, vector));
  const residual = centred(target);
  const variance = dot(residual, residual);
  const weights = columns.map(() => 0);
  for (let sweep = 1; sweep <= SWEEPS; sweep++) {
    vectors.forEach((vector, index) => {
      const weight = Math.max(0, Math.min(isScaled ? 1e6 : 1, weights[index] + dot(vector, residual) / lengths[index]));
      if (weight !== weights[index]) add(residual, vector, weights[index] - weight);
      weights[index] = weight;
    });
    const unexplained = dot(residual, residual) / variance;
    if (sweep === 15 && unexplained > 1 - LEAST_FIT) return undefined;
    if (unexplained < 1e-7) break;
  }
  const usual = isScaled ? sum(weights, (weight) => weight ** 2) / sum(weights) : 1;
  return weights.map((weight) => weight > usual / 2);
}

/** Adds, drops or exchanges columns for as long as that lessens the absolute error. */
function improved({ columns, target, isScaled }: Equations, start: boolean[]): boolean[] {
  const set = [...start];
  const sums = new Float64Array(target.length);
  for (const [index, column] of columns.entries()) add(sums, column, Number(set[index]));
  const wanted = sum(target);
  const error = (): number => {
    const scale = isScaled ? wanted / sum(sums) : 1;
    let absolute = 0;
    for (let row = 0; row < sums.length; row++) absolute += Math.abs(scale * sums[row] - target[row]);
    return absolute;
  };
  const flip = (move: number[]): void => {
    for (const index of move) {
      add(sums, columns[index], set[index] ? -1 : 1);
      set[index] = !set[index];
    }
  };
  const bestOf = (moves: number[][]): number[] | undefined => {
    let lowest = error() - 1e-6;
    let best: number[] | undefined;
    for (const move of moves) {
      flip(move);
      const after = error();
      flip(move);
      if (!(after < lowest)) continue;
      lowest = after;
      best = move;
    }
    return best;
  };
  const indices = range(columns.length);
  const swaps = (): number[][] =>
    indices.filter((a) => set[a]).flatMap((a) => indices.filter((b) => !set[b]).map((b) => [a, b]));
  for (let step = 0; step < MOST_STEPS; step++) {
    const move =
      bestOf(indices.map((index) => [index])) ?? (columns.length <= MOST_FOR_SWAPS ? bestOf(swaps()) : undefined);
    if (!move) break;
    flip(move);
  }
  return set;
}
