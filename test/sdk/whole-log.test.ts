import * as fc from "fast-check";
import { expect, test } from "vitest";
import { interleave, mergeBatch } from "../../functions/records/streams.ts";
import { wholeLog } from "../../sdk/on-device/whole-log.ts";

const step = fc.record({
  stream: fc.constantFrom("a", "b", "c"),
  item: fc.constantFrom("Q1", "Q2"),
  action: fc.constantFrom("type", "choose:A"),
  pause: fc.integer({ min: 1, max: 5000 }),
});

/** The server's log, once it has had each stream's first `count` events from a device whose clock is `skew` behind. */
function onServer(batches, count, skew) {
  let streams = [];
  const stored = batches.flatMap(({ stream, events }) => {
    const merged = mergeBatch(streams, { stream, events: events.slice(0, count), sentAt: 2e12 }, 2e12 + skew);
    ({ streams } = merged);
    return merged.added;
  });
  return interleave(streams, stored);
}

function batchesOf(steps) {
  let time = 1.8e12;
  const timed = steps.map(({ pause, ...event }) => {
    time += pause;
    return { ...event, time };
  });
  return [...Map.groupBy(timed, ({ stream }) => stream)].map(([stream, events]) => ({
    stream,
    events: events.map(({ item, action, time }, seq) => ({ item, action, time, seq })),
  }));
}

test("however much has been delivered, the device completes the log to what the server will hold", () => {
  fc.assert(
    fc.property(fc.array(step, { maxLength: 30 }), fc.nat(12), (steps, delivered) => {
      const batches = batchesOf(steps);
      expect(wholeLog(onServer(batches, delivered, 0), batches)).toEqual(onServer(batches, Infinity, 0));
    }),
  );
});

test("events are not doubled where the server has corrected the device's clock", () => {
  const steps = [..."aaaabbabbbcaa"].map((stream, at) => ({
    stream,
    item: "Q1",
    action: "type",
    pause: 300 + 37 * at * at,
  }));
  const batches = batchesOf(steps);
  for (const skew of [600_000, -3_600_000])
    expect(wholeLog(onServer(batches, 3, skew), batches)).toEqual(onServer(batches, Infinity, skew));
});
