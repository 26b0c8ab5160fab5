/**
 * A weight table of which a batch uses a few rows: the tokens' parts, or the heads. Only those rows go to ONNX Runtime
 * and only they are updated, so a step costs the same however large the vocabulary or the test.
 */
import type { Tensor } from "../../core/onnx-runtime.ts";
import type { NetworkWeights } from "./spec.ts";

/** Some rows of a weight, with their gradients one after another. */
export interface RowGradients {
  rows: readonly number[];
  gradient: Float32Array;
}

/** Numbers ids in the order first seen. */
class Renumbering {
  ids: number[] = [];
  readonly #places: Int32Array;

  constructor(idCount: number) {
    this.#places = new Int32Array(idCount).fill(-1);
  }

  placeOf(id: number): number {
    if (this.#places[id] < 0) this.#places[id] = this.ids.push(id) - 1;
    return this.#places[id];
  }

  clear(): void {
    for (const id of this.ids) this.#places[id] = -1;
    this.ids = [];
  }
}

/** An entry, such as a token, is the sum of some of the weight's rows. */
export class Table {
  readonly #weight: NetworkWeights[string];
  readonly #rowsOf: readonly (readonly number[])[];
  readonly #width: number;
  readonly #entries: Renumbering;
  readonly #rows: Renumbering;

  constructor(weight: NetworkWeights[string], rowsOf: readonly (readonly number[])[]) {
    this.#weight = weight;
    this.#rowsOf = rowsOf;
    this.#width = weight.dims.slice(1).reduce((a, b) => a * b);
    this.#entries = new Renumbering(rowsOf.length);
    this.#rows = new Renumbering(weight.dims[0]);
  }

  startBatch(): void {
    this.#entries.clear();
  }

  /** Takes an entry into the batch, and gives its place in `entriesUsed`. */
  use(entry: number): number {
    return this.#entries.placeOf(entry);
  }

  entriesUsed(): Tensor {
    const { ids } = this.#entries;
    const width = this.#width;
    const data = new Float32Array(ids.length * width);
    for (let place = 0; place < ids.length; place++)
      for (const row of this.#rowsOf[ids[place]]) addRow(data, place, this.#weight.data, row, width);
    return { data, dims: [ids.length, ...this.#weight.dims.slice(1)] };
  }

  /** From the gradient of `entriesUsed` to that of the rows behind them. */
  rowGradients(entryGradients: Float32Array): RowGradients {
    const { ids } = this.#entries;
    const rows = this.#rows;
    rows.clear();
    for (const id of ids) for (const row of this.#rowsOf[id]) rows.placeOf(row);
    const gradient = new Float32Array(rows.ids.length * this.#width);
    for (let place = 0; place < ids.length; place++)
      for (const row of this.#rowsOf[ids[place]])
        addRow(gradient, rows.placeOf(row), entryGradients, place, this.#width);
    return { rows: rows.ids, gradient };
  }
}

function addRow(to: Float32Array, toRow: number, from: Float32Array, fromRow: number, width: number): void {
  for (let i = toRow * width, j = fromRow * width, end = i + width; i < end; i++, j++) to[i] += from[j];
}
