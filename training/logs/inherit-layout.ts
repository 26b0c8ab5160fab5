/** Adds to a layout the items that this training's logs say too little of: from an anchor, or from their family. */
import { ascending, variance } from "d3-array";
import type { Attempt } from "../../core/attempt.ts";
import { workedItems } from "../../core/attempt-scope.ts";
import { type FeatureIndex, indexLayout, type LoggedItem } from "../../core/logs/layout.ts";
import { inItemOrder } from "./vocabulary.ts";

/** A new variant, with the sibling that stands in for it. */
interface Loan {
  lender: string;
  /** Of the error in taking the lender's ln(seconds) for the variant's. */
  timeVariance: number;
}

export interface InheritedLayout {
  index: FeatureIndex;
  /** The items whose entries are the anchor's. */
  kept: Set<string>;
  loans: Map<string, Loan>;
}

/** With fewer students than this, what an anchor knows of an item is worth more than a new fit. */
const FEWEST_TO_REFIT = 20;
/** Variants are taken to differ by at least 15% in their usual times, however alike the known ones are. */
const LEAST_TIME_VARIANCE = 0.15 ** 2;

/** Those of `unchanged` that few of the attempts have a log or a choice for. */
export function barelySeen(attempts: readonly Attempt[], unchanged: Iterable<string>): Set<string> {
  const counts = new Map(Array.from(unchanged, (id) => [id, 0]));
  for (const attempt of counts.size > 0 ? attempts : [])
    for (const id of workedItems({ ...attempt, marks: undefined })) {
      const count = counts.get(id);
      if (count !== undefined) counts.set(id, count + 1);
    }
  return new Set([...counts].filter(([, count]) => count < FEWEST_TO_REFIT).map(([id]) => id));
}

/**
 * @param own Fitted to this training's logs. It is returned as it is where there is nothing to add.
 * @param anchor The anchor's layout, and the items that may be taken from it.
 */
export function inheritLayout(
  own: FeatureIndex,
  anchor: { index: FeatureIndex; ids: ReadonlySet<string> } | undefined,
  familyOf: ReadonlyMap<string, string>,
): InheritedLayout {
  const entries = new Map(own.layout.items.map((item) => [item.id, item]));
  const kept = new Set<string>();
  // What was learnt with other actions or times left out does not hold for these logs.
  if (anchor && JSON.stringify(anchor.index.layout.ignored) === JSON.stringify(own.layout.ignored)) {
    const places = own.layout.features.item.map((name) => anchor.index.layout.features.item.indexOf(name));
    for (const item of anchor.index.layout.items) {
      if (!anchor.ids.has(item.id) || item.visitors <= (entries.get(item.id)?.visitors ?? 0)) continue;
      entries.set(item.id, { ...item, scales: places.map((place) => item.scales[place] ?? { mean: 0, sd: 0 }) });
      kept.add(item.id);
    }
  }
  const loans = loansOf(entries, familyOf);
  for (const [id, { lender }] of loans)
    entries.set(id, { ...(entries.get(lender) as LoggedItem), id, visitors: 0, takenBy: undefined });
  if (kept.size + loans.size === 0) return { index: own, kept, loans };

  const layout = { ...own.layout, items: inItemOrder([...entries.values()]) };
  const unpaired = indexLayout({ ...layout, pairs: [] });
  layout.pairs = [
    ...movedPairs(own, unpaired, (id) => !kept.has(id)),
    ...(anchor ? movedPairs(anchor.index, unpaired, (id) => kept.has(id)) : []),
  ].sort(ascending);
  return { index: indexLayout(layout), kept, loans };
}

/** Each variant with no logs borrows from the sibling whose usual time is the family's median. */
function loansOf(entries: ReadonlyMap<string, LoggedItem>, familyOf: ReadonlyMap<string, string>): Map<string, Loan> {
  const loans = new Map<string, Loan>();
  for (const members of Map.groupBy(familyOf.keys(), (id) => familyOf.get(id)).values()) {
    const timed = members
      .flatMap((id) => {
        const timing = entries.get(id)?.timing;
        return timing ? { id, intensity: timing.intensity } : [];
      })
      .sort((a, b) => a.intensity - b.intensity);
    if (timed.length === 0) continue;
    const spread = Math.max(LEAST_TIME_VARIANCE, variance(timed, ({ intensity }) => intensity) ?? 0);
    const loan = { lender: timed[timed.length >> 1].id, timeVariance: spread * (1 + 1 / timed.length) };
    for (const id of members) if (!entries.has(id)) loans.set(id, loan);
  }
  return loans;
}

/** The number in `to` of a token of `from`. Its item has the same actions in both. */
export function movedToken(from: FeatureIndex, to: FeatureIndex, token: number): number {
  const { item } = from.tokens[token];
  return token - from.unknownTokens[item] + to.unknownTokens[to.itemOf.get(from.layout.items[item].id) as number];
}

export function movedPair(from: FeatureIndex, to: FeatureIndex, pair: number): number {
  const { length } = from.tokens;
  return movedToken(from, to, Math.floor(pair / length)) * to.tokens.length + movedToken(from, to, pair % length);
}

function movedPairs(from: FeatureIndex, to: FeatureIndex, isMoved: (id: string) => boolean): number[] {
  return from.layout.pairs
    .filter((pair) => isMoved(from.layout.items[from.tokens[pair % from.tokens.length].item].id))
    .map((pair) => movedPair(from, to, pair));
}
