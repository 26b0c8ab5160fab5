/** Blends member predictions into the parts of an estimate, and says where the evidence is thin. */
import type { ItemEstimate, PacingEstimate } from "../estimate.ts";
import { itemEstimate } from "../marks/estimates.ts";
import type { Message } from "../messages/index.ts";
import { markThin } from "../thin.ts";
import type { AttemptFeatures } from "./attempt-features.ts";
import { type BlendInput, blendProbabilities } from "./blend.ts";
import { isRapidResponse, isUnfamiliar } from "./faults.ts";
import { contextInput, type MarksRow } from "./item-context.ts";
import type { FeatureIndex } from "./layout.ts";
import type { ItemMemberPredictions, MemberPredictions } from "./member-runner.ts";
import type { IndexedLogModel, ItemsModel, LogModel, PacingModel } from "./model.ts";

/** Below this, held-out figures are too loose to say whether a log model is any good. */
const FEW_LOGS = 50;

export const smallTrainingSetReason = ({ students }: LogModel): Message | undefined =>
  students < FEW_LOGS ? { code: "few-logs-in-training", values: { students } } : undefined;

/** Gives a marked item's estimate, by its index: a visited one from its log and the other items, any other from those alone. */
export function itemEstimatorFromLogs(
  { model, index }: IndexedLogModel,
  predictions: MemberPredictions,
  marks: MarksRow,
): (marked: number) => ItemEstimate {
  const items = model.items as ItemsModel;
  const markedItems = predictions.items.map(({ head }) => items.heads[head].marked);
  const doubt = smallTrainingSetReason(model) ?? faultOf(predictions.features);
  return (marked) => {
    const item = marks.scorer.model.items[marked];
    const place = markedItems.indexOf(marked);
    const own = place < 0 ? undefined : predictions.items[place];
    const log = own?.log ?? predictions.features.logs.find((one) => index.layout.items[one.item].id === item.id);
    let estimate: ItemEstimate;
    if (own) {
      const probabilities = items.contextBlend
        ? blendProbabilities(items.contextBlend, contextInput(items, own, marks))
        : blendProbabilities(items.blend, own);
      estimate = itemEstimate(item, probabilities);
      markThin(estimate, doubt ?? thinLog(index, own));
      markThin(estimate, items.heads[own.head].uninformative && { code: "log-uninformative", values: {} });
    } else {
      estimate = itemEstimate(item, marks.prediction.scoreProbabilities(marked));
      markThin(estimate, log && { code: "log-not-learnt", values: {} });
    }
    if (log?.skipped) estimate.skipped = true;
    else if (log && isRapidResponse(log)) estimate.rapidGuess = true;
    return estimate;
  };
}

export const faultOf = ({ fault }: AttemptFeatures): Message | undefined => fault && { code: fault, values: {} };

function thinLog(index: FeatureIndex, { log }: ItemMemberPredictions): Message | undefined {
  if (isUnfamiliar(index, log)) return { code: "log-mostly-unknown", values: {} };
  return log.onlyOpened ? { code: "item-only-opened", values: {} } : undefined;
}

export function pacingFromLogs(model: LogModel, { features, pacing }: MemberPredictions): PacingEstimate {
  const { blend, rates } = model.pacing as PacingModel;
  const probabilities = features.logs.length > 0 ? blendProbabilities(blend, pacing as BlendInput) : rates;
  const [pEfficient, pTooFast, pTooSlow] = probabilities;
  const finished = features.logs.filter((log) => !log.open).length;
  const thin: Message | undefined =
    finished < Math.min(3, model.layout.usualItems / 2) ? { code: "few-items-finished", values: {} } : undefined;
  const estimate: PacingEstimate = rates.length > 2 ? { pEfficient, pTooFast, pTooSlow } : { pEfficient };
  return markThin(estimate, smallTrainingSetReason(model) ?? faultOf(features) ?? thin);
}

/** Response time effort (Wise and Kong 2005), with skips counted against it too. Undefined where neither can be told. */
export function effortOf({ layout }: LogModel, { logs }: AttemptFeatures): number | undefined {
  const judged = logs.filter((log) => log.skipped || (log.seconds >= 0 && layout.items[log.item].timing));
  if (judged.length === 0) return undefined;
  const total = judged.some((log) => !log.skipped) ? judged.length : logs.length;
  return 1 - judged.filter((log) => isRapidResponse(log) || log.skipped).length / total;
}
