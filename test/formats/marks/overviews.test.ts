/** Workbooks whose other tabs show the same marks again: an overview of the papers, or one student's slip. */
import { range, sum } from "d3-array";
import { expect, it } from "vitest";
import { readMarks } from "../../../formats/marks/read.ts";
import { listed, simulatedClass } from "./simulated-class.ts";
import { workbook } from "./support.ts";

const [first, second] = [simulatedClass(1), simulatedClass(2, 20, 6)];
const BOTH = first.totals.map((total, s) => total + second.totals[s]);
const tab = ({ marks, names, maxima }) => [
  ["Name", ...maxima.map((_, q) => `Q${q + 1}`)],
  ...marks.map((own, s) => [names[s], ...own]),
];
const overview = (headings) => [
  ["Name", ...headings],
  ...first.names.map((name, s) => [name, first.totals[s], second.totals[s], BOTH[s]].slice(0, headings.length + 1)),
];
const totalsOf = async (tabs) => listed(await readMarks([await workbook(tabs)]));

it("does not add an overview as one more paper", async () => {
  const tabs = { "Paper 1": tab(first), "Paper 2": tab(second), Overall: overview(["P1", "P2", "Total"]) };
  expect(await totalsOf(tabs)).toEqual(BOTH);
});

it("adds up tabs of any name where an overview does, and asks where it only lists them", async () => {
  const tabs = { Pure: tab(first), Statistics: tab(second) };
  expect(await totalsOf({ ...tabs, Results: overview(["Pure", "Statistics", "Total"]) })).toEqual(BOTH);
  await expect(totalsOf({ ...tabs, Results: overview(["Pure", "Statistics"]) })).rejects.toMatchObject({
    reason: { code: "sittings-ambiguous" },
  });
});

it("takes neither a student nor maxima from a feedback slip", async () => {
  const slip = [
    ["Name:", first.names[0]],
    ["Question", "Mark", "Out of"],
  ].concat(first.maxima.map((most, q) => [`Q${q + 1}`, first.marks[0][q], most]));
  expect(await totalsOf({ Marks: tab(first), Slip: slip })).toEqual(first.totals);
});

it("keeps a paper whose questions go by names, where its total proves them", async () => {
  const criteria = ["Ideas", "Structure", "Style", "Spelling", "Grammar", "Voice"];
  const writing = [
    ["Name", ...criteria, "Total"],
    ...second.marks.map((own, s) => [second.names[s], ...own, sum(own)]),
  ];
  expect(await totalsOf({ Reading: tab(first), Writing: writing })).toEqual(BOTH);
});

it("does not take for copies two papers in which only right answers are entered", async () => {
  const papers = [first, simulatedClass(3)].map((made) => ({
    ...made,
    marks: made.marks.map((own) => own.map((mark) => (mark > 0 ? 1 : null))),
  }));
  const totals = range(20).map((s) => sum(papers, ({ marks }) => sum(marks[s])) || null);
  expect(await totalsOf({ "Paper 1": tab(papers[0]), "Paper 2": tab(papers[1]) })).toEqual(totals);
});

it("refuses a workbook in which a marked paper cannot be read", async () => {
  await expect(totalsOf({ "Paper 1": tab(first), "Paper 2": tab(second).slice(1) })).rejects.toMatchObject({
    reason: { code: "marks-for-headings" },
  });
});

it("counts once a paper's total that the next paper's tab carries forward", async () => {
  const head = ["Name", "Algebra", "Shape", "Data", "Ratio", "Graphs", "Angles", "Paper 1", "Overall"];
  const carrying = [head, ...second.marks.map((own, s) => [second.names[s], ...own, first.totals[s], BOTH[s]])];
  expect(await totalsOf({ "Paper 1": tab(first), "Paper 2": carrying })).toEqual(BOTH);
});
