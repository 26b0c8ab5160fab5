/** `workings/training`: fitting, evaluation, explanation and the simulator. */
export { type EvaluateOptions, evaluateLogs, type LogEvaluation } from "./evaluation/evaluate-logs.ts";
export { type ExplainOptions, type Explanation, explain } from "./explain/explain.ts";
export type { StudyNetwork } from "./logs/networks.ts";
export * from "./simulate/index.ts";
export { type TrainOptions, train } from "./train.ts";
