/** A linear model's rows as a sparse matrix, and its fit under one penalty. linear.ts gives the loss. */
import type { SparseRows } from "../../core/logs/sparse-features.ts";
import { minimise } from "../optimise/lbfgs.ts";
import { type HeadRows, lossGradient, lossOf, predictInPlace } from "./training-set.ts";

/** Some rows' features, renumbered from 0 and scaled, with the intercept as the last. */
export interface DesignMatrix extends HeadRows {
  /** What each column stands for, in ascending order. */
  ids: Int32Array;
  starts: Int32Array;
  columns: Int32Array;
  entries: Float32Array;
  /** Σ weight × entry² for each column. */
  squares: Float64Array;
  /** Each column's weighted mean, which the intercept can stand in for. 0 for the intercept, and for all where there is none. */
  means: Float64Array;
  /** Free outputs for each row, which the model adds to. */
  offsets?: Float32Array;
}

/** How features become columns. */
export interface ColumnRule {
  /** Each feature's prior SD, relative to the others'. 0 leaves it out. */
  featureScales: Float32Array;
  /** Features with one value here share a column, which takes that as its id. By default none do. */
  sharedIds?: Int32Array;
  /** Holds the intercept at 0. */
  noIntercept?: boolean;
}

/** By id; -1 between calls. It is kept, so that one item's matrix costs no more on a large bank. */
let columnOf = new Int32Array();

export function designOf(
  sparse: SparseRows,
  head: HeadRows,
  { featureScales, sharedIds, noIntercept }: ColumnRule,
): DesignMatrix {
  if (columnOf.length < featureScales.length) columnOf = new Int32Array(featureScales.length).fill(-1);
  const used: number[] = [];
  let size = 0;
  for (const row of head.rows) {
    size += sparse.starts[row + 1] - sparse.starts[row] + 1;
    for (let at = sparse.starts[row]; at < sparse.starts[row + 1]; at++) {
      const id = sharedIds ? sharedIds[sparse.ids[at]] : sparse.ids[at];
      if (columnOf[id] < 0 && featureScales[id] > 0) columnOf[id] = used.push(id);
    }
  }
  const ids = Int32Array.from(used).sort();
  for (let column = 0; column < ids.length; column++) columnOf[ids[column]] = column;
  const starts = new Int32Array(head.rows.length + 1);
  const columns = new Int32Array(size);
  const entries = new Float32Array(size);
  const squares = new Float64Array(ids.length + 1);
  const sums = new Float64Array(ids.length + 1);
  let count = 0;
  const add = (column: number, entry: number, weight: number): void => {
    columns[count] = column;
    entries[count++] = entry;
    squares[column] += weight * entry * entry;
    sums[column] += weight * entry;
  };
  head.rows.forEach((row, place) => {
    for (let at = sparse.starts[row]; at < sparse.starts[row + 1]; at++) {
      const id = sharedIds ? sharedIds[sparse.ids[at]] : sparse.ids[at];
      if (columnOf[id] >= 0) add(columnOf[id], sparse.values[at] * featureScales[id], head.weights[place]);
    }
    if (!noIntercept) add(ids.length, 1, head.weights[place]);
    starts[place + 1] = count;
  });
  for (const id of ids) columnOf[id] = -1;
  const totalWeight = sums[ids.length];
  const means = sums.map((total, column) => (totalWeight > 0 && column < ids.length ? total / totalWeight : 0));
  return { ...head, ids, starts, columns, entries, squares, means };
}

/** About the second derivative of one row's loss in its output. */
const curvatureOf = ({ outputs }: DesignMatrix): number => (outputs === 1 ? 1 : 0.2);

/** The penalty at which the prior gives predictions an SD of about a quarter of the noise's. */
export function strongPenalty(design: DesignMatrix): number {
  return 16 * curvatureOf(design) * (design.squares.reduce((total, square) => total + square, 0) / design.rows.length);
}

/**
 * L-BFGS takes a fraction of the iterations in better coordinates: each weight is divided by its step, which is about the
 * Hessian's diagonal to the power −½, and the intercept is that of a row with every column at its mean.
 */
