/** Names a network's inputs, for its SHAP summary. Inputs of one name count as one. */
import type { FeatureIndex } from "../../core/logs/layout.ts";

export interface InputNames {
  /** By token. An action has the same name on every item, as in the PISA study. `null` opens or closes a visit. */
  actions: (string | null)[];
  /** By expert column. */
  expert: string[];
}

/** `withItems` says which item each expert feature is of. */
export function inputNames(index: FeatureIndex, columns: readonly number[], withItems: boolean): InputNames {
  const { layout, tokens, firstPair, firstItemBlock, itemBlockSize, firstItemCovariate, firstSummary } = index;
  const { features } = layout;
  const actions = tokens.map(({ action }) => action ?? "(a rare action)");
  const covariates = layout.covariates.map(({ name }) => name);
  const ofItem = (item: number, name: string): string =>
    withItems && item >= 0 ? `${layout.items[item].id}: ${name}` : name;
  const nameOf = (id: number): string => {
    if (id >= firstSummary) return [...features.test, ...covariates][(id - firstSummary) >> 1];
    if (id >= firstItemCovariate) return covariates[((id - firstItemCovariate) >> 1) % covariates.length];
    if (id >= firstItemBlock) {
      const place = ((id - firstItemBlock) % itemBlockSize) - 2;
      const item = Math.floor((id - firstItemBlock) / itemBlockSize);
      return ofItem(item, place < 0 ? ["visited", "still open"][place + 2] : features.item[place >> 1]);
    }
    if (id >= firstPair) {
      const pair = layout.pairs[id - firstPair];
      const first = Math.floor(pair / tokens.length);
      return ofItem(tokens[first].item, `${actions[first]} then ${actions[pair % tokens.length]}`);
    }
    const token = Math.floor(id / features.token.length);
    const isTime = features.token[id % features.token.length] === "time";
    return ofItem(tokens[token].item, `${isTime ? "time after" : "use of"} ${actions[token]}`);
  };
  return {
    actions: tokens.map(({ opensVisit, closesVisit }, token) => (opensVisit || closesVisit ? null : actions[token])),
    expert: columns.map(nameOf),
  };
}
