import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { read, steps } from "./support.ts";

const HEADER = "student,item,action,time";
const stepsOf = async (rows, header = HEADER, options = {}) =>
  steps((await read({ logs: [header, ...rows].join("\n") }, options)).attempts[0]);

describe("columns", () => {
  test("usual names are found in any case and order", async () => {
    const { attempts, notes } = await read({ logs: "Timestamp;Question ID;Browser;User_ID;EVENT\n1,5;Q1;x;007;go" });
    expect(attempts).toEqual([{ student: "007", events: [{ item: "Q1", action: "go", time: 1.5 }] }]);
    expect(notes).toContain("logs.csv: columns not used: Browser");
  });

  test("other names are given, and several columns make one id or action", async () => {
    const columns = { student: ["school", "no"], item: "task", action: ["verb", "object"], time: "t" };
    const { attempts } = await read(
      { logs: "school,no,task,verb,object,t\nA,1,Q1,pick,B,1500" },
      { columns, timeUnit: "ms" },
    );
    expect(attempts).toEqual([{ student: "A-1", events: [{ item: "Q1", action: "pick_B", time: 1.5 }] }]);
  });

  test.each([
    ["", /logs\.csv: the file is empty/],
    [HEADER, /hold no attempts/],
    ["who,item,action\na,b,c", /line 1: there is no student column among "who".*columns\.student/],
    ["student,action\na,b", /no item column.*the option item/],
    ["student,item,action,time,Time\na,b,c,1,2", /two columns are called/],
    [`${HEADER}\na,Q1,go,1\n\na,Q1,go,soon`, /logs\.csv, line 4: "soon" in column "time" is neither/],
    [`${HEADER}\na,Q1,go,1\na,Q1,2`, /line 3: the row has 3 cells and the header has 4/],
    [`${HEADER}\na,Q1,go,1\na,Q1,go,1,5`, /line 3: the row has 5 cells/],
    [`${HEADER}\na,Q1,go,45352.395833`, /timeUnit: "days"/],
  ])("refuses %j", (logs, message) => expect(read({ logs })).rejects.toThrow(message));
});

describe("order", () => {
  const rows = [
    "s,Q1,enter,0",
    "s,Q1,a,5",
    "s,Q1,b,5",
    "s,Q1,leave,9",
    "s,Q3,enter,9",
    "s,Q3,leave,9",
    "s,Q2,enter,9",
    "s,Q2,c,12",
    "s,Q2,leave,12",
  ];
  const inOrder = rows.map((row) => row.slice(2).replaceAll(",", " "));

  test("any shuffle gives the same attempt, visits that meet included", async () =>
    await fc.assert(
      fc.asyncProperty(fc.shuffledSubarray(rows, { minLength: rows.length }), async (shuffled) => {
        const found = await stepsOf(shuffled);
        expect(found.filter((step) => !/ [ab] /.test(step))).toEqual(inOrder.filter((step) => !/ [ab] /.test(step)));
      }),
    ));

  test("ties keep the file's order, or its reverse when the newest row is first", async () => {
    const typed = ["s,Q1,z,1", "s,Q1,a,1", "s,Q1,m,2"];
    for (const order of [typed, typed.toReversed()])
      expect(await stepsOf(order)).toEqual(["Q1 z 1", "Q1 a 1", "Q1 m 2"]);
  });

  test("repeated rows count once, within and across files", async () => {
    const logs = [HEADER, ...rows].join("\n");
    const { attempts, notes } = await read({ logs: [logs, `${logs}\n${logs}`] });
    expect(steps(attempts[0])).toEqual(inOrder);
    expect(notes).toContain("Events left out because they repeat another's item, action and time: 18");
  });

  test("without times every row counts, in the order of the file or of a running number", async () => {
    expect(await stepsOf(["s,Q1,b", "s,Q1,b", "s,Q1, "], "student,item,action")).toEqual([
      "Q1 b",
      "Q1 b",
      "Q1 (blank)",
    ]);
    expect(await stepsOf(["s,Q2,b,10", "s,Q1,a,9"], "student,item,action,seq")).toEqual(["Q1 a", "Q2 b"]);
  });

  test("an empty time takes that of the row before", async () => {
    expect(await stepsOf(["s,Q1,a,3", "s,Q1,b,NA", "s,Q1,c,4"])).toEqual(["Q1 a 3", "Q1 b 3", "Q1 c 4"]);
  });

  test("clocks that restart on each item are laid end to end", async () => {
    expect(await stepsOf(["s,Q1,a,0", "s,Q1,b,8", "s,Q2,a,0", "s,Q2,b,3"])).toEqual([
      "Q1 a 0",
      "Q1 b 8",
      "Q2 a 8",
      "Q2 b 11",
    ]);
  });

  test.each([
    ["2024-03-01T23:59:58.250Z", "2024-03-02T01:00:01+01:00"],
    ["01/03/2024 23:59:58.25", "02/03/2024 00:00:01"],
    ["03/01/2024 11:59:58.25 PM", "03/02/2024 12:00:01 AM"],
    ["03/12/2024 23:59:58.25", "03/13/2024 00:00:01"],
    ["1709337598250", "1709337601000"],
  ])("%s to %s", async (first, second) => {
    expect(await stepsOf([`s,Q1,a,${first}`, `s,Q1,b,${second}`])).toEqual(["Q1 a 0", "Q1 b 2.75"]);
  });
});

