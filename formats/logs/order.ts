/**
 * Puts one attempt's events in the order that they happened. Every rule looks at that attempt alone, so a shard of a
 * file gives the same attempts as the whole.
 */
import { type ActionEvent, secondsBetween } from "../../core/attempt.ts";
import type { LoggedEvent } from "./attempt-index.ts";
import type { ReadDiagnostics } from "./diagnostics.ts";
import { orderTies, withoutDuplicates } from "./ties.ts";
import { isCalendarTime } from "./times.ts";

const timeOf = (event: LoggedEvent): number => event.time || 0;
const byOrder = (a: LoggedEvent, b: LoggedEvent): number => (a.order ?? 0) - (b.order ?? 0);
const isTimed = (event: LoggedEvent): boolean => event.time !== undefined;
const hasExtra = (event: LoggedEvent): boolean =>
  event.order !== undefined || event.monthFirst !== undefined || event.offItem === true;

/** Most attempts need nothing done, which one pass shows: their times are seconds, and each is later than the last. */
function isPlainlyInOrder(events: readonly LoggedEvent[]): boolean {
  let latest = Number.NEGATIVE_INFINITY;
  for (let index = 0; index < events.length; index++) {
    const { time = Number.NaN } = events[index];
    if (!(time > latest) || hasExtra(events[index])) return false;
    latest = time;
  }
  return !isCalendarTime(latest);
}

/** Dates are counted from the attempt's start. `startTime` is given where the clock started before the first event on a question. */
export function putInOrder(
  logged: LoggedEvent[],
  diagnostics: ReadDiagnostics,
): { events: ActionEvent[]; startTime?: number } {
  if (isPlainlyInOrder(logged)) return { events: logged };
  const hasExtras = logged.some(hasExtra);
  if (hasExtras) resolveDayMonthOrder(logged);
  const ordered = logged.some(isTimed) ? byTime(logged, diagnostics) : byNumber(logged);
  const origin = ordered.find(isTimed)?.time ?? 0;
  if (isCalendarTime(origin)) {
    for (const event of ordered) if (isTimed(event)) event.time = secondsBetween(origin, timeOf(event));
  }
  if (!hasExtras) return { events: ordered };
  const events = ordered.filter((event) => !event.offItem).map(({ order, monthFirst, offItem, ...event }) => event);
  return { events, startTime: ordered[0]?.offItem ? ordered[0].time : undefined };
}

/** 01/02 is read day first or month first, whichever makes the attempt shorter. It matters only across midnight. */
export function resolveDayMonthOrder(events: LoggedEvent[]): void {
  const dated = events.filter((event) => event.monthFirst !== undefined);
  const span = (reading: "time" | "monthFirst"): number => {
    const times = Float64Array.from(dated, (event) => event[reading] ?? 0).sort();
    const length = times[times.length - 1] - times[0];
    return Number.isNaN(length) ? Number.POSITIVE_INFINITY : length;
  };
  const monthFirst = dated.length > 0 && span("monthFirst") < span("time");
  for (const event of dated) {
    if (Number.isNaN(event.time) || (monthFirst && !Number.isNaN(event.monthFirst))) event.time = event.monthFirst;
  }
}

/** Running numbers that start again on each item order each item alone. */
function byNumber(events: LoggedEvent[]): LoggedEvent[] {
  return hasOwnNumbers(events) ? events.sort(byOrder) : withinItemsByNumber(events);
}

function byTime(logged: LoggedEvent[], diagnostics: ReadDiagnostics): LoggedEvent[] {
  const timed = logged.every(isTimed) ? logged : logged.filter(isTimed);
  const numbered = timed[0].order !== undefined;
  if (isMonotonic(FORWARD, timed) || joinItemClocks(timed, diagnostics)) {
    const events = withoutDuplicates(logged, diagnostics);
    if (timed !== logged) fillTimes(events, diagnostics);
    return numbered ? withinItemsByNumber(events) : events;
  }
  if (isMonotonic(BACKWARD, timed)) return byTime(logged.toReversed(), diagnostics);
  diagnostics.tally("attempts-reordered", {});
  const events = withoutDuplicates(sortedByTime(timed), diagnostics);
  orderTies(events, timed);
  const ordered = numbered ? withinItemsByNumber(events) : events;
  return timed === logged ? ordered : [...ordered, ...unplaced(logged, diagnostics)];
}

