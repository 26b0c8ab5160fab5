/** Held-out estimates beside what happened, for the model and each baseline, kept as plain numbers. */
import { observeItems } from "../../core/ability/observations.ts";
import { estimateTheta } from "../../core/ability/theta.ts";
import { assembleEstimates, MIN_ITEMS_FOR_THETA, type Models } from "../../core/assemble.ts";
import { hasMarks, type LabelledAttempt } from "../../core/attempt.ts";
import type { AbilityEstimate, Estimate, PacingEstimate } from "../../core/estimate.ts";
import { plainBlend } from "../../core/logs/blend.ts";
import type { MemberPredictions } from "../../core/logs/member-runner.ts";
import type { IndexedLogModel, LogModel } from "../../core/logs/model.ts";
import { isPass } from "../../core/marks/matrix.ts";
import { maxMark } from "../../core/marks/model.ts";
import { ownValue } from "../../core/own-value.ts";
import { scoreIndex } from "../logs/targets.ts";
import { type AbilityComparison, compareHalves } from "./ability-predictions.ts";

export type Variant = "model" | "linear" | "flat";

export interface HeldOutStudent {
  group?: string;
  fold: number;
  /** What ability bands go by: the outside measure, or IRT's estimate from all of the student's marks. */
  ability?: number;
}

export interface ClassPrediction {
  student: HeldOutStudent;
  passed: boolean;
  scoreValues: readonly number[];
  /** The place of the student's score in `scoreValues`, or of the nearest value. */
  place: number;
  /** The chance of passing, then that of each score value. */
  chances: Record<Variant, readonly number[]>;
}

export interface AbilityPrediction extends AbilityComparison {
  student: HeldOutStudent;
  scale: AbilityEstimate["scale"];
}

export interface CriterionPrediction extends Record<"criterion" | "logsAndMarks" | "marksAlone", number> {
  student: HeldOutStudent;
}

export interface Predictions {
  items: Map<string, ClassPrediction[]>;
  ability: AbilityPrediction[];
  criterion: CriterionPrediction[];
  pacing: ClassPrediction[];
}

export const noPredictions = (): Predictions => ({ items: new Map(), ability: [], criterion: [], pacing: [] });

/**
 * @param attempts They hold the outcomes.
 * @param memberPredictions From as much of their logs as the models may see. Empty where there is no log model.
 * @param folds For each attempt, the fold that it was held out in.
 * @param isCut Whether those logs were cut at some minute. A mark has no time, so it has no place beside them.
 */
export async function addPredictions(
  into: Predictions,
  models: Models,
  attempts: readonly LabelledAttempt[],
  memberPredictions: readonly MemberPredictions[],
  folds: ArrayLike<number> = [],
  isCut = false,
): Promise<void> {
  const { logs, theta } = models;
  const variants = logs && {
    model: logs,
    linear: { ...logs, model: baseline(logs.model, "linear") },
    flat: { ...logs, model: baseline(logs.model) },
  };
  const unmarked = attempts.map((attempt) => ({ ...attempt, marks: undefined, choices: undefined }));
  const under = (variant: IndexedLogModel): Promise<Estimate[]> =>
    assembleEstimates({ ...models, logs: variant }, unmarked, memberPredictions);
  const estimates = variants && {
    model: await under(variants.model),
    linear: await under(variants.linear),
    flat: await under(variants.flat),
  };
  const isOutcome = logs?.model.ability !== undefined;
  const hasTheta = theta !== undefined && theta.marks.items.length >= MIN_ITEMS_FOR_THETA;
  const needsMarked = !isCut && ((isOutcome && theta) || attempts.some(({ criterion }) => criterion !== undefined));
  const marked = needsMarked ? await assembleEstimates(models, attempts, memberPredictions) : [];
  attempts.forEach((attempt, row) => {
    const student: HeldOutStudent = {
      group: attempt.group,
      fold: folds[row] ?? 0,
      ability: isOutcome ? attempt.ability : undefined,
    };
    const each = <T>(part: (estimate: Estimate) => T): Record<Variant, T> => ({
      model: part(estimates?.model[row] as Estimate),
      linear: part(estimates?.linear[row] as Estimate),
      flat: part(estimates?.flat[row] as Estimate),
    });
    const withMarks = marked[row]?.ability;
    if (isOutcome && attempt.ability !== undefined) {
      const own = {
        ...each(({ ability }) => ability as AbilityEstimate),
        ...(theta && withMarks && { logsAndMarks: withMarks, marksAlone: withMarks.fromMarks }),
      };
      into.ability.push({ student, scale: "outcome", reference: attempt.ability, estimates: own });
    } else if (!isOutcome && hasTheta && hasMarks(attempt)) {
      student.ability = estimateTheta(
        theta,
        observeItems(theta.itemIndexes, { marks: attempt.marks }),
        attempt,
      ).estimate;
      const comparison = compareHalves(theta, attempt, variants, memberPredictions[row], !isCut);
      if (comparison) into.ability.push({ student, scale: "theta", ...comparison });
    }
    if (withMarks && attempt.criterion !== undefined) {
      into.criterion.push({
        student,
        criterion: attempt.criterion,
        logsAndMarks: withMarks.estimate,
        marksAlone: withMarks.fromMarks.estimate,
      });
    }
    if (!logs) return;
    for (const log of memberPredictions[row].features.logs) {
      const { id } = logs.model.layout.items[log.item];
      const item = theta?.marks.items[theta.itemIndexes.get(id) ?? -1];
      const mark = ownValue(attempt.marks, id);
      if (!item || mark === undefined) continue;
      const chances = each(({ items = {} }) => [items[id].pCorrect, ...items[id].scoreProbabilities]);
      const own = into.items.get(id) ?? [];
      own.push({
        student,
        passed: isPass(mark, maxMark(item)),
        scoreValues: item.scoreValues,
        place: scoreIndex(item, mark),
        chances,
      });
      into.items.set(id, own);
    }
    if (logs.model.pacing && attempt.efficient !== undefined) {
      const chances = each(({ pacing }) => {
        const { pEfficient } = pacing as PacingEstimate;
        return [pEfficient, 1 - pEfficient, pEfficient];
      });
      const passed = attempt.efficient;
      into.pacing.push({ student, passed, scoreValues: [0, 1], place: Number(passed), chances });
    }
  });
}

/** The same model with every blend replaced by the named members as they are. */
function baseline(model: LogModel, ...members: string[]): LogModel {
  const blend = plainBlend(...members);
  const { items, ability, pacing } = model;
  const variance = members.length > 0 ? (ability?.linearVariance ?? 1) : 1;
  return {
    ...model,
    items: items && { ...items, blend, contextBlend: undefined },
    ability: ability && {
      ...ability,
      blend,
      spreadWeights: ability.spreadWeights.map((_, k) => (k === 0 ? Math.log(variance) : 0)),
    },
    pacing: pacing && { ...pacing, blend },
  };
}
