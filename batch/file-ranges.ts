/** Reads some of the lines of a large table on this machine, which is plain UTF-8 text. */
import { createReadStream } from "node:fs";
import { type CsvRow, MAX_ROW_LENGTH, RowScanner } from "../formats/table/scanner.ts";
import { readText } from "../formats/table/source.ts";
import type { TableHead } from "../formats/table/table.ts";
import type { LogPiece } from "./records.ts";

/** From the start of a line up to, and not including, `end`. */
export interface ByteRange {
  start: number;
  end: number;
}

/**
 * The range's rows below the header, with lines counted from its start. The scanner is left with unread text where the range
 * ends inside a quoted cell, or has a row that is too long.
 */
export async function* rowsInRange(
  { name, headerLine }: TableHead,
  { start, end }: ByteRange,
  scanner: RowScanner,
  endsFile: boolean,
): AsyncGenerator<CsvRow[]> {
  if (start === end) return;
  const belowHeader = (rows: CsvRow[]): CsvRow[] =>
    start === 0 && rows[0]?.line <= headerLine ? rows.filter(({ line }) => line > headerLine) : rows;
  const content = createReadStream(name, { start, end: end - 1, highWaterMark: 1 << 20 });
  for await (const chunk of readText({ name, content })) {
    yield belowHeader(scanner.scan(chunk, false));
    if (scanner.unreadLength > MAX_ROW_LENGTH) return;
  }
  if (endsFile) yield belowHeader(scanner.scan("", true));
}

export async function* rowsOfPiece(head: TableHead, [start, end, linesBefore]: LogPiece): AsyncGenerator<CsvRow[]> {
  for await (const rows of rowsInRange(head, { start, end }, new RowScanner(head.separator), true))
    yield movedDown(rows, linesBefore);
}

function movedDown(rows: CsvRow[], lines: number): CsvRow[] {
  for (const row of rows) row.line += lines;
  return rows;
}
