/** `workings/training`: fitting, evaluation, explanation and the simulator. */

export * from "../analysis/index.ts";
export type { ParameterScale } from "./bank/import-parameters.ts";
export type { ChangedInTraining } from "./bank/usable-work.ts";
export { type CompareOptions, compareModels, type ModelComparison } from "./evaluation/compare.ts";
export { evaluate } from "./evaluation/evaluate.ts";
export type { EvaluateOptions, LogEvaluation } from "./evaluation/evaluate-logs.ts";
export { type ExplainOptions, type Explanation, explain } from "./explain/explain.ts";
export type { StudyNetwork } from "./logs/networks.ts";
export type { MarksEvaluation } from "./marks/evaluate.ts";
export { type Retraining, type RetrainOptions, retrain } from "./retrain/retrain.ts";
export * from "./simulate/index.ts";
export * from "./study/index.ts";
export { type TrainOptions, train } from "./train.ts";
