import { afterEach, expect, test, vi } from "vitest";
import { runDueChecks } from "../../../functions/index.ts";
import { checkStatus } from "../../../protocol/schemas/checks.ts";
import { closeTo } from "./close-to.ts";
import { gradebook } from "./gradebook.ts";
import { bundle, cohortOf, freshApi, sit, variant } from "./term-support.ts";

afterEach(() => void vi.useRealTimers());

const sound = cohortOf({ students: 150, firstStudent: 1000 });
/** Q2 is a choice item, and is marked against a wrong key. */
const miskeyed = sound.map((attempt) => ({ ...attempt, marks: { ...attempt.marks, Q2: 1 - attempt.marks.Q2 } }));
const named = ({ changed }) => changed.map(({ id }) => id);

async function sitting(attempts, options) {
  const api = freshApi(options);
  await api.host.putTest({ test: "t", bank: "maths" });
  await api.host.publishModel({ bank: "maths" }, bundle);
  const send = async (some, attempt) => {
    const ids = [];
    for (const one of some) ids.push(await sit(api.host, { ...one, attempt }, { test: "t", cohort: "11A" }));
    return ids;
  };
  return { ...api, send, ids: await send(attempts) };
}

test("a changed item is named with its reason, and stops moving ability everywhere until it is cleared", async () => {
  const { host, other, ids, send } = await sitting(miskeyed);
  await host.finishAttempt(ids[0]);
  const sync = gradebook(other);
  const [before] = await sync();
  const cohort = (await host.openCohort({ test: "t", cohort: "11A" })).id;
  await other.readCohort(cohort);
  const status = await host.checkModel("t");
  expect(checkStatus.parse(status)).toEqual(status);
  expect(status).toMatchObject({
    bank: "maths",
    model: bundle.id,
    students: 150,
    changed: [{ id: "Q2", reasons: [expect.any(String)] }],
  });
  expect(await host.checkModel("t")).toMatchObject({ changed: status.changed });
  const estimate = await other.readEstimate(ids[0]);
  expect(estimate.items.Q2.changed).toBe(true);
  const { Q2, ...marks } = miskeyed[0].marks;
  expect((await host.score({ test: "t", marks })).ability).toEqual(estimate.ability);
  expect(await sync()).toMatchObject([{ estimate }]);
  expect((await other.readCohort(cohort)).find(({ id }) => id === ids[0]).estimate).toEqual(closeTo(estimate));

  await expect(host.clearItem("t", "Q3")).rejects.toMatchObject({ code: "not-found" });
  for (const _retry of [1, 2]) expect(named(await host.clearItem("t", "Q2"))).toEqual([]);
  expect(await sync()).toMatchObject([{ estimate: before.estimate }]);
  expect(named(await host.checkModel("t"))).toEqual([]);
  await send(miskeyed, "again");
  expect(named(await host.checkModel("t"))).toEqual(["Q2"]);
});

test("a finding outlasts a model that only carries the item over, and ends with retraining or a new version", async () => {
  const { host, ids } = await sitting(miskeyed.slice(0, 80));
  const bank = { bank: "maths" };
  await host.checkModel(bank);
  await host.publishModel(bank, await variant("carried"));
  expect(named(await host.readCheck(bank))).toEqual(["Q2"]);
  const items = bundle.manifest.marks.items.map((item) => ({ ...item, students: item.students + 80 }));
  await host.publishModel(bank, await variant("retrained", { items }));
  expect(await host.checkModel(bank)).toMatchObject({ students: 0, changed: [] });
  expect(named(await host.checkModel(bank, { since: "2000-01-01T00:00:00Z" }))).toEqual(["Q2"]);
  await host.updateItems("maths", [{ item: "Q2" }]);
  await host.updateItems("maths", [{ item: "Q2", version: "2" }]);
  expect(named(await host.checkModel(bank))).toEqual([]);
  // This student sat the version that was at fault.
  expect((await host.readEstimate(ids[0])).items.Q2.changed).toBe(true);
});

test("a finding leaves alone the attempts that started before the span that was checked", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  const { host, ids, send } = await sitting(sound.slice(0, 1));
  await host.finishAttempt(ids[0]);
  vi.advanceTimersByTime(1000);
  await host.publishModel({ bank: "maths" }, await variant("summer"));
  await host.rescore("t");
  const autumn = await host.readEstimate(ids[0]);
  await send(miskeyed.slice(1, 80));
  expect(named(await host.checkModel("t"))).toEqual(["Q2"]);
  expect(await host.readEstimate(ids[0])).toEqual(autumn);
  const rows = await host.readCohort((await host.openCohort({ test: "t", cohort: "11A" })).id);
  expect(rows.filter(({ estimate }) => !estimate.items.Q2.changed).map(({ id }) => id)).toEqual(ids);
});

test("a schedule looks again only once the marks have grown, and leaves nothing due", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  const { host, store, send } = await sitting(sound.slice(0, 20));
  const studentsChecked = async (more) => {
    vi.advanceTimersByTime(60_000);
    await send(more);
    await runDueChecks(store);
    return (await host.readCheck("t")).students;
  };
  expect(await studentsChecked([])).toBeUndefined();
  expect(await studentsChecked(sound.slice(20, 60))).toBe(60);
  expect(await studentsChecked(sound.slice(60, 70))).toBe(60);
  expect(named(await host.readCheck("t"))).toEqual([]);
  expect(await studentsChecked(miskeyed.slice(70))).toBe(150);
  expect(named(await host.readCheck("t"))).toEqual(["Q2"]);
  vi.advanceTimersByTime(120_000);
  await runDueChecks(store);
  expect([...store.objects.keys()].filter((key) => key.startsWith("checks-due/"))).toEqual([]);
});

test("by default the server checks by itself, after the marks have been answered", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  const { host, log } = await sitting(miskeyed.slice(0, 80), { checks: undefined });
  expect(await host.readCheck("t")).toEqual({ bank: "maths", model: bundle.id, changed: [] });
  vi.advanceTimersByTime(5000).useRealTimers();
  await expect.poll(async () => named(await host.readCheck("t")), { timeout: 20_000 }).toEqual(["Q2"]);
  expect(log.filter(({ fault }) => fault)).toEqual([]);
});
