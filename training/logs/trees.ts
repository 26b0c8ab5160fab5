/**
 * Gradient-boosted oblivious trees on the expert columns, as in CatBoost (Prokhorenkova et al., 2018). Every node of a
 * level makes the same split, so a row's leaf is a binary number. That regularises well on a few hundred students, and
 * serves as a handful of tensor operations.
 *
 * Each tree is a Newton step (Chen and Guestrin, 2016). With G and H the sums of the loss's gradient and Hessian over a
 * leaf's rows, a split is chosen to maximise Σ G² / (H + λ) over the leaves, and a leaf's value is −rate·G / (H + λ).
 */
import { type Random, seededRandom } from "../../core/random.ts";
import { defineWorkerTasks } from "../../runtime/worker-tasks.ts";
import { type BinnedColumn, binColumns } from "./binned-columns.ts";
import {
  type CrossFitted,
  flatOutputs,
  type HeadRows,
  headRows,
  lossGradient,
  lossOf,
  NO_FOLD,
  predictInPlace,
  rowsOfHead,
  type TrainingSet,
} from "./training-set.ts";

interface Tree {
  /** For each level: the leaf's bit at that level is whether the column exceeds the threshold. */
  columns: number[];
  thresholds: number[];
  /** Free outputs for each leaf. */
  leaves: Float32Array;
}

export interface TreesHead {
  intercepts: number[];
  trees: Tree[];
  /** What stands in for these on a row that has 1 in the column. */
  whileOpen?: TreesHead & { column: number };
}

export interface TreesInput {
  trainingSet: TrainingSet;
  head: number;
  /** The expert column that is 1 for an open log, where that tells it from a finished one. */
  openColumn?: number;
  depth: number;
  maxTrees: number;
  learningRate: number;
}

/** The share of the columns, drawn at random, that each split may choose from; but about this many at least. */
const COLUMN_SHARE = 0.2;
const MIN_COLUMNS = 8;
/** Growth stops after so many trees that have not lowered the held-out loss by this share of it. */
const PATIENCE = 15;
/** Or fewer, whose learning rates add up to this. */
const PATIENCE_IN_RATES = 1.8;
const MIN_GAIN = 2e-4;

export const workerTasks = defineWorkerTasks(import.meta.url, { fitTreesHead });

/**
 * A level splits every row alike, so one set of trees cannot treat unfinished logs apart, and those would blur the rest.
 * Open logs get trees of their own. For any other unfinished row, the blend learns to rely on the other members.
 */
function fitTreesHead(input: TreesInput): CrossFitted<TreesHead> {
  const { trainingSet, head, openColumn: column } = input;
  const { expert, expertWidth } = trainingSet.rows;
  const rows = rowsOfHead(trainingSet, head);
  const finished = growTrees(
    input,
    rows.filter((row) => trainingSet.finished[row]),
  );
  if (column === undefined) return finished;
  const open = growTrees(
    input,
    rows.filter((row) => expert[row * expertWidth + column]),
  );
  return {
    heldOut: finished.heldOut.map((model, fold) => ({ ...model, whileOpen: { ...open.heldOut[fold], column } })),
    served: { ...finished.served, whileOpen: { ...open.served, column } },
  };
}

/** Grows the held-out models side by side until their pooled loss stops falling, then the served one to that size. */
function growTrees(input: TreesInput, chosen: Int32Array): CrossFitted<TreesHead> {
  const { trainingSet, head, maxTrees } = input;
  const rows = headRows(trainingSet, chosen);
  const columns = binColumns(trainingSet, rows);
  const boosterWithout = (fold: number): Booster =>
    new Booster(rows, columns, fold, input, seededRandom(trainingSet.seed, head, fold));
  const boosters = Array.from({ length: trainingSet.heldOutFolds }, (_, fold) => boosterWithout(fold));
  const patience = Math.min(PATIENCE, PATIENCE_IN_RATES / input.learningRate);
  let best = { size: 0, loss: Number.POSITIVE_INFINITY };
  for (let size = 1; columns.length > 0 && size <= Math.min(maxTrees, best.size + patience); size++) {
    const loss = boosters.reduce((total, booster) => total + booster.grow(), 0);
    if (loss < best.loss * (1 - MIN_GAIN)) best = { size, loss };
  }
  const served = boosterWithout(NO_FOLD);
  for (let size = 0; size < best.size; size++) served.grow();
  return { heldOut: boosters.map((booster) => booster.model(best.size)), served: served.model(best.size) };
}

