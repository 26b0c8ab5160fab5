/**
 * Each feature through the client and HTTP, at a usual size and at ten times it, on simulated students. The server shares
 * this process and keeps its store in memory, so CPU time is the client's and the server's together. Store calls that are
 * under way at once make one round, and a round takes 20 to 50 ms on S3.
 */
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { serve } from "@hono/node-server";
import { range, shuffler } from "d3-array";
import { randomLcg } from "d3-random";
import type { ActionEvent } from "../core/attempt.ts";
import { createApp } from "../functions/app.ts";
import { runDueChecks } from "../functions/checks/triggers.ts";
import { type Client, createClient, type EventBatch } from "../sdk/client/index.ts";
import { memoryStore } from "../test/support/memory-store.ts";
import { simulate } from "../training/simulate/simulate.ts";
import { train } from "../training/train.ts";
import { printRow, timed } from "./table.ts";

const SCALES = process.argv.includes("--quick") ? [1] : [1, 10];
const ITEMS = 16;
const simulated = simulate({ students: 400, items: ITEMS, seed: 181 }).attempts;
const [first, second] = [
  await train(simulated.slice(0, 100), { threads: 1 }),
  await train(simulated.slice(0, 150).map((attempt) => ({ ...attempt, events: [] }))),
];
const costs = new Map<string, string[]>();
const peakMemory = (): string => `${Math.round(process.resourceUsage().maxRSS / 1024)} MB`;
const peaks = [peakMemory()];
for (const scale of SCALES) peaks.push(await measure(scale).then(peakMemory));
for (const [feature, sizes] of costs) printRow(`API: ${feature}`, sizes.join("; "));
printRow("API: peak memory with the store, once the models are trained; after each size", peaks.join("; "));

