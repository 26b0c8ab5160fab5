import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { sheetAttempts } from "../../../core/cohort/sheet.ts";
import { isInputError } from "../../../core/errors.ts";
import { readMarks } from "../../../formats/marks/read.ts";
import { csvText } from "../../../formats/table/write.ts";
import { cells, csv, marks, maxima, read, totals, workbook } from "./support.ts";

const ROWS = [
  ["Year 11 mock: Paper 1"],
  [],
  ["Candidate", "Name", "Class", "1", "2a", "2b", "3", "Total", "%"],
  ["Max marks", "", "", "1", "2", "2.5", "4", "9.5", ""],
  ["Topic", "", "", "Number", "Algebra", "Algebra", "Ratio", "", ""],
  ["007", "Family, A", "11A", "1", "0.5", "2.5", "0", "4", "42%"],
  ["008", "Family, B", "11A", "0", "0", "0", "0", "0", "0%"],
  ["009", "Family, C", "11A", "ABS", "ABS", "ABS", "ABS", "0", ""],
  ["010", "Family, D", "11B", "", "", "", "", "", ""],
  ["011", "Family, E", "11B", "1", "6", "", "", "7", "74%"],
  ["012", "Family, F", "11B", "1", "-1", "2", "", "3", "32%"],
  [],
  ["Class average", "", "", "0.75", "0.25", "1.5", "0", "", ""],
];
const asText = (separator, decimal = ".") =>
  ROWS.map((row) => row.map((cell) => `"${cell.replace(/^(\d)\./, `$1${decimal}`)}"`).join(separator)).join("\r\n");

