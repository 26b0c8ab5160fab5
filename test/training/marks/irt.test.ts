import { mean, range } from "d3-array";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { itemEstimate } from "../../../core/marks/estimates.ts";
import { selectStudents } from "../../../core/marks/matrix.ts";
import { correlation } from "../../../training/evaluation/figures.ts";
import { fitIrt } from "../../../training/marks/irt-fit.ts";
import { encodeResponses, sparseScores } from "../../../training/marks/responses.ts";
import { trainMarksModel } from "../../../training/marks/train.ts";
import { matrixOf, simulatedMarks } from "./cohorts.ts";
import { recovery } from "./generators.ts";
import { numbersOf, trained } from "./support.ts";

const irtOnly = { irtOnly: true };

function plainLogLikelihood(items, { students, marks }) {
  const thetas = range(-6, 6.01, 0.1);
  const curves = items.map(({ slope, intercepts, scoreValues }) =>
    thetas.map((theta) => {
      const weights = scoreValues.map((value, k) => Math.exp(slope * value * theta + intercepts[k]));
      return weights.map((weight) => weight / weights.reduce((a, b) => a + b));
    }),
  );
  const likelihood = (row, q) =>
    items.reduce((product, _, j) => product * (curves[j][q][marks[row * items.length + j]] ?? 1), 1);
  const marginal = (row) =>
    thetas.reduce((total, theta, q) => total + 0.1 * Math.exp((-theta * theta) / 2) * likelihood(row, q), 0);
  return students.reduce((total, _, row) => total + Math.log(marginal(row) / Math.sqrt(2 * Math.PI)), 0);
}

describe("the partial credit fit", () => {
  test("recovers the slopes that made the marks, with a third of the cells missing", async () => {
    const { matrix, slopes, abilities } = simulatedMarks({ students: 6000, missing: 0.33 });
    const { model, score } = await trained(matrix, irtOnly);
    expect(mean(model.items, ({ slope }, j) => Math.abs(slope / slopes[j] - 1))).toBeLessThan(0.07);
    expect(correlation((await score()).ability, abilities)).toBeGreaterThan(0.88);
  });

  test("reports the likelihood that plain integration gives, and sits at its maximum", () => {
    const { matrix } = simulatedMarks({ students: 1000, maxima: [1, 2, 1, 3, 1, 1], missing: 0.1 });
    const { items, logLikelihood } = fitIrt(sparseScores(encodeResponses(matrix)));
    expect(logLikelihood).toBeCloseTo(plainLogLikelihood(items, matrix), 1);
    for (const factor of [0.85, 1.15]) {
      const moved = items.with(3, { ...items[3], slope: items[3].slope * factor });
      expect(plainLogLikelihood(moved, matrix)).toBeLessThan(logLikelihood);
    }
  });

  test.each([
    ["a large cohort", 2000, 1],
    ["classes of 30", 30, 50],
  ])("gives intervals that cover about nine in ten of %s", async (_, students, cohorts) => {
    const covered = [];
    for (let seed = 1; seed <= cohorts; seed++) {
      const cohort = simulatedMarks({ students, seed });
      covered.push(recovery((await trainMarksModel(cohort.matrix, irtOnly)).model, cohort).coverage);
    }
    expect(mean(covered)).toBeGreaterThan(0.875);
    expect(mean(covered)).toBeLessThan(0.925);
  });

  test("covers the ablest and weakest too, where a class of 20 has set the scale's unit", async () => {
    const covered = [];
    for (const seed of range(1, 31)) {
      const { matrix, abilities } = simulatedMarks({ students: 220, seed, maxima: Array(40).fill(3) });
      const { model } = await trainMarksModel(selectStudents(matrix, range(20)), irtOnly);
      covered.push(recovery(model, { matrix, abilities }, (theta) => Math.abs(theta) > 1.2).coverage);
    }
    expect(mean(covered)).toBeGreaterThan(0.84);
  });

  test("keeps marks' meanings: an all-right item, an unused mark, and students with all or nothing", async () => {
    const rows = range(40).map((i) => [1, [0, 1, 3][i % 3], i % 3 > 0 ? 1 : 0, i % 2]);
    const matrix = matrixOf([...rows, [1, 3, 1, 1], [1, 0, 0, 0]], [1, 3, 1, 1]);
    const { model, score } = await trained(matrix);
    const [first] = (await score()).predictions;
    const [Q1, Q2] = model.items.map((item, j) => itemEstimate(item, first.scoreProbabilities(j)));
    expect(Q1.pCorrect).toBeGreaterThan(0.9);
    expect(Q1.pCorrect).toBeLessThan(1);
    expect(Q2.scoreValues).toEqual([0, 1, 2, 3]);
    expect(Q2.scoreProbabilities[2]).toBeGreaterThan(0);
    expect(Q2.scoreProbabilities[2]).toBeLessThan(0.03);
    const { ability } = await score(
      matrixOf(
        [
          [0, 0, 0, 0],
          [1, 1, 1, 1],
          [1, 2, 1, 1],
          [1, 3, 1, 1],
        ],
        [1, 3, 1, 1],
      ),
    );
    expect([...ability]).toEqual([...ability].sort((a, b) => a - b));
    expect(Math.max(...ability.map(Math.abs))).toBeLessThan(3);
  });

  test("takes 35-mark questions, and halved marks give the same abilities", async () => {
    const { matrix, abilities } = simulatedMarks({ students: 300, maxima: [35, 35, 20, 5, 1], sd: 3 });
    const whole = (await (await trained(matrix, irtOnly)).score()).ability;
    expect(correlation(whole, abilities)).toBeGreaterThan(0.93);
    const items = matrix.items.map(({ id, max }) => ({ id, max: max / 2 }));
    const halved = await trained({ ...matrix, items, marks: matrix.marks.map((mark) => mark / 2) }, irtOnly);
    expect(halved.model.items[3].scoreValues).toEqual([0, 0.5, 1, 1.5, 2, 2.5]);
    expect(correlation((await halved.score()).ability, whole)).toBeGreaterThan(0.999);
  });

  test("finds an item marked the wrong way round", async () => {
    const { matrix } = simulatedMarks();
    const marks = matrix.marks.map((mark, cell) => (cell % 20 === 1 ? 1 - mark : mark));
    expect((await trained({ ...matrix, marks }, irtOnly)).card.notes.join()).toMatch(/did worse.*: Q2\.$/);
  });

  test("is finite on any small sheet", async () => {
    const sheets = fc.array(fc.constantFrom(0.5, 1, 2.5, 7, 100), { minLength: 1, maxLength: 7 }).chain((maxima) => {
      const mark = (max) => fc.oneof(fc.constantFrom(null, 0, max), fc.double({ min: 0, max, noNaN: true }));
      return fc
        .array(fc.tuple(...maxima.map(mark)), { maxLength: 40, size: "max" })
        .map((rows) => matrixOf(rows, maxima));
    });
    const staysFinite = async (matrix) => {
      const { score, model, card } = await trained(matrix);
      expect(JSON.stringify({ model, card })).not.toContain("null");
      const { ability, predictions } = await score();
      expect([...ability, ...numbersOf(model, predictions)].every(Number.isFinite)).toBe(true);
    };
    await fc.assert(fc.asyncProperty(sheets, staysFinite), { numRuns: 40 });
  });
});