class Booster {
  readonly #head: HeadRows;
  readonly #columns: BinnedColumn[];
  readonly #heldOutFold: number;
  readonly #settings: TreesInput;
  readonly #random: Random;
  readonly #intercepts: number[];
  readonly #trees: Tree[] = [];
  readonly #outputs: Float64Array;
  /** For each row: its gradient in each free output, then its Hessian. Zeros for a held-out row. */
  readonly #derivatives: Float64Array;
  readonly #stride: number;
  /** λ, the penalty on a leaf's value, worth some twenty rows. */
  readonly #lambda: number;
  readonly #leafOf: Uint8Array;
  readonly #histogram: Float64Array;

  constructor(head: HeadRows, columns: BinnedColumn[], heldOutFold: number, settings: TreesInput, random: Random) {
    this.#head = head;
    this.#columns = columns;
    this.#heldOutFold = heldOutFold;
    this.#settings = settings;
    this.#random = random;
    const { rows, freeOutputs, outputs } = head;
    this.#intercepts = flatOutputs(head, heldOutFold);
    this.#outputs = new Float64Array(rows.length * freeOutputs).map((_, k) => this.#intercepts[k % freeOutputs]);
    this.#stride = freeOutputs + 1;
    this.#derivatives = new Float64Array(rows.length * this.#stride);
    this.#lambda = outputs === 1 ? 20 : 4;
    this.#leafOf = new Uint8Array(rows.length);
    const bins = 1 + Math.max(0, ...columns.map(({ thresholds }) => thresholds.length));
    this.#histogram = new Float64Array(2 ** settings.depth * bins * this.#stride);
    this.#updateDerivatives();
  }

  model(size: number): TreesHead {
    return { intercepts: this.#intercepts, trees: this.#trees.slice(0, size) };
  }

  /** Adds a tree, and returns the loss on the held-out fold. */
  grow(): number {
    const { depth, learningRate } = this.#settings;
    const { freeOutputs } = this.#head;
    const leafOf = this.#leafOf.fill(0);
    const stride = this.#stride;
    const tree: Tree = { columns: [], thresholds: [], leaves: new Float32Array(2 ** depth * freeOutputs) };
    for (let level = 0; level < depth; level++) {
      const { column, bin } = this.#bestSplit(2 ** level);
      tree.columns.push(column.column);
      tree.thresholds.push(column.thresholds[bin]);
      const commonIsAbove = column.commonBin > bin;
      if (commonIsAbove) for (let row = 0; row < leafOf.length; row++) leafOf[row] |= 1 << level;
      for (let k = 0; k < column.rows.length; k++) {
        const isAbove = column.bins[k] > bin;
        if (isAbove !== commonIsAbove) leafOf[column.rows[k]] ^= 1 << level;
      }
    }
    const totals = this.#leafTotals(2 ** depth);
    tree.leaves = tree.leaves.map((_, k) => {
      const leaf = Math.floor(k / freeOutputs) * stride;
      return (-learningRate * totals[leaf + (k % freeOutputs)]) / (totals[leaf + freeOutputs] + this.#lambda);
    });
    for (let row = 0; row < leafOf.length; row++) {
      for (let k = 0; k < freeOutputs; k++)
        this.#outputs[row * freeOutputs + k] += tree.leaves[leafOf[row] * freeOutputs + k];
    }
    this.#trees.push(tree);
    return this.#updateDerivatives();
  }

  /** Returns the loss on the held-out fold. */
  #updateDerivatives(): number {
    const { values, weights, folds, outputs, freeOutputs } = this.#head;
    const predicted = new Float64Array(freeOutputs);
    let heldOutLoss = 0;
    for (let row = 0; row < values.length; row++) {
      for (let k = 0; k < freeOutputs; k++) predicted[k] = this.#outputs[row * freeOutputs + k];
      predictInPlace(predicted, outputs);
      if (folds[row] === this.#heldOutFold) {
        heldOutLoss += weights[row] * lossOf(predicted, outputs, values[row]);
        continue;
      }
      let hessian = 0;
      for (let k = 0; k < freeOutputs; k++) {
        this.#derivatives[row * this.#stride + k] = weights[row] * lossGradient(predicted, outputs, values[row], k);
        hessian += outputs === 1 ? 1 : predicted[k] * (1 - predicted[k]);
      }
      this.#derivatives[row * this.#stride + freeOutputs] = (weights[row] * hessian) / Math.max(1, freeOutputs - 1);
    }
    return heldOutLoss;
  }

  #leafTotals(leaves: number): Float64Array {
    const derivatives = this.#derivatives;
    const leafOf = this.#leafOf;
    const stride = this.#stride;
    const totals = new Float64Array(leaves * stride);
    for (let row = 0; row < leafOf.length; row++) {
      for (let k = 0; k < stride; k++) totals[leafOf[row] * stride + k] += derivatives[row * stride + k];
    }
    return totals;
  }

