/** `workings`: attempts, bundles, the scorer and the wire types. It runs anywhere; the ONNX runtime is passed in. */

export * from "../protocol/index.ts";
export type { ActionKinds } from "./actions.ts";
export type { AdaptiveRules } from "./adaptive/rules.ts";
export type { ActionEvent, Attempt, LabelledAttempt } from "./attempt.ts";
export type { ItemParameters } from "./bank/item.ts";
export { type Bundle, type Manifest, readBundle } from "./bundle.ts";
export { type CheckOptions, checkModel } from "./check/check-model.ts";
export { type ChangedItem, changedItems, type ItemCheck, type ModelCheck } from "./check/result.ts";
export * from "./cohort/index.ts";
export { InputError } from "./errors.ts";
export type * from "./estimate.ts";
export type * from "./figures.ts";
export { type Flag, flagsAt, type ScheduledFlag } from "./flags/flag.ts";
export { scheduleFlags } from "./flags/schedule.ts";
export { type Message, wordMessage } from "./messages/index.ts";
export type { OptionName, OptionSpelling } from "./messages/options.ts";
export type * from "./model-card.ts";
export { adaptOnnxRuntime, type OnnxRuntime } from "./onnx-runtime.ts";
export type { OutOfTimeEstimate, SpeedEstimate, StyleEstimate } from "./pace/estimate.ts";
export { summariseWork, type Work } from "./pace/work.ts";
export type { OnProgress } from "./progress.ts";
export { createScorer, type ScoreOptions, type Scorer } from "./scorer.ts";
export type { StrategyEstimate } from "./strategies/estimate.ts";
export type { ItemStrategies, StrategiesModel, Strategy } from "./strategies/model.ts";
export type { Study } from "./study.ts";
