import { max, range, rollup } from "d3-array";
import { afterEach, describe, expect, test, vi } from "vitest";
import { readAttempts } from "../../../formats/logs/read.ts";
import { readExposure } from "../../../functions/records/exposure.ts";
import { testId } from "../../../functions/records/ids.ts";
import { tenantOf } from "../../../functions/records/tenant.ts";
import { asBatch, KEYS, textOf } from "../../support/api.ts";
import { closeTo } from "./close-to.ts";
import { bundle, cohortOf, freshApi, sit, variant } from "./term-support.ts";

afterEach(() => void vi.useRealTimers());

const students = cohortOf({ students: 60, firstStudent: 1000 });
const ITEMS = range(1, 21).map((n) => `Q${n}`);

describe("a bank's table", () => {
  test("is the same from a file as from a list, and keeps an item that is left out, retired", async () => {
    const { host, other } = freshApi();
    expect(await host.readBank("a/b")).toEqual({ bank: "a/b", tests: [], items: [] });
    const items = [
      { item: "Q1", max: 1, topic: "Álgebra", key: "B" },
      { item: "__proto__", max: 2 },
    ];
    expect(
      (await host.putBank("a/b", "\ufeffitem;max;topic;key\r\nQ1;1;Álgebra;b\r\n__proto__;2;;\r\n")).items,
    ).toEqual(items);
    expect((await other.putBank("a/b", [{ ...items[0], key: "(b)" }, items[1]])).items).toEqual(items);
    await host.putBank("a/b", [items[1], { item: "Q3" }]);
    expect((await other.readBank("a/b")).items).toEqual([{ ...items[0], retired: true }, items[1], { item: "Q3" }]);
    await expect(host.putBank("a/b", [items[0], items[0]])).rejects.toThrow(/"Q1" is listed twice/);
    await expect(host.putBank("a/b", "item,max\nQ1,lots")).rejects.toThrow(/B2: "lots" is not a value for max/);
  });

  test("makes a new version of an item whose key changes, once, and never uses a version again", async () => {
    const { host } = freshApi();
    const versionAfter = async (call) => (await call).items[0].version;
    expect(await versionAfter(host.putBank("b", [{ item: "Q1", topic: "A" }]))).toBeUndefined();
    expect(await versionAfter(host.updateItems("b", [{ item: "Q1", key: "A", topic: "B" }]))).toBeUndefined();
    for (const _retry of [1, 2]) expect(await versionAfter(host.putBank("b", "item,key\nQ1,C"))).toBe("2");
    expect(await versionAfter(host.updateItems("b", [{ item: "Q1", version: "spring" }]))).toBe("spring");
    expect((await host.updateItems("b", [{ item: "Q1", key: "D" }])).items).toEqual([
      { item: "Q1", key: "D", version: "3" },
    ]);
  });

  test("is refused past its limit, and left as it was", async () => {
    const { host } = freshApi();
    const items = range(7000).map((n) => ({ item: `${n}`.padEnd(500, "x") }));
    await expect(host.putBank("b", items)).rejects.toMatchObject({ code: "too-large" });
    expect((await host.readBank("b")).items).toEqual([]);
  });
});

describe("tests on a bank", () => {
  test("share its model, which is changed only by naming the bank", async () => {
    const { host, other } = freshApi();
    const early = await sit(host, students[0], { test: "autumn" });
    for (const test of ["autumn", "spring"]) await host.putTest({ test, bank: "maths" });
    await expect(host.publishModel("autumn", bundle)).rejects.toThrow(/bank "maths"/);
    await host.publishModel({ bank: "maths" }, bundle, { ifCurrent: null });
    await expect(host.rollBackModel("spring")).rejects.toMatchObject({ code: "conflict" });
    for (const id of [early, await sit(other, students[1], { test: "spring" })])
      expect((await other.readEstimate(id)).model).toBe(bundle.id);
    expect(await host.listModels("spring")).toMatchObject({ test: "spring", bank: "maths", current: bundle.id });
    await host.putTest({ test: "autumn" });
    await expect(other.readEstimate(early)).rejects.toMatchObject({ code: "no-model" });
    expect((await host.readBank("maths")).tests).toEqual(["spring"]);
    expect((await host.readModel(bundle.id)).manifest).toEqual(bundle.manifest);
  });

  test("take one of two models that are published over the same one", async () => {
    const { host, other } = freshApi();
    await host.publishModel("t", bundle);
    const rivals = await Promise.all(["a", "b"].map((name) => variant(name)));
    const publish = (server, n) => server.publishModel("t", rivals[n], { ifCurrent: bundle.id });
    const outcomes = await Promise.allSettled([host, other].map(publish));
    expect(outcomes.map(({ reason }) => reason?.code).sort()).toEqual(["conflict", undefined]);
    const winner = outcomes.findIndex(({ status }) => status === "fulfilled");
    expect((await publish(host, winner)).history).toHaveLength(2);
  });

  test("are listed with their cohorts and banks, past one page", async () => {
    const { host } = freshApi();
    const names = range(205).map((n) => `name ${n}`);
    for (const [n, name] of names.entries()) {
      await (n % 2 ? host.putTest({ test: name, bank: `bank ${n}` }) : sit(host, students[0], { test: name }));
      await host.startAttempt({ test: "big", student: `s${n}`, cohort: name });
    }
    // More than a listing reads through, in a cohort with no name.
    for (const { student } of students) await host.startAttempt({ test: "big", student });
    await host.eraseStudent("s204");
    await host.readFeed();
    expect((await host.listTests()).map(({ test }) => test).sort()).toEqual(["big", ...names].sort());
    const cohorts = await host.listCohorts("big");
    expect(cohorts.map(({ cohort }) => cohort).sort()).toEqual(names.slice(0, -1).sort());
    expect(await host.readCohort(cohorts[0].id)).toMatchObject([{ cohort: cohorts[0].cohort }]);
    const banks = await host.listBanks();
    expect(banks).toHaveLength(102);
    expect(banks).toContainEqual({ bank: "bank 1", itemCount: 0 });
  });
});

