import { InputError } from "../../core/errors.ts";
import { type DecimalMark, decimalMarkOf, isMissing, parseBoolean, parseNumber } from "./numbers.ts";
import { streamRows } from "./rows.ts";
import type { CsvRow } from "./scanner.ts";
import { type FileInput, nameOf, startingWith, type TextOptions, takeAtLeast } from "./source.ts";

export interface SampledColumn {
  name: string;
  /** As the first rows show it. */
  decimalMark?: DecimalMark;
  /** Whether the first rows hold words and no numbers. */
  isText: boolean;
  /** Whether they look like a spreadsheet's days since 1900, such as 45352.39583. */
  maybeSerialDates: boolean;
  /** How the first rows' cells differ, where none of them is empty. */
  spread?: "constant" | "repeating" | "unique";
  /** What a log's first rows show it to be, where its heading leaves that open: a count of tries, dates, another running clock, or a key. */
  role?: "tries" | "date" | "clock" | "key";
}

/** All that is settled from the top of a file. It is JSON, so that any part of the rows can be read elsewhere alike. */
export interface TableHead {
  name: string;
  separator: string;
  headerLine: number;
  columns: SampledColumn[];
}

export interface Table extends TableHead {
  /** The rows below the header. */
  batches: AsyncIterable<CsvRow[]> | Iterable<CsvRow[]>;
  /** The cells of the first rows, where the table was opened from its file. */
  sample?: string[][];
  /** Lets go of a file that will not be read to its end. */
  close?(): Promise<unknown>;
}

const SAMPLE_ROWS = 500;
const MAX_TITLE_ROWS = 50;

/** Opens a file with named columns. Its header is the first row that `isHeader` accepts, so titles may stand above it. */
export async function openTable(
  file: FileInput,
  isHeader: (cells: string[]) => boolean,
  options?: TextOptions,
): Promise<Table> {
  const { separator, batches } = await streamRows(file, options);
  const top = (await takeAtLeast(batches, SAMPLE_ROWS)).flat();
  if (top.length === 0) throw new InputError({ code: "sheet-empty", values: { place: nameOf(file), kind: "file" } });
  const candidates = top.slice(0, MAX_TITLE_ROWS);
  const header = candidates.find((row) => isHeader(row.cells)) ?? firstFullRow(candidates);
  const below = top.slice(top.indexOf(header) + 1);
  const sample = below.slice(0, SAMPLE_ROWS).map((row) => row.cells);
  const usualMark = decimalMarkOf(sample.flat()) ?? (separator === "," ? "." : undefined);
  const columns = header.cells.map((name, index): SampledColumn => {
    const cells = sample.map((row) => row[index] ?? "").filter((cell) => !isMissing(cell));
    const isText =
      cells.every((cell) => parseNumber(cell, ".") === undefined) &&
      cells.some((cell) => parseBoolean(cell) === undefined);
    const maybeSerialDates =
      cells.every((cell) => /^4\d{4}([.,]|$)/.test(cell)) && cells.some((cell) => /[.,]\d{5}/.test(cell));
    return {
      name,
      decimalMark: decimalMarkOf(cells) ?? usualMark,
      isText,
      maybeSerialDates,
      spread: cells.length === sample.length ? spreadOf(cells) : undefined,
    };
  });
  const head = { name: nameOf(file), separator, headerLine: header.line, columns };
  return { ...head, sample, batches: startingWith([below], batches), close: () => batches.return(undefined) };
}

function spreadOf(cells: string[]): SampledColumn["spread"] {
  const { size } = new Set(cells);
  return size <= 1 ? "constant" : size < cells.length ? "repeating" : "unique";
}

/** A header may be a little emptier than the rows below it: R and pandas give their row numbers no name. */
const MIN_HEADER_FILL = 0.7;

/** The likeliest header where none is recognised, so that a message can list its names. */
function firstFullRow(rows: CsvRow[]): CsvRow {
  const filled = (row: CsvRow): number => row.cells.filter(Boolean).length;
  const most = Math.max(...rows.map(filled));
  const hasUnnamedIndex = ({ cells }: CsvRow): boolean => cells[0] === "" && cells.length === most && most > 2;
  return rows.find((row) => filled(row) >= (hasUnnamedIndex(row) ? most - 1 : MIN_HEADER_FILL * most)) ?? rows[0];
}

/** Makes `Student ID`, `student_id` and `STUDENTID` one name. */
export const normaliseColumnName = (name: string): string => name.toLowerCase().replace(/[\s_.()[\]-]+/g, "");
