/** What the users of a server do, each as a round that is repeated, and what must be true of it afterwards. */
import { deepStrictEqual, ok } from "node:assert";
import { setTimeout as sleep } from "node:timers/promises";
import { largestGap } from "../../bench/compare-devices.ts";
import type { Attempt } from "../../core/attempt.ts";
import type { Bundle } from "../../core/bundle.ts";
import type { Estimate } from "../../core/estimate.ts";
import type { Message } from "../../core/messages/index.ts";
import type { Scorer } from "../../core/scorer.ts";
import { logsCsv } from "../../formats/logs/write.ts";
import { ApiError, type Client, type FinishedAttempt } from "../../sdk/client/index.ts";
import { pick, type Random } from "./random.ts";

interface Gradebook {
  cursor?: string;
  rows: Map<string, FinishedAttempt>;
}

/** What the workloads share. */
export interface World {
  bundles: Bundle[];
  scorers: Map<string, Scorer>;
  /** Simulated work for any student to be given. */
  samples: Attempt[];
  /** Every id so far, the newest last. */
  students: string[];
  sitting: Set<string>;
  /** Those whose erasure has been asked for. By the end each has been acknowledged. */
  erased: Set<string>;
  gradebooks: Gradebook[];
  /** What has been acknowledged, and what else is worth reporting. */
  count(what: string, amount?: number): void;
}

/** Runs once the faults have stopped, and throws if what the round was told has not held. */
export type Check = (client: Client) => Promise<void>;
export type Workload = (client: Client, world: World, random: Random) => Promise<Check | undefined>;

export const TEST = "mock";
export const STUDENT_ID: RegExp = /pupil-\d{6}/g;
const COHORT = "11A";

function newStudent({ students }: World): string {
  students.push(`pupil-${String(students.length).padStart(6, "0")}`);
  return students[students.length - 1];
}

/** Those whom other work is most likely to be touching now, with some new ones. */
function someStudents(world: World, added: number): string[] {
  return [...world.students.slice(-12), ...Array.from({ length: added }, () => newStudent(world))];
}

const kept = ({ erased }: World, students: string[]): string[] => students.filter((id) => !erased.has(id)).sort();

export const sitAttempt: Workload = async (client, world, random) => {
  const student = newStudent(world);
  const sample = pick(random, world.samples);
  // Some attempts are long enough to outgrow one stored object.
  const repeats = random() < 0.2 ? 12 : 1;
  const events = Array.from({ length: repeats }, () => sample.events)
    .flat()
    .map(({ item, action }, seq) => ({ item, action, seq, time: 1.8e12 + 3000 * seq }));
  const marks = sample.marks ?? {};
  let id: string;
  world.sitting.add(student);
  try {
    ({ id } = await client.startAttempt({ test: TEST, cohort: COHORT, student }));
    const sendEvents = async (): Promise<void> => {
      for (let sent = 0; sent < events.length; ) {
        const end = sent + repeats * (1 + Math.floor(20 * random()));
        // Batches overlap, as they do after a page has been reloaded.
        await client.appendEvents(id, { stream: "page", events: events.slice(Math.max(0, sent - 2), end) });
        sent = end;
        await sleep(100 * random());
      }
    };
    const sendMarks = Object.entries(marks).map(([item, mark]) =>
      client.updateAttempt(id, { marks: { [item]: mark } }),
    );
    // It is finished while events are still on their way.
    const finish = sleep(300 * random()).then(() => client.finishAttempt(id));
    for (const sent of await Promise.allSettled([sendEvents(), ...sendMarks, finish]))
      if (sent.status === "rejected") throw sent.reason;
    await client.readEstimate(id);
  } catch (error) {
    if (world.erased.has(student) && error instanceof ApiError && [404, 410].includes(error.status)) return;
    throw error;
  } finally {
    world.sitting.delete(student);
  }
  world.count("attempts");
  world.count("events", events.length);
  return async (reader) => {
    if (world.erased.has(student)) return;
    const stored = await reader.readAttempt(id);
    const brief = ({ item, action }: { item: string; action: string }): string => `${item} ${action}`;
    deepStrictEqual(stored.events.map(brief), events.map(brief), `${student}'s events are not those acknowledged.`);
    deepStrictEqual(stored.marks, marks, `${student}'s marks are not those acknowledged.`);
    for (const book of world.gradebooks) {
      while (await readOn(reader, book));
      const row = book.rows.get(id);
      deepStrictEqual(
        [row?.eventCount, row?.marks],
        [events.length, marks],
        `A gradebook has missed ${student}'s work.`,
      );
    }
  };
};

/** Says whether there is more. */
async function readOn(client: Client, book: Gradebook): Promise<boolean> {
  const { attempts, cursor, more } = await client.readFeed(book.cursor);
  for (const attempt of attempts) book.rows.set(attempt.id, attempt);
  book.cursor = cursor;
  return more;
}

export const syncGradebooks: Workload = async (client, world, random) => {
  await Promise.all(world.gradebooks.map((book) => readOn(client, book)));
  world.count("pages of the feed", world.gradebooks.length);
  await sleep(1000 * random());
  return undefined;
};

