/** What each call costs the store, counted in calls and bytes. bench/api-storage.ts has the times. */
import { range } from "d3-array";
import { afterEach, describe, expect, test, vi } from "vitest";
import { appendStatements } from "../../../functions/records/attempts.ts";
import { erasedAmong } from "../../../functions/records/erased.ts";
import { tenantOf } from "../../../functions/records/tenant.ts";
import { voidStatements } from "../../../functions/records/voided.ts";
import { LIMITS } from "../../../protocol/limits.ts";
import { keySegment } from "../../../store/object-store.ts";
import { KEYS, testApi, textOf } from "../../support/api.ts";
import { memoryStore } from "../../support/memory-store.ts";

afterEach(() => void vi.useRealTimers());

function fresh() {
  const store = memoryStore();
  const costOf = async (work) => {
    Object.assign(store, { calls: [], bytesRead: 0, bytesWritten: 0 });
    await work();
    return { calls: store.calls.map(([method]) => method), read: store.bytesRead, written: store.bytesWritten };
  };
  // Another server, with no cache.
  const cold = () => testApi({ ...store }).host;
  return { store, costOf, cold, tenant: tenantOf(store, "north"), ...testApi(store) };
}

const names = { test: "mock", cohort: "11A" };
const batchOf = (from, count) => ({
  stream: "page",
  events: range(from, from + count).map((seq) => ({
    seq,
    time: 1.8e12 + seq,
    item: `Q${seq % 30}`,
    action: `choose:${seq}`,
  })),
});
const statementOf = (n) => ({ id: `s${n}`, time: 1.8e9 + n, item: `Q${n % 30}`, actions: [`choose:${n}`] });
const sheetOf = (students) =>
  ["Student,Q1,Q2", "Max,2,3", ...students.map((id, n) => `${id},${n % 3},${n % 4}`)].join("\n");

describe("a long attempt", () => {
  test("writes bytes in proportion to its length, and reads back whole after every batch is sent again", async () => {
    const { host, costOf, cold } = fresh();
    const { id } = await host.startAttempt({ ...names, student: "long" });
    const send = (from, to) =>
      costOf(async () => {
        for (const first of range(from, to, 4)) await host.appendEvents(id, batchOf(first, 4));
      });
    const first = await send(0, 2500);
    const second = await send(2500, 5000);
    expect(first.written + second.written).toBeLessThan(15e6);
    expect(second.written / first.written).toBeLessThan(1.1);
    expect(second.calls.length / 625).toBeLessThan(2.1);
    expect(await cold().appendEvents(id, batchOf(0, 2000))).toMatchObject({ added: 0, eventCount: 5000 });
    const { events } = await cold().readAttempt(id);
    expect(events.map(({ action }) => action)).toEqual(range(5000).map((seq) => `choose:${seq}`));
    expect((await cold().readCohort((await host.openCohort(names)).id))[0].eventCount).toBe(5000);
  });

  test("of statements takes new ones without reading the old, and counts a repeat once", async () => {
    const { host, store, tenant, costOf, cold } = fresh();
    const { id } = await host.startAttempt({ ...names, student: "long" });
    for (const first of range(0, 2000, 250))
      await appendStatements(tenant, id, range(first, first + 250).map(statementOf));
    const other = tenantOf({ ...store }, "north");
    await appendStatements(other, id, [statementOf(2000)]);
    expect((await costOf(() => appendStatements(other, id, [statementOf(2001)]))).calls).toEqual(["get", "putIf"]);
    expect((await costOf(() => appendStatements(other, id, [statementOf(7)]))).written).toBe(0);
    await voidStatements(tenant, ["s7"]);
    expect((await cold().readAttempt(id)).eventCount).toBe(2001);
    expect((await cold().readCohort((await host.openCohort(names)).id))[0].eventCount).toBe(2001);
  });

  test("keeps its chunks as fresh as its record, and is gone, never partial, once retention takes one", async () => {
    vi.useFakeTimers({ toFake: ["Date"] });
    const { host, store, cold } = fresh();
    const { id } = await host.startAttempt({ ...names, student: "long" });
    for (const first of [0, 1000]) await host.appendEvents(id, batchOf(first, 1000));
    const chunk = [...store.objects.keys()].find((key) => key.includes("/chunks/"));
    const { etag } = await store.head(chunk);
    vi.advanceTimersByTime(24 * 3600_000);
    await host.updateAttempt(id, { marks: { Q1: 1 } });
    expect((await store.head(chunk)).etag).not.toBe(etag);
    vi.advanceTimersByTime(400 * 24 * 3600_000);
    await store.erase(chunk);
    await expect(cold().readAttempt(id)).rejects.toMatchObject({ code: "not-found" });
    await host.startAttempt({ ...names, student: "long" });
    expect((await host.readAttempt(id)).eventCount).toBe(0);
  });
});

test("marks that come at once to many servers wait for nobody, and every new item is exported", async () => {
  const { host, store, cold } = fresh();
  const tickets = await Promise.all(range(60).map((n) => host.startAttempt({ ...names, student: `s${n}` })));
  const servers = tickets.map(cold);
  Object.assign(store, { delayMs: 20, calls: [] });
  await Promise.all(tickets.map(({ id }, n) => servers[n].updateAttempt(id, { marks: { [`Q${n}`]: 1 } })));
  // Two of each eight are for checks, and go side by side with the rest.
  expect(store.calls.length).toBeLessThanOrEqual(8 * 60);
  store.delayMs = 0;
  expect((await textOf(host.exportTable("outcomes", names))).split("\n")[0].match(/Q\d+/g)).toHaveLength(60);
  const marks = Object.fromEntries(range(LIMITS.columnsPerTest).map((n) => [`extra${n}`, 1]));
  await expect(host.updateAttempt(tickets[0].id, { marks })).rejects.toMatchObject({ code: "too-large" });
});

