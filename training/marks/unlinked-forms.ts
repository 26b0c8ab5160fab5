/**
 * Finds sets of items that no student connects, such as two tiers with no item in common. Calibration must take their students
 * to be equally able, and the marks cannot show whether they are.
 */
import { groups, range, sum } from "d3-array";
import { FEW_STUDENTS } from "../../core/marks/estimates.ts";
import type { SparseScores } from "./sparse-scores.ts";

/** A set with fewer students than this share, and than `FEW_STUDENTS`, is a stray row: its items are thin already. */
const LEAST_SHARE = 0.1;

/**
 * The ids in each set, by union-find. Empty where the items are all connected.
 *
 * @param linked Items that an anchor has already put on one scale.
 */
export function unlinkedForms(
  { students, items, starts, columns }: SparseScores,
  linked: readonly number[] = [],
): string[][] {
  const parents = range(items.length);
  for (const item of linked) parents[item] = linked[0];
  const rootOf = (item: number): number => {
    let root = item;
    for (; parents[root] !== root; root = parents[root]) parents[root] = parents[parents[root]];
    return root;
  };
  const startedHere = new Int32Array(items.length);
  for (let row = 0; row < students; row++) {
    const first = columns[starts[row]];
    for (let i = starts[row] + 1; i < starts[row + 1]; i++) parents[rootOf(columns[i])] = rootOf(first);
    startedHere[first]++;
  }
  const fewest = Math.max(1, Math.min(FEW_STUDENTS, LEAST_SHARE * students));
  const forms = groups(range(items.length), rootOf)
    .filter(([, members]) => sum(members, (j) => startedHere[j]) >= fewest)
    .map(([, members]) => members.map((j) => items[j].id));
  return forms.length > 1 ? forms : [];
}
