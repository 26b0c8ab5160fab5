/**
 * Cuts lines into tidied cells. Most of a log's cells repeat an earlier one, and are given that very string, which saves
 * making it, and makes it quick to compare and to look up.
 */

const SPACE = 32;
const QUOTE = 34;
const APOSTROPHE = 39;
const NINE = 57;
const EQUALS = 61;
const DELETE = 127;

/** Names are remembered by a hash. Numbers and times, which seldom come again, would only push them out. */
const SLOTS = 2048;

/** The longest text that can be cut. */
export const MAX_TEXT_LENGTH: number = 2 ** 21;

/**
 * The text in hand as UTF-16 code units, which are several times quicker to read than a string. All cutters share it, and it
 * never grows, so that the engine can take its place and length for constants.
 */
const codes = new Uint16Array(MAX_TEXT_LENGTH);
const view = new DataView(codes.buffer);
const fourCodes = (at: number): bigint => view.getBigInt64(at << 1, true);
/** For each slot: where in that text its name was last met, and the name. */
const starts = new Int32Array(SLOTS);
const lengths = new Int32Array(SLOTS);
const remembered: string[] = Array.from(starts, () => "");

export class LineCutter {
  readonly #separator: number;
  #text = "";
  /** For each column: its last cell, and where that was written, with its quotes and the character that ends it. */
  #above: string[] = [];
  #aboveStarts: number[] = [];
  #aboveLengths: number[] = [];

  constructor(separator: string) {
    this.#separator = separator.charCodeAt(0);
  }

  /** Positions are in this text, until any cutter starts on another. */
  startOn(text: string): this {
    Buffer.from(codes.buffer).write(text, "utf16le");
    lengths.fill(-1);
    this.#text = text;
    this.#above = [];
    this.#aboveStarts = [];
    this.#aboveLengths = [];
    return this;
  }

  /** Undefined where the line has quotes that do not just stand round whole cells. `end` is the place of its line break. */
  cut(start: number, end: number, readsQuotes: boolean): string[] | undefined {
    const separator = this.#separator;
    const above = this.#above;
    const aboveStarts = this.#aboveStarts;
    const aboveLengths = this.#aboveLengths;
    let column = 0;
    for (let at = start; at <= end; column++) {
      const length = column < above.length ? aboveLengths[column] : 0;
      if (length > 0 && at + length <= end + 1 && this.repeats(at, aboveStarts[column], length)) {
        at += length;
        continue;
      }
      const isQuoted = readsQuotes && codes[at] === QUOTE;
      const from = isQuoted ? at + 1 : at;
      const stop = isQuoted ? QUOTE : separator;
      let to = from;
      let hash = 0;
      for (; to < end && codes[to] !== stop; to++) hash = ((hash << 5) - hash + codes[to]) | 0;
      if (isQuoted && (to === end || (to + 1 < end && codes[to + 1] !== separator))) return undefined;
      let cell: string;
      if (from < to && needsTidying(codes[from], codes[to - 1])) {
        cell = this.#text.slice(from, to);
        if (readsQuotes && /^ +"/.test(cell)) return undefined;
        cell = tidy(cell);
      } else if (codes[from] <= NINE) cell = this.#text.slice(from, to);
      else cell = this.#name(from, to - from, hash & (SLOTS - 1));
      above[column] = cell;
      aboveStarts[column] = at;
      aboveLengths[column] = to + (isQuoted ? 2 : 1) - at;
      at += aboveLengths[column];
    }
    return column === above.length ? above.slice() : above.slice(0, column);
  }

  /** For a broken line, whose quotes are only text. */
  cutAtEverySeparator(start: number, end: number): string[] {
    return this.#text.slice(start, end).split(String.fromCharCode(this.#separator)).map(tidy);
  }

  #name(start: number, length: number, slot: number): string {
    if (lengths[slot] !== length || !this.repeats(start, starts[slot], length)) {
      starts[slot] = start;
      lengths[slot] = length;
      const name = this.#text.slice(start, start + length);
      // One from an earlier text is kept, since it is the very string that readers have put in their maps.
      if (name !== remembered[slot]) remembered[slot] = name;
    }
    return remembered[slot];
  }

  /** Whether the text at `start` is that at `earlier`. It looks from the end, where ids and times differ. */
  repeats(start: number, earlier: number, length: number): boolean {
    if (length < 4) {
      for (let at = length - 1; at >= 0; at--) if (codes[start + at] !== codes[earlier + at]) return false;
      return true;
    }
    for (let at = length - 4; at > 0; at -= 4) if (fourCodes(start + at) !== fourCodes(earlier + at)) return false;
    return fourCodes(start) === fourCodes(earlier);
  }

  /** Of a line's first `count` cells, with the separator after them. 0 where it has no more than those. */
  lengthOfCells(start: number, end: number, count: number): number {
    let left = count;
    for (let at = start; at < end; at++) if (codes[at] === this.#separator && --left === 0) return at + 1 - start;
    return 0;
  }
}

/** From a cell's first and last characters. */
const needsTidying = (first: number, last: number): boolean =>
  first <= SPACE || last <= SPACE || first > DELETE || last > DELETE || first === APOSTROPHE || first === EQUALS;

/** Drops padding, the apostrophe that keeps a spreadsheet from running text, and the `="007"` that keeps its zeros. */
export function tidy(cell: string): string {
  const text = cell.trim();
  if (!text.startsWith("'") && !text.startsWith("=")) return text;
  if (/^'['\s]*[=+\-@]/.test(text)) return text.slice(1).trim();
  return /^="([^"]*)"$/.exec(text)?.[1] ?? text;
}
