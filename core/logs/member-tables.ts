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
  const outputs = new Float32Array(heads.length * tables.intercepts.dims[1]);
  for (let row = 0; row < heads.length; row++)
    writeSum(
      outputs,
      row,
      tables.intercepts,
      heads[row],
      tables.slopes.data,
      ids,
      values,
      starts[row],
      starts[row + 1],
    );
  return outputs;
}

/** The tables are bound once, so that the engine can take them for constants. */
export function treesOf(tables: TreeTables, expertColumns: ExpertColumns): (rows: Rows) => Float32Array {
  const { intercepts } = tables;
  const columns = tables.columns.data;
  const thresholds = tables.thresholds.data;
  const firstLeaves = tables.firstLeaves.data;
  const size = tables.firstLeaves.dims[1];
  const depth = tables.columns.dims[1] / size;
  const expert = new Float32Array(expertColumns.expertWidth);
  const reached = new Int32Array(size);
  const ones = new Float32Array(size).fill(1);
  return ({ heads, sparse }) => {
    const outputs = new Float32Array(heads.length * intercepts.dims[1]);
    for (let row = 0; row < heads.length; row++) {
      for (let column = 0; column < expert.length; column++) expert[column] = 0;
      writeExpertRow(expert, 0, sparse, row, expertColumns);
      const head = heads[row];
      const set = expert[tables.openColumns.data[head]] === 1 ? head + tables.openShifts.data[head] : head;
      let count = 0;
      for (let tree = set * size; count < size && firstLeaves[tree] > 0; tree++) {
        let leaf = firstLeaves[tree];
        for (let level = 0, at = tree * depth; level < depth; level++, at++)
          leaf += +(expert[columns[at]] > thresholds[at]) << level;
        reached[count++] = leaf;
      }
      writeSum(outputs, row, intercepts, set, tables.leaves.data, reached, ones, 0, count);
    }
    return outputs;
  };
}

/** A row of outputs: a row of intercepts, plus the rows of `table` that some entries name, each times its value. */
function writeSum(
  outputs: Float32Array,
  row: number,
  { data: intercepts, dims }: Tensor,
  key: number,
  table: Tensor["data"],
  ids: Int32Array,
  values: Float32Array,
  start: number,
  end: number,
): void {
  const width = dims[1];
  let k = 0;
  for (; k + 4 <= width; k += 4) {
    let a = intercepts[key * width + k];
    let b = intercepts[key * width + k + 1];
    let c = intercepts[key * width + k + 2];
    let d = intercepts[key * width + k + 3];
    for (let at = start; at < end; at++) {
      const from = ids[at] * width + k;
      const value = values[at];
      a += value * table[from];
      b += value * table[from + 1];
      c += value * table[from + 2];
      d += value * table[from + 3];
    }
    outputs[row * width + k] = a;
    outputs[row * width + k + 1] = b;
    outputs[row * width + k + 2] = c;
    outputs[row * width + k + 3] = d;
  }
  for (; k < width; k++) {
    let total = intercepts[key * width + k];
    for (let at = start; at < end; at++) total += values[at] * table[ids[at] * width + k];
    outputs[row * width + k] = total;
  }
}
