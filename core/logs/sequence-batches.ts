/**
 * Rows to the inputs of a served network. Rows of like length share a batch, so that little is padding, and a batch
 * holds a bounded number of steps, so that memory does not grow with the number of rows.
 */
import type { Tensor } from "../onnx-runtime.ts";
import type { SequenceRows } from "./sequences.ts";

export interface BatchLimits {
  rows: number;
  /** Counting padding. A row longer than this has a batch to itself. */
  steps: number;
}

const SERVING_LIMITS: BatchLimits = { rows: 256, steps: 4096 };

export const rowLength = (rows: SequenceRows, row: number): number => rows.starts[row + 1] - rows.starts[row];

/** Groups the indexes of `lengths` in the order of `ranks`, which are whole numbers. Equal ranks keep their order. */
export function packByLength(lengths: Int32Array, limits: BatchLimits, ranks: Int32Array = lengths): Int32Array[] {
  // Rank and index share one number, because a typed array sorts fastest without a comparator.
  const keys = new Float64Array(lengths.length).map((_, index) => ranks[index] * lengths.length + index).sort();
  const order = new Int32Array(keys.map((key) => key % lengths.length));
  const batches: Int32Array[] = [];
  for (let start = 0, end = 0; start < order.length; start = end) {
    let longest = lengths[order[end++]];
    for (; end < order.length && end - start < limits.rows; end++) {
      longest = Math.max(longest, lengths[order[end]]);
      if ((end - start + 1) * longest > limits.steps) break;
    }
    batches.push(order.subarray(start, end));
  }
  return batches;
}

export interface SequenceBatch {
  /** For each row of the batch, its place in `rowIndexes`; without those, the row itself. */
  places: Int32Array;
  feeds: Record<string, Tensor>;
}

/** Batches of all the rows, or of those in `rowIndexes`. */
export function* sequenceBatches(rows: SequenceRows, rowIndexes?: Int32Array, scale = 1): Generator<SequenceBatch> {
  const chosen = rowIndexes ?? new Int32Array(rows.count).map((_, row) => row);
  const lengths = chosen.map((row) => rowLength(rows, row));
  const limits = { rows: scale * SERVING_LIMITS.rows, steps: scale * SERVING_LIMITS.steps };
  for (const places of packByLength(lengths, limits)) {
    const batch = places.map((place) => chosen[place]);
    yield { places, feeds: sequenceFeeds(rows, batch) };
  }
}

/** The rows' expert features, one row after another. */
export function expertOf(rows: SequenceRows, batch: Int32Array): Tensor {
  const width = rows.expertWidth;
  const data = new Float32Array(batch.length * width);
  for (let b = 0; b < batch.length; b++)
    data.set(rows.expert.subarray(batch[b] * width, (batch[b] + 1) * width), b * width);
  return { data, dims: [batch.length, width] };
}

/** Steps come first, as ONNX's recurrent operators want. An input of width 0 is left out. */
function sequenceFeeds(rows: SequenceRows, batch: Int32Array): Record<string, Tensor> {
  const { numberWidth } = rows;
  const size = batch.length;
  const lengths = batch.map((row) => rowLength(rows, row));
  const steps = Math.max(...lengths);
  const tokens = new Int32Array(steps * size);
  const padding = new Float32Array(steps * size).fill(1);
  const numbers = new Float32Array(steps * size * numberWidth);
  for (let b = 0; b < size; b++) {
    const end = rows.starts[batch[b] + 1];
    for (let from = rows.starts[batch[b]], to = b; from < end; from++, to += size) {
      tokens[to] = rows.tokens[from];
      padding[to] = 0;
      for (let n = 0; n < numberWidth; n++) numbers[to * numberWidth + n] = rows.numbers[from * numberWidth + n];
    }
  }
  return {
    tokens: { data: tokens, dims: [steps, size] },
    padding: { data: padding, dims: [steps, size, 1] },
    lengths: { data: lengths, dims: [size] },
    heads: { data: batch.map((row) => rows.heads[row]), dims: [size] },
    ...(numberWidth > 0 && { numbers: { data: numbers, dims: [steps, size, numberWidth] } }),
    ...(rows.expertWidth > 0 && { expert: expertOf(rows, batch) }),
  };
}
