/**
 * Networks cost more to fit and to serve than all other members together, and on many tests they add nothing. So one is
 * fitted briefly without the first fold, and the rest only if it adds to the other members on that fold. Where it does not,
 * but the order of actions plainly says more than they have learnt, it is tried again at full length.
 */
import { sum } from "d3-array";
import { type BlendInput, blendProbabilities, blendSignals } from "../../core/logs/blend.ts";
import { runGraph } from "../../core/logs/member-session.ts";
import type { Member } from "../../core/logs/model.ts";
import { seededRandom } from "../../core/random.ts";
import { loadOnnxRuntime } from "../../runtime/onnx.ts";
import type { Schedule } from "../network/spec.ts";
import { fitBlend } from "./fit-blend.ts";
import { gainsClearly, type JudgedExample } from "./member-gain.ts";
import { type GraphShape, type MemberModels, memberGraph } from "./member-graph.ts";
import { orderExplains } from "./order-signal.ts";
import type { TrainingSet } from "./training-set.ts";

/** A trial has this share of the epochs, or more where it would then read fewer steps, or take fewer updates, than these. */
const TRIAL = { share: 0.25, steps: 100_000, updates: 50 };
/** Enough to measure a gain of a thousandth. */
const MOST_ROWS = 30_000;

export function trialSchedule(schedule: Schedule, { rows }: TrainingSet): Schedule {
  const { maxEpochs, batchSize, averagedEpochs } = schedule;
  const epochs = Math.round(
    Math.max(TRIAL.share * maxEpochs, TRIAL.steps / rows.tokens.length, (TRIAL.updates * batchSize) / rows.count),
  );
  // A trial that saves little is better spent as the first fold's own network.
  if (2 * epochs > maxEpochs) return schedule;
  return { ...schedule, minEpochs: epochs, maxEpochs: epochs, averagedEpochs: (averagedEpochs * epochs) / maxEpochs };
}

/** `models` were fitted without the first fold. */
export async function networkGains(
  models: MemberModels,
  trainingSet: TrainingSet,
  shape: GraphShape,
): Promise<boolean> {
  const examples = await examplesOf(models, trainingSet, shape, (row) => trainingSet.folds[row] === 0);
  const members = membersOf(models);
  const cheap = members.filter((member) => member !== "network");
  return gainsClearly(examples, trainingSet.headOutputs, members, cheap);
}

/**
 * Whether the cheap `models`, fitted without the first fold, miss what the order of actions says. What they cannot read
 * stays in the residuals of the rows that they were fitted to, so those are used too.
 */
export async function missesOrder(models: MemberModels, trainingSet: TrainingSet, shape: GraphShape): Promise<boolean> {
  const { rows, folds, finished, headOutputs } = trainingSet;
  const members = membersOf(models);
  const examples = await examplesOf(models, trainingSet, shape, (row) => finished[row] === 1);
  const heldOut = examples.filter(({ row }) => folds[row] === 0);
  const blend = fitBlend(heldOut, members, headOutputs, 1 / members.length);
  const expected = (input: BlendInput): number =>
    input.base.length === 1
      ? blendSignals(blend, input)[0]
      : sum(blendProbabilities(blend, input), (chance, place) => chance * place);
  const residuals = examples.map(({ row, input, target }) => ({ row, value: target - expected(input) }));
  return orderExplains(rows, residuals);
}

const membersOf = (models: MemberModels): Member[] => Object.keys(models) as Member[];

/** What the members say of a sample of the chosen rows. */
async function examplesOf(
  models: MemberModels,
  { rows, targets, finished, folds, headOutputs, seed }: TrainingSet,
  shape: GraphShape,
  isChosen: (row: number) => boolean,
): Promise<(JudgedExample & { row: number })[]> {
  const random = seededRandom(seed, 11);
  const sample = folds
    .map((_, row) => row)
    .filter(isChosen)
    .filter((_, __, { length }) => random() < MOST_ROWS / length);
  const members = membersOf(models);
  const session = await (await loadOnnxRuntime()).open(memberGraph(models, members, shape));
  const { byMember, width } = await runGraph(session, members, rows, sample).finally(session.release);
  const zeros = headOutputs.map((count) => new Array<number>(count).fill(0));
  return Array.from(sample, (row, place) => {
    const head = rows.heads[row];
    const input = { head, base: zeros[head], conditions: [1 - finished[row]], signals: byMember, start: place * width };
    return { row, input, target: targets.values[row], weight: targets.weights[row], finished: finished[row] === 1 };
  });
}
