import type { LabelledAttempt } from "../../core/attempt.ts";
import { marksMatrix } from "../../core/marks/matrix.ts";
import { withThreads } from "../../runtime/threads.ts";
import { evaluateMarks, type MarksEvaluation } from "../marks/evaluate.ts";
import { type EvaluateOptions, evaluateLogs, type LogEvaluation } from "./evaluate-logs.ts";
import { foldsOf } from "./folds.ts";

/**
 * Cross-validates the models of logs or, where there are no logs, compares the models of marks.
 *
 * @example
 * const { allItems } = (await evaluate(attempts)) as LogEvaluation;
 */
export function evaluate(
  attempts: readonly LabelledAttempt[],
  options: EvaluateOptions = {},
): Promise<LogEvaluation | MarksEvaluation> {
  if (attempts.some(({ events }) => events.length > 0)) return evaluateLogs(attempts, options);
  const { items, folds = 5, seed = 1, onProgress } = options;
  return withThreads(options.threads, (threads) =>
    evaluateMarks(marksMatrix(attempts, items), { folds: foldsOf(attempts, folds, seed), seed, threads, onProgress }),
  );
}
