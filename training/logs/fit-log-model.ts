/**
 * Fits the models of logs by K-fold stacking (Wolpert 1992): each member is fitted once without each fold, the blend's
 * weights are fitted to those out-of-fold predictions, and members fitted to everyone are served.
 */

import { min, sum } from "d3-array";
import { type ThetaModel, tabulateTheta } from "../../core/ability/likelihood.ts";
import { MARKS_ONLY, outcomeScaleIdOf, type ProcessModel } from "../../core/ability/model.ts";
import { type ItemObservation, observeItems } from "../../core/ability/observations.ts";
import { MIN_ITEMS_FOR_THETA } from "../../core/assemble.ts";
import type { LabelledAttempt } from "../../core/attempt.ts";
import type { Bundle } from "../../core/bundle.ts";
import { type AttemptFeatures, extractFeatures } from "../../core/logs/attempt-features.ts";
import { plainBlend } from "../../core/logs/blend.ts";
import { type FeatureIndex, indexLayout } from "../../core/logs/layout.ts";
import { createMemberRunner, type MemberPredictions } from "../../core/logs/member-runner.ts";
import {
  graphFile,
  type IndexedLogModel,
  type LogModel,
  type Target,
  type TargetModel,
} from "../../core/logs/model.ts";
import type { MatrixItem } from "../../core/marks/matrix.ts";
import type { MarksScorer } from "../../core/marks/scorer.ts";
import { clamp } from "../../core/maths.ts";
import type { OnnxRuntime } from "../../core/onnx-runtime.ts";
import type { OnProgress } from "../../core/progress.ts";
import type { WorkerPool } from "../../runtime/worker-pool.ts";
import { fitOutcome, withoutFormEffects } from "../ability/fit-outcome.ts";
import { fitProcessModel } from "../ability/fit-process-model.ts";
import { inheritProcess, type ProcessAnchor, processAnchor } from "../ability/inherit-process.ts";
import { processTargets } from "../ability/process-targets.ts";
import { stratifyAttempts } from "../evaluation/folds.ts";
import { isBank } from "./bank-sharing.ts";
import {
  attemptsTrainingSet,
  itemsTrainingSet,
  processTrainingSet,
  type TargetTrainingSet,
  type TrainingData,
} from "./build-training-sets.ts";
import { type BlendCalibration, calibrate } from "./calibrate.ts";
import { type FittedMembers, fitMembers, type Recipe } from "./fit-members.ts";
import { type InheritedHead, inheritHeads } from "./inherit-heads.ts";
import { type InheritedLayout, inheritLayout } from "./inherit-layout.ts";
import { memberGraph } from "./member-graph.ts";
import { outOfFoldSnapshots, type Snapshot } from "./snapshots.ts";
import { type AbilityTargets, itemHeads, MIN_STUDENTS, measureTargets, pacingTargets } from "./targets.ts";

export interface LogTraining {
  index: FeatureIndex;
  attempts: readonly LabelledAttempt[];
  attemptFeatures: readonly AttemptFeatures[];
  marks: MarksScorer | undefined;
  items: readonly Pick<MatrixItem, "id" | "family">[];
  /** For each marked item: its family, or else its type. */
  families: readonly (string | undefined)[];
  /** The id of an outside measure's scale, where it is to be kept from an earlier bundle. */
  outcomeScaleId?: string;
  anchor?: Bundle;
  /** The items that are still what the anchor learnt. One that few students had this time keeps what was known of it. */
  carried?: ReadonlySet<string>;
  recipe: Recipe;
  /** Fits only what the held-out figures of the linear baseline need: no archetypes, blend or process model. */
  irtOnly?: boolean;
  seed: number;
  runtime: OnnxRuntime;
  threads: WorkerPool;
  onProgress: OnProgress;
}

export interface FittedLogModel {
  model: LogModel;
  process?: ProcessModel;
  graphs: Record<string, Uint8Array>;
  /** Finished attempts, as read by members that had not seen them. */
  heldOut: { attempts: LabelledAttempt[]; memberPredictions: MemberPredictions[]; folds: number[] };
}

type FittedTargets = Map<Target, FittedMembers>;

interface Targets extends Pick<BlendCalibration, "process" | "pacing"> {
  outcome: AbilityTargets | undefined;
  inherited: InheritedHead[];
}

/** Folds are held out, up to four, until they hold about so many of each. An item's own logs choose its penalty and its trees. */
const ENOUGH_HELD_OUT = { logs: 30_000, attempts: 1000, logsOfAnItem: 200 };
/** Held-out students enough to fit times and options alone. */
const MANY_STUDENTS = 2000;
/** From here on, networks take tens of seconds to fit. */
const MANY_LOGS = 35_000;

