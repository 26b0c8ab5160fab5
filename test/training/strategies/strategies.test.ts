import { mean, sum } from "d3-array";
import { describe, expect, it } from "vitest";
import { estimatesTable } from "../../../batch/estimates-table.ts";
import type { LabelledAttempt } from "../../../core/attempt.ts";
import { wordMessage } from "../../../core/messages/index.ts";
import { createScorer } from "../../../core/scorer.ts";
import { loadOnnxRuntime } from "../../../runtime/onnx.ts";
import { train } from "../../../training/train.ts";
import {
  adjustedRandIndex,
  cohortOf,
  type Found,
  PLANTED,
  STRUCTURELESS,
  strategiesOf,
  type Way,
} from "../../support/ways-of-working.ts";

const itemOf = (ways: Way[], students = 300, answer?: string) =>
  strategiesOf(cohortOf(ways, students, 1, answer).attempts).model.items[0];
const idsOf = (found: Found, attempts: LabelledAttempt[]) => attempts.map((attempt) => found.classify(attempt)?.id);

describe("what is found", () => {
  it.each(Object.entries(PLANTED))("recovers %s, for students not trained on", (_, ways) => {
    const found = strategiesOf(cohortOf(ways, 300, 1).attempts);
    const { attempts, truth } = cohortOf(ways, 150, 2);
    expect(adjustedRandIndex(truth, idsOf(found, attempts))).toBeGreaterThan(0.8);
    const labels = found.model.items[0].strategies.map(({ label }) => label);
    expect(new Set(labels).size).toBe(ways.length);
  });

  it.each(Object.entries(STRUCTURELESS))("finds none in %s", (name, ways) => {
    const { strategies, classifier, none } = itemOf(ways, 500);
    expect([strategies, classifier]).toEqual([[], undefined]);
    expect(none?.code).toBe(name === "answers only" ? "strategies-only-answers" : "strategies-no-groups");
  });

  it("finds none in a continuum of length, however many students there are", () => {
    expect(itemOf(STRUCTURELESS["one loop, any number of times"], 5000).strategies).toEqual([]);
  });

  it("says when there are too few logs", () => {
    const { none } = itemOf(PLANTED.scripts, 20);
    expect(none && wordMessage(none)).toMatch(/30 .* has 20/);
  });

  it("forms the same groups with no marks", () => {
    const { attempts } = cohortOf(PLANTED.scripts, 200, 1);
    const unmarked = strategiesOf(attempts.map((attempt) => ({ ...attempt, marks: undefined })));
    expect(idsOf(unmarked, attempts)).toEqual(idsOf(strategiesOf(attempts), attempts));
    expect(unmarked.model.items[0].strategies[0].passRate).toBeUndefined();
  });
});

