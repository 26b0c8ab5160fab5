import { max, rollup, sum } from "d3-array";
import type { Attempt } from "../../core/attempt.ts";
import type { ItemVariability } from "../../core/model-card.ts";
import { ownValue } from "../../core/own-value.ts";

export function itemVariability(attempts: readonly Attempt[], items: readonly string[]): ItemVariability[] {
  const tallies = new Map(
    items.map((item) => [item, { actions: new Map<string, number>(), visitors: new Set<Attempt>() }]),
  );
  for (const attempt of attempts) {
    for (const { item, action } of attempt.events) {
      const tally = tallies.get(item);
      tally?.actions.set(action, (tally.actions.get(action) ?? 0) + 1);
      tally?.visitors.add(attempt);
    }
  }
  const commonestShare = (counts: Map<unknown, number>): number => (max(counts.values()) ?? 0) / sum(counts.values());
  return [...tallies].map(([item, { actions, visitors }]) => {
    const marks = [...visitors].flatMap((attempt) => ownValue(attempt.marks, item) ?? []);
    return {
      item,
      students: visitors.size,
      meanActions: sum(actions.values()) / visitors.size,
      distinctActions: actions.size,
      commonestActionShare: commonestShare(actions),
      commonestScoreShare: commonestShare(
        rollup(
          marks,
          ({ length }) => length,
          (mark) => mark,
        ),
      ),
    };
  });
}