/** Undefined where the outcomes give nothing that logs could predict. */
export async function fitLogModel(given: LogTraining): Promise<FittedLogModel | undefined> {
  const { attempts, marks, families, runtime, onProgress } = given;
  const familyOf = new Map(
    given.items.flatMap(({ id, family }) => (family === undefined ? [] : [[id, family] as const])),
  );
  const inherited = await inherit(given, familyOf);
  const { index } = inherited.layout;
  const attemptFeatures =
    index === given.index ? given.attemptFeatures : attempts.map((attempt) => extractFeatures(index, attempt));
  const training = { ...given, index, attemptFeatures };
  const data = trainingData(training, familyOf);
  const outcome = measureTargets(attempts);
  const ofMarks = marks && tabulateTheta(marks.model, marks.curves, MARKS_ONLY);
  const hasTheta = ofMarks !== undefined && ofMarks.marks.items.length >= MIN_ITEMS_FOR_THETA;
  // An outside measure has members of its own that read the actions, except on a bank.
  const processScores = hasTheta && (!outcome || data.bank) && !training.irtOnly ? processTargets(data, ofMarks) : [];
  const pacing = index.layout.items.length > 0 ? pacingTargets(attempts) : undefined;
  const { model, fitted } = await fitTargets(training, data, {
    outcome,
    process: processScores,
    pacing,
    inherited: inherited.heads,
  });
  if (fitted.size === 0) return undefined;

  const stages = training.irtOnly ? "finished" : outcome || pacing ? "tests" : "items";
  let snapshots: Snapshot[] = [];
  for (let fold = 0; fold < data.heldOutFolds; fold++) {
    onProgress("Blending and calibrating", fold, data.heldOutFolds + 1);
    const runner = await createMemberRunner(model, index, (target) => graphOf(model, fitted, target, fold), runtime);
    try {
      snapshots = snapshots.concat(await outOfFoldSnapshots(data, fold, runner, stages));
    } finally {
      await runner.release();
    }
  }
  if (!training.irtOnly) await calibrate(model, { data, snapshots, marks, process: processScores, pacing });
  const whole = snapshots.filter(({ kind }) => kind === "whole");
  // Only an outside measure still needs the others, which are most of them.
  if (!outcome) snapshots = whole;
  const logs = { model, index };

  onProgress("Measuring ability item by item", 0, 1);
  // A model that is fitted only for its items' figures has no use for this.
  const process =
    hasTheta && !training.irtOnly
      ? inheritProcess(
          fitProcess(ofMarks, logs, data, whole, families),
          ofMarks.marks,
          inherited.anchor,
          inherited.layout,
        )
      : undefined;
  if (!process?.processScore) {
    model.process = undefined;
    fitted.delete("process");
  }
  if (model.ability && outcome) {
    const theta = marks && tabulateTheta(marks.model, marks.curves, process ?? MARKS_ONLY);
    fitOutcome(model.ability, { logs, theta }, data, snapshots, outcome.values);
  }
  return {
    model,
    process,
    graphs: Object.fromEntries([...fitted.keys()].map((target) => [graphFile(target), graphOf(model, fitted, target)])),
    heldOut: {
      attempts: whole.map(({ attemptIndex }) => attempts[attemptIndex]),
      folds: whole.map(({ attemptIndex }) => data.folds[attemptIndex]),
      memberPredictions: whole.map(({ predictions }) => predictions),
    },
  };
}

async function inherit(
  { index, attempts, marks, anchor: bundle, carried: unchanged, runtime }: LogTraining,
  familyOf: ReadonlyMap<string, string>,
): Promise<{ layout: InheritedLayout; heads: InheritedHead[]; anchor?: ProcessAnchor }> {
  const anchor = processAnchor(bundle, unchanged, attempts);
  const before = bundle?.manifest.logs?.layout;
  // Attempts with no logs make a model that reads none.
  const source =
    bundle && before && anchor && index.layout.items.length > 0
      ? { bundle, index: indexLayout(before), ids: anchor.barelySeen }
      : undefined;
  const layout = inheritLayout(index, source, familyOf);
  const heads = source && marks ? await inheritHeads(source, layout, marks.model.items, runtime) : [];
  return { layout, heads, anchor };
}

function fitProcess(
  ofMarks: ThetaModel,
  logs: IndexedLogModel,
  { attempts, attemptFeatures, bank, seed }: TrainingData,
  whole: readonly Snapshot[],
  families: LogTraining["families"],
): ProcessModel | undefined {
  const observe = (attempt: LabelledAttempt, predictions: MemberPredictions): ItemObservation[] =>
    observeItems(ofMarks.itemIndexes, attempt, logs, predictions);
  const students = whole.map(({ attemptIndex, attempt, predictions }) => ({
    marked: observe(attempts[attemptIndex], predictions),
    unmarked: observe(attempt, predictions),
  }));
  // Times and options need no members, so students who were not held out can teach them. A bank's items need them all.
  const heldOut = new Set(whole.map(({ attemptIndex }) => attemptIndex));
  const others = [...attempts.keys()].filter((row) => !heldOut.has(row) && (bank || whole.length < MANY_STUDENTS));
  return fitProcessModel(
    ofMarks,
    students,
    families,
    seed,
    others.map((row) => observe(attempts[row], { features: attemptFeatures[row], items: [] })),
  );
}

