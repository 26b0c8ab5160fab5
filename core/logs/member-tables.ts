/**
 * Linear members and trees, worked out from their tables. They are look-ups with next to no arithmetic, so a loop does
 * them several times faster than ONNX Runtime can be fed. A graph that has no network gives its tables as outputs, and is
 * the reference for these loops.
 */
import type { Tensor } from "../onnx-runtime.ts";
import { type EncodedRows, type ExpertColumns, writeExpertRow } from "./rows.ts";

/** `width` is the most outputs of any head. A graph's output for one of them is named `<member>.<table>`. */
export interface LinearTables<Table = Tensor> {
  /** [features, width] */
  slopes: Table;
  /** [heads, width] */
  intercepts: Table;
}

/** A head has a set of trees, and may have another for open logs. */
export interface TreeTables<Table = Tensor> {
  /** [heads, 1]: a row's set is its head, plus the shift where the expert column is 1. */
  openColumns: Table;
  openShifts: Table;
  /** [sets, trees × depth] */
  columns: Table;
  thresholds: Table;
  /** [sets, trees]; 0 after a set's last tree. */
  firstLeaves: Table;
  /** [leaves, width] */
  leaves: Table;
  /** [sets, width] */
  intercepts: Table;
}

type Rows = Pick<EncodedRows, "heads" | "sparse">;

/** `width` outputs for each row. */
export function linearOutputs(tables: LinearTables, { heads, sparse: { starts, ids, values } }: Rows): Float32Array {
  const slopes = tables.slopes.data;
  const intercepts = tables.intercepts.data;
  const width = tables.intercepts.dims[1];
  const outputs = new Float32Array(heads.length * width);
  for (let row = 0; row < heads.length; row++) {
    const end = starts[row + 1];
    // Two outputs to a pass, since reading the row costs more than the arithmetic. An odd last one is done twice.
    for (let first = 0; first < width; first += 2) {
      const second = Math.min(first + 1, width - 1);
      let firstTotal = intercepts[heads[row] * width + first];
      let secondTotal = intercepts[heads[row] * width + second];
      for (let at = starts[row]; at < end; at++) {
        const from = ids[at] * width;
        firstTotal += values[at] * slopes[from + first];
        secondTotal += values[at] * slopes[from + second];
      }
      outputs[row * width + first] = firstTotal;
      outputs[row * width + second] = secondTotal;
    }
  }
  return outputs;
}

export function treeOutputs(tables: TreeTables, { heads, sparse }: Rows, expertColumns: ExpertColumns): Float32Array {
  const columns = tables.columns.data;
  const thresholds = tables.thresholds.data;
  const firstLeaves = tables.firstLeaves.data;
  const leaves = tables.leaves.data;
  const size = tables.firstLeaves.dims[1];
  const depth = tables.columns.dims[1] / size;
  const width = tables.intercepts.dims[1];
  const outputs = new Float32Array(heads.length * width);
  const expert = new Float32Array(expertColumns.expertWidth);
  const reached = new Int32Array(size);
  for (let row = 0; row < heads.length; row++) {
    writeExpertRow(expert.fill(0), 0, sparse, row, expertColumns);
    const head = heads[row];
    const set = expert[tables.openColumns.data[head]] === 1 ? head + tables.openShifts.data[head] : head;
    let count = 0;
    for (let tree = set * size; count < size && firstLeaves[tree] > 0; tree++) {
      let leaf = firstLeaves[tree];
      for (let level = 0, at = tree * depth; level < depth; level++, at++)
        leaf += +(expert[columns[at]] > thresholds[at]) << level;
      reached[count++] = leaf * width;
    }
    for (let output = 0; output < width; output++) {
      let total = tables.intercepts.data[set * width + output];
      for (let tree = 0; tree < count; tree++) total += leaves[reached[tree] + output];
      outputs[row * width + output] = total;
    }
  }
  return outputs;
}
