/** Simulated students who sit the demo test in real time, through the API like anyone else. They have sat it once before. */
import { setTimeout as sleep } from "node:timers/promises";
import type { LabelledAttempt } from "workings";
import type { Client, StartAttemptRequest, StreamEvent } from "workings/sdk/client";
import { simulate } from "workings/training";
import { DEMO_SIMULATION, DEMO_SITTING, SEEDS } from "./items.ts";
import { CLASSMATES, classmateId } from "./roster.ts";

export interface Classmates {
  /** They begin when a teacher first looks, so that the class is under way. Later calls do nothing. */
  start(): void;
  stop(): Promise<void>;
}

interface Sitting {
  attempt: LabelledAttempt;
  request: StartAttemptRequest;
  minutesAgo: number;
}

const SEND_EVERY_MS = 3000;
/** In SDs of ability. */
const GROWTH = 0.9;
const EARLIER = { cohort: "demo-first-try", attempt: "First try" };
const EARLIER_MINUTES_AGO = 60 * 24 * 70;
/** The first student closes the tab half way, long enough ago for a teacher to be told. */
const WALKS_AWAY = { minutesAgo: 12, share: 0.5 };

export function createClassmates(client: Client, note: (line: string) => void): Classmates {
  const stopping = new AbortController();
  let sittings: Promise<void>[] | undefined;
  const report = (error: Error): void => {
    if (!stopping.signal.aborted) note(`A simulated student stopped: ${error.message}`);
  };
  const cohort = { ...DEMO_SIMULATION, students: CLASSMATES.length, seed: SEEDS.classmates, guessers: 0.2 };

  async function sitTwice(before: LabelledAttempt, now: LabelledAttempt, index: number): Promise<void> {
    const request = { ...DEMO_SITTING, student: classmateId(index), timeAllowance: now.timeAllowance };
    const earlier = { attempt: before, request: { ...request, ...EARLIER }, minutesAgo: EARLIER_MINUTES_AGO };
    await client.finishAttempt(await sit(client, earlier, stopping.signal));
    if (index === 0) {
      const end = now.events.findIndex(
        ({ action }, at) => action === "leave" && at > WALKS_AWAY.share * now.events.length,
      );
      const attempt = { ...now, events: now.events.slice(0, end + 1) };
      await sit(client, { attempt, request, minutesAgo: WALKS_AWAY.minutesAgo }, stopping.signal);
      return;
    }
    // They came in at different times, so some are finishing while others have just begun.
    await client.finishAttempt(
      await sit(client, { attempt: now, request, minutesAgo: 1 + (index % 4) }, stopping.signal),
    );
  }

  return {
    start() {
      if (sittings) return;
      const before = simulate({ ...cohort, abilityShift: -GROWTH / 2 }).attempts;
      const now = simulate({ ...cohort, abilityShift: GROWTH / 2, sitting: 2 }).attempts;
      sittings = now.map((attempt, index) => sitTwice(before[index], attempt, index).catch(report));
    },
    async stop() {
      stopping.abort();
      await Promise.all(sittings ?? []);
    },
  };
}

/** Sends each event, and each mark, once its time has come. Gives the attempt's id. */
async function sit(client: Client, { attempt, request, minutesAgo }: Sitting, signal: AbortSignal): Promise<string> {
  const { events, marks = {} } = attempt;
  const { id } = await client.startAttempt(request);
  const origin = Date.now() - 60_000 * minutesAgo - 1000 * (events[0].time ?? 0);
  const waiting: StreamEvent[] = events.map((event, seq) => ({
    ...event,
    seq,
    time: origin + 1000 * (event.time ?? 0),
  }));
  for (;;) {
    const now = Date.now();
    const due = waiting.splice(0, waiting.findLastIndex(({ time }) => time <= now) + 1);
    const finished = due.filter(({ action }) => action === "leave").map(({ item }) => [item, marks[item]]);
    if (due.length > 0) await client.appendEvents(id, { stream: "simulated", events: due });
    if (finished.length > 0) await client.updateAttempt(id, { marks: Object.fromEntries(finished) });
    if (waiting.length === 0) return id;
    await sleep(SEND_EVERY_MS, undefined, { signal: AbortSignal.any([signal]) });
  }
}
