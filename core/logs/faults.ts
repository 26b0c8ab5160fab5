/**
 * Ways in which a whole log can be unlike any in training. The members would still give confident outputs for such a log,
 * and wrong ones, so ability does not read them, and the estimate says why.
 */
import type { ActionEvent } from "../attempt.ts";
import type { ItemFeatures } from "./expert-features.ts";
import { FEATURE_NAMES } from "./feature-names.ts";
import type { ItemLog } from "./item-logs.ts";
import type { FeatureIndex } from "./layout.ts";

/** Each is the code of its warning. */
export type LogFault =
  | "log-untimed"
  | "events-out-of-order"
  | "times-too-long"
  | "times-too-short"
  | "visits-not-logged"
  | "unknown-actions";

const TIME = FEATURE_NAMES.item.indexOf("time");
const ACTIONS = FEATURE_NAMES.item.indexOf("actions");
/** Z-scores stop at 4, so this is as far out as one can be. */
const WILD_Z = 3.9;
/** Against the usual time. Minutes give a sixtieth, or for a slow student up to four times that. */
const USUAL_RANGE = { shortest: 1 / 15, ordinary: 1 / 4, longest: 6 };
/** One odd item is the student's doing. It takes this many, and this share of them, to be the log's. */
const FEWEST_ITEMS = 3;
const LEAST_SHARE = 0.7;
/** Where an item's log in training had fewer unknown actions than this, the members have not learnt what one means. */
const RARELY_UNKNOWN = 0.05;

export function detectLogFault(
  index: FeatureIndex,
  events: readonly ActionEvent[],
  logs: readonly ItemFeatures[],
): LogFault | undefined {
  if (logs.length === 0) return undefined;
  const { items, speedVariance } = index.layout;
  if (speedVariance > 0 && events.every(({ time }) => time === undefined)) return "log-untimed";
  if (runsBackwards(events)) return "events-out-of-order";
  if (lacksOpenings(index, logs)) return "visits-not-logged";
  const unfamiliar = logs.filter((log) => isUnfamiliar(index, log)).length;
  if (unfamiliar >= FEWEST_ITEMS && unfamiliar > LEAST_SHARE * logs.length) return "unknown-actions";
  let timed = 0;
  let wild = 0;
  let judged = 0;
  let long = 0;
  let short = 0;
  let hasOrdinary = false;
  for (const { item, seconds, open, unanswered, zScores } of logs) {
    if (Number.isFinite(zScores[TIME])) timed++;
    if (zScores[TIME] > WILD_Z) wild++;
    const usual = items[item].timing?.secondsCuts[2];
    if (!usual || open || unanswered || !(seconds >= 0)) continue;
    judged++;
    if (seconds / usual > USUAL_RANGE.longest) long++;
    if (seconds / usual < USUAL_RANGE.shortest) short++;
    hasOrdinary ||= seconds / usual > USUAL_RANGE.ordinary;
  }
  const areMost = (odd: number): boolean => judged >= FEWEST_ITEMS && odd > LEAST_SHARE * judged;
  if ((timed > 0 && wild === timed) || areMost(long)) return "times-too-long";
  // A unit shortens every item. One item of ordinary length shows that the rest were guesses.
  return !hasOrdinary && areMost(short) ? "times-too-short" : undefined;
}

/** Whether some logs should have an action that opens a visit, and none of them does. */
function lacksOpenings({ layout, tokens }: FeatureIndex, logs: readonly ItemLog[]): boolean {
  const shouldOpen = ({ item }: ItemLog): boolean => layout.items[item].opens === true;
  const mayOpen = (log: ItemLog): boolean =>
    log.unknownActions !== undefined || log.tokens.some((token) => tokens[token].opensVisit);
  return logs.some(shouldOpen) && !logs.some((log) => shouldOpen(log) && mayOpen(log));
}

function runsBackwards(events: readonly ActionEvent[]): boolean {
  let balance = 0;
  for (let place = 1; place < events.length; place++) {
    const step = (events[place].time ?? Number.NaN) - (events[place - 1].time ?? Number.NaN);
    if (step > 0) balance++;
    else if (step < 0) balance--;
  }
  return balance < -1;
}

/** One item's log that is far longer, in time or in actions, than training's: left open, or clicked by a script. */
export const isOutlier = ({ zScores }: ItemFeatures): boolean => zScores[TIME] > WILD_Z || zScores[ACTIONS] > WILD_Z;

export const unknownActionCount = ({ unknownActions }: ItemLog): number => unknownActions?.length ?? 0;

/**
 * One item's log that the members cannot read: much of it is unknown to them, or its answer is. Where students type their
 * own answers, unknown ones are common in training too, and say something.
 */
export function isUnfamiliar(index: FeatureIndex, log: ItemLog): boolean {
  const { unknownShare, items } = index.layout;
  const unknown = unknownActionCount(log);
  if (unknown > log.tokens.length * (1 / 3 + 2 * unknownShare)) return true;
  if (unknown === 0 || unknownShare * log.tokens.length >= RARELY_UNKNOWN) return false;
  const hasKnownAnswer = log.tokens.some((token) => index.tokens[token].answers);
  return items[log.item].answeredBy === "answer" && log.firstAnswer >= 0 && !hasKnownAnswer;
}

/** No time at all is a coarse clock, and not a quick student. */
export const isRapidResponse = ({ rapid, seconds }: ItemLog): boolean => rapid && seconds > 0;
