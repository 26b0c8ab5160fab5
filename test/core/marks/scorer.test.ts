import { mean, range, sum } from "d3-array";
import { expect, test } from "vitest";
import { archetypeOf } from "../../../core/marks/estimates.ts";
import { markEvidence } from "../../../core/marks/evidence.ts";
import { columnsOf } from "../../../core/marks/likelihoods.ts";
import { marksMatrix, selectStudents } from "../../../core/marks/matrix.ts";
import { createMarksScorer } from "../../../core/marks/scorer.ts";
import { adaptOnnxRuntime } from "../../../core/onnx-runtime.ts";
import { createScorer } from "../../../core/scorer.ts";
import { train } from "../../../training/train.ts";
import { simulatedMarks } from "../../training/marks/cohorts.ts";
import { evidenceOf, numbersOf, runtime, trained } from "../../training/marks/support.ts";

const { matrix } = simulatedMarks({
  students: 1500,
  shift: (student, item) => (item < 3 ? (student % 2) * 3 - 1.5 : 0),
});
const { model, graphs, scorer, score } = await trained(matrix);

const attempts = matrix.students.map((student, row) => ({
  student,
  events: [],
  marks: Object.fromEntries(matrix.items.map(({ id }, j) => [id, matrix.marks[row * 20 + j]])),
}));

/** A function from one student's marks to their estimate, through a whole bundle. */
async function estimator(cohort, options) {
  const whole = await createScorer(await train(cohort, options), runtime);
  return async (marks, adaptive) => (await whole.score([{ student: "S", events: [], marks, adaptive }]))[0];
}
const estimateOf = await estimator(attempts.slice(0, 600));

test("soft evidence gives Bayes' answer, as plain integration does", async () => {
  const ratios = model.items.map(({ scoreValues }, j) => scoreValues.map((_, k) => 0.2 + ((j + 2 * k) % 5)));
  const evidence = [ratios.map((likelihoods, item) => ({ item, likelihoods }))];
  const [blended] = await scorer.predictEach(evidence);

  const thetas = range(-6, 6, 0.02);
  const curve = ({ slope, scoreValues, intercepts }, theta) => {
    const weights = scoreValues.map((value, k) => Math.exp(slope * value * theta + intercepts[k]));
    return weights.map((weight) => weight / sum(weights));
  };
  const expected = (value, without) => {
    const likelihood = (theta, item, j) => (j === without ? 1 : sum(curve(item, theta), (p, k) => p * ratios[j][k]));
    const weights = thetas.map((theta) =>
      model.items.reduce((w, item, j) => w * likelihood(theta, item, j), Math.exp((-theta * theta) / 2)),
    );
    return sum(thetas, (theta, q) => weights[q] * value(theta)) / sum(weights);
  };
  const { scorer: byGraph } = await trained(matrix, { irtOnly: true });
  for (const byIrt of [byGraph, await createMarksScorer(model, undefined, runtime)]) {
    const [{ scoreProbabilities }] = await byIrt.predictEach(evidence);
    for (const [k, chance] of scoreProbabilities(4).entries()) {
      expect(chance).toBeCloseTo(
        expected((theta) => curve(model.items[4], theta)[k], 4),
        3,
      );
    }
  }
  expect(sum(blended.scoreProbabilities(4))).toBeCloseTo(1, 5);
  expect(sum(blended.archetypeProbabilities)).toBeCloseTo(1, 5);
  expect(blended.fitsNone).toBe(false);
});

test("with no evidence the estimate is the cohort's, and says that it is thin", async () => {
  const { estimate, se, thin } = (await estimateOf({})).ability;
  expect([estimate, se, thin]).toEqual([expect.closeTo(0, 3), expect.closeTo(1, 2), expect.any(String)]);
  const [prediction] = await scorer.predictEach([[]]);
  expect(archetypeOf(model, prediction).thin).toEqual(expect.any(String));
});

