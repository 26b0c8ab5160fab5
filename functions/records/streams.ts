/**
 * The SDK's events are kept by stream, one for each page load, and numbered within it. Merging is then a set union, so
 * batches may repeat, overlap and come in any order. The log is the streams interleaved by time.
 */
import type { ActionEvent } from "../../core/attempt.ts";
import type { EventBatch } from "../../protocol/attempts.ts";

/** `stream` is an index into the attempt's streams, and `time` is in milliseconds on that stream's clock. */
export type StoredEvent = [
  stream: number,
  seq: number,
  time: number,
  item: string,
  action: string,
  itemType?: string | null,
  block?: string,
];

type SeqRange = [first: number, last: number];

export interface Stream {
  id: string;
  /**
   * The server's clock less the stream's, in milliseconds. A batch's delay on its way can only add to what it shows, so
   * the least that any batch has shown is kept, as in NTP's clock filter (RFC 5905, section 10).
   */
  skew: number;
  /** The numbers that are stored, ascending. There is one range unless a batch is still on its way. */
  seqs: SeqRange[];
}

/** Clocks that seem to differ by less than this are taken to be one, since a request may be that long on its way. */
const SAME_CLOCK_MS = 30_000;
/** How late a stream's every batch may have been. */
const LONGEST_DELAY_MS = 300_000;
/** A smaller fall in the skew is the network's jitter, and not worth a write. */
const JITTER_MS = 5000;
/** A batch sent later than this after its last event may come from another page load, on a clock that has been reset. */
const PROMPT_MS = 120_000;

/** Gives `streams` itself where the batch tells nothing new. `now` is the server's clock. */
export function mergeBatch(
  streams: Stream[],
  { stream: id, events, sentAt }: EventBatch,
  now: number,
): { streams: Stream[]; added: StoredEvent[] } {
  const known = streams.find((stream) => stream.id === id);
  const index = known ? streams.indexOf(known) : streams.length;
  const seen = new Set<number>();
  const added = events
    .filter(({ seq }) => !holds(known?.seqs ?? [], seq) && !seen.has(seq) && seen.add(seq))
    .map((event): StoredEvent => {
      const { seq, time, item, action, itemType, block } = event;
      if (block) return [index, seq, time, item, action, itemType ?? null, block];
      return itemType ? [index, seq, time, item, action, itemType] : [index, seq, time, item, action];
    });
  const shown = sentAt === undefined ? 0 : Math.round(now - sentAt);
  const isPrompt = sentAt !== undefined && events.some(({ time }) => sentAt - time < PROMPT_MS);
  const skew = !known || (isPrompt && shown < known.skew - JITTER_MS) ? shown : known.skew;
  if (added.length === 0 && (!known || skew === known.skew)) return { streams, added };
  const seqs = withSeqs(known?.seqs ?? [], [...seen]);
  return { streams: streams.toSpliced(index, 1, { id, skew, seqs }), added };
}

const holds = (ranges: SeqRange[], seq: number): boolean => ranges.some(([first, last]) => first <= seq && seq <= last);

export function withSeqs(ranges: SeqRange[], seqs: number[]): SeqRange[] {
  const joined: SeqRange[] = [];
  for (const [first, last] of ranges.concat(seqs.map((seq): SeqRange => [seq, seq])).sort((a, b) => a[0] - b[0])) {
    const previous = joined.at(-1);
    if (previous?.[1] === first - 1) previous[1] = last;
    else joined.push([first, last]);
  }
  return joined;
}

export const countEvents = (streams: Stream[]): number =>
  streams.flatMap(({ seqs }) => seqs).reduce((count, [first, last]) => count + last - first + 1, 0);

/** In order, with times in seconds since 1970. Within a stream `seq` decides, whatever its times say. */
export function interleave(streams: Stream[], stored: StoredEvent[]): ActionEvent[] {
  // This runs on every event at every estimate, and destructuring one as a list would make an object for each of its fields.
  const byStream = streams.map((): StoredEvent[] => []);
  for (const event of stored) byStream[event[0]].push(event);
  const timelines = streams.map(({ id, skew }, index) => {
    const events = byStream[index].sort((a, b) => a[1] - b[1]);
    const start = events.at(0)?.[2] ?? 0;
    return { id, skew, events, start, end: Math.max(start, events.at(-1)?.[2] ?? 0) };
  });
  const log: (ActionEvent & { time: number })[] = [];
  for (const { shift, events } of onServerClock(timelines).sort((a, b) => (a.id < b.id ? -1 : 1))) {
    let time = Number.NEGATIVE_INFINITY;
    for (const { 2: milliseconds, 3: item, 4: action, 5: itemType, 6: block } of events) {
      time = Math.max(time, (milliseconds + shift) / 1000);
      const event = itemType ? { item, action, time, itemType } : { item, action, time };
      log.push(block ? { ...event, block } : event);
    }
  }
  return streams.length > 1 ? log.sort((a, b) => a.time - b.time) : log;
}

/** When a stream's first and last events happened, on its own clock. */
interface Span {
  skew: number;
  start: number;
  end: number;
}

type Shifted<T> = T & { shift: number };

/** Gives each stream the milliseconds to add to its times. Streams on one clock share a shift, so gaps stay exact. */
function onServerClock<T extends Span>(spans: T[]): Shifted<T>[] {
  const placed: Shifted<T>[] = [];
  const clocks = new Set<number>();
  // Least skew first, so that a late stream meets the clock that it belongs to.
  for (const span of spans.toSorted((a, b) => a.skew - b.skew)) {
    const nearest = [...clocks].reverse();
    const shift =
      [...nearest, 0].find((clock) => Math.abs(clock - span.skew) < SAME_CLOCK_MS) ??
      nearest.find((clock) => wasLate(span, clock, placed)) ??
      span.skew;
    clocks.add(shift);
    placed.push({ ...span, shift });
  }
  return placed;
}

/** A stream whose every batch was late looks like a slow clock. It is taken as late where it then fills a gap. */
function wasLate({ skew, start, end }: Span, clock: number, others: Shifted<Span>[]): boolean {
  const overlapsAt = (shift: number): boolean =>
    others.some((other) => start + shift < other.end + other.shift && other.start + other.shift < end + shift);
  if (skew - clock > LONGEST_DELAY_MS || overlapsAt(clock)) return false;
  return overlapsAt(skew) || others.some((other) => other.end + other.shift <= start + clock);
}
