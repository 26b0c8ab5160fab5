import { mean, range } from "d3-array";
import { describe, expect, test } from "vitest";
import { itemAt } from "../../../core/marks/irt.ts";
import { train } from "../../../training/train.ts";
import { smallBundle } from "../../support/bundle.ts";
import { simulatedMarks } from "../marks/cohorts.ts";
import { probitBank } from "../marks/generators.ts";
import { attemptsOf, estimates, itemOf } from "./support.ts";

/** Four items and under 100 students, so that training finds no archetypes or links, and is quick. */
const sitting = (seed, options = {}, more = {}) =>
  attemptsOf(simulatedMarks({ students: 90, maxima: [3, 2, 3, 2], seed, ...options }), { attempt: `${seed}`, ...more });
const bank = range(1, 5).map((j) => ({ item: `Q${j}` }));
const autumn = sitting(1);
const anchor = await train(autumn, { bank });
const edited = bank.with(1, { item: "Q2", version: "2" });
const easier = { shift: (_, item) => (item === 1 ? 2 : 0) };
const share = (item) => itemAt(item, 0).mean / item.scoreValues.at(-1);
const notes = ({ manifest }) => [...manifest.card.unused, ...manifest.card.marks.notes].join("\n");

describe("an edited item", () => {
  test("is trained on its current version alone, and does not hold the scale", async () => {
    const old = autumn.map((attempt) => ({ ...attempt, versions: { Q2: "1.0" } }));
    const bundle = await train([...old, ...sitting(2, easier)], { bank: edited, anchor });
    expect(itemOf(bundle, "Q2")).toMatchObject({ version: "2", students: 90 });
    expect(itemOf(bundle, "Q1").students).toBe(180);
    expect(share(itemOf(bundle, "Q2")) - share(itemOf(anchor, "Q2"))).toBeGreaterThan(0.25);
    expect(notes(bundle)).toMatch(/earlier version was left out: Q2.*linked through 3 items/s);
    expect(bundle.manifest.bank).toEqual(edited);
  });

  test("borrows from its earlier version until it has marks, and its estimate says that it has none", async () => {
    const bundle = await train([], { bank: edited, anchor });
    expect(itemOf(bundle, "Q2")).toMatchObject({ students: 0, source: "earlierVersion", scoreValues: [0, 1, 2] });
    expect(Math.abs(share(itemOf(bundle, "Q2")) - share(itemOf(anchor, "Q2")))).toBeLessThan(0.1);
    expect((await estimates(bundle, autumn.slice(0, 1)))[0].items.Q2.thin).toMatch(/No student had a mark/);
    expect(
      itemOf(
        await train(
          autumn.map((own) => ({ ...own, versions: { Q2: "1" } })),
          { anchor: bundle },
        ),
        "Q1",
      ).students,
    ).toBe(90);
  });

  test("is not trained on the anchor's own attempts where they do not say which version they saw", async () => {
    const bundle = await train([...autumn, ...sitting(2, easier)], { bank: edited, anchor });
    expect(itemOf(bundle, "Q2").students).toBe(0);
    expect(notes(bundle)).toMatch(/Give the attempts their versions/);
  });

  test("in two versions with no bank is refused", async () => {
    const attempts = autumn.map((attempt, row) => ({ ...attempt, versions: { Q2: "ab"[row % 2] } }));
    await expect(train(attempts)).rejects.toThrow(/versions a and b of item Q2/);
  });
});

describe("a leaked item", () => {
  const attempts = [...autumn, ...sitting(2, easier)];

  test("stays exactly as it was where none of its work may be used", async () => {
    const { slope, intercepts, students } = itemOf(anchor, "Q2");
    const bundle = await train(attempts, { anchor, changed: [{ id: "Q2" }] });
    expect(itemOf(bundle, "Q2")).toMatchObject({ slope, intercepts, students });
  });

  test("is learnt from the work before the leak", async () => {
    const bundle = await train(attempts, {
      anchor,
      changed: [{ id: "Q2", exclude: ({ attempt }) => attempt === "2" }],
    });
    expect(itemOf(bundle, "Q2").students).toBe(90);
    expect(share(itemOf(bundle, "Q2"))).toBeCloseTo(share(itemOf(anchor, "Q2")), 1);
  });

  test("that is misspelt is refused", () =>
    expect(train(attempts, { anchor, changed: [{ id: "Q22" }] })).rejects.toThrow(/Q22 is in no attempt/));
});

