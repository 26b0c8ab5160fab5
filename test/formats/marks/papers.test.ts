import { strToU8, unzipSync, zipSync } from "fflate";
import { describe, expect, it } from "vitest";
import { matchStudents } from "../../../core/cohort/match-students.ts";
import { readMarks } from "../../../formats/marks/read.ts";
import { cells, csv, marks, maxima, totals, workbook } from "./support.ts";

const paper = (max, ...rows) => [["ID", "1", "2"], ["Max", max, max], ...rows];

describe("several sheets", () => {
  it("joins papers by student, however the ids were re-saved, and tells who missed one", async () => {
    const sheet = await readMarks([
      await workbook({
        "Paper 1": paper(2, ["001", 1, 2], ["002", 0, 1], ["003", 2, 2]),
        "Paper 2": paper(3, [2, 3, 3], [1, 9, 1]),
        Boundaries: [
          ["Grade", "Mark"],
          ["A", 8],
        ],
        Summary: [
          ["ID", "Number", "Algebra"],
          ["001", 2, 2],
        ],
      }),
    ]);
    expect(maxima(sheet)).toBe("Paper 1 Q1/2 Paper 1 Q2/2 Paper 2 Q1/3 Paper 2 Q2/3");
    expect(totals(sheet)).toEqual({ "001": 4, "002": 7, "003": 4 });
    expect(marks(sheet)["003"]).toEqual([2, 2, "absent", "absent"]);
    expect(cells(sheet)).toEqual(["'Paper 2'!B4", "'Paper 1'!A5"]);
    expect(sheet.notes.filter((note) => note.startsWith("Not read"))).toHaveLength(2);
  });

  it("joins files on names written either way round", async () => {
    const sheet = await readMarks([
      csv('Name,Q1,Q2\n"One, A",1,0\n"Two, B",1,1', "p1.csv"),
      csv("Name,Q1,Q2\nb two,0,1\nA One,1,1", "p2.csv"),
    ]);
    expect(totals(sheet)).toEqual({ "One, A": 3, "Two, B": 3 });
  });

  it("stacks classes, even when each numbers its students from 1", async () => {
    const sheet = await readMarks([
      await workbook({ "11A": paper(2, [1, 1, 2], [2, 0, 0]), "11B": paper(2, [1, 2, 2]) }),
    ]);
    expect(maxima(sheet)).toBe("1/2 2/2");
    expect(totals(sheet)).toEqual({ "1 (11A)": 3, 2: 0, "1 (11B)": 4 });
  });

  it("keeps tiers apart, though their questions have the same numbers", async () => {
    const sheet = await readMarks([
      await workbook({ Foundation: paper(2, ["a", 1, 2]), Higher: paper(2, ["b", 0, 1]) }),
    ]);
    expect(marks(sheet)).toEqual({ a: [1, 2, null, null], b: [null, null, 0, 1] });
    expect(sheet.students[1]).toMatchObject({ tier: "Higher", outOf: 4 });
    expect(sheet.issues).toEqual([]);
  });

  it("reads only the sheets that are named", async () => {
    const file = await workbook({ November: paper(2, ["a", 1, 2]), March: paper(2, ["a", 2, 2]) });
    expect(totals(await readMarks([file], { sheets: ["march"] }))).toEqual({ a: 4 });
    await expect(readMarks([file], { sheets: ["June"] })).rejects.toThrow(/only "November" and "March"/);
  });
});

