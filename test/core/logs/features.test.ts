import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { firstMinutes } from "../../../core/attempt.ts";
import { extractFeatures } from "../../../core/logs/attempt-features.ts";
import { itemFeatures } from "../../../core/logs/expert-features.ts";
import { FEATURE_NAMES } from "../../../core/logs/feature-names.ts";
import { splitByItem } from "../../../core/logs/item-logs.ts";
import { indexLayout } from "../../../core/logs/layout.ts";
import { encodeAttempts } from "../../../core/logs/rows.ts";
import { fitLayout } from "../../../training/logs/fit-layout.ts";

const attemptOf = (rows, more = {}) => ({
  student: "s",
  events: rows.map(([item, action, time]) => ({ item, action, time })),
  ...more,
});
const layoutOf = (rows) =>
  fitLayout(
    [1, 1.5, 2].map((pace) =>
      attemptOf(
        rows.map(([item, action, time]) => [item, action, time * pace]),
        { student: `${pace}` },
      ),
    ),
  );

const LOG = [
  ["Q1", "enter", 100],
  ["Q1", "tool:calculator", 104],
  ["Q1", "choose:A", 114],
  ["Q1", "leave", 115],
  ["Q2", "enter", 120],
  ["Q2", "type", 150],
  ["Q2", "leave", 151],
  ["Q1", "enter", 152],
  ["Q1", "choose:B", 155],
  ["Q1", "leave", 157],
];
const index = layoutOf(LOG);

describe("expert features", () => {
  test("match a count by hand, over two visits", () => {
    const values = itemFeatures(index, splitByItem(index, attemptOf(LOG))[0]);
    const raw = Object.fromEntries(FEATURE_NAMES.item.map((name, k) => [name, Math.round(Math.expm1(values[k]))]));
    expect(raw).toMatchObject({
      time: 20,
      actions: 7,
      "distinct actions": 5,
      "time before the first action": 4,
      "longest pause": 10,
      visits: 2,
      "answer changes": 1,
      "item actions": 2,
      "tool actions": 1,
      "system actions": 4,
      "tool time": 10,
      "rapid guess": 0,
    });
  });

  test("give a player that only logs arrivals its time until the next one", () => {
    const arrivals = [
      ["Q1", "enter", 0],
      ["Q2", "enter", 30],
      ["Q3", "enter", 42],
    ];
    const logs = splitByItem(layoutOf(arrivals), attemptOf(arrivals));
    expect(logs.map(({ seconds, open }) => [seconds, open])).toEqual([
      [30, false],
      [12, false],
      [Number.NaN, true],
    ]);
  });

  test("call only a finished item a rapid guess", () => {
    const quick = [
      ["Q2", "enter", 0],
      ["Q2", "type", 1],
      ["Q2", "leave", 2],
    ];
    expect(splitByItem(index, attemptOf(quick))[0].rapid).toBe(true);
    expect(splitByItem(index, attemptOf(quick.slice(0, 2)))[0].rapid).toBe(false);
  });

  test("call nothing a rapid guess where a page's answers are mostly stamped at once", () => {
    const page = (gap, student) =>
      attemptOf(
        [
          ["Q1", "answer", 60],
          ["Q2", "answer", 60 + gap],
        ],
        { student: `${student}` },
      );
    const attempts = [0, 0, 0, 0, 0, 0, 30, 40].map(page);
    expect(splitByItem(fitLayout(attempts), attempts[0])[1]).toMatchObject({ seconds: 0, rapid: false });
  });

  test("do not change with the clock's origin, a repeated row, or time used in step with extra time", () => {
    const usual = extractFeatures(index, attemptOf(LOG)).logs.map(({ zScores: features }) => features);
    for (const attempt of [
      attemptOf(LOG.map(([item, action, time]) => [item, action, time + 1e6])),
      attemptOf(LOG.flatMap((row) => [row, row])),
      attemptOf(
        LOG.map(([item, action, time]) => [item, action, time * 1.25]),
        { timeAllowance: 1.25 },
      ),
    ]) {
      expect(extractFeatures(index, attempt).logs.map(({ zScores: features }) => features)).toEqual(usual);
    }
  });

  test("are finite whatever the log", async () => {
    const event = fc.tuple(
      fc.constantFrom("Q1", "Q2", "__proto__"),
      fc.constantFrom("enter", "leave", "choose:A", "constructor", ""),
      fc.option(fc.double({ min: -1e9, max: 1e12, noNaN: true }), { nil: undefined }),
    );
    await fc.assert(
      fc.property(fc.array(event), fc.constantFrom("ability", "pacing"), (rows, target) => {
        const { sparse, steps } = encodeAttempts(index, [extractFeatures(index, attemptOf(rows))], target);
        expect([...sparse.values, ...steps().numbers].every(Number.isFinite)).toBe(true);
      }),
    );
  });
});

test("the vocabulary leaves out what one student alone did", () => {
  const attempts = [LOG, LOG, [...LOG, ["Q2", "type:my own words", 160]]].map((rows, student) =>
    attemptOf(rows, { student: `${student}` }),
  );
  expect(fitLayout(attempts).layout.items[1].actions).toEqual(["enter", "leave", "type"]);
});

test("the first minutes hold no later event and no mark, and need times", () => {
  const cut = firstMinutes(attemptOf(LOG, { marks: { Q1: 1 } }), 0.5);
  expect([cut.events.length, cut.marks]).toEqual([5, undefined]);
  expect(firstMinutes(attemptOf(LOG, { startTime: 80 }), 0.5).events).toHaveLength(2);
  expect(() => firstMinutes(attemptOf([["Q1", "enter"]]), 1)).toThrow("no times");
});

describe("a bundle that names other features than this release's", () => {
  const withItemFeatures = (names) =>
    indexLayout({
      ...index.layout,
      features: { ...index.layout.features, item: names, step: ["repeat", "pause"] },
      items: index.layout.items.map((item) => ({
        ...item,
        scales: names.map((name) => item.scales[FEATURE_NAMES.item.indexOf(name)]),
      })),
    });
  const encode = (own) => encodeAttempts(own, [extractFeatures(own, attemptOf(LOG))], "ability");
  const featureValue = (own, name) => {
    const { ids, values } = encode(own).sparse;
    return values[ids.indexOf(own.firstItemBlock + 2 + 2 * own.layout.features.item.indexOf(name))];
  };

  test("gets those that it names, in its own order", () => {
    const older = withItemFeatures(["longest pause", "time"]);
    for (const name of ["longest pause", "time"])
      expect(featureValue(older, name)).toBeCloseTo(featureValue(index, name), 9);
    expect(Math.max(...encode(older).sparse.ids)).toBeLessThan(older.featureCount);
    expect(encode(older).steps().numberWidth).toBe(2);
    expect(encode(older).steps().numbers[2 + 1]).toBe(encode(index).steps().numbers[4]);
  });

  test("is refused where one is from a later release", () => {
    expect(() => withItemFeatures(["time", "gaze"])).toThrow('"gaze", which this release lacks');
  });
});
