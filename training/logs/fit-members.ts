/** Fits one target's members on worker threads: once without each held-out fold, and once for serving. */
import { range } from "d3-array";
import { actionFamily, type FeatureIndex } from "../../core/logs/layout.ts";
import type { Member, Target } from "../../core/logs/model.ts";
import { clamp } from "../../core/maths.ts";
import type { WorkerPool } from "../../runtime/worker-pool.ts";
import type { Schedule } from "../network/spec.ts";
import type { TargetTrainingSet } from "./build-training-sets.ts";
import { featureScalesFor, type LinearHead, workerTasks as linearTasks } from "./linear.ts";
import { isJudged } from "./member-gain.ts";
import type { FittedNetwork, GraphShape, MemberModels } from "./member-graph.ts";
import { missesOrder, networkGains, trialSchedule } from "./network-trial.ts";
import {
  defaultSchedule,
  defaultSpec,
  workerTasks as networkTasks,
  STUDY_SCHEDULE,
  type StudyNetwork,
  studySpec,
} from "./networks.ts";
import { pooledIds, pooledInput, unpool } from "./pooled.ts";
import { workerTasks as sharedTasks } from "./shared-linear.ts";
import type { CrossFitted, TrainingSet } from "./training-set.ts";
import { type TreesInput, workerTasks as treesTasks } from "./trees.ts";

/** Leaf values of all of a target's trees, at 4 bytes each. */
const LEAF_BUDGET = 100_000;

type CheapMember = Exclude<Member, "network">;

/** The default blend, what a bank has in its place, the linear baseline alone, or one of the study's networks. */
export type Recipe = "blend" | "bank" | "linear" | StudyNetwork;

/** The linear member is always there: it is the baseline that every report shows. */
function membersFor(target: Target, recipe: Recipe): Member[] {
  if (recipe === "bank") return target === "items" || target === "process" ? ["linear"] : ["trees", "linear"];
  if (recipe !== "blend") return recipe === "linear" ? ["linear"] : ["network", "linear"];
  if (target === "process") return ["network", "pooled", "linear"];
  return target === "items" ? ["network", "trees", "linear"] : ["network", "trees", "linear", "summary"];
}

export interface FittedMembers extends CrossFitted<MemberModels> {
  /** Those of the recipe, less a network that failed its trial. */
  members: Member[];
  shape: GraphShape;
}

