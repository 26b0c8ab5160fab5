/**
 * Whether the order of a few actions says something that the members have missed. A network can take many epochs to find such
 * a rule, and shows no gain until it has. This score test finds it at once, where it is a rule of up to three actions.
 */
import { mean, sum } from "d3-array";
import type { SequenceRows } from "../../core/logs/sequences.ts";

/** A finished row's target, less what the members expect. */
export interface Residual {
  row: number;
  value: number;
}

/** Of each head's commonest actions, every three are tried. */
const ACTIONS = 12;
/** Chance gives a χ² above this, with the 5 degrees of freedom of six orders, for one triple in 700,000. */
const LEAST_CHI_SQUARE = 35;
/** In log likelihood for each of the head's rows, which is about χ² / 2n. */
const LEAST_GAIN = 0.015;

type Sequences = Pick<SequenceRows, "starts" | "tokens" | "heads">;

export function orderExplains(rows: Sequences, residuals: readonly Residual[]): boolean {
  return Map.groupBy(residuals, ({ row }) => rows.heads[row])
    .values()
    .some((own) => largestChiSquare(rows, own) > Math.max(LEAST_CHI_SQUARE, 2 * own.length * LEAST_GAIN));
}

function largestChiSquare(rows: Sequences, residuals: readonly Residual[]): number {
  const firstUses = commonFirstUses(rows, residuals);
  let largest = 0;
  for (const [i, a] of firstUses.entries()) {
    for (const [j, b] of firstUses.slice(0, i).entries()) {
      for (const c of firstUses.slice(0, j)) {
        const byOrder: number[][] = Array.from({ length: 8 }, () => []);
        for (let k = 0; k < residuals.length; k++) {
          if (a[k] && b[k] && c[k])
            byOrder[4 * Number(a[k] < b[k]) + 2 * Number(a[k] < c[k]) + Number(b[k] < c[k])].push(residuals[k].value);
        }
        largest = Math.max(largest, chiSquare(byOrder.filter(({ length }) => length > 0)));
      }
    }
  }
  return largest;
}

/** For each common action, and each row: the step at which it is first taken, from 1, or 0 if it never is. */
function commonFirstUses({ starts, tokens }: Sequences, residuals: readonly Residual[]): Int32Array[] {
  const actionsOf = ({ row }: Residual): Int32Array => tokens.subarray(starts[row], starts[row + 1]);
  const takers = new Map<number, number>();
  for (const residual of residuals)
    for (const token of new Set(actionsOf(residual))) takers.set(token, (takers.get(token) ?? 0) + 1);
  return [...takers]
    .sort(([, a], [, b]) => b - a)
    .slice(0, ACTIONS)
    .map(([token]) => Int32Array.from(residuals, (residual) => actionsOf(residual).indexOf(token) + 1));
}

/** Of the groups' means against their common mean. Residuals are skewed, so each group has its own variance if that is larger. */
function chiSquare(groups: readonly number[][]): number {
  if (groups.length < 2) return 0;
  const count = sum(groups, ({ length }) => length);
  const centre = sum(groups, (own) => sum(own)) / count;
  const squares = groups.map((own) => sum(own, (value) => (value - centre) ** 2));
  const variance = sum(squares) / count;
  return sum(groups, (own, k) => {
    const total = own.length * ((mean(own) ?? 0) - centre);
    return total ** 2 / Math.max(squares[k], own.length * variance);
  });
}
