/** Reads some of the lines of a large table on this machine, which is plain UTF-8 text. */
import { closeSync, openSync, readSync } from "node:fs";
import { crc32 } from "node:zlib";
import { InputError } from "../core/errors.ts";
import { type CsvRow, MAX_ROW_LENGTH, RowScanner } from "../formats/table/scanner.ts";
import { CHUNK_BYTES } from "../formats/table/source.ts";
import type { TableHead } from "../formats/table/table.ts";
import type { LogPiece } from "./records.ts";

/** From the start of a line up to, and not including, `end`. */
export interface ByteRange {
  start: number;
  end: number;
}

const LINE_FEED = 0x0a;

/** Fewer than were asked for where the file ends first. */
export function readRange(path: string, { start, end }: ByteRange): Buffer {
  const file = openSync(path, "r");
  try {
    const bytes = Buffer.allocUnsafe(end - start);
    return bytes.subarray(0, readSync(file, bytes, 0, bytes.length, start));
  } finally {
    closeSync(file);
  }
}

/** The start of the first line after `at`, or 0 where there is none. */
export const nextLine = (bytes: Buffer, at: number): number => bytes.indexOf(LINE_FEED, at) + 1;

/**
 * The range's rows below the header, with lines counted from its start. The scanner is left with unread text where the range
 * ends inside a quoted cell, or has a row that is too long.
 */
export function* rowsInRange(
  { name, headerLine }: TableHead,
  { start: offset, bytes }: { start: number; bytes: Buffer },
  scanner: RowScanner,
  endsFile: boolean,
): Generator<CsvRow[]> {
  const belowHeader = (rows: CsvRow[]): CsvRow[] =>
    offset === 0 && rows[0]?.line <= headerLine ? rows.filter(({ line }) => line > headerLine) : rows;
  for (let start = 0, end = 0; start < bytes.length; start = end) {
    end = nextLine(bytes, start + CHUNK_BYTES) || bytes.length;
    yield belowHeader(scanner.scan(decodeLines(name, bytes.subarray(start, end)), false));
    if (scanner.unreadLength > MAX_ROW_LENGTH) return;
  }
  if (endsFile) yield belowHeader(scanner.scan("", true));
}

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** Whole lines are decoded about ten times as fast as a stream is. */
function decodeLines(file: string, bytes: Buffer): string {
  try {
    return utf8.decode(bytes);
  } catch (cause) {
    throw new InputError({ code: "wrong-encoding", values: { file, encoding: utf8.encoding } }, { cause });
  }
}

/** @throws InputError where the piece is no longer what it was when the log was cut. */
export function rowsOfPiece(head: TableHead, [start, end, linesBefore, checksum]: LogPiece): Iterable<CsvRow[]> {
  const bytes = readRange(head.name, { start, end });
  if (crc32(bytes) !== checksum) throw new InputError(`${head.name} changed while it was being scored.`);
  return rowsInRange(head, { start, bytes }, new RowScanner(head.separator, { firstLine: linesBefore + 1 }), true);
}
