import { mean, range, sum } from "d3-array";
import { describe, expect, it } from "vitest";
import { sheetMatrix } from "../../analysis/marks.ts";
import { createBundle } from "../../core/bundle.ts";
import { checkAnalysis } from "../../core/cohort/analysis-versions.ts";
import { parseBoundaries } from "../../core/cohort/boundaries.ts";
import { trainMarksModel } from "../../training/marks/train.ts";
import { analyse, mockRows, sheetOf } from "./support.ts";

const toldOfAGap = ({ students }) => mean(students, ({ weaknesses }) => Number(weaknesses.length > 0));

describe("question figures", () => {
  const rows = [
    ["ID", "1 (1)", "2 (2)", "3 (3)"],
    ["a", 1, 2, 3],
    ["b", 1, 2, 1],
    ["c", 1, 1, 2],
    ["d", 1, 0, 0],
    ["e", 1, 2, 2],
    ["f", 0, "", 1],
    ["g", "ABS", "ABS", "ABS"],
  ];

  it("are those worked by hand, with a blank as 0 and an absence as nothing", async () => {
    const { questions, summary, students, passGivenPass } = await analyse(rows);
    expect(questions.map(({ facility }) => facility)).toEqual([0.8333, 0.5833, 0.5]);
    // Question 3 is (3 1 2 0 2 1) and the rest (3 3 2 1 3 0): r = 4 / √(5.5 × 8).
    expect(questions[2].discrimination).toBeCloseTo(4 / Math.sqrt(44), 4);
    // The questions' sums of squares are 5/6, 29/6 and 33/6, and the totals' is 21.5.
    expect(summary.reliability).toBeCloseTo(1.5 * (1 - 67 / 6 / 21.5), 4);
    expect(summary).toMatchObject({ students: 7, sat: 6, maxTotal: 6, meanTotal: 3.5 });
    expect(passGivenPass[0]).toEqual([1, 0.6, 0.6]);
    expect(students[6]).toMatchObject({ total: null, ability: null, weaknesses: [] });
  });

  it("survive storage as JSON, which carries a version", async () => {
    const analysis = await analyse(rows);
    expect(checkAnalysis(JSON.parse(JSON.stringify(analysis)))).toEqual(analysis);
    expect(() => checkAnalysis({ ...analysis, version: 99 })).toThrow(/version 99/);
  });

  it.each([
    [
      "one student",
      [
        ["ID", "Q1", "Q2"],
        ["a", 1, 0],
      ],
    ],
    [
      "one question",
      [
        ["ID", "Q1"],
        ["a", 1],
        ["b", 0],
      ],
    ],
    ["full marks for everyone", [["ID", "Q1", "Q2", "Q3"], ...range(12).map((i) => [`s${i}`, 1, 2, 1])]],
    [
      "a question that nobody has a mark on",
      [["ID", "Q1", "Q2", "Q3"], ...range(12).map((i) => [`s${i}`, i % 2, "", i % 3])],
    ],
    [
      "35-mark and fractional questions",
      [
        ["ID", "Q1 (35)", "Q2 (2.5)", "Q3 (0.79)"],
        ...range(30).map((i) => [`s${i}`, i + 3, (i % 6) / 2, (i % 4) * 0.26]),
      ],
    ],
  ])("stay finite with %s", async (_, sheet) => {
    const analysis = await analyse(sheet, { boundaries: [parseBoundaries("Pass=50%")] });
    expect(JSON.parse(JSON.stringify(analysis))).toEqual(analysis);
    expect(analysis.students.every(({ ability, gradeChances }) => Number.isFinite(ability) && gradeChances)).toBe(true);
  });
});

