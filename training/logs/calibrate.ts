/** Fits each target's blend to out-of-fold predictions, and drops the members that earn too little to be worth serving. */
import { deviation, mean, rollup } from "d3-array";
import { observeItems } from "../../core/ability/observations.ts";
import { type Blend, type BlendInput, blendProbabilities, plainBlend } from "../../core/logs/blend.ts";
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
import { ownValue } from "../../core/own-value.ts";
import type { BlendExample } from "./blend-loss.ts";
import { type ProcessTarget, type TrainingData, unfinishedWeight } from "./build-training-sets.ts";
import { fitBlend, weightShares } from "./fit-blend.ts";
import { gainsClearly, isJudged } from "./member-gain.ts";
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
const TYPE_PRIOR_STUDENTS = 100;
const SHARE_FOR_A_NETWORK = 0.15;
/** The most examples that a blend over items is fitted to. */
const MAX_EXAMPLES = 100_000;

/** Fills in the blends of items, the process score and pacing, each of which arrives naming the signals that it may use. */
export async function calibrate(model: LogModel, calibration: BlendCalibration): Promise<void> {
  const { data, marks, pacing } = calibration;
  if (model.process) calibrateProcess(model.process, calibration);
  if (model.items && marks) {
    const examples = itemExamples(model.items, calibration, marks);
    calibrateItems(model.items, examples, data);
    if (marks.model.items.length > 1 && examples.length > 0)
      await calibrateContext({ model, index: data.index }, examples, calibration, marks);
  }
  if (model.pacing && pacing) calibratePacing(model.pacing, pacing, calibration);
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

function calibrateItems(items: ItemsModel, all: readonly ItemExample[], { index, bank }: TrainingData): void {
  const { firstInherited } = items.blend;
  const heads = items.heads.slice(0, firstInherited);
  if (heads.length === 0) return;
  const examples = all.filter(({ input }) => input.head < heads.length);
  fitPrunedBlend(
    items,
    examples,
    heads.map(({ rates }) => rates.length),
  );
  items.blend.firstInherited = firstInherited;
  const once = new Map(examples.filter(({ finished }) => finished).map(({ input, target }) => [input, target]));
  const gains = Array.from(once, ([input, target]) => ({
    head: input.head,
    gain: Math.log(blendProbabilities(items.blend, input)[target]) - input.base[target],
  }));
  const summarise = (own: typeof gains): GainSummary => ({
    count: own.length,
    mean: mean(own, ({ gain }) => gain) ?? 0,
    sd: deviation(own, ({ gain }) => gain) ?? Number.POSITIVE_INFINITY,
  });
  const typeOf = (head: number): string | undefined => index.layout.items[heads[head].logged].type;
  const byHead = rollup(gains, summarise, ({ head }) => head);
  const byType = rollup(bank ? gains : [], summarise, ({ head }) => typeOf(head));
  heads.forEach((head, which) => {
    const { count, mean: gain, sd } = withPrior(byHead.get(which) ?? summarise([]), byType.get(typeOf(which)));
    if (!(gain > (1.5 * sd) / Math.sqrt(count))) head.uninformative = true;
  });
}

/** Of the gains in log likelihood over an item's rates, on held-out students. */
interface GainSummary {
  count: number;
  mean: number;
  sd: number;
}

/** A bank's item has too few held-out students to prove itself alone, so what its type gains counts for it. */
function withPrior(own: GainSummary, ofType: GainSummary | undefined): GainSummary {
  if (!ofType) return own;
  const prior = Math.min(TYPE_PRIOR_STUDENTS, ofType.count - own.count);
  const count = own.count + prior;
  return { count, mean: (own.count * own.mean + prior * ofType.mean) / count, sd: ofType.sd };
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
    ((kind === "whole" && predictions.process) || []).flatMap((input, order): BlendExample[] => {
      const target = targetOf.get(predictions.features.logs[order]);
      return !input || target === undefined ? [] : [{ input, target, weight: 1 }];
    }),
  );
  fitPrunedBlend(
    model,
    examples.slice(0, MAX_EXAMPLES),
    model.heads.map(() => 1),
  );
}

function calibratePacing(
  model: PacingModel,
  { values, rates }: PacingTargets,
  { data, snapshots }: BlendCalibration,
): void {
  const examples = snapshots
    .filter(
      ({ kind, attemptIndex }) => (kind === "whole" || kind === "attempt cut") && !Number.isNaN(values[attemptIndex]),
    )
    .map(({ kind, attemptIndex, predictions, weight }) => ({
      finished: kind === "whole",
      input: predictions.pacing as BlendInput,
      target: values[attemptIndex],
      weight,
    }));
  // The other members read every item's features, which costs as much again as scoring the items.
  const { signals } = model.blend;
  const mayDrop = signals.includes("summary") && isJudged(1, data.hasManyLogs);
  if (mayDrop && !gainsClearly(examples, [rates.length], signals, ["summary"])) model.blend = plainBlend("summary");
  fitPrunedBlend(model, examples, [rates.length]);
}
