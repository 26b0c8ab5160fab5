/**
 * A stronger or slower cohort moves every item alike, so an item is judged against the others: the anchors. Changed items
 * among them would hide each other and put the blame on the rest. They are taken out, worst first, and the rest judged
 * again: the iterative purification of Candell and Drasgow (1988).
 */
import { descending, greatest } from "d3-array";
import type { CheckedItem } from "./responses.ts";
import type { Window } from "./windows.ts";

export interface WindowedItem extends CheckedItem {
  windows: Window[];
}

/** Tests an item on some of its students. Undefined where too few of them have what the test reads. */
export type ItemTest<Result> = (item: CheckedItem, window: Window) => Result | undefined;

/** As shares of the critical z: an anchor is dropped above the first, and taken back under the second. */
const SUSPECT = 0.7;
const CLEARED = 0.6;
/** Items this near to the worst go with it. So does this share of a bank, which is too little to have misled the rest. */
const NEAR_WORST = 0.85;
const HARMLESS_SHARE = 0.02;
const MOST_ROUNDS = 8;

/**
 * @param against Sets up the test against these anchors.
 * @param leakSign The sign of z that a leak gives. Where it is unclear which items moved, those are suspected first, as
 * several items leak at once far more often than several are made harder.
 */
export function purify<Result extends { z: number }>(
  candidates: readonly WindowedItem[],
  against: (anchors: ReadonlySet<CheckedItem>) => ItemTest<Result>,
  leakSign: 1 | -1,
): ItemTest<Result> {
  const anchors = new Set(candidates);
  let test = against(anchors);
  const misfit = (item: WindowedItem): number =>
    greatest(
      item.windows.map((window) => (test(item, window)?.z ?? 0) / window.critical),
      Math.abs,
    ) ?? 0;
  for (let round = 0; round < MOST_ROUNDS && 2 * anchors.size > candidates.length; round++) {
    const suspects = Array.from(anchors, (item) => ({ item, z: misfit(item) }))
      .filter(({ z }) => Math.abs(z) > SUSPECT)
      .map(({ item, z }) => ({ item, suspicion: Math.abs(z) * (z * leakSign > 0 ? 1.5 : 1) }))
      .sort((a, b) => descending(a.suspicion, b.suspicion));
    if (suspects.length === 0) break;
    const harmless = Math.floor(HARMLESS_SHARE * candidates.length);
    for (const [rank, { item, suspicion }] of suspects.entries())
      if (rank < harmless || suspicion >= NEAR_WORST * suspects[0].suspicion) anchors.delete(item);
    test = against(anchors);
    if (suspects.length <= harmless) break;
  }
  const cleared = candidates.filter((item) => !anchors.has(item) && Math.abs(misfit(item)) < CLEARED);
  return cleared.length > 0 ? against(new Set([...anchors, ...cleared])) : test;
}
