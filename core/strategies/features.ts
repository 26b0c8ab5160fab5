/**
 * The features that place a trace in a strategy, numbered in this order: its stage (how many moves it has so far), each
 * move that it holds, its steps, and which side it falls of each threshold.
 *
 * A step is a move together with the one before it. One that few students took is read as its move alone.
 */
import { type Measure, measureOf, type Trace } from "./trace.ts";

/** A value that divides students: one that few are near, with many on either side, or the whole of a routine. */
export interface Threshold {
  measure: Measure;
  at: number;
}

export interface FeatureSpec {
  /** The names of each move's actions. */
  moves: string[][];
  /** The common steps, each as previous × move count + move. Before the first move, previous is the move count. */
  steps: number[];
  thresholds: Threshold[];
}

export interface FeatureTable {
  spec: FeatureSpec;
  /** Each step's feature, by previous × move count + move. */
  stepFeatures: Uint16Array;
  firstStep: number;
  firstThreshold: number;
}

/** The fewest moves of each stage after the first. */
const STAGE_STARTS = [1, 2, 3, 5, 8, 13];
export const FIRST_MOVE_FEATURE: number = STAGE_STARTS.length + 1;

export function featureTable(spec: FeatureSpec): FeatureTable {
  const moveCount = spec.moves.length;
  const firstStep = FIRST_MOVE_FEATURE + moveCount;
  const stepFeatures = new Uint16Array((moveCount + 1) * moveCount).map((_, step) => firstStep + (step % moveCount));
  for (const [place, step] of spec.steps.entries()) stepFeatures[step] = firstStep + moveCount + place;
  return { spec, stepFeatures, firstStep, firstThreshold: firstStep + moveCount + spec.steps.length };
}

export const featureCount = ({ firstThreshold, spec }: FeatureTable): number =>
  firstThreshold + 2 * spec.thresholds.length;

/** A step's feature is listed each time that it is taken. An item has at most 32 moves, so one integer holds those met. */
export function featuresOf({ spec, stepFeatures, firstThreshold }: FeatureTable, trace: Trace): number[] {
  const moveCount = spec.moves.length;
  let stage = 0;
  while (trace.moves.length >= STAGE_STARTS[stage]) stage++;
  const features = [stage];
  let met = 0;
  let previous = moveCount;
  for (const move of trace.moves) {
    if ((met & (1 << move)) === 0) features.push(FIRST_MOVE_FEATURE + move);
    met |= 1 << move;
    features.push(stepFeatures[previous * moveCount + move]);
    previous = move;
  }
  for (let place = 0; place < spec.thresholds.length; place++) {
    const { measure, at } = spec.thresholds[place];
    const value = measureOf(measure, trace);
    if (!Number.isNaN(value)) features.push(firstThreshold + 2 * place + Number(value >= at));
  }
  return features;
}

/** Adds up the features' weights, which are laid out [feature × class], into one logit for each class. */
export function addLogits(logits: Float64Array, weights: ArrayLike<number>, features: readonly number[]): Float64Array {
  const classes = logits.length;
  for (let k = 0; k < classes; k++) {
    let total = logits[k];
    for (let at = 0; at < features.length; at++) total += weights[features[at] * classes + k];
    logits[k] = total;
  }
  return logits;
}
