/** Runs each target's ONNX graph on attempts' features, and gives each member's output before blending. */
import type { OnnxRuntime, OnnxSession, Tensor } from "../onnx-runtime.ts";
import { type AttemptFeatures, evidenceOfAbility, isBlank, isEffortful, progressOf } from "./attempt-features.ts";
import type { BlendInput } from "./blend.ts";
import type { ItemFeatures } from "./expert-features.ts";
import { createItemCache, throughCache } from "./item-cache.ts";
import type { FeatureIndex } from "./layout.ts";
import type { ItemHead, ItemsModel, LogModel, PacingModel, Target, TargetModel } from "./model.ts";
import {
  type EncodedRows,
  type ExpertColumns,
  encodeAttempts,
  encodeItems,
  encodeProcess,
  encodeSummaries,
  type ItemEncoding,
  type ItemLogRow,
  indexColumns,
  withExpertColumns,
} from "./rows.ts";
import { sequenceBatches } from "./sequence-batches.ts";
import type { SparseRows } from "./sparse-features.ts";

export interface ItemMemberPredictions extends BlendInput {
  log: ItemFeatures;
}

export interface MemberPredictions {
  features: AttemptFeatures;
  /** One for each visited item that has a head. */
  items: ItemMemberPredictions[];
  /** For each log that was worked in earnest and has a head. */
  process?: Map<ItemFeatures, BlendInput>;
  ability?: BlendInput["signals"];
  /** From the covariates alone, where there are both they and a log. */
  abilityWithoutLogs?: BlendInput["signals"];
  pacing?: BlendInput;
}

export interface MemberRunner {
  /** With `cache`, an item's log that was run lately is not run again. */
  run(attemptFeatures: readonly AttemptFeatures[], cache?: boolean): Promise<MemberPredictions[]>;
  release(): Promise<void>;
}

/** For a row, each member's outputs at the given places, less the offsets. */
type MemberOutputs = (row: number, places: readonly number[], offsets: readonly number[]) => BlendInput["signals"];

export const TARGETS: readonly Target[] = ["items", "process", "ability", "pacing"];

/** With no log and no covariates, ability's members have nothing to say. */
export function noMemberPredictions({ layout, ability }: LogModel): MemberPredictions {
  const features = { logs: [], covariates: layout.covariates.map(() => Number.NaN) };
  return { features, items: [], ability: Object.fromEntries(ability?.members.map((member) => [member, [0]]) ?? []) };
}

