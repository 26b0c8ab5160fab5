/** Learns which items of a paper are optional, so that a blank on one is not taken for an omission. */
import { max, sum } from "d3-array";
import { type AttemptSoFar, type ItemsReached, itemsReachedBy, type OmissionRule } from "../../core/marks/omissions.ts";
import { isLargeBank } from "../bank/size.ts";

/** An item that this share of students went past unseen is taken to be optional, or in only some booklets. */
const SKIPPED_IF_NOT_GIVEN = 0.4;
/** Where so many students have exactly the most marks that anyone has, that is all that anyone was given. */
const WITH_A_WHOLE_FORM = { share: 1 / 3, students: 10 };

/** `paper` has the items in their order. */
export function fitOmissionRule(attempts: readonly AttemptSoFar[], paper: readonly { id: string }[]): OmissionRule {
  const items = paper.map(({ id }) => id);
  const itemsAStudent = sum(attempts, ({ marks = {} }) => Object.keys(marks).length) / attempts.length;
  if (isLargeBank(items.length, itemsAStudent)) return { items, optional: [], bank: true };
  const wentPast = new Int32Array(items.length);
  const skipped = new Int32Array(items.length);
  const reached = attempts.map((attempt) => itemsReachedBy(items, attempt));
  for (const { marked, visited, furthest } of reached) {
    for (let j = 0; j < furthest; j++) {
      wentPast[j]++;
      if (!marked[j] && !visited[j]) skipped[j]++;
    }
  }
  // Nobody goes past the last item that anyone had, so it is judged with the one before. Any after it were not given.
  const lastPassed = wentPast.findLastIndex((students) => students > 0);
  const isOptional = (j: number): boolean => skipped[j] > SKIPPED_IF_NOT_GIVEN * wentPast[j];
  const forms = wholeForms(reached);
  const isOffAForm = (j: number): boolean => forms.some(({ marked, visited }) => !marked[j] && !visited[j]);
  return {
    items,
    optional: items.filter((_, j) => j > lastPassed + 1 || isOptional(Math.min(j, lastPassed)) || isOffAForm(j)),
  };
}

/** Forms may overlap so much that no item is often absent. They still show, by being of one length and of different items. */
function wholeForms(reached: readonly ItemsReached[]): ItemsReached[] {
  const lengths = reached.map(({ marked }) => sum(marked, Number));
  const longest = max(lengths) ?? 0;
  const whole = reached.filter((_, row) => lengths[row] === longest);
  const { share, students } = WITH_A_WHOLE_FORM;
  const differ = reached.some(({ marked }) => marked.some((has, j) => has && !whole[0].marked[j]));
  return differ && whole.length >= Math.max(students, share * reached.length) ? whole : [];
}
