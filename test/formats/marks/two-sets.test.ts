/** Sheets with two sets of marks under like headings: two sittings, two markers, or two papers of one exam. */
import { range, sum } from "d3-array";
import { randomBinomial, randomNormal } from "d3-random";
import { describe, expect, it } from "vitest";
import { seededRandom } from "../../../core/random.ts";
import { readMarks } from "../../../formats/marks/read.ts";
import { MARKS, NAMES, QUESTIONS, TOTALS, table } from "./six-questions.ts";
import { csv, read } from "./support.ts";

const listed = ({ students }) => students.map(({ total }) => total);
const each = (cell) => QUESTIONS.map(cell).join();
const reason = (code) => ({ reason: { code } });
const later = (s) => MARKS[(s + 3) % 10];
const BOTH = TOTALS.map((total, s) => total + sum(later(s)));

const HEADINGS = [
  (q, label) => `Q${q} ${label}`,
  (q, label) => `${label} Q${q}`,
  (q, label) => `${label}_${q}`,
  (q, label) => `Q${q} (${label})`,
  (q, label) => `Aufgabe ${q} ${label}`,
  // The label stands in a row above.
  (q) => `Q${q}`,
];
const LABELS = {
  sittings: ["pre,post", "vorher,nachher", "Nov,March", "до,после"],
  markers: ["Marker A,Marker B", "JS,KP", "M1,M2", "self,teacher"],
  papers: ["Reading,Writing", "Paper 1,Paper 2", "Calc,Noncalc", "Lesen,Hören"],
};

function simulatedSheet(seed, kind) {
  const random = seededRandom(seed);
  const normal = randomNormal.source(random)();
  const below = (count) => Math.floor(random() * count);
  const pick = (things) => things[below(things.length)];
  const labels = pick(LABELS[kind]).split(",");
  const heading = pick(HEADINGS);
  const count = 4 + below(9);
  const drawPaper = () => range(count).map(() => ({ max: 1 + below(6), difficulty: 0.8 * normal() }));
  const first = drawPaper();
  const papers = [first, kind === "papers" ? drawPaper() : first];
  const [takeTurns, hasTotals, hasMaxima] = [kind !== "papers" && below(2), below(2), below(2)];
  const places = range(count + hasTotals);
  const columns = takeTurns
    ? places.flatMap((q) => [0, 1].map((set) => [set, q]))
    : [0, 1].flatMap((set) => places.map((q) => [set, q]));
  const line = (name, sets) => [name, ...columns.map(([set, q]) => sets[set][q] ?? sum(sets[set]))];
  const sit = (paper, ability) =>
    paper.map(({ max, difficulty }) => randomBinomial.source(random)(max, 1 / (1 + Math.exp(difficulty - ability)))());
  const markAgain = (mark, q) => (random() < 0.2 ? Math.max(0, Math.min(first[q].max, mark + pick([-1, 1]))) : mark);
  const students = range(10 + below(30)).map(() => {
    const ability = 1.3 * normal();
    const marks = sit(first, ability);
    return [marks, kind === "markers" ? marks.map(markAgain) : sit(papers[1], ability + 0.5)];
  });
  const rows = [
    heading.length === 1 && ["", ...columns.map(([set, q]) => (takeTurns || q === 0 ? labels[set] : ""))],
    ["Name", ...columns.map(([set, q]) => (q < count ? heading(q + 1, labels[set]) : `Total ${labels[set]}`))],
    hasMaxima &&
      line(
        "Max marks",
        papers.map((paper) => paper.map(({ max }) => max)),
      ),
    ...students.map((sets, s) => line(`${NAMES[s % 10]} ${"ABCD"[Math.floor(s / 10)]}`, sets)),
  ];
  return { text: rows.filter(Boolean).join("\n"), totals: students.map((sets) => sum(sets.flat())), hasMaxima };
}

describe("simulated sheets", () => {
  it.each(["sittings", "markers"])("of two %s are refused", async (kind) => {
    for (const seed of range(80))
      await expect(read(simulatedSheet(seed, kind).text), `seed ${seed}`).rejects.toHaveProperty("layout");
  });

  it("of two papers never lose one, and are added up where their maxima are stated", async () => {
    for (const seed of range(80)) {
      const { text, totals, hasMaxima } = simulatedSheet(seed, "papers");
      const sheet = await read(text).catch((error) => expect(error).toHaveProperty("layout") && undefined);
      if (sheet || hasMaxima) expect(sheet && listed(sheet), `seed ${seed}`).toEqual(totals);
    }
  });
});

describe("a test beside its resit", () => {
  const head = `Name,${each((q) => `Pre Q${q + 1}`)},${each((q) => `Post Q${q + 1}`)}`;
  const row = (marks, s) => `${NAMES[s]},${marks},${later(s)}`;

  it("is refused with a column of each named, and the refusal's layout adds them", async () => {
    const error = await read(table(head, row)).catch((caught) => caught);
    expect(error.message).toMatch(/B \(Pre Q1\) and H \(Post Q1\)/);
    expect(listed(await read(table(head, row), { layout: error.layout }))).toEqual(BOTH);
  });

  it("is added to it where the sheet's own total does so", async () => {
    expect(listed(await read(table(`${head},Total`, (marks, s) => `${row(marks, s)},${BOTH[s]}`)))).toEqual(BOTH);
  });
});

it.each([
  ["seconds", (mark, q, s) => 20 * mark + 7 * q + s],
  ["tries", (_, q, s) => 1 + ((s + q) % 3)],
  ["hints", (mark, q, s) => (mark ? 0 : (s + q) % 3)],
])("a column of %s beside each mark, with a total of its own, is no second set", async (label, cell) => {
  const head = `Name,${each((q) => `Q${q + 1},Q${q + 1} ${label}`)},Total,All ${label}`;
  const text = table(head, (marks, s) => {
    const beside = marks.map((mark, q) => cell(mark, q, s));
    return `${NAMES[s]},${each((q) => `${marks[q]},${beside[q]}`)},${TOTALS[s]},${sum(beside)}`;
  });
  expect(listed(await read(text))).toEqual(TOTALS);
});

it("does not take for marks the seconds that reach 0 and have a total", async () => {
  const head = `Name,${each((q) => `Q${q + 1} Zeit,Q${q + 1}`)},Summe,Dauer`;
  const text = table(head, (marks, s) => {
    const seconds = marks.map((mark, q) => ((s + q) % 7) * (40 - 9 * mark));
    return `${NAMES[s]},${each((q) => `${seconds[q]},${marks[q]}`)},${TOTALS[s]},${sum(seconds)}`;
  });
  await expect(read(text)).rejects.toMatchObject(reason("questions-repeated"));
});

describe("two tables of the same students on one sheet", () => {
  const head = `Name,${each((q) => `Q${q + 1}`)}`;
  const stacked = (first, second) =>
    csv(
      [
        first,
        table(head, (marks, s) => `${NAMES[s]},${marks}`),
        "",
        second,
        table(head, (_, s) => `${NAMES[s]},${later(s)}`),
      ].join("\n"),
    );

  it.each([
    ["November mock", "March mock"],
    ["vorher", "nachher"],
  ])("are refused as %s and %s", (first, second) =>
    expect(readMarks([stacked(first, second)])).rejects.toMatchObject(reason("tables-ambiguous")),
  );

  it.each([
    ["Paper 1", "Paper 2"],
    ["Teil A", "Teil B"],
  ])("are added up as %s and %s", async (first, second) => {
    expect(listed(await readMarks([stacked(first, second)]))).toEqual(BOTH);
  });
});
