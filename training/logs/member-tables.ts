/** Fitted linear members and trees as the tables that core/logs/member-tables.ts describes. */
import type { LinearTables, TreeTables } from "../../core/logs/member-tables.ts";
import type { Tensor } from "../../core/onnx-runtime.ts";
import type { LinearHead } from "./linear.ts";
import { freeOutputCount } from "./training-set.ts";
import type { TreesHead } from "./trees.ts";

export interface Table extends Tensor {
  /** Set where three figures are enough. */
  compact?: true;
}

export interface TableShape {
  featureCount: number;
  headOutputs: number[];
}

/** A row of outputs for each key, filled from heads' free outputs. */
interface OutputTable extends Table {
  /** Copies the `from`-th group of a head's free outputs. */
  set(key: number, head: number, free: ArrayLike<number>, from: number): void;
}

function outputTable(keys: number, { headOutputs }: TableShape): OutputTable {
  const width = Math.max(...headOutputs);
  const data = new Float32Array(keys * width);
  return {
    data,
    dims: [keys, width],
    compact: true,
    set(key, head, free, from) {
      const count = freeOutputCount(headOutputs[head]);
      for (let k = 0; k < count; k++) data[key * width + headOutputs[head] - count + k] = free[from * count + k];
    },
  };
}

export function linearTables(models: readonly LinearHead[], shape: TableShape): LinearTables<Table> {
  const slopes = outputTable(shape.featureCount, shape);
  const intercepts = outputTable(models.length, shape);
  models.forEach(({ ids, weights }, head) => {
    for (const [column, id] of ids.entries()) slopes.set(id, head, weights, column);
    intercepts.set(head, head, weights, ids.length);
  });
  return { slopes, intercepts };
}

/** A set with fewer trees than the others is padded with trees that can only reach leaf 0, which holds zeros. */
export function treeTables(models: readonly TreesHead[], shape: TableShape): TreeTables<Table> {
  const headCount = shape.headOutputs.length;
  const sets = models.map((model, head) => ({ ...model, head, set: head }));
  const openColumns = new Int32Array(headCount);
  const openShifts = new Int32Array(headCount);
  let setCount = headCount;
  models.forEach(({ whileOpen }, head) => {
    if (!whileOpen) return;
    openColumns[head] = whileOpen.column;
    openShifts[head] = setCount - head;
    sets.push({ ...whileOpen, head, set: setCount++ });
  });
  const all = sets.flatMap(({ trees }) => trees);
  const size = Math.max(1, ...sets.map(({ trees }) => trees.length));
  const depth = all[0]?.columns.length ?? 1;
  const columns = new Int32Array(setCount * size * depth);
  const thresholds = new Float32Array(columns.length).fill(1e30);
  const firstLeaves = new Int32Array(setCount * size);
  const leaves = outputTable(1 + all.length * 2 ** depth, shape);
  const intercepts = outputTable(setCount, shape);
  let nextLeaf = 1;
  for (const { head, set, trees, ...model } of sets) {
    intercepts.set(set, head, model.intercepts, 0);
    for (const [place, tree] of trees.entries()) {
      columns.set(tree.columns, (set * size + place) * depth);
      thresholds.set(tree.thresholds, (set * size + place) * depth);
      firstLeaves[set * size + place] = nextLeaf;
      for (let leaf = 0; leaf < 2 ** depth; leaf++) leaves.set(nextLeaf++, head, tree.leaves, leaf);
    }
  }
  const inRows = (data: Tensor["data"], rows: number): Table => ({ data, dims: [rows, data.length / rows] });
  return {
    openColumns: inRows(openColumns, headCount),
    openShifts: inRows(openShifts, headCount),
    columns: inRows(columns, setCount),
    thresholds: inRows(thresholds, setCount),
    firstLeaves: inRows(firstLeaves, setCount),
    leaves,
    intercepts,
  };
}