describe("an attempt", () => {
  test("keeps the form that it started with, and is finished once that is marked", async () => {
    const { host, other } = freshApi();
    await host.publishModel("t", bundle);
    const form = ITEMS.slice(0, 7);
    await host.putTest({ test: "t", items: form, timeLimit: 30 });
    const names = { test: "t", cohort: "11A" };
    const marks = Object.fromEntries(form.map((item) => [item, students[0].marks[item]]));
    const inheriting = await sit(host, { student: "a", marks }, names);
    await sit(host, { student: "b", items: ["Q9", "Q10"], marks: { Q9: 0 } }, { ...names, timeLimit: 5 });
    await host.putTest({ test: "t", items: ITEMS });
    expect(await other.readTest("t")).toEqual({ test: "t", bank: "t", items: ITEMS });
    await host.startAttempt({ ...names, student: "b" });
    const rows = await other.readCohort((await host.openCohort(names)).id);
    const [a, b] = rows.sort((x, y) => x.student.localeCompare(y.student));
    expect(a).toMatchObject({ items: form, timeLimit: 30, progress: { finished: true, reached: 7, marked: 7, of: 7 } });
    expect(b).toMatchObject({ items: ["Q9", "Q10"], timeLimit: 5, progress: { finished: false, marked: 1, of: 2 } });
    expect(Object.keys(a.estimate.items)).toEqual(form);
    expect(a.estimate).toEqual(closeTo(await host.readEstimate(inheriting)));
    expect(b.estimate.next.item).toBe("Q10");
    expect(await host.score({ test: "t", student: "a", items: form, marks })).toMatchObject({
      ability: closeTo(a.estimate.ability),
    });
  });

  test("is scored on the version that it saw, and its ETag follows the bank on every server", async () => {
    const { app, host, other } = freshApi();
    await host.publishModel("t", bundle);
    await host.putBank(
      "t",
      ITEMS.map((item) => ({ item })),
    );
    const before = await sit(host, students[0], { test: "t" });
    const unfinished = await sit(host, { student: "u", items: ["Q1", "Q2"], marks: { Q1: 0 } }, { test: "t" });
    const get = (held = "") =>
      app.request(`/v1/attempts/${unfinished}/estimate`, {
        headers: { Authorization: `Bearer ${KEYS.north}`, "If-None-Match": held },
      });
    const held = (await get()).headers.get("ETag");
    expect((await get(held)).status).toBe(304);
    const estimate = await host.readEstimate(before);
    await other.updateItems("t", [
      { item: "Q3", version: "2" },
      { item: "Q2", retired: true },
    ]);
    expect((await (await get(held)).json()).next).toEqual({ stop: true });
    expect((await host.readEstimate(before)).ability).toEqual(estimate.ability);
    const after = await sit(host, { ...students[0], attempt: "2" }, { test: "t" });
    expect((await host.readEstimate(after)).items.Q3.changed).toBe(true);
    expect([(await host.readAttempt(before)).versions, (await host.readAttempt(after)).versions]).toEqual([
      { Q3: "1" },
      { Q3: "2" },
    ]);
    await host.updateAttempt(after, { versions: { Q3: "1" } });
    expect((await host.readEstimate(after)).ability).toEqual(estimate.ability);
  });

  test("costs the store no more on a bank of 5,000 than on one of 20", async () => {
    const costOn = async (size) => {
      const { host, store } = freshApi();
      const items = range(1, size + 1).map((n) => `Q${n}`);
      await host.putBank(
        "t",
        items.map((item) => ({ item, version: "1" })),
      );
      await host.putTest({ test: "t", items, adaptive: {} });
      await host.publishModel("t", bundle);
      const id = await sit(host, { student: "a", marks: { Q1: 0 } }, { test: "t" });
      await host.readEstimate(id);
      Object.assign(store, { calls: [], bytesRead: 0, bytesWritten: 0 });
      await host.updateAttempt(id, { marks: { Q1: 1 } });
      await host.readEstimate(id);
      return [store.bytesRead, store.bytesWritten];
    };
    vi.useFakeTimers({ toFake: ["Date"] });
    expect(await costOn(5000)).toEqual(await costOn(20));
  });
});

