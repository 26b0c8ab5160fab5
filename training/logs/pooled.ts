/**
 * One linear model for all items: an action has one weight wherever it is taken, and so has each expert feature. On a bank
 * whose items each meet few students, it learns what no item's own model could.
 */
import type { FeatureIndex } from "../../core/logs/layout.ts";
import type { LinearHead, LinearInput } from "./linear.ts";
import type { SparseTrainingSet } from "./training-set.ts";

/**
 * For each feature, the first feature that means the same on any item.
 *
 * @param nameOf Actions with one name are taken to be the same.
 */
export function pooledIds(index: FeatureIndex, nameOf: (action: string) => string = (action) => action): Int32Array {
  const { layout, tokens, featureCount, firstPair, firstItemBlock, firstItemCovariate, firstSummary } = index;
  const ids = new Int32Array(featureCount).map((_, id) => id);
  const firstOf = <Key>(firsts: Map<Key, number>, key: Key, own: number): number => {
    if (!firsts.has(key)) firsts.set(key, own);
    return firsts.get(key) as number;
  };
  const byName = new Map<string | undefined, number>();
  const firstTokens = tokens.map(({ action }, token) => firstOf(byName, action && nameOf(action), token));
  const width = layout.features.token.length;
  for (let id = 0; id < firstPair; id++) ids[id] = firstTokens[Math.floor(id / width)] * width + (id % width);
  const byPair = new Map<number, number>();
  layout.pairs.forEach((pair, place) => {
    const alike = firstTokens[Math.floor(pair / tokens.length)] * tokens.length + firstTokens[pair % tokens.length];
    ids[firstPair + place] = firstOf(byPair, alike, firstPair + place);
  });
  for (let id = firstItemBlock; id < firstItemCovariate; id++)
    ids[id] = firstItemBlock + ((id - firstItemBlock) % index.itemBlockSize);
  for (let id = firstItemCovariate; id < firstSummary; id++)
    ids[id] = firstItemCovariate + ((id - firstItemCovariate) % (2 * layout.covariates.length));
  return ids;
}

/** Every row under one head. The heads must each predict a z-score. */
export function pooledInput(index: FeatureIndex, trainingSet: SparseTrainingSet, ids: Int32Array): LinearInput {
  const featureScales = new Float32Array(index.featureCount).fill(1).fill(0, index.firstPair, index.firstItemBlock);
  return { trainingSet, featureScales, sharedIds: ids };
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
