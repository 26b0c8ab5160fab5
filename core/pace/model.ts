/** What a bundle's manifest records of pace and style. It is small and plain, and needs no ONNX graph. */
import type { Norms } from "./norms.ts";
import type { TimeCalibration } from "./out-of-time.ts";
import type { ReadingRules } from "./work.ts";

/** Where a label of efficiency came from, when the outcomes gave none: the last block, or the later half of the items. */
export type PacingSource = "blocks" | "later-part";

/** Where an attempt's earlier part ends: after so many blocks, or half of its items. */
export type PacingSplit = { source: "blocks"; earlierBlocks: number } | { source: "later-part" };

export interface EfficiencyModel {
  split: PacingSplit;
  /** The shares of training students who were efficient, too fast and too slow. */
  rates: number[];
  /** By feature, what it adds to the log-odds of too fast, and of too slow, against efficient. */
  weights: Record<string, [tooFast: number, tooSlow: number]>;
}

export interface PaceModel extends Norms, ReadingRules {
  /** How many had a log in training. */
  students: number;
  /** Present where training's attempts had a time limit. */
  outOfTime?: TimeCalibration;
  /** Present where the label of efficiency was derived from the logs. */
  efficiency?: EfficiencyModel;
}

/** What a model card says of pacing whose label was derived. */
export interface PacingCard {
  derivedFrom: PacingSource;
  /** How many were labelled, and the shares that were efficient, too fast and too slow. */
  attempts: number;
  rates: number[];
  /** Of `pEfficient`, from weights that had not seen the student. */
  heldOut: { auc: number; logLoss: number; calibrationError: number; flatLogLoss: number };
}