export async function createMemberRunner(
  model: LogModel,
  index: FeatureIndex,
  graphOf: (target: Target) => Uint8Array,
  runtime: OnnxRuntime,
): Promise<MemberRunner> {
  const graphs = {} as Record<Target, OpenMembers>;
  for (const target of TARGETS) {
    const own = model[target];
    if (own) graphs[target] = await openMembers(index, own, graphOf(target), runtime);
  }
  const itemHeadOf = new Map(model.items?.heads.map(({ logged }, head) => [logged, head]));
  const processHeadOf = new Map(model.process?.heads.map((logged, head) => [logged, head]));
  const recent = { items: createItemCache(), process: createItemCache() };
  const bases = model.items?.heads.map(({ rates }) => rates.map(Math.log)) ?? [];
  const classBases = model.items?.heads.map(logClassRates) ?? [];

  const encodingOf = (target: Target): ItemEncoding => ({ withSteps: graphs[target].members.includes("network") });
  const encodeTests = (target: "ability" | "pacing", rows: readonly AttemptFeatures[]): EncodedRows =>
    model[target]?.summaryOnly ? encodeSummaries(index, rows) : encodeAttempts(index, rows, target);

  async function runItems(items: ItemsModel, memberPredictions: MemberPredictions[], cache: boolean): Promise<void> {
    const rows: (ItemLogRow & { predictions: MemberPredictions })[] = [];
    for (const predictions of memberPredictions) {
      for (const log of predictions.features.logs) {
        const head = itemHeadOf.get(log.item);
        if (head !== undefined) rows.push({ log, head, covariates: predictions.features.covariates, predictions });
      }
    }
    const allSignals = await throughCache(cache && recent.items, rows, async (fresh) => {
      const outputs = await runMembers(graphs.items, encodeItems(index, fresh, encodingOf("items")));
      return fresh.map(({ head }, row) => outputs(row, items.heads[head].classes, classBases[head]));
    });
    rows.forEach(({ log, head, predictions }, row) => {
      const signals = allSignals[row];
      predictions.items.push({
        log,
        head,
        base: bases[head],
        conditions: [Number(log.open), Number(log.rapid)],
        signals,
      });
    });
  }

  async function runProcess(memberPredictions: MemberPredictions[], cache: boolean): Promise<void> {
    const rows = memberPredictions.flatMap((predictions) =>
      predictions.features.logs.flatMap((log) => {
        const head = processHeadOf.get(log.item);
        return head === undefined || !isEffortful(log) ? [] : { log, head, predictions };
      }),
    );
    const allSignals = await throughCache(cache && recent.process, rows, async (fresh) => {
      const outputs = await runMembers(graphs.process, encodeProcess(index, fresh, encodingOf("process")));
      return fresh.map((_, row) => outputs(row, [0], [0]));
    });
    rows.forEach(({ log, head, predictions }, row) => {
      predictions.process ??= new Map();
      predictions.process.set(log, { head, base: [0], conditions: [], signals: allSignals[row] });
    });
  }

  async function runAbility(memberPredictions: MemberPredictions[]): Promise<void> {
    const attemptFeatures = memberPredictions.map(({ features }) => evidenceOfAbility(features));
    const withBoth = memberPredictions.filter(
      ({ features }) => features.logs.length > 0 && !isBlank({ ...features, logs: [] }),
    );
    const rows = [...attemptFeatures, ...withBoth.map(({ features }) => ({ ...features, logs: [] }))];
    const outputs = await runMembers(graphs.ability, encodeTests("ability", rows));
    memberPredictions.forEach((predictions, row) => {
      predictions.ability = isBlank(rows[row]) ? noMemberPredictions(model).ability : outputs(row, [0], [0]);
    });
    withBoth.forEach((predictions, row) => {
      predictions.abilityWithoutLogs = outputs(attemptFeatures.length + row, [0], [0]);
    });
  }

  async function runPacing(pacing: PacingModel, memberPredictions: MemberPredictions[]): Promise<void> {
    const attemptFeatures = memberPredictions.map(({ features }) => features);
    const outputs = await runMembers(graphs.pacing, encodeTests("pacing", attemptFeatures));
    const base = pacing.rates.map(Math.log);
    const classes = [...pacing.rates.keys()];
    memberPredictions.forEach((predictions, row) => {
      predictions.pacing = {
        head: 0,
        base,
        conditions: [1 - progressOf(index, predictions.features)],
        signals: outputs(row, classes, base),
      };
    });
  }

  return {
    async run(attemptFeatures, cache = false) {
      const memberPredictions = attemptFeatures.map((features): MemberPredictions => ({ features, items: [] }));
      if (model.items) await runItems(model.items, memberPredictions, cache);
      if (model.process) await runProcess(memberPredictions, cache);
      if (model.ability) await runAbility(memberPredictions);
      if (model.pacing) await runPacing(model.pacing, memberPredictions);
      return memberPredictions;
    },
    async release() {
      for (const { session } of Object.values(graphs)) await session.release();
    },
  };
}

/** For each score value, ln of the rate of its class. */
function logClassRates({ rates, classes }: ItemHead): number[] {
  return classes.map((own) => Math.log(rates.reduce((total, rate, k) => total + (classes[k] === own ? rate : 0), 0)));
}

/** One target's graph, ready to run. */
interface OpenMembers extends ExpertColumns, Pick<TargetModel, "members"> {
  session: OnnxSession;
}

export async function openMembers(
  index: FeatureIndex,
  { members, columns }: TargetModel,
  graph: Uint8Array,
  runtime: OnnxRuntime,
): Promise<OpenMembers> {
  return { members, ...indexColumns(index, columns), session: await runtime.open(graph) };
}

export async function runMembers(
  { session, members, ...columns }: OpenMembers,
  encoded: EncodedRows,
): Promise<MemberOutputs> {
  const rows = withExpertColumns(encoded, columns);
  const outputs: Float32Array[] = [];
  let width = 0;
  for (const { places, feeds } of sequenceBatches(rows, undefined, session.batchScale)) {
    const results = await session.run({ ...feeds, ...sparseFeeds(rows.sparse, places) });
    members.forEach((member, m) => {
      const { data, dims } = results[member];
      width = dims[1];
      outputs[m] ??= new Float32Array(rows.count * width);
      for (let b = 0; b < places.length; b++) {
        for (let k = 0; k < width; k++) outputs[m][places[b] * width + k] = data[b * width + k];
      }
    });
  }
  return (row, places, offsets) => {
    const signals: BlendInput["signals"] = {};
    for (let m = 0; m < members.length; m++) {
      signals[members[m]] = places.map((place, k) => outputs[m][row * width + place] - offsets[k]);
    }
    return signals;
  };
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