/** Two mocks of one class, the second compared with the first. Each has a student who is not in the other. */
export const uploadSheets: Workload = async (client, world, random) => {
  const students = someStudents(world, 10);
  const { id: cohort } = await client.openCohort({ test: TEST, cohort: `class-${world.students.length}` });
  const upload = async (name: string, sitters: string[], earlier?: string): Promise<[string, string[]]> => {
    const marks = (): string => [2, 3, 1, 4].map((max) => Math.floor(random() * (max + 1))).join();
    const rows = sitters.map((student) => `${student},Name of ${student},${marks()}`);
    const text = ["Student,Name,Q1,Q2,Q3,Q4", "Max,,2,3,1,4", ...rows].join("\n");
    world.count("sheets");
    return [(await client.uploadSheet(cohort, text, { name, earlier })).id, sitters];
  };
  const first = await upload("november.csv", students.slice(0, -1));
  const sheets = new Map([first, await upload("march.csv", students.slice(1), first[0])]);
  await sleep(1000 * random());
  return async (reader) => {
    const listed = (await reader.listSheets(cohort)).map(({ id }) => id);
    deepStrictEqual(listed.sort(), [...sheets.keys()].sort(), "A class's sheets are not those acknowledged.");
    for (const [id, sitters] of sheets) {
      const found = (await reader.readSheet(cohort, id)).analysis.students.map(({ student }) => student);
      deepStrictEqual(found.sort(), kept(world, sitters), `Sheet ${id} has the wrong students.`);
    }
  };
};

export const runJob: Workload = async (client, world, random) => {
  const attempts = someStudents(world, 10).map((student) => ({ student, events: pick(random, world.samples).events }));
  const rejected = `${attempts[0].student},Q1,enter,soon\n`;
  const logs = [{ name: "logs.csv", content: [...logsCsv(attempts), rejected].join("") }];
  const { job, model } = await client.submitJob({ test: TEST, logs, format: "jsonl" });
  world.count("jobs");
  // A second start, which may reach the other server.
  await sleep(500 * random());
  await client.resumeJob(job);
  await sleep(3000 * random());
  return async (reader) => {
    const waiting = { intervalMs: 200, signal: AbortSignal.timeout(90_000) };
    let ended = await reader.waitForJob(job, waiting);
    if (ended.state === "failed") {
      ok(ended.error, `Job ${job} failed with no cause.`);
      world.count(`jobs resumed after "${ended.error}"`);
      await reader.resumeJob(job);
      ended = await reader.waitForJob(job, waiting);
    }
    ok(ended.result, `Job ${job} is ${ended.state}: ${ended.error}`);
    const lines = (await (await reader.downloadJobFile(ended.result.estimates)).text()).split("\n").filter(Boolean);
    const estimates = lines
      .map((line): Estimate => JSON.parse(line))
      .sort((a, b) => a.student.localeCompare(b.student));
    const left = attempts.filter(({ student }) => !world.erased.has(student));
    const ids = (of: { student: string }[]): string[] => of.map(({ student }) => student);
    deepStrictEqual(ids(estimates), ids(left), `Job ${job} scored the wrong students.`);
    // The students are a few samples repeated, so the job's own check, or the server's, sometimes names an item.
    const reasonFor = (id: string): Message | undefined =>
      estimates.find((estimate) => estimate.items?.[id]?.changed)?.items?.[id].thinReason;
    const changed = ended.result.changedItems.map((id) => ({ id, messages: [reasonFor(id) ?? []].flat() }));
    world.count("changed items in jobs", changed.length);
    const expected = (await world.scorers.get(model)?.score(left, { changed })) ?? [];
    const items = (of: Estimate[]): unknown[] => of.map((estimate) => estimate.items);
    ok(largestGap(items(estimates), items(expected)) < 1e-4, `Job ${job}'s estimates are not the library's.`);
  };
};

/** Changes the model of the test that is being sat, and gives a new test its first two. */
export const publishModels: Workload = async (client, world, random) => {
  const chosen = pick(random, world.bundles);
  const published = await client.publishModel(TEST, chosen);
  deepStrictEqual(published.current, chosen.id, "The model just published is not the current one.");
  const test = `test-${random()}`;
  for (const bundle of world.bundles) await client.publishModel(test, bundle);
  world.count("publications", 1 + world.bundles.length);
  await sleep(2000 * random());
  return async (reader) => {
    const { current, published: history } = await reader.listModels(test);
    const models = world.bundles.map((bundle) => bundle.id);
    const found = [current, history.map(({ model }) => model).sort()];
    deepStrictEqual(found, [models.at(-1), models.sort()], `${test}'s models are not those acknowledged.`);
  };
};

export const eraseStudent: Workload = async (client, world, random) => {
  await sleep(800 * random());
  // Some are in the middle of an attempt. The rest are likely to be in a sheet or a job that is under way.
  const student = pick(
    random,
    random() < 0.3 && world.sitting.size > 0 ? [...world.sitting] : world.students.slice(-30),
  );
  world.erased.add(student);
  await client.eraseStudent(student);
  world.count("erasures");
  return undefined;
};

/** A teacher watching the class, whom other people's work must never refuse. */
export const watchClass: Workload = async (client, _world, random) => {
  const { id } = await client.openCohort({ test: TEST, cohort: COHORT });
  const students = (await client.readCohort(id)).map(({ student }) => student);
  deepStrictEqual(students.length, new Set(students).size, "The class lists a student twice.");
  await sleep(4000 * random());
  return undefined;
};
