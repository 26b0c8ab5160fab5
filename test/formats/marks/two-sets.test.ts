/** Sheets with two sets of marks under like headings: two sittings, two markers, or two papers of one exam. */

import { range, sum } from "d3-array";
import { describe, expect, it } from "vitest";
import { parseQuestionHeading } from "../../../formats/marks/headings.ts";
import { readMarks } from "../../../formats/marks/read.ts";
import { listed } from "./simulated-class.ts";
import { MARKS, MAXIMA, NAMES, QUESTIONS, RIGHT, TOTALS, table } from "./six-questions.ts";
import { csv, read, workbook } from "./support.ts";
import { twoSetSheet } from "./two-sets.ts";

const each = (cell) => QUESTIONS.map(cell).join();
const reason = (code) => ({ reason: { code } });
const later = (s) => MARKS[(s + 3) % 10];
const BOTH = TOTALS.map((total, s) => total + sum(later(s)));

describe("simulated sheets", () => {
  it.each(["sittings", "markers"])("of two %s are refused", async (kind) => {
    for (const seed of range(80))
      await expect(read(twoSetSheet(seed, kind).text), `seed ${seed}`).rejects.toHaveProperty("layout");
  });

  it("of two papers never lose one, and are added up where their maxima are stated", async () => {
    for (const seed of range(80)) {
      const { text, totals, hasMaxima } = twoSetSheet(seed, "papers");
      const sheet = await read(text).catch((error) => {
        expect(error).toHaveProperty("layout");
      });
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

it("reads all of three papers that have a total each", async () => {
  const papers = ["Reading", "Writing", "Listening"];
  const head = `Name,${papers.map((paper) => `${each((q) => `Q${q + 1} ${paper}`)},${paper} total`)},Total`;
  const sat = (s) => [MARKS[s], later(s), MARKS[(s + 7) % 10].toReversed()];
  const text = table(
    head,
    (_, s) => `${NAMES[s]},${sat(s).map((marks) => `${marks},${sum(marks)}`)},${sum(sat(s).flat())}`,
  );
  expect(listed(await read(text))).toEqual(NAMES.map((_, s) => sum(sat(s).flat())));
});

describe("two sets with the same maxima", () => {
  const sheet = (first, second) =>
    table(
      `Name,${[first, second].map((set) => each((q) => `${set.replace("#", q + 1)} (${MAXIMA[q]})`))}`,
      (marks, s) => `${NAMES[s]},${marks},${later(s)}`,
    );

  it.each([
    ["Mock Paper 1 Q#", "Paper 1 resit Q#"],
    ["Q#", "Q#r"],
    ["Written Q#", "Rewritten Q#"],
    ["Pre-test Unit 3 Q#", "Unit 3 post-test Q#"],
    ["Q#", "Q#_1"],
    ["Q# 前", "Q# 後"],
    ["Test 1 Q#", "Test 2 Q#"],
    ["Q# v1", "Q# v2"],
    ["Q# 12/9", "Q# 14/11"],
  ])("are refused as %s and %s", (first, second) =>
    expect(read(sheet(first, second))).rejects.toMatchObject(reason("questions-repeated")),
  );

  it.each([
    ["Section A Pre-1900 Q#", "Section B Post-1900 Q#"],
    ["Reading Nov Q#", "Writing Dec Q#"],
    ["Calc Q#", "Non-calc Q#"],
  ])("are added up as %s and %s", async (first, second) => {
    expect(listed(await read(sheet(first, second)))).toEqual(BOTH);
  });
});

it("does not take for marks a block of maxima that has a total", async () => {
  const head = `Name,${each((q) => `Q${q + 1}`)},${each((q) => `Q${q + 1} max`)},Total,Total max`;
  const text = table(head, (marks, s) => `${NAMES[s]},${marks},${MAXIMA},${TOTALS[s]},${sum(MAXIMA)}`);
  expect(listed(await read(text))).toEqual(TOTALS);
});

it("tells a maximum in a heading from a year, and another paper's total from a question", async () => {
  expect(["Q2/3/8", "Q1 12/09/25"].map((heading) => parseQuestionHeading(heading).max)).toEqual([8, undefined]);
  const text = table(`Name,${each((q) => `Q${q + 1}`)},Paper 2 50`, (marks, s) => `${NAMES[s]},${marks},${11 + 3 * s}`);
  expect(listed(await read(text))).toEqual(TOTALS);
});

describe("two tables of the same students on one sheet", () => {
  const head = `Name,${each((q) => `Q${q + 1}`)}`;
  const stacked = (first, second, marksOf = later) =>
    csv(
      [
        first,
        table(head, (marks, s) => `${NAMES[s]},${marks}`),
        "",
        second,
        table(head, (_, s) => `${NAMES[s]},${marksOf(s)}`),
      ].join("\n"),
    );

  it.each([
    ["November mock", "March mock"],
    ["vorher", "nachher"],
    ["Versuch 1", "Versuch 2"],
  ])("are refused as %s and %s", (first, second) =>
    expect(readMarks([stacked(first, second)])).rejects.toMatchObject(reason("tables-ambiguous")),
  );

  it("are added up as Paper 1 and Paper 2, however alike", async () => {
    expect(listed(await readMarks([stacked("Paper 1", "Paper 2")]))).toEqual(BOTH);
  });

  it("are added up under any titles where their questions differ", async () => {
    expect(listed(await readMarks([stacked("Biologie", "Chemie", (s) => later(s).toReversed())]))).toEqual(BOTH);
  });
});

describe("two tabs of the same students", () => {
  const rows = (marksOf) => [
    ["Name", ...QUESTIONS.map((q) => `Q${q + 1}`)],
    ...NAMES.map((name, s) => [name, ...marksOf(s)]),
  ];
  const tabs = async (first, second) =>
    readMarks([await workbook({ [first]: rows((s) => MARKS[s]), [second]: rows(later) })]);

  it.each([
    ["Attempt 1", "Attempt 2"],
    ["Marker 1", "Marker 2"],
    ["Sheet1", "Sheet2"],
  ])("are refused as %s and %s", (first, second) =>
    expect(tabs(first, second)).rejects.toMatchObject(reason("sittings-ambiguous")),
  );

  it("are added up as Teil 1 and Teil 2", async () => {
    expect(listed(await tabs("Teil 1", "Teil 2"))).toEqual(BOTH);
  });
});

it("asks about a short second series that no total vouches for", async () => {
  const head = `Name,${range(12).map((q) => `MC${q + 1}`)},FRQ1,FRQ2`;
  const text = table(head, (marks, s) => `${NAMES[s]},${RIGHT[s]},${RIGHT[(s + 3) % 10]},${marks[3]},${marks[2]}`);
  await expect(read(text)).rejects.toMatchObject(reason("columns-unlike"));
});
