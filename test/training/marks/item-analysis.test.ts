import { median, range, sum } from "d3-array";
import { expect, test } from "vitest";
import { chiSquareTail } from "../../../training/marks/chi-square.ts";
import { analyseItems } from "../../../training/marks/item-analysis.ts";
import { simulatedMarks } from "./cohorts.ts";
import { probitBank } from "./generators.ts";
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

const analysed = async (matrix, options) =>
  analyseItems((await trained(matrix, { irtOnly: true })).model, matrix, options);
const flagged = (rows, column) =>
  rows.filter((row) => !["none", "too few students"].includes(row[column])).map(({ item }) => item);

/** The matrix with `change(theta, row)` in place of each mark on one item, where that is a number. */
function withItemChanged({ matrix, abilities }, item, change) {
  const width = matrix.items.length;
  const marks = matrix.marks.map((mark, cell) => {
    const row = Math.floor(cell / width);
    return cell % width === item && mark >= 0 ? (change(abilities[row], row) ?? mark) : mark;
  });
  return { ...matrix, marks };
}

test.each([
  ["the whole paper, by S-X²", (forms) => forms.whole, expect.any(Number)],
  ["random forms, by the score test", (forms) => forms.random(12), undefined],
])("an item whose answer weak students copy misfits on %s", async (_, form, sx2) => {
  const { sit, forms, random } = probitBank({ items: 20, max: (j) => (j % 4 ? 1 : 3) });
  const copied = (theta) => (theta < -0.8 && random() < 0.6 ? 1 : undefined);
  const rows = await analysed(withItemChanged(sit(2000, form(forms)), 11, copied));
  expect(flagged(rows, "fitFlag")).toEqual(["Q12"]);
  expect(rows[11].sx2).toEqual(sx2);
  expect(rows[11].infit).toBeCloseTo(1, 1);
});

test("S-X² is about its degrees of freedom on items that follow the model", async () => {
  const rows = await analysed(simulatedMarks({ students: 1500 }).matrix);
  expect(sum(rows, ({ sx2 }) => sx2) / sum(rows, ({ sx2Df }) => sx2Df)).toBeCloseTo(1, 0.7);
});

test("S-X² agrees with mirt's", async () => {
  const rows = await analysed(simulatedMarks({ students: 2000, maxima: [1, 1, 2, 1, 3, 1, 1, 1, 1, 1] }).matrix);
  // From mirt's itemfit(mirt(marks, 1, "gpcm")), on the items whose sparse cells the two join alike.
  const mirt = { Q1: [4.2, 10], Q2: [4.3, 10], Q6: [18.7, 10], Q8: [12.8, 8], Q10: [13.4, 10] };
  for (const [id, [statistic, degrees]] of Object.entries(mirt)) {
    const { sx2, sx2Df } = rows.find(({ item }) => item === id);
    expect([sx2, sx2Df]).toEqual([expect.closeTo(statistic, 0), degrees]);
  }
});

test("on a short test, one large bias does not make the fair items seem biased the other way", async () => {
  const shift = (student, item) => (student % 2 && item === 2 ? -2.5 : 0);
  const { matrix } = simulatedMarks({ students: 3000, maxima: [1, 2, 3, 1, 2, 1], shift });
  const rows = await analysed(matrix, { groups: range(3000).map((row) => "AB"[row % 2]) });
  expect(flagged(rows, "difFlag:B")).toEqual(["Q3"]);
});

test("an adaptive test's routing is not taken for misfit or for bias", async () => {
  const { sit, forms } = probitBank();
  const [weaker, abler] = [-0.4, 0.4].map((shift) => sit(1500, forms.adaptive(8), shift).matrix);
  const matrix = {
    ...weaker,
    students: range(3000).map(String),
    marks: Float64Array.of(...weaker.marks, ...abler.marks),
  };
  const rows = await analysed(matrix, { groups: range(3000).map((row) => (row < 1500 ? "A" : "B")) });
  expect([...flagged(rows, "fitFlag"), ...flagged(rows, "difFlag:B")]).toEqual([]);
});

test("DIF finds an item that is steep in one group and flat in the other", async () => {
  const { sit, random } = probitBank({ items: 20 });
  const crossing = (theta, row) => Number(random() < 1 / (1 + Math.exp(row % 2 ? -2 * theta : 0)));
  const rows = await analysed(withItemChanged(sit(600), 9, crossing), {
    groups: range(600).map((row) => "AB"[row % 2]),
  });
  expect(flagged(rows, "difFlag:B")).toEqual(["Q10"]);
  expect(Math.abs(rows[9]["difZ:B"])).toBeLessThan(3);
  expect(rows[9]["difCrossing:B"]).toBeGreaterThan(0.1);
  expect(rows[9]["difCrossing:A"]).toBeLessThan(-0.1);
});

// From R: pchisq(statistic, degrees, lower.tail = FALSE).
test.each([
  [3, 1, 0.0832645],
  [5, 2, 0.082085],
  [20, 13, 0.0952103],
  [700, 600, 0.00289577],
])("the chance of a χ² over %d on %d degrees of freedom is %d", (statistic, degrees, p) => {
  expect(chiSquareTail(statistic, degrees) / p).toBeCloseTo(1, 4);
});
