/**
 * Whether each item's marks follow its curve. S-X² (Orlando and Thissen 2000; Kang and Chen 2008) groups the students by
 * their total on the paper, and compares the count of each score value with the model's:
 *
 *   S-X² = Σ over totals and score values of (observed − expected)² / expected
 *
 * It needs students who sat every item. Elsewhere the score test of item-residuals.ts stands in for it.
 */
import { range, sum } from "d3-array";
import { type ItemCurves, tabulateCurves } from "../../core/marks/curves.ts";
import type { IrtModel } from "../../core/marks/model.ts";
import { chiSquareTail } from "./chi-square.ts";
import { fitCohortAbility } from "./irt-fit.ts";
import { type ItemResiduals, standardisedScores } from "./item-residuals.ts";
import type { SparseScores } from "./sparse-scores.ts";

export interface FitStatistic {
  chiSquare: number;
  degrees: number;
  students: number;
}

interface CountPair {
  observed: number;
  expected: number;
}

/** For each total of score indexes, its weight at each node. */
type TotalWeights = Float64Array[];

const MIN_STUDENTS = 100;
/** Beyond this, as with fine marks, totals are too many to group students by. */
const MAX_TOTAL = 400;
const LEAST_EXPECTED = 1;
/** A large cohort finds misfit in every item, so it must also be large, by Cohen's w. */
const MISFIT = { p: 0.001, size: 0.1 };

export const pValueOf = ({ chiSquare, degrees }: FitStatistic): number => chiSquareTail(chiSquare, degrees);

export function misfits(fit: FitStatistic): boolean {
  return pValueOf(fit) < MISFIT.p && (fit.chiSquare - fit.degrees) / fit.students >= MISFIT.size ** 2;
}

/** Tests for a bend in the curve that no change of difficulty or slope would mend. */
export function scoreTestOfFit(residuals: ItemResiduals): FitStatistic | undefined {
  const { students } = residuals;
  if (students < MIN_STUDENTS) return undefined;
  const bends = standardisedScores(residuals).slice(2);
  return { chiSquare: sum(bends, (z) => z * z), degrees: bends.length, students };
}

/** For each item, which `given` must have in the order of its rows. Empty unless at least half the students have a mark on every item. */
export function summedScoreFit(given: SparseScores, model: IrtModel): (FitStatistic | undefined)[] {
  const { students, starts, scores } = given;
  const rows = range(students)
    .filter((row) => starts[row + 1] - starts[row] === model.items.length)
    .map((row) => scores.subarray(starts[row], starts[row + 1]));
  const highest = sum(model.items, ({ scoreValues }) => scoreValues.length - 1);
  if (rows.length < Math.max(MIN_STUDENTS, students / 2) || highest > MAX_TOTAL) return [];
  const totals = rows.map((row) => sum(row));
  const { logPrior, items } = tabulateCurves(fitCohortAbility(given, model));
  const fits: (FitStatistic | undefined)[] = [];
  for (const others of totalsWithoutEach(items, [logPrior.map(Math.exp)])) {
    const j = fits.length;
    const { probabilities } = items[j];
    const table = range(highest + 1).map(() => probabilities.map(() => ({ observed: 0, expected: 0 })));
    for (const [i, row] of rows.entries()) table[totals[i]][row[j]].observed++;
    for (const [total, cells] of table.entries()) {
      const joint = probabilities.map((curve, k) =>
        sum(others[total - k] ?? [], (weight, node) => weight * curve[node]),
      );
      const scale = sum(cells, ({ observed }) => observed) / sum(joint) || 0;
      for (const [k, cell] of cells.entries()) cell.expected = scale * joint[k];
    }
    const valuesSeen = probabilities.filter((_, k) => table.some((cells) => cells[k].observed > 0)).length;
    const parameters = valuesSeen + Number(model.items[j].guessing !== undefined);
    // No marks and full marks leave nothing to chance.
    const groups = collapsed(table.slice(1, -1));
    const degrees = sum(groups, ({ length }) => length - 1) - parameters;
    const chiSquare = sum(groups.flat(), ({ observed, expected }) => (observed - expected) ** 2 / expected);
    fits.push(degrees > 0 ? { chiSquare, degrees, students: rows.length } : undefined);
  }
  return fits;
}

/** `outside` with every item but one added, for each item in turn. Halving takes J log J additions in place of J². */
function* totalsWithoutEach(items: ItemCurves[], outside: TotalWeights): Generator<TotalWeights> {
  if (items.length <= 1) return yield outside;
  const first = items.slice(0, items.length >> 1);
  const second = items.slice(first.length);
  yield* totalsWithoutEach(first, second.reduce(addItem, outside));
  yield* totalsWithoutEach(second, first.reduce(addItem, outside));
}

/** One step of Lord and Wingersky's (1984) recursion. */
function addItem(before: TotalWeights, { probabilities }: ItemCurves): TotalWeights {
  const after = range(before.length + probabilities.length - 1).map(() => new Float64Array(before[0].length));
  for (const [total, weights] of before.entries()) {
    for (const [k, curve] of probabilities.entries()) {
      for (let node = 0; node < curve.length; node++) after[total + k][node] += weights[node] * curve[node];
    }
  }
  return after;
}

const added = (a: CountPair, b: CountPair): CountPair => ({
  observed: a.observed + b.observed,
  expected: a.expected + b.expected,
});

/** Joins each run of `parts` until it is `enough`. What is left over joins the last run. */
function joinUntil<T>(parts: T[], join: (a: T, b: T) => T, enough: (run: T) => boolean): T[] {
  const runs: T[] = [];
  let open: T | undefined;
  for (const part of parts) {
    open = open ? join(open, part) : part;
    if (!enough(open)) continue;
    runs.push(open);
    open = undefined;
  }
  return open && runs.length > 0 ? runs.with(-1, join(runs[runs.length - 1], open)) : runs;
}

/** Joins neighbouring score values, and then neighbouring totals, until each group has two cells with enough expected. */
function collapsed(table: CountPair[][]): CountPair[][] {
  const joinValues = (cells: CountPair[]): CountPair[] =>
    joinUntil(cells, added, ({ expected }) => expected >= LEAST_EXPECTED);
  const joinTotals = (a: CountPair[], b: CountPair[]): CountPair[] => a.map((cell, k) => added(cell, b[k]));
  return joinUntil(table, joinTotals, (cells) => joinValues(cells).length > 1).map(joinValues);
}