export async function fitMembers(
  index: FeatureIndex,
  target: Target,
  { trainingSet, sharing, openColumns, hasManyLogs, inherited = [] }: TargetTrainingSet,
  threads: Pick<WorkerPool, "run">,
  recipe: Recipe,
): Promise<FittedMembers> {
  const { numberWidth, expertWidth } = trainingSet.rows;
  const shape = { featureCount: index.featureCount, numberWidth, expertWidth, headOutputs: trainingSet.headOutputs };
  const heads = range(trainingSet.headOutputs.length - inherited.length);
  const folds = range(trainingSet.heldOutFolds);
  const byFold = <Model>(fits: CrossFitted<Model>[]): CrossFitted<Model[]> => ({
    heldOut: folds.map((fold) => fits.map(({ heldOut }) => heldOut[fold])),
    served: fits.map(({ served }) => served),
  });
  const fitLinear = async (member: Member): Promise<CrossFitted<LinearHead[]>> => {
    if (sharing) {
      const input = {
        trainingSet,
        levels: sharing,
        sharedIds: pooledIds(index),
        roles: pooledIds(index, actionFamily),
      };
      return threads.run(sharedTasks.fitSharedLinear, input);
    }
    const featureScales = featureScalesFor(index, target, member);
    return byFold(
      await Promise.all(
        heads.map((head) => threads.run(linearTasks.fitLinearHead, { trainingSet, head, featureScales })),
      ),
    );
  };
  const fitters: Record<CheapMember, (member: Member) => Promise<CrossFitted<MemberModels[Member]>>> = {
    linear: fitLinear,
    summary: fitLinear,
    async pooled() {
      const ids = pooledIds(index);
      const { heldOut, served } = await threads.run(linearTasks.fitLinearHead, pooledInput(index, trainingSet, ids));
      return {
        heldOut: heldOut.map((fit) => unpool(fit, ids, heads.length)),
        served: unpool(served, ids, heads.length),
      };
    },
    trees: async () =>
      byFold(
        await Promise.all(
          heads.map((head) =>
            threads.run(treesTasks.fitTreesHead, {
              trainingSet,
              head,
              openColumn: openColumns?.[head],
              ...treeSettings(trainingSet),
            }),
          ),
        ),
      ),
  };
  const members = membersFor(target, recipe);
  const cheap = members.filter((member) => member !== "network");
  const fitCheap = async (): Promise<FittedMembers> => {
    const fits = await Promise.all(cheap.map((member) => fitters[member](member)));
    const collect = (pick: (fit: (typeof fits)[number]) => MemberModels[Member]): MemberModels => {
      const models: MemberModels = Object.fromEntries(cheap.map((member, m) => [member, pick(fits[m])]));
      return { ...models, linear: models.linear?.concat(inherited) };
    };
    const heldOut = folds.map((fold) => collect((fit) => fit.heldOut[fold]));
    return { members: cheap, shape, heldOut, served: collect(({ served }) => served) };
  };
  if (cheap.length === members.length) return fitCheap();

  const study = typeof recipe === "object" && recipe;
  const spec = study ? studySpec(index, target, trainingSet, study) : defaultSpec(index, target, trainingSet);
  const fitNetwork = async (fold: number, schedule: Schedule): Promise<FittedNetwork> => {
    const { rows, targets, seed } = trainingSet;
    const all = trainingSet.folds.map((_, row) => row);
    const trainRows = all.filter((row) => trainingSet.folds[row] !== fold);
    // One epoch leaves nothing to choose between.
    const validationRows = all.filter((row) => schedule.maxEpochs > 1 && trainingSet.folds[row] === fold);
    const task = { spec, rows, targets, trainRows, validationRows, schedule, seed: seed * 100 + fold };
    return { spec, weights: (await threads.run(networkTasks.fitNetwork, task)).weights };
  };
  const schedule = study ? STUDY_SCHEDULE : defaultSchedule(target, trainingSet);
  const others = fitCheap();
  const fitAll = (first?: FittedNetwork): Promise<FittedNetwork[]> =>
    Promise.all(folds.map((fold) => (fold === 0 && first ? first : fitNetwork(fold, schedule))));
  const fitAfterTrial = async (length: Schedule): Promise<FittedNetwork[] | undefined> => {
    const [trial, { heldOut }] = await Promise.all([fitNetwork(0, length), others]);
    const isFull = length === schedule;
    if (await networkGains({ network: [trial], ...heldOut[0] }, trainingSet, shape))
      return fitAll(isFull ? trial : undefined);
    return !isFull && (await missesOrder(heldOut[0], trainingSet, shape)) ? fitAfterTrial(schedule) : undefined;
  };
  const hasTrial = !study && isJudged(heads.length, hasManyLogs);
  const [networks, fitted] = await Promise.all([
    hasTrial ? fitAfterTrial(trialSchedule(schedule, trainingSet)) : fitAll(),
    others,
  ]);
  if (!networks) return fitted;
  // The held-out networks are served as an ensemble: each costs too much to fit again, and together they are better.
  return {
    members,
    shape,
    heldOut: fitted.heldOut.map((models, fold) => ({ ...models, network: [networks[fold]] })),
    served: { ...fitted.served, network: networks },
  };
}

function treeSettings({ rows, headOutputs }: TrainingSet): Pick<TreesInput, "depth" | "maxTrees" | "learningRate"> {
  const depth = rows.count / headOutputs.length > 6000 ? 6 : 4;
  const maxTrees = Math.floor(
    clamp(LEAF_BUDGET / (headOutputs.length * 2 ** depth * Math.max(...headOutputs)), 30, 250),
  );
  return { depth, maxTrees, learningRate: clamp(16 / maxTrees, 0.06, 0.3) };
}
