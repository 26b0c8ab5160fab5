/**
 * An attempt boiled down to what pace, style and flags read. It needs no model, and is plain JSON, so a server can keep it
 * beside a cached row.
 *
 * The interval between two events belongs to the later one's item. Where that event opens a visit, it belongs to the item
 * before, unless that was left. A break between blocks belongs to no item.
 */
import { type ActionKinds, type ActionTraits, actionTraits, type VisitEdges } from "../actions.ts";
import { type Attempt, secondsBetween } from "../attempt.ts";
import { givenItems } from "../given-items.ts";
import { type Ignored, withoutIgnored } from "../logs/ignored.ts";
import { ownValue } from "../own-value.ts";

/** How a model reads its logs. */
export interface ReadingRules {
  ignored?: Ignored;
  actionKinds?: ActionKinds;
  visitEdges?: VisitEdges;
}

export interface ItemWork {
  item: string;
  /** Over all visits. 0 where none was measured. */
  seconds: number;
  longestPause: number;
  /** Reloading the page starts no new one. */
  visits: number;
  usedTool: boolean;
  /** A visit to it was opened. Without that, the log shows answers and not the time between them. */
  opened: boolean;
  /** Places in the log: of the first action on the item itself, of the first that is an answer by name, and of leaving it. */
  firstWork?: number;
  firstAnswer?: number;
  firstLeft?: number;
  lastLeft?: number;
  /** A mark or a choice shows an answer: `earned` beyond doubt, while a mark of 0 may be that of a blank. */
  marked?: "earned" | "zero";
  /** The student said that they were skipping it. */
  saidSkip: boolean;
}

export interface Work {
  /** In order of first visit. */
  items: ItemWork[];
  /** The visit that the log ends in, unless it was left. Without `opened`, the student may have moved on unseen. */
  current?: { item: string; seconds: number; opened: boolean };
  /** From the start to the last event. Absent where the log has no times. */
  elapsed?: number;
  /** From the start: the student's own limit, with any extra time, and the breaks that they have had. */
  secondsAllowed?: number;
  timeAllowance: number;
  /** The items of a fixed form, where the attempt lists them. */
  form?: string[];
  /** The bounds of an adaptive test's length. */
  adaptive?: { minItems?: number; maxItems?: number; stopsEarly: boolean };
  finished: boolean;
}

/**
 * Summarises an attempt for `scheduleFlags`.
 *
 * @param rules The `pace` of the bundle's manifest, where the test has a model.
 * @example
 * const works = attempts.map((attempt) => summariseWork(attempt, bundle?.manifest.pace));
 */
export function summariseWork(given: Attempt, rules: ReadingRules = NO_RULES): Work {
  const attempt = withoutIgnored(given, rules.ignored);
  const { timeAllowance = 1, timeLimit, adaptive, marks, choices, finished = false } = attempt;
  const { items, current, elapsed, breaks } = followVisits(attempt, traitsReader(rules));
  const form = attempt.items && givenItems(attempt.items).ids;
  for (const own of items) {
    const mark = ownValue(marks, own.item);
    if ((mark ?? 0) > 0 || ownValue(choices, own.item) !== undefined) own.marked = "earned";
    else if (mark !== undefined) own.marked = "zero";
  }
  return {
    // A page of directions is no item.
    items: form ? items.filter(({ item }) => form.has(item)) : items,
    current: current && (form?.has(current.item) ?? true) ? current : undefined,
    elapsed,
    secondsAllowed: timeLimit === undefined ? undefined : 60 * timeLimit * timeAllowance + breaks,
    timeAllowance,
    form: form && !adaptive ? [...form] : undefined,
    adaptive: adaptive && {
      minItems: adaptive.minItems,
      maxItems: form ? Math.min(form.size, adaptive.maxItems ?? form.size) : adaptive.maxItems,
      stopsEarly: adaptive.targetSe !== undefined || adaptive.maxItems === undefined,
    },
    finished,
  };
}

/** A shorter gap between blocks is a turn of the page, with the clock running. */
const LEAST_BREAK_SECONDS = 300;

function followVisits(
  { events, startTime }: Attempt,
  traitsOf: (action: string) => ActionTraits,
): Pick<Work, "items" | "current" | "elapsed"> & { breaks: number } {
  const byId = new Map<string, ItemWork>();
  let own: ItemWork | undefined;
  let visitSeconds = 0;
  let visitOpened = false;
  let closed = true;
  let clock = startTime ?? Number.NaN;
  let start = clock;
  let breaks = 0;
  for (let k = 0; k < events.length; k++) {
    const { item, action, time = Number.NaN, block } = events[k];
    const { kind, opensVisit, closesVisit, answers, skips } = traitsOf(action);
    const gap = time > clock ? secondsBetween(clock, time) : 0;
    const isNewBlock = k > 0 && block !== events[k - 1].block;
    const interval = isNewBlock ? 0 : gap;
    if (isNewBlock && gap >= LEAST_BREAK_SECONDS) breaks += gap;
    if (!Number.isNaN(time)) clock = time;
    if (Number.isNaN(start)) start = time;
    if (own && opensVisit && !closed) {
      spend(own, interval);
      visitSeconds += interval;
    }
    if (!own || item !== own.item) {
      if (own) leave(own, k);
      own = byId.get(item);
      if (!own) {
        own = unworked(item);
        byId.set(item, own);
      }
      own.visits++;
      visitSeconds = 0;
      visitOpened = false;
    }
    if (opensVisit) visitOpened = own.opened = true;
    else {
      spend(own, interval);
      visitSeconds += interval;
    }
    closed = closesVisit;
    if (kind === "tool") own.usedTool = true;
    if (answers) own.firstAnswer ??= k;
    if (skips) own.saidSkip = true;
    else if (kind === "item" && !opensVisit && !closesVisit) own.firstWork ??= k;
  }
  if (own && closed) leave(own, events.length);
  return {
    items: [...byId.values()],
    breaks,
    current: own && !closed ? { item: own.item, seconds: visitSeconds, opened: visitOpened } : undefined,
    elapsed: Number.isNaN(start) ? undefined : Math.max(0, secondsBetween(start, clock)),
  };
}

function leave(work: ItemWork, place: number): void {
  work.firstLeft ??= place;
  work.lastLeft = place;
}

function spend(work: ItemWork, seconds: number): void {
  work.seconds += seconds;
  if (seconds > work.longestPause) work.longestPause = seconds;
}

/** Every field is set, so that all have one shape, which engines read fastest. */
const unworked = (item: string): ItemWork => ({
  item,
  seconds: 0,
  longestPause: 0,
  visits: 0,
  usedTool: false,
  opened: false,
  saidSkip: false,
  firstWork: undefined,
  firstAnswer: undefined,
  firstLeft: undefined,
  lastLeft: undefined,
  marked: undefined,
});

const NO_RULES: ReadingRules = {};
/** Typed answers make actions without end. */
const MOST_REMEMBERED = 20_000;
const remembered = new WeakMap<ReadingRules, Map<string, ActionTraits>>();

/** Reading an action's name costs far more than all else that is done with its event. */
function traitsReader(rules: ReadingRules): (action: string) => ActionTraits {
  const known = remembered.get(rules) ?? new Map<string, ActionTraits>();
  remembered.set(rules, known);
  return (action) => {
    let traits = known.get(action);
    if (!traits) {
      if (known.size >= MOST_REMEMBERED) known.clear();
      traits = actionTraits(action, rules.actionKinds, rules.visitEdges);
      known.set(action, traits);
    }
    return traits;
  };
}
