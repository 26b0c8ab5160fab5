/** Learns which items of a paper are optional, so that a blank on one is not taken for an omission. */
import { sum } from "d3-array";
import { type AttemptSoFar, itemsReachedBy, type OmissionRule } from "../../core/marks/omissions.ts";
import { isOneTest } from "../bank/size.ts";

/** An item that this share of students went past unseen is taken to be optional, or in only some booklets. */
const SKIPPED_IF_NOT_GIVEN = 0.4;

/** `paper` has the items in their order. */
export function fitOmissionRule(attempts: readonly AttemptSoFar[], paper: readonly { id: string }[]): OmissionRule {
  const items = paper.map(({ id }) => id);
  const itemsAStudent = sum(attempts, ({ marks = {} }) => Object.keys(marks).length) / attempts.length;
  if (!isOneTest(items.length, itemsAStudent)) return { items, optional: [], bank: true };
  const wentPast = new Int32Array(items.length);
  const skipped = new Int32Array(items.length);
  for (const attempt of attempts) {
    const { marked, visited, furthest } = itemsReachedBy(items, attempt);
    for (let j = 0; j < furthest; j++) {
      wentPast[j]++;
      if (!marked[j] && !visited[j]) skipped[j]++;
    }
  }
  // Nobody goes past the last item that anyone had, so it is judged with the one before. Any after it were not given.
  const lastPassed = wentPast.findLastIndex((students) => students > 0);
  const isOptional = (j: number): boolean => skipped[j] > SKIPPED_IF_NOT_GIVEN * wentPast[j];
  return { items, optional: items.filter((_, j) => j > lastPassed + 1 || isOptional(Math.min(j, lastPassed))) };
}