describe("joining", () => {
  const logs = `${HEADER}\na,Q1,go,1\nb,Q2,go,1\n,Q1,go,2`;

  test("says what was read, joined and left out", async () => {
    const { attempts, notes } = await read({
      logs,
      outcomes: "ID,q1,Q2,age,Ability\na,1,,14,-0.5\nc,TRUE,ABS,15,NA\nMean,1,1,14.5,0",
      covariates: "student,name,prior,ability,extra time\na,x,2.5,9,25%\nz,y,1,9,",
      folds: "student,fold\na,1.0",
    });
    expect(attempts.map(({ events, ...rest }) => rest)).toEqual([
      { student: "a", marks: { Q1: 1 }, ability: -0.5, covariates: { prior: 2.5 }, timeAllowance: 1.25, fold: "1" },
      { student: "b" },
      { student: "c", marks: { Q1: 1 } },
    ]);
    expect(notes).toEqual(
      expect.arrayContaining([
        "logs.csv: rows left out because they name no student: 1 (line 4)",
        "outcomes.csv: columns not used: age",
        "covariates.csv: columns not used: name and ability",
        "covariates.csv: rows left out because they match no attempt: 1 (line 3)",
        "Attempts with no events: 1",
        "Attempts with no marks or outcomes: 1",
      ]),
    );
  });

  test("scores may be long, under another name, or coded", async () => {
    const marksOf = async (texts, options?) => (await read(texts, options)).attempts[0].marks;
    expect(await marksOf({ logs, outcomes: "student,item,score\na,Q1,2\na,Q2,0" })).toEqual({ Q1: 2, Q2: 0 });
    expect(await marksOf({ logs: `${HEADER}\na,Q1,go,1`, outcomes: "student,correct\na,1" })).toEqual({ Q1: 1 });
    expect(await marksOf({ logs, outcomes: "student,Q1,Q2\na,1,-9" }, { missingCodes: [-9] })).toEqual({ Q1: 1 });
  });

  test("a marks sheet joins the logs and gives each maximum", async () => {
    const { attempts, items } = await read({ logs, marks: "Student,Q1,Q2\nMax,2,5\na,1,3\nb,2,0" });
    expect(attempts.map(({ marks }) => marks)).toEqual([
      { Q1: 1, Q2: 3 },
      { Q1: 2, Q2: 0 },
    ]);
    expect(items).toMatchObject([
      { id: "Q1", max: 2 },
      { id: "Q2", max: 5 },
    ]);
  });

  test("retakes share a student's features, but never their marks", async () => {
    const retakes = "student,attempt,item,action\na,1,Q1,x\na,2,Q1,y\nb,1,Q1,x";
    const told = await read({
      logs: retakes,
      outcomes: "student,attempt,Q1\na,2,1\na,1,0",
      covariates: "student,age\na,14",
    });
    expect(told.attempts.slice(0, 2)).toMatchObject([
      { attempt: "1", marks: { Q1: 0 }, covariates: { age: 14 } },
      { attempt: "2", marks: { Q1: 1 }, covariates: { age: 14 } },
    ]);
    const untold = await read({ logs: retakes, outcomes: "student,Q1\na,1\nb,0" });
    expect(untold.attempts.map(({ marks }) => marks)).toEqual([undefined, undefined, { Q1: 0 }]);
    expect(untold.notes.join()).toMatch(/has several attempts/);
  });

  test("an accent matches however it is encoded, and full-width digits are digits", async () => {
    const { attempts } = await read({ logs: `${HEADER}\nZo\u00eb,Q1,go,1`, outcomes: "student,Q1\nZoe\u0308,１．５" });
    expect(attempts).toMatchObject([{ student: "Zo\u00eb", marks: { Q1: 1.5 } }]);
  });

  test("one test can be chosen", async () => {
    const texts = {
      logs: "student,test,item,action\na,T1,Q1,x\na,T2,Q1,y",
      outcomes: "student,test,Q1\na,T1,0\na,T2,1",
    };
    const { attempts } = await read(texts, { tests: ["T2"] });
    expect(attempts).toEqual([{ student: "a", test: "T2", events: [{ item: "Q1", action: "y" }], marks: { Q1: 1 } }]);
  });

  test.each([
    ["student,Q1\na,1\na,0", /line 3: this student already has another value for Q1/],
    ["student,Q1\na,lots", /line 2: "lots" in column "Q1" is not a number/],
    ["student,Q1\na,-9", /missingCodes/],
    ["student,age\na,14", /no column for ability, efficient or a logged item/],
    ["student,Q1\nA1,1", /The logs have "a" and this file has "A1"/],
  ])("refuses outcomes %j", (outcomes, message) => expect(read({ logs, outcomes })).rejects.toThrow(message));
});

test("an option of the wrong shape is refused by name", async () => {
  await expect(stepsOf(["a,Q1,go,1"], HEADER, { columns: { student: "student" } })).rejects.toThrow(/columns\.student/);
});
