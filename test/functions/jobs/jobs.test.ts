import { describe, expect, test } from "vitest";
import { csvText } from "../../../formats/table/write.ts";
import { LIMITS } from "../../../protocol/limits.ts";
import { createClient } from "../../../sdk/client/index.ts";
import { marksSheetRows } from "../../../training/simulate/index.ts";
import { KEYS } from "../../support/api.ts";
import { memoryStore } from "../../support/memory-store.ts";
import { attempts, beforeWrite, jobServers, logs, performRun, simulation, students, without } from "./support.ts";

const server = jobServers();

test("a job scores every student, reports bad rows, and keeps no upload", async () => {
  const { host, submit, work, scored, table, holding } = await server();
  const { job } = await submit({
    logs: [{ name: "../ü.csv", content: `${logs[0].content}s0001,Q1,type,soon,typed\n` }],
  });
  await work();
  const done = await host.readJob(job);
  expect(done).toMatchObject({ state: "done", model: simulation.bundle.id, progress: { done: 1, total: 1 } });
  expect(done.result).toMatchObject({ attempts: 12, rejectedRows: 1 });
  expect(await table(done.result.rejected)).toMatchObject([
    { file: "../ü.csv", reason: expect.stringMatching(/time/) },
  ]);
  expect(await scored(job)).toEqual(students);
  expect(await holding("s0002,Q1,enter")).toEqual([]);
});

test("a job distrusts the items that its test's bank had edited when it was created, and names them", async () => {
  const { host, submit, work, table } = await server();
  await host.updateItems("mock", [{ item: "Q3", version: "2" }]);
  const { job } = await submit();
  await host.updateItems("mock", [{ item: "Q1", version: "2" }]);
  await work();
  const { result } = await host.readJob(job);
  expect([result.changedItems, (await table(result.estimates))[0].changed]).toEqual([["Q3"], "Q3"]);
});

test("a job whose model has been withdrawn does not start", async () => {
  const { host, create } = await server();
  const { job } = await create(undefined, logs[0].content);
  await host.rollBackModel("mock");
  await expect(host.resumeJob(job)).rejects.toThrow("withdrawn");
});

test("a job whose model is withdrawn as it runs gives no results", async () => {
  const { host, submit, work } = await server();
  const { job } = await submit();
  await host.rollBackModel("mock");
  await work();
  const { state, reason, result } = await host.readJob(job);
  expect([state, reason.code, result]).toEqual(["failed", "job-model-withdrawn", undefined]);
});

test("a teacher's sheet is scored without logs", async () => {
  const { submit, work, scored } = await server();
  const content = csvText([...marksSheetRows({ ...simulation, attempts })]);
  const { job } = await submit({ logs: undefined, marks: { name: "marks.csv", content } });
  await work();
  expect(await scored(job)).toEqual(students);
});

test("a file that cannot be read fails the job with its cause, and can be replaced", async () => {
  const { app, host, submit, work, scored } = await server();
  const { job } = await submit({ logs: [{ name: "logs.csv", content: "colour,shape\nred,round\n" }] });
  await work();
  const { state, error, reason, uploads } = await host.readJob(job);
  expect([state, reason.code]).toEqual(["failed", "missing-column"]);
  expect(error).toMatch(/^logs\.csv.*use the field reading\.columns\.student/);
  expect((await app.request(uploads[0].url, { method: "PUT", body: logs[0].content })).status).toBe(204);
  await host.resumeJob(job);
  expect((await app.request(uploads[0].url, { method: "PUT", body: "" })).status).toBe(409);
  await work();
  expect(await scored(job)).toEqual(students);
});

test("a link does one thing to one file", async () => {
  const { app, host, submit, work } = await server();
  const { job } = await submit();
  const { uploads } = await host.cancelJob(job);
  await host.resumeJob(job);
  await work();
  const { url } = (await host.readJob(job)).result.estimates;
  expect((await app.request(url, { method: "PUT", body: "x" })).status).toBe(403);
  expect((await app.request(uploads[0].url)).status).toBe(403);
  expect((await app.request(`${url.slice(0, -4)}AAAA`)).status).toBe(403);
});

test("a job is seen by its tenant and by the cohort that made it, and nobody else", async () => {
  const { host, as, submit } = await server();
  const teacher = async (cohort, grants = ["jobs"]) =>
    as((await host.openCohort({ test: "mock", cohort, grants })).token);
  const [maker, other] = [await teacher("a"), await teacher("b")];
  const [first, second] = [await submit(), await maker.submitJob({ logs })];
  const listed = async (client) => (await client.listJobs()).map(({ job }) => job);
  expect(await listed(host)).toEqual([second.job, first.job]);
  expect(await listed(maker)).toEqual([second.job]);
  for (const stranger of [other, as(KEYS.south)]) {
    expect(await listed(stranger)).toEqual([]);
    for (const call of ["readJob", "cancelJob", "resumeJob", "deleteJob"]) {
      await expect(stranger[call](second.job)).rejects.toMatchObject({ status: 404 });
    }
  }
  await expect(maker.submitJob({ test: "another", logs })).rejects.toMatchObject({ status: 403 });
  await expect((await teacher("c", [])).submitJob({ logs })).rejects.toMatchObject({ status: 403 });
});

