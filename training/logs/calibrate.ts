/** Fits each target's blend to out-of-fold predictions, and drops the members that earn too little to be worth serving. */
import { deviation, mean } from "d3-array";
import { observeItems } from "../../core/ability/observations.ts";
import { ownValue } from "../../core/attempt.ts";
import { type Blend, type BlendInput, blendProbabilities } from "../../core/logs/blend.ts";
import { contextInput, predictMarks } from "../../core/logs/item-context.ts";
import type { ItemMemberPredictions } from "../../core/logs/member-runner.ts";
import type {
  IndexedLogModel,
  ItemsModel,
  LogModel,
  PacingModel,
  ProcessScoreModel,
  TargetModel,
} from "../../core/logs/model.ts";
import type { MarksScorer } from "../../core/marks/scorer.ts";
import { type ProcessTarget, type TrainingData, unfinishedWeight } from "./build-training-sets.ts";
import { type BlendExample, fitBlend, weightShares } from "./fit-blend.ts";
import type { Snapshot } from "./snapshots.ts";
import { type PacingTargets, scoreIndex } from "./targets.ts";

export interface BlendCalibration {
  data: TrainingData;
  snapshots: readonly Snapshot[];
  marks: MarksScorer | undefined;
  process: readonly ProcessTarget[][];
  pacing: PacingTargets | undefined;
}

const LEAST_SHARE = 0.04;
const SHARE_FOR_A_NETWORK = 0.15;
/** The most examples that a blend over items is fitted to. */
const MAX_EXAMPLES = 100_000;

/** Fills in the blends of items, the process score and pacing, each of which arrives naming the signals that it may use. */
export async function calibrate(model: LogModel, calibration: BlendCalibration): Promise<void> {
  const { data, snapshots, marks, pacing } = calibration;
  if (model.process) calibrateProcess(model.process, calibration);
  if (model.items && marks) {
    const examples = itemExamples(model.items, calibration, marks);
    calibrateItems(model.items, examples);
    if (marks.model.items.length > 1)
      await calibrateContext({ model, index: data.index }, examples, calibration, marks);
  }
  if (model.pacing && pacing) calibratePacing(model.pacing, pacing, snapshots);
}

type ItemExample = BlendExample<ItemMemberPredictions> & { row: number; finished: boolean };

function itemExamples(
  { heads }: ItemsModel,
  { data, snapshots }: BlendCalibration,
  { model }: MarksScorer,
): ItemExample[] {
  const examples = snapshots.flatMap(({ kind, attemptIndex, predictions, weight }, row) =>
    predictions.items.flatMap((input): ItemExample[] => {
      const item = model.items[heads[input.head].marked];
      const mark = ownValue(data.attempts[attemptIndex].marks, item.id);
      const finished = kind === "whole" || kind === "marked";
      if (mark === undefined || (!finished && !input.log.open)) return [];
      // A finished log comes twice, with and without the other items' marks.
      const share = finished ? 0.5 : weight * unfinishedWeight(data.index, input.log);
      return [{ input, row, finished, target: scoreIndex(item, mark), weight: share }];
    }),
  );
  const stride = Math.ceil(examples.length / MAX_EXAMPLES);
  return examples.filter(({ row }) => snapshots[row].attemptIndex % stride === 0);
}

export function fitPrunedBlend(model: TargetModel, examples: readonly BlendExample[], outputs: number[]): void {
  const blendOf = (signals: string[]): Blend => fitBlend(examples, signals, outputs, 1 / signals.length);
  const full = blendOf(model.blend.signals);
  const shares = weightShares(full, examples);
  const earned = full.signals.filter((signal, k) => signal === "irt" || !(shares[k] < LEAST_SHARE));
  model.blend = earned.length < full.signals.length ? blendOf(earned) : full;
  // Each further network costs as much to serve as the first, and adds less.
  model.networks = Math.min(
    model.networks,
    Math.ceil((shares[full.signals.indexOf("network")] || 0) / SHARE_FOR_A_NETWORK),
  );
  model.members = model.members.filter((member) => member === "linear" || earned.includes(member));
}

function calibrateItems(items: ItemsModel, examples: readonly ItemExample[]): void {
  fitPrunedBlend(
    items,
    examples,
    items.heads.map(({ rates }) => rates.length),
  );
  const finished = Map.groupBy(
    examples.filter((example) => example.finished),
    ({ input }) => input.head,
  );
  items.heads.forEach((head, which) => {
    const once = new Map(finished.get(which)?.map(({ input, target }) => [input, target]));
    const gains = [...once].map(
      ([input, target]) => Math.log(blendProbabilities(items.blend, input)[target]) - input.base[target],
    );
    const standardError = (deviation(gains) ?? Number.POSITIVE_INFINITY) / Math.sqrt(gains.length);
    if (!((mean(gains) ?? 0) > 1.5 * standardError)) head.uninformative = true;
  });
}

async function calibrateContext(
  logs: IndexedLogModel,
  examples: readonly ItemExample[],
  { snapshots }: BlendCalibration,
  scorer: MarksScorer,
): Promise<void> {
  const items = logs.model.items as ItemsModel;
  const itemIndexes = new Map(scorer.model.items.map(({ id }, item) => [id, item]));
  const observed = snapshots.map(({ attempt, predictions }) => ({
    student: attempt.student,
    observations: observeItems(itemIndexes, attempt, logs, predictions),
  }));
  const marks = await predictMarks(scorer, observed);
  const inContext = examples.map(({ row, ...example }) => ({
    ...example,
    input: contextInput(items, example.input, marks[row]),
  }));
  items.contextBlend = fitBlend(
    inContext,
    ["own", "others"],
    items.heads.map(({ rates }) => rates.length),
    0.7,
  );
}

function calibrateProcess(model: ProcessScoreModel, { snapshots, process }: BlendCalibration): void {
  const targetOf = new Map(process.flat().map(({ log, value }) => [log, value]));
  const examples = snapshots.flatMap(({ kind, predictions }) =>
    Array.from((kind === "whole" && predictions.process) || []).flatMap(([log, input]): BlendExample[] => {
      const target = targetOf.get(log);
      return target === undefined ? [] : [{ input, target, weight: 1 }];
    }),
  );
  fitPrunedBlend(
    model,
    examples.slice(0, MAX_EXAMPLES),
    model.heads.map(() => 1),
  );
}

function calibratePacing(model: PacingModel, { values, rates }: PacingTargets, snapshots: readonly Snapshot[]): void {
  const examples = snapshots
    .filter(
      ({ kind, attemptIndex }) => (kind === "whole" || kind === "attempt cut") && !Number.isNaN(values[attemptIndex]),
    )
    .map(({ attemptIndex, predictions, weight }) => ({
      input: predictions.pacing as BlendInput,
      target: values[attemptIndex],
      weight,
    }));
  fitPrunedBlend(model, examples, [rates.length]);
}
