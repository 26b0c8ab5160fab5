/**
 * What an anchor's logs say of the marks of items that are not fitted again. Only its linear member can be taken apart
 * item by item: the others share their weights, which training replaces.
 */
import { type Bundle, bundleFile } from "../../core/bundle.ts";
import type { FeatureIndex } from "../../core/logs/layout.ts";
import { noMemberPredictions } from "../../core/logs/member-runner.ts";
import { openMembers } from "../../core/logs/member-session.ts";
import { graphFile, type ItemHead } from "../../core/logs/model.ts";
import { encodeSummaries } from "../../core/logs/rows.ts";
import { actionSteps } from "../../core/logs/steps.ts";
import type { MarkedItem } from "../../core/marks/model.ts";
import type { OnnxRuntime } from "../../core/onnx-runtime.ts";
import { type InheritedLayout, movedPair, movedToken } from "./inherit-layout.ts";
import type { LinearHead } from "./linear.ts";
import { classCount } from "./targets.ts";
import { freeOutputCount } from "./training-set.ts";

export interface InheritedHead {
  head: ItemHead;
  linear: LinearHead;
}

/** A feature's id in the new layout, and in the anchor's. */
type FeatureMatch = [now: number, before: number];

export async function inheritHeads(
  anchor: { bundle: Bundle; index: FeatureIndex },
  { index, kept }: InheritedLayout,
  items: readonly MarkedItem[],
  runtime: OnnxRuntime,
): Promise<InheritedHead[]> {
  const { logs, marks } = anchor.bundle.manifest;
  if (!logs?.items || !marks || kept.size === 0) return [];
  const markedOf = new Map(items.map(({ id }, marked) => [id, marked]));
  const pairsOf = Map.groupBy(index.layout.pairs, (pair) => index.tokens[pair % index.tokens.length].item);
  const blank = encodeSummaries(anchor.index, [noMemberPredictions(logs).features]);
  const graph = bundleFile(anchor.bundle, graphFile("items"));
  const session = await openMembers(anchor.index, logs.items, graph, blank, runtime);
  const inherited: InheritedHead[] = [];
  try {
    for (const [place, before] of logs.items.heads.entries()) {
      const { id, scoreValues } = marks.items[before.marked];
      const marked = markedOf.get(id);
      if (!kept.has(id) || marked === undefined || `${items[marked].scoreValues}` !== `${scoreValues}`) continue;
      const logged = index.itemOf.get(id) as number;
      const matches = matchFeatures(index, anchor.index, logged, pairsOf.get(logged) ?? []);
      // The member is linear, so a row with one feature at 1 gives its weight, and a last row with none the intercept.
      const rows = [...matches, undefined];
      const { byMember, width } = await session.run({
        heads: new Int32Array(rows.length).fill(place),
        sparse: {
          starts: Int32Array.from([...rows.keys(), matches.length]),
          ids: Int32Array.from(matches, ([, feature]) => feature),
          values: new Float32Array(matches.length).fill(1),
        },
        steps: () =>
          actionSteps(
            anchor.index,
            rows.map(() => []),
          ),
      });
      const classes = classCount(before);
      const free = [...new Array(classes).keys()].slice(classes - freeOutputCount(classes));
      const outputsOf = (row: number): number[] => free.map((place) => byMember.linear[row * width + place]);
      const intercepts = outputsOf(matches.length);
      const slopes = matches.flatMap((_, row) => outputsOf(row).map((output, k) => output - intercepts[k]));
      inherited.push({
        head: { ...before, logged, marked },
        linear: {
          ids: Int32Array.from(matches, ([feature]) => feature),
          weights: Float32Array.from([...slopes, ...intercepts]),
        },
      });
    }
  } finally {
    await session.release();
  }
  return inherited;
}

/** An item's features that both layouts have. Covariates are scaled anew by each training, so theirs are left out. */
function matchFeatures(
  now: FeatureIndex,
  before: FeatureIndex,
  item: number,
  pairs: readonly number[],
): FeatureMatch[] {
  const slotsOf = (kind: "token" | "item"): FeatureMatch[] =>
    now.layout.features[kind]
      .map((name, slot): FeatureMatch => [slot, before.layout.features[kind].indexOf(name)])
      .filter(([, slot]) => slot >= 0);
  const [own, old] = [now, before].map(({ layout, itemOf, firstItemBlock, itemBlockSize }) => {
    const block = firstItemBlock + (itemOf.get(now.layout.items[item].id) as number) * itemBlockSize;
    return { block, whileOpen: block + 2 + 2 * layout.features.item.length, tokenWidth: layout.features.token.length };
  });
  const tokenSlots = slotsOf("token");
  return [
    ...[now.unknownTokens[item], ...now.tokenOf[item].values()].flatMap((token) =>
      tokenSlots.map(
        ([slot, oldSlot]): FeatureMatch => [
          token * own.tokenWidth + slot,
          movedToken(now, before, token) * old.tokenWidth + oldSlot,
        ],
      ),
    ),
    ...pairs.map(
      (pair): FeatureMatch => [
        now.pairFeatures.get(pair) as number,
        before.pairFeatures.get(movedPair(now, before, pair)) as number,
      ],
    ),
    [own.block, old.block],
    [own.block + 1, old.block + 1],
    ...slotsOf("item").flatMap(([slot, oldSlot]): FeatureMatch[] => [
      [own.block + 2 + 2 * slot, old.block + 2 + 2 * oldSlot],
      [own.block + 3 + 2 * slot, old.block + 3 + 2 * oldSlot],
      [own.whileOpen + slot, old.whileOpen + oldSlot],
    ]),
  ];
}