describe("a teacher's sheet", () => {
  it("keeps zero, blank and absent apart, and names each doubtful cell", async () => {
    const sheet = await read(asText(","));
    expect(sheet.title).toBe("Year 11 mock: Paper 1");
    expect(maxima(sheet)).toBe("1/1 2a/2 2b/2.5 3/4");
    expect(sheet.questions.map(({ topic }) => topic)).toEqual(["Number", "Algebra", "Algebra", "Ratio"]);
    expect(sheet.students[0]).toMatchObject({ student: "007", name: "Family, A", group: "11A", outOf: 9.5 });
    expect(totals(sheet)).toEqual({ "007": 4, "008": 0, "009": null, "010": null, "011": 7, "012": 3 });
    expect(marks(sheet)).toMatchObject({
      "008": [0, 0, 0, 0],
      "009": ["absent", "absent", "absent", "absent"],
      "010": [null, null, null, null],
      "011": [1, "doubtful", "doubtful", "doubtful"],
      "012": [1, "doubtful", 2, "blank"],
    });
    expect(cells(sheet)).toEqual(["E10", "E11"]);
    expect(sheet.notes.join()).toMatch(/1 blank cell is read as not attempted/);
    expect(sheetAttempts(sheet).at(-1)).toEqual({
      student: "012",
      group: "11B",
      events: [],
      marks: { 1: 1, "2b": 2, 3: 0 },
    });
  });

  it("reads the same with semicolons and decimal commas, tabs, a byte-order mark, or as a workbook", async () => {
    const clean = await read(asText(","));
    const typed = ROWS.map((row) =>
      row.map((cell) => (/^-?([1-9]|0$|0\.)[\d.]*$/.test(cell) ? Number(cell) : cell || null)),
    );
    for (const file of [csv(asText(";", ",")), csv(`\ufeff${asText("\t")}`), await workbook({ Marks: typed })]) {
      expect(await readMarks([file])).toEqual(clean);
    }
  });

  it.each([
    ["Name,Q1 (2),Q2 /3,Q3 [4 marks],Q4 (max 5),Q5 out of 6\na,1,1,1,1,1", "Q1/2 Q2/3 Q3/4 Q4/5 Q5/6"],
    ["Out of,2,3\nName,1,2\na,1,1", "1/2 2/3"],
    ["Question,1,2,3\nMarks available,2,3,3\nName,,,\na,1,1,0", "1/2 2/3 3/3"],
    ["Question,1,2,3\nMax,2,3,3\na,1,1,0", "1/2 2/3 3/3"],
    ["Name,1,2\n,/2,/3\na,1,1", "1/2 2/3"],
    ["Name,1,2\na,1,1\nMax marks,2,3", "1/2 2/3"],
    [",1,2,,3\nName,,a,b,\nMax,1,2,3,4\na,1,1,1,1", "1/1 2a/2 2b/3 3/4"],
    ["Name,1,2,,3\n,,a,b,\nMax,1,2,3,4\na,1,1,1,1", "1/1 2a/2 2b/3 3/4"],
    ["Name,3(1),3(2),4\na,1,1,1", "3(1)/1 3(2)/1 4/1"],
    ["Name,Reading age,Q1,Q2,Q3,Total,Algebra,Grade\na,12,1,2,1,4,3,5", "Q1/1 Q2/2 Q3/1"],
    ["Nom,Ex A,Ex B,Ex C,Somme\na,1,2,1,4\nb,0,2,1,3\nc,1,0,0,1", "Ex A/1 Ex B/2 Ex C/1"],
    ["Name,1,2,1,2\nMax,1,2,3,4\na,1,1,1,1", "Paper 1 Q1/1 Paper 1 Q2/2 Paper 2 Q1/3 Paper 2 Q2/4"],
    [",Paper 1,,Paper 3,\nName,1,2,1,2\nMax,1,2,3,4\na,1,1,1,1", "Paper 1 Q1/1 Paper 1 Q2/2 Paper 3 Q1/3 Paper 3 Q2/4"],
    [",Q1,Q2,Q3\nName,2,2,3\na,1,1,1", "Q1/2 Q2/2 Q3/3"],
    ["Paper,1,Date,3/4\nMax marks,50,Room,B2\nName,Q1,Q2,Q3,Q4\na,1,1,1,1", "Q1/1 Q2/1 Q3/1 Q4/1"],
    ["Name,Number,Sets,Algebra,%\nOut of,5,6,7,100\na,1,1,1,17", "Number/5 Sets/6 Algebra/7"],
    ["id,score9,score10,Score /2\na,1,1,2", "score9/1 score10/1"],
    ["student,__proto__,constructor\na,1,2", "__proto__/1 constructor/2"],
  ])("finds the questions of %j", async (text, expected) => {
    const sheet = await read(text);
    expect(maxima(sheet)).toBe(expected);
    expect(sheet.students[0].student).toBe("a");
  });

  it("passes over rows of the head that it does not know, and says so", async () => {
    const students = Array.from({ length: 6 }, (_, i) => `s${i},1,0,1`);
    const sheet = await read(
      ["Name,1,2,3", "Lesson,12,340,71", "Max marks,2,2,3", "Unit,U12,U7,M40", ...students].join("\n"),
    );
    expect(maxima(sheet)).toBe("1/2 2/2 3/3");
    expect(sheet.students).toHaveLength(6);
    expect(sheet.notes).toContain("Rows not read as students: 2 and 4.");
  });

  it("runs merged topic cells on", async () => {
    const { questions } = await read(",Number,,Algebra,\nName,1,2,3,4\na,1,0,1,1");
    expect(questions.map(({ topic }) => topic)).toEqual(["Number", "Number", "Algebra", "Algebra"]);
  });

  it("reads half marks and marks written with their maximum", async () => {
    expect(marks(await read('Name,1 (3),2 (3),3 (3),4 (3)\na,½,1½,2/3,"2,5"')).a).toEqual([0.5, 1.5, 2, 2.5]);
  });

  it("reads a row for each answer, and a column for each student", async () => {
    const long = await read("student,question,mark,max\na,Q1,1,2\nb,Q2,9,3\na,Q2,3,3\nb,Q1,0,2\nc,Q2,1,3");
    expect(maxima(long)).toBe("Q1/2 Q2/3");
    expect(marks(long)).toEqual({ a: [1, 3], b: [0, "doubtful"], c: [null, 1] });
    expect(cells(long)).toEqual(["C3"]);
    const turned = await read("Question,Max,a,b,c\n1,2,1,0,2\n2a,3,3,9,1\n2b,1,0,1,1");
    expect(totals(turned)).toEqual({ a: 4, b: 1, c: 4 });
    expect(cells(turned)).toEqual(["D3"]);
  });
});

