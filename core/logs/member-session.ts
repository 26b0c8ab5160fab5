/** One target's members, ready to run on rows of features. */
import type { OnnxRuntime, OnnxSession, Tensor } from "../onnx-runtime.ts";
import type { FeatureIndex } from "./layout.ts";
import { type LinearTables, linearOutputs, type TreeTables, treesOf } from "./member-tables.ts";
import type { Member, TargetModel } from "./model.ts";
import { type EncodedRows, type FeatureRows, indexColumns, withExpertColumns } from "./rows.ts";
import { sequenceBatches } from "./sequence-batches.ts";
import type { SparseRows } from "./sparse-features.ts";

/** By member, `width` logits or one z-score for each row. */
export interface MemberOutputs {
  byMember: Record<string, Float32Array>;
  width: number;
}

export interface MemberSession {
  /** False where the members are worked out from their tables, which costs less than remembering what they gave. */
  runsGraph: boolean;
  run(rows: EncodedRows): Promise<MemberOutputs>;
  release(): Promise<void>;
}

/** `blank` is one row of the target's, with nothing in it. */
export async function openMembers(
  index: FeatureIndex,
  { members, columns }: Pick<TargetModel, "members" | "columns">,
  graph: Uint8Array,
  blank: EncodedRows,
  runtime: OnnxRuntime,
): Promise<MemberSession> {
  const expertColumns = indexColumns(index, columns);
  const session = await runtime.open(graph);
  const tables = members.includes("network") ? {} : await tablesOf(session, withExpertColumns(blank, expertColumns));
  if (!tables.linear) {
    return {
      runsGraph: true,
      run: (rows) => runGraph(session, members, withExpertColumns(rows, expertColumns)),
      release: () => session.release(),
    };
  }
  await session.release();
  const trees = tables.trees && treesOf(tables.trees, expertColumns);
  return {
    runsGraph: false,
    async run(rows) {
      const byMember: MemberOutputs["byMember"] = {};
      for (const member of members)
        byMember[member] = member === "trees" ? trees(rows) : linearOutputs(tables[member], rows);
      return { byMember, width: tables.linear.intercepts.dims[1] };
    },
    release: async () => undefined,
  };
}

/** By member. A version 1 bundle's graphs give none. */
async function tablesOf(session: OnnxSession, blank: FeatureRows): Promise<Record<string, LinearTables & TreeTables>> {
  const [{ places, feeds }] = sequenceBatches(blank);
  const outputs = await session.run({ ...feeds, ...sparseFeeds(blank.sparse, places) });
  const tables: Record<string, LinearTables & TreeTables> = {};
  for (const [name, { data, dims }] of Object.entries(outputs)) {
    const [member, table] = name.split(".");
    if (table) tables[member] = { ...tables[member], [table]: { data, dims } };
  }
  return tables;
}

/** Runs all the rows, or those in `rowIndexes`, which the outputs then follow. */
export async function runGraph(
  session: OnnxSession,
  members: readonly Member[],
  rows: FeatureRows,
  rowIndexes?: Int32Array,
): Promise<MemberOutputs> {
  const byMember: MemberOutputs["byMember"] = {};
  let width = 0;
  for (const { places, feeds } of sequenceBatches(rows, rowIndexes, session.batchScale)) {
    const batch = rowIndexes ? places.map((place) => rowIndexes[place]) : places;
    const results = await session.run({ ...feeds, ...sparseFeeds(rows.sparse, batch) });
    for (const member of members) {
      const { data, dims } = results[member];
      width = dims[1];
      byMember[member] ??= new Float32Array((rowIndexes?.length ?? rows.count) * width);
      const outputs = byMember[member];
      for (let b = 0; b < places.length; b++) {
        for (let k = 0; k < width; k++) outputs[places[b] * width + k] = data[b * width + k];
      }
    }
  }
  return { byMember, width };
}

/** Short rows are padded with feature 0 at value 0. */
function sparseFeeds({ starts, ids, values }: SparseRows, batch: Int32Array): Record<string, Tensor> {
  const width = batch.reduce((widest, row) => Math.max(widest, starts[row + 1] - starts[row]), 1);
  const paddedIds = new Int32Array(batch.length * width);
  const paddedValues = new Float32Array(batch.length * width);
  batch.forEach((row, b) => {
    paddedIds.set(ids.subarray(starts[row], starts[row + 1]), b * width);
    paddedValues.set(values.subarray(starts[row], starts[row + 1]), b * width);
  });
  return {
    featureIds: { data: paddedIds, dims: [batch.length, width] },
    featureValues: { data: paddedValues, dims: [batch.length, 1, width] },
  };
}
