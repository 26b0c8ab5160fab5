import { writeFileSync } from "node:fs";
import { range } from "d3-array";
import { expect, test } from "vitest";
import { readBank } from "../../../formats/marks/bank.ts";
import { openBundle } from "../../../runtime/bundle-folder.ts";
import { train } from "../../../training/train.ts";
import { csv } from "../../formats/marks/support.ts";
import { workings } from "../../support/cli.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { simulatedMarks } from "../marks/cohorts.ts";
import { attemptsOf, estimates, itemOf } from "./support.ts";

const scratch = scratchFolder();
const imported = async (text, options = {}) => train([], { bank: await readBank(csv(text)), ...options });

/** Marks on Q1 to Q5, then the EAP and its SE from mirt 1.41: `fscores(model, response.pattern, quadpts = 201)`. */
const MIRT = [
  [[1, 1, 0, 2, 3], 0.8766, 0.5928],
  [[0, 1, 0, 1, 0], -0.4841, 0.6094],
  [[1, 0, 1, 0], -0.3287, 0.7531],
  [[0, 0, 0, 0, 0], -1.4672, 0.7063],
  [[1, 1, 1, 2, 3], 1.5356, 0.6828],
];
const ITEMS = [
  [1, [-0.5], 0],
  [1.4, [0.3], 0],
  [1.8, [0.6], 0.2],
  [0.9, [-0.8, 0.6], 0],
  [0.7, [-1.2, 0.2, 1.1], 0],
];
const table = (head, cells, separator = ",") =>
  [head, ...ITEMS.map((item, j) => [`Q${j + 1}`, ...cells(...item)].join(separator))].join("\n");

async function expectMirts(bundle, mean = 0, sd = 1) {
  const marksOf = (marks) => Object.fromEntries(marks.map((mark, j) => [`Q${j + 1}`, mark]));
  const scored = await estimates(
    bundle,
    MIRT.map(([marks]) => ({ student: "S", events: [], marks: marksOf(marks) })),
  );
  for (const [row, [, estimate, se]] of MIRT.entries()) {
    expect((scored[row].ability.estimate - mean) / sd).toBeCloseTo(estimate, 3);
    expect(scored[row].ability.se / sd).toBeCloseTo(se, 2);
  }
}

test.each([
  [
    "mirt's IRTpars",
    "item,a,b,g,u,b1,b2,b3\nQ1,1,-0.5,0,1,NA,NA,NA\nQ2,1.4,0.3,0,1,NA,NA,NA\nQ3,1.8,0.6,0.2,1,NA,NA,NA\nQ4,0.9,NA,NA,NA,-0.8,0.6,NA\nQ5,0.7,NA,NA,NA,-1.2,0.2,1.1",
  ],
  [
    "mirt's slopes and intercepts",
    "item,a1,d,g,u,ak0,ak1,ak2,d0,d1,d2,ak3,d3\nQ1,1,0.5,0,1\nQ2,1.4,-0.42,0,1\nQ3,1.8,-1.08,0.2,1\nQ4,0.9,NA,NA,NA,0,1,2,0,0.72,0.18\nQ5,0.7,NA,NA,NA,0,1,2,0,0.84,0.7,3,-0.07",
  ],
  [
    "a location and category offsets, on the normal metric",
    table("item,D,a,c,b,d1,d2,d3", (a, b, c) => [
      1.7,
      a / 1.7,
      c,
      ...(b[1] ? [0.25, ...b.map((step) => 0.25 - step)] : b),
    ]),
  ],
  ["capitals", table("ITEM,A,C,B,B1,B2,B3", (a, b, c) => [a, c, ...(b[1] ? ["", ...b] : b)])],
  [
    "words for headings, and decimal commas",
    table("Item;Discrimination;Guessing;Step 1;Step 2;Step 3", (a, b, c) => [a, c, ...b], ";").replaceAll(".", ","),
  ],
])("parameters as %s give mirt's abilities", async (_, text) => expectMirts(await imported(text)));

test("the command imports them, on a scale with mean 500 and SD 100, and says how it read them", async () => {
  const text = table("item,a,c,b1,b2,b3", (a, b, c) => [a / 170, c, ...b.map((step) => 500 + 100 * step)]);
  await expect(imported(text)).rejects.toThrow(/do not suit students with mean 0 and SD 1/);
  writeFileSync(scratch.path("bank.csv"), text);
  const line = "train --bank bank.csv --scaling-constant 1.7 --scale-mean 500 --scale-sd 100 --out model";
  const { stdout } = await workings(line.split(" "), { cwd: scratch.folder });
  expect(stdout).toMatch(/5 items, with the scaling constant D = 1.7, for students with mean 500 and SD 100/);
  await expectMirts(await openBundle(scratch.path("model")), 500, 100);
});