describe("answers", () => {
  it("define no strategy, whatever they are called and however many actions they take", () => {
    const { attempts } = cohortOf(STRUCTURELESS["random actions"], 300, 1, "pick");
    for (const attempt of attempts) {
      attempt.events = attempt.events.flatMap((event) =>
        event.action.startsWith("pick:")
          ? ["hover", "pick", "lock"].map((verb) => ({ ...event, action: event.action.replace("pick", verb) }))
          : [event],
      );
    }
    const [{ strategies, wrongAnswers }] = strategiesOf(attempts).model.items;
    expect(strategies).toEqual([]);
    expect(wrongAnswers[0].answer).toBe("hover:B, lock:B, pick:B");
  });

  const WAYS_OF_ANSWERING: Record<string, (option: string, student: number) => string[]> = {
    "keys, of which the right answer has more": (option) =>
      [...(option === "A" ? "3.1415" : "22")].map((key) => `keypress:${key}`),
    "drafts, of which the wrong ones are all different": (option, student) =>
      ["", "2", "25"].map((rest) => `type:${option === "A" ? 4 : 1000 + student}${rest}`),
    "a dialog for each option": (option) => [`open_${option}_dialog`, `book=page${option.charCodeAt(0)}`],
    "names with no separator": (option) => [`opt${option}`, `confirm${option}`, "weiter"],
    "another script": (option) => [`悬停：${option}`, `选择：${option}`],
    feedback: (option) => [`choose:${option}`, ...(option === "A" ? ["praise", "star"] : ["sorry", "solution"])],
  };
  const answering = (ways: Way[], answer: (option: string, student: number) => string[]) => {
    const cohort = cohortOf(ways, 200, 1);
    for (const [student, attempt] of cohort.attempts.entries())
      attempt.events = attempt.events.flatMap((event) =>
        event.action.startsWith("choose:")
          ? answer(event.action.slice(-1), student).map((action) => ({ ...event, action }))
          : [event],
      );
    return cohort;
  };

  it.each(Object.entries(WAYS_OF_ANSWERING))("define none with no marks to go by: %s", (_, answer) => {
    const { attempts, truth } = answering(PLANTED.scripts, answer);
    const found = strategiesOf(attempts.map((attempt) => ({ ...attempt, marks: undefined })));
    expect(adjustedRandIndex(truth, idsOf(found, attempts))).toBeGreaterThan(0.95);
    expect(JSON.stringify(found.model)).not.toMatch(/type:1/);
  });

  it("are told from the work where one verb does both", () => {
    const { attempts, truth } = answering(PLANTED.scripts, (option) => [option === "A" ? "yes" : "no"]);
    for (const event of attempts.flatMap(({ events }) => events.slice(1, -1))) event.action = `click:${event.action}`;
    const found = strategiesOf(attempts);
    expect(adjustedRandIndex(truth, idsOf(found, attempts))).toBeGreaterThan(0.95);
    expect(found.model.items[0].wrongAnswers.map(({ answer }) => answer)).toEqual(["click:no"]);
  });

  it("are not named by their last key, or by a draft that many typed on the way", () => {
    const wrongAnswers = (answer: (option: string, student: number) => string[]) =>
      strategiesOf(answering(PLANTED.scripts, answer).attempts).model.items[0].wrongAnswers;
    expect(wrongAnswers(WAYS_OF_ANSWERING["keys, of which the right answer has more"])).toEqual([]);
    expect(wrongAnswers((option, student) => (option === "A" ? ["type:72"] : ["type:4", `type:4${student}`]))).toEqual(
      [],
    );
  });

  it("are listed apart where they are wrong and common", () => {
    const { wrongAnswers } = itemOf(PLANTED.scripts, 400);
    expect(wrongAnswers.map(({ answer }) => answer)).toEqual(["choose:B", "choose:C"]);
    expect(wrongAnswers[0].share).toBeCloseTo(0.35, 1);
  });
});

describe("what is said", () => {
  it("gives each strategy its share, pass rate, words and path", () => {
    const { strategies } = itemOf(PLANTED.scripts, 600);
    expect(sum(strategies, ({ students }) => students)).toBe(600);
    for (const [place, { share, passRate }] of PLANTED.scripts.entries()) {
      expect(strategies[place].share).toBeCloseTo(share, 1);
      expect(Math.abs((strategies[place].passRate ?? 9) - (passRate ?? 0))).toBeLessThan(0.1);
    }
    expect(strategies[1].description).toMatch(/used .*“trace”/);
    expect(strategies[1].description).toMatch(/usually took \d+ actions in \d+ s, and the other students/);
    expect(strategies[1].path.map(({ action }) => action)).toEqual(["graph", "trace", "ruler", "(answer)"]);
    expect(strategies[2].label).toMatch(/^Took at most/);
  });

  it("speaks of controls where actions are their settings", () => {
    const labels = itemOf(PLANTED.controls).strategies.map(({ label }) => label);
    expect(labels.toSorted()).toEqual(["Changed several controls at once", "Tried each of the 4 controls alone"]);
  });

  it("holds nothing that only a few students did, however often they sat the test", () => {
    const { attempts } = cohortOf(PLANTED.scripts, 100, 1);
    const retakes = attempts.slice(0, 4).flatMap((attempt) => {
      const events = attempt.events.toSpliced(1, 0, { item: "Q1", action: "secret", time: 0.1 });
      return Array.from({ length: 10 }, (_, sitting) => ({ ...attempt, attempt: `${sitting}`, events }));
    });
    const { model } = strategiesOf([...retakes, ...attempts.slice(4)]);
    expect(model.items[0].students).toBe(100);
    expect(JSON.stringify(model)).not.toContain("secret");
  });
});

