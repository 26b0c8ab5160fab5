/**
 * Ridge regression (Hoerl and Kennard 1970) and multinomial logistic regression on sparse features. Each minimises
 *
 *   Σ row weight · loss + ½ penalty · Σ (coefficient / feature scale)²
 *
 * where the loss is half the squared error or log loss. The penalty is chosen on held-out students.
 */
import { range, sum } from "d3-array";
import type { FeatureIndex } from "../../core/logs/layout.ts";
import type { Member, Target } from "../../core/logs/model.ts";
import { defineWorkerTasks } from "../../runtime/worker-tasks.ts";
import { type ColumnRule, type DesignMatrix, dataLoss, designOf, fitWithout, strongPenalty } from "./linear-design.ts";
import {
  type CrossFitted,
  flatOutputs,
  headRows,
  NO_FOLD,
  rowsOfHead,
  type SparseTrainingSet,
} from "./training-set.ts";

export interface LinearHead {
  ids: Int32Array;
  /** Free outputs for each of `ids`, then the intercepts. */
  weights: Float32Array;
}

export interface LinearInput extends ColumnRule {
  trainingSet: SparseTrainingSet;
  /** Every row is taken as the first head's where there is none. */
  head?: number;
}

interface PenaltyWalk {
  steps: number;
  /** It ends at a step that lowers the held-out loss by less than this share. */
  leastGain: number;
}

/** With over so many entries for all heads, the penalty is chosen on only as many folds as hold about so many finished rows. */
const COSTLY_ENTRIES = 1e6;
const ENOUGH_JUDGES = 600;
const PENALTY_STEP = 3;
const USUAL_WALK: PenaltyWalk = { steps: 7, leastGain: 0.002 };

export const workerTasks = defineWorkerTasks(import.meta.url, { fitLinearHead });

export function fitLinearHead({ trainingSet, head, ...rule }: LinearInput): CrossFitted<LinearHead> {
  const { featureScales } = rule;
  const design = designOf(trainingSet.rows.sparse, headRows(trainingSet, rowsOfHead(trainingSet, head)), rule);
  const trials = range(trainingSet.heldOutFolds).map((fold) => {
    const start = new Float64Array(design.squares.length * design.freeOutputs);
    start.set(flatOutputs(design, fold), design.ids.length * design.freeOutputs);
    return { design, fold, start };
  });
  const judges = sum(design.rows, (row, k) => Number(design.folds[k] === 0) * trainingSet.finished[row]);
  const isCostly = design.entries.length * trainingSet.headOutputs.length > COSTLY_ENTRIES;
  const walked = isCostly ? trials.slice(0, Math.max(1, Math.round(ENOUGH_JUDGES / judges))) : trials;
  const { fits, penalty } = choosePenalty(walked, strongPenalty(design));
  // From flat, since the other folds' fits have seen this one's targets.
  for (const { fold, start } of trials.slice(walked.length)) fits.push(fitWithout(design, fold, penalty, start));
  const mean = fits[0].map((_, k) => fits.reduce((total, fit) => total + fit[k], 0) / fits.length);
  const unscaled = (fit: Float64Array): LinearHead => ({
    ids: design.ids,
    weights: Float32Array.from(
      fit,
      (weight, k) => weight * (featureScales[design.ids[Math.floor(k / design.freeOutputs)]] ?? 1),
    ),
  });
  return {
    heldOut: fits.map(unscaled),
    served: unscaled(fitWithout(design, NO_FOLD, penalty, mean)),
  };
}

/**
 * Walks from a strong penalty to weaker ones, each fit starting from the last, until held-out loss stops falling.
 * Each trial is a matrix, with the fold that it is fitted without and judged on.
 */
export function choosePenalty(
  trials: readonly { design: DesignMatrix; fold: number; start: Float64Array }[],
  strongest: number,
  { steps, leastGain }: PenaltyWalk = USUAL_WALK,
): { fits: Float64Array[]; penalty: number } {
  let fits = trials.map(({ start }) => start);
  let best = { fits, penalty: strongest, loss: Number.POSITIVE_INFINITY };
  for (let step = 0, penalty = strongest; step < steps; step++, penalty /= PENALTY_STEP) {
    fits = trials.map(({ design, fold }, k) => fitWithout(design, fold, penalty, fits[k]));
    const loss = sum(trials, ({ design, fold }, k) => dataLoss(design, fits[k], (other) => other === fold));
    const gain = best.loss - loss;
    if (gain > 0) best = { fits, penalty, loss };
    if (!(gain > leastGain * loss)) break;
  }
  return best;
}

export function featureScalesFor(index: FeatureIndex, target: Target, member: Member): Float32Array {
  const scales = new Float32Array(index.featureCount).fill(1);
  if (member === "summary") return scales.fill(0, 0, index.firstSummary);
  // A z-score varies about twice as much as an indicator, and in a whole test many items' z-scores say the same thing.
  return target === "items" || target === "process"
    ? scales
    : scales.fill(0.4, index.firstItemBlock, index.firstSummary).fill(0.6, index.firstSummary);
}
