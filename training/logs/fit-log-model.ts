/**
 * Fits the models of logs. Students are dealt into parts; members are fitted without each part in turn; what they say of
 * the students left out decides the blend; and the members fitted for serving take their places.
 */
import type { LabelledAttempt } from "../../core/attempt.ts";
import { plainBlend } from "../../core/logs/blend.ts";
import type { Digest } from "../../core/logs/digest.ts";
import type { FeatureIndex } from "../../core/logs/layout.ts";
import { graphFile, type LogModel, type Target, type TargetModel } from "../../core/logs/model.ts";
import { createLogReader, type Reading } from "../../core/logs/reader.ts";
import type { MarksScorer } from "../../core/marks/scorer.ts";
import type { OnnxRuntime } from "../../core/onnx-runtime.ts";
import type { OnProgress } from "../../core/progress.ts";
import type { Threads } from "../../runtime/threads.ts";
import { stratifyAttempts } from "../evaluation/folds.ts";
import { calibrate } from "./calibrate.ts";
import { fitMembers, membersFor, type Recipe } from "./fit-members.ts";
import { heldOutViews, type View } from "./held-out.ts";
import { type GraphShape, type MemberModels, memberGraph } from "./member-graph.ts";
import type { CrossFitted } from "./problem.ts";
import { type Cohort, itemsProblem, type PosedProblem, testProblem } from "./problems.ts";
import { abilityTargets, itemHeads, pacingTargets } from "./targets.ts";

export interface LogTraining {
  index: FeatureIndex;
  attempts: readonly LabelledAttempt[];
  digests: readonly Digest[];
  /** Each attempt's marks without its rapid guesses. */
  earnest: readonly Pick<LabelledAttempt, "student" | "marks">[];
  marks: MarksScorer | undefined;
  recipe: Recipe;
  seed: number;
  runtime: OnnxRuntime;
  threads: Threads;
  onProgress: OnProgress;
}

export interface FittedLogModel {
  model: LogModel;
  graphs: Record<string, Uint8Array>;
  /** Finished attempts, as read by members that had not seen them. */
  heldOut: { attempts: LabelledAttempt[]; readings: Reading[] };
}

interface FittedTarget extends CrossFitted<MemberModels> {
  shape: GraphShape;
}

/** Undefined where the outcomes give nothing that logs could predict. */
export async function fitLogModel(training: LogTraining): Promise<FittedLogModel | undefined> {
  const { index, attempts, digests, earnest, marks, recipe, runtime, onProgress } = training;
  const cohort = dealIntoParts(training);
  const heads = marks ? itemHeads(index, marks.model.items, attempts) : [];
  const [ability, pacing] = [await abilityTargets(attempts, earnest, marks), pacingTargets(attempts)];

  const threads = countingJobs(training.threads, onProgress);
  const fitting = new Map<Target, Promise<FittedTarget>>();
  const start = (target: Target, { problem, columns }: PosedProblem, ...otherSignals: string[]): TargetModel => {
    const { numberWidth, expertWidth } = problem.rows;
    const shape = { featureCount: index.featureCount, numberWidth, expertWidth, headOutputs: problem.headOutputs };
    fitting.set(
      target,
      fitMembers(index, target, problem, threads, recipe).then((fits) => ({ ...fits, shape })),
    );
    const members = membersFor(target, recipe);
    return {
      members,
      networks: cohort.heldOutParts,
      columns,
      blend: plainBlend(...(typeof recipe === "object" ? ["network"] : members), ...otherSignals),
    };
  };
  const model: LogModel = { students: digests.filter(({ logs }) => logs.length > 0).length, layout: index.layout };
  if (marks && heads.length > 0)
    model.items = { ...start("items", itemsProblem(cohort, heads, marks.model.items)), heads };
  if (ability) {
    const { scale, mean, sd, values } = ability;
    const started = start("ability", testProblem(cohort, "ability", values, 1), ...(marks ? ["irt"] : []));
    model.ability = { ...started, scale, mean, sd, spreadWeights: [], linearVariance: 1 };
  }
  if (pacing)
    model.pacing = {
      ...start("pacing", testProblem(cohort, "pacing", pacing.values, pacing.rates.length)),
      rates: pacing.rates,
    };
  if (fitting.size === 0) return undefined;
  const fitted = new Map(await Promise.all([...fitting].map(async ([target, fits]) => [target, await fits] as const)));
  const graphOf = (target: Target, part?: number): Uint8Array => {
    const { heldOut, served, shape } = fitted.get(target) as FittedTarget;
    const { members, networks } = model[target] as TargetModel;
    const models =
      part === undefined ? { ...served, network: served.network?.slice(0, Math.max(1, networks)) } : heldOut[part];
    return memberGraph(models, members, shape);
  };

  let views: View[] = [];
  for (let part = 0; part < cohort.heldOutParts; part++) {
    onProgress("Blending and calibrating", part, cohort.heldOutParts + 1);
    const reader = await createLogReader(model, index, (target) => graphOf(target, part), runtime);
    views = views.concat(await heldOutViews(cohort, part, reader, Boolean(ability || pacing)).finally(reader.release));
  }
  await calibrate(model, { cohort, views, marks, ability, pacing });
  const graphs = Object.fromEntries([...fitted.keys()].map((target) => [graphFile(target), graphOf(target)]));
  const whole = views.filter(({ kind }) => kind === "whole");
  return {
    model,
    graphs,
    heldOut: { attempts: whole.map(({ place }) => attempts[place]), readings: whole.map(({ reading }) => reading) },
  };
}

/** A small cohort needs every student for the blend. A large one can spare most, and its networks gain from more rows. */
function dealIntoParts({ index, attempts, digests, recipe, seed }: LogTraining): Cohort {
  const network = typeof recipe === "object";
  const { of: parts, count } = stratifyAttempts(attempts, attempts.length > 5000 ? 10 : network ? 6 : 4, seed);
  return { index, attempts, digests, parts, heldOutParts: network ? 1 : Math.min(4, count), seed };
}

function countingJobs(threads: Threads, onProgress: OnProgress): Pick<Threads, "run"> {
  let [started, done] = [0, 0];
  return {
    async run(job, input) {
      onProgress("Fitting models to the logs", done, ++started);
      const output = await threads.run(job, input);
      onProgress("Fitting models to the logs", ++done, started);
      return output;
    },
  };
}
