import { median, range } from "d3-array";
import { expect, test } from "vitest";
import { explainBlanks, withOmittedAsZero } from "../../../training/marks/blanks.ts";
import { analyseItems } from "../../../training/marks/item-analysis.ts";
import { matrixOf, simulatedMarks } from "./cohorts.ts";
import { trained } from "./support.ts";

test("items that follow the model fit, and their difficulties are recovered", async () => {
  const { matrix, difficulties } = simulatedMarks({ students: 4000 });
  const rows = analyseItems((await trained(matrix, { irtOnly: true })).model, matrix);
  for (const [j, row] of rows.entries()) {
    expect(row.infit).toBeCloseTo(1, 1);
    expect(Math.abs(row.difficulty - difficulties[j])).toBeLessThan(0.2);
    expect(Object.keys(row)).toEqual(Object.keys(rows[0]));
  }
});

test("an item that has stopped measuring ability misfits", async () => {
  const { model } = await trained(simulatedMarks({ students: 2000 }).matrix, { irtOnly: true });
  const { matrix } = simulatedMarks({ students: 1000, seed: 2 });
  const marks = matrix.marks.map((mark, cell) => (cell % 20 === 1 ? Math.floor(cell / 20) % 2 : mark));
  expect(analyseItems(model, { ...matrix, marks }).filter(({ infit }) => infit > 1.3)).toMatchObject([{ item: "Q2" }]);
});

test("DIF finds the biased item, and not the gap in ability between the groups", async () => {
  const shift = (student, item) => (student % 2 ? 1 - (item === 5 ? 0.9 : 0) : 0);
  const { matrix } = simulatedMarks({ students: 3000, shift });
  const groups = range(3000).map((student) => (student < 5 ? "tiny" : "AB"[student % 2]));
  const rows = analyseItems((await trained(matrix, { irtOnly: true })).model, matrix, { groups });
  expect(rows.filter((row) => row["difFlag:B"] === "large").map(({ item }) => item)).toEqual(["Q6"]);
  expect(Math.abs(median(rows, (row) => row["dif:B"]))).toBeLessThan(0.015);
  expect(rows[5]["dif:B"]).toBeLessThan(-0.1);
  expect(rows[5]).toMatchObject({ "dif:tiny": undefined, "difFlag:tiny": "too few students" });
});

const full = Array(6).fill([1, 1, 1, 1]);

test("a gap in the paper is omitted, its blank end is not reached, and an absent student was given nothing", () => {
  const matrix = matrixOf([[1, null, 1, null], [null, null, null, null], ...full], [1, 1, 1, 1]);
  const why = explainBlanks(matrix);
  expect([why(0, 1), why(0, 3), why(1, 0)]).toEqual(["omitted", "notReached", "notGiven"]);
  expect([...withOmittedAsZero(matrix).marks.subarray(0, 5)]).toEqual([1, 0, 1, Number.NaN, Number.NaN]);
});

test("an optional question is not an omission", () => {
  const matrix = matrixOf(
    range(10).map((i) => (i % 2 ? [1, null, 1, 1] : [null, 1, 1, 1])),
    [1, 1, 1, 1],
  );
  expect(withOmittedAsZero(matrix).marks).toEqual(matrix.marks);
});

test("a log tells an item seen and left from one never seen", () => {
  const matrix = matrixOf([[1, null, null, null], ...full], [1, 1, 1, 1]);
  const why = explainBlanks(matrix, [{ events: ["Q1", "Q3"].map((item) => ({ item, action: "enter" })) }]);
  expect([why(0, 1), why(0, 2), why(0, 3)]).toEqual(["notGiven", "omitted", "notReached"]);
});
