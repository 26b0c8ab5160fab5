import { mean, range } from "d3-array";
import { expect, test } from "vitest";
import { trainMarksModel } from "../../../training/marks/train.ts";
import { simulatedMarks } from "./cohorts.ts";
import { probitBank, recovery } from "./generators.ts";

const train = (matrix, anchor) =>
  trainMarksModel(matrix, { irtOnly: true, anchor: anchor && { manifest: { marks: anchor } } });

const { matrix: firstMarks } = simulatedMarks({ students: 3000 });
const { model: first } = await train(firstMarks);

test("an anchor keeps the scale for an abler cohort, despite a new item and one that has leaked", async () => {
  const shift = (_, item) => (item === 4 ? 1.5 : 0);
  const later = simulatedMarks({ students: 3000, seed: 2, mean: 0.6, sd: 0.8, shift });
  later.matrix.items[0].id = "new";
  const { model, card } = await train(later.matrix, first);
  expect(model.ability.mean).toBeCloseTo(0.6, 1);
  expect(model.ability.sd).toBeCloseTo(0.8, 1);
  expect(card.notes.join()).toMatch(/linked through 18 items.*standard error is 0\.0\d.*easier or harder: Q5\./);
  const { bias, rmse } = recovery(model, later);
  expect(Math.abs(bias)).toBeLessThan(0.05);
  expect(rmse).toBeLessThan(0.4);
});

test.each([
  ["one paper", { items: 12 }, [150, 12], [150, 12]],
  [
    "a thin bank with guessing and skewed abilities",
    { items: 40, guess: (j) => (j % 3 ? 0 : 0.3), skew: 0.2 },
    [150, 10],
    [80, 12],
  ],
])("on %s, the stated errors of the mean and the SD are the size of the real ones", async (_, bank, before, after) => {
  const errors = [];
  for (const seed of range(16)) {
    const { sit, forms } = probitBank({ ...bank, seed });
    const anchor = (await train(sit(before[0], forms.random(before[1])).matrix)).model;
    const { model } = await train(sit(after[0], forms.random(after[1]), 0.3).matrix, anchor);
    errors.push([(model.ability.mean - 0.3) / model.linkError, Math.log(model.ability.sd) / model.linkUnitError]);
  }
  for (const part of [0, 1]) {
    const rootMeanSquare = Math.sqrt(mean(errors, (zs) => zs[part] ** 2));
    expect(rootMeanSquare).toBeGreaterThan(0.5);
    expect(rootMeanSquare).toBeLessThan(1.3);
  }
});

test.each([60, 1000])("an unrelated paper that also uses Q1 to Q20 is refused, with %i students", async (students) => {
  for (const seed of range(3)) {
    const anchor = (await train(probitBank({ items: 20, seed }).sit(students).matrix)).model;
    const { matrix } = simulatedMarks({ students, seed, maxima: Array(20).fill(1) });
    await expect(train(matrix, anchor)).rejects.toThrow(/do not behave as they did/);
  }
});

test.each([
  [0, /shares no item/],
  [2, /shares only 2 items/],
])("an anchor that shares %i items is refused", async (shared, message) => {
  const { matrix } = simulatedMarks({ students: 50 });
  const items = matrix.items.map(({ id, max }, j) => ({ id: j < shared ? id : `other ${id}`, max }));
  await expect(train({ ...matrix, items }, first)).rejects.toThrow(message);
});

test("a scale's id is the same for the same marks, new for others, and kept through an anchor", async () => {
  const { matrix } = simulatedMarks({ seed: 3 });
  expect((await train(firstMarks)).model.scaleId).toBe(first.scaleId);
  expect((await train(matrix)).model.scaleId).not.toBe(first.scaleId);
  const { model: second } = await train(matrix, first);
  const { model: third } = await train(simulatedMarks({ seed: 4 }).matrix, second);
  expect(third.scaleId).toBe(first.scaleId);
  expect(third.linkError).toBeGreaterThan(second.linkError);
});
