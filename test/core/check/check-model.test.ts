import { range } from "d3-array";
import { randomNormal } from "d3-random";
import { beforeAll, describe, expect, test } from "vitest";
import { actionTraits } from "../../../core/actions.ts";
import { checkModel } from "../../../core/check/check-model.ts";
import { changedItems } from "../../../core/check/result.ts";
import { testCount } from "../../../core/check/shift-test.ts";
import { sigmoid } from "../../../core/maths.ts";
import { seededRandom } from "../../../core/random.ts";
import { createScorer } from "../../../core/scorer.ts";
import { loadOnnxRuntime } from "../../../runtime/onnx.ts";
import { simulate } from "../../../training/simulate/simulate.ts";
import { train } from "../../../training/train.ts";
import { smallBundle } from "../../support/bundle.ts";

const codesOf = ({ items }) =>
  Object.fromEntries(items.filter(({ changed }) => changed).map(({ id, messages }) => [id, messages[0].code]));

test("with no error in the model, the test is the binomial likelihood ratio; with some, no cohort makes a trifle significant", () => {
  const ratio = 2 * (70 * Math.log(0.7 / 0.5) + 30 * Math.log(0.3 / 0.5));
  expect(testCount(70, 100, 0.5, 1e-9).z).toBeCloseTo(Math.sqrt(ratio), 2);
  expect(testCount(550_000, 1e6, 0.5, 0.01).z).toBeCloseTo(Math.log(0.55 / 0.45) / 0.1, 1);
});

describe("marks alone, from students who guess, as the model's do not", () => {
  function cohort(seed, students, { stronger = 0, chanceOf = (_item, chance) => chance } = {}) {
    const random = seededRandom(seed);
    const ability = randomNormal.source(random)(stronger);
    return range(students).map((row) => {
      const theta = ability();
      const marks = range(12).map((j) => {
        const chance = 0.15 + 0.85 * sigmoid((1 + (j % 3) / 2) * (theta - (j - 5) / 4));
        return [`Q${j}`, Number(random() < chanceOf(j, chance))];
      });
      return { student: `${seed}-${row}`, events: [], marks: Object.fromEntries(marks) };
    });
  }
  const leaked = (...items) => ({ chanceOf: (item, chance) => (items.includes(item) ? 0.97 : chance) });
  let scorer;
  const named = async (attempts, options) => codesOf(await checkModel(scorer, attempts, options));
  beforeAll(async () => {
    scorer = await createScorer(await train(cohort(0, 300), { threads: 1 }), await loadOnnxRuntime());
  });

  test("unchanged sittings are seldom named, however strong or large", async () => {
    const sittings = range(1, 41).map((seed) => cohort(seed, 150, { stronger: seed % 2 }));
    const alarms = await Promise.all(sittings.map(async (attempts) => Object.keys(await named(attempts)).length));
    expect(alarms.filter(Boolean).length).toBeLessThanOrEqual(2);
    const slightlyEasier = { chanceOf: (item, chance) => chance + (item === 6 ? 0.04 : 0) };
    expect(await named(cohort(50, 4000, slightlyEasier))).toEqual({});
  });

  test("four leaked items of twelve are named, and none of the rest", async () => {
    for (const seed of range(1, 6))
      expect(Object.keys(await named(cohort(seed, 150, leaked(3, 5, 8, 10))))).toEqual(["Q3", "Q5", "Q8", "Q10"]);
  });

  test("an item that had no marks in training is not judged", async () => {
    const bank = range(14).map((j) => ({ item: `Q${j}` }));
    const withNew = await createScorer(await train([], { bank, anchor: scorer.bundle }), await loadOnnxRuntime());
    const attempts = cohort(1, 150).map((own) => ({ ...own, marks: { ...own.marks, Q12: 1, Q13: 0 } }));
    expect((await checkModel(withNew, attempts)).items).toEqual((await checkModel(scorer, attempts)).items);
  });

  test("a wrong key is named though the item's mean mark hardly moves", async () => {
    const rekeyed = { chanceOf: (item, chance) => (item === 8 ? 0.7 * (1 - chance) : chance) };
    expect(await named(cohort(1, 150, rekeyed))).toEqual({ Q8: "check-unrelated" });
  });

  test("a leak to the last few students is found at a late look, and stays named", async () => {
    const check = await checkModel(scorer, [...cohort(1, 900), ...cohort(2, 70, leaked(8))], { look: 15 });
    expect(check.items[8].reasons).toEqual([expect.stringMatching(/easier.*the latest \d+ students/)]);
    expect(await named(cohort(3, 150), { changed: changedItems(check) })).toEqual({ Q8: "check-easier" });
  });

  test("an edit that the bank states is named, and left for the scorer to see attempt by attempt", async () => {
    const check = await checkModel(scorer, cohort(1, 150, leaked(8)), { bank: [{ item: "Q8", version: "2" }] });
    expect([codesOf(check), changedItems(check)]).toEqual([{ Q8: "item-other-version" }, []]);
  });

  test("new items, whose curves are only borrowed, put no blame on the rest", async () => {
    const bank = range(18).map((j) => ({ item: `Q${j}`, max: 1 }));
    const withNew = await createScorer(await train(cohort(0, 150), { bank, threads: 1 }), await loadOnnxRuntime());
    const failed = Object.fromEntries(range(12, 18).map((j) => [`Q${j}`, 0]));
    const attempts = cohort(1, 150).map((one) => ({ ...one, marks: { ...one.marks, ...failed } }));
    expect(codesOf(await checkModel(withNew, attempts))).toEqual({});
  });

  test("a new mark scheme is named, and bad attempts or none throw nothing", async () => {
    const doubled = cohort(1, 150).map((one) => ({ ...one, marks: { ...one.marks, Q2: 2 * one.marks.Q2 } }));
    expect(await named([{ student: "x", events: [], marks: { Q1: "two" } }, ...doubled])).toEqual({
      Q2: "check-new-maximum",
    });
    expect(await checkModel(scorer, [])).toMatchObject({ students: 0, items: [] });
  });
});