test("later training adds to them on their scale, and counts neither them nor its own marks twice", async () => {
  const sitting = simulatedMarks({ students: 90, maxima: [1, 1, 1, 1], mean: 0.7 });
  const { slopes, difficulties } = sitting;
  const bank = range(4).map((j) => ({
    item: `Q${j + 1}`,
    parameters: { a: slopes[j] / 10, b: [50 + 10 * difficulties[j]], students: 200 },
  }));
  const first = await train([], { bank, parameterScale: { mean: 50, sd: 10 } });
  const second = await train(attemptsOf(sitting), { bank, anchor: first });
  const third = await train(attemptsOf(sitting), { bank, anchor: second });
  expect(third.manifest.marks.scaleId).toBe(first.manifest.marks.scaleId);
  expect(Math.abs(second.manifest.marks.ability.mean - 57)).toBeLessThan(2.5);
  expect(itemOf(third, "Q1")).toMatchObject({ students: 290, source: "imported" });
  expect(itemOf(third, "Q1").slope / itemOf(second, "Q1").slope).toBeCloseTo(1, 1);

  // An edit does not bring back the parameters that are still in the row.
  const edited = await train([], { bank: bank.with(0, { ...bank[0], version: "2" }), anchor: third });
  expect(itemOf(edited, "Q1")).toMatchObject({ students: 0, source: "earlierVersion" });
});

test("difficulties alone are the Rasch model, and an item may be worth several marks", async () => {
  const { items } = (await imported("item,b,max\nQ1,0.5,\nQ2,-1,4")).manifest.marks;
  expect(items).toMatchObject([
    { slope: 1, intercepts: [0, -0.5] },
    { slope: 0.25, intercepts: [0, 1], scoreValues: [0, 4] },
  ]);
});

test.each([
  "item,A,B,C,D\nQ1,1,0.5,0.25,2",
  "item,A,B\nQ1,True,False",
  "item,a,b,c,d\nQ1,3,4,5,6",
  "item,a,b,c\nQ1,red,green,blue",
  "item,difficulty\nQ1,3",
])("options and ratings are not taken for parameters: %j", (text) =>
  expect(imported(text)).rejects.toThrow(/the bank has no IRT parameters/),
);

test.each([
  ["item,a,b\nQ1,1,hard", /cell C2: "hard" is not a number/],
  ["item,a1,d1,d2\nQ1,1,1,-1", /graded response/],
  ["item,model,a,b1,b2\nQ1,GRM,1,-1,1", /graded response/],
  ["item,a,b,c,d\nQ1,1,0,0.2,0.9", /upper asymptote/],
  ["item,a1,a2,d\nQ1,1,0.5,0", /second dimension/],
  ["item,a,b,c\nQ1,1,0,0.2\nQ2,1,0,20", /Q2 have a lower asymptote of 20/],
  ["item,max,b1,b2\nQ1,3,0,1", /2 steps, but it is out of 3/],
  ["item,b1,b2\nQ1,,1", /follows a step that is empty/],
])("%j is refused", (text, message) => expect(imported(text)).rejects.toThrow(message));

test("an edited item's new parameters are read", async () => {
  const anchor = await imported("item,b\nQ1,0.5\nQ2,-1");
  const later = await imported("item,b,version\nQ1,1.5,2\nQ2,-1", { anchor });
  expect(itemOf(later, "Q1")).toMatchObject({ intercepts: [0, -1.5], version: "2", source: "imported" });
  expect(later.manifest.marks.scaleId).toBe(anchor.manifest.marks.scaleId);
});

test("a total under the table is not an item, and R's NA is an empty cell", async () => {
  const rows = await readBank(csv("item,max,family,version\nQ1,2,NA,NA\nTotal,2,,"));
  expect(rows).toEqual([{ item: "Q1", max: 2 }]);
});

test("parameters that one table omits are not read as new when the next has them again", async () => {
  const bank = range(1, 5).map((j) => ({ item: `Q${j}`, parameters: { b: [j / 2 - 1] } }));
  const attempts = attemptsOf(simulatedMarks({ students: 40, maxima: [1, 1, 1, 1], seed: 1 }));
  const anchor = await train(attempts, { bank: bank.map(({ item }) => ({ item })), anchor: await train([], { bank }) });
  expect(itemOf(await train([], { bank, anchor }), "Q1").students).toBe(540);
});
