import { range } from "d3-array";
import { expect, test } from "vitest";
import { blanksOf, scoreOmissions } from "../../../core/marks/omissions.ts";
import { fitOmissionRule } from "../../../training/marks/blanks.ts";

const paper = ["Q1", "Q2", "Q3", "Q4"].map((id) => ({ id }));
const attempt = (marks, visits = []) => ({ marks, events: visits.map((item) => ({ item, action: "enter" })) });
const rule = fitOmissionRule([attempt({ Q1: 1, Q2: 1, Q3: 0, Q4: 1 })], paper);
const blankCauses = (by, own) => Object.fromEntries(blanksOf(by, own));

test("a gap in the paper is omitted, its blank end is not reached, and an absent student was given nothing", () => {
  const gap = attempt({ Q1: 1, Q3: 1 });
  expect(blankCauses(rule, gap)).toEqual({ Q2: "omitted", Q4: "notReached" });
  expect(scoreOmissions(rule, gap).marks).toEqual({ Q1: 1, Q2: 0, Q3: 1 });
  expect(scoreOmissions(undefined, gap)).toBe(gap);
  expect(blankCauses(rule, attempt({}))).toEqual({});
});

test("an optional question is not an omission", () => {
  const attempts = range(10).map((i) => attempt({ [i % 2 ? "Q1" : "Q2"]: 1, Q3: 1, Q4: 1 }));
  const withOptions = fitOmissionRule(attempts, paper);
  expect(withOptions.optional).toEqual(["Q1", "Q2"]);
  expect(attempts.map((own) => scoreOmissions(withOptions, own))).toEqual(attempts);
});

test("nor is an item that was not on a random form, where forms have most of the bank", () => {
  const bank = range(10).map((j) => ({ id: `Q${j}` }));
  const formOf = (i) => bank.filter((_, j) => j !== i % 10 && j !== (i + 3) % 10);
  const attempts = range(30).map((i) => attempt(Object.fromEntries(formOf(i).map(({ id }) => [id, 1]))));
  const ofForms = fitOmissionRule(attempts, bank);
  expect(attempts.flatMap((own) => [...blanksOf(ofForms, own)])).toEqual([]);
});

test("a log tells an item seen and left from one never seen, and from the one still open", () => {
  const live = attempt({ Q1: 1 }, ["Q1", "Q3", "Q4"]);
  expect(blankCauses(rule, live)).toEqual({ Q3: "omitted", Q4: "notReached" });
  live.events.push({ item: "Q4", action: "exit" });
  expect(blankCauses(rule, live).Q4).toBe("omitted");
});

test("a log with no marks yet gets no zeros", () => {
  const unmarked = attempt(undefined, ["Q1", "Q2", "Q3"]);
  expect(scoreOmissions(rule, unmarked)).toBe(unmarked);
});

test("only what a student was given can be omitted: their form, or what an adaptive test showed them", () => {
  const marks = { Q1: 1, Q4: 0 };
  expect(blankCauses(rule, { marks, items: ["Q1", "Q3", "Q4"] })).toEqual({ Q3: "omitted" });
  expect(blankCauses(rule, { marks, items: ["Q1", "Q2", "Q3", "Q4"], adaptive: {} })).toEqual({});
  expect(blankCauses(rule, { ...attempt(marks, ["Q4", "Q2", "Q1"]), adaptive: {} })).toEqual({ Q2: "omitted" });
});