export function fitWithout(design: DesignMatrix, fold: number, penalty: number, start: Float64Array): Float64Array {
  const { freeOutputs, means, squares } = design;
  const curvature = curvatureOf(design);
  const penalised = design.ids.length * freeOutputs;
  const totalWeight = squares[design.ids.length];
  const steps = start.map((_, k) => {
    const column = Math.floor(k / freeOutputs);
    return 1 / Math.sqrt(penalty + 0.1 * curvature * (squares[column] - totalWeight * means[column] ** 2));
  });
  const shiftIntercepts = (weights: Float64Array, sign: number): Float64Array => {
    for (let column = 0, k = 0; k < penalised; column++) {
      for (let output = 0; output < freeOutputs; output++)
        weights[penalised + output] += sign * means[column] * weights[k++];
    }
    return weights;
  };
  const weights = new Float64Array(start.length);
  const weightsAt = (point: Float64Array): Float64Array => {
    for (let k = 0; k < point.length; k++) weights[k] = point[k] * steps[k];
    return shiftIntercepts(weights, -1);
  };
  const objective = (point: Float64Array, gradient: Float64Array): number => {
    let loss = dataLoss(design, weightsAt(point), (other) => other !== fold, gradient);
    for (let column = 0, k = 0; k < penalised; column++) {
      for (let output = 0; output < freeOutputs; output++, k++) {
        loss += (penalty * weights[k] * weights[k]) / 2;
        gradient[k] += penalty * weights[k] - means[column] * gradient[penalised + output];
      }
    }
    for (let k = 0; k < point.length; k++) gradient[k] *= steps[k];
    return loss;
  };
  const from = shiftIntercepts(start.slice(), 1).map((weight, k) => weight / steps[k]);
  return weightsAt(minimise(objective, from, { maxIterations: 40, tolerance: 3e-4 }));
}

export function dataLoss(
  design: DesignMatrix,
  weights: Float64Array,
  includes: (fold: number) => boolean,
  gradient?: Float64Array,
): number {
  const { outputs, freeOutputs, values, folds, offsets } = design;
  const predicted = new Float64Array(freeOutputs);
  const errors = new Float64Array(freeOutputs);
  let loss = 0;
  for (let row = 0; row < values.length; row++) {
    if (!includes(folds[row])) continue;
    for (let output = 0; output < freeOutputs; output++)
      predicted[output] = offsets ? offsets[row * freeOutputs + output] : 0;
    addProducts(predicted, design, row, weights);
    predictInPlace(predicted, outputs);
    loss += design.weights[row] * lossOf(predicted, outputs, values[row]);
    if (!gradient) continue;
    for (let output = 0; output < freeOutputs; output++)
      errors[output] = design.weights[row] * lossGradient(predicted, outputs, values[row], output);
    addGradient(gradient, design, row, errors);
  }
  return loss;
}

/** Training spends more time here than anywhere. Reading a row costs more than the arithmetic, so one pass serves three outputs. */
function addProducts(
  into: Float64Array,
  { starts, columns, entries, freeOutputs }: DesignMatrix,
  row: number,
  weights: Float64Array,
): void {
  const end = starts[row + 1];
  let output = 0;
  for (; output + 3 <= freeOutputs; output += 3) {
    let first = 0;
    let second = 0;
    let third = 0;
    for (let at = starts[row]; at < end; at++) {
      const k = columns[at] * freeOutputs + output;
      const entry = entries[at];
      first += entry * weights[k];
      second += entry * weights[k + 1];
      third += entry * weights[k + 2];
    }
    into[output] += first;
    into[output + 1] += second;
    into[output + 2] += third;
  }
  for (; output < freeOutputs; output++) {
    let total = 0;
    for (let at = starts[row]; at < end; at++) total += entries[at] * weights[columns[at] * freeOutputs + output];
    into[output] += total;
  }
}

function addGradient(
  gradient: Float64Array,
  { starts, columns, entries, freeOutputs }: DesignMatrix,
  row: number,
  errors: Float64Array,
): void {
  const end = starts[row + 1];
  let output = 0;
  for (; output + 3 <= freeOutputs; output += 3) {
    const first = errors[output];
    const second = errors[output + 1];
    const third = errors[output + 2];
    for (let at = starts[row]; at < end; at++) {
      const k = columns[at] * freeOutputs + output;
      const entry = entries[at];
      gradient[k] += first * entry;
      gradient[k + 1] += second * entry;
      gradient[k + 2] += third * entry;
    }
  }
  for (; output < freeOutputs; output++) {
    const error = errors[output];
    for (let at = starts[row]; at < end; at++) gradient[columns[at] * freeOutputs + output] += error * entries[at];
  }
}
