/**
 * What a bundle's manifest records of the models fitted to logs.
 *
 * Each target (items, process, ability, pacing) has one ONNX graph with an output for each of its members, and a blend of those
 * outputs that was fitted on students whom the members had not seen.
 */

import type { OutcomeRegression } from "../ability/model.ts";
import type { Blend } from "./blend.ts";
import type { FeatureIndex, FeatureLayout, MeanAndSd } from "./layout.ts";

export type Target = "items" | "process" | "ability" | "pacing";
export const graphFile = (target: Target): string => `${target}.onnx`;

/**
 * `linear` reads every feature; `summary` only those of the whole test, so for pacing it is the speed model; and `pooled`
 * is one linear model for all items, with a weight for each action by its name.
 */
export type Member = "linear" | "summary" | "pooled" | "trees" | "network";

export interface TargetModel {
  members: Member[];
  /** How many networks the `network` member averages. */
  networks: number;
  /** Set where its members read only the features of the whole test, and none of any item. */
  summaryOnly?: true;
  /** For each head, the features in its expert columns. */
  columns: number[][];
  blend: Blend;
}

export interface ItemHead {
  /** Its place in the layout's items, and in the marks model's. */
  logged: number;
  marked: number;
  /** For each score value: its share in training, and the class that stands for it. Neighbours share a class on long items. */
  rates: number[];
  classes: number[];
  /** Set where, on held-out students, the item's log did no better than its rates. */
  uninformative?: true;
}

export interface ItemsModel extends TargetModel {
  heads: ItemHead[];
  /** Joins an item's own log with the other items. Absent where the test has one item. */
  contextBlend?: Blend;
  /** On a bank, the usual number of items in an attempt. The context blend's conditions are shares of it, or else of all items. */
  formLength?: number;
}

/** From one item's actions, ability on the other items: the process score that theta's likelihood reads. */
export interface ProcessScoreModel extends TargetModel {
  /** For each head, its item's place in the layout. */
  heads: number[];
}

/** An outside measure of ability. Members predict it as a z-score on this scale. */
export interface AbilityModel extends TargetModel, MeanAndSd {
  scaleId: string;
  /** Absent where there were no marks. */
  regression?: OutcomeRegression;
  /** ln of the error variance is their dot product with `varianceTerms`. */
  spreadWeights: number[];
  /** The error variance of the linear member alone, for the baseline's intervals. */
  linearVariance: number;
}

export interface PacingModel extends TargetModel {
  /** Efficient and not; or efficient, too fast and too slow. */
  rates: number[];
}

export interface LogModel {
  /** How many had a log in training. */
  students: number;
  layout: FeatureLayout;
  items?: ItemsModel;
  process?: ProcessScoreModel;
  ability?: AbilityModel;
  pacing?: PacingModel;
}

export interface IndexedLogModel {
  model: LogModel;
  index: FeatureIndex;
}
