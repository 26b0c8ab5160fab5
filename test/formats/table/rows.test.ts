import { gzipSync } from "node:zlib";
import { parse } from "csv-parse/sync";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readRows, streamRows } from "../../../formats/table/rows.ts";
import { MAX_ROW_LENGTH, RowScanner } from "../../../formats/table/scanner.ts";
import { openTable } from "../../../formats/table/table.ts";
import { csvCell, csvText } from "../../../formats/table/write.ts";

const file = (content) => ({ name: "f.csv", content: Buffer.from(content) });
const cellsOf = async (content, options?) => (await readRows(file(content), options)).rows.map((row) => row.cells);
const textOf = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 6 });

function scanInChunks(text, size) {
  const scanner = new RowScanner(",");
  const rows = [];
  for (let at = 0; at < text.length; at += size) rows.push(...scanner.scan(text.slice(at, at + size), false));
  return [...rows, ...scanner.scan("", true)];
}

describe("the scanner", () => {
  test("agrees with csv-parse, however the text is cut into chunks", async () => {
    const table = fc.array(fc.array(textOf("a", "é", " ", ",", '"', "\n", "\r\n"), { minLength: 1 }));
    await fc.assert(
      fc.property(table, fc.constantFrom("\n", "\r\n", "\r"), fc.integer({ min: 1, max: 9 }), (rows, ending, size) => {
        const quote = (cell) => (/[",\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
        const text = rows.map((row) => row.map(quote).join(",")).join(ending);
        const expected = parse(text, { relax_column_count: true, record_delimiter: ["\r\n", "\n", "\r"] })
          .map((row) => row.map((cell) => cell.trim().replaceAll("\r\n", "\n")))
          .filter((row) => row.some(Boolean));
        expect(scanInChunks(text, size).map((row) => row.cells)).toEqual(expected);
      }),
    );
  });

  test("reads broken text alike whole and in chunks", async () => {
    const text = fc.string({ unit: fc.constantFrom("a", ",", '"', "\n", "\r", " "), maxLength: 30 });
    await fc.assert(
      fc.property(text, fc.integer({ min: 1, max: 5 }), (broken, size) => {
        expect(scanInChunks(broken, size)).toEqual(scanInChunks(broken, 100));
      }),
      { numRuns: 1000 },
    );
  });

  test("with a key width, leaves out only rows whose key is that of the row above", () => {
    const text = fc.string({ unit: fc.constantFrom("a", "a,", "b,", '"', "\n", "\na,", " "), maxLength: 40 });
    const changesOfKey = (rows) =>
      rows
        .filter(({ cells }, at) => cells[0] !== "" && cells[0] !== rows[at - 1]?.cells[0])
        .map(({ line, cells }) => [line, cells]);
    fc.assert(
      fc.property(text, (some) => {
        const [all, keyed] = [0, 1].map((width) => new RowScanner(",", { keyWidth: width }).scan(some, true));
        expect(changesOfKey(keyed)).toEqual(changesOfKey(all));
      }),
      { numRuns: 500 },
    );
    expect(new RowScanner(",", { keyWidth: 1 }).scan("a,1\na,2\nb,3", true)).toHaveLength(2);
  });

  test("reads a chunk of any length, and stops at a row that is too long", () => {
    const cells = ["a", "b", "c"].map((letter) => letter.repeat(900_000));
    const rows = new RowScanner(",").scan(cells.join(",1\r\n"), true);
    expect(rows.map((row) => [row.line, row.cells[0] === cells[row.line - 1]])).toEqual(
      [1, 2, 3].map((line) => [line, true]),
    );
    const scanner = new RowScanner(",");
    expect(scanner.scan(`a,1\n${cells.join("")}\nb,2\n`, false)).toHaveLength(1);
    expect(scanner.unreadLength).toBeGreaterThan(MAX_ROW_LENGTH);
  });

  test("takes a cell from the row above only where it is the same", () => {
    const cell = fc.string({ unit: fc.constantFrom("aaaa", "a", "b", "1"), maxLength: 4 });
    fc.assert(
      fc.property(fc.array(fc.array(cell, { minLength: 1, maxLength: 3 })), (rows) => {
        const scanned = new RowScanner(",").scan(rows.map((row) => row.join()).join("\n"), true);
        expect(scanned.map(({ cells }) => cells)).toEqual(rows.filter((row) => row.some(Boolean)));
      }),
      { numRuns: 500, seed: 1 },
    );
  });

  test("numbers lines through empty rows and cells with line breaks", () => {
    const rows = scanInChunks('a,b\r\n\r\n"x\r\ny",1\r\n,\r\nlast,2', 3);
    expect(rows.map(({ line, number }) => [line, number])).toEqual([
      [1, 1],
      [3, 3],
      [6, 5],
    ]);
  });

  test("keeps empty cells between tabs, long quoted cells, and quotes inside plain cells", () => {
    const long = "x\n".repeat(300).trim();
    const rows = new RowScanner("\t").scan(`\t"a"\t\t "b" \t\n"${long}"\t1\n="007"\t"c"\n \n"d"\n""`, true);
    expect(rows.map(({ line, cells }) => [line, ...cells])).toEqual([
      [1, "", "a", "", "b", ""],
      [2, long, "1"],
      [302, "007", "c"],
      [304, "d"],
    ]);
  });

  test("a stray quotation mark costs only its own line", () => {
    const rows = scanInChunks('a,"b\nc,d\ne,"f"\ng,5" ruler\nh,"i', 4);
    expect(rows.map((row) => (row.fault ? row.line : row.cells))).toEqual([
      1,
      ["c", "d"],
      ["e", "f"],
      ["g", '5" ruler'],
      5,
    ]);
  });
});

describe("files as people save them", () => {
  const expected = [
    ["id", "mark"],
    ["007", "0,5"],
    ["8", "1,5"],
  ];
  test.each([
    ["commas", 'id,mark\n007,"0,5"\n8,"1,5"\n'],
    ["semicolons and a BOM", "\ufeffid;mark\r\n007;0,5\r\n8;1,5"],
    ["tabs", "id\tmark\r007\t0,5\r8\t1,5\r"],
    ["bars and padding", " id | mark \n007|0,5\n8|1,5\n"],
    ["Excel's way to keep zeros", 'id;mark\n="007";0,5\n8;1,5'],
    ["gzip in two members", Buffer.concat([gzipSync("id;mark\n007;0,5\n"), gzipSync("8;1,5\n")])],
  ])("%s", async (_, content) => expect(await cellsOf(content)).toEqual(expected));

  test("another encoding is refused until it is named", async () => {
    const latin = Buffer.from("id,name\n1,é\n", "latin1");
    await expect(cellsOf(latin)).rejects.toThrow(/f\.csv: this is not UTF-8 text/);
    expect((await cellsOf(latin, { encoding: "windows-1252" }))[1]).toEqual(["1", "é"]);
  });

  test("a title may stand above the header", async () => {
    const table = await openTable(file("Export, term 2\n\nid;mark\n1;0,5\n2;1\n"), (cells) => cells.includes("id"));
    expect(table).toMatchObject({ headerLine: 3, columns: [{ name: "id" }, { name: "mark", decimalMark: "," }] });
  });

  test.each([
    [gzipSync("a,b\n".repeat(999)).subarray(0, 30), {}, /cut short/],
    [gzipSync("a,b\n".repeat(999_999)), { maxBytes: 1e6 }, /over the limit of 1 MB/],
    [`a,b\n${"x".repeat(1_200_000)}`, {}, /line 2: the line is longer/],
    ['a,b\n1,"2', {}, /line 2: a quotation mark is opened/],
  ])("refusal %#", (content, options, message) => expect(cellsOf(content, options)).rejects.toThrow(message));

  test("a missing file is named", () =>
    expect(streamRows("absent.csv")).rejects.toThrow("absent.csv: there is no such file."));
});

describe("writing", () => {
  test("no text starts a formula, and numbers are left alone", () => {
    const cells = ["=1+1", "+a", "-1_0", "@x", " =a", -2, "-2"];
    expect(cells.map(csvCell)).toEqual(["'=1+1", "'+a", "'-1_0", "'@x", "' =a", "-2", "-2"]);
  });

  test("any text comes back, less its padding", async () =>
    await fc.assert(
      fc.asyncProperty(
        fc.array(textOf("a", "1", "=", "-", "@", "'", '"', ",", ";", "\t", "|", " ", "\n")),
        async (texts) => {
          const rows = (cells) => [["id", "text"], ...cells.map((text) => ["s", text])];
          expect(await cellsOf(csvText(rows(texts)))).toEqual(rows(texts.map((text) => text.trim())));
        },
      ),
    ));
});
