/** What every member of a blend learns from, and the loss that they share. */
import type { FeatureRows } from "../../core/logs/rows.ts";
import { sigmoid, softmaxInPlace } from "../../core/maths.ts";
import type { NetworkTargets } from "../network/spec.ts";

export interface TrainingSet {
  rows: FeatureRows;
  targets: NetworkTargets;
  /** Each head's number of classes, or 1 for a z-score. */
  headOutputs: number[];
  /** For each row: 1 for a whole log, 0 for one cut short. */
  finished: Int32Array;
  /** The fold that each row's student is in. For each fold below `heldOutFolds`, one model is fitted without it. */
  folds: Int32Array;
  heldOutFolds: number;
  seed: number;
}

/** The fold that a served model is fitted without. */
export const NO_FOLD = -1;

/** One model for each held-out fold, and the one that is served. */
export interface CrossFitted<Model> {
  heldOut: Model[];
  served: Model;
}

/** One head's rows, with their targets and folds alongside. */
export interface HeadRows {
  rows: Int32Array;
  values: Float32Array;
  weights: Float32Array;
  folds: Int32Array;
  outputs: number;
  freeOutputs: number;
}

/** As much of a training set as a linear model reads. */
export type SparseTrainingSet = Omit<TrainingSet, "rows" | "seed"> & { rows: Pick<FeatureRows, "heads" | "sparse"> };

/** Of two classes' logits, the first stays 0. */
export const freeOutputCount = (outputs: number): number => (outputs === 2 ? 1 : outputs);

/** Every row, where no head is given. */
export function rowsOfHead({ rows: { heads } }: SparseTrainingSet, head: number | undefined): Int32Array {
  const rows: number[] = [];
  for (let row = 0; row < heads.length; row++) if (head === undefined || heads[row] === head) rows.push(row);
  return new Int32Array(rows);
}

/** `rows` are those of one head, or of heads that have the same classes. */
export function headRows(
  { rows: { heads }, targets, headOutputs, folds }: SparseTrainingSet,
  rows: Int32Array,
): HeadRows {
  const outputs = headOutputs[heads[rows[0]] ?? 0];
  return {
    rows,
    values: new Float32Array(rows.length).map((_, k) => targets.values[rows[k]]),
    weights: new Float32Array(rows.length).map((_, k) => targets.weights[rows[k]]),
    folds: rows.map((row) => folds[row]),
    outputs,
    freeOutputs: freeOutputCount(outputs),
  };
}

/** The free outputs of the best model that reads nothing, fitted without one fold. */
export function flatOutputs({ values, weights, folds, outputs }: HeadRows, withoutFold: number): number[] {
  const totals = new Array<number>(outputs).fill(outputs === 1 ? 0 : 0.5);
  let weight = 0;
  for (let row = 0; row < values.length; row++) {
    if (folds[row] === withoutFold) continue;
    weight += weights[row];
    if (outputs === 1) totals[0] += weights[row] * values[row];
    else totals[values[row]] += weights[row];
  }
  if (outputs === 1) return [totals[0] / (weight || 1)];
  return outputs === 2 ? [Math.log(totals[1] / totals[0])] : totals.map((total) => Math.log(total / (weight || 1)));
}

/** Turns free outputs into predictions (a z-score, the second class's chance, or each class's), in place. */
export function predictInPlace(free: Float64Array, outputs: number): void {
  if (outputs === 2) free[0] = sigmoid(free[0]);
  else if (outputs > 2) softmaxInPlace(free);
}

/** Half the squared error, or log loss. */
export function lossOf(predicted: Float64Array, outputs: number, target: number): number {
  if (outputs === 1) return (predicted[0] - target) ** 2 / 2;
  return -Math.log(1e-12 + (outputs > 2 ? predicted[target] : target ? predicted[0] : 1 - predicted[0]));
}

/** The loss's derivative in one free output. */
export function lossGradient(predicted: Float64Array, outputs: number, target: number, output: number): number {
  return predicted[output] - (outputs > 2 ? Number(output === target) : target);
}
