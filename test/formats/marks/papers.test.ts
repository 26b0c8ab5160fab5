import { strToU8, unzipSync, zipSync } from "fflate";
import { describe, expect, it } from "vitest";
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

describe("workbooks", () => {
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