test("exposure holds across servers, and counts an item once however often it is marked", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  const { host, other, store } = freshApi();
  await host.publishModel("t", bundle);
  await host.putTest({ test: "t", adaptive: { maxExposure: 0.35, maxItems: 4 } });
  const given = [];
  for (const [n, { student, marks }] of students.entries()) {
    const server = n % 2 ? host : other;
    const { id } = await server.startAttempt({ test: "t", student, adaptive: { exclude: ["Q1"] } });
    for (let { next } = await server.readEstimate(id); !next.stop; { next } = await server.readEstimate(id)) {
      given.push(next.item);
      for (const _retry of [1, 2]) await server.updateAttempt(id, { marks: { [next.item]: marks[next.item] } });
    }
    vi.advanceTimersByTime(3000);
  }
  const shares = rollup(
    given,
    ({ length }) => length / students.length,
    (item) => item,
  );
  expect([given.length, shares.has("Q1")]).toEqual([4 * students.length, false]);
  expect(max(shares.values())).toBeLessThanOrEqual(0.35);
  vi.advanceTimersByTime(6000);
  for (const server of [host, other]) await server.score({ test: "t" });
  expect((await readExposure(tenantOf({ ...store }, "north"), testId("t"))).shares).toEqual(Object.fromEntries(shares));
});

test("an export of a test or a bank holds all that training needs, as attempts and as files", async () => {
  const { host } = freshApi();
  await host.putBank("maths", [{ item: "Q1" }, { item: "Q2" }]);
  await host.putTest({ test: "fixed", bank: "maths", items: ["Q1", "Q2", "a;b"], timeLimit: 30 });
  await host.putTest({ test: "adaptive", bank: "maths", items: ITEMS, adaptive: { maxItems: 2 } });
  const events = range(450).map((n) => ({
    item: `Q${1 + (n % 2)}`,
    action: `act:${n}`,
    time: n,
    block: n < 9 ? "A" : "B",
  }));
  const update = {
    marks: { Q1: 1, Q2: 0 },
    choices: { Q1: "B" },
    covariates: { age: 15 },
    efficient: false,
    inefficiency: "tooSlow",
    group: "=x",
  };
  const send = async (test) => {
    const { id } = await host.startAttempt({ test, student: "007" });
    await host.appendEvents(id, asBatch(events));
    await host.updateAttempt(id, update);
    await host.finishAttempt(id);
  };
  const fromFiles = async (of) => {
    const [logs, outcomes, covariates] = await Promise.all(
      ["logs", "outcomes", "covariates"].map(async (name) => ({
        name,
        content: Buffer.from(await textOf(host.exportTable(name, of))),
      })),
    );
    return (await readAttempts({ logs: [logs], outcomes, covariates })).attempts;
  };
  const common = { ...update, student: "007", finished: true, events: events.map(({ time, ...event }) => event) };
  const fixed = { ...common, items: ["Q1", "Q2", "a;b"], timeLimit: 30 };
  await send("fixed");
  expect(await fromFiles({ test: "fixed" })).toMatchObject([fixed]);
  await host.updateItems("maths", [{ item: "Q2", version: "2" }]);
  await send("adaptive");
  await send("elsewhere");
  expect(await fromFiles({ test: "fixed" })).toMatchObject([{ ...fixed, versions: { Q2: "1" } }]);
  const expected = [
    { ...common, test: "adaptive", items: ["Q1", "Q2"], adaptive: { maxItems: 2 }, versions: { Q2: "2" } },
    { ...fixed, test: "fixed", versions: { Q2: "1" } },
  ];
  for (const attempts of [
    await fromFiles({ bank: "maths" }),
    await Array.fromAsync(host.exportAttempts({ bank: "maths" })),
  ])
    expect(attempts.sort((a, b) => a.test.localeCompare(b.test))).toMatchObject(expected);
});
