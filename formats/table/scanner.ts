/**
 * Cuts delimited text into rows (RFC 4180, with any line ending). It is written here because batch scoring reads every
 * row twice, and csv-parse, which the tests hold it to, is several times slower. A row with broken quotes costs only its
 * own line.
 */

export interface Row {
  /** The line of the file that the row starts on, from 1. */
  line: number;
  /** Its row in a spreadsheet, from 1. Less than `line` below a cell that holds a line break. */
  number: number;
  /** Unquoted and trimmed. */
  cells: string[];
  /** Why the row could not be read. Its cells are then those before the fault. */
  fault?: string;
}

export const MAX_ROW_LENGTH = 1_000_000;

const [LINE_FEED, RETURN, SPACE, QUOTE, APOSTROPHE, EQUALS, DELETE] = [10, 13, 32, 34, 39, 61, 127];
const NEEDS_MORE_TEXT = -1;
const LINE_BREAKS = /\r\n?|\n/g;

export class RowScanner {
  readonly #separator: number;
  #unread = "";
  #line = 1;
  #number = 1;

  constructor(separator: string) {
    this.#separator = separator.charCodeAt(0);
  }

  /** The line that the next row starts on. */
  get line(): number {
    return this.#line;
  }

  /** How much of that row has been seen. */
  get unreadLength(): number {
    return this.#unread.length;
  }

  /** The rows that `chunk` completes, without the empty ones. */
  scan(chunk: string, isLast: boolean): Row[] {
    // Joining gives a flat string, which is quicker to index than the pair that `+` gives.
    const text = [this.#unread, chunk, isLast ? "\n\n" : ""].join("");
    const rows: Row[] = [];
    let start = 0;
    while (start < text.length) {
      const next = this.#scanRow(text, start, isLast, rows);
      if (next === NEEDS_MORE_TEXT) break;
      start = next;
    }
    this.#unread = text.slice(start);
    return rows;
  }

  /** Returns where the next row starts. */
  #scanRow(text: string, start: number, isLast: boolean, rows: Row[]): number {
    const separator = this.#separator;
    const length = text.length;
    const cells: string[] = [];
    let at = start;
    let code = 0;
    let innerBreaks = 0;
    let filled = false;
    do {
      while (at < length && text.charCodeAt(at) === SPACE) at++;
      let from = at;
      let cell: string | undefined;
      if (at < length && text.charCodeAt(at) === QUOTE) {
        const close = closingQuote(text, at + 1);
        if (close === NEEDS_MORE_TEXT) {
          if (!isLast && length - start <= MAX_ROW_LENGTH) return NEEDS_MORE_TEXT;
          return this.#skipLine(text, start, rows, cells, "a quotation mark is opened and never closed");
        }
        cell = text.slice(at + 1, close);
        if (cell.includes('"')) cell = cell.replaceAll('""', '"');
        if (cell.includes("\n") || cell.includes("\r")) innerBreaks += cell.match(LINE_BREAKS)?.length ?? 0;
        from = at = close + 1;
      }
      for (; at < length; at++) {
        code = text.charCodeAt(at);
        if (code === separator || code === LINE_FEED || code === RETURN) break;
      }
      if (at === length) return NEEDS_MORE_TEXT;
      if (cell === undefined) cell = text.slice(from, at);
      else if (at > from && text.slice(from, at).trim() !== "") {
        return this.#skipLine(text, start, rows, cells, "a quoted cell has text after its closing quotation mark");
      }
      if (cell.length > 0 && needsTidying(cell)) cell = tidy(cell);
      if (cell.length > 0) filled = true;
      cells.push(cell);
      at++;
    } while (code === separator);
    if (code === RETURN) {
      if (at === length) return NEEDS_MORE_TEXT;
      if (text.charCodeAt(at) === LINE_FEED) at++;
    }
    if (filled) rows.push({ line: this.#line, number: this.#number, cells, fault: undefined });
    this.#line += 1 + innerBreaks;
    this.#number++;
    return at;
  }

  #skipLine(text: string, start: number, rows: Row[], cells: string[], fault: string): number {
    LINE_BREAKS.lastIndex = start;
    if (!LINE_BREAKS.test(text) || LINE_BREAKS.lastIndex === text.length) return NEEDS_MORE_TEXT;
    rows.push({ line: this.#line++, number: this.#number++, cells, fault });
    return LINE_BREAKS.lastIndex;
  }
}

function closingQuote(text: string, from: number): number {
  let at = text.indexOf('"', from);
  while (at >= 0 && at + 1 < text.length && text.charCodeAt(at + 1) === QUOTE) at = text.indexOf('"', at + 2);
  return at < 0 ? NEEDS_MORE_TEXT : at;
}

function needsTidying(cell: string): boolean {
  const first = cell.charCodeAt(0);
  const last = cell.charCodeAt(cell.length - 1);
  return first <= SPACE || last <= SPACE || first > DELETE || last > DELETE || first === APOSTROPHE || first === EQUALS;
}

/** Drops padding, the apostrophe that keeps a spreadsheet from running text, and the `="007"` that keeps its zeros. */
function tidy(cell: string): string {
  const text = cell.trim();
  if (/^'['\s]*[=+\-@]/.test(text)) return text.slice(1).trim();
  return /^="([^"]*)"$/.exec(text)?.[1] ?? text;
}
