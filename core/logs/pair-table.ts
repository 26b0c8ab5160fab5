/**
 * Finds a pair of tokens among a layout's pairs without hashing, as every step of every log must. A token is followed only
 * by its own item's tokens, which are numbered together, so each first token has a short row of the table.
 */
export class PairTable {
  /** By first token: its lowest follower, and where its row starts. One more start closes the last row. */
  readonly #lowest: Int32Array;
  readonly #starts: Int32Array;
  readonly #places: Int32Array;

  /** Each of `pairs` is first × `tokenCount` + second. */
  constructor(pairs: readonly number[], tokenCount: number) {
    const lowest = new Int32Array(tokenCount).fill(tokenCount);
    const highest = new Int32Array(tokenCount).fill(-1);
    for (const pair of pairs) {
      const first = Math.floor(pair / tokenCount);
      lowest[first] = Math.min(lowest[first], pair % tokenCount);
      highest[first] = Math.max(highest[first], pair % tokenCount);
    }
    const starts = new Int32Array(tokenCount + 1);
    for (let first = 0; first < tokenCount; first++)
      starts[first + 1] = starts[first] + Math.max(0, highest[first] - lowest[first] + 1);
    this.#lowest = lowest;
    this.#starts = starts;
    this.#places = new Int32Array(starts[tokenCount]).fill(-1);
    for (const [place, pair] of pairs.entries()) {
      const first = Math.floor(pair / tokenCount);
      this.#places[starts[first] + (pair % tokenCount) - lowest[first]] = place;
    }
  }

  /** Its place among the pairs, or -1. */
  placeOf(first: number, second: number): number {
    const start = this.#starts[first];
    const at = start + second - this.#lowest[first];
    return at >= start && at < this.#starts[first + 1] ? this.#places[at] : -1;
  }
}
