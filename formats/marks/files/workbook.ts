import { zipSync } from "fflate";
import readXlsxFile from "read-excel-file/universal";
import { columnIndex } from "../../../core/cohort/addresses.ts";
import { InputError, isInputError } from "../../../core/errors.ts";
import type { Grid } from "../grid.ts";
import { checkLimit, MAX_BYTES, MAX_CELLS, MAX_SHEETS } from "../limits.ts";
import { unzipXmlParts } from "./unzip.ts";
import { takeWorksheets } from "./workbook-tabs.ts";

/** One shared string may fill every cell, so a small file could otherwise hold gigabytes of names. */
const LONGEST_CELL = 2000;
const EXCEL_ROWS = 1_048_576;
/** A row's or cell's address. The second group is set where no value follows it. */
const ADDRESS = /\sr\s*=\s*["']([^"'<]*)[^<]*<(?=(\/|(?:\w+:)?c\s)|)/g;

export async function readWorkbook(
  file: string,
  bytes: Uint8Array,
  maxBytes: number,
): Promise<({ tab: string } & Pick<Grid, "rows" | "isHidden" | "isMerged">)[]> {
  try {
    const parts = await unzipXmlParts(file, bytes, maxBytes);
    checkParts(file, parts, maxBytes);
    const tabs = takeWorksheets(parts);
    // The library is given only what has been measured, packed again without compression.
    const sheets = await readXlsxFile(
      (zipSync(Object.fromEntries(parts), { level: 0 }) as Uint8Array<ArrayBuffer>).buffer,
    );
    return sheets.map(({ sheet, data }) => ({
      tab: sheet,
      ...tabs.get(sheet),
      rows: data
        .map((cells, index) => ({ number: index + 1, cells: cells.map(cellText) }))
        .filter(({ cells }) => cells.some(Boolean)),
    }));
  } catch (error) {
    if (isInputError(error)) throw error;
    throw new InputError({ code: "workbook-damaged", values: { place: file } });
  }
}

/** A date without a time, and a time without a date, are written as they were typed. */
const cellText = (value: unknown): string =>
  value instanceof Date
    ? value.toISOString().replace(/T00:00:00\.000Z$|^1899-12-3\dT(.{8}).*/, "$1")
    : String(value ?? "").slice(0, LONGEST_CELL);

function checkParts(file: string, parts: Map<string, Buffer>, maxBytes: number): void {
  let cells = 0;
  for (const [name, part] of parts) {
    const xml = part.toString("latin1");
    if (xml.includes("sheetData")) cells += filledArea(xml);
    checkLimit(
      file,
      cells,
      (MAX_CELLS * maxBytes) / MAX_BYTES,
      "cells, counted out to the furthest one that is filled",
    );
    checkLimit(file, xml.match(/<(\w+:)?sheet\s/g)?.length ?? 0, MAX_SHEETS, "sheets");
    // The library reads an error such as #REF! as an empty cell. As text, it is reported.
    if (xml.includes(' t="e"')) parts.set(name, Buffer.from(xml.replaceAll(' t="e"', ' t="str"'), "latin1"));
  }
}

/** The library fills in every cell up to the furthest, so one stray value in a far corner would exhaust memory. */
function filledArea(xml: string): number {
  let rows = 0;
  let columns = 0;
  for (const [, address, isEmpty] of xml.matchAll(ADDRESS)) {
    const [, letters, digits] = /^([A-Z]*)(\d+)$/.exec(address) ?? [];
    if (!(Number(digits) <= EXCEL_ROWS)) return Number.POSITIVE_INFINITY;
    if (isEmpty || !letters) continue;
    rows = Math.max(rows, Number(digits));
    columns = Math.max(columns, columnIndex(letters) + 1);
  }
  return rows * columns;
}
