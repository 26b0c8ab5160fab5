/** Sheets on which some marks are missing, doubtful or not reached. */
import { mean, range, sum } from "d3-array";
import { describe, expect, it } from "vitest";
import { analyseCohort } from "../../analysis/analyse.ts";
import { parseBoundaries } from "../../core/cohort/boundaries.ts";
import { loadOnnxRuntime } from "../../runtime/onnx.ts";
import { analyse, mockRows, sheetOf } from "./support.ts";

const FIRST_STUDENT = 3;
const FIRST_QUESTION = 2;
const codes = ({ messages }) => messages.map(({ code }) => code);

describe("questions not reached", () => {
  const lastFive = ["16", "17", "18", "19", "20"];
  function mock(outOfTime) {
    const rows = mockRows({ students: 200, questions: 20, shift: (_, { id }) => (id > 15 ? 2.5 : 0) });
    rows[2].fill("Probability", -5);
    for (const row of rows.slice(FIRST_STUDENT, FIRST_STUDENT + outOfTime)) row.fill("", -5);
    return rows;
  }

  it("count as 0 in totals, and are no evidence of a weak topic", async () => {
    const finished = await analyse(mock(0));
    const { students, topics, questions, reteach, messages } = await analyse(mock(70));
    expect(students[0].notReached).toEqual(lastFive);
    expect(students[0]).toMatchObject({ total: sum(finished.students[0].marks.slice(0, 15)), outOf: 39 });
    expect(questions[19]).toMatchObject({ answered: 130, notReached: 70, blank: 0 });
    const probability = (all) => all.find(({ topic }) => topic === "Probability");
    expect(probability(topics).facility).toBeCloseTo(probability(finished.topics).facility, 1);
    expect(probability(topics).studentsBelow).toBeLessThan(4);
    expect(reteach.filter(({ question }) => lastFive.includes(question))).toEqual([]);
    expect(messages).toContainEqual({ code: "questions-not-reached", values: { count: 70, questions: lastFive } });
    // On a similar paper they would run out of time again.
    expect(Math.abs(mean(students.slice(0, 70), ({ total, likelyRange }) => mean(likelyRange) - total))).toBeLessThan(
      1,
    );
  });

  it("are not one last blank, a habit of leaving blanks, or blanks written for zeros", async () => {
    const rows = mock(0);
    rows[FIRST_STUDENT].fill("", -1);
    rows[FIRST_STUDENT + 1].fill("", FIRST_QUESTION + 2, -5).fill("", -3);
    const noZeros = mock(70).map((row) => row.map((cell) => cell || ""));
    for (const sheet of [rows, noZeros]) expect(codes(await analyse(sheet))).not.toContain("questions-not-reached");
  });
});

describe("a student with no marks for part of the exam", async () => {
  const rows = mockRows({ students: 40, shift: ({ index }) => (index < 4 ? 4 : 0) });
  for (const row of rows.slice(FIRST_STUDENT, FIRST_STUDENT + 4)) row.fill("ABS", -12);
  const earlier = await sheetOf(mockRows({ students: 40 }));
  const analysis = await analyse(rows, { earlier, boundaries: [parseBoundaries("A=90%,B=70%,C=40%")] });

  it("has a range of grades on the whole exam, and the reason", () => {
    expect(analysis.students[0].grade).toBeUndefined();
    expect(analysis.students[0].gradeRange).toEqual({ lowest: "C", highest: "A", reason: "missing-marks" });
    expect(analysis.grades[0].withoutFirmGrade).toBe(4);
    expect(sum(analysis.grades[0].counts)).toBe(36);
    expect(analysis.notes.join()).toMatch(/4 students with no marks for part of the exam.*s0, s1, s2 and s3/);
  });

  it("is in no average, so that they all agree", () => {
    const { summary, groups, change } = analysis;
    expect(summary).toMatchObject({ sat: 40, averaged: 36, maxTotal: 48 });
    expect(summary.meanShare).toBeCloseTo(summary.meanTotal / 48, 3);
    expect(mean(groups, ({ meanShare }) => meanShare)).toBeCloseTo(summary.meanShare, 3);
    expect(change).toMatchObject({ matched: 36, share: summary.meanShare });
    expect(sum(summary.distribution, ({ students }) => students)).toBe(36);
  });
});

describe("an earlier mock", () => {
  const NAMES = ["Ada Byron", "Bo Chen", "Cy Diaz", "Di Evans", "Ed Ford", "Flo Gray"];
  const mock = (students) => [
    ["Candidate", "Name", "Q1 (5)", "Q2 (5)"],
    ...students.map(([id, name]) => [id, name, NAMES.indexOf(name) + 1 && NAMES.indexOf(name), 0]),
  ];
  const now = NAMES.map((name, index) => [`c${index}`, name]);
  const against = async (then) => analyse(mock(now), { earlier: await sheetOf(mock(then)) });

  it("is joined by name where candidates were numbered afresh", async () => {
    const { students } = await against(NAMES.map((name, index) => [`c${(index + 1) % 6}`, name]));
    expect(students.map(({ change }) => change.earlierShare)).toEqual(range(6).map((index) => index / 10));
  });

  it("gives nobody another's result, and asks about the doubtful", async () => {
    const { students, messages } = await against([...now.slice(0, 4), ["c4", "Zed Young"]]);
    expect(students.map(({ change }) => change !== undefined)).toEqual([true, true, true, true, false, false]);
    expect(messages).toEqual(
      expect.arrayContaining([
        { code: "earlier-join-doubtful", values: { students: ["c4"], why: "names-differ" }, students: ["c4"] },
        { code: "not-in-earlier-mock", values: { students: ["c5"] }, students: ["c5"] },
      ]),
    );
  });
});

it("gives each class a reteach list, led by what it alone missed", async () => {
  const shift = ({ group }, { id }) => (group === "11C" && id === "2" ? -2.5 : 0);
  const { groups, reteach } = await analyse(mockRows({ students: 200, shift }));
  expect(groups[2].reteach[0]).toMatchObject({ question: "2", reason: expect.stringContaining("other classes") });
  for (const list of [reteach, groups[0].reteach]) expect(list.map(({ question }) => question)).not.toContain("2");
});

describe("grades", () => {
  const boundaries = [parseBoundaries("A=8,B=6,C=3")];
  const rows = [
    ["ID", "Q1 (2)", "Q2 (4)", "Q3 (4)"],
    ["s9", 22, 3, 2],
    ...range(5).map((mark) => [`s${mark}`, 1, mark, 4 - mark]),
  ];

  it("are a range where a mark is doubtful", async () => {
    const { students, notes } = await analyse(rows, { boundaries });
    expect(students[0].grade).toBeUndefined();
    expect(students[0].gradeRange).toEqual({ lowest: "C", highest: "B", reason: "doubtful-marks" });
    expect(notes.join()).toMatch(/1 student with a doubtful mark/);
  });

  it("follow the workbook's boundaries, unless others are given or they are another exam's", async () => {
    const graded = async (inWorkbook, options) =>
      analyseCohort(
        { ...(await sheetOf(rows)), boundaries: [parseBoundaries(inWorkbook)] },
        await loadOnnxRuntime(),
        options,
      );
    expect((await graded("Pass=5")).students[1].grade).toBe("Pass");
    expect((await graded("Pass=5", { boundaries })).students[1].grade).toBe("C");
    const tooHigh = await graded("Pass=120");
    expect(tooHigh.grades).toEqual([]);
    expect(tooHigh.notes.join()).toMatch(/not used. Grade Pass starts at 120 marks, but the exam is out of 10/);
  });
});
