/** The last step of the feature pipeline: attempts' features as the rows that a model's members read. */
import { type AttemptFeatures, withoutTimes } from "./attempt-features.ts";
import type { ItemFeatures } from "./expert-features.ts";
import type { FeatureIndex } from "./layout.ts";
import type { SequenceRows } from "./sequences.ts";
import { type SparseRows, SparseRowWriter } from "./sparse-features.ts";
import { actionSteps, pacingSteps, type Steps } from "./steps.ts";

/** Rows before their expert columns are chosen. */
export interface EncodedRows {
  heads: Int32Array;
  sparse: SparseRows;
  steps: Steps;
}

export interface FeatureRows extends SequenceRows {
  sparse: SparseRows;
}

export interface ItemLogRow {
  log: ItemFeatures;
  covariates: readonly number[];
  head: number;
}

export function encodeItems(index: FeatureIndex, rows: readonly ItemLogRow[]): EncodedRows {
  const writer = new SparseRowWriter(index);
  for (const { log, covariates } of rows) writer.writeItem(log, covariates);
  const logs = rows.map(({ log }) => [log]);
  return { heads: Int32Array.from(rows, ({ head }) => head), sparse: writer.finish(), steps: actionSteps(index, logs) };
}

/** Rows for the process score, which reads neither times nor covariates. */
export function encodeProcess(index: FeatureIndex, rows: readonly Omit<ItemLogRow, "covariates">[]): EncodedRows {
  return encodeItems(
    index,
    rows.map(({ log, head }) => ({ log: withoutTimes(log), head, covariates: [] })),
  );
}

/** One row for each attempt. Its steps are every action, or for pacing every item. */
export function encodeAttempts(
  index: FeatureIndex,
  attemptFeatures: readonly AttemptFeatures[],
  target: "ability" | "pacing",
): EncodedRows {
  const writer = new SparseRowWriter(index);
  for (const features of attemptFeatures) writer.writeTest(features);
  const logs = attemptFeatures.map((features) => features.logs);
  const steps = target === "pacing" ? pacingSteps(index, logs) : actionSteps(index, logs);
  return { heads: new Int32Array(attemptFeatures.length), sparse: writer.finish(), steps };
}

/** Where features go among the dense columns that networks and trees read. */
export interface ExpertColumns {
  /** By feature id; -1 for a feature that is in none. */
  columnOf: Int32Array;
  expertWidth: number;
}

/** `columns` lists each head's feature ids. */
export function indexColumns({ featureCount }: FeatureIndex, columns: readonly (readonly number[])[]): ExpertColumns {
  const columnOf = new Int32Array(featureCount).fill(-1);
  for (const ids of columns) for (let column = 0; column < ids.length; column++) columnOf[ids[column]] = column;
  return { columnOf, expertWidth: columns.reduce((widest, { length }) => Math.max(widest, length), 1) };
}

export function withExpertColumns(
  { heads, sparse, steps }: EncodedRows,
  { columnOf, expertWidth }: ExpertColumns,
): FeatureRows {
  const expert = new Float32Array(heads.length * expertWidth);
  for (let row = 0; row < heads.length; row++) {
    for (let entry = sparse.starts[row]; entry < sparse.starts[row + 1]; entry++) {
      const column = columnOf[sparse.ids[entry]];
      if (column >= 0) expert[row * expertWidth + column] = sparse.values[entry];
    }
  }
  return { ...steps, count: heads.length, heads, sparse, expert, expertWidth };
}
