import { mean, median, sum } from "d3-array";
import * as fc from "fast-check";
import { sampleCorrelation } from "simple-statistics";
import { expect, test } from "vitest";
import { tabulateCurves } from "../../../core/marks/curves.ts";
import { marksMatrix } from "../../../core/marks/matrix.ts";
import { posteriorFromMarks } from "../../../core/marks/posterior.ts";
import { Z_90 } from "../../../core/maths.ts";
import { bandsOf } from "../../../training/inspect/ability-bins.ts";
import { observeCohort } from "../../../training/inspect/observe.ts";

import { quickManifest, quiz } from "./support.ts";

const attempts = quiz({
  students: 400,
  faults: {
    Q2: ({ index }) => ({ skips: index < 40, seconds: index >= 40 && index < 60 ? 1 : undefined }),
    Q3: ({ index }) => ({ skips: index < 4, wrong: index < 8 ? "E" : "B", chance: index < 8 ? 0 : undefined }),
    Q4: ({ index }) => ({ action: `answer:${index % 2 ? "my secret" : "my name"}` }),
    Q5: ({ index }) => ({ absent: index >= 4 }),
  },
});
const manifest = await quickManifest(attempts);
const { observed } = manifest.card;
const itemOf = (id) => observed.items.find(({ item }) => item === id);
const observe = (some) =>
  observeCohort(some, {
    items: marksMatrix(attempts).items,
    marks: manifest.marks,
  });

test("an item's figures are those of the attempts, worked out directly", () => {
  const { facility, discrimination, options, work } = itemOf("Q1");
  const marks = attempts.map(({ marks }) => marks.Q1);
  const curves = tabulateCurves(manifest.marks);
  const rest = attempts.map(
    ({ marks }) =>
      posteriorFromMarks(
        curves,
        manifest.marks.items.map(({ id }) => (id === "Q1" ? Number.NaN : (marks[id] ?? Number.NaN))),
      ).mean,
  );
  expect(facility).toBeCloseTo(mean(marks), 2);
  expect(discrimination).toBeCloseTo(sampleCorrelation(marks, rest), 2);
  expect(options.map(({ option, students, isKey }) => [option, students, isKey])).toEqual(
    [..."ABCD"].map((option) => [
      option,
      sum(attempts, ({ events }) => events[1].action === `choose:${option}`),
      option === "A" || undefined,
    ]),
  );
  expect(work.seconds[1]).toBeCloseTo(
    median(attempts, ({ events }) => events[2].time),
    0,
  );
  expect(itemOf("Q2").work).toMatchObject({ students: 400, skipped: 40, guessed: 20 });
  expect(sum(itemOf("Q2").bands.students)).toBe(380);
});

test("where the model is right, about nine dots in ten fall in the shaded band", () => {
  const inside = observed.items.flatMap(({ bands }) =>
    (bands?.earned ?? []).map((earned, band) => Math.abs(earned - bands.expected[band]) <= Z_90 * bands.se[band]),
  );
  expect(inside.length).toBeGreaterThan(80);
  expect(mean(inside)).toBeGreaterThan(0.85);
  expect(mean(inside)).toBeLessThan(1);
});

test("nothing rests on fewer than five students, and no name or typed answer is kept", () => {
  expect(itemOf("Q3").options.map(({ option }) => option)).toEqual(["A", "B"]);
  expect(itemOf("Q3").work.skipped).toBeNull();
  expect(itemOf("Q5")).toEqual({ item: "Q5", students: 4 });
  expect(JSON.stringify(observed)).not.toMatch(/secret|name|pupil/);
});

test("answers typed into a sheet are not kept, though several students gave the same", () => {
  const typed = attempts.map(({ student, marks }, row) => ({
    student,
    events: [],
    marks: { ...marks, Q1: 0 },
    choices: { Q1: row < 200 ? "I hate this" : `essay ${row}` },
  }));
  expect(JSON.stringify(observe(typed))).not.toMatch(/hate|essay/);
});

test("a student counts once however often they sit, and the order of rows does not matter", () => {
  const retakes = attempts.flatMap((attempt) => ["1", "2"].map((sitting) => ({ ...attempt, attempt: sitting })));
  expect(observe(retakes.reverse())).toEqual(observe(attempts));
});

test("logs with no marks still give times and skips", () => {
  const { items } = observeCohort(
    attempts.map(({ student, events }) => ({ student, events })),
    { items: [] },
  );
  expect(items[1]).toMatchObject({
    item: "Q2",
    students: 0,
    work: { students: 400, guessed: 20, seconds: itemOf("Q2").work.seconds },
  });
});

test("partial credit is counted by mark, or by range where marks are fine", () => {
  const creditOf = (markOf) =>
    observeCohort(
      Array.from({ length: 100 }, (_, row) => ({ student: `s${row}`, events: [], marks: { Q: markOf(row) } })),
      { items: [{ id: "Q", max: 4 }] },
    ).items[0].partialCredit?.map(({ marks, students }) => `${marks.join("-")}: ${students}`);
  expect(creditOf((row) => (row < 4 ? 3 : 2 * (row % 3)))).toEqual(["0-0: 32", "2-2: 32", "4-4: 32"]);
  expect(creditOf((row) => Math.min(4, row / 20))).toEqual(["0-2: 40", "2-4: 39", "4-4: 20"]);
  expect(creditOf((row) => 4 * (row % 2))).toBeUndefined();
});

test("bands hold every student once, in order, and none is too small", () => {
  fc.assert(
    fc.property(
      fc.array(fc.integer({ min: 1, max: 30 }), { maxLength: 30 }),
      fc.integer({ min: 1, max: 9 }),
      (sizes, most) => {
        const bands = bandsOf(new Map(sizes.map((students, bin) => [bin, { students, ability: 0 }])), most, 5);
        expect(bands.flatMap(({ bins }) => bins)).toEqual(sum(sizes) < 5 ? [] : [...sizes.keys()]);
        expect(bands.length).toBeLessThanOrEqual(most);
        expect(bands.every(({ sums }) => sums.students >= 5)).toBe(true);
      },
    ),
  );
});