describe("joins", () => {
  const named = (...rows) => [["ID", "Name", "1", "2"], ["Max", null, 5, 5], ...rows];
  const people = (text) =>
    text
      .split(";")
      .map((each) => Object.fromEntries(each.split(",").map((value, at) => [["student", "name", "group"][at], value])));

  it.each([
    [
      "renumbered students by name",
      "1,Ash Oak;2,Elm Oak;3,Fir Oak",
      "2,Ash Oak;3,Elm Oak;1,Yew Oak",
      [0, 1, undefined],
    ],
    ["other ids by name", "1,Ash Oak;2,Elm Oak", "A9,Oak Elm;A8,Oak Ash", [1, 0]],
    [
      "a shortened name where ids agree",
      "1,Ash Oak;2,Elm Oak;3,Christopher Fir",
      "1,Ash Oak;2,Elm Oak;3,Chris Fir",
      [0, 1, 2],
    ],
    [
      "no namesake with another id",
      "1,Ash Oak;2,Elm Oak;3,Fir Oak",
      "1,Ash Oak;2,Elm Oak;4,Fir Oak",
      [0, 1, undefined],
    ],
    [
      "no namesakes by their order",
      "Ash Oak;Ash Oak (2),Ash Oak",
      "Ash Oak;Ash Oak (2),Ash Oak",
      [undefined, undefined],
    ],
    ["namesakes by their class", "Ash (11A),Ash,11A;Ash (11B),Ash,11B", "Ash,,11B", [undefined, 0]],
    ["no unnamed rows", "Unnamed A2", "Unnamed A2", [undefined]],
  ])("match %s", (_, these, those, rows) => {
    expect(matchStudents(people(these), people(those)).rows).toEqual(rows);
  });

  it("never give a student another's paper, and say which are in doubt", async () => {
    const first = named([1, "Ash Oak", 5, 5], [2, "Elm Oak", 1, 0], [3, "Fir Oak", 2, 2]);
    const second = named([1, "Ash Oak", 4, 4], [2, "Elm Oak", 0, 1], [3, "Yew Pine", 3, 3]);
    const sheet = await readMarks([await workbook({ "Paper 1": first, "Paper 2": second })]);
    expect(totals(sheet)).toEqual({ 1: 18, 2: 2, 3: 4, "3 (Paper 2)": 6 });
    expect(sheet.issues[0]).toMatchObject({ code: "join-doubtful", students: ["3 (Paper 2)", "3"] });
  });

  it("leave a total open while a paper is unmarked, however few have it marked", async () => {
    const rows = (marked) => paper(2, ...["a", "b", "c", "d", "e"].map((id, at) => (at < marked ? [id, 1, 2] : [id])));
    const { students } = await readMarks([await workbook({ "Paper 1": rows(5), "Paper 2": rows(1) })]);
    expect(students.map(({ total, totalAtMost }) => [total, totalAtMost]).slice(0, 2)).toEqual([
      [6, undefined],
      [3, 7],
    ]);
  });

  it.each([
    ["November", "March"],
    ["Mock 1", "Mock 2"],
    ["Mock exam 1", "Mock exam 2"],
    ["Unit 3 test", "Unit 3 retest"],
    ["Herbst", "Frühjahr"],
  ])("ask before adding %s to %s", async (a, b) => {
    const file = await workbook({ [a]: paper(2, ["a", 1, 2]), [b]: paper(3, ["a", 2, 2]) });
    await expect(readMarks([file])).rejects.toThrow(/could be two exams or papers of one/);
    expect(totals(await readMarks([file], { sheets: [a, b] }))).toEqual({ a: 7 });
  });

  it.each([
    ["Teil A", "Teil B"],
    ["Non-calculator", "Calculator"],
    ["Paper One", "Paper Two"],
    ["Biology paper", "Chemistry paper"],
  ])("add %s to %s", async (a, b) => {
    expect(
      totals(await readMarks([await workbook({ [a]: paper(2, ["a", 1, 2]), [b]: paper(3, ["a", 2, 2]) })])),
    ).toEqual({ a: 7 });
  });
});