test("a job that cannot run is refused at once", async () => {
  const { submit } = await server();
  await expect(submit({ test: "unpublished" })).rejects.toThrow(/No model/);
  await expect(submit({ gpu: true })).rejects.toThrow(/no GPU/);
  await expect(submit({ logs: undefined })).rejects.toThrow(/logs, marks or outcomes/);
});

describe("just before each of a job's writes", () => {
  /** Rows, plan, check, estimates, their summary, rejected rows and results. */
  const WRITES = 7;

  async function atEachWrite(interrupt, check) {
    let nth = 0;
    for (;;) {
      const running = await server();
      const { job } = await running.submit();
      const [run] = running.runs;
      const interrupted = beforeWrite(running.store, ++nth, () => interrupt({ ...running, run }, job));
      await running.work(interrupted.store);
      if (interrupted.writes < nth) break;
      await check({ ...running, writes: interrupted.writes }, job);
    }
    expect(nth).toBeGreaterThan(WRITES);
  }

  test("an erasure leaves nothing of the student, and everyone else's estimates", () =>
    atEachWrite(
      ({ host }) => host.eraseStudent("s0003"),
      async ({ scored, holding }, job) => {
        expect(await holding("s0003")).toEqual([]);
        expect(await scored(job)).toEqual(without("s0003"));
      },
    ));

  test("an erasure of someone who is not in the job costs it nothing", () =>
    atEachWrite(
      ({ host }) => host.eraseStudent("another-student"),
      async ({ scored, writes }, job) => expect([await scored(job), writes]).toEqual([students, WRITES]),
    ));

  test("a second server that is told to start the job, and gets further, does no harm", () =>
    atEachWrite(
      ({ host, store, run }, job) => host.resumeJob(job).then(() => performRun(store, run)),
      async ({ scored, store }, job) => {
        expect(await scored(job)).toEqual(students);
        const plans = (await Array.fromAsync(store.list("jobs/"))).filter(({ key }) => key.endsWith("plan.json"));
        expect(plans).toHaveLength(1);
      },
    ));

  test("a cancel holds until the job is resumed", () =>
    atEachWrite(
      ({ host }, job) => host.cancelJob(job),
      async ({ host, work, scored }, job) => {
        expect((await host.readJob(job)).state).toBe("cancelled");
        await host.resumeJob(job);
        await work();
        expect(await scored(job)).toEqual(students);
      },
    ));

  test("an erasure and then a cancel leave nothing of the student", () =>
    atEachWrite(
      ({ host }, job) => host.eraseStudent("s0003").then(() => host.cancelJob(job)),
      async ({ holding }) => expect(await holding("s0003")).toEqual([]),
    ));

  test("a delete leaves nothing of the job", () =>
    atEachWrite(
      ({ host }, job) => host.deleteJob(job),
      async ({ store }) => expect(await Array.fromAsync(store.list("jobs/"))).toEqual([]),
    ));
});

test("the client gets new links where its own have expired", async () => {
  const { app, work, scored } = await server();
  const expired = new Set();
  const fetch = async (url, init) => {
    if (init.method === "PUT" && expired.size === 0) expired.add(url);
    if (expired.has(url)) return new Response("Request has expired", { status: 403 });
    const response = await app.request(url, init);
    if (init.method !== "GET") return response;
    // Links that are signed within one second are alike.
    return new Response((await response.text()).replaceAll("?ticket", "?renewed=1&ticket"));
  };
  const client = createClient({ url: "http://127.0.0.1", token: KEYS.north, fetch });
  const { job } = await client.submitJob({ test: "mock", logs });
  await work();
  expect([expired.size, await scored(job)]).toEqual([1, students]);
});

test("a list of jobs that each wait for a hundred files fits an answer", async () => {
  const presignUpload = async (key) => `https://bucket.example.org/${key}?${"x".repeat(1800)}`;
  const { host, create } = await server({ store: { ...memoryStore(), presignUpload } });
  for (let job = 0; job < 30; job++) await create({ logs: Array(100).fill("logs.csv") });
  const jobs = await host.listJobs();
  expect(jobs).toHaveLength(30);
  expect(JSON.stringify(jobs).length).toBeLessThan(LIMITS.answerBytes);
});