describe("where ability is all there is", () => {
  it("tells at most 5% of students of a gap, in a year group and in single classes", async () => {
    const year = await analyse(mockRows({ students: 1500 }));
    expect(toldOfAGap(year)).toBeLessThan(0.05);
    expect(year.groups.flatMap(({ standouts }) => standouts)).toEqual([]);
    expect(year.links).toEqual([]);
    const classes = await Promise.all(range(20).map((seed) => analyse(mockRows({ students: 30, seed }))));
    expect(mean(classes, toldOfAGap)).toBeLessThan(0.05);
  });

  it("finds nothing particular in a top set or a bottom set", async () => {
    const shift = ({ group }) => ({ "11A": 1.5, "11D": -1.5 })[group] ?? 0;
    const { groups } = await analyse(mockRows({ students: 400, shift }));
    expect(groups[0].meanShare - groups[3].meanShare).toBeGreaterThan(0.3);
    expect(groups.flatMap(({ standouts }) => standouts)).toEqual([]);
  });

  it("gives ranges and grade chances that hold on a second sitting", async () => {
    const boundaries = [parseBoundaries("A=34,B=26,C=18")];
    const [first, second] = await Promise.all(
      [1, 2].map((sitting) => analyse(mockRows({ students: 1000, sitting }), { boundaries })),
    );
    const within = mean(first.students, ({ likelyRange: [low, high] }, row) =>
      Number(second.students[row].total >= low && second.students[row].total <= high),
    );
    expect(within).toBeGreaterThan(0.88);
    expect(within).toBeLessThan(0.96);
    const forecasts = first.students.flatMap(({ gradeChances }, row) =>
      gradeChances.map(({ grade, chance }) => ({ chance, came: Number(second.students[row].grade === grade) })),
    );
    for (const bin of Map.groupBy(forecasts, ({ chance }) => Math.min(3, Math.floor(chance * 4))).values()) {
      expect(Math.abs(mean(bin, ({ chance, came }) => chance - came))).toBeLessThan(0.06);
    }
    expect(sum(first.students[0].gradeChances, ({ chance }) => chance)).toBeCloseTo(1, 3);
    expect(sum(first.grades[0].counts)).toBe(1000);
  });
});

describe("what was planted", () => {
  it("finds students who are weak on one topic, and names it", async () => {
    const isPlanted = (index) => index % 10 === 0;
    const shift = ({ index }, { topic }) => (isPlanted(index) ? (topic === "Algebra" ? -2.5 : 1) : 0);
    const { students } = await analyse(mockRows({ students: 300, shift }));
    const found = students
      .filter((_, index) => isPlanted(index))
      .map(({ weaknesses }) => weaknesses.some(({ id }) => id === "Algebra"));
    expect(mean(found, Number)).toBeGreaterThan(0.6);
  });

  it("finds a class that is behind on a topic", async () => {
    const { groups } = await analyse(
      mockRows({ shift: ({ group }, { topic }) => (group === "11C" && topic === "Geometry" ? -1.3 : 0) }),
    );
    const behind = groups[2].standouts.filter(({ facility, expected }) => facility < expected);
    expect(behind[0]).toMatchObject({ kind: "topic", id: "Geometry" });
  });

  it("finds a question that went badly, one marked the wrong way round, and two that rest on one skill", async () => {
    const shift = ({ index, ability }, { id }) =>
      ({ 1: -5, 5: -2 * ability, 8: index % 2 ? 2 : -2, 11: index % 2 ? 2 : -2 })[id] ?? 0;
    const { reteach, questions, links } = await analyse(mockRows({ students: 200, shift }));
    expect(reteach.map(({ question }) => question)).toContain("1");
    expect(questions.filter(({ checkMarking }) => checkMarking).map(({ id }) => id)).toEqual(["5"]);
    expect([links[0].from, links[0].to].sort()).toEqual(["11", "8"]);
  });

  it("finds who has moved since an earlier mock, though the paper was harder", async () => {
    const earlier = await sheetOf(mockRows({ students: 300 }));
    const { change, students } = await analyse(
      mockRows({ students: 300, sitting: 2, shift: ({ index }) => (index < 5 ? 2.5 : -0.5) }),
      { earlier },
    );
    expect(change.share).toBeLessThan(change.earlierShare);
    expect(change.topics).toHaveLength(4);
    expect(students.slice(0, 5).filter((student) => student.change.moved === "up").length).toBeGreaterThanOrEqual(4);
    expect(mean(students.slice(5), (student) => Number(student.change.moved !== "in step"))).toBeLessThan(0.08);
  });
});

