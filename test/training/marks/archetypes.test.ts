import { greatest, mean, range, rollup, sum } from "d3-array";
import { expect, test } from "vitest";
import { archetypeOf } from "../../../core/marks/estimates.ts";
import { selectStudents } from "../../../core/marks/matrix.ts";
import { seededRandom } from "../../../core/random.ts";
import { classesOf, passPatterns } from "../../../training/marks/mixture-em.ts";
import { fitMixture } from "../../../training/marks/mixture-search.ts";
import { encodeResponses } from "../../../training/marks/responses.ts";
import { matrixOf, simulatedMarks } from "./cohorts.ts";
import { trained } from "./support.ts";

const noBlend = { blend: false };
const TOPICS = ["algebra", "geometry", "number"];

/** Each student is strong on one of three topics. */
function planted(options = {}) {
  const shift = (student, item) => (student % 3 === item % 3 ? 1.6 : -0.8);
  const { matrix } = simulatedMarks({ students: 1500, maxima: Array(30).fill(1), sd: 0.3, shift, ...options });
  return { ...matrix, items: matrix.items.map((item, j) => ({ ...item, topic: TOPICS[j % 3] })) };
}

async function idsOf({ model, score }, matrix) {
  return (await score(matrix)).predictions.map((prediction) => archetypeOf(model, prediction).id);
}

test("planted archetypes are recovered and named by topic, with cells missing", async () => {
  const matrix = planted({ missing: 0.1 });
  const result = await trained(matrix, noBlend);
  const { list, onlyAbilityBands } = result.model.archetypes;
  expect(list).toHaveLength(3);
  expect(onlyAbilityBands).toBe(false);
  const named = (await idsOf(result, matrix)).map((id, row) =>
    list[id].label.includes(`stronger on ${TOPICS[row % 3]}`),
  );
  expect(mean(named, Number)).toBeGreaterThan(0.97);
});

test.each([
  [80, 20, 0],
  [200, 20, 0],
  [3000, 10, 0],
  [3000, 30, 0],
  [3000, 40, 0.5],
  [20000, 20, 0],
])("pure ability is called pure ability: %i students, %i items, %f missing", async (students, items, missing) => {
  const { matrix } = simulatedMarks({ students, maxima: range(items).map((j) => [1, 1, 2, 4][j % 4]), missing });
  const { model, score } = await trained(matrix, noBlend);
  expect(model.archetypes.onlyAbilityBands).toBe(true);
  const rates = model.archetypes.list.map(({ passRate }) => passRate);
  expect(rates).toEqual(rates.toSorted((a, b) => a - b));
  expect(mean((await score()).predictions, ({ fitsNone }) => Number(fitsNone))).toBeLessThan(0.02);
  expect(model.archetypes.thin !== undefined).toBe(students === 80);
});

test("a student who passes only the hard items fits none", async () => {
  const { matrix, difficulties } = simulatedMarks({ students: 1000, maxima: Array(24).fill(1) });
  const { score } = await trained(matrix, noBlend);
  const rows = [
    difficulties.map((d) => Number(d > 0)),
    difficulties.map((d) => Number(d < 0)),
    difficulties.map(() => null),
  ];
  const { predictions } = await score(matrixOf(rows, Array(24).fill(1)));
  expect(predictions.map(({ fitsNone }) => fitsNone)).toEqual([true, false, false]);
});

test("the same rows in reverse order give the same model, byte for byte", async () => {
  const matrix = planted({ students: 300, missing: 0.05, maxima: Array(12).fill(1) });
  const [forward, backward] = [await trained(matrix), await trained(selectStudents(matrix, range(300).reverse()))];
  expect(forward.model.archetypes).toBeDefined();
  expect(backward.model).toEqual(forward.model);
  expect(Buffer.compare(backward.graphs["marks.onnx"], forward.graphs["marks.onnx"])).toBe(0);
});

test("two patterns make two archetypes, and one makes none", async () => {
  const [a, b, maxima] = [[1, 1, 1, 0, 0, 0], [0, 0, 1, 1, 1, 1], Array(6).fill(1)];
  const two = await trained(
    matrixOf(
      range(200).map((i) => (i % 2 ? a : b)),
      maxima,
    ),
  );
  expect(two.model.archetypes.list.map(({ profile }) => profile.map(Math.round))).toEqual([a, b]);
  expect((await trained(matrixOf(Array(200).fill(a), maxima))).model.archetypes).toBeUndefined();
});

test("the likelihood is the plain sum's, on a test long enough to underflow", () => {
  const { matrix } = simulatedMarks({ students: 40, maxima: Array(1500).fill(1), missing: 0.05 });
  const mixture = fitMixture(passPatterns(encodeResponses(matrix)), 2, seededRandom(1));
  const plain = sum(range(40), (row) => {
    const logs = classesOf(mixture).map(
      ({ share, profile }) =>
        Math.log(share) + sum(profile, (p, j) => Math.log([1 - p, p][matrix.marks[row * 1500 + j]] ?? 1)),
    );
    return Math.max(...logs) + Math.log(sum(logs, (log) => Math.exp(log - Math.max(...logs))));
  });
  expect(mixture.logLikelihood).toBeCloseTo(plain, 5);
});

test("an anchor keeps the archetypes' numbers when their order by marks changes", async () => {
  // Two kinds swap places, and the third is far abler in both cohorts, so that there is one ability to link.
  const withLevels = (levels, seed) =>
    planted({ seed, shift: (student, item) => (student % 3 === item % 3 ? 0.8 : -0.4) + levels[student % 3] });
  const before = withLevels([-0.5, -0.7, 1.2], 1);
  const after = withLevels([-0.7, -0.5, 1.2], 2);
  const numbers = async (result, matrix) => {
    const ids = await idsOf(result, matrix);
    const counts = (kind) =>
      rollup(
        ids.filter((_, row) => row % 3 === kind),
        (rows) => rows.length,
        (id) => id,
      );
    return range(3).map((kind) => greatest(counts(kind), ([, count]) => count)[0]);
  };
  const first = await trained(before, noBlend);
  const expected = await numbers(first, before);
  expect(await numbers(await trained(after, noBlend), after)).not.toEqual(expected);
  expect(await numbers(await trained(after, { ...noBlend, anchor: first.asAnchor }), after)).toEqual(expected);
});