  #bestSplit(leaves: number): { column: BinnedColumn; bin: number } {
    const totals = this.#leafTotals(leaves);
    const share = Math.max(COLUMN_SHARE, MIN_COLUMNS / this.#columns.length);
    let best = { column: this.#columns[0], bin: 0, gain: Number.NEGATIVE_INFINITY };
    for (const column of this.#columns) {
      if (this.#random() > share) continue;
      const below = this.#cumulativeHistogram(column, totals);
      for (let bin = 0; bin < column.thresholds.length; bin++) {
        const gain = this.#gain(below, bin * totals.length, totals);
        if (gain > best.gain) best = { column, bin, gain };
      }
    }
    return best;
  }

  /** Σ over both sides of every leaf of G² / (H + λ). */
  #gain(below: Float64Array, start: number, totals: Float64Array): number {
    const last = this.#stride - 1;
    let gain = 0;
    for (let leaf = 0; leaf < totals.length; leaf += this.#stride) {
      let left = 0;
      let right = 0;
      for (let k = leaf; k < leaf + last; k++) {
        const lower = below[start + k];
        const upper = totals[k] - lower;
        left += lower * lower;
        right += upper * upper;
      }
      const hessian = below[start + leaf + last];
      gain += left / (hessian + this.#lambda) + right / (totals[leaf + last] - hessian + this.#lambda);
    }
    return gain;
  }

  /** By bin, then as `totals`: the derivatives of the rows in that bin or a lower one. */
  #cumulativeHistogram({ rows, bins, commonBin, thresholds }: BinnedColumn, totals: Float64Array): Float64Array {
    const derivatives = this.#derivatives;
    const leafOf = this.#leafOf;
    const stride = this.#stride;
    const width = totals.length;
    const size = (thresholds.length + 1) * width;
    const histogram = this.#histogram.fill(0, 0, size);
    for (let index = 0; index < rows.length; index++) {
      const from = rows[index] * stride;
      const to = bins[index] * width + leafOf[rows[index]] * stride;
      histogram[to] += derivatives[from];
      histogram[to + 1] += derivatives[from + 1];
      for (let k = 2; k < stride; k++) histogram[to + k] += derivatives[from + k];
    }
    for (let k = width; k < size; k++) histogram[k] += histogram[k - width];
    for (let k = 0; k < width; k++) {
      const common = totals[k] - histogram[size - width + k];
      for (let at = commonBin * width + k; at < size; at += width) histogram[at] += common;
    }
    return histogram;
  }
}
