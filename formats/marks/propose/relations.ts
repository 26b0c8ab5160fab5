/** The ways in which a column may be worked out from others, and the bits that each would save. */
import { median, range, sum } from "d3-array";
import { log2Choose, possibleValues, savedBits, unexplainedBits } from "./evidence.ts";
import { type ColumnProfile, roundingOf } from "./profile.ts";

/** A column of numbers, over the rows of those who sat the paper. */
export interface Vector {
  profile: ColumnProfile;
  /** With 0 for a cell that is no number; `given` lists the other rows. */
  values: Float64Array;
  given: number[];
  rounding: number;
  possible: number;
  /** What it takes to write down unexplained, and the odds that it is a question. */
  bits: number;
  odds: number;
}

export function vectorOf(profile: ColumnProfile, rows: readonly number[], odds: number): Vector {
  const cells = rows.map((row) => profile.values[row]);
  const given = range(rows.length).filter((row) => !Number.isNaN(cells[row]));
  const numbers = given.map((row) => cells[row]);
  return {
    profile,
    values: Float64Array.from(cells, (value) => value || 0),
    given,
    rounding: roundingOf(profile),
    possible: possibleValues(numbers),
    bits: unexplainedBits(numbers),
    odds,
  };
}

export const profilesOf = (vectors: readonly Vector[]): ColumnProfile[] => vectors.map(({ profile }) => profile);

/** Each row's sum of some columns, and how far their rounding could have moved it. */
export type Sums = Pick<Vector, "values" | "rounding">;

export function sumsOf(parts: readonly Vector[]): Sums {
  const values = new Float64Array(parts[0]?.values.length ?? 0);
  for (const part of parts) add(values, part.values, 1);
  return { values, rounding: sum(parts, ({ rounding }) => rounding) };
}

export function add(to: Float64Array, column: Float64Array, times: number): void {
  for (let row = 0; row < to.length; row++) to[row] += times * column[row];
}

export function dot(a: Float64Array, b: Float64Array): number {
  let product = 0;
  for (let row = 0; row < a.length; row++) product += a[row] * b[row];
  return product;
}

/** Totals are often added up by hand, but a percentage is a formula. A rule that fails more often is no rule. */
const LEAST_AGREEMENT = { total: 0.5, proportion: 0.9 };

function savedWhere({ given, bits }: Vector, least: number, holds: (row: number) => boolean): number {
  const agreeing = given.filter(holds).length;
  return agreeing > 0 && agreeing >= least * given.length ? savedBits(bits, agreeing, given.length) : -Infinity;
}

export function asTotal(column: Vector, sums: Sums): number {
  const slack = Math.min(0.45, sums.rounding + column.rounding) + 1e-4;
  return savedWhere(column, LEAST_AGREEMENT.total, (row) => Math.abs(sums.values[row] - column.values[row]) <= slack);
}

/** How many questions each student got nothing for, or left blank. */
export function asCount(column: Vector, questions: readonly Vector[]): number {
  const [zeros, blanks] = [0, questions.length].map((start) => new Float64Array(column.values.length).fill(start));
  for (const { given, values } of questions) {
    for (const row of given) {
      zeros[row] += Number(values[row] === 0);
      blanks[row]--;
    }
  }
  const holds = (counts: Float64Array): number =>
    savedWhere(column, LEAST_AGREEMENT.proportion, (row) => counts[row] === column.values[row]);
  return Math.max(holds(zeros), holds(blanks));
}

const NEARLY_A_TOTAL_BITS = 6;

/** A percentage, a mean or a mark out of 20. The scale takes about as many bits to state as one row does. */
export function asProportion(column: Vector, { values: sums, rounding }: Sums): number {
  const { values, given } = column;
  const rough = median(given, (row) => (sums[row] > 0 ? values[row] / sums[row] : undefined)) ?? 0;
  // A mark out of 20 is often rounded to a half.
  const step = [1, 0.5].find((each) => values.every((value) => value % each === 0)) ?? 0.01;
  const slack = (column.rounding || step / 2) + rough * rounding;
  const near = given.filter((row) => Math.abs(rough * sums[row] - values[row]) <= 3 * slack);
  const scale = sum(near, (row) => values[row] * sums[row]) / sum(near, (row) => sums[row] ** 2);
  const holds = (row: number): boolean => scale > 0 && Math.abs(scale * sums[row] - values[row]) <= 1.4 * slack;
  // A column that is so nearly the sum itself is more likely the exact sum of slightly different questions.
  const nearOne = Math.abs(Math.log2(scale)) < 0.25 ? NEARLY_A_TOTAL_BITS : 0;
  // Within 1.4 roundings there are 1.4 values that would have passed.
  return (
    savedWhere(column, LEAST_AGREEMENT.proportion, holds) -
    nearOne -
    Math.log2(column.possible) -
    given.length * Math.log2(1.4)
  );
}

/** A grade, a rank or the marks lost: one that never falls as the sum rises, or never rises. Its bands must be stated. */
export function asGrade({ values, given, bits, possible }: Vector, { values: sums }: Sums): number {
  const order = given.toSorted((a, b) => sums[a] - sums[b]);
  const direction = Math.sign(values[order[order.length - 1]] - values[order[0]]);
  let gaps = 0;
  let boundaries = 0;
  for (let index = 1; index < order.length; index++) {
    const step = Math.sign(values[order[index]] - values[order[index - 1]]);
    const isGap = sums[order[index]] - sums[order[index - 1]] > 1e-6;
    if (step !== 0 && (step !== direction || !isGap)) return -Infinity;
    gaps += Number(isGap);
    boundaries += Math.abs(step);
  }
  const asFineAsSum = direction > 0 && boundaries === gaps ? NEARLY_A_TOTAL_BITS : 0;
  // Grades that run on without a gap are named by the lowest.
  const isUnbroken = Math.abs(values[order[order.length - 1]] - values[order[0]]) === boundaries;
  const names = Math.min(log2Choose(possible, boundaries + 1), isUnbroken ? Math.log2(possible) : Infinity);
  return boundaries > 0 ? bits - asFineAsSum - log2Choose(gaps, boundaries) - names : -Infinity;
}

/** Less of a column's variance than this is left by rounding alone. */
const ROUNDING_VARIANCE = 0.004;

/** A weighted total, by least squares (modified Gram-Schmidt). Any weights fit as many rows as there are weights. */
export function asWeighted({ values, bits }: Vector, parts: readonly Vector[]): number {
  const basis: Float64Array[] = [];
  const residualOf = (vector: Float64Array): Float64Array => {
    const left = vector.slice();
    for (const unit of basis) add(left, unit, -dot(left, unit));
    return left;
  };
  const extend = (vector: Float64Array): void => {
    const left = residualOf(vector);
    const length = Math.sqrt(dot(left, left));
    if (length > 1e-6) basis.push(left.map((value) => value / length));
  };
  const unexplained = (): number => sum(residualOf(values), (value) => value ** 2) / (values.length - basis.length);
  extend(values.map(() => 1));
  const variance = unexplained();
  for (const part of parts) extend(part.values);
  const spare = values.length - basis.length;
  return spare > 1 && unexplained() <= ROUNDING_VARIANCE * variance ? (bits * spare) / values.length : -Infinity;
}
