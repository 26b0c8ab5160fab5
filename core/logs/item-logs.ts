/**
 * Splits an attempt's events by item and shares its time among them.
 *
 * The interval between two events belongs to the later one's item: the student was working towards that action. Where
 * the later event opens a visit, the interval belongs to the item before if that one's logs never record leaving, and
 * otherwise to no item.
 */

import { actionTraits } from "../actions.ts";
import { type Attempt, secondsBetween } from "../attempt.ts";
import { ownValue } from "../own-value.ts";
import type { FeatureIndex, ItemTiming, LoggedItem } from "./layout.ts";

export interface ItemLog {
  item: number;
  tokens: number[];
  /** The action behind each unknown token, in order. It may be a student's own text, so it is never stored. */
  unknownActions?: string[];
  /** Seconds on the item just before each token, over the student's time allowance. NaN where the log has no times. */
  gaps: number[];
  /** Time on the item, on the same scale. NaN where no interval was measured. */
  seconds: number;
  visits: number;
  /** The place of its last event in the attempt. */
  lastEvent: number;
  /** The student may still be working on it. */
  open: boolean;
  /** It is open, and nothing has been done on it. */
  onlyOpened: boolean;
  /** The place in the attempt of its first action of the kind that the item is answered by, or -1. */
  firstAnswer: number;
  /** It was left in under a tenth of its mean time. */
  rapid: boolean;
  /** It was left with no answer in its log. */
  unanswered: boolean;
  /** The same, unless the attempt's marks show that this student's answers do not reach the log, as on paper. */
  skipped: boolean;
}

/** A finished item is rapid under this share of its mean time (Wise and Ma 2012). */
const RAPID_SHARE = 0.1;

/**
 * 0 where an item's times cannot tell a guess: a quarter of them are 0, or most are under the threshold. Players that
 * stamp a whole page's answers at once, or to the minute, write such times.
 */
function rapidSeconds({ meanSeconds, secondsCuts }: ItemTiming): number {
  const threshold = RAPID_SHARE * meanSeconds;
  return secondsCuts[1] > 0 && secondsCuts[2] >= threshold ? threshold : 0;
}

/** One log for each item that the layout knows, in order of first visit. */
export function splitByItem(index: FeatureIndex, { events, marks, timeAllowance = 1 }: Attempt): ItemLog[] {
  const { items } = index.layout;
  const logs = new Map<number, ItemLog>();
  let current: ItemLog | undefined;
  let currentId: string | undefined;
  let clock = Number.NaN;
  for (let place = 0; place < events.length; place++) {
    const { item: id, action, time } = events[place];
    // Platforms write some rows twice.
    if (time === clock && id === currentId && action === events[place - 1].action) continue;
    const previous = current;
    if (id !== currentId) {
      currentId = id;
      current = visit(logs, index.itemOf.get(id));
    }
    const interval = Math.max(0, secondsBetween(clock, time ?? Number.NaN)) / timeAllowance;
    clock = time ?? clock;
    if (!current) continue;
    const token = index.tokenOf[current.item].get(action) ?? index.unknownTokens[current.item];
    const { opensVisit } = index.tokens[token];
    if (previous !== current || opensVisit) current.visits++;
    if (!opensVisit) addTime(current, interval);
    else if (previous && !items[previous.item].closes) addTime(previous, interval);
    current.tokens.push(token);
    if (token === index.unknownTokens[current.item]) {
      current.unknownActions ??= [];
      current.unknownActions.push(action);
    }
    current.gaps.push(time !== undefined && (opensVisit || Number.isNaN(interval)) ? 0 : interval);
    current.lastEvent = place;
    if (current.firstAnswer < 0 && isAnswer(index, token, action, items[current.item].answeredBy))
      current.firstAnswer = place;
  }
  for (const log of logs.values()) {
    const { closes, timing, answeredBy } = items[log.item];
    log.open = !index.tokens[log.tokens[log.tokens.length - 1]].closesVisit && (closes || log === current);
    log.onlyOpened = log.open && log.tokens.every((token) => index.tokens[token].opensVisit);
    log.unanswered = !log.open && answeredBy !== undefined && log.firstAnswer < 0;
    log.rapid = !log.open && timing !== undefined && log.seconds * timeAllowance < rapidSeconds(timing);
  }
  const all = [...logs.values()];
  const answersOffLog = all.some((log) => log.unanswered && (ownValue(marks, items[log.item].id) ?? 0) > 0);
  for (const log of all) log.skipped = log.unanswered && !answersOffLog;
  return all;
}

/** An action not seen in training is judged by its name, and kindly: a new way of answering must not pass for a skip. */
export function isAnswer(
  { tokens, layout }: FeatureIndex,
  token: number,
  action: string,
  answeredBy: LoggedItem["answeredBy"],
): boolean {
  const isKnown = tokens[token].action !== undefined;
  const { kind, answers, skips, closesVisit } = isKnown ? tokens[token] : actionTraits(action, layout.actionKinds);
  if (answers) return true;
  return kind === "item" && !skips && !closesVisit && (answeredBy !== "answer" || !isKnown);
}

function visit(logs: Map<number, ItemLog>, item: number | undefined): ItemLog | undefined {
  if (item === undefined) return undefined;
  let log = logs.get(item);
  if (!log) {
    log = {
      item,
      tokens: [],
      unknownActions: undefined,
      gaps: [],
      seconds: Number.NaN,
      visits: 0,
      lastEvent: 0,
      open: true,
      onlyOpened: false,
      firstAnswer: -1,
      rapid: false,
      unanswered: false,
      skipped: false,
    };
    logs.set(item, log);
  }
  return log;
}

function addTime(log: ItemLog, interval: number): void {
  if (interval >= 0) log.seconds = (log.seconds || 0) + interval;
}
