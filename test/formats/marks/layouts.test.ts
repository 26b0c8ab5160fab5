import { describe, expect, it } from "vitest";
import { readMarks } from "../../../formats/marks/read.ts";
import { cells, marks, maxima, read, totals, workbook } from "./support.ts";

const MARKS = ["1,2,0,3", "0,1,1,0", "1,0,2,4", "1,2,2,1", "0,0,1,2", "1,1,0,0"];
const TOTALS = { a: 6, b: 2, c: 7, d: 6, e: 3, f: 2 };
const HEAD = "Name,Q1,Q2,Q3,Q4\nMax,1,2,2,4";
const PAPER = "Q1/1 Q2/2 Q3/2 Q4/4";
const rows = (from = 0, to = 6, after = (_) => "") =>
  MARKS.map((row, i) => `${"abcdef"[i]},${row}${after(i)}`)
    .slice(from, to)
    .join("\n");
const groups = ({ students }) => students.map(({ group }) => group).join();
const grid = (text) => text.split("\n").map((line) => line.split(",").map((cell) => cell || null));

async function expectThePaper(text, questions = PAPER) {
  const sheet = await read(text);
  expect([maxima(sheet), totals(sheet), sheet.issues]).toEqual([questions, TOTALS, []]);
  return sheet;
}

describe("headings", () => {
  it.each([
    ["parts in the names' row", ",1,2,,3\nName,,(a),(b),\nMax,1,2,2,4", "1/1 2(a)/2 2(b)/2 3/4"],
    ["maxima beside the parts", "Name,Q1,Q2,,Q3\n,(1),a (2),b (2),(4)", "Q1/1 Q2a/2 Q2b/2 Q3/4"],
    ["a number left off a part", "Name,1,2a,b,3\nMax,1,2,2,4", "1/1 2a/2 2b/2 3/4"],
    ["a merged number", "Name,Q1,Q2,,Q3\nMax,1,2,2,4", "Q1/1 Q2.1/2 Q2.2/2 Q3/4"],
    ["2 a turned into a time", "Name,1,2:00 AM,2b,3\nMax,1,2,2,4", "1/1 2a/2 2b/2 3/4"],
    ["1.10 turned into 1.1", "Name,1.8,1.9,1.1,1.11\nMax,1,2,2,4", "1.8/1 1.9/2 1.10/2 1.11/4"],
    ["(2) turned into -2", "Name,Q1,Q2,Q3,Q4\n,-1,-2,-2,-4", PAPER],
    ["Mark under each number", ",Q1,Q2,Q3,Q4\nName,Mark,Mark,Mark,Mark", PAPER],
    ["averages above them", ",0.67,1,1,1.67\nName,Q1,Q2,Q3,Q4", PAPER],
    ["maxima labelled Total", "Name,Q1,Q2,Q3,Q4\nTotal,1,2,2,5", "Q1/1 Q2/2 Q3/2 Q4/5"],
  ])("are read with %s", (_, head, questions) => expectThePaper(`${head}\n${rows()}`, questions));

  it.each([
    ",Number,Number,Ratio,Ratio\n,Q1,Q2,Q3,Q4",
    ",Q1,Q2,Q3,Q4\nName,Number,number.,Ratio,RATIO",
    "Name,Q1 - Number (1),Q2 - Number (2),Q3 Ratio (2),Q4 Ratio (4)",
  ])("give topics in %j", async (head) => {
    const { questions } = await expectThePaper(`${head}\n${rows()}`);
    expect(questions.map(({ topic }) => topic).join()).toBe("Number,Number,Ratio,Ratio");
  });

  it("take maxima from the cells, the next column, or a sheet that lists the questions", async () => {
    expect(maxima(await read("Name,Q1,Q2\na,1/3,0/5\nb,2/3,4/5"))).toBe("Q1/3 Q2/5");
    expect(maxima(await read("Name,Q1,Q1 max,Q2,Out of\na,1,3,0,5\nb,2,3,4,5"))).toBe("Q1/3 Q2/5");
    expect(maxima(await read("Name,Why?,Why? [Score],Why? [Feedback]\na,12,1.00 / 2,"))).toBe("Q1/2");
    const List = grid("Question,Topic,Marks\n1,Ratio,3\n2,Number,5");
    const { questions } = await readMarks([await workbook({ Marks: grid("Name,Q1,Q2\na,1,0"), List })]);
    expect(questions).toMatchObject([
      { max: 3, topic: "Ratio" },
      { max: 5, topic: "Number" },
    ]);
  });
});