test("statements are stored past a test's limit on columns, and an export never lacks one silently", async () => {
  const { host, tenant } = fresh();
  const send = async (student, items) => {
    const { id } = await host.startAttempt({ test: "default", student });
    await appendStatements(
      tenant,
      id,
      items.map((item, n) => ({ id: `${n}`, item, actions: [], mark: 1 })),
    );
    return Object.keys((await host.readAttempt(id)).marks);
  };
  const outcomes = () => textOf(host.exportTable("outcomes", { test: "default" }));
  expect(
    await send(
      "a",
      range(5100).map((n) => `item${n}`),
    ),
  ).toHaveLength(5100);
  expect((await outcomes()).match(/^a,,item\d+,1,/gm)).toHaveLength(5100);
  expect(
    await send(
      "b",
      range(800).map((n) => `${n}${"学".repeat(500)}`),
    ),
  ).toHaveLength(800);
  expect((await outcomes()).match(/^b,,\d+学+,1,/gm)).toHaveLength(800);
  const { id } = await host.startAttempt({ test: "default", student: "c", items: ["of-a-form"] });
  await host.updateAttempt(id, { marks: { "of-a-form": 1 } });
  expect(await outcomes()).toMatch(/^c,,of-a-form,1,/m);
});

test("a page is told to send soon only while somebody watches, which any server can tell", async () => {
  const { app, host, as, cold } = fresh();
  const start = (student, more) => host.startAttempt({ ...names, student, ...more });
  const waitOf = async ({ id, token }) => (await as(token).appendEvents(id, batchOf(0, 1))).sendAfterSeconds;
  const student = await start("a");
  expect(await waitOf(student)).toBe(45);
  expect(await waitOf(await start("b", { grants: ["estimates"] }))).toBe(2);
  const alone = await start("c", { cohort: "11B" });
  const headers = { Authorization: `Bearer ${KEYS.north}`, "If-None-Match": '"held"' };
  await app.request(`/v1/attempts/${alone.id}/estimate`, { headers });
  expect([await waitOf(alone), await waitOf(student)]).toEqual([2, 45]);
  await host.readCohort((await host.openCohort(names)).id);
  const waitElsewhere = async () => (await cold().appendEvents(student.id, batchOf(0, 1))).sendAfterSeconds;
  expect(await waitElsewhere()).toBe(2);
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 121_000 });
  expect(await waitElsewhere()).toBe(45);
});

test("a refresh reads no voided statement again until more are voided, and then only a few", async () => {
  const { host, store, tenant, costOf } = fresh();
  const { id } = await host.startAttempt({ ...names, student: "a" });
  await appendStatements(tenant, id, range(200).map(statementOf));
  const ids = range(20_000).map((n) => `s${n + 199}`);
  await store.put("voided/north/statements", JSON.stringify({ version: 1, ids }));
  const cohort = await host.openCohort(names);
  expect((await host.readCohort(cohort.id))[0].eventCount).toBe(199);
  expect((await costOf(() => host.readCohort(cohort.id))).read).toBe(0);
  await voidStatements(tenant, ["s0"]);
  expect((await costOf(() => host.readCohort(cohort.id))).read).toBeLessThan(40_000);
  expect((await host.readCohort(cohort.id))[0].eventCount).toBe(198);
});

test("an upload takes a few listings however many students version 1 erased, and they stay erased", async () => {
  const { host, store, tenant, costOf } = fresh();
  for (const n of range(5000)) await store.put(`erased/north/${keySegment(`gone${n}`)}`, '{"version":1,"erased":true}');
  const students = ["gone1", "gone4999", "s1", "s2", "s3"];
  expect(await erasedAmong(tenant, students)).toEqual(new Set(["gone1", "gone4999"]));
  const { id } = await host.openCohort(names);
  expect((await host.uploadSheet(id, sheetOf(students))).students).toBe(3);
  const { calls } = await costOf(() => host.uploadSheet(id, sheetOf(students), { name: "again" }));
  expect(calls.filter((method) => method === "list")).toHaveLength(3);
  expect(await erasedAmong(tenant, students)).toEqual(new Set(["gone1", "gone4999"]));
});

test("an erasure costs the same among many sheets as among few", async () => {
  const { host, costOf } = fresh();
  const upload = async (n) =>
    host.uploadSheet(
      (await host.openCohort({ ...names, cohort: `c${n}` })).id,
      sheetOf(range(4).map((row) => `s${n}-${row}`)),
    );
  await upload(0);
  await host.eraseStudent("s0-0");
  const few = await costOf(() => host.eraseStudent("s0-1"));
  for (const n of range(1, 30)) await upload(n);
  const many = await costOf(async () => expect((await host.eraseStudent("s7-1")).sheets).toBe(1));
  // Each may read a shard or two of the erased.
  expect(Math.abs(many.calls.length - few.calls.length)).toBeLessThan(5);
});
