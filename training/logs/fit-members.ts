/** Fits one target's members on worker threads: once without each held-out fold, and once for serving. */
import { range } from "d3-array";
import { actionFamily, type FeatureIndex } from "../../core/logs/layout.ts";
import type { Member, Target } from "../../core/logs/model.ts";
import { clamp } from "../../core/maths.ts";
import type { WorkerPool } from "../../runtime/worker-pool.ts";
import type { TargetTrainingSet } from "./build-training-sets.ts";
import { featureScalesFor, type LinearHead, workerTasks as linearTasks } from "./linear.ts";
import type { MemberModels } from "./member-graph.ts";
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
const LEAF_BUDGET = 200_000;

/** The default blend, what a bank has in its place, the linear baseline alone, or one of the study's networks. */
export type Recipe = "blend" | "bank" | "linear" | StudyNetwork;

/** The linear member is always there: it is the baseline that every report shows. */
export function membersFor(target: Target, recipe: Recipe): Member[] {
  if (recipe === "bank") return target === "items" || target === "process" ? ["linear"] : ["trees", "linear"];
  if (recipe !== "blend") return recipe === "linear" ? ["linear"] : ["network", "linear"];
  if (target === "process") return ["network", "pooled", "linear"];
  return target === "items" ? ["network", "trees", "linear"] : ["network", "trees", "linear", "summary"];
}

export async function fitMembers(
  index: FeatureIndex,
  target: Target,
  { trainingSet, sharing, inherited = [] }: TargetTrainingSet,
  threads: Pick<WorkerPool, "run">,
  recipe: Recipe,
): Promise<CrossFitted<MemberModels>> {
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
  const fitters: Record<Member, (member: Member) => Promise<CrossFitted<MemberModels[Member]>>> = {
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
            threads.run(treesTasks.fitTreesHead, { trainingSet, head, ...treeSettings(trainingSet) }),
          ),
        ),
      ),
    // The held-out networks are served as an ensemble: each costs too much to fit again, and together they are better.
    async network() {
      const { rows, targets, seed } = trainingSet;
      const study = typeof recipe === "object" && recipe;
      const spec = study ? studySpec(index, target, trainingSet, study) : defaultSpec(index, target, trainingSet);
      const schedule = study ? STUDY_SCHEDULE : defaultSchedule(target, trainingSet);
      const all = trainingSet.folds.map((_, row) => row);
      const networks = await Promise.all(
        folds.map(async (fold) => {
          const trainRows = all.filter((row) => trainingSet.folds[row] !== fold);
          const validationRows = all.filter((row) => trainingSet.folds[row] === fold);
          const task = { spec, rows, targets, trainRows, validationRows, schedule, seed: seed * 100 + fold };
          return { spec, weights: (await threads.run(networkTasks.fitNetwork, task)).weights };
        }),
      );
      return { heldOut: networks.map((network) => [network]), served: networks };
    },
  };
  const members = membersFor(target, recipe);
  const fits = await Promise.all(members.map((member) => fitters[member](member)));
  const collect = (pick: (fit: (typeof fits)[number]) => MemberModels[Member]): MemberModels => {
    const models: MemberModels = Object.fromEntries(members.map((member, m) => [member, pick(fits[m])]));
    return { ...models, linear: models.linear?.concat(inherited) };
  };
  return {
    heldOut: folds.map((fold) => collect(({ heldOut }) => heldOut[fold])),
    served: collect(({ served }) => served),
  };
}

function treeSettings({ rows, headOutputs }: TrainingSet): Pick<TreesInput, "depth" | "maxTrees" | "learningRate"> {
  const depth = rows.count / headOutputs.length > 6000 ? 6 : 4;
  const maxTrees = Math.floor(
    clamp(LEAF_BUDGET / (headOutputs.length * 2 ** depth * Math.max(...headOutputs)), 30, 250),
  );
  return { depth, maxTrees, learningRate: clamp(16 / maxTrees, 0.06, 0.3) };
}