describe("what is not a mark", () => {
  it("is left out of the columns", async () => {
    await expectThePaper(`Name,Q1,Q2,Q3,Q4,Effort,Y10 mock,Q4 notes\n${rows(0, 6, (i) => `,${i},${20 + i},`)}`);
    const total = (i) => `,${Object.values(TOTALS)[i]}`;
    await expectThePaper(`Name,1,2,3,4,9\n${rows(0, 6, total)}`, "1/1 2/2 3/2 4/4");
    const subtotal = (i) => `,${Number(MARKS[i][4]) + Number(MARKS[i][6])}`;
    await expectThePaper(`Name,1,2,3a,3b,3\n${rows(0, 6, subtotal)}`, "1/1 2/2 3a/2 3b/4");
  });

  it.each([
    "\nGrade boundaries\nGrade,From\n7,8\n5,4",
    "Mean,0.67,1,1,1.67\nMax,1,2,2,4\nMin,0,0,0,0\nSt Dev,0.5,0.9,0.9,1.6\nNo. with full marks,4,2,2,1",
    "\nBoys,0.33,1.33,1,2.1\nGirls,1,0.67,1.1,1.2",
    ",4,6,6,10\n,0.67,1,1,1.67",
    "0,,,,\n0,,,,",
  ])("is left out under the students: %j", (foot) => expectThePaper(`${HEAD}\n${rows()}\n${foot}`));

  it("is left out beside them", async () => {
    const sheet = await expectThePaper(`Name,Q1,Q2,Q3,Q4,,,9,8\nMax,1,2,2,4,,Marks,8,7\n${rows()}`);
    expect(sheet.notes[0]).toMatch(/from column G on/);
  });

  it("never includes a student who was added after a gap, or whose marks are an average or a sum", async () => {
    expect(totals(await read(`${HEAD}\n${rows()}\n\ng\nh,1`))).toEqual({ ...TOTALS, g: null, h: 1 });
    expect(totals(await read("Name,1,2,3,4\na,1,1,1,1\nb,1,1,1,1\nc\nd,2,2,2,2")).d).toBe(8);
    expect(totals(await read("Name,Essay (35)\na,10\nb,30\nc,26\nd,22")).d).toBe(22);
  });
});

