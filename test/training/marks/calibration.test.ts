/** Ability from marks alone, on students who do not follow the model. */
import { mean, range } from "d3-array";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { tabulateCurves } from "../../../core/marks/curves.ts";
import { posteriorFromMarks } from "../../../core/marks/posterior.ts";
import { trainMarksModel } from "../../../training/marks/train.ts";
import { probitBank, recovery, withOptions } from "./generators.ts";
import { numbersOf, trained } from "./support.ts";

const calibrate = async (matrix) => (await trainMarksModel(matrix, { irtOnly: true })).model;
const guessed = ({ items }) => items.filter(({ guessing }) => guessing !== undefined);
const weak = (theta) => theta < -1.3;

describe("guessing", () => {
  test.each([
    ["known", (matrix) => withOptions(matrix, 4)],
    ["not known", (matrix) => matrix],
  ])(
    "is allowed for where the number of options is %s, so that weak students' intervals hold",
    async (_, described) => {
      const coverages = [];
      for (const seed of [1, 2, 3]) {
        const { sit } = probitBank({ seed, guess: () => 0.25 });
        const model = await calibrate(described(sit(1000).matrix));
        expect(mean(guessed(model), ({ guessing }) => guessing)).toBeCloseTo(0.25, 1);
        coverages.push(recovery(model, sit(3000), weak).coverage);
      }
      expect(mean(coverages)).toBeGreaterThan(0.8);
    },
  );

  test("is chosen on a sample of a large cohort, and fitted to all of it", async () => {
    const model = await calibrate(probitBank({ items: 12, guess: () => 0.25 }).sit(16_000).matrix);
    expect(guessed(model).map(({ students }) => students)).toEqual(Array(12).fill(16_000));
  });

  test("is found on two-mark items beside open ones, and the whole model trains and scores", async () => {
    const { sit } = probitBank({ items: 16, guess: (j) => (j % 4 ? 0.3 : 0), max: (j) => (j % 4 ? 1 : 2) });
    const { matrix } = sit(800);
    const items = matrix.items.map((item) => ({ ...item, max: 2 }));
    const marks = matrix.marks.map((mark, cell) => (cell % 4 ? 2 * mark : mark));
    const { model, card, score } = await trained({ ...matrix, items, marks });
    expect(guessed(model).map(({ scoreValues }) => scoreValues)).toEqual(Array(12).fill([0, 2]));
    expect(card.notes.join()).toMatch(/guessing on 12 items/);
    expect(numbersOf(model, (await score()).predictions).every((chance) => chance > 0 && chance < 1)).toBe(true);
  });

  test("is not found where there is none, and stated options then do no harm", async () => {
    const { sit } = probitBank();
    const { matrix } = sit(1000);
    const later = sit(2000);
    const plain = await calibrate(matrix);
    expect(guessed(plain)).toEqual([]);
    const { rmse } = recovery(await calibrate(withOptions(matrix, 4)), later);
    expect(rmse).toBeLessThan(1.02 * recovery(plain, later).rmse);
  });
});

test.each(["whole", "random", "adaptive", "greedy"])(
  "after training on %s forms, every form is unbiased",
  async (design) => {
    const { sit, forms } = probitBank({ items: 40, seed: 2, max: (j) => (j % 5 ? 1 : 2) });
    const model = await calibrate(sit(800, design === "whole" ? forms.whole : forms[design](8)).matrix);
    for (const form of [forms.whole, ...["hardest", "easiest", "random", "adaptive"].map((name) => forms[name](8))]) {
      const { bias, coverage } = recovery(model, sit(600, form));
      expect(Math.abs(bias)).toBeLessThan(0.2);
      expect(coverage).toBeGreaterThan(0.84);
    }
  },
);

test.each([
  [6, 2],
  [8, undefined],
])("tiers of %i items from a bank of 12 are named only if they share none", async (length, count) => {
  const { sit, forms } = probitBank({ items: 12 });
  const { matrix } = sit(200, (theta) => forms[theta > 0 ? "hardest" : "easiest"](length)(theta));
  const { model, card } = await trainMarksModel(matrix, { irtOnly: true });
  expect(model.unlinkedForms).toBe(count);
  expect(/no item in common: Q1\b.*; Q7\b/.test(card.notes.join())).toBe(count === 2);
});

test("an item that nobody sat in training is taken for an average one, and so is flatter than most", async () => {
  const { sit, forms } = probitBank({ items: 12 });
  const { items } = await calibrate(sit(300, forms.easiest(11)).matrix);
  expect(items[11]).toMatchObject({ students: 0, source: "bank" });
  const share = items[11].slope / mean(items.slice(0, 11), ({ slope }) => slope);
  expect(share).toBeGreaterThan(0.4);
  expect(share).toBeLessThan(0.8);
});

test("a higher mark never lowers ability, even after training on one small class with items that are mere noise", async () => {
  const maxima = range(12).map((j) => [1, 1, 4, 20][j % 4]);
  const models = await Promise.all(
    range(12).map((seed) => {
      const { sit, random } = probitBank({ items: 12, seed, max: (j) => maxima[j], guess: (j) => (j % 4 ? 0 : 0.25) });
      const { matrix } = sit(25);
      const marks = matrix.marks.map((mark, cell) => (cell % 4 === 1 ? Math.round(random()) : mark));
      return calibrate(withOptions({ ...matrix, marks }, 4));
    }),
  );
  const share = fc.double({ min: 0, max: 1, noNaN: true });
  const papers = fc.tuple(...maxima.map(() => fc.oneof(share, fc.constantFrom(0, 1, Number.NaN))));
  const raising = (curves, shares, item, from, by) => {
    const ability = (own) =>
      posteriorFromMarks(
        curves,
        shares.with(item, own).map((part, j) => part * maxima[j]),
      ).mean;
    expect(ability(from + by)).toBeGreaterThan(ability(from) - 1e-9);
  };
  const anyCurves = fc.constantFrom(...models.map((model) => tabulateCurves(model)));
  fc.assert(fc.property(anyCurves, papers, fc.nat(11), share, share, raising), { numRuns: 1000 });
});

test("a large bank with fine marks is calibrated from seven items a student", async () => {
  const { sit, forms } = probitBank({ items: 100, max: (j) => 7 + (j % 30) });
  const asShares = ({ matrix, abilities }) => {
    const marks = matrix.marks.map((mark, cell) => mark / matrix.items[cell % 100].max);
    return { abilities, matrix: { ...matrix, items: matrix.items.map(({ id }) => ({ id, max: 1 })), marks } };
  };
  const model = await calibrate(asShares(sit(700, forms.random(7))).matrix);
  const { bias, coverage, rmse } = recovery(model, asShares(sit(1000, forms.random(7))));
  expect(Math.abs(bias)).toBeLessThan(0.05);
  expect(coverage).toBeGreaterThan(0.84);
  expect(rmse).toBeLessThan(0.5);
});
