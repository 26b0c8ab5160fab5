/** What an attempt shows of each item that was given. The models of ability read nothing else. */

import type { Attempt } from "../attempt.ts";
import { blendSignals, probabilitiesFrom } from "../logs/blend.ts";
import type { ItemFeatures } from "../logs/expert-features.ts";
import { isOutlier, isRapidResponse, isUnfamiliar } from "../logs/faults.ts";
import { lastAnswer } from "../logs/item-logs.ts";
import type { ItemMemberPredictions, MemberPredictions } from "../logs/member-runner.ts";
import type { IndexedLogModel } from "../logs/model.ts";
import { logSeconds } from "../maths.ts";
import { ownValue } from "../own-value.ts";
import type { Indicator } from "./model.ts";

/** An indicator is NaN where the log does not give it. */
export interface ItemObservation extends Record<Indicator, number> {
  /** Its index in the marks model. */
  item: number;
  /** As recorded; 0 for a skip that the student has left behind; otherwise NaN. */
  mark: number;
  /**
   * `worked`: finished in earnest, or marked with no log. `working`: open, with an answer begun. `unanswered`: open, with
   * none. `guessed`: answered in a moment. `skipped`: left with no answer, or in a moment where answers are not logged.
   */
  response: "worked" | "working" | "unanswered" | "guessed" | "skipped";
  /** Set where `mark` is the 0 of a skip since the last answer, which may as well have been a look ahead. */
  provisional?: true;
  /** What the log says of the mark, where none is recorded. */
  predicted?: PredictedMark;
  /** The last answer given, as an action. */
  option?: string;
}

export interface PredictedMark {
  from: ItemMemberPredictions;
  /** Their blend, as logits less the base. */
  departures: number[];
  /** For each score value, p(score | log), and that over p(score), which is the log's likelihood up to a constant. */
  chances: number[];
  ratios: number[];
  /** False where the log is unlike those that the prediction was learnt from. */
  isTrusted: boolean;
}

/** In order of first visit, then the items that have only a mark. `itemIndexes` gives the marks model's by id. */
export function observeItems(
  itemIndexes: ReadonlyMap<string, number>,
  attempt: Pick<Attempt, "marks" | "choices">,
  logs?: IndexedLogModel,
  predictions?: MemberPredictions,
): ItemObservation[] {
  const logged = logs && predictions ? observeLogs(itemIndexes, attempt, logs, predictions) : [];
  if (!attempt.marks && !attempt.choices) return logged;
  const observations = new Map<number | undefined, ItemObservation>();
  for (const observation of logged) observations.set(observation.item, observation);
  for (const id in attempt.marks) {
    const item = itemIndexes.get(id);
    if (item === undefined || observations.has(item) || Number.isNaN(attempt.marks[id])) continue;
    observations.set(item, bareObservation(item, attempt.marks[id], "worked"));
  }
  for (const id in attempt.choices) {
    const observation = observations.get(itemIndexes.get(id));
    if (observation) observation.option ??= `choose:${attempt.choices[id]}`;
  }
  return [...observations.values()];
}

/** Every field is set, so that all observations have one shape, which engines read fastest. */
const bareObservation = (item: number, mark: number, response: ItemObservation["response"]): ItemObservation => ({
  item,
  mark,
  response,
  time: Number.NaN,
  processScore: Number.NaN,
  provisional: undefined,
  predicted: undefined,
  option: undefined,
});

function observeLogs(
  itemIndexes: ReadonlyMap<string, number>,
  { marks }: Pick<Attempt, "marks">,
  { model, index }: IndexedLogModel,
  { features, items, process }: MemberPredictions,
): ItemObservation[] {
  const observations: ItemObservation[] = [];
  // `items` follows the logs, without those that have no head.
  let nextItem = 0;
  const trustsTimes = features.fault === undefined;
  const skipStatus = skipStatuses(features.logs);
  for (let order = 0; order < features.logs.length; order++) {
    const log = features.logs[order];
    const from = items[nextItem]?.log === log ? items[nextItem++] : undefined;
    const { id, timing, answeredBy } = index.layout.items[log.item];
    const item = itemIndexes.get(id);
    if (item === undefined) continue;
    const recorded = ownValue(marks, id);
    const response = responseOf(log, answeredBy !== undefined, trustsTimes);
    const skip = log.skipped && recorded === undefined ? skipStatus(log, order) : "pending";
    const mark = recorded ?? (skip === "pending" ? Number.NaN : 0);
    const observation = bareObservation(item, mark, response);
    const isReadable = !isUnfamiliar(index, log);
    if (skip === "provisional") observation.provisional = true;
    if (response === "worked" && !log.unanswered) {
      if (timing && trustsTimes && !log.rapid) observation.time = logSeconds(log.seconds) - timing.intensity;
      const members = process?.[order];
      if (model.process && members && isReadable && features.fault !== "visits-not-logged")
        observation.processScore = blendSignals(model.process.blend, members)[0];
      observation.option = lastAnswer(index, log);
    }
    if (model.items && from && recorded === undefined) {
      const { rates } = model.items.heads[from.head];
      const departures = blendSignals(model.items.blend, from);
      const chances = probabilitiesFrom(from.base, departures.slice());
      const ratios = chances.slice();
      for (let k = 0; k < ratios.length; k++) ratios[k] = (chances[k] + 1e-6) / rates[k];
      const isTrusted = trustsTimes && isReadable && !isOutlier(log) && !log.unanswered && !log.rapid;
      observation.predicted = { from, departures, chances, ratios, isTrusted };
    }
    observations.push(observation);
  }
  return observations;
}

function responseOf(log: ItemFeatures, logsAnswers: boolean, trustsTimes: boolean): ItemObservation["response"] {
  if (log.open) return log.onlyOpened || (logsAnswers && log.firstAnswer < 0) ? "unanswered" : "working";
  if (log.skipped) return "skipped";
  if (!isRapidResponse(log) || !trustsTimes) return "worked";
  return logsAnswers && !log.unanswered ? "guessed" : "skipped";
}

/**
 * A skipped item earns nothing as it stands, so it counts as 0 once the student has gone on without it. It does not while
 * they have answered nothing, nor while they are going back through the items that they passed over and have yet to
 * reach it: many students read a whole test before they start.
 */
function skipStatuses(
  logs: readonly ItemFeatures[],
): (log: ItemFeatures, order: number) => "passed over" | "provisional" | "pending" {
  let latest = -1;
  logs.forEach(({ firstAnswer }, order) => {
    if (firstAnswer > (logs[latest]?.firstAnswer ?? -1)) latest = order;
  });
  return (log, order) => {
    if (latest < 0) return "pending";
    if (order < latest) return "passed over";
    return log.lastEvent > logs[latest].firstAnswer ? "provisional" : "pending";
  };
}

/** Whether it says anything of ability. */
export const isEvidence = ({ mark, predicted, response }: ItemObservation): boolean =>
  !Number.isNaN(mark) || response === "guessed" || (predicted?.isTrusted === true && response !== "unanswered");
