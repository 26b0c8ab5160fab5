/**
 * What the API costs its store, on simulated data. The app runs in this process on a store in memory, which counts bytes
 * and can add a delay to every call.
 */
import { randomUUID } from "node:crypto";
import { range } from "d3-array";
import { createApp } from "../functions/app.ts";
import type { JobRun } from "../functions/jobs/runner.ts";
import { performStep } from "../functions/jobs/steps.ts";
import { cohortId } from "../functions/records/ids.ts";
import { findSheet } from "../functions/records/sheet-record.ts";
import { saveSheet } from "../functions/records/sheets.ts";
import { tenantOf } from "../functions/records/tenant.ts";
import { runInline } from "../functions/workers/pool.ts";
import { type Client, createClient } from "../sdk/client/index.ts";
import { keySegment } from "../store/object-store.ts";
import { memoryStore } from "../test/support/memory-store.ts";
import { simulate } from "../training/simulate/simulate.ts";
import { train } from "../training/train.ts";
import { printRow, timed } from "./table.ts";

const quick = process.argv.includes("--quick");
const SHEETS = quick ? 500 : 10_000;
const JOBS = quick ? 50 : 1000;
const CLASS_SIZE = 30;
const DELAY_MS = 50;
const test = "mock";

const store = memoryStore();
const runs: JobRun[] = [];
const key = randomUUID();
const host = serverOn(store);

await longAttempt();
await marksAtOnce();
await erasureAmongMany();

function serverOn(store: ReturnType<typeof memoryStore>): Client {
  const jobs = { hasGpu: false, start: async (run: JobRun) => void runs.push(run) };
  const app = createApp({ store, secret: randomUUID(), apiKeys: [{ tenant: "bench", key }], jobs, sideThreads: false });
  return createClient({ url: "http://127.0.0.1", token: key, fetch: app.request });
}

async function withDelay(work: () => Promise<unknown>): Promise<string> {
  Object.assign(store, { delayMs: DELAY_MS, calls: [] });
  const { seconds } = await timed(work);
  store.delayMs = 0;
  return `${seconds.toFixed(2)} s, ${store.calls.length} store calls`;
}

async function longAttempt(): Promise<void> {
  const events = simulate({ students: 30, items: 30 })
    .attempts.flatMap(({ events }) => events)
    .slice(0, 5000)
    .map((event, seq) => ({ ...event, seq, time: 1.8e12 + 700 * seq }));
  const { id } = await host.startAttempt({ test, student: "long" });
  const stream = randomUUID();
  store.bytesWritten = 0;
  for (const first of range(0, events.length, 4))
    await host.appendEvents(id, { stream, events: events.slice(first, first + 4) });
  const written = `${(store.bytesWritten / 1e6).toFixed(1)} MB`;
  printRow(`Bytes written for an attempt of ${events.length} events, four to a batch`, written, "", "<= 15 MB");
}

async function marksAtOnce(): Promise<void> {
  const forms: Record<string, (student: number) => string[]> = {
    "one form": () => range(30).map((item) => `Q${item}`),
    "a new form each": (student) => range(15).map((item) => `Q${student}-${item}`),
  };
  for (const [name, itemsOf] of Object.entries(forms)) {
    const tickets = await Promise.all(range(300).map((n) => host.startAttempt({ test: name, student: `s${n}` })));
    const send = ({ id }: { id: string }, n: number): Promise<void> =>
      host.updateAttempt(id, { marks: Object.fromEntries(itemsOf(n).map((item) => [item, 1])) });
    const cost = await withDelay(() => Promise.all(tickets.map(send)));
    printRow(`300 students' first marks at once, ${name}, at ${DELAY_MS} ms a store call`, cost, "", "< 3 s");
  }
}

function marksOf(cohort: number): string {
  const rows = range(CLASS_SIZE).map((n) => `c${cohort}-s${n},${n % 2},${(n >> 1) % 2},${(n >> 2) % 2}`);
  return ["student,Q1,Q2,Q3", ...rows].join("\n");
}

async function erasureAmongMany(): Promise<void> {
  const tenant = tenantOf(store, "bench");
  const cohortAt = (n: number): string => cohortId(test, `c${n}`);
  // One sheet is analysed. The others are copies under other students' ids, stored and indexed as any upload is.
  const { id } = await host.uploadSheet(cohortAt(0), marksOf(0));
  const first = JSON.stringify(await findSheet(tenant, { cohort: cohortAt(0), id }));
  for (const n of range(1, SHEETS)) {
    const copy = { ...JSON.parse(first.replaceAll("c0-s", `c${n}-s`)), id: keySegment(`${n}`) };
    await saveSheet(tenant, cohortAt(n), copy, runInline, {});
  }
  const { attempts } = simulate({ students: 100, items: 3 });
  await host.publishModel(test, await train(attempts.map((attempt) => ({ ...attempt, events: [] }))));
  for (const n of range(JOBS)) {
    await host.submitJob({ test, outcomes: { name: "marks.csv", content: marksOf(n) } });
    const run = runs.pop() as JobRun;
    const { shards = [] } = await performStep(store, { ...run, step: "split" });
    for (const shard of shards) await performStep(store, { ...run, step: "score", shard });
    await performStep(store, { ...run, step: "merge" });
  }
  const student = "c7-s3";
  for (const attempt of ["1", "2", "3"]) await host.startAttempt({ test, student, attempt });
  // A server that has cached nothing.
  const other = serverOn({ ...store });
  let held = "";
  const cost = await withDelay(async () => {
    const { attempts, sheets, jobs } = await other.eraseStudent(student);
    held = `${attempts} attempts, ${sheets} sheet and ${jobs} job`;
  });
  const among = `${SHEETS.toLocaleString("en")} sheets and ${JOBS.toLocaleString("en")} finished jobs`;
  printRow(`Erasing a student with ${held} among ${among}, at ${DELAY_MS} ms a store call`, cost, "", "< 3 s");
}