describe("retraining", () => {
  it("keeps numbers when shares change, and never uses one twice", () => {
    const [table, graph, guess, hint] = PLANTED["five scripts that share steps"];
    const idFor = (found: Found, way: Way) => found.classify(cohortOf([way], 1, 5).attempts[0])?.id;
    const first = strategiesOf(cohortOf([table, graph, guess], 300, 1).attempts);
    const later = [{ ...table, share: 0.1 }, { ...guess, share: 0.6 }, hint];
    const second = strategiesOf(cohortOf(later, 300, 2).attempts, first.model);
    expect([table, guess].map((way) => idFor(second, way))).toEqual([table, guess].map((way) => idFor(first, way)));
    expect(idFor(second, hint)).toBe(4);
  });
});

describe("scoring", () => {
  it("is as sure of an unfinished log as it is right", () => {
    const ways = PLANTED["five scripts that share steps"];
    const found = strategiesOf(cohortOf(ways, 600, 1).attempts);
    const guesses = cohortOf(ways, 400, 2).attempts.map((attempt) => ({
      early: found.classify({ student: attempt.student, events: attempt.events.slice(0, 2) }),
      final: found.classify(attempt),
    }));
    const right = mean(guesses, ({ early, final }) => Number(early?.id === final?.id)) ?? 0;
    expect(right).toBeGreaterThan(0.55);
    expect(Math.abs((mean(guesses, ({ early }) => early?.probability) ?? 0) - right)).toBeLessThan(0.08);
  });

  it("reaches the estimate and its CSV from a model that was trained on untimed logs alone", async () => {
    const attempts = cohortOf(PLANTED.scripts, 80, 1).attempts.map(({ student, events }) => ({
      student,
      events: events.map(({ item, action }) => ({ item, action })),
    }));
    const bundle = await train(attempts, { threads: 1 });
    const scorer = await createScorer(bundle, await loadOnnxRuntime());
    const estimates = await scorer.score(attempts);
    const [{ id, label, students }] = bundle.manifest.strategies?.items[0].strategies ?? [];
    const own = estimates.filter(({ strategies }) => strategies?.Q1.id === id);
    expect(own).toHaveLength(students);
    const { header, lines } = estimatesTable("csv", bundle.manifest, []);
    const line = (one) => lines([one]).toString();
    expect(header).toContain("Q1_strategy,Q1_strategy_label");
    expect(line(own[0])).toContain(`,${id},${label},`);
  });

  it("reaches the estimate, except for a log that is only opened or unlike any in training", async () => {
    const { attempts } = cohortOf(PLANTED.scripts, 80, 1);
    const bundle = await train(attempts, { threads: 1 });
    const scorer = await createScorer(bundle, await loadOnnxRuntime());
    const logs = [["graph", "trace", "trace", "ruler", "choose:A", "leave"], ["graph", "trace"], [], ["x", "y", "z"]];
    const estimates = await scorer.score(
      logs.map((actions) => ({
        student: "new",
        events: ["enter", ...actions].map((action, step) => ({ item: "Q1", action, time: 3 * step })),
      })),
    );
    await scorer.release();
    const graph = bundle.manifest.strategies?.items[0].strategies.find(({ path }) => path[0].action === "graph");
    const expected = { id: graph?.id, label: graph?.label, probability: expect.closeTo(0.9, 0.5) };
    expect(estimates.map(({ items }) => items?.Q1.strategy)).toEqual([expected, expected, undefined, undefined]);
  });
});