const FORWARD = 1;
const BACKWARD = -1;

function isMonotonic(direction: number, events: readonly LoggedEvent[]): boolean {
  for (let index = 1; index < events.length; index++) {
    if (direction * (timeOf(events[index]) - timeOf(events[index - 1])) < 0) return false;
  }
  return true;
}

let sortedTimes = new Float64Array(1024);
let taken = new Int32Array(sortedTimes.length);

/** Stable. The times are sorted alone and each event then finds its place, in a fraction of the time that a comparer takes. */
function sortedByTime(events: readonly LoggedEvent[]): LoggedEvent[] {
  const { length } = events;
  if (sortedTimes.length < length) {
    sortedTimes = new Float64Array(2 * length);
    taken = new Int32Array(2 * length);
  }
  const times = sortedTimes.subarray(0, length);
  for (let index = 0; index < length; index++) times[index] = timeOf(events[index]);
  times.sort();
  taken.fill(0, 0, length);
  const sorted = events.slice();
  for (const event of events) {
    const time = timeOf(event);
    let first = 0;
    for (let span = length; span > 1; span -= span >> 1)
      first += (span >> 1) * Number(times[first + (span >> 1) - 1] < time);
    sorted[first + taken[first]++] = event;
  }
  return sorted;
}

/** Where each item's rows stand together and its clock starts at 0, lays the items end to end. */
function joinItemClocks(events: LoggedEvent[], diagnostics: ReadDiagnostics): boolean {
  const restarts = (index: number): boolean => index === 0 || events[index].item !== events[index - 1].item;
  const fits = events.every(({ time = 0 }, index) =>
    restarts(index) ? time === 0 : time >= timeOf(events[index - 1]),
  );
  if (!fits) return false;
  let offset = 0;
  for (const [index, event] of events.entries()) {
    if (index > 0 && restarts(index)) offset = timeOf(events[index - 1]);
    event.time = Math.round((timeOf(event) + offset) * 1e6) / 1e6;
  }
  diagnostics.tally("attempts-with-item-clocks", {});
  return true;
}

/** Running numbers are trusted over clocks, which jitter: an item's events swap places, and the times stay put. */
function withinItemsByNumber(events: LoggedEvent[]): LoggedEvent[] {
  const result = [...events];
  for (const places of Map.groupBy(events.keys(), (index) => events[index].item).values()) {
    const own = places.map((place) => events[place]);
    if (!hasOwnNumbers(own)) continue;
    const times = own.map((event) => event.time);
    for (const [rank, event] of own.sort(byOrder).entries()) {
      if (times[rank] !== undefined) event.time = times[rank];
      result[places[rank]] = event;
    }
  }
  return result;
}

const hasOwnNumbers = (events: readonly LoggedEvent[]): boolean =>
  events.every((event) => event.order !== undefined) &&
  new Set(events.map(({ order }) => order)).size === events.length;

const timedItems = (events: readonly LoggedEvent[]): Set<string> => new Set(events.filter(isTimed).map((e) => e.item));

/** An item that has no times at all is left without. */
function fillTimes(events: LoggedEvent[], diagnostics: ReadDiagnostics): void {
  const items = timedItems(events);
  let latest = events.find(isTimed)?.time;
  for (const event of events) {
    if (isTimed(event)) latest = event.time;
    else if (items.has(event.item)) {
      event.time = latest;
      diagnostics.tally("events-given-previous-time", {});
    }
  }
}

/** Among rows out of order, one with no time has no place. Items that have no times at all go last. */
function unplaced(events: readonly LoggedEvent[], diagnostics: ReadDiagnostics): LoggedEvent[] {
  const items = timedItems(events);
  const untimed = events.filter((event) => !isTimed(event));
  const kept = untimed.filter((event) => !items.has(event.item));
  diagnostics.tally("events-unplaced", {}, untimed.length - kept.length);
  return kept;
}
