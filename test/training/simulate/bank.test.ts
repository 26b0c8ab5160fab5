import { mean, median } from "d3-array";
import { sampleCorrelation } from "simple-statistics";
import { describe, expect, test } from "vitest";
import { simulate, simulateTest } from "../../../training/simulate/index.ts";

const BANK = { items: 200, familySize: 4, form: 10, students: 300 };
const FIXED = { items: 5, students: 300, minutes: Number.POSITIVE_INFINITY };
const actionsOn = ({ events }, item) => events.filter((event) => event.item === item).map(({ action }) => action);
const facility = ({ attempts }, item) => mean(attempts, ({ marks }) => marks[item]);
const lastChoice = (attempt) => actionsOn(attempt, "Q2").findLast((action) => action.startsWith("choose:"));

describe("forms", () => {
  test("a random form holds all of a student's work, and never a retired item", () => {
    const { attempts, bank } = simulate({ ...BANK, edits: [{ items: ["Q1"], retired: true }] });
    for (const { items, events } of attempts) {
      expect(new Set(items).size).toBe(10);
      expect(events.every(({ item }) => items.includes(item))).toBe(true);
    }
    expect(new Set(attempts.flatMap(({ items }) => items))).toEqual(new Set(bank.slice(1).map(({ item }) => item)));
    expect(bank.slice(0, 5).map(({ family }) => family)).toEqual(["F1", "F1", "F1", "F1", "F2"]);
  });

  test("an adaptive form gives abler students harder items", () => {
    const { attempts, items, truth } = simulate({ ...BANK, adaptive: true });
    const difficulty = new Map(items.map((item) => [item.id, item.difficulty]));
    const served = attempts.map((attempt) => mean(attempt.items, (id) => difficulty.get(id)));
    expect(
      sampleCorrelation(
        served,
        truth.map(({ ability }) => ability),
      ),
    ).toBeGreaterThan(0.5);
  });

  test("a student answers the items that they are handed, on one clock", () => {
    const sitting = simulateTest(BANK).sit(3);
    const answers = ["Q90", "Q7"].map((item) => sitting.answer(item));
    const { attempt, truth } = sitting.soFar();
    expect(attempt).toMatchObject({ items: ["Q90", "Q7"], marks: { Q90: answers[0].mark, Q7: answers[1].mark } });
    expect(attempt.events).toEqual(answers.flatMap(({ events }) => events));
    expect(answers[1].events[0].time).toBeGreaterThan(answers[0].events.at(-1).time);
    expect(truth.ability).toBe(simulateTest(BANK).student(3).truth.ability);
    expect(() => sitting.answer("Q201")).toThrow("no item Q201");
  });

  test("at a later sitting the same students have grown, and have other forms", () => {
    const [before, after] = [{}, { sitting: 2, abilityShift: 0.7 }].map((options) =>
      simulateTest({ ...BANK, ...options }).student(9),
    );
    expect(after.truth.ability - before.truth.ability).toBeCloseTo(0.7);
    expect(after.attempt).toMatchObject({ student: before.attempt.student, attempt: "2" });
    expect(after.attempt.items).not.toEqual(before.attempt.items);
  });
});

describe("edits", () => {
  const usual = simulate(FIXED);
  const edited = (edit) => simulate({ ...FIXED, edits: [{ items: ["Q2"], ...edit }] });
  const passingChoices = ({ attempts }) => [...new Set(attempts.filter(({ marks }) => marks.Q2).map(lastChoice))];

  test("reordering changes the key and not the facility; re-keying changes both", () => {
    const [reordered, rekeyed] = [edited({ reordered: true }), edited({ rekeyed: true })];
    for (const own of [reordered, rekeyed]) {
      expect(own.bank[1].key).not.toBe(usual.bank[1].key);
      expect(passingChoices(own)).toEqual([`choose:${own.bank[1].key}`]);
    }
    expect(facility(reordered, "Q2")).toBe(facility(usual, "Q2"));
    expect(facility(rekeyed, "Q2")).toBeLessThan(facility(usual, "Q2") / 2);
  });

  test("actions are renamed or dropped on the item alone, and a version is stated", () => {
    const { attempts } = edited({ renamed: { choose: "select" }, unlogged: ["enter"], version: "2" });
    const expected = actionsOn(usual.attempts[0], "Q2").filter((action) => action !== "enter");
    expect(actionsOn(attempts[0], "Q2")).toEqual(expected.map((action) => action.replace("choose", "select")));
    expect(actionsOn(attempts[0], "Q1")).toEqual(actionsOn(usual.attempts[0], "Q1"));
    expect(attempts[0].versions).toEqual({ Q2: "2" });
  });

  test("a harder item is passed less, and a leaked one by all who knew it", () => {
    expect(facility(edited({ harder: 1 }), "Q2")).toBeLessThan(facility(usual, "Q2") - 0.1);
    const { attempts, truth } = edited({ leaked: 0.4 });
    const knew = attempts.filter((_, row) => truth[row].foreknown);
    expect(knew.length / attempts.length).toBeCloseTo(0.4, 1);
    expect(facility({ attempts: knew }, "Q2")).toBe(1);
  });

  test("a slower cohort takes longer by the factor", () => {
    const length = ({ attempts }) => median(attempts, ({ events }) => events.at(-1).time);
    expect(length(simulate({ ...FIXED, timeFactor: 1.25 })) / length(usual)).toBeCloseTo(1.25, 1);
  });

  test.each([
    [{ edits: [{ items: ["Q9"] }] }, "no item Q9"],
    [{ edits: [{ items: ["Q1"], rekeyed: true }] }, "cannot be re-keyed"],
    [{ edits: [{ leaked: 2 }] }, "from 0 to 1"],
    [{ form: 6 }, "from 1 to 5"],
  ])("%j is refused", (options, message) => {
    expect(() => simulate({ ...FIXED, ...options })).toThrow(message);
  });
});
