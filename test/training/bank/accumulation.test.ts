/** Calibration over several trainings, on students who do not follow the model. */
import { range } from "d3-array";
import { describe, expect, test } from "vitest";
import { probitBank, recovery } from "../marks/generators.ts";
import { calibrated, curveGap, joined } from "./support.ts";

describe("four cohorts of 80", async () => {
  const { sit, forms } = probitBank({ items: 12 });
  const cohorts = range(4).map(() => sit(80));
  const pooled = await calibrated(joined(...cohorts));
  let oneByOne: unknown;
  for (const { matrix } of cohorts) oneByOne = await calibrated(matrix, oneByOne);

  test("one at a time come near to what they give together, though their students have the same names", async () => {
    expect(oneByOne.items.map(({ students }) => students)).toEqual(Array(12).fill(320));
    expect(curveGap(oneByOne, pooled)).toBeLessThan(0.5 * curveGap(await calibrated(cohorts[3].matrix), pooled));
  });

  test("count once when they are all trained on again, however often", async () => {
    const again = await calibrated(joined(...cohorts), oneByOne);
    const yetAgain = await calibrated(joined(...cohorts), await calibrated(joined(...cohorts), again));
    expect([again, yetAgain].map(({ students, items }) => [students, items[0].students])).toEqual([
      [320, 320],
      [320, 320],
    ]);
    expect(curveGap(yetAgain, again)).toBeLessThan(0.003);
  });

  test("count once when only some of them come again, or one item has been marked anew", async () => {
    const overlapping = await calibrated(joined(...cohorts.slice(2), sit(80)), pooled);
    expect(Math.abs(overlapping.items[0].students - 400)).toBeLessThan(45);
    const all = joined(...cohorts);
    const remarked = { ...all, marks: all.marks.map((mark, cell) => (cell % 120 === 5 ? 1 - mark : mark)) };
    expect((await calibrated(remarked, pooled)).items[0].students).toBe(320);
  });

  test("are not undone by five weak students, and the items that those did not see stay as they were", async () => {
    const later = await calibrated(sit(5, forms.easiest(10), -1).matrix, pooled);
    expect(curveGap(later, pooled)).toBeLessThan(0.015);
    expect(later.ability.mean).toBeGreaterThan(-0.3);
    const { slope, intercepts } = pooled.items[11];
    expect(later.items[11]).toMatchObject({ slope, intercepts, students: 320, source: "anchor" });
  });

  test("are taken to be here again by an anchor that does not record them", async () => {
    const later = await calibrated(joined(...cohorts), { ...pooled, cohorts: undefined });
    expect([later.students, later.items[0].students]).toEqual([320, 320]);
  });

  test("leave fewer numbers in the model than they have students", () => {
    for (const { sums, students } of oneByOne.cohorts) expect(sums.length).toBeLessThanOrEqual(students);
  });
});

test("a small new class is never taken for the last one", async () => {
  const { sit } = probitBank({ items: 8 });
  const first = await calibrated(sit(15).matrix);
  const later = await Promise.all(range(30).map(() => calibrated(sit(15).matrix, first)));
  expect(later.filter(({ students, linkError }) => students === 15 || linkError === 0)).toEqual([]);
});

const only = (forms, isGiven) => (theta) => forms.whole(theta).map((mark, j) => (isGiven(j % 7) ? mark : null));

test.each([
  ["a new form with 8 of the old items", 28, (forms) => [only(forms, (j) => j < 5), only(forms, (j) => j > 2)]],
  ["adaptive sittings", 40, (forms) => [forms.greedy(14), forms.greedy(14)]],
])("growth of 0.7 SD is recovered through %s, with or without the first term's marks", async (_, items, formsOf) => {
  const { sit, forms } = probitBank({ items, seed: 3 });
  const [autumn, spring] = formsOf(forms).map((form, term) => sit(400, form, 0.7 * term));
  const first = await calibrated(autumn.matrix);
  const alone = await calibrated(spring.matrix, first);
  expect(Math.abs(recovery(alone, spring).bias - recovery(first, autumn).bias)).toBeLessThan(0.1);
  const together = await calibrated(joined(autumn, spring), first);
  expect(Math.abs(2 * together.ability.mean - 0.7)).toBeLessThan(0.1);
  expect([alone.students, together.students]).toEqual([800, 800]);
});

test("a bank with 12 marks an item does not stretch the scale", async () => {
  const { sit, forms } = probitBank({ items: 150 });
  const first = await calibrated(sit(100, forms.random(18)).matrix);
  const { ability } = await calibrated(sit(100, forms.random(18), 0.7).matrix, first);
  expect(Math.abs(ability.sd - 1)).toBeLessThan(0.1);
  expect(Math.abs(ability.mean - 0.7)).toBeLessThan(0.1);
});
