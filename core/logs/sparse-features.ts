/** Attempts' features to sparse feature vectors, numbered as layout.ts describes. Linear models read these. */
import { logSeconds } from "../maths.ts";
import { type AttemptFeatures, standardiseInPlace } from "./attempt-features.ts";
import { type ItemFeatures, testFeatures } from "./expert-features.ts";
import type { FeatureIndex } from "./layout.ts";

export interface SparseRows {
  /** Row r's entries are `starts[r]` up to `starts[r + 1]`. */
  starts: Int32Array;
  ids: Int32Array;
  values: Float32Array;
}

/** E|z| of a standard normal. Taking it away makes an absent feature count as a usual one. */
const MEAN_DISTANCE = Math.sqrt(2 / Math.PI);
/** Brings ln(1 + seconds) to the size of the other features. */
const TIME_SCALE = 0.3;

/** No row of one log has more entries: each step can add a token's features and a pair. */
export const mostItemEntries = ({ layout, itemBlockSize }: FeatureIndex, { tokens }: ItemFeatures): number =>
  tokens.length * (layout.features.token.length + 1) + itemBlockSize + 2 * layout.covariates.length;

/** Writes rows of one or more logs each, in time and memory proportional to their events. */
export class SparseRowWriter {
  readonly #index: FeatureIndex;
  readonly #starts: number[] = [0];
  #ids: Int32Array;
  #values: Float32Array;
  #size = 0;

  /** `room` is where the entries go. Should it fill, they are moved to longer arrays. */
  constructor(
    index: FeatureIndex,
    room: Omit<SparseRows, "starts"> = { ids: new Int32Array(1024), values: new Float32Array(1024) },
  ) {
    this.#index = index;
    this.#ids = room.ids;
    this.#values = room.values;
  }

  writeItem(log: ItemFeatures, covariates: readonly number[]): void {
    this.#addLog(log);
    this.#addScores(this.#index.firstItemCovariate + log.item * 2 * covariates.length, covariates);
    this.#starts.push(this.#size);
  }

  writeTest(features: AttemptFeatures): void {
    for (const log of features.logs) this.#addLog(log);
    this.writeSummary(features);
  }

  /** A test's row without its items' own features. */
  writeSummary({ logs, covariates }: AttemptFeatures): void {
    const { layout, slots, firstSummary } = this.#index;
    this.#makeRoom(2 * (layout.features.test.length + covariates.length));
    const summary = standardiseInPlace(testFeatures(this.#index, logs), slots.test, layout.testScales);
    this.#addScores(firstSummary, summary, slots.test);
    this.#addScores(firstSummary + 2 * layout.features.test.length, covariates);
    this.#starts.push(this.#size);
  }

  finish(): SparseRows {
    const ids = this.#ids.subarray(0, this.#size);
    const values = this.#values.subarray(0, this.#size);
    return { starts: Int32Array.from(this.#starts), ids, values };
  }

  #addLog(log: ItemFeatures): void {
    this.#makeRoom(mostItemEntries(this.#index, log));
    this.#addActions(log);
    const { firstItemBlock, itemBlockSize, slots, layout } = this.#index;
    const block = firstItemBlock + log.item * itemBlockSize;
    this.#add(block, 1);
    this.#addScores(block + 2, log.zScores, slots.item);
    if (!log.open) return;
    // A short time so far means something other than a short time in all.
    this.#add(block + 1, 1);
    const whileOpen = block + 2 + 2 * layout.features.item.length;
    for (let k = 0; k < log.zScores.length; k++)
      if (log.zScores[k]) this.#add(whileOpen + slots.item[k], log.zScores[k]);
  }

  #addActions({ tokens, gaps }: ItemFeatures): void {
    const { tokens: vocabulary, pairTable, firstPair, slots, layout, tallies } = this.#index;
    const { counts, seconds: secondsAfter, lastOfFamily, pairMetIn } = tallies;
    const ids = this.#ids;
    const values = this.#values;
    let size = this.#size;
    const pass = ++tallies.passes;
    for (let k = 0; k < tokens.length; k++) {
      const token = tokens[k];
      counts[token]++;
      lastOfFamily[vocabulary[token].family] = token;
      if (k + 1 === tokens.length) break;
      if (gaps[k + 1] > 0) secondsAfter[token] += gaps[k + 1];
      const pair = pairTable.placeOf(token, tokens[k + 1]);
      if (pair < 0 || pairMetIn[pair] === pass) continue;
      pairMetIn[pair] = pass;
      ids[size] = firstPair + pair;
      values[size++] = 1;
    }
    const takenSlot = slots.token[0];
    const countSlot = slots.token[1];
    const timeSlot = slots.token[2];
    const lastSlot = slots.token[3];
    const width = layout.features.token.length;
    for (let k = 0; k < tokens.length; k++) {
      const token = tokens[k];
      const count = counts[token];
      if (count === 0) continue;
      if (takenSlot >= 0) {
        ids[size] = token * width + takenSlot;
        values[size++] = 1;
      }
      if (countSlot >= 0 && count > 1) {
        ids[size] = token * width + countSlot;
        values[size++] = Math.log(count);
      }
      if (timeSlot >= 0 && secondsAfter[token] > 0) {
        ids[size] = token * width + timeSlot;
        values[size++] = TIME_SCALE * logSeconds(secondsAfter[token]);
      }
      if (lastSlot >= 0 && lastOfFamily[vocabulary[token].family] === token) {
        ids[size] = token * width + lastSlot;
        values[size++] = 1;
      }
      counts[token] = secondsAfter[token] = 0;
    }
    this.#size = size;
  }

  /** z and |z|: with both, a linear model can find too much and too little of something both bad. */
  #addScores(first: number, scores: readonly number[], slots?: readonly number[]): void {
    const ids = this.#ids;
    const values = this.#values;
    let size = this.#size;
    for (let k = 0; k < scores.length; k++) {
      const z = scores[k];
      if (Number.isNaN(z)) continue;
      const id = first + 2 * (slots ? slots[k] : k);
      ids[size] = id;
      values[size++] = z;
      ids[size] = id + 1;
      values[size++] = Math.abs(z) - MEAN_DISTANCE;
    }
    this.#size = size;
  }

  #add(id: number, value: number): void {
    this.#ids[this.#size] = id;
    this.#values[this.#size++] = value;
  }

  #makeRoom(entries: number): void {
    if (this.#size + entries <= this.#ids.length) return;
    const ids = new Int32Array(2 * (this.#size + entries));
    const values = new Float32Array(ids.length);
    ids.set(this.#ids);
    values.set(this.#values);
    this.#ids = ids;
    this.#values = values;
  }
}
