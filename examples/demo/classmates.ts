/** Simulated students who sit the demo test in real time, through the API like anyone else. They have sat it once before. */
import { setTimeout as sleep } from "node:timers/promises";
import type { LabelledAttempt } from "workings";
import type { Client, StartAttemptRequest, StreamEvent } from "workings/sdk/client";
import { simulateTest, type TestOptions } from "workings/training";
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
  /** When it began. */
  minutesAgo: number;
}

const SEND_EVERY_MS = 3000;
/** In SDs of ability. */
const GROWTH = 0.9;
const EARLIER = { cohort: "demo-first-try", attempt: "First try" };
const EARLIER_MINUTES_AGO = 60 * 24 * 70;

/** A student who gives the teacher something to look at. */
interface Part {
  before?: TestOptions;
  now?: TestOptions;
  /** They get no further than their nth question, and have been on it for so many minutes. */
  stops?: { question: number; minutes: number };
}

/**
 * By place in the class: one who has come on a long way but is stuck, one who closes the tab, and one who rushes. The
 * server counts idle time by its own clock, so the second is flagged only after some minutes.
 */
const PARTS: Record<number, Part> = {
  0: {
    before: { abilityShift: -2, guessers: 0 },
    now: { abilityShift: 3, guessers: 0 },
    stops: { question: 10, minutes: 9 },
  },
  6: { stops: { question: 5, minutes: 0 } },
  9: { now: { abilityShift: -2, timeFactor: 0.05, speedSpread: 0 }, stops: { question: 8, minutes: 0 } },
};

export function createClassmates(client: Client, note: (line: string) => void): Classmates {
  const stopping = new AbortController();
  let sittings: Promise<void>[] | undefined;
  const report = (error: Error): void => {
    if (!stopping.signal.aborted) note(`A simulated student stopped: ${error.message}`);
  };

  async function sitTwice(index: number): Promise<void> {
    const { before, now, stops } = PARTS[index] ?? {};
    const simulated = (options: TestOptions): LabelledAttempt =>
      simulateTest({ ...DEMO_SIMULATION, seed: SEEDS.classmates, ...options }).student(index).attempt;
    const attempt = simulated({ abilityShift: GROWTH / 2, sitting: 2, ...now });
    const request = { ...DEMO_SITTING, student: classmateId(index), timeAllowance: attempt.timeAllowance };
    const run = (sitting: Sitting): Promise<string> => sit(client, sitting, stopping.signal);
    const earlier = simulated({ abilityShift: -GROWTH / 2, ...before });
    await client.finishAttempt(
      await run({ attempt: earlier, request: { ...request, ...EARLIER }, minutesAgo: EARLIER_MINUTES_AGO }),
    );
    if (stops) await run({ request, ...cutShort(attempt, stops) });
    // They came in at different times, so some are finishing while others have just begun.
    else await client.finishAttempt(await run({ attempt, request, minutesAgo: 1 + (index % 4) }));
  }

  return {
    start() {
      sittings ??= CLASSMATES.map((_, index) => sitTwice(index).catch(report));
    },
    async stop() {
      stopping.abort();
      await Promise.all(sittings ?? []);
    },
  };
}

function cutShort(attempt: LabelledAttempt, stops: Required<Part>["stops"]): Omit<Sitting, "request"> {
  const [last] = attempt.events
    .filter(({ action }) => action === "enter")
    .slice(0, stops.question)
    .reverse();
  const time = (last.time ?? 0) + 60 * stops.minutes;
  const events = [...attempt.events.slice(0, attempt.events.indexOf(last) + 1), { ...last, action: "scroll", time }];
  return { attempt: { ...attempt, events }, minutesAgo: (time - (events[0].time ?? 0)) / 60 };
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
    if (due.length > 0) await client.appendEvents(id, { stream: "simulated", events: due, sentAt: now });
    if (finished.length > 0) await client.updateAttempt(id, { marks: Object.fromEntries(finished) });
    if (waiting.length === 0) return id;
    await sleep(SEND_EVERY_MS, undefined, { signal: AbortSignal.any([signal]) });
  }
}