describe("logs", () => {
  let scorer;
  beforeAll(async () => {
    scorer = await createScorer((await smallBundle()).bundle, await loadOnnxRuntime());
  });
  const sitting = (options) => simulate({ students: 150, items: 4, firstStudent: 1000, ...options }).attempts;

  test.each([
    ["a stronger and slower cohort", { abilityShift: 1, timeFactor: 1.25 }, {}],
    ["options reordered", { edits: [{ items: ["Q2"], reordered: true }] }, { Q2: "check-key-moved" }],
    ["an action renamed", { edits: [{ renamed: { choose: "select" } }] }, { Q2: "check-actions-renamed" }],
    [
      "a kind of event not exported",
      { edits: [{ items: ["Q4"], unlogged: ["drag"] }] },
      { Q4: "check-actions-missing" },
    ],
    ["a leak to half", { edits: [{ items: ["Q3"], leaked: 0.5 }] }, { Q3: "check-leaked" }],
  ])("%s", async (_, options, expected) => {
    expect(codesOf(await checkModel(scorer, sitting(options)))).toEqual(expected);
  });

  test("a cohort in which few use the tools names nothing, and one in which nobody can any longer is named", async () => {
    const attempts = sitting();
    const withToolsFor = (usesTools) =>
      attempts.map((one, row) => ({
        ...one,
        events: one.events.filter(({ action }) => usesTools(row) || actionTraits(action).kind !== "tool"),
      }));
    const actionCodes = async (usesTools) =>
      Object.values(codesOf(await checkModel(scorer, withToolsFor(usesTools)))).filter((code) => /missing/.test(code));
    expect(await actionCodes((row) => row % 12 === 0)).toEqual([]);
    expect(await actionCodes((row) => row % 5 === 0 && row < 115)).toEqual([]);
    expect(await actionCodes((row) => row < 50)).not.toEqual([]);
  });

  test("a rename is named before any marks, in plain words, and an event that the player adds everywhere is not", async () => {
    const attempts = sitting({ edits: [{ renamed: { choose: "select" } }] }).map(({ student, events }) => ({
      student,
      events: events.flatMap((event) => (event.action === "enter" ? [event, { ...event, action: "loaded" }] : event)),
    }));
    const { items } = await checkModel(scorer, attempts);
    expect(items.flatMap(({ reasons }) => reasons)).toEqual([
      expect.stringMatching(/"select:…" in place of "choose:…"/),
    ]);
  });
});