describe("blocks", () => {
  const mean = "Mean,0.67,1,1,2.33";
  const side = MARKS.slice(3).map((row, i) => `${rows(i, i + 1)},,${"def"[i]},${row}`);
  it.each([
    `11A\n${HEAD}\n${rows(0, 3)}\n${mean}\n\n11B\n${HEAD}\n${rows(3)}`,
    `Class:,11A\n${HEAD}\n${rows(0, 3)}\n\nClass:,11B\nName,Q1,Q2,Q3,Q4\n${rows(3)}`,
    `11A,Q1,Q2,Q3,Q4\n${rows(0, 3)}\n11B,Q1,Q2,Q3,Q4\n${rows(3)}`,
    `${HEAD}\n11A\n${rows(0, 3)}\n,0.67,1,1,2.33\nClass: 11B\n${rows(3)}`,
    `Name,Q1,Q2,Q3,Q4,Class\n${rows(0, 6, (i) => `,${["11A", "", "", "11B"][i] ?? ""}`)}`,
    `11A,,,,,,11B\nName,Q1,Q2,Q3,Q4,,Name,Q1,Q2,Q3,Q4\n${side.join("\n")}`,
  ])("are classes in %j", async (text) => {
    expect(groups(await expectThePaper(text))).toBe("11A,11A,11A,11B,11B,11B");
  });

  it("are one table where the header only repeats for printing", async () => {
    expect(groups(await expectThePaper(`${HEAD}\n${rows(0, 3)}\n${HEAD}\n${rows(3)}`))).toBe(",,,,,");
  });

  it.each([
    "Paper 1\nName,1,2\na,1,2\nb,0,1\n\nPaper 2\nName,1,2\na,3,1\nb,9,0",
    "Name,Paper,1,2\na,1,1,2\na,2,3,1\nb,1,0,1\nb,2,9,0",
  ])("are papers in %j", async (text) => {
    expect(marks(await read(text))).toEqual({ a: [1, 2, 3, 1], b: [0, 1, 9, 0] });
  });

  it("count once where a workbook shows them twice", async () => {
    const many = (scale) =>
      Array.from({ length: 12 }, (_, i) => [`s${i}`, ...MARKS[i % 6].split(",").map((mark, q) => scale(+mark, q))]);
    const [head, raw, shares] = [grid(HEAD), many((mark) => mark), many((mark, q) => mark / [1, 2, 2, 4][q])];
    const sheet = await readMarks([
      await workbook({ Marks: [...head, ...raw], RAG: [head[0], ...shares], Year: [...head, ...raw] }),
    ]);
    expect([maxima(sheet), totals(sheet).s0]).toEqual([PAPER, 6]);
  });
});

it.each([
  ",Q1 (1),Q2 (2),Q3 (2),Q4 (4)",
  "Topic,Number,Number,Ratio,Ratio\nQ,Q1,Q2,Q3,Q4\nOut of,1,2,2,4",
  "Name,Q1,Q2,Q3,Q4\nMarks,1,2,2,4",
])("reads students across the top, under %j turned on its side", async (head) => {
  const upright = grid(`${head}\n${rows()}\nAverage,0.67,1,1,1.67`);
  await expectThePaper(upright[0].map((_, column) => upright.map((row) => row[column] ?? "").join()).join("\n"));
});

it.each(["11A 11B 11C 11D 11A 11B", "1a 1b 2a 2b 3a 3b"])("does not take the classes %s for questions", (classes) =>
  expectThePaper(
    `Name,Class,1,2,3,4\n${MARKS.map((row, i) => `${"abcdef"[i]},${classes.split(" ")[i]},${row}`).join("\n")}`,
    "1/1 2/2 3/2 4/4",
  ),
);

it("says which way it read a sheet that could be either", async () => {
  const { notes } = await read(`,ab,cd,ef,gh\n${MARKS.map((row, i) => `${i + 1},${row}`).join("\n")}`);
  expect(notes.join()).toContain("The numbered rows were read as students");
});

it.each(["Page,1,1,2,2", "Hegarty clip,45,120,388,17", "Sparx code,U736,U417,M120,U888"])(
  "does not take %s for a student",
  (row) => expectThePaper(`${HEAD}\n${row}\n${rows()}`),
);

it("reads a row for each answer with merged names and totals", async () => {
  const sheet = await read("Student,Question,Mark\na,Q1,1\n,Q2,2\n,Total,3\nb,Q1,0\n,Q2,1\n,Total,1");
  expect(marks(sheet)).toEqual({ a: [1, 2], b: [0, 1] });
});

it.each(["x", "/", "-", "NA", "n.a."])("reads %s as not attempted, and a row of them as no marks", async (code) => {
  const sheet = await read(`${HEAD}\na,1,${code},0,3\nb,0,1,1,0\nc${`,${code}`.repeat(4)}`);
  expect([marks(sheet).a, totals(sheet).c, cells(sheet)]).toEqual([[1, "blank", 0, 3], null, []]);
});

it("reads N/A as not given where the sheet has blanks too", async () => {
  expect(marks(await read(`${HEAD}\na,1,N/A,0,\nb,0,1,1,0`)).a).toEqual([1, null, 0, "blank"]);
});
