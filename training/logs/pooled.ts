/**
 * One linear model for all items: an action has one weight wherever it is taken, and so has each expert feature. On a bank
 * whose items each meet few students, it learns what no item's own model could.
 */
import type { FeatureIndex } from "../../core/logs/layout.ts";
import type { LinearHead, LinearInput } from "./linear.ts";
import type { SparseTrainingSet } from "./training-set.ts";

/** For each feature, the first feature that means the same on any item. Pairs of actions keep to their own item. */
export function pooledIds({ layout, tokens, featureCount, firstItemBlock, itemBlockSize }: FeatureIndex): Int32Array {
  const ids = new Int32Array(featureCount).map((_, id) => id);
  const width = layout.features.token.length;
  const firstTokens = new Map<string | undefined, number>();
  tokens.forEach(({ action }, token) => {
    const first = firstTokens.get(action) ?? token;
    firstTokens.set(action, first);
    for (let k = 0; k < width; k++) ids[token * width + k] = first * width + k;
  });
  for (let at = 0; at < layout.items.length * itemBlockSize; at++)
    ids[firstItemBlock + at] = firstItemBlock + (at % itemBlockSize);
  return ids;
}

/** Every row under one head. The heads must each predict a z-score. */
export function pooledInput(index: FeatureIndex, trainingSet: SparseTrainingSet, ids: Int32Array): LinearInput {
  const { sparse, heads } = trainingSet.rows;
  return {
    trainingSet: {
      ...trainingSet,
      rows: { heads: new Int32Array(heads.length), sparse: { ...sparse, ids: sparse.ids.map((id) => ids[id]) } },
      headOutputs: [1],
    },
    head: 0,
    featureScales: new Float32Array(index.featureCount).fill(1).fill(0, index.firstPair, index.firstItemBlock),
  };
}

/** The pooled model as one for each head. A graph keeps all heads' weights in one table, so the first carries them. */
export function unpool({ ids: fittedIds, weights }: LinearHead, ids: Int32Array, headCount: number): LinearHead[] {
  const weightOf = new Map(Array.from(fittedIds, (id, column) => [id, weights[column]]));
  const used = ids.map((_, id) => id).filter((id) => weightOf.has(ids[id]));
  const intercept = weights[fittedIds.length];
  return Array.from({ length: headCount }, (_, head) =>
    head === 0
      ? {
          ids: used,
          weights: Float32Array.from([...Array.from(used, (id) => weightOf.get(ids[id]) as number), intercept]),
        }
      : { ids: new Int32Array(), weights: Float32Array.of(intercept) },
  );
}
