/**
 * Networks cost more to fit and to serve than all other members together, and on many tests they add nothing. So one is
 * fitted briefly without the first fold, and the rest only if it adds to the other members on that fold.
 */
import { runGraph } from "../../core/logs/member-session.ts";
import type { Member } from "../../core/logs/model.ts";
import { seededRandom } from "../../core/random.ts";
import { loadOnnxRuntime } from "../../runtime/onnx.ts";
import type { Schedule } from "../network/spec.ts";
import { gainsClearly, type JudgedExample } from "./member-gain.ts";
import { type GraphShape, type MemberModels, memberGraph } from "./member-graph.ts";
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
  members: Member[],
  { rows, targets, finished, folds, headOutputs, seed }: TrainingSet,
  shape: GraphShape,
): Promise<boolean> {
  const random = seededRandom(seed, 11);
  const heldOut = folds
    .map((_, row) => row)
    .filter((row) => folds[row] === 0)
    .filter((_, __, { length }) => random() < MOST_ROWS / length);
  const session = await (await loadOnnxRuntime()).open(memberGraph(models, members, shape));
  const { byMember, width } = await runGraph(session, members, rows, heldOut).finally(session.release);
  const zeros = headOutputs.map((count) => new Array<number>(count).fill(0));
  const examples = Array.from(heldOut, (row, place): JudgedExample => {
    const head = rows.heads[row];
    const input = { head, base: zeros[head], conditions: [1 - finished[row]], signals: byMember, start: place * width };
    return { input, target: targets.values[row], weight: targets.weights[row], finished: finished[row] === 1 };
  });
  const cheap = members.filter((member) => member !== "network");
  return gainsClearly(examples, headOutputs, members, cheap);
}