async function measure(scale: number): Promise<void> {
  const random = randomLcg(scale);
  const store = Object.assign(memoryStore(), { inRounds: true });
  const token = randomUUID();
  const apiKeys = [{ tenant: "school", key: token }];
  const app = createApp({ store, secret: randomUUID(), apiKeys, sideThreads: false, checks: "scheduled" });
  // For what is not timed.
  const direct = createClient({ url: "http://127.0.0.1", token, fetch: app.request });
  const server = serve({ fetch: app.fetch, hostname: "127.0.0.1", port: 0 });
  await once(server, "listening");
  const host = createClient({ url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, token });
  /** `#` in `feature` stands for the size. */
  const report = async <T>(feature: string, size: number, work: () => Promise<T>): Promise<T> => {
    Object.assign(store, { calls: [], rounds: 0 });
    const { result, cpuSeconds } = await timed(work);
    const name = feature.replace("#", SCALES.map((each) => (each * size).toLocaleString("en")).join("; "));
    const cost = `${Math.round(1000 * cpuSeconds)} CPU ms, ${store.calls.length} calls in ${store.rounds} rounds`;
    costs.set(name, [...(costs.get(name) ?? []), cost]);
    return result;
  };
  const sit = async (n: number, where: { test: string; cohort?: string; student?: string }): Promise<string> => {
    const { events, marks } = simulated[150 + (n % 250)];
    const { id } = await direct.startAttempt({ student: `élève ${n}`, ...where });
    await direct.appendEvents(id, asBatch(events, randomUUID()));
    await direct.updateAttempt(id, { marks });
    return id;
  };
  const each = <T>(size: number, work: (n: number) => Promise<T>): Promise<T[]> =>
    Promise.all(range(size * scale).map(work));
  const readFeed = async (cursor?: string): Promise<string> => {
    const page = await host.readFeed(cursor);
    return page.more ? readFeed(page.cursor) : page.cursor;
  };

  const maths = { bank: "maths" };
  await direct.publishModel(maths, first);
  await direct.putTest({ test: "mock", ...maths });
  await each(10, (n) => direct.putTest({ test: `quiz ${n}`, ...maths }));
  const inClass = await each(30, (n) => sit(n, { test: "mock", cohort: "lecture" }));
  const others = await each(160, (n) => sit(1000 + n, { test: "mock", cohort: `set ${n >> 4}` }));
  const quizzes = await each(10, (n) => sit(n, { test: `quiz ${n}`, student: "keen" }));
  const { id: cohort } = await host.openCohort({ test: "mock", cohort: "lecture" });

  await report("the first view of a class of #, with strategies and flags", 30, () => host.readCohort(cohort));
  await direct.appendEvents(inClass[0], asBatch([{ item: "Q1", action: "enter", time: 9000 }], "later"));
  await report("a refresh of that class, with one attempt changed", 30, () => host.readCohort(cohort));
  await report("that class's work on one item", 30, () => host.readCohortItem(cohort, "Q3"));
  const { id: long } = await direct.startAttempt({ test: "long", student: "thorough" });
  await direct.publishModel("long", first);
  for (const n of range(scale)) {
    const events = simulated[n].events.map((event) => ({ ...event, time: (event.time ?? 0) + 4000 * n }));
    await direct.appendEvents(long, asBatch(events, `${n}`));
  }
  await report("ability from a log of # visits to items", ITEMS, () => host.readEstimate(long));
  await report("its timeline", ITEMS, () => host.readTimeline(long));
  await report("listing # cohorts", 10, () => host.listCohorts("mock"));
  await report("listing # tests", 10, () => host.listTests());
  await report("growth over # attempts", 10, () => host.readHistory({ student: "keen" }));
  await report("a scheduled check of # marked attempts", 200, () => runDueChecks(store));
  await direct.updateAttempt(others[0], { marks: { Q1: 0 } });
  await report("the next, after one more mark", 200, () => runDueChecks(store));
  const start = await readFeed();
  const all = shuffler(random)([...inClass, ...others, ...quizzes]);
  await report("finishing # attempts, ten at a time", 200, async () => {
    for (const n of range(0, all.length, 10)) await Promise.all(all.slice(n, n + 10).map(host.finishAttempt));
  });
  const cursor = await report("the feed of those", 200, () => readFeed(start));
  await report("their export for retraining", 200, () => Array.fromAsync(host.exportAttempts(maths)));
  await report("their logs as CSV", 200, () => Array.fromAsync(host.exportTable("logs", maths)));
  await host.publishModel(maths, second);
  await report("rescoring them, to the end of the feed", 200, () => host.rescore(maths).then(() => readFeed(cursor)));

  const sheet = marksSheet(150 * scale, random);
  const { layout } = await report("a preview of a sheet of # students", 150, () => host.previewSheet(cohort, sheet));
  const { id } = await report("its upload and analysis", 150, () => host.uploadSheet(cohort, sheet));
  await report("a correction of its layout", 150, () => host.uploadSheet(cohort, sheet, { replaces: id, layout }));
  await report("its report", 150, () => host.readSheetReport(cohort, id));
  await report("erasing a student from it", 150, () => host.eraseStudent("00007"));
  await report("erasing a student with # attempts", 10, () => host.eraseStudent("keen"));

  const bank = range(500 * scale).map((n) => {
    return { item: `algèbre/${n}`, topic: `T${n % 7}`, parameters: { a: 0.5 + 2 * random(), b: [6 * random() - 3] } };
  });
  const imported = await train([], { bank });
  await report("putting a bank of # items, with its model", 500, async () => {
    await host.putBank("placement", bank);
    await host.publishModel("placement", imported);
  });
  await host.putTest({ test: "placement", adaptive: { maxItems: 20 } });
  const takers = await each(20, (n) => direct.startAttempt({ test: "placement", student: `s${n}` }));
  await report("the first `next` from that bank", 500, () => host.readEstimate(takers[0].id));
  await adaptiveStep(direct, takers, random);
  await report("an adaptive step, with its mark", 500, () => adaptiveStep(host, takers.slice(0, 1), random));
  // Over HTTP they would arrive one by one.
  await report("that step by # students at once", 20, () => adaptiveStep(direct, takers, random));
  server.close();
}

function asBatch(events: ActionEvent[], stream: string): EventBatch {
  return { stream, events: events.map((event, seq) => ({ ...event, seq, time: 1.8e12 + 1000 * (event.time ?? 0) })) };
}

async function adaptiveStep(client: Client, takers: { id: string }[], random: () => number): Promise<void> {
  const step = async ({ id }: { id: string }): Promise<void> => {
    const { next } = await client.readEstimate(id);
    await client.updateAttempt(id, { marks: { [next?.item as string]: Math.round(random()) } });
  };
  await Promise.all(takers.map(step));
}

/** With a title, semicolons, parts of questions, gaps and a total. */
function marksSheet(students: number, random: () => number): string {
  const questions = range(40).map((n) => `${1 + (n >> 1)}${"ab"[n % 2]}`);
  const rows = range(students).map((n) => {
    const ability = random();
    const marks = questions.map((_, k) => range(1 + (k % 4)).filter(() => random() < ability).length);
    const total = marks.reduce((sum, mark) => sum + mark);
    return [`${n}`.padStart(5, "0"), `11${n % 6}`, ...marks.map((mark) => mark || (random() < 0.1 ? "" : 0)), total];
  });
  return [["Spring mock"], ["ID", "Class", ...questions, "Total"], ...rows].map((row) => row.join(";")).join("\r\n");
}
