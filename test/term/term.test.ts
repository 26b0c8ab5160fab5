/** A bank's whole term, through the public API. The students are simulated. Each test goes on from the one before. */
import { mean, range } from "d3-array";
import { expect, test } from "vitest";
import { runDueChecks } from "workings/functions";
import { retrain, simulate, simulateTest, train } from "workings/training";
import { asBatch, testApi } from "../support/api.ts";
import { memoryStore } from "../support/memory-store.ts";
import { changedIn } from "./support.ts";

const store = memoryStore();
const { host } = testApi(store);
const maths = { bank: "maths" };
const WORLD = {
  items: 24,

  archetypes: 0,
  guessers: 0,
  minutes: Number.POSITIVE_INFINITY,
};
const ids = (from, to) => range(from, to + 1).map((number) => `Q${number}`);
const FORMS = { autumn: ids(1, 16), spring: ids(5, 24), summer: ids(1, 16) };
/** A cheap network: the term is about the life of a model, and not its accuracy. */
const TRAINING = { threads: 1, network: { cell: "gru", units: 4 } };
const models = {};
let cursor;

async function sit(name, options) {
  const { attempts } = simulate({ ...WORLD, form: FORMS[name], ...options });
  const sat = [];
  for (const { student, events, marks } of attempts) {
    const { id } = await host.startAttempt({ test: name, student, cohort: "11A" });
    await host.appendEvents(id, asBatch(events));
    await host.updateAttempt(id, { marks });
    await host.finishAttempt(id);
    sat.push({ id, student });
  }
  return sat;
}

async function sync() {
  const attempts = new Map();
  for (let more = true; more; ) {
    const page = await host.readFeed(cursor);
    for (const attempt of page.attempts) attempts.set(attempt.id, attempt);
    ({ cursor, more } = page);
  }
  return attempts;
}

let autumn;
test("with no model, attempts are kept and reach the gradebook", async () => {
  await host.putBank("maths", simulateTest(WORLD).bank);
  for (const [name, items] of Object.entries(FORMS)) await host.putTest({ test: name, ...maths, items });
  autumn = await sit("autumn", { students: 150 });
  await expect(host.readEstimate(autumn[0].id)).rejects.toMatchObject({ code: "no-model" });
  const feed = await sync();
  expect(feed.size).toBe(150);
  expect(feed.get(autumn[0].id).progress).toMatchObject({ finished: true, of: 16 });
});

test("a first model scores them, on the items that they were given", async () => {
  const first = await retrain(host, { test: "autumn" }, TRAINING);
  expect(first).toMatchObject({ bank: "maths", published: true, comparison: undefined });
  models.first = first.candidate.id;
  const feed = await sync();
  expect(feed.size).toBe(150);
  expect(Object.keys(feed.get(autumn[0].id).estimate.items)).toEqual(FORMS.autumn);
  await expect(retrain(host, maths, TRAINING)).rejects.toThrow("40 students");
});

let spring;
test("a second form, sat after growth, names no item and joins the scale", async () => {
  spring = await sit("spring", { students: 150, sitting: 2, abilityShift: 0.7 });
  expect((await host.checkModel(maths)).changed).toEqual([]);
  const { published, comparison, candidate } = await retrain(host, maths, TRAINING);
  expect([published, comparison.students]).toEqual([true, 30]);
  models.second = candidate.id;
  await sync();
  await host.rescore(maths);
  const feed = await sync();
  expect(new Set([...feed.values()].map(({ estimate }) => estimate.model))).toEqual(new Set([models.second]));
  expect(feed.size).toBe(300);
});

test("growth of 0.7 SD is recovered within 0.1", async () => {
  const histories = await Promise.all(spring.map(({ student }) => host.readHistory({ student })));
  const growths = histories.map(({ attempts }) => attempts[1].growth);
  expect(growths[0].since).toBe(autumn[0].id);
  expect(Math.abs(mean(growths, ({ estimate }) => estimate) - 0.7)).toBeLessThan(0.1);
});

test("an adaptive sitting keeps to its rules, and never serves a retired item", async () => {
  await host.updateItems("maths", [{ item: "Q20", retired: true }]);
  await host.putTest({ test: "placement", ...maths, adaptive: { minItems: 5, maxItems: 5 } });
  const world = simulateTest(WORLD);
  const served = [];
  for (const index of range(20)) {
    const sitting = world.sit(1000 + index);
    const { id } = await host.startAttempt({ test: "placement", student: `new-${index}` });
    let estimate = await host.readEstimate(id);
    for (; !estimate.next.stop; estimate = await host.readEstimate(id)) {
      const { item } = estimate.next;
      const { events, mark } = sitting.answer(item);
      await host.appendEvents(id, asBatch(events, item));
      await host.updateAttempt(id, { marks: { [item]: mark } });
      served.push(item);
    }
    expect(Object.keys(estimate.items)).toEqual(served.slice(-5));
    await host.finishAttempt(id);
  }
  expect(served).toHaveLength(100);
  expect(served).not.toContain("Q20");
  expect(Math.max(...Array.from(Map.groupBy(served, String).values(), ({ length }) => length))).toBeLessThan(11);
});

const EDITS = [
  { items: ["Q2"], reordered: true },
  { items: ["Q7"], reordered: true },
  { items: ["Q10"], leaked: 0.8 },
];

test("an edit that is stated, one that is not, and a leak are no longer trusted", async () => {
  await host.updateItems("maths", [{ item: "Q2", version: "2" }]);
  const summer = await sit("summer", { students: 100, firstStudent: 2000, edits: EDITS });
  await runDueChecks(store);
  expect((await host.readCheck(maths)).changed.map(({ id }) => id).sort()).toEqual(["Q10", "Q7"]);
  const before = await host.readEstimate(summer[0].id);
  expect(changedIn(before)).toEqual(["Q2", "Q7", "Q10"]);
  await host.updateAttempt(summer[0].id, { marks: { Q2: 0, Q7: 0, Q10: 0 } });
  expect((await host.readEstimate(summer[0].id)).ability).toEqual(before.ability);
  expect(changedIn(await host.readEstimate(autumn[0].id))).toEqual([]);
});

test("retraining learns the edited items anew, and leaves the leaked one out", async () => {
  await sit("summer", { students: 60, firstStudent: 3000, edits: EDITS });
  const { published, candidate } = await retrain(host, maths, TRAINING);
  expect(published).toBe(true);
  models.third = candidate.id;
  const [{ id }] = await sit("summer", { students: 1, firstStudent: 4000, edits: EDITS });
  const estimate = await host.readEstimate(id);
  expect([estimate.model, changedIn(estimate)]).toEqual([models.third, ["Q10"]]);
  expect(estimate.ability.scaleId).toBe((await host.readEstimate(autumn[0].id)).ability.scaleId);
});

test("a wrong model is rolled back, and then scores nobody", async () => {
  const other = simulate({ ...WORLD, seed: 99, students: 40 }).attempts;
  const wrong = await train(other.map(({ student, marks }) => ({ student, events: [], marks })));
  await host.publishModel(maths, wrong);
  const { id } = await host.startAttempt({ test: "summer", student: "late" });
  expect((await host.readEstimate(id)).model).toBe(wrong.id);
  const { history } = await host.rollBackModel(maths);
  expect((await host.readEstimate(id)).model).toBe(models.third);
  expect(history.map(({ model }) => model)).toEqual([...Object.values(models), wrong.id]);
});