test("two tests of one bank, sat by year groups 1 SD apart, are put on one scale", async () => {
  const { sit, forms } = probitBank({ items: 210 });
  const form = (from) => (theta) =>
    forms.whole(theta).map((mark, j) => ((j - from) % 7 === 0 || j % 35 === 3 ? mark : null));
  const years = [0, 1].map((year) => attemptsOf(sit(150, form(year), year), { test: `year ${year}` }));
  const bundle = await train(years.flat(), { bank: range(1, 211).map((j) => ({ item: `Q${j}` })) });
  const [younger, older] = await Promise.all(years.map((attempts) => estimates(bundle, attempts)));
  const gap = mean(older, ({ ability }) => ability.estimate) - mean(younger, ({ ability }) => ability.estimate);
  // The two together have an SD of √1.25, and estimates are drawn a tenth of the way to the mean.
  expect(Math.abs(gap - 0.9 / Math.sqrt(1.25))).toBeLessThan(0.15);
});

describe("a bank of 240 variants in 40 families", async () => {
  const { sit, forms } = probitBank({ items: 240 });
  const rows = range(240).map((j) => ({ item: `Q${j + 1}`, family: `F${Math.floor(j / 6)}`, retired: j === 1 }));
  const withoutNew = (theta) =>
    forms
      .random(24)(theta)
      .map((mark, j) => (j % 6 === 2 ? null : mark));
  const attempts = attemptsOf(sit(250, withoutNew));
  const bundle = await train(attempts, { bank: [...rows, { item: "lone", max: 2 }] });

  test("predicts a variant that nobody has seen from its family, as well as its siblings from their marks", async () => {
    const later = attemptsOf(sit(150, forms.random(30)));
    const scored = await estimates(bundle, later);
    const loss = (isNew) =>
      mean(
        later.flatMap(({ marks }, row) =>
          Object.entries(marks)
            .filter(([id]) => (itemOf(bundle, id).students === 0) === isNew)
            .map(([id, mark]) => -Math.log(scored[row].items[id].scoreProbabilities[mark])),
        ),
      );
    expect(itemOf(bundle, "Q3")).toMatchObject({ students: 0, source: "family" });
    expect(loss(true)).toBeLessThan(1.1 * loss(false));
    expect(itemOf(bundle, "lone")).toMatchObject({ students: 0, source: "bank", scoreValues: [0, 1, 2] });
  });

  test("has no graph, lists only an attempt's own items, and still scores a retired one", async () => {
    expect([...bundle.files.keys()]).toEqual(["manifest.json"]);
    const [wrong, right] = await estimates(
      bundle,
      [0, 1].map((Q2) => ({ student: "S", events: [], marks: { Q2 } })),
    );
    expect(Object.keys(right.items)).toEqual(["Q2"]);
    expect(right.ability.estimate).toBeGreaterThan(wrong.ability.estimate);
    const [served, flat] = bundle.manifest.card.marks.figures;
    expect(served.logLoss).toBeLessThan(flat.logLoss);
  });
});

test("models trained without an anchor are on different scales, and a single test has no bank", async () => {
  const { manifest } = await train(sitting(2));
  expect(manifest.marks.scaleId).not.toBe(anchor.manifest.marks.scaleId);
  expect(manifest.bank).toBeUndefined();
});

test("the card says so where marks alone leave behind an anchor's models of logs", async () => {
  const { bundle, attempts } = await smallBundle();
  const marked = attempts.slice(0, 40).map(({ student, marks }) => ({ student, events: [], marks }));
  expect(notes(await train(marked, { anchor: bundle }))).toMatch(/The anchor reads logs, and this model does not/);
  expect(notes(await train(sitting(2), { anchor }))).not.toMatch(/reads logs/);
});
