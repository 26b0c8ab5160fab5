import { mean } from "d3-array";
import * as fc from "fast-check";
import { sampleCorrelation, sampleStandardDeviation } from "simple-statistics";
import { describe, expect, test } from "vitest";
import { simulate, simulateTest } from "../../../training/simulate/index.ts";

const { attempts, items, truth } = simulate({ students: 1500, items: 20 });
const total = (attempt) => Object.values(attempt.marks).reduce((sum, mark) => sum + mark, 0);
const eventsOn = (attempt, item) => attempt.events.filter((event) => event.item === item);
const abilities = truth.map(({ ability }) => ability);

test("a student depends on the seed and their index alone", () => {
  expect(simulateTest({ items: 20 }).student(700)).toEqual({ attempt: attempts[700], truth: truth[700] });
  expect(simulateTest({ items: 20, seed: 2 }).student(700).attempt).not.toEqual(attempts[700]);
});

test("any test gives ordered logs inside the time allowed, and possible marks", async () => {
  const options = fc.record({ seed: fc.nat(), items: fc.integer({ min: 1, max: 15 }), adaptive: fc.boolean() });
  await fc.assert(
    fc.property(options, fc.nat(1e6), (chosen, index) => {
      const simulated = simulateTest(chosen);
      const { attempt } = simulated.student(index);
      const times = attempt.events.map(({ time }) => time);
      expect(times).toEqual(times.toSorted((a, b) => a - b));
      expect(times.at(-1) ?? 0).toBeLessThanOrEqual(60 * simulated.minutes * (attempt.timeAllowance ?? 1) + 1);
      for (const item of simulated.items) {
        if (item.id in attempt.marks) expect(item.scoreValues).toContain(attempt.marks[item.id]);
      }
    }),
  );
});

test("marks follow the partial credit model where nothing else is at work", () => {
  const pure = simulate({ students: 3000, items: 5, archetypes: 0, guessers: 0, minutes: Infinity });
  const { id, discrimination, steps } = pure.items[4];
  const topChance = ({ ability }) => {
    const weights = [1];
    for (const step of steps) weights.push(weights.at(-1) * Math.exp(discrimination * (ability - step)));
    return weights.at(-1) / weights.reduce((sum, weight) => sum + weight);
  };
  const observed = mean(pure.attempts, ({ marks }) => Number(marks[id] === 3));
  expect(Math.abs(observed - mean(pure.truth, topChance))).toBeLessThan(0.02);
  expect(pure.truth.every(({ finished, rapidGuesses }) => finished && rapidGuesses.length === 0)).toBe(true);
});

describe("the default cohort", () => {
  test("has standard ability, which its marks measure", () => {
    expect(Math.abs(mean(abilities))).toBeLessThan(0.15);
    expect(sampleStandardDeviation(abilities)).toBeCloseTo(1, 1);
    expect(sampleCorrelation(abilities, attempts.map(total))).toBeGreaterThan(0.8);
    expect(attempts[0].ability).toBeUndefined();
    expect(simulate({ students: 1, items: 20, abilityOutcome: true }).attempts[0].ability).toBe(abilities[0]);
  });

  test("has logs that tell of a typed mark without settling it", () => {
    const marked = attempts.filter(({ marks }) => "Q5" in marks);
    const typed = marked.map((attempt) => eventsOn(attempt, "Q5").filter(({ action }) => action === "type").length);
    const r = sampleCorrelation(
      typed,
      marked.map(({ marks }) => marks.Q5),
    );
    expect(r).toBeGreaterThan(0.15);
    expect(r).toBeLessThan(0.7);
  });

  test("ends a choice item on the key exactly when it is right", () => {
    for (const attempt of attempts.filter(({ marks }) => "Q2" in marks)) {
      const last = eventsOn(attempt, "Q2").findLast(({ action }) => action.startsWith("choose:"));
      expect(last.action === `choose:${items[1].key}`).toBe(attempt.marks.Q2 === 1);
    }
  });

  test("guesses in under a tenth of an item's time", () => {
    const guessers = attempts.filter((_, index) => truth[index].rapidGuesses.includes("Q10"));
    expect(guessers.length).toBeGreaterThan(20);
    for (const attempt of guessers) {
      const events = eventsOn(attempt, "Q10");
      expect(events.at(-1).time - events[0].time).toBeLessThan(items[9].seconds / 10);
    }
  });

  test("is too slow or too fast by its speed", () => {
    const speedOf = (cause) =>
      mean(
        truth.filter((_, index) => attempts[index].inefficiency === cause),
        (t) => t.speed,
      );
    expect(speedOf("tooSlow")).toBeLessThan(speedOf(undefined) - 1);
    expect(speedOf("tooFast")).toBeGreaterThan(speedOf(undefined) + 0.3);
  });

  test("has archetypes that differ by topic and not by ability", () => {
    const of = (archetype, value) =>
      mean(
        attempts.filter((_, index) => truth[index].archetype === archetype),
        value,
      );
    expect(of(1, ({ marks }) => marks.Q2) - of(0, ({ marks }) => marks.Q2)).toBeGreaterThan(0.3);
    expect(
      Math.abs(
        sampleCorrelation(
          abilities,
          truth.map(({ archetype }) => archetype),
        ),
      ),
    ).toBeLessThan(0.1);
  });
});

test("given items keep their ids, and faulty ones are named", () => {
  const item = {
    id: "__proto__",
    topic: "T",
    maximum: 1,
    difficulty: 0,
    kind: "choice",
    choices: ["x", "y"],
    key: "y",
  };
  const [attempt] = simulate({ students: 1, items: [item], minutes: Infinity }).attempts;
  expect(Object.keys(attempt.marks)).toEqual(["__proto__"]);
  expect(() => simulate({ items: [{ ...item, key: "z" }] })).toThrow(/__proto__: it needs two or more choices/);
  expect(() => simulate({ items: [item, item] })).toThrow(/same id/);
  expect(() => simulate({ items: [item], archetypes: 2 })).toThrow(/from 0 to 1 archetypes/);
});
