/**
 * What is known of an item before its marks are read, as pseudo-observations: so many students at each of a few abilities,
 * with the marks that a known curve expects of them. They carry that curve's Fisher information exactly, and still apply
 * when the scale, the score values or the form of the item's curve is another.
 */
import { itemAt } from "../../core/marks/irt.ts";
import { type AbilityDistribution, type ItemCurve, maxMark } from "../../core/marks/model.ts";
import { markWeights } from "../../core/marks/posterior.ts";

export interface PseudoStudents {
  thetas: number[];
  /** For each mark, as a share of the maximum, the students with it at each of `thetas`. */
  marks: { share: number; counts: number[] }[];
}

export interface ItemPrior {
  groups: PseudoStudents[];
  /** How many they are in all. */
  students: number;
  /**
   * The item's own earlier calibration. That took in the priors that every item starts with, so it replaces them, by the
   * share of its students that are carried.
   */
  carried?: { curve: ItemCurve; students: number; share: number };
}

/** Five-point Gauss-Hermite quadrature of the standard normal. */
const NODES = [-2.8569700138728056, -1.355626179974266, 0, 1.355626179974266, 2.8569700138728056];
const WEIGHTS = [0.011257411327720691, 0.2220759220056126, 8 / 15, 0.2220759220056126, 0.011257411327720691];

export function pseudoStudents(curve: ItemCurve, { mean, sd }: AbilityDistribution, students = 1): PseudoStudents {
  const thetas = NODES.map((z) => mean + sd * z);
  const chances = thetas.map((theta) => itemAt(curve, theta).probabilities);
  const marks = curve.scoreValues.map((value, k) => ({
    share: value / maxMark(curve),
    counts: WEIGHTS.map((weight, node) => students * weight * chances[node][k]),
  }));
  return { thetas, marks };
}

/** A weighted sum of groups that are at the same abilities. */
export function mixPseudoStudents(parts: readonly (readonly [PseudoStudents, weight: number])[]): PseudoStudents {
  const byShare = new Map<number, number[]>();
  for (const [{ marks }, weight] of parts) {
    for (const { share, counts } of marks) {
      const before = byShare.get(share);
      byShare.set(
        share,
        counts.map((count, node) => weight * count + (before?.[node] ?? 0)),
      );
    }
  }
  return { thetas: parts[0][0].thetas, marks: Array.from(byShare, ([share, counts]) => ({ share, counts })) };
}

/** For each score value, the students at each of `thetas`. */
export interface CountTable {
  thetas: ArrayLike<number>;
  counts: ArrayLike<number>[];
}

export function countTable(groups: readonly PseudoStudents[], scoreValues: readonly number[]): CountTable {
  const thetas = groups.flatMap((group) => group.thetas);
  const counts = scoreValues.map(() => thetas.map(() => 0));
  let start = 0;
  for (const group of groups) {
    for (const mark of group.marks) {
      const weights = markWeights(scoreValues, mark.share * scoreValues[scoreValues.length - 1]);
      for (const [k, weight] of weights.entries())
        for (const [node, count] of mark.counts.entries()) counts[k][start + node] += weight * Math.max(0, count);
    }
    start += group.thetas.length;
  }
  return { thetas, counts };
}
