/** Places each of a student's logs in one of its item's strategies. */
import type { Attempt } from "../attempt.ts";
import type { Estimate } from "../estimate.ts";
import { withoutIgnored } from "../logs/ignored.ts";
import { type ItemLog, splitByItem } from "../logs/item-logs.ts";
import { type FeatureIndex, indexLayout } from "../logs/layout.ts";
import { softmaxInPlace } from "../maths.ts";
import { ownValue } from "../own-value.ts";
import { addLogits, featuresOf, featureTable } from "./features.ts";
import type { ItemStrategies, StrategiesModel } from "./model.ts";
import { moveTable, OTHER, traceOf } from "./trace.ts";

/** The way of working that one student's log on one item is most like. */
export interface StrategyEstimate {
  /** Its number among the item's strategies, which retraining with an anchor keeps. */
  id: number;
  label: string;
  /** While the student is still at work on the item, the chance that their finished log will be of this strategy. */
  probability: number;
}

/** Gives nothing for a log that is mostly actions not seen in training. */
type LogClassifier = (log: ItemLog, isFinished: boolean) => StrategyEstimate | undefined;

/** `item` is the item's place in `index`, which need not be the index that the strategies were found with. */
export function logClassifier(
  index: FeatureIndex,
  item: number,
  { strategies, classifier }: ItemStrategies,
): LogClassifier | undefined {
  if (!classifier) return undefined;
  const moves = moveTable(index, item, classifier.moves);
  const table = featureTable(classifier);
  const chances = new Float64Array(strategies.length);
  return (log, isFinished) => {
    const trace = traceOf(moves, log);
    let others = 0;
    for (const move of trace.moves) if (move === OTHER) others++;
    if (others > 1 && others > (0.5 + classifier.otherShare) * trace.moves.length) return undefined;
    const features = featuresOf(table, trace);
    if (isFinished) addLogits(chances.fill(0), classifier.finished, features);
    else addLogits(chances.fill(0), classifier.unfinished, [...new Set(features)]);
    softmaxInPlace(chances);
    let best = 0;
    for (let k = 1; k < chances.length; k++) if (chances[k] > chances[best]) best = k;
    return { id: strategies[best].id, label: strategies[best].label, probability: chances[best] };
  };
}

/** A mark, or handing the test in, ends the work on an item whether or not its log says so. */
export const isFinishedLog = (attempt: Attempt, id: string, log: ItemLog): boolean =>
  !log.open || attempt.finished === true || ownValue(attempt.marks, id) !== undefined;

/** Sets the strategy of each item that has some, and a log. `logs` are the attempt's, where a log model has split it. */
export type StrategyScorer = (estimate: Estimate, attempt: Attempt, logs?: readonly ItemLog[]) => void;

/** `ofLogModel` is absent where the bundle has no log model, and its strategies then have a layout of their own. */
export function createStrategyScorer(model: StrategiesModel, ofLogModel?: FeatureIndex): StrategyScorer | undefined {
  const index = ofLogModel ?? (model.layout && indexLayout(model.layout));
  if (!index) return undefined;
  const byId = new Map(model.items.filter(({ classifier }) => classifier).map((own) => [own.item, own]));
  const found = index.layout.items.map(({ id }) => byId.get(id));
  // Made when first needed: a student meets few of a bank's items.
  const classifiers = found.map((): LogClassifier | undefined => undefined);
  return (estimate, attempt, logs = splitByItem(index, withoutIgnored(attempt, index.layout.ignored))) => {
    const unmarked: [string, StrategyEstimate][] = [];
    for (const log of logs) {
      const own = found[log.item];
      if (!own || log.onlyOpened) continue;
      const { id } = index.layout.items[log.item];
      const part = ownValue(estimate.items, id);
      if (part?.changed) continue;
      classifiers[log.item] ??= logClassifier(index, log.item, own);
      const strategy = classifiers[log.item]?.(log, isFinishedLog(attempt, id, log));
      if (!strategy) continue;
      if (part) part.strategy = strategy;
      else unmarked.push([id, strategy]);
    }
    if (unmarked.length > 0) estimate.strategies = Object.fromEntries(unmarked);
  };
}

/** Whether or not the model has marks for the item. */
export const strategyOn = ({ items, strategies }: Estimate, id: string): StrategyEstimate | undefined =>
  ownValue(items, id)?.strategy ?? ownValue(strategies, id);
