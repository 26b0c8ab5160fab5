/** Completes the host's log of an attempt with the events that only this device knows of. */
import type { ActionEvent } from "../../core/attempt.ts";
import type { StreamEvent } from "../../protocol/attempts.ts";
import type { StoredBatch } from "../delivery/event-store.ts";

/** How many of a stream's first events are tried against the log, to find its clock. */
const PROBES = 3;

const nameOf = ({ item, action }: ActionEvent): string => JSON.stringify([item, action]);
const millisecondsOf = ({ time = 0 }: ActionEvent): number => Math.round(1000 * time);

/** Each event that `given` lacks goes in at its time. `given` keeps its order, and a log with no times is left alone. */
export function wholeLog(given: ActionEvent[], batches: Iterable<StoredBatch>): ActionEvent[] {
  if (given.some(({ time }) => typeof time !== "number")) return given;
  const times = new Map<string, number[]>();
  for (const event of given) listIn(times, nameOf(event)).push(millisecondsOf(event));
  const byStream = new Map<string, StreamEvent[]>();
  for (const { stream, events } of batches) listIn(byStream, stream).push(...events);
  const streams = [...byStream.values()].map((events) => events.sort((a, b) => a.seq - b.seq));
  const shifts = streams.map((events) => shiftOf(events, times));

  const missing = streams.flatMap((events, index) => {
    // A device's pages share its clock.
    const shift = shifts[index] ?? shifts.find((other) => other !== undefined) ?? 0;
    return events.flatMap(({ seq: _, time, ...event }) => {
      const held = times.get(nameOf(event)) ?? [];
      const place = held.indexOf(time + shift);
      if (place < 0) return { ...event, time: (time + shift) / 1000 };
      held.splice(place, 1);
      return [];
    });
  });
  missing.sort((a, b) => a.time - b.time);
  let next = 0;
  const log = given.flatMap((event) => {
    const from = next;
    while (next < missing.length && missing[next].time < (event.time ?? 0)) next++;
    return [...missing.slice(from, next), event];
  });
  return log.concat(missing.slice(next));
}

/**
 * The milliseconds by which the log's copy of a stream differs from it, since the server corrects a clock that is wrong.
 * Two events that agree to the millisecond prove a shift. Undefined where the log shows none of the stream.
 */
function shiftOf(events: StreamEvent[], times: Map<string, number[]>): number | undefined {
  const timesOf = (event: StreamEvent): number[] => times.get(nameOf(event)) ?? [];
  if (events.some((event) => timesOf(event).includes(event.time))) return 0;
  const seen = new Set<number>();
  for (const event of events.slice(0, PROBES)) {
    const shifts = new Set(timesOf(event).map((time) => time - event.time));
    for (const shift of shifts) if (seen.has(shift)) return shift;
    for (const shift of shifts) seen.add(shift);
  }
  return undefined;
}

function listIn<T>(lists: Map<string, T[]>, key: string): T[] {
  const list = lists.get(key) ?? [];
  lists.set(key, list);
  return list;
}