/** Fits every target's members at once. The model's blends only name their signals, until they are calibrated. */
async function fitTargets(
  { index, attempts, attemptFeatures, marks, outcomeScaleId, threads, onProgress, ...training }: LogTraining,
  data: TrainingData,
  { outcome, process, pacing, inherited }: Targets,
): Promise<{ model: LogModel; fitted: FittedTargets }> {
  const counted = countingJobs(threads, onProgress);
  const fits: Promise<[Target, FittedMembers]>[] = [];
  /** Its members and blend are filled in when the fit ends. */
  const start = (target: Target, given: TargetTrainingSet, ...otherSignals: string[]): TargetModel => {
    const { trainingSet, columns, sharing } = given;
    const recipe = data.bank ? "bank" : trainingSet.rows.count > 0 ? training.recipe : "linear";
    const own: TargetModel = { members: [], networks: data.heldOutFolds, columns, blend: plainBlend() };
    fits.push(
      fitMembers(index, target, given, counted, recipe).then((fit) => {
        own.members.push(...fit.members);
        own.blend.signals.push(...(typeof recipe === "object" ? ["network"] : fit.members), ...otherSignals);
        return [target, fit];
      }),
    );
    return { ...own, ...(data.bank && !sharing && { summaryOnly: true }) };
  };
  const students = attemptFeatures.filter(({ logs }) => logs.length > 0).length || attempts.length;
  const model: LogModel = { students, layout: index.layout };
  const keptHeads = inherited.map(({ head }) => head);
  const isKept = new Set(keptHeads.map(({ marked }) => marked));
  const heads = marks ? itemHeads(index, marks.model.items, attempts).filter(({ marked }) => !isKept.has(marked)) : [];
  if (marks && heads.length + keptHeads.length > 0) {
    const started = start("items", itemsTrainingSet(data, heads, marks.model.items, inherited));
    if (keptHeads.length > 0) started.blend.firstInherited = heads.length;
    model.items = { ...started, heads: heads.concat(keptHeads), formLength: data.bank && index.layout.usualItems };
  }
  if (process.length > 0) {
    model.process = {
      ...start("process", processTrainingSet(data, process)),
      heads: process.map(([{ log }]) => log.item),
    };
  }
  if (outcome) {
    const { mean, sd, values } = outcome;
    const trainingSet = attemptsTrainingSet(data, "ability", withoutFormEffects(data, values), 1);
    const started = start("ability", trainingSet, ...(marks ? ["irt", "regression"] : []));
    model.ability = {
      ...started,
      scaleId: outcomeScaleId ?? outcomeScaleIdOf(outcome),
      mean,
      sd,
      spreadWeights: [],
      linearVariance: 1,
    };
  }
  if (pacing) {
    const { values, rates } = pacing;
    model.pacing = { ...start("pacing", attemptsTrainingSet(data, "pacing", values, rates.length)), rates };
  }
  return { model, fitted: new Map(await Promise.all(fits)) };
}

/** The members that were fitted without a fold or, with no fold, those that are served. */
function graphOf(model: LogModel, fitted: FittedTargets, target: Target, fold?: number): Uint8Array {
  const { heldOut, served, shape } = fitted.get(target) as FittedMembers;
  const { members, networks } = model[target] as TargetModel;
  const models =
    fold === undefined ? { ...served, network: served.network?.slice(0, Math.max(1, networks)) } : heldOut[fold];
  return memberGraph(models, members, shape);
}

/** A small cohort needs every student for the blend. A large one can spare most, and its networks gain from more rows. */
function trainingData(
  { index, attempts, attemptFeatures, recipe, irtOnly, seed }: LogTraining,
  familyOf: ReadonlyMap<string, string>,
): TrainingData {
  const network = typeof recipe === "object";
  const bank = recipe === "blend" && isBank(index) ? { familyOf } : undefined;
  const isLarge = attempts.length > 5000;
  // A fifth of a large bank's students are enough for its blend, and each further fold costs as much as the served fit.
  const once = network || (bank && isLarge);
  const { of: folds, count } = stratifyAttempts(attempts, isLarge ? (bank ? 5 : 10) : network ? 6 : 4, seed);
  const logCount = sum(attemptFeatures, ({ logs }) => logs.length);
  const rarest = min(index.layout.items, ({ visitors }) => (visitors >= MIN_STUDENTS ? visitors : undefined));
  const share = Math.max(
    ENOUGH_HELD_OUT.attempts / attempts.length,
    irtOnly ? 0 : ENOUGH_HELD_OUT.logs / logCount,
    irtOnly || !rarest ? 0 : ENOUGH_HELD_OUT.logsOfAnItem / rarest,
  );
  const heldOutFolds = once ? 1 : clamp(Math.round(share * count), 1, Math.min(4, count));
  return { index, attempts, attemptFeatures, folds, heldOutFolds, hasManyLogs: logCount >= MANY_LOGS, seed, bank };
}

function countingJobs(threads: WorkerPool, onProgress: OnProgress): Pick<WorkerPool, "run"> {
  let started = 0;
  let done = 0;
  return {
    async run(job, input) {
      onProgress("Fitting models to the logs", done, ++started);
      const output = await threads.run(job, input);
      onProgress("Fitting models to the logs", ++done, started);
      return output;
    },
  };
}