test("the browser's runtime gives the same scores", async () => {
  const web = await import("onnxruntime-web");
  web.env.wasm.numThreads = 1;
  const inBrowser = await createMarksScorer(model, graphs["marks.onnx"], adaptOnnxRuntime(web));
  const few = selectStudents(matrix, range(20));
  const native = numbersOf(model, (await score(few)).predictions);
  const values = numbersOf(model, await inBrowser.predictEach(evidenceOf(model, few)));
  expect(values).toEqual(native.map((value) => expect.closeTo(value, 4)));
});

test("following the next item beats the paper's order, and stops", async () => {
  const sit = async (row, choose, length) => {
    const marks = {};
    for (let count = 0; ; count++) {
      const { ability, next } = await estimateOf(marks, { maxExposure: 1 });
      if (next.stop || count === length) return { se: ability.se, length: count };
      const item = choose(next, count);
      marks[item] = attempts[row].marks[item];
    }
  };
  const adaptive = (next) => next.item;
  const cohort = async (choose, length) => {
    const sittings = [];
    for (const row of range(30)) sittings.push(await sit(row, choose, length));
    return { se: mean(sittings, ({ se }) => se), length: mean(sittings, ({ length }) => length) };
  };
  expect((await cohort(adaptive, 5)).se).toBeLessThan(0.9 * (await cohort((_, count) => matrix.items[count].id, 5)).se);
  const untilStopped = await cohort(adaptive);
  expect(untilStopped.length).toBeLessThan(17);
  const onWholePaper = mean(
    await Promise.all(attempts.slice(0, 30).map(({ marks }) => estimateOf(marks))),
    ({ ability }) => ability.se,
  );
  expect(untilStopped.se).toBeLessThan(1.1 * onWholePaper);
});

const abilitiesWithQ5 = (marks) => Promise.all(marks.map(async (Q5) => (await estimateOf({ Q5 })).ability.estimate));

test("a half mark that training never saw falls between its neighbours", async () => {
  const [low, middle, high] = await abilitiesWithQ5([1, 1.5, 2]);
  expect(middle).toBeGreaterThan(low);
  expect(middle).toBeLessThan(high);
});

test.each([4, -1])("a mark of %i out of 3 is refused by student and item", (mark) => {
  const refused = [{ student: "0042", marks: { Q5: mark } }];
  expect(() => markEvidence(model.items, 4, mark, "0042")).toThrow(/0042.*Q5/);
  expect(() => marksMatrix(refused, [{ id: "Q5", max: 3 }])).toThrow(/0042.*Q5/);
});

test("a mark above the highest seen in training counts as full marks", async () => {
  const [full, above] = await abilitiesWithQ5([3, 4]);
  expect(above).toBe(full);
  const known = [{ id: "Q5", max: 3, maxInferred: true }];
  expect(marksMatrix([{ student: "S", marks: { Q5: 4 } }], known).items[0].max).toBe(4);
});

test("a bundle trained with omissions as 0 scores a blank as it does a 0", async () => {
  const byRule = await estimator(attempts.slice(0, 80), { omittedAsZero: true });
  const { Q2: _, Q3: __, ...withBlanks } = attempts[0].marks;
  const { ability } = await byRule({ ...withBlanks, Q2: 0, Q3: 0 });
  expect((await byRule(withBlanks)).ability).toEqual(ability);
  expect((await estimateOf(withBlanks)).ability).not.toEqual(
    (await estimateOf({ ...withBlanks, Q2: 0, Q3: 0 })).ability,
  );
});

test("a differing maximum is refused", () => {
  const items = matrix.items.with(0, { id: "Q1", max: 2 });
  expect(() => columnsOf(model.items, { items })).toThrow("Q1 is out of 2 here, but out of 1 in the model.");
});

test("a matrix keeps zero apart from blank, and takes any item name", () => {
  const oddlyNamed = [{ student: "a", marks: JSON.parse('{"__proto__": 0, "constructor": 2.5}') }, { student: "b" }];
  const { items, marks } = marksMatrix(oddlyNamed, [{ id: "Q1", max: 4 }]);
  expect(items).toEqual([
    { id: "Q1", max: 4 },
    { id: "__proto__", max: 1, maxInferred: true },
    { id: "constructor", max: 2.5, maxInferred: true },
  ]);
  expect([...marks]).toEqual([Number.NaN, 0, 2.5, Number.NaN, Number.NaN, Number.NaN]);
});