describe("students", () => {
  it("are never mistaken for a label", async () => {
    const sheet = await read("Name,Q1,Q2,Q3\nMax,1,0,2\nMark,2,1,0\nNa,2,2,2\nd,0,0,1\nMin,1,1,1\nAverage,1.2,0.8,1.2");
    expect(totals(sheet)).toEqual({ Max: 3, Mark: 3, Na: 6, d: 1, Min: 3 });
  });

  it("are told from an average in any language, and from one another by the case of an id", async () => {
    const sheet = await read("id,Q1,Q2\nab,1,2\naB,0,1\nAb,1,0\nAB,1,1");
    expect(Object.keys(totals(sheet))).toEqual(["ab", "aB", "Ab", "AB"]);
    const exact = await read("id,Q1,Q2\na,1,2\nb,0,1\nc,1,0\nd,1,2\nMoyenne,0.75,1.25");
    expect(Object.keys(totals(exact))).toEqual(["a", "b", "c", "d"]);
  });

  it("are kept when they share a name, have none, or have only a total", async () => {
    const sheet = await read(`
      Name,Class,Q1 (2),Q2 (2),Total
      a,11A,1,1,2
      a,11B,2,1,3
      b,11A,1,0,1
      b,11A,1,0,1
      ,11A,2,2,4
      c,11A,,,3
      d,11A,1,1,4`);
    expect(totals(sheet)).toEqual({ "a (11A)": 2, "a (11B)": 3, b: 1, "Unnamed A6": 4, c: 3, d: 2 });
    expect(cells(sheet).sort()).toEqual(["A3", "A5", "A6", "E7", "E8"]);
  });

  it("do not get marks that have slipped along a row", async () => {
    const sheet = await read("Name,Q1,Q2\na,1,2\nb,0,5,1\nc,1,0");
    expect(totals(sheet)).toEqual({ a: 3, b: null, c: 1 });
    expect(cells(sheet)).toEqual(["A3"]);
  });

  it("do not set a question's maximum with a slip or a lump", async () => {
    const usual = Array.from({ length: 20 }, (_, i) => `s${i},${i % 3},${i % 2},${i % 4},${i % 3}`);
    const sheet = await read(["student,Q1,Q2,Q3,Q4", ...usual, "slip,22,1,1,1", "lump,1,5,,"].join("\n"));
    expect(maxima(sheet)).toBe("Q1/2 Q2/1 Q3/3 Q4/2");
    expect(totals(sheet)).toMatchObject({ slip: 3, lump: 6 });
    expect(cells(sheet)).toEqual(["B22", "C23"]);
  });
});

