import { randomUUID } from "node:crypto";
import { existsSync, globSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { applyRetention } from "../../../functions/retention.ts";
import { openBundle } from "../../../runtime/bundle-folder.ts";
import { folderStore } from "../../../store/folder.ts";
import { interceptStore, KEYS, SECRET, startServer, testApi } from "../../support/api.ts";
import { freePort } from "../../support/ports.ts";
import { scratchFolder } from "../../support/scratch.ts";

const scratch = scratchFolder();
const store = folderStore(scratch.path("store"));
const names = { test: "mock-secret", cohort: "class-secret", student: "student-secret" };
const nothing = { stream: "a", events: [] };
const headers = { Authorization: `Bearer ${KEYS.north}` };
const never = new Promise(() => {});
afterEach(() => vi.useRealTimers());

describe("readiness", () => {
  test("fails on a store that reads but cannot write, while health holds, and a flood costs one write", async () => {
    let writes = 0;
    const full = interceptStore(store, (method, _, proceed) => {
      if (method !== "put") return proceed();
      writes++;
      return Promise.reject(Object.assign(new Error("No space"), { syscall: "write" }));
    });
    const { app } = testApi(full);
    const answers = await Promise.all(Array.from({ length: 50 }, () => app.request("/v1/ready")));
    expect([new Set(answers.map(({ status }) => status)), writes]).toEqual([new Set([503]), 1]);
    expect((await app.request("/v1/health")).status).toBe(200);
    expect((await testApi(store).app.request("/v1/ready")).status).toBe(200);
  });

  test("fails on a store that never answers", async () => {
    vi.useFakeTimers({ toFake: ["setTimeout"] });
    const answer = testApi(interceptStore(store, () => never)).app.request("/v1/ready");
    await vi.advanceTimersByTimeAsync(3100);
    expect((await answer).status).toBe(503);
  });
});

describe("the deadline", () => {
  test("answers a stalled request with a 503, and the same student's next one succeeds", async () => {
    const { id } = await testApi(store).host.startAttempt(names);
    let isStalled = true;
    const stalling = interceptStore(store, (_method, _, proceed) => (isStalled ? never : proceed()));
    const { app, log } = testApi(stalling, { requestSeconds: 0.2 });
    const body = JSON.stringify(nothing);
    const append = () => app.request(`/v1/attempts/${id}/events`, { method: "POST", headers, body });
    const answer = await append();
    expect([answer.status, answer.headers.get("Retry-After"), log[0].status]).toEqual([503, "1", 503]);
    isStalled = false;
    await expect.poll(async () => (await append()).status, { timeout: 20_000 }).toBe(200);
  });

  test("does not count the time that a body takes to arrive", async () => {
    const { app } = testApi(store);
    vi.useFakeTimers({ toFake: ["setTimeout"] });
    const { readable: body, writable } = new TransformStream();
    const path = `/v1/models/${"0".repeat(32)}/parts/0`;
    const answer = app.request(path, { method: "PUT", headers, body, duplex: "half" });
    await vi.advanceTimersByTimeAsync(60_000);
    vi.useRealTimers();
    await new Blob(["part"]).stream().pipeTo(writable);
    expect((await answer).status).toBe(204);
  });
});

test("a secret is replaced in three steps, and servers one step apart accept each other's tokens", async () => {
  const next = randomUUID();
  const steps = [[SECRET], [SECRET, next], [next, SECRET], [next]].map(([secret, ...acceptedSecrets]) =>
    testApi(store, { secret, acceptedSecrets }),
  );
  const accepted = [];
  for (const issuer of steps) {
    const { id, token } = await issuer.host.startAttempt(names);
    const tries = await Promise.allSettled(steps.map(({ as }) => as(token).appendEvents(id, nothing)));
    accepted.push(tries.map(({ reason }) => reason?.status ?? 200));
  }
  expect(accepted).toEqual([
    [200, 200, 200, 401],
    [200, 200, 200, 401],
    [401, 200, 200, 200],
    [401, 200, 200, 200],
  ]);
});

test("a removed tenant's tokens, upload links and LTI logins are refused", async () => {
  const jobs = { hasGpu: false, async start() {} };
  const { host, app } = testApi(store, { jobs });
  await host.publishModel(names.test, await openBundle("test/fixtures/version-1/bundle"));
  const [student, teacher] = [await host.startAttempt(names), await host.openCohort({ ...names, student: undefined })];
  const body = JSON.stringify({ test: names.test, logs: ["logs.csv"] });
  const { uploads } = await (await app.request("/v1/jobs", { method: "POST", headers, body })).json();
  const after = testApi(store, { jobs, apiKeys: [{ tenant: "south", key: KEYS.south }] });
  await expect(after.as(student.token).appendEvents(student.id, nothing)).rejects.toMatchObject({ status: 401 });
  await expect(after.as(teacher.token).readCohort(teacher.id)).rejects.toMatchObject({ status: 401 });
  expect((await after.app.request(uploads[0].url, { method: "PUT", body: "a" })).status).toBe(404);
  expect(await (await after.app.request("/v1/lti/north/login")).text()).toContain("no such tenant");
});

describe("retention in a folder", () => {
  const KINDS = ["attempts", "sheets", "jobs", "model-parts", "models", "erased", "students"];
  async function folderAged(days) {
    const folder = scratch.path(randomUUID());
    const then = new Date(Date.now() - days * 86_400_000);
    for (const kind of KINDS) {
      await folderStore(folder).put(`${kind}/north/a`, "{}");
      utimesSync(join(folder, kind, "north/a"), then, then);
    }
    return folder;
  }
  const gone = (folder) => KINDS.filter((kind) => !existsSync(join(folder, kind, "north/a")));

  test.each([
    [0.5, []],
    [29, ["model-parts"]],
    [31, ["jobs", "model-parts"]],
    [101, ["attempts", "sheets", "jobs", "model-parts"]],
  ])("of 100 days, after %d days, has deleted %j", async (age, expected) => {
    const folder = await folderAged(age);
    await applyRetention(folder, 100);
    expect(gone(folder)).toEqual(expected);
  });

  test("leaves no hash of an expired sheet's names, and erasure still finds a sheet that changes have kept", async () => {
    const folder = scratch.path(randomUUID());
    const { host } = testApi(folderStore(folder));
    const { id: cohort } = await host.openCohort({ test: "mock", cohort: "11A" });
    const { id } = await host.uploadSheet(cohort, "Student,Q1,Q2\ns1,0,1\ns2,1,1\ns3,1,0\ns4,0,0\ns5,1,1\ns6,0,1");
    let passed = 0;
    const pass = async (days) => {
      for (const name of globSync("sheet*/**/*", { cwd: folder })) {
        const then = new Date(statSync(join(folder, name)).mtimeMs - days * 86_400_000);
        utimesSync(join(folder, name), then, then);
      }
      vi.useRealTimers();
      await applyRetention(folder, 100);
      passed += days;
      vi.setSystemTime(Date.now() + passed * 86_400_000);
    };
    await pass(90);
    await host.reviseSheet(cohort, id, { title: "Mock" });
    for (const student of ["s1", "s2"]) {
      await pass(90);
      expect(await host.eraseStudent(student)).toMatchObject({ sheets: 1 });
    }
    await pass(131);
    expect(globSync("sheet*/*", { cwd: folder })).toEqual([]);
  });

  test("by default takes nothing on upgrading, and counts from then", async () => {
    const folder = await folderAged(1000);
    await applyRetention(folder);
    expect(gone(folder)).toEqual([]);
    vi.setSystemTime(Date.now() + 401 * 86_400_000);
    await applyRetention(folder);
    expect(gone(folder)).toEqual(["attempts", "sheets", "jobs", "model-parts"]);
  });

  test("is applied by the server, whose metrics cover requests, the store and scoring, and name nobody", async () => {
    const [folder, port] = [await folderAged(11), await freePort()];
    const server = await startServer(["--data", folder, "--retention-days", "10", "--metrics-port", `${port}`]);
    onTestFinished(() => server.stop("SIGKILL"));
    await expect.poll(() => globSync("{attempts,sheets}/north/a", { cwd: folder }), { timeout: 20_000 }).toEqual([]);

    await server.host.publishModel(names.test, await openBundle("test/fixtures/version-1/bundle"));
    const { id } = await server.host.startAttempt(names);
    await server.host.readEstimate(id);
    const metrics = await (await fetch(`http://127.0.0.1:${port}/metrics`)).text();
    expect(metrics).toMatch(/^workings_request_duration\w*_count\{route="readEstimate",status="200".* 1$/m);
    expect(metrics).toMatch(/^workings_store_duration\w*_count\{operation="putIf",outcome="ok"/m);
    expect(metrics).toMatch(/^workings_scoring_duration\w*_count\{route="readEstimate",outcome="ok".* 1$/m);
    expect(metrics).not.toMatch(/secret|north|[0-9a-f]{24}/);
    expect(await server.stop()).toBe(0);
  });
});
