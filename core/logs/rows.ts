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
  /** Made when asked for, since only a graph reads them. */
  steps(): Steps;
}

export interface FeatureRows extends SequenceRows {
  sparse: SparseRows;
}

export interface ItemLogRow {
  log: ItemFeatures;
  covariates: readonly number[];
  head: number;
}

const NO_LOGS: readonly ItemFeatures[] = [];

export interface ItemEncoding {
  /** Only networks read steps. Without them, each row has one that is empty. True by default. */
  withSteps?: boolean;
  writer?: SparseRowWriter;
}

export function encodeItems(
  index: FeatureIndex,
  rows: Iterable<ItemLogRow>,
  { withSteps = true, writer = new SparseRowWriter(index) }: ItemEncoding = {},
): EncodedRows {
  const heads: number[] = [];
  const logs: ItemFeatures[] = [];
  for (const { log, covariates, head } of rows) {
    writer.writeItem(log, covariates);
    heads.push(head);
    if (withSteps) logs.push(log);
  }
  const steps = (): Steps =>
    actionSteps(
      index,
      heads.map((_, row) => (withSteps ? [logs[row]] : NO_LOGS)),
    );
  return { heads: new Int32Array(heads), sparse: writer.finish(), steps };
}

/** Rows for the process score, which reads neither times nor covariates. */
export function encodeProcess(
  index: FeatureIndex,
  rows: readonly Omit<ItemLogRow, "covariates">[],
  encoding?: ItemEncoding,
): EncodedRows {
  // One at a time, so that a bank's logs are not all copied at once.
  function* untimed(): Generator<ItemLogRow> {
    for (const { log, head } of rows) yield { log: withoutTimes(log), head, covariates: [] };
  }
  return encodeItems(index, untimed(), encoding);
}

/** One row for each attempt. Its steps are every action, or for pacing every item. */
export function encodeAttempts(
  index: FeatureIndex,
  attemptFeatures: readonly AttemptFeatures[],
  target: "ability" | "pacing",
  writer: SparseRowWriter = new SparseRowWriter(index),
): EncodedRows {
  for (const features of attemptFeatures) writer.writeTest(features);
  const logs = attemptFeatures.map((features) => features.logs);
  const steps = (): Steps => (target === "pacing" ? pacingSteps(index, logs) : actionSteps(index, logs));
  return { heads: new Int32Array(attemptFeatures.length), sparse: writer.finish(), steps };
}

/** As `encodeAttempts`, for members that read only the features of the whole test. Each row has one empty step. */
export function encodeSummaries(index: FeatureIndex, attemptFeatures: readonly AttemptFeatures[]): EncodedRows {
  const writer = new SparseRowWriter(index);
  for (const features of attemptFeatures) writer.writeSummary(features);
  const steps = (): Steps =>
    actionSteps(
      index,
      attemptFeatures.map(() => []),
    );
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
  columns: ExpertColumns,
  Memory: new (bytes: number) => ArrayBufferLike = ArrayBuffer,
): FeatureRows {
  const { expertWidth } = columns;
  const expert = new Float32Array(new Memory(Float32Array.BYTES_PER_ELEMENT * heads.length * expertWidth));
  for (let row = 0; row < heads.length; row++) writeExpertRow(expert, row * expertWidth, sparse, row, columns);
  return { ...steps(), count: heads.length, heads, sparse, expert, expertWidth };
}

/** `into` holds zeros from `start` on. */
export function writeExpertRow(
  into: Float32Array,
  start: number,
  { starts, ids, values }: SparseRows,
  row: number,
  { columnOf }: ExpertColumns,
): void {
  for (let entry = starts[row], end = starts[row + 1]; entry < end; entry++) {
    const column = columnOf[ids[entry]];
    if (column >= 0) into[start + column] = values[entry];
  }
}
