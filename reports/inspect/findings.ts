import type { AbilityDistribution } from "../../core/marks/model.ts";
import { ADVICE, type FindingKind } from "./advice.ts";
import type { ItemFacts } from "./item-facts.ts";
import { normsOf } from "./norms.ts";
import { type Finding, RULES } from "./rules.ts";

/** What a finding also gives rise to. Only the cause is reported. */
const EXPLAINS: Partial<Record<FindingKind, FindingKind[]>> = {
  key: ["reversed", "lure", "hard", "weak", "misfit", "unused"],
  reversed: ["lure", "weak", "misfit"],
  lure: ["weak", "misfit"],
  easy: ["weak", "misfit"],
  hard: ["weak", "misfit"],
  weak: ["misfit"],
  guessed: ["misfit"],
  drifted: ["variant"],
};

/** By item, the gravest first. A retired item has none. */
export function findingsOf(items: readonly ItemFacts[], ability: AbilityDistribution): Map<string, Finding[]> {
  const inUse = items.filter(({ bank }) => !bank?.retired);
  const norms = normsOf(inUse, ability);
  return new Map(
    inUse.map((item) => {
      const all = (Object.keys(ADVICE) as FindingKind[]).flatMap((kind) => {
        const found = RULES[kind](item, norms);
        return found ? { kind, item: item.id, ...found } : [];
      });
      const explained = all.flatMap(({ kind }) => EXPLAINS[kind] ?? []);
      return [item.id, all.filter(({ kind }) => !explained.includes(kind))];
    }),
  );
}
