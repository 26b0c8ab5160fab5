/** A head's expert columns cut into bins of about equal count, which is all that trees need of them. */
import { bisectLeft } from "d3-array";
import type { HeadRows, TrainingSet } from "./training-set.ts";

/** Most columns are mostly one value, so only the rows outside the commonest bin are listed. */
export interface BinnedColumn {
  column: number;
  /** Ascending. A value is in bin k if it exceeds k of them. */
  thresholds: number[];
  commonBin: number;
  /** Indexes into the head's rows, and the bin of each. */
  rows: Int32Array;
  bins: Uint8Array;
}

const MAX_BINS = 24;

export function binColumns({ rows: { expert, expertWidth } }: TrainingSet, { rows }: HeadRows): BinnedColumn[] {
  const binned: BinnedColumn[] = [];
  const values = new Float32Array(rows.length);
  const bins = new Uint8Array(rows.length);
  const sorted = new Float32Array(rows.length);
  for (let column = 0; column < expertWidth; column++) {
    // Only the values other than 0 are sorted, since most columns have few.
    let count = 0;
    for (let index = 0; index < rows.length; index++) {
      values[index] = expert[rows[index] * expertWidth + column];
      if (values[index] !== 0) sorted[count++] = values[index];
    }
    const negatives = bisectLeft(sorted.subarray(0, count).sort(), 0);
    const zeros = rows.length - count;
    sorted.copyWithin(negatives + zeros, negatives, count).fill(0, negatives, negatives + zeros);
    const thresholds = thresholdsOf(sorted);
    if (thresholds.length > 0) binned.push({ column, thresholds, ...binValues(values, thresholds, bins) });
  }
  return binned;
}

/** `all` is working space. */
function binValues(
  values: Float32Array,
  thresholds: number[],
  all: Uint8Array,
): Pick<BinnedColumn, "commonBin" | "rows" | "bins"> {
  const counts = new Array<number>(thresholds.length + 1).fill(0);
  for (let index = 0; index < values.length; index++) {
    let bin = 0;
    while (bin < thresholds.length && values[index] > thresholds[bin]) bin++;
    all[index] = bin;
    counts[bin]++;
  }
  const commonBin = counts.indexOf(Math.max(...counts));
  const rows = new Int32Array(values.length - counts[commonBin]);
  const bins = new Uint8Array(rows.length);
  for (let index = 0, count = 0; index < values.length; index++) {
    if (all[index] === commonBin) continue;
    rows[count] = index;
    bins[count++] = all[index];
  }
  return { commonBin, rows, bins };
}

/** Midway between neighbouring values, so that rounding on another machine cannot move a common value across one. */
function thresholdsOf(sorted: Float32Array): number[] {
  const thresholds: number[] = [];
  const binSize = Math.max(3, sorted.length / MAX_BINS);
  for (let index = 1, last = 0; index < sorted.length; index++) {
    if (sorted[index] - sorted[index - 1] < 1e-4) continue;
    const longRunFollows = sorted[Math.floor(index + binSize)] === sorted[index];
    if (index - last < (longRunFollows ? 3 : binSize)) continue;
    thresholds.push(Math.fround((sorted[index] + sorted[index - 1]) / 2));
    last = index;
  }
  return thresholds;
}
