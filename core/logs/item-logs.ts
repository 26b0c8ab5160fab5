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
  /** Its expert features, which `extractFeatures` fills in. */
  zScores: number[];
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

/**
 * Working space for one attempt's steps, in order. Each log's own arrays are made once their length is known, since
 * arrays that grow by pushing take three times the memory.
 */
let steps = newSteps(1024);

function newSteps(length: number): { logs: Int32Array; tokens: Int32Array; gaps: Float64Array } {
  return { logs: new Int32Array(length), tokens: new Int32Array(length), gaps: new Float64Array(length) };
}

/** One log for each item that the layout knows, in order of first visit. */
export function splitByItem(index: FeatureIndex, { events, marks, timeAllowance = 1 }: Attempt): ItemLog[] {
  const { items } = index.layout;
  if (steps.logs.length < events.length) steps = newSteps(2 * events.length);
  const { logs: logOfStep, tokens, gaps } = steps;
  const logs: ItemLog[] = [];
  const lengths: number[] = [];
  const { orderOfItem } = index.tallies;
  let count = 0;
  let order = -1;
  let current: ItemLog | undefined;
  let currentId: string | undefined;
  let clock = Number.NaN;
  for (let place = 0; place < events.length; place++) {
    const { item: id, action, time = Number.NaN } = events[place];
    // Platforms write some rows twice.
    if (time === clock && id === currentId && action === events[place - 1].action) continue;
    const previous = current;
    if (id !== currentId) {
      currentId = id;
      const item = index.itemOf.get(id);
      if (item !== undefined) {
        order = orderOfItem[item];
        if (order >= logs.length || logs[order].item !== item) {
          order = orderOfItem[item] = logs.length;
          logs.push(emptyLog(item));
          lengths.push(0);
        }
      }
      current = item === undefined ? undefined : logs[order];
    }
    const isTimed = !Number.isNaN(time);
    const interval = Math.max(0, secondsBetween(clock, time)) / timeAllowance;
    if (isTimed) clock = time;
    if (!current) continue;
    const known = index.tokenOf[current.item].get(action);
    const token = known ?? index.unknownTokens[current.item];
    const { opensVisit } = index.tokens[token];
    if (previous !== current || opensVisit) current.visits++;
    if (!opensVisit) addTime(current, interval);
    else if (previous && !items[previous.item].closes) addTime(previous, interval);
    if (known === undefined) {
      current.unknownActions ??= [];
      current.unknownActions.push(action);
    }
    lengths[order]++;
    logOfStep[count] = order;
    tokens[count] = token;
    gaps[count++] = isTimed && (opensVisit || Number.isNaN(interval)) ? 0 : interval;
    current.lastEvent = place;
    if (current.firstAnswer < 0 && isAnswer(index, token, action, items[current.item].answeredBy))
      current.firstAnswer = place;
  }
  dealSteps(logs, lengths, count);
  let answersOffLog = false;
  for (const log of logs) {
    const { id, closes, timing, answeredBy } = items[log.item];
    log.open = !index.tokens[log.tokens[log.tokens.length - 1]].closesVisit && (closes || log === current);
    log.onlyOpened = log.open && log.tokens.every((token) => index.tokens[token].opensVisit);
    log.unanswered = !log.open && answeredBy !== undefined && log.firstAnswer < 0;
    log.rapid = !log.open && timing !== undefined && log.seconds * timeAllowance < rapidSeconds(timing);
    answersOffLog ||= log.unanswered && (ownValue(marks, id) ?? 0) > 0;
  }
  for (const log of logs) log.skipped = log.unanswered && !answersOffLog;
  return logs;
}

/** Gives each log its own of the first `count` steps. `lengths` is used up. */
function dealSteps(logs: readonly ItemLog[], lengths: number[], count: number): void {
  for (let order = 0; order < logs.length; order++) {
    logs[order].tokens = new Array(lengths[order]);
    logs[order].gaps = new Array(lengths[order]);
  }
  const { logs: logOfStep, tokens, gaps } = steps;
  for (let step = count - 1; step >= 0; step--) {
    const log = logs[logOfStep[step]];
    const at = --lengths[logOfStep[step]];
    log.tokens[at] = tokens[step];
    log.gaps[at] = gaps[step];
  }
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

/** The last answer in a log, as an action that training knew. */
export function lastAnswer(index: FeatureIndex, { tokens }: ItemLog): string | undefined {
  for (let k = tokens.length - 1; k >= 0; k--)
    if (index.tokens[tokens[k]].answers) return index.tokens[tokens[k]].action;
  return undefined;
}

const NONE: number[] = [];

const emptyLog = (item: number): ItemLog => ({
  item,
  tokens: NONE,
  unknownActions: undefined,
  gaps: NONE,
  seconds: Number.NaN,
  visits: 0,
  lastEvent: 0,
  open: true,
  onlyOpened: false,
  firstAnswer: -1,
  rapid: false,
  unanswered: false,
  skipped: false,
  zScores: NONE,
});

function addTime(log: ItemLog, interval: number): void {
  if (interval >= 0) log.seconds = (log.seconds || 0) + interval;
}