describe("grades", () => {
  const rows = [
    ["ID", "Tier", "1 (5)", "2 (5)"],
    ["a", "H", 5, 3],
    ["b", "H", 4, 3],
    ["c", "F", 5, 3],
    ["d", "H", 5, "ABS"],
  ];

  it("follow each tier's boundaries, and are withheld where part of the exam was missed", async () => {
    const { students } = await analyse(rows, { boundaries: ["higher: 9=8, 8=5", "5=80%"].map(parseBoundaries) });
    expect(students.map(({ grade }) => grade)).toEqual(["9", "8", "5", undefined]);
    expect(students[1].marksToNextGrade).toBe(1);
    expect(students[3].gradeChances).toHaveLength(3);
  });

  it("come with a reteach list for each tier", async () => {
    const { reteach } = await analyse([rows[0], ["a", "H", 5, 1], ["b", "F", 0, 5]]);
    expect(reteach).toMatchObject([
      { tier: "Higher", question: "2", facility: 0.2 },
      { tier: "Foundation", question: "1", facility: 0 },
    ]);
  });

  it.each([
    ["9=80,8=60", /out of 10. If that is a percentage/],
    ["Core: 9=8", /apply to nobody/],
    ["9=8,8=60%", /some are marks/],
    ["9=8,8=8", /two share/],
    ["8,6", /not a grade and a mark/],
  ])("refuse %s", async (text, message) => {
    await expect(async () => analyse(rows, { boundaries: [parseBoundaries(text)] })).rejects.toThrow(message);
  });
});

describe("a class against a larger cohort's model", async () => {
  const { model, graphs } = await trainMarksModel(sheetMatrix(await sheetOf(mockRows({ students: 1500 }))), {
    irtOnly: true,
  });
  const bundle = await createBundle({ marks: model, card: {} }, graphs);

  it("puts first an easy question that only this class missed", async () => {
    const analysis = await analyse(mockRows({ students: 30, seed: 2, shift: (_, { id }) => (id === "2" ? -2 : 0) }), {
      bundle,
    });
    expect(analysis.model).toBe(bundle.id);
    expect(analysis.reteach[0]).toMatchObject({ question: "2", reason: expect.stringContaining("reference cohort") });
  });

  it("places a bottom set low without finding gaps in it", async () => {
    const analysis = await analyse(mockRows({ students: 300, seed: 2, shift: () => -1.5 }), { bundle });
    expect(mean(analysis.students, ({ ability }) => ability)).toBeLessThan(-1);
    expect(toldOfAGap(analysis)).toBeLessThan(0.05);
  });

  it("scores omissions as the model was trained to, whatever the sheet makes of its blanks", async () => {
    const omissions = { items: model.items.map(({ id }) => id), optional: [] };
    const strict = await createBundle({ marks: { ...model, omissions }, card: {} }, graphs);
    const rows = [
      ["ID", "1", "2", "3"],
      ["left", 1, "", 2],
      ["wrong", 1, 0, 2],
    ];
    const [asTrained, asMissing] = await Promise.all([analyse(rows, { bundle: strict }), analyse(rows, { bundle })]);
    expect(asTrained.students[0].ability).toBe(asTrained.students[1].ability);
    expect(asMissing.students[0].ability).toBeGreaterThan(asMissing.students[1].ability);
  });

  it("keeps a stated maximum above one that the model only inferred", async () => {
    const items = model.items.map((item) => ({ ...item, maxInferred: true }));
    const unsure = await createBundle({ marks: { ...model, items }, card: {} }, graphs);
    const { students } = await analyse(
      [
        ["ID", "Q3 (4)", "Q2 (2)"],
        ["a", 4, 1],
      ],
      { bundle: unsure },
    );
    expect(students[0]).toMatchObject({ total: 5, outOf: 6, ability: expect.any(Number) });
  });

  it("matches questions by id or by a map, takes unstated maxima from the model, and refuses others", async () => {
    const [byId, byMap] = await Promise.all([
      analyse(
        [
          ["ID", "Q3", "Q2"],
          ["a", 1, 2],
        ],
        { bundle },
      ),
      analyse(
        [
          ["ID", "2", "7"],
          ["a", 1, 2],
        ],
        { bundle, questionMap: { 2: "3", 7: "2" } },
      ),
    ]);
    expect(byId.students[0]).toMatchObject({ outOf: 5, ability: byMap.students[0].ability });
    await expect(
      analyse(
        [
          ["ID", "Q3 (4)"],
          ["a", 1],
        ],
        { bundle },
      ),
    ).rejects.toThrow(/out of 4 in the sheet, but 3 is out of 3/);
    await expect(
      analyse(
        [
          ["ID", "Q99"],
          ["a", 1],
        ],
        { bundle },
      ),
    ).rejects.toThrow(/questionMap/);
  });
});
