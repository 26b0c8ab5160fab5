/** When the logs are a bank's, and what its items then share. */
import { mean } from "d3-array";
import type { FeatureIndex } from "../../core/logs/layout.ts";

/**
 * Models of an item's own cost the same however few its students, and earn their place only with many. Up to the first
 * number of items they are fitted regardless; past the second, never.
 */
const ITEMS = { few: 60, many: 200 };
const MANY_VISITORS = 300;

export function isBank({ layout: { items } }: FeatureIndex): boolean {
  const visited = items.filter(({ visitors }) => visitors > 0);
  const isThin = (mean(visited, ({ visitors }) => visitors) ?? 0) < MANY_VISITORS;
  return visited.length > (isThin ? ITEMS.few : ITEMS.many);
}

/** Heads in groups that share weights: by kind of item, then by family. Only heads with the same classes can. */
export type Sharing = number[][][];

/** `heads` gives each head's place in the layout, and the class of each of its score values. */
export function sharingOf(
  { layout }: FeatureIndex,
  heads: readonly { logged: number; classes?: readonly number[] }[],
  familyOf: ReadonlyMap<string, string>,
): Sharing {
  const groupsBy = (nameOf: (logged: number) => string | undefined): number[][] => {
    const named = [...heads.keys()].filter((head) => nameOf(heads[head].logged) !== undefined);
    const groups = Map.groupBy(named, (head) => `${heads[head].classes} ${nameOf(heads[head].logged)}`);
    return [...groups.values()].filter(({ length }) => length > 1);
  };
  return [
    groupsBy((logged) => layout.items[logged].type ?? ""),
    groupsBy((logged) => familyOf.get(layout.items[logged].id)),
  ];
}
