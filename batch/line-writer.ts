/** Writes results straight into bytes. A national cohort has tens of millions of cells, and a string for each is slow. */

/** A number is written to six places, and a list of them with semicolons between. Text and bytes are written as they are. */
export type Cell = string | Uint8Array | number | readonly number[] | undefined;

const ZERO = 0x30;
const MILLION = 1e6;

export class LineWriter {
  #bytes = Buffer.allocUnsafe(1 << 16);
  #end = 0;

  write(cell: Cell): void {
    if (typeof cell === "number") this.#decimal(cell);
    else if (typeof cell === "string") this.#text(cell);
    else if (cell instanceof Uint8Array) {
      this.#makeRoom(cell.length);
      this.#bytes.set(cell, this.#end);
      this.#end += cell.length;
    } else {
      for (const [place, value] of cell?.entries() ?? []) {
        if (place > 0) this.#text(";");
        this.#decimal(value);
      }
    }
  }

  /** Everything written since the last call. */
  take(): Buffer {
    const taken = Buffer.from(this.#bytes.subarray(0, this.#end));
    this.#end = 0;
    return taken;
  }

  #text(text: string): void {
    this.#makeRoom(3 * text.length);
    // Most are a separator or a digit, for which a call to the encoder costs far more than the writing.
    if (text.length === 1 && text.charCodeAt(0) < 0x80) this.#bytes[this.#end++] = text.charCodeAt(0);
    else if (text.length > 0) this.#end += this.#bytes.write(text, this.#end);
  }

  #decimal(value: number): void {
    const millionths = Math.round(Math.abs(value) * MILLION);
    const whole = Math.floor(millionths / MILLION);
    if (value < 0 && millionths > 0) this.#text("-");
    this.#text(String(whole));
    if (!Number.isFinite(whole)) return;
    this.#text(".");
    this.#makeRoom(6);
    let fraction = (millionths - whole * MILLION) | 0;
    for (let place = 5; place >= 0; place--, fraction = (fraction / 10) | 0)
      this.#bytes[this.#end + place] = ZERO + (fraction % 10);
    this.#end += 6;
  }

  #makeRoom(bytes: number): void {
    if (this.#end + bytes > this.#bytes.length) this.#bytes = Buffer.concat([this.#bytes], 2 * (this.#end + bytes));
  }
}
