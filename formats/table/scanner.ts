/**
 * Cuts chunks of delimited text into numbered rows. A line whose quotes, if it has any, only stand round whole cells is
 * just cut at the separator. csv-parse reads the rest, and takes several times as long. A row with broken quotes costs only
 * its own line.
 */
import { CsvError, parse } from "csv-parse/sync";
import { LineCutter, MAX_TEXT_LENGTH, tidy } from "./line-cutter.ts";

export interface CsvRow {
  /** The line of the file that the row starts on, from 1. */
  line: number;
  /** Its row in a spreadsheet, from 1. Less than `line` below a cell that holds a line break. */
  number: number;
  /** Unquoted and trimmed. */
  cells: string[];
  /** Why the row could not be read. Its cells are then its line cut at each separator. */
  fault?: string;
}

interface ScanOptions {
  /** Where it is above 0, a row may be left out if this many of its first cells are those of the row above. */
  keyWidth?: number;
  firstLine?: number;
}

export const MAX_ROW_LENGTH = 1_000_000;

/** How many lines csv-parse is given at first. It bounds the work that a broken row wastes. */
const WINDOW = 64;

export class RowScanner {
  readonly #separator: string;
  readonly #keyWidth: number;
  readonly #cutter: LineCutter;
  #unread = "";
  #line: number;
  #number = 1;

  constructor(separator: string, { keyWidth = 0, firstLine = 1 }: ScanOptions = {}) {
    this.#line = firstLine;
    this.#separator = separator;
    this.#keyWidth = keyWidth;
    this.#cutter = new LineCutter(separator);
  }

  /** The line that the next row starts on. */
  get line(): number {
    return this.#line;
  }

  /** How much of that row has been seen. */
  get unreadLength(): number {
    return this.#unread.length;
  }

  /** The rows that `chunk` completes, without the empty ones. It may stop at one that is over `MAX_ROW_LENGTH`. */
  scan(chunk: string, isLast: boolean): CsvRow[] {
    const room = MAX_TEXT_LENGTH - 1 - this.#unread.length;
    if (chunk.length <= room) return this.#scanShort(chunk, isLast);
    if (this.#unread.length > MAX_ROW_LENGTH) return [];
    return this.#scanShort(chunk.slice(0, room), false).concat(this.scan(chunk.slice(room), isLast));
  }

  #scanShort(chunk: string, isLast: boolean): CsvRow[] {
    // A carriage return at the very end may be half of a line break.
    const joined = this.#unread + chunk + (isLast ? "\n" : "");
    const lines = joined.includes("\r") ? joined.replace(/\r\n|\r(?!$)/g, "\n") : joined;
    // Each of several files laid end to end may start with a byte-order mark.
    const text = lines.includes("\ufeff") ? lines.replace(/^\ufeff/gm, "") : lines;
    const cutter = this.#cutter.startOn(text);
    const rows: CsvRow[] = [];
    let keyStart = 0;
    let keyLength = 0;
    let quote = text.indexOf('"');
    let start = 0;
    for (let end = text.indexOf("\n"); end >= 0; end = text.indexOf("\n", start)) {
      if (quote >= 0 && quote < start) quote = text.indexOf('"', start);
      const hasQuote = quote >= 0 && quote < end;
      if (keyLength > 0 && keyLength <= end - start && !hasQuote && cutter.repeats(start, keyStart, keyLength))
        this.#pass(1);
      else {
        const cells = cutter.cut(start, end, hasQuote);
        keyStart = start;
        keyLength = this.#keyWidth > 0 && !hasQuote ? cutter.lengthOfCells(start, end, this.#keyWidth) : 0;
        if (!cells) {
          const next = this.#parseQuoted(text, start, isLast, rows);
          if (next === start) break;
          start = next;
          continue;
        }
        this.#add(cells, 1, rows);
      }
      start = end + 1;
    }
    this.#unread = text.slice(start);
    return rows;
  }

  /** Takes at least one row from `start` on, unless its closing quote may be in the next chunk. Gives the next row's start. */
  #parseQuoted(text: string, start: number, isLast: boolean, rows: CsvRow[]): number {
    for (let size = WINDOW; ; size *= 4) {
      const end = afterLines(text, start, size);
      const { records: parsed, error } = this.#parse(text.slice(start, end - 1), false);
      const stray = parsed.findIndex((cells) => swallowsRows(cells, this.#separator));
      const records = stray < 0 ? parsed : parsed.slice(0, stray);
      const firstLine = this.#line;
      for (const cells of records) this.#add(cells.map(tidy), linesOf(cells), rows);
      if (records.length > 0) return afterLines(text, start, this.#line - firstLine);
      const isOpen = stray === 0 || error === "CSV_QUOTE_NOT_CLOSED";
      if (isOpen && stray < 0 && end - start <= MAX_ROW_LENGTH) {
        if (text.includes("\n", end)) continue;
        if (!isLast) return start;
      }
      const lineEnd = text.indexOf("\n", start);
      // A quotation mark inside an unquoted cell, as in 5" or ="007", is only text.
      const [relaxed] =
        !isOpen && error === "INVALID_OPENING_QUOTE" ? this.#parse(text.slice(start, lineEnd), true).records : [];
      const fault = isOpen ? "a quotation mark is opened and never closed" : "a quotation mark is out of place";
      const cells = relaxed?.map(tidy) ?? this.#cutter.cutAtEverySeparator(start, lineEnd);
      this.#add(cells, 1, rows, relaxed ? undefined : fault);
      return lineEnd + 1;
    }
  }

  /** The records before the first error, and its code. */
  #parse(text: string, relaxed: boolean): { records: string[][]; error?: string } {
    const options = { delimiter: this.#separator, record_delimiter: "\n", relax_column_count: true, trim: true };
    const read = (to?: number): string[][] => parse(text, { ...options, relax_quotes: relaxed, to });
    try {
      return { records: read() };
    } catch (error) {
      if (!(error instanceof CsvError)) throw error;
      return { records: error.records ? read(Number(error.records)) : [], error: error.code };
    }
  }

  #add(cells: string[], lines: number, rows: CsvRow[], fault?: string): void {
    if (cells[0] || cells.some(isFilled)) rows.push({ line: this.#line, number: this.#number, cells, fault });
    this.#pass(lines);
  }

  #pass(lines: number): void {
    this.#line += lines;
    this.#number++;
  }
}

/** Text seldom has two separators on a line, and just as many on the next two. */
const ROWS_OF_A_TABLE = { lines: 3, cells: 3, share: 0.9 };

/** Two stray quotation marks make one valid cell of all the rows between them. Its lines then have the table's width. */
function swallowsRows(cells: string[], separator: string): boolean {
  if (cells.filter((cell) => cell.includes("\n")).length !== 1) return false;
  const lines = cells.join(separator).split("\n").filter(isFilled);
  const widths = lines.map((line) => line.split(separator).length);
  const alike = widths.filter((width) => width === widths[0]).length;
  const { lines: leastLines, cells: leastCells, share } = ROWS_OF_A_TABLE;
  return lines.length >= leastLines && widths[0] >= leastCells && alike >= share * lines.length;
}

const isFilled = (cell: string): boolean => cell.length > 0;

/** Where the text goes on after `count` whole lines, or after as many as it has. */
function afterLines(text: string, start: number, count: number): number {
  let at = start;
  for (let line = 0; line < count; line++) at = text.indexOf("\n", at) + 1 || at;
  return at;
}

const linesOf = (cells: string[]): number =>
  cells.reduce((lines, cell) => lines + (cell.includes("\n") ? cell.split("\n").length - 1 : 0), 1);
