import { max, range, rollup } from "d3-array";
import { expect, test } from "vitest";
import { train } from "workings/training";
import { asBatch, testApi } from "../support/api.ts";
import { memoryStore } from "../support/memory-store.ts";
import { school } from "./support.ts";

const store = memoryStore();
const { host } = testApi(store);
const { items, normal, markOn } = school(40);
const calibrated = items.map(({ item, difficulty }) => ({ item, parameters: { a: 1.7, b: [difficulty] } }));
const bank = [...calibrated, ...range(40).map((k) => ({ item: `New${k}` }))];
await host.putBank("t", bank);
await host.publishModel("t", await train([], { bank }));
await host.putTest({ test: "t", adaptive: { minItems: 4, maxItems: 4 } });

const inTurn = async (students, ask) => {
  for (const student of students) await ask(student);
};
const atOnce = (students, ask) => Promise.all(students.map(ask));

test.each([
  ["in turn, on one server", 1, inTurn],
  ["in turn, on a new server each", 40, inTurn],
  ["at once, on one server", 1, atOnce],
  ["at once, on eight servers", 8, atOnce],
])("a strong class that works in step keeps to the limit of exposure, asking %s", async (name, count, forAll) => {
  await host.putTest({ test: name, bank: "t", adaptive: { minItems: 4, maxItems: 4 } });
  const servers = range(count).map(() => testApi({ ...store }).host);
  const students = [];
  for (const k of range(40))
    students.push({ k, ability: 2 + normal() / 2, ...(await host.startAttempt({ test: name, student: `s${k}` })) });
  const served = [];
  for (const step of range(4)) {
    await forAll(students, async (student) => {
      student.item = (await servers[(student.k + step) % count].readEstimate(student.id)).next.item;
    });
    for (const { k, id, item, ability } of students) {
      expect(item).toMatch(/^Q/);
      await servers[(3 * k + 1) % count].updateAttempt(id, {
        marks: { [item]: markOn(items[item.slice(1)], ability) },
      });
      served.push(item);
    }
  }
  expect(max(rollup(served, ({ length }) => length / 40, String).values())).toBeLessThanOrEqual(0.3);
});

test("pages of directions are not items, and asking again gives the same item", async () => {
  const { id } = await host.startAttempt({ test: "t", student: "reader" });
  await host.appendEvents(id, asBatch(range(4).map((k) => ({ item: `page ${k}`, action: "enter", time: k }))));
  const { next } = await host.readEstimate(id);
  expect(next.stop).toBe(false);
  for (const server of [host, testApi({ ...store }).host]) expect((await server.readEstimate(id)).next).toEqual(next);
});