describe("workbooks", () => {
  async function twoTabs(part, edit) {
    const parts = unzipSync((await workbook({ Marks: paper(2, ["a", 1, 2]), Old: paper(3, ["a", 3, 3]) })).content);
    parts[part] = strToU8(edit(Buffer.from(parts[part]).toString()));
    return readMarks([{ name: "mock.xlsx", content: zipSync(parts) }]);
  }

  it("passes over a hidden tab, with a note, and a chart's", async () => {
    const hidden = await twoTabs("xl/workbook.xml", (xml) => xml.replace('name="Old"', 'name="Old" state="hidden"'));
    expect([totals(hidden), hidden.notes[0]]).toEqual([{ a: 3 }, expect.stringMatching(/"Old" is hidden/)]);
    const chart = await twoTabs("xl/_rels/workbook.xml.rels", (xml) =>
      xml.replace(/worksheet(" Target="worksheets\/sheet2)/, "chartsheet$1"),
    );
    expect(totals(chart)).toEqual({ a: 3 });
  });

  it("runs a topic on only over the cells that are merged with it", async () => {
    const topics = ["Topic", { value: "Ratio", columnSpan: 2 }, null, "Number", null];
    const { questions } = await readMarks([
      await workbook({ Marks: [["ID", "1", "2", "3", "4"], topics, ["a", 1, 0, 1, 1]] }),
    ]);
    expect(questions.map(({ topic }) => topic)).toEqual(["Ratio", "Ratio", "Number", undefined]);
  });

  it.each([
    [
      [
        ["Grade", "Mark"],
        ["A", 8],
        ["B", 5],
      ],
    ],
    [
      [
        ["Grade", "A", "B"],
        ["From", 8, 5],
      ],
    ],
  ])("takes grade boundaries from a tab, unless they are for another total: %j", async (Boundaries) => {
    const withMaximum = async (max) => readMarks([await workbook({ Marks: paper(max, ["a", 1, 2]), Boundaries })]);
    expect((await withMaximum(5)).boundaries).toEqual([
      {
        unit: "marks",
        grades: [
          { grade: "A", from: 8 },
          { grade: "B", from: 5 },
          { grade: "U", from: 0 },
        ],
      },
    ]);
    expect((await withMaximum(2)).boundaries).toBeUndefined();
  });

  it("reads zip64", async () => {
    const zip = Buffer.from((await workbook({ Marks: paper(2, ["a", 1, 2]) })).content);
    const end = zip.subarray(-22);
    const record = Buffer.alloc(56 + 20);
    record.writeUInt32LE(0x06064b50, 0);
    const fields = [
      [4, 44],
      [24, end.readUInt16LE(10)],
      [32, end.readUInt16LE(10)],
      [40, end.readUInt32LE(12)],
      [48, end.readUInt32LE(16)],
      [64, zip.length - 22],
    ];
    for (const [at, value] of fields) record.writeBigUInt64LE(BigInt(value), at);
    record.writeUInt32LE(0x07064b50, 56);
    const content = Buffer.concat([zip.subarray(0, -22), record, end.fill(0xff, 8, 20)]);
    expect(totals(await readMarks([{ name: "a.xlsx", content }]))).toEqual({ a: 3 });
  });

  const SHEET = "xl/worksheets/sheet1.xml";
  async function edited(edit) {
    const parts = unzipSync((await workbook({ Marks: paper(2, ["a", 1, 2], ["b", 0, 1]) })).content);
    parts[SHEET] = strToU8(edit(Buffer.from(parts[SHEET]).toString()));
    return { name: "mock.xlsx", content: zipSync(parts) };
  }

  it("reports a formula's error, which is not a blank", async () => {
    const sheet = await readMarks([
      await edited((xml) => xml.replace(/<c r="B3".*?<\/c>/, '<c r="B3" t="e"><v>#REF!</v></c>')),
    ]);
    expect(sheet.issues).toMatchObject([{ cell: "B3", message: expect.stringContaining("#REF!") }]);
  });

  it("refuses one that unpacks past the limit, whatever size it declares", async () => {
    const file = await edited((xml) => xml + " ".repeat(3e6));
    const zip = Buffer.from(file.content);
    zip.writeUInt32LE(1000, zip.lastIndexOf(SHEET) - 46 + 24);
    await expect(readMarks([{ ...file, content: zip }], { maxBytes: 1e6 })).rejects.toThrow(
      /unpacks to over the limit of 1 MB/,
    );
  });

  it("refuses one with a value in a far corner, but not one that is only formatted there", async () => {
    const corner = (cell) => edited((xml) => xml.replace("</sheetData>", `<row r="900000">${cell}</row></sheetData>`));
    await expect(readMarks([await corner('<c r="XFD900000"><v>1</v></c>')])).rejects.toThrow(/over the limit/);
    expect(totals(await readMarks([await corner('<c r="XFD900000"/>')]))).toEqual({ a: 3, b: 1 });
  });

  it("says what to do with a damaged or old-style file", async () => {
    const { content } = await edited((xml) => xml);
    await expect(readMarks([{ name: "a.xlsx", content: content.subarray(0, 500) }])).rejects.toThrow(/damaged/);
    await expect(readMarks([{ name: "a.xls", content: Buffer.from("d0cf11e0a1b11ae1", "hex") }])).rejects.toThrow(
      /Save it as .xlsx/,
    );
  });
});

it("refuses a CSV file past a limit before it keeps any of its rows", async () => {
  const wide = `student${",x".repeat(4000)}\n`;
  // The broken quote would be the error if the rows were parsed first.
  await expect(readMarks([csv(`${wide}a,"1"2\n${"a,1\n".repeat(6000)}`)])).rejects.toThrow(/20,000,000 cells/);
});
