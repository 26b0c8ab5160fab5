import * as fc from "fast-check";
import { expect, test } from "vitest";
import { auc, calibrationBins, calibrationError, kappa, logLoss } from "../../../training/evaluation/figures.ts";
import { foldsOf, stratifiedFolds } from "../../../training/evaluation/folds.ts";
import { minimise } from "../../../training/optimise/lbfgs.ts";

test("AUC is the share of positive-negative pairs in the right order, ties counting half", async () => {
  await fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(5), fc.nat(1)), { minLength: 1 }), (rows) => {
      const [positives, negatives] = [1, 0].map((label) => rows.filter((row) => row[1] === label));
      const wins = positives.flatMap(([a]) => negatives.map(([b]) => (Math.sign(a - b) + 1) / 2));
      expect(
        auc(
          rows.map((row) => row[0]),
          rows.map((row) => row[1]),
        ),
      ).toBe(wins.reduce((a, b) => a + b, 0) / wins.length);
    }),
  );
});

test("kappa, log loss and calibration match a working by hand", () => {
  // Agreement 0.75; by chance 0.75 × 0.5 + 0.25 × 0.5.
  expect(kappa([1, 1, 1, 0], [1, 1, 0, 0])).toBeCloseTo(0.5);
  expect(logLoss([0.8, 0.4], [1, 0])).toBeCloseTo(-(Math.log(0.8) + Math.log(0.6)) / 2);
  expect(calibrationError(calibrationBins([0.2, 0.2, 0.9, 0.9], [0, 1, 1, 1]))).toBeCloseTo((0.3 + 0.1) / 2);
});

test("folds are stratified, keep retakes together and ignore the order of rows", () => {
  const students = Array.from({ length: 200 }, (_, row) => `s${row % 100}`);
  const outcomes = students.map((_, row) => Number(row % 100 < 20));
  const { of } = stratifiedFolds(students, outcomes, 5, 1);
  expect(of.slice(0, 100)).toEqual(of.slice(100));
  for (let fold = 0; fold < 5; fold++)
    expect(outcomes.filter((outcome, row) => outcome && of[row] === fold)).toHaveLength(8);
  expect(stratifiedFolds(students.toReversed(), outcomes.toReversed(), 5, 1).of).toEqual(of.toReversed());
});

test("given folds must cover every student, once", () => {
  const given = (...rows) =>
    foldsOf(
      rows.map(([student, fold]) => ({ student, fold, events: [] })),
      5,
      1,
    );
  expect(given(["a", "x"], ["b", "y"])).toEqual({ count: 2, of: Int32Array.of(0, 1) });
  expect(() => given(["a", "x"], ["b", "y"], ["c"])).toThrow("Student c has no fold");
  expect(() => given(["a", "x"], ["a", "y"])).toThrow("two folds");
});

test("the optimiser finds the minimum of Rosenbrock's valley", () => {
  const valley = ([x, y], gradient) => {
    gradient.set([-2 * (1 - x) - 400 * x * (y - x * x), 200 * (y - x * x)]);
    return (1 - x) ** 2 + 100 * (y - x * x) ** 2;
  };
  expect([...minimise(valley, Float64Array.of(-1.2, 1), { maxIterations: 2000, tolerance: 0 })]).toEqual([
    expect.closeTo(1, 4),
    expect.closeTo(1, 4),
  ]);
});
