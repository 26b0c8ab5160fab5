import { max, range, rollup } from "d3-array";
import { expect, test } from "vitest";
import { train } from "workings/training";
import { asBatch, testApi } from "../support/api.ts";
import { memoryStore } from "../support/memory-store.ts";
import { school } from "./support.ts";

const { host } = testApi(memoryStore());
const { items, normal, markOn } = school(40);
const calibrated = items.map(({ item, difficulty }) => ({ item, parameters: { a: 1.7, b: [difficulty] } }));
const bank = [...calibrated, ...range(40).map((k) => ({ item: `New${k}` }))];
await host.putBank("t", bank);
await host.publishModel("t", await train([], { bank }));
await host.putTest({ test: "t", adaptive: { minItems: 4, maxItems: 4 } });

test("a strong class that works in step keeps to the limit of exposure, on items that measure", async () => {
  const students = [];
  for (const k of range(40))
    students.push({ ability: 2 + normal() / 2, ...(await host.startAttempt({ test: "t", student: `s${k}` })) });
  const served = [];
  for (const _ of range(4)) {
    for (const student of students) student.item = (await host.readEstimate(student.id)).next.item;
    for (const { id, item, ability } of students) {
      expect(item).toMatch(/^Q/);
      await host.updateAttempt(id, { marks: { [item]: markOn(items[item.slice(1)], ability) } });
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
  expect((await host.readEstimate(id)).next).toEqual(next);
});
