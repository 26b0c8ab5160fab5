/** Runs each target's ONNX graph on attempts' features, and gives each member's output before blending. */
import type { OnnxRuntime } from "../onnx-runtime.ts";
import { type AttemptFeatures, evidenceOfAbility, isBlank, isEffortful, progressOf } from "./attempt-features.ts";
import type { BlendInput } from "./blend.ts";
import type { ItemFeatures } from "./expert-features.ts";
import { createItemCache, throughCache } from "./item-cache.ts";
import type { FeatureIndex } from "./layout.ts";
import { type MemberOutputs, type MemberSession, openMembers } from "./member-session.ts";
import type { ItemHead, ItemsModel, LogModel, PacingModel, Target } from "./model.ts";
import {
  type EncodedRows,
  encodeAttempts,
  encodeItems,
  encodeProcess,
  encodeSummaries,
  type ItemLogRow,
} from "./rows.ts";
import { SparseRowWriter } from "./sparse-features.ts";

type Signals = BlendInput["signals"];

export interface ItemMemberPredictions extends BlendInput {
  log: ItemFeatures;
}

export interface MemberPredictions {
  features: AttemptFeatures;
  /** One for each visited item that has a head. */
  items: ItemMemberPredictions[];
  /** In the order of `features.logs`: for each that was worked in earnest and has a head. */
  process?: (BlendInput | undefined)[];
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

export const TARGETS: readonly Target[] = ["items", "process", "ability", "pacing"];

/** With no log and no covariates, ability's members have nothing to say. */
export function noMemberPredictions({ layout, ability }: LogModel): MemberPredictions {
  const features = { logs: [], covariates: layout.covariates.map(() => Number.NaN) };
  return { features, items: [], ability: Object.fromEntries(ability?.members.map((member) => [member, [0]]) ?? []) };
}

/** By 2 × open + rapid. */
const ITEM_CONDITIONS = [
  [0, 0],
  [0, 1],
  [1, 0],
  [1, 1],
];
const Z_SCORE_BASE = [0];
const NO_CONDITIONS: number[] = [];

/** Where the signals of many rows lie: together, `width` to a row, or apart. */
type RowSignals = MemberOutputs | Signals[];

const signalsOf = (all: RowSignals, row: number): Signals => (Array.isArray(all) ? all[row] : all.byMember);
const startOf = (all: RowSignals, row: number): number => (Array.isArray(all) ? 0 : row * all.width);

/** One row's signals, in arrays of their own. */
function sliceRow({ byMember, width }: MemberOutputs, row: number): Signals {
  const signals: Signals = {};
  for (const member in byMember)
    signals[member] = Array.from(byMember[member].subarray(row * width, (row + 1) * width));
  return signals;
}

/**
 * @param withBaseline Whether pacing's `linear` signal is wanted where its blend reads only the summary. It is not
 * to be read otherwise.
 */
export async function createMemberRunner(
  model: LogModel,
  index: FeatureIndex,
  graphOf: (target: Target) => Uint8Array,
  runtime: OnnxRuntime,
  withBaseline = false,
): Promise<MemberRunner> {
  const encodeTests = (target: "ability" | "pacing", rows: readonly AttemptFeatures[]): EncodedRows =>
    model[target]?.summaryOnly ? encodeSummaries(index, rows) : encodeAttempts(index, rows, target);
  const sessions = {} as Record<Target, MemberSession>;
  for (const target of TARGETS) {
    const own = model[target];
    const blank = [noMemberPredictions(model).features];
    const rows = target === "pacing" ? encodeTests(target, blank) : encodeSummaries(index, blank);
    if (own) sessions[target] = await openMembers(index, own, graphOf(target), rows, runtime);
  }
  const headsByItem = (logged: readonly number[] = []): Int32Array => {
    const heads = new Int32Array(index.layout.items.length).fill(-1);
    for (const [head, item] of logged.entries()) heads[item] = head;
    return heads;
  };
  const itemHeadOf = headsByItem(model.items?.heads.map(({ logged }) => logged));
  const processHeadOf = headsByItem(model.process?.heads);
  const recent = { items: createItemCache(), process: createItemCache() };
  const bases = model.items?.heads.map(({ rates }) => rates.map(Math.log)) ?? [];
  const classBases = model.items?.heads.map(logClassRates) ?? [];
  const hasNetwork = (target: Target): boolean => model[target]?.members.includes("network") ?? false;
  /** The last call's memory for rows, unless another call is using it. */
  let spareRoom: ConstructorParameters<typeof SparseRowWriter>[1];

  /** From each class's logit to each score value's departure from its base. */
  function toDepartures({ heads }: ItemsModel, rows: readonly ItemLogRow[], outputs: MemberOutputs): MemberOutputs {
    const width = rows.reduce((widest, { head }) => Math.max(widest, bases[head].length), 0);
    const byMember: MemberOutputs["byMember"] = {};
    for (const [member, logits] of Object.entries(outputs.byMember)) {
      const departures = new Float32Array(rows.length * width);
      for (let row = 0; row < rows.length; row++) {
        const { classes } = heads[rows[row].head];
        const offsets = classBases[rows[row].head];
        for (let k = 0; k < classes.length; k++)
          departures[row * width + k] = logits[row * outputs.width + classes[k]] - offsets[k];
      }
      byMember[member] = departures;
    }
    return { byMember, width };
  }

  /** One row for each log, and both targets read it. A log that a target has no head for is run as its first, and ignored. */
  async function runLogs(memberPredictions: MemberPredictions[], cache: boolean): Promise<void> {
    const { items, process } = model;
    const rows: ItemLogRow[] = [];
    for (const { features } of memberPredictions) {
      for (const log of features.logs)
        rows.push({ log, head: Math.max(0, itemHeadOf[log.item]), covariates: features.covariates });
    }
    let shared: EncodedRows | undefined;
    const encode = (some: ItemLogRow[]): EncodedRows => {
      const withSteps = hasNetwork("items");
      if (some !== rows) return encodeItems(index, some, { withSteps });
      shared ??= encodeItems(index, rows, { withSteps, writer: new SparseRowWriter(index, spareRoom) });
      spareRoom = undefined;
      return shared;
    };
    const signalsFor = async (
      target: "items" | "process",
      run: (some: ItemLogRow[]) => Promise<MemberOutputs>,
    ): Promise<RowSignals> => {
      if (!cache || !sessions[target].runsGraph) return run(rows);
      return throughCache(recent[target], rows, async (fresh) => {
        const outputs = await run(fresh);
        return fresh.map((_, row) => sliceRow(outputs, row));
      });
    };
    const ofItems =
      items &&
      (await signalsFor("items", async (some) => toDepartures(items, some, await sessions.items.run(encode(some)))));
    const ofProcess =
      process &&
      (await signalsFor("process", (some) => {
        // Times and covariates were not in its training rows, so linear members give them no weight. A network would read them.
        const encoded = hasNetwork("process") ? encodeProcess(index, some) : encode(some);
        const heads = encoded.heads.map((_, row) => Math.max(0, processHeadOf[some[row].log.item]));
        return sessions.process.run({ ...encoded, heads });
      }));
    if (shared) {
      const { ids, values } = shared.sparse;
      spareRoom = { ids: new Int32Array(ids.buffer), values: new Float32Array(values.buffer) };
    }
    let row = 0;
    for (const predictions of memberPredictions) {
      if (ofProcess) predictions.process = [];
      for (const log of predictions.features.logs) {
        const head = itemHeadOf[log.item];
        if (ofItems && head >= 0) {
          const conditions = ITEM_CONDITIONS[2 * Number(log.open) + Number(log.rapid)];
          const signals = signalsOf(ofItems, row);
          predictions.items.push({ head, base: bases[head], conditions, signals, start: startOf(ofItems, row), log });
        }
        if (ofProcess) predictions.process?.push(processInput(log, ofProcess, row));
        row++;
      }
    }
  }

  function processInput(log: ItemFeatures, all: RowSignals, row: number): BlendInput | undefined {
    const head = processHeadOf[log.item];
    if (head < 0 || !isEffortful(log)) return undefined;
    return {
      head,
      base: Z_SCORE_BASE,
      conditions: NO_CONDITIONS,
      signals: signalsOf(all, row),
      start: startOf(all, row),
    };
  }

  async function runAbility(memberPredictions: MemberPredictions[]): Promise<void> {
    const attemptFeatures = memberPredictions.map(({ features }) => evidenceOfAbility(features));
    const withBoth = memberPredictions.filter(
      ({ features }) => features.logs.length > 0 && !isBlank({ ...features, logs: [] }),
    );
    const rows = [...attemptFeatures, ...withBoth.map(({ features }) => ({ ...features, logs: [] }))];
    const outputs = await sessions.ability.run(encodeTests("ability", rows));
    memberPredictions.forEach((predictions, row) => {
      predictions.ability = isBlank(rows[row]) ? noMemberPredictions(model).ability : sliceRow(outputs, row);
    });
    withBoth.forEach((predictions, row) => {
      predictions.abilityWithoutLogs = sliceRow(outputs, attemptFeatures.length + row);
    });
  }

  async function runPacing({ rates, blend }: PacingModel, memberPredictions: MemberPredictions[]): Promise<void> {
    const rows = memberPredictions.map(({ features }) => features);
    const isSummaryEnough =
      !withBaseline && !sessions.pacing.runsGraph && blend.signals.every((signal) => signal === "summary");
    const { byMember: signals, width } = await sessions.pacing.run(
      isSummaryEnough ? encodeSummaries(index, rows) : encodeTests("pacing", rows),
    );
    const base = rates.map(Math.log);
    for (const logits of Object.values(signals)) for (let k = 0; k < logits.length; k++) logits[k] -= base[k % width];
    memberPredictions.forEach((predictions, row) => {
      const conditions = [1 - progressOf(index, predictions.features)];
      predictions.pacing = { head: 0, base, conditions, signals, start: row * width };
    });
  }

  return {
    async run(attemptFeatures, cache = false) {
      const memberPredictions = attemptFeatures.map((features): MemberPredictions => ({ features, items: [] }));
      if (model.items || model.process) await runLogs(memberPredictions, cache);
      if (model.ability) await runAbility(memberPredictions);
      if (model.pacing) await runPacing(model.pacing, memberPredictions);
      return memberPredictions;
    },
    async release() {
      for (const session of Object.values(sessions)) await session.release();
    },
  };
}

/** For each score value, ln of the rate of its class. */
function logClassRates({ rates, classes }: ItemHead): number[] {
  return classes.map((own) => Math.log(rates.reduce((total, rate, k) => total + (classes[k] === own ? rate : 0), 0)));
}
