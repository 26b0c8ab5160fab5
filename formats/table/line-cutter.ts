/**
 * Cuts lines into tidied cells. Most of a log's cells repeat an earlier one, and are given that very string, which saves
 * making it, and makes it quick to compare and to look up.
 */

const SPACE = 32;
const QUOTE = 34;
const APOSTROPHE = 39;
const EQUALS = 61;
const DELETE = 127;

/** Cells are remembered by their column and a hash, so that a column of times does not push out the names. */
const COLUMNS = 8;
const SLOTS_A_COLUMN = 256;

/** The text in hand as UTF-16 code units, which are several times quicker to read than a string. All cutters share it. */
let codes = new Uint16Array(1 << 17);
/** For each slot: where in that text its cell was last met, and the cell. */
const starts = new Int32Array(COLUMNS * SLOTS_A_COLUMN);
const lengths = new Int32Array(starts.length);
const remembered: string[] = Array.from(starts, () => "");

export class LineCutter {
  readonly #separator: number;
  #text = "";
  /** As many empty cells as the last line had. */
  #blanks = [""];

  constructor(separator: string) {
    this.#separator = separator.charCodeAt(0);
  }

  /** Positions are in this text, until any cutter starts on another. */
  startOn(text: string): this {
    if (codes.length < text.length) codes = new Uint16Array(2 * text.length);
    Buffer.from(codes.buffer).write(text, "utf16le");
    lengths.fill(-1);
    this.#text = text;
    return this;
  }

  /** Undefined where the line has quotes that do not just stand round whole cells. */
  cut(start: number, end: number, readsQuotes: boolean): string[] | undefined {
    const units = codes;
    const cells = this.#blanks.slice();
    let column = 0;
    for (let at = start; at <= end; column++) {
      if (column === cells.length) cells.push("");
      const isQuoted = readsQuotes && units[at] === QUOTE;
      const from = isQuoted ? at + 1 : at;
      const stop = isQuoted ? QUOTE : this.#separator;
      let to = from;
      let hash = 0;
      for (; to < end && units[to] !== stop; to++) hash = (Math.imul(hash, 31) + units[to]) | 0;
      at = to + (isQuoted ? 2 : 1);
      if (isQuoted && (to === end || (to + 1 < end && units[to + 1] !== this.#separator))) return undefined;
      if (from < to && needsTidying(units[from], units[to - 1])) {
        const cell = this.#text.slice(from, to);
        if (readsQuotes && /^ +"/.test(cell)) return undefined;
        cells[column] = tidy(cell);
        continue;
      }
      const slot = (column & (COLUMNS - 1)) * SLOTS_A_COLUMN + (hash & (SLOTS_A_COLUMN - 1));
      if (lengths[slot] !== to - from || !this.repeats(from, starts[slot], to - from)) {
        starts[slot] = from;
        lengths[slot] = to - from;
        remembered[slot] = this.#text.slice(from, to);
      }
      cells[column] = remembered[slot];
    }
    if (column < cells.length) cells.length = column;
    if (column !== this.#blanks.length) this.#blanks = cells.slice().fill("");
    return cells;
  }

  /** Whether the text at `start` is that at `earlier`. It looks from the end, where ids and times differ. */
  repeats(start: number, earlier: number, length: number): boolean {
    const units = codes;
    for (let at = length - 1; at >= 0; at--) if (units[start + at] !== units[earlier + at]) return false;
    return true;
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
