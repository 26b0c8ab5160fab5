import { hasLog, hasMarks, type LabelledAttempt } from "../../core/attempt.ts";
import { scopeAttempt } from "../../core/attempt-scope.ts";
import type { BankItem } from "../../core/bank/item.ts";
import type { Bundle } from "../../core/bundle.ts";
import { checkedAttempt } from "../../core/check-attempt.ts";
import { InputError } from "../../core/errors.ts";
import type { Breakdown } from "../../core/figures.ts";
import { itemStanding } from "../../core/item-standing.ts";
import { marksMatrix } from "../../core/marks/matrix.ts";
import { scoreOmissions } from "../../core/marks/omissions.ts";
import { withWorkerPool } from "../../runtime/worker-pool.ts";
import { isLargeBank } from "../bank/size.ts";
import { checkOutcomes } from "../check-cohort.ts";
import { predictsMeasure } from "../fit-models.ts";
import { evaluateMarks, type MarksEvaluation } from "../marks/evaluate.ts";
import { type EvaluateOptions, evaluateLogs, forEachHeldOut, type LogEvaluation } from "./evaluate-logs.ts";
import { foldsOf } from "./folds.ts";
import { type PredictedMarks, predictMarks, summariseMarks } from "./served-marks.ts";

/** With no logs, `ability` and `criterion` are given where the attempts have a measure, a criterion or chosen options. */
export type Evaluation =
  LogEvaluation | (MarksEvaluation & Pick<LogEvaluation, "ability" | "criterion"> & { abilityByGroup?: Breakdown[] });

/**
 * Cross-validates training on held-out students, beside the baselines. With no logs it compares the models of marks.
 * With `model` it trains nothing, and judges that bundle on all the attempts.
 *
 * @param options Those of `train` that shape a model, with `folds` (5, where the attempts carry none) and `minutes` (none).
 * @returns Figures for items, ability and pacing, overall and by ability band and group. See docs/evaluation.md.
 * @throws InputError where `train` would, a fold leaves too few students, a student is in two folds, or `minutes` meets
 * an untimed log.
 * @example
 * const { allItems } = (await evaluate(attempts)) as LogEvaluation;
 */
export async function evaluate(cohort: readonly LabelledAttempt[], options: EvaluateOptions = {}): Promise<Evaluation> {
  const { model } = options;
  const checked = cohort.map(checkedAttempt);
  const attempts = model ? readableBy(model, checked, options.bank) : checked;
  if (!model) checkOutcomes(attempts);
  const readsLogs = attempts.some(hasLog) && (!model || model.manifest.logs !== undefined || !model.manifest.marks);
  const judgesAbility =
    model !== undefined ||
    predictsMeasure(attempts) ||
    attempts.some(({ criterion, choices }) => criterion !== undefined || choices);
  const ofLogs = readsLogs || judgesAbility ? await evaluateLogs(attempts, options) : undefined;
  if (ofLogs && (readsLogs || !attempts.some(hasMarks))) {
    if (!model || (ofLogs.allItems ?? ofLogs.ability ?? ofLogs.criterion ?? ofLogs.pacing)) return ofLogs;
    throw new InputError("The attempts have no outcome that this model predicts, so there is nothing to judge it by.");
  }
  const ofMarks = await (model || areOfLargeBank(attempts) ? evaluateServed : compareModelsOfMarks)(attempts, options);
  return ofLogs
    ? { ...ofMarks, ability: ofLogs.ability, criterion: ofLogs.criterion, abilityByGroup: ofLogs.byGroup }
    : ofMarks;
}

/** As the scorer reads them: without work on items that were not given, or on other versions than the model learnt. */
function readableBy(
  { manifest }: Bundle,
  attempts: readonly LabelledAttempt[],
  bank?: readonly BankItem[],
): LabelledAttempt[] {
  const standing = itemStanding(manifest, { bank });
  return attempts.map((attempt) => scopeAttempt(scoreOmissions(manifest.marks?.omissions, attempt), standing).trusted);
}

/** The baselines have a weight for each pair of items, and on such a bank few pairs are ever seen together. */
function areOfLargeBank(attempts: readonly LabelledAttempt[]): boolean {
  const marked = attempts.flatMap(({ marks }) => Object.keys(marks ?? {}));
  const { size } = new Set(marked);
  return isLargeBank(size, marked.length / attempts.length);
}

async function evaluateServed(
  attempts: readonly LabelledAttempt[],
  options: EvaluateOptions,
): Promise<MarksEvaluation> {
  const parts: PredictedMarks[][] = [];
  const folds = await forEachHeldOut(attempts, options, async (part) => {
    parts.push(await predictMarks(part.bundle, part.attempts));
  });
  return summariseMarks(parts.flat(), folds);
}

function compareModelsOfMarks(
  attempts: readonly LabelledAttempt[],
  options: EvaluateOptions,
): Promise<MarksEvaluation> {
  const { items, folds = 5, seed = 1, onProgress } = options;
  return withWorkerPool(options.threads, (threads) =>
    evaluateMarks(marksMatrix(attempts, items), {
      folds: foldsOf(attempts, folds, seed),
      groups: attempts.map(({ group }) => group),
      seed,
      threads,
      onProgress,
    }),
  );
}
