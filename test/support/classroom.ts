/** Students part of the way through a test, as a teacher would find them. */
import { randomUUID } from "node:crypto";
import { mock } from "node:test";

/** Sends an API in this process an attempt whose last event was `quiet` seconds ago. `names` go to `startAttempt`. Returns its id. */
export async function sit(host, { student, events, marks, choices, finished, quiet = 0 }, names) {
  const sentAt = Date.now();
  const end = (events.at(-1)?.time ?? 0) + quiet;
  // The server puts no event before the attempt's start, so its clock is turned back for that.
  mock.timers.enable({ apis: ["Date"], now: Math.floor(sentAt - 1000 * (end - (events[0]?.time ?? 0))) });
  const { id } = await host.startAttempt({ student, ...names }).finally(() => mock.timers.reset());
  const timed = events.map((event, seq) => ({ ...event, seq, time: sentAt - 1000 * (end - event.time) }));
  if (events.length > 0) await host.appendEvents(id, { stream: randomUUID(), sentAt, events: timed });
  if (marks) await host.updateAttempt(id, { marks, choices });
  if (finished) await host.finishAttempt(id);
  return id;
}

/** A simulated attempt as it stood once so many items were done and the next was open. */
export function partWay({ student, events, marks, choices = {} }, done) {
  const items = [...new Set(events.map(({ item }) => item))];
  if (done >= items.length) return { student, events, marks, choices, finished: true };
  const own = (byItem) =>
    Object.fromEntries(Object.entries(byItem).filter(([id]) => items.slice(0, done).includes(id)));
  const opened = events.findIndex(({ item }) => item === items[done]);
  return { student, events: events.slice(0, opened + 1), marks: own(marks), choices: own(choices) };
}
