import * as fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import { createScorer } from "../../core/scorer.ts";
import { loadOnnxRuntime } from "../../runtime/onnx.ts";
import { smallBundle } from "../support/bundle.ts";

let attempt, scorer;
beforeAll(async () => {
  const { bundle, attempts } = await smallBundle();
  scorer = await createScorer(bundle, await loadOnnxRuntime());
  attempt = attempts.find(({ events, marks }) => Object.keys(marks).length === 4 && events.length > 20);
});

const score = async (own, options?) => (await scorer.score([own], options))[0];
const fresh = { student: "new", events: [] };

const WAYS = {
  "a check named": [{}, { changed: [{ id: "Q2", messages: [] }] }, "item-changed"],
  "the bank has a later version of": [{}, { bank: [{ item: "Q2", version: "2" }] }, "item-other-version"],
  "the student saw another version of": [{ versions: { Q2: "0" } }, {}, "item-other-version"],
};

describe.each(Object.entries(WAYS))("an item that %s", (_, [fields, options, code]) => {
  test("says so, and nothing done on it moves any other part of the estimate", async () => {
    const base = await score({ ...attempt, ...fields }, options);
    expect(base.items.Q2).toMatchObject({ changed: true, thinReason: { code } });
    expect(base.items.Q1.changed).toBeUndefined();
    expect(base.messages.map((message) => message.code)).toEqual(["changed-items"]);
    expect(base.ability.se).toBeGreaterThan((await score(attempt)).ability.se);
    await fc.assert(
      fc.asyncProperty(fc.nat(50), fc.string({ minLength: 1 }), async (mark, action) => {
        const events = attempt.events.map((event) => (event.item === "Q2" ? { ...event, action } : event));
        const other = await score({ ...attempt, ...fields, events, marks: { ...attempt.marks, Q2: mark } }, options);
        expect([other.ability, other.archetype, other.items]).toEqual([base.ability, base.archetype, base.items]);
      }),
      { numRuns: 10 },
    );
  });
});

test("an attempt on the version that the model learnt is scored as before the edit", async () => {
  const bank = [{ item: "Q2", version: "2" }];
  expect(await score({ ...attempt, versions: { Q2: "1" } }, { bank })).toEqual(await score(attempt));
});

test("a changed item's time does not pass to the next", async () => {
  const changed = [{ id: "Q2", messages: [] }];
  const last = attempt.events.findLastIndex(({ item }) => item === "Q2");
  const events = attempt.events.map((event, place) => ({ ...event, time: event.time + (place >= last ? 500 : 0) }));
  expect((await score({ ...attempt, events }, { changed })).ability).toEqual(
    (await score(attempt, { changed })).ability,
  );
});

test("a retired item is never next, and still counts for those who had it", async () => {
  const bank = [{ item: "Q4", retired: true }];
  const estimate = await score({ ...fresh, marks: { Q1: 0, Q2: 0, Q3: 0 } }, { bank });
  expect(estimate.next).toEqual({ stop: true });
  expect(Object.keys(estimate.items)).toEqual(["Q1", "Q2", "Q3"]);
  expect(await score(attempt, { bank })).toEqual(await score(attempt));
});

test("an estimate concerns only the items given", async () => {
  const items = ["Q3", "Q1"];
  const estimate = await score({ ...fresh, items, marks: { Q1: 1, Q2: 0 } });
  expect(Object.keys(estimate.items)).toEqual(items);
  expect(estimate.next.item).toBe("Q3");
  expect(estimate.ability).toEqual((await score({ ...fresh, marks: { Q1: 1 } })).ability);
  expect(estimate.messages.map(({ code }) => code)).toEqual(["work-not-given"]);
  expect((await score({ ...fresh, items, finished: true })).next).toEqual({ stop: true });
});
