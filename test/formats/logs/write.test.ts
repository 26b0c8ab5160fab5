import * as fc from "fast-check";
import { expect, test } from "vitest";
import { covariatesCsv, logsCsv, outcomesCsv, withHeaderFor } from "../../../formats/logs/write.ts";
import { read } from "./support.ts";

const written = (attempts) => {
  const [logs, outcomes, covariates] = [logsCsv, outcomesCsv, covariatesCsv].map((write) =>
    [...write(attempts)].join(""),
  );
  return { logs, outcomes, covariates };
};

test("real events that are alike are written with a running number, and all read back", async () => {
  const events = ["a", "a", "b", "a"].map((action) => ({ item: "Q1", action, time: 1 }));
  const { logs } = written([
    { student: "s", events },
    { student: "t", events: [] },
  ]);
  expect((await read({ logs })).attempts[0].events).toEqual(events);
});

test("only names that would be misread are put between apostrophes", async () => {
  const attempts = ["NA", " 42", "42", "'42'"].map((student) => ({
    student,
    events: [
      { item: "ability", action: "go" },
      { item: "Q1", action: "go" },
    ],
    marks: { ability: 1, Q1: 0, Q2: 1, essay: 7 },
    ability: 0.5,
  }));
  const { logs, outcomes } = written(attempts);
  expect(outcomes.split("\n").slice(0, 4)).toEqual([
    "student,'ability',Q1,Q2,'essay',ability",
    "'NA',1,0,1,7,0.5",
    "' 42',1,0,1,7,0.5",
    "42,1,0,1,7,0.5",
  ]);
  expect((await read({ logs, outcomes })).attempts).toEqual(attempts);
  const blind = written(attempts.map((attempt) => ({ ...attempt, events: [] }))).outcomes;
  expect(withHeaderFor(["ability", "Q1"], blind)).toBe(outcomes);
});

test("a large bank's outcomes have a row for each item of an attempt, and read back the same", async () => {
  const attempts = Array.from({ length: 300 }, (_, n) => ({
    student: `s${n}`,
    events: [{ item: `Q${2 * n}`, action: "go" }],
    marks: { [`Q${2 * n}`]: 1, [`Q${2 * n + 1}`]: 0.5 },
    choices: { [`Q${2 * n}`]: "NA" },
    versions: { other: "2" },
    items: [`Q${2 * n}`, `Q${2 * n + 1}`, "other"],
    finished: true,
  }));
  const { logs, outcomes } = written(attempts);
  expect(outcomes).toMatch(/^student,item,score,choice,item_version,items_given,finished\n/);
  expect((await read({ logs, outcomes })).attempts).toEqual(attempts);
  expect((await read({ logs, outcomes })).notes.join()).not.toMatch(/not used/);
  expect((await read({ outcomes })).attempts).toEqual(attempts.map((attempt) => ({ ...attempt, events: [] })));
});

test("what is written reads back the same, whatever the names", () => {
  const awkward = [
    ...["__proto__", "constructor", "=1+1", "-1_0", 'a,"b"', "x;y", "007", "é\n字", "a\r\nb", '="7"', "\ud800", "1,5"],
    ...["NA", "NULL", "-", "none", " 42", "42", "42 ", " ", "'NA'", "'Q1'", "Total", "Q1", "q1", "Q2", "choice:Q1"],
    ...["student", "id", "attempt", "test", "item", "action", "score", "ability", "Group", "fold", "time_allowance"],
    ...["version:Q1", "finished", "items_given", "time_limit", "adaptive", "block", "B", "[1]"],
  ];
  const name = fc.oneof(
    { weight: 4, arbitrary: fc.constantFrom(...awkward) },
    { weight: 1, arbitrary: fc.string({ minLength: 1, maxLength: 5, unit: fc.constantFrom(..."a1 '\"=\\,\t\u00a0") }) },
  );
  const named = (value) => fc.array(fc.tuple(name, value), { minLength: 1, maxLength: 3 }).map(Object.fromEntries);
  const number = fc.nat(4000).map((value) => value / 1000);
  const attempt = fc.record(
    {
      student: name,
      attempt: name,
      events: fc
        .array(fc.record({ item: name, action: name, itemType: name, block: name }), { minLength: 1, maxLength: 5 })
        .map((events) => events.map((event, index) => ({ ...event, time: Math.floor(index / 3) * 1.125 }))),
      marks: named(number),
      choices: named(name),
      versions: named(name),
      items: fc.array(name, { maxLength: 3 }),
      timeLimit: fc.constantFrom(0.5, 45, 2000),
      finished: fc.boolean(),
      adaptive: fc.constantFrom({}, { maxExposure: 0.3, exclude: ["a,b"] }),
      startTime: fc.constant(-12.5),
      covariates: named(number),
      ability: number,
      efficient: fc.boolean(),
      group: name,
      timeAllowance: fc.constantFrom(1, 1.25),
    },
    { requiredKeys: ["student", "events", "marks", "covariates"] },
  );
  const selector = ({ student, attempt }) => JSON.stringify([student, attempt]);
  return fc.assert(
    fc.asyncProperty(fc.uniqueArray(attempt, { minLength: 1, selector }), async (attempts) => {
      expect((await read(written(attempts))).attempts).toEqual(attempts);
    }),
    { numRuns: 150 },
  );
});
