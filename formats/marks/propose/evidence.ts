/**
 * Evidence is counted in bits: log₂ of how much likelier the cells are under one reading than under another. A reading
 * that explains a column saves the bits that the column would take to write down, less those that it takes to state the
 * explanation and its exceptions. This is minimum description length, and it charges a search for what it fits by chance.
 */
import { max, min, range, sum } from "d3-array";

/** A reading is taken only if it is this far ahead of every other that gives different totals: 16 to 1. */
export const MARGIN = 4;

/** What knowing a student's ability already tells of any of their marks: −½ log₂(1 − r²), at r² = ½. */
const ABILITY_BITS = 0.5;

export const log2Choose = (all: number, chosen: number): number =>
  sum(range(Math.min(chosen, all - chosen)), (index) => Math.log2((all - index) / (index + 1)));

/** How many values a column could have had, from 0 to its highest, in the steps that it uses. */
export function possibleValues(values: readonly number[]): number {
  const isMultiple = (step: number): boolean =>
    values.every((value) => Math.abs(value / step - Math.round(value / step)) < 1e-6);
  const step = [1, 0.5, 0.25, 0.1].find(isMultiple) ?? 0.01;
  return Math.round((Math.max(1, max(values) ?? 0) - Math.min(0, min(values) ?? 0)) / step) + 1;
}

/**
 * The bits that values take where nothing explains them. Each is drawn from a Pólya urn, so repeats grow cheap:
 *
 *     p(xᵢ) = (times seen so far + a / possible values) / (i + a), with a the number of different values
 */
export function unexplainedBits(values: readonly number[]): number {
  const possible = possibleValues(values);
  const novelty = new Set(values).size;
  const seen = new Map<number, number>();
  const bits = sum(values, (value, index) => {
    const times = seen.get(value) ?? 0;
    seen.set(value, times + 1);
    return Math.log2((index + novelty) / (times + novelty / possible));
  });
  return Math.max(0, bits - ABILITY_BITS * values.length);
}

/** What is saved of a column's `bits` by a rule that holds on `agreeing` of its `rows`. The others must be listed. */
export function savedBits(bits: number, agreeing: number, rows: number): number {
  const slips = rows - agreeing;
  return (bits * agreeing) / rows - log2Choose(rows, slips) - 2 * Math.log2(1 + slips);
}

export const normalDensity = (value: number, centre: number, variance: number): number =>
  Math.exp(-((value - centre) ** 2) / (2 * variance)) / Math.sqrt(2 * Math.PI * variance);