describe("blanks", () => {
  it("are not given in a bare table, and 0 on a paper with stated maxima, unless told", async () => {
    const body = "\na,1,,1\nb,0,1,1\nc,1,0,0";
    expect(marks(await read(`student,Q1,Q2,Q3${body}`)).a).toEqual([1, null, 1]);
    expect(marks(await read(`student,Q1,Q2,Q3${body}`, { blanks: "zero" })).a).toEqual([1, "blank", 1]);
    expect(marks(await read(`student,Q1 /1,Q2 /1,Q3 /1${body}`)).a).toEqual([1, "blank", 1]);
    expect(marks(await read(`student,Q1 /1,Q2 /1,Q3 /1${body}`, { blanks: "missing" })).a).toEqual([1, null, 1]);
  });

  it("are 0 where the teacher writes no zeros", async () => {
    const sheet = await read("student,Q1,Q2,Q3,Q4\na,1,1,1,1\nb,1,,1,\nc,1,1,,\nd,1,,,\ne,1,1,1,");
    expect(marks(sheet).d).toEqual([1, "blank", "blank", "blank"]);
  });

  it("are not set where students choose among questions", async () => {
    const sheet = await read(`
      Name,1,2,3,4
      Max,5,10,10,10
      a,5,7,,
      b,0,,3,
      c,2,,,9
      d,4,6,,
      e,3,,8,
      f,1,,,`);
    expect(marks(sheet).b).toEqual([0, null, 3, null]);
    expect(sheet.students.map(({ outOf }) => outOf)).toEqual([15, 15, 15, 15, 15, 15]);
    expect(cells(sheet)).toEqual(["A8"]);
  });

  it("are not set on another tier's questions, and 0 on a student's own", async () => {
    const sheet = await read("Name,Tier,1 (2),2 (2),3 (2)\na,F,1,0,\nb,f,,1,\nc,H,,2,1\nd,Higher,,2,0");
    expect(marks(sheet)).toMatchObject({ b: ["blank", 1, null], c: [null, 2, 1] });
    expect(sheet.students.map(({ tier }) => tier)).toEqual(["Foundation", "Foundation", "Higher", "Higher"]);
  });
});

it("gives back any marks that were written out", async () => {
  const mark = fc.oneof(
    fc.integer({ min: 0, max: 8 }).map((halves) => halves / 2),
    fc.constant("ABS"),
  );
  const rows = fc.array(fc.tuple(fc.integer({ min: 0, max: 4 }), mark, mark), { minLength: 1, maxLength: 12 });
  await fc.assert(
    fc.asyncProperty(rows, async (written) => {
      const text = csvText([
        ["ID", "1", "2", "3"],
        ["Max marks", 4, 4, 4],
        ...written.map((row, i) => [`0${i}`, ...row]),
      ]);
      const { students, issues } = await read(text);
      expect(students.map(({ marks }) => marks)).toEqual(
        written.map((row) => row.map((cell) => (cell === "ABS" ? "absent" : cell))),
      );
      expect(issues).toEqual([]);
    }),
  );
});

it("reads any table soundly or refuses it with a message", async () => {
  const cell = fc.constantFrom(
    "",
    "",
    "0",
    "1",
    "2",
    "7",
    "-1",
    "Name",
    "Max",
    "Q1",
    "Q2 (2)",
    "Topic",
    "Total",
    "ABS",
    "a",
    "b",
    "Question",
    "Mark",
    "Class",
    "Tier",
  );
  await fc.assert(
    fc.asyncProperty(fc.array(fc.array(cell, { maxLength: 6 }), { maxLength: 8 }), async (rows) => {
      const sheet = await read(rows.map((row) => row.join(",")).join("\n")).catch((error) => {
        if (!isInputError(error)) throw error;
      });
      for (const { marks, total, outOf } of sheet?.students ?? []) {
        expect(
          marks.every(
            (mark, i) =>
              typeof mark !== "number" || (mark >= (sheet.questions[i].min ?? 0) && mark <= sheet.questions[i].max),
          ),
        ).toBe(true);
        expect(total ?? 0).toBeLessThanOrEqual(outOf);
      }
    }),
    { numRuns: 1500 },
  );
});

it.each([
  ["", /empty/],
  ["Name,Q1,Q2", /no students/],
  ["Name,Comment\na,good", /no column holds question marks/],
  ["s1,1,1,0,0,2\ns2,0,1,1,0,2", /first row holds marks/],
  ["Name,Q1,Q2\na,ABS,ABS", /no student has any marks/],
  [`Name,Q1 (2),Q2 (2)${Array.from({ length: 40 }, (_, i) => `\ns${i},50,75`).join("")}`, /too many cells/],
])("refuses %j", async (text, message) => {
  await expect(read(text)).rejects.toThrow(message);
});
