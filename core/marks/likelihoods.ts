/** How `marks.onnx` lays out evidence and score probabilities: a row for each student, the items' score values end to end. */
import { InputError } from "../errors.ts";
import { isPass, type MatrixItem } from "./matrix.ts";
import { type MarkedItem, maxMark } from "./model.ts";

export interface ScoreLayout {
  items: readonly MarkedItem[];
  /** Where each item's score values start in a row. One more entry closes the last. */
  offsets: Int32Array;
  /** The length of a row. */
  width: number;
}

export interface ScoreLikelihoods extends ScoreLayout {
  students: number;
  likelihoods: Float32Array;
}

export function scoreLayout(items: readonly MarkedItem[]): ScoreLayout {
  const offsets = new Int32Array(items.length + 1);
  for (const [i, { scoreValues }] of items.entries()) offsets[i + 1] = offsets[i] + scoreValues.length;
  return { items, offsets, width: offsets[items.length] };
}

/** Nothing known of anyone. */
export function flatLikelihoods({ items, offsets, width }: ScoreLayout, students: number): ScoreLikelihoods {
  return { items, offsets, width, students, likelihoods: new Float32Array(students * width).fill(1) };
}

/** One ratio for each of the item's score values. */
export function setLikelihood(evidence: ScoreLikelihoods, row: number, item: number, ratios: ArrayLike<number>): void {
  const start = row * evidence.width + evidence.offsets[item];
  for (let k = 0; k < ratios.length; k++) evidence.likelihoods[start + k] = ratios[k];
}

/** Each model item's column, or -1. Items match by id, in any order, and stated maxima must agree. */
export function columnsOf(modelItems: readonly MarkedItem[], { items }: { items: readonly MatrixItem[] }): number[] {
  const columnsById = new Map(items.map(({ id }, column) => [id, column]));
  return modelItems.map((item) => {
    const column = columnsById.get(item.id) ?? -1;
    if (column < 0 || item.maxInferred || items[column].maxInferred || items[column].max === maxMark(item))
      return column;
    throw new InputError(`${item.id} is out of ${items[column].max} here, but out of ${maxMark(item)} in the model.`);
  });
}

/** One student's part of `rows` (evidence or score probabilities) for one item. A view would cost more than this copy. */
export function itemPart(
  { items, offsets, width }: ScoreLayout,
  rows: Float32Array,
  row: number,
  item: number,
): number[] {
  return items[item].scoreValues.map((_, k) => rows[row * width + offsets[item] + k]);
}

/** The chance of over half marks, from the chance of each score value. */
export function passProbability(item: MarkedItem, scoreProbabilities: ArrayLike<number>): number {
  const max = maxMark(item);
  let total = 0;
  for (let k = item.scoreValues.length - 1; isPass(item.scoreValues[k], max); k--) total += scoreProbabilities[k];
  return total;
}
