import { fromBinary } from "@bufbuild/protobuf";
import { ModelProtoSchema } from "onnx-buf";
import { describe, expect, test } from "vitest";
import { createScorer } from "../../core/scorer.ts";
import { loadOnnxRuntime } from "../../runtime/onnx.ts";
import { evaluateLogs } from "../../training/evaluation/evaluate-logs.ts";
import { simulate } from "../../training/simulate/simulate.ts";
import { train } from "../../training/train.ts";
import { plantedAttempts } from "../support/planted.ts";
import { cohortOf, STRUCTURELESS } from "../support/ways-of-working.ts";

const alone = { threads: 1 };
const score = async (bundle, attempts) => (await createScorer(bundle, await loadOnnxRuntime())).score(attempts);
const aBeforeB = (actions) =>
  Number(actions.includes("dial_a") && actions.indexOf("dial_a") < actions.lastIndexOf("dial_b"));

describe("what is learnt", () => {
  test("an order of actions, better than the linear baseline learns it", async () => {
    const { allItems } = await evaluateLogs(plantedAttempts(1500, aBeforeB), { ...alone, folds: 2 });
    expect(allItems.model.auc).toBeGreaterThan(0.99);
    expect(allItems.model.logLoss).toBeLessThan(allItems.linear.logLoss);
  });

  test("nothing from shuffled labels, and the estimate says so", async () => {
    const attempts = plantedAttempts(1000, (_, random) => Number(random() < 0.5));
    const { allItems } = await evaluateLogs(attempts, { ...alone, folds: 3 });
    expect(Math.abs(allItems.model.auc - 0.5)).toBeLessThan(0.05);
    expect(allItems.model.logLoss).toBeLessThan(allItems.flat.logLoss + 0.01);
    expect((await score(await train(attempts, alone), attempts))[0].items.Q1.thin).toContain("said nothing");
  });

  test("ability whose 90% intervals cover the truth early and late, with marks and without", async () => {
    const { attempts, truth } = simulate({ students: 1600, items: 8, seed: 2 });
    const bundle = await train(
      attempts.slice(0, 600).map(({ efficient, ...attempt }) => attempt),
      alone,
    );
    const errors = [];
    for (const [items, marked] of [
      [1, false],
      [3, true],
      [8, false],
      [8, true],
    ]) {
      const seen = (id) => Number(id.slice(1)) <= items;
      const sofar = attempts.slice(600).map(({ student, events, marks }) => ({
        student,
        events: events.filter(({ item }) => seen(item)),
        marks: Object.fromEntries(Object.entries(marks).filter(([item]) => marked && seen(item))),
      }));
      const estimates = await score(bundle, sofar);
      const covered = estimates.filter(
        ({ ability: { interval } }, row) =>
          interval[0] < truth[600 + row].ability && truth[600 + row].ability < interval[1],
      );
      expect(covered.length / estimates.length).toBeGreaterThan(0.86);
      expect(covered.length / estimates.length).toBeLessThan(0.94);
      errors.push(estimates.reduce((total, { ability }) => total + ability.se, 0));
    }
    expect(errors).toEqual(errors.toSorted((a, b) => b - a));
  });

  test("an outside measure on its own scale, from covariates", async () => {
    const attempts = plantedAttempts(200, () => 0).map(({ student, events }, row) => ({
      student,
      events,
      covariates: { prior: row % 10 },
      ability: 400 + 20 * (row % 10) + (row % 7),
    }));
    const bundle = await train(attempts, alone);
    const [{ ability, items }] = await score(bundle, [attempts[8]]);
    expect([ability.scale, items]).toEqual(["outcome", undefined]);
    expect(Math.abs(ability.estimate - 563)).toBeLessThan(10);
  });

  test("an action that gives the answer away is named on the card, with the figure without it", async () => {
    const { card } = (
      await train(
        plantedAttempts(400, (actions) => Number(actions.at(-2) === "dial_c")),
        alone,
      )
    ).manifest;
    expect(card.logs.giveaways).toMatchObject([{ item: "Q1", actions: ["dial_c"], precision: 1, recall: 1 }]);
    expect(card.logs.giveaways[0].aucWith).toBeGreaterThan(0.99);
    expect(card.logs.giveaways[0].aucWithout).toBeLessThan(0.62);
  });

  test("the figure without an answer is without the wrong ones too, however they are named", async () => {
    const { attempts } = cohortOf(STRUCTURELESS["two actions, short logs"], 100, 1, "wahl");
    for (const event of attempts.flatMap(({ events }) => events)) event.action = event.action.replace(":", "=");
    const [leak] = (await train(attempts, alone)).manifest.card.logs.giveaways;
    expect(leak).toMatchObject({ actions: ["wahl=A"], onlyAnswers: true });
    expect(leak.aucWithout).toBeLessThan(0.7);
  });
});

describe("training", () => {
  test("gives the same bundle on any number of threads and in any order of rows, and another with another seed", async () => {
    const attempts = plantedAttempts(120, aBeforeB);
    const { id } = await train(attempts, alone);
    expect((await train(attempts.toReversed(), { threads: 2 })).id).toBe(id);
    expect((await train(attempts, { ...alone, seed: 2 })).id).not.toBe(id);
  });

  test("serves one of the study's networks when asked", async () => {
    const bundle = await train(plantedAttempts(600, aBeforeB), {
      ...alone,
      network: { cell: "gru", layers: 2, units: 10, expert: false },
    });
    expect(bundle.manifest.logs.items.blend.signals).toEqual(["network"]);
    const { node } = fromBinary(ModelProtoSchema, bundle.files.get("items.onnx")).graph;
    expect(node.filter(({ opType }) => opType === "GRU")).toHaveLength(2);
    expect(bundle.manifest.card.logs.heldOut.allItems.model.auc).toBeGreaterThan(0.95);
  });

  test("on twenty students, with a one-class item, gives finite estimates that say they are thin", async () => {
    const attempts = simulate({ students: 20, items: 4 }).attempts.map((attempt) => ({
      ...attempt,
      marks: { ...attempt.marks, Q3: 1 },
    }));
    const bundle = await train(attempts, alone);
    const [{ items, ability }] = await score(bundle, attempts);
    expect(bundle.manifest.card.logs.thinItems).toContainEqual(
      expect.objectContaining({ item: "Q3", reason: "too few students' marks differ" }),
    );
    expect(items.Q3.pCorrect).toBeGreaterThan(0.85);
    for (const part of [...Object.values(items), ability]) expect(part.thin).toEqual(expect.any(String));
    expect(ability.se).toBeGreaterThan(0.5);
  });

  test("gives every mark of a long item a chance", async () => {
    const attempts = plantedAttempts(
      300,
      (actions, random) => Math.floor(18 * random()) + (actions.includes("dial_a") ? 18 : 0),
    );
    const estimates = await score(await train(attempts, alone), attempts);
    expect(estimates[0].items.Q1.scoreProbabilities.filter((chance) => chance > 0)).toHaveLength(36);
    expect(estimates.every(({ items }, row) => items.Q1.pCorrect > 0.5 === attempts[row].marks.Q1 >= 18)).toBe(true);
  });

  test("refuses too few students, and outcomes that never vary", async () => {
    await expect(train(plantedAttempts(5, aBeforeB), alone)).rejects.toThrow("at least 10 students");
    await expect(
      train(
        plantedAttempts(50, () => 1),
        alone,
      ),
    ).rejects.toThrow("nothing to predict");
    await expect(train([], alone)).rejects.toThrow("nothing to train on");
  });
});
