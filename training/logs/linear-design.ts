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
  let count = 0;
  const add = (column: number, entry: number, weight: number): void => {
    columns[count] = column;
    entries[count++] = entry;
    squares[column] += weight * entry * entry;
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
  return { ...head, ids, starts, columns, entries, squares };
}

/** About the second derivative of one row's loss in its output. */
const curvatureOf = ({ outputs }: DesignMatrix): number => (outputs === 1 ? 1 : 0.2);

/** The penalty at which the prior gives predictions an SD of about a quarter of the noise's. */
export function strongPenalty(design: DesignMatrix): number {
  return 16 * curvatureOf(design) * (design.squares.reduce((total, square) => total + square, 0) / design.rows.length);
}

export function fitWithout(design: DesignMatrix, fold: number, penalty: number, start: Float64Array): Float64Array {
  const curvature = curvatureOf(design);
  const penalised = design.ids.length * design.freeOutputs;
  // Solving for weight / step, where step is the Hessian's diagonal to the power −½, takes a third of the iterations.
  const steps = start.map(
    (_, k) => 1 / Math.sqrt(penalty + 0.1 * curvature * design.squares[Math.floor(k / design.freeOutputs)]),
  );
  const weights = new Float64Array(start.length);
  const objective = (point: Float64Array, gradient: Float64Array): number => {
    for (let k = 0; k < point.length; k++) weights[k] = point[k] * steps[k];
    let loss = dataLoss(design, weights, (other) => other !== fold, gradient);
    for (let k = 0; k < penalised; k++) {
      loss += (penalty * weights[k] ** 2) / 2;
      gradient[k] += penalty * weights[k];
    }
    for (let k = 0; k < point.length; k++) gradient[k] *= steps[k];
    return loss;
  };
  const solved = minimise(
    objective,
    start.map((weight, k) => weight / steps[k]),
    { maxIterations: 40, tolerance: 3e-4 },
  );
  return solved.map((point, k) => point * steps[k]);
}

export function dataLoss(
  design: DesignMatrix,
  weights: Float64Array,
  includes: (fold: number) => boolean,
  gradient?: Float64Array,
): number {
  const { starts, columns, entries, outputs, freeOutputs, values, folds, offsets } = design;
  const predicted = new Float64Array(freeOutputs);
  let loss = 0;
  for (let row = 0; row < values.length; row++) {
    if (!includes(folds[row])) continue;
    const start = starts[row];
    const end = starts[row + 1];
    for (let output = 0; output < freeOutputs; output++) {
      let total = offsets ? offsets[row * freeOutputs + output] : 0;
      for (let at = start; at < end; at++) total += entries[at] * weights[columns[at] * freeOutputs + output];
      predicted[output] = total;
    }
    predictInPlace(predicted, outputs);
    loss += design.weights[row] * lossOf(predicted, outputs, values[row]);
    for (let output = 0; gradient && output < freeOutputs; output++) {
      const error = design.weights[row] * lossGradient(predicted, outputs, values[row], output);
      for (let at = start; at < end; at++) gradient[columns[at] * freeOutputs + output] += error * entries[at];
    }
  }
  return loss;
}
