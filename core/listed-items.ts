/** Which items an estimate lists. */
import { sum } from "d3-array";
import type { Attempt } from "./attempt.ts";
import type { MarksModel } from "./marks/model.ts";

/** A model with more items than this, of which a student saw under half, is drawn from by forms. Listing them all would bury their own. */
const LONGEST_PAPER = 100;

const wholePapers = new WeakMap<MarksModel, readonly string[]>();

/** Every item of a single paper, and none of a pool. */
function itemsOfOnePaper(model: MarksModel): readonly string[] {
  const { items, students } = model;
  let ids = wholePapers.get(model);
  if (!ids) {
    const isPool = items.length > LONGEST_PAPER && sum(items, (item) => item.students) <= (students * items.length) / 2;
    ids = isPool ? [] : items.map(({ id }) => id);
    wholePapers.set(model, ids);
  }
  return ids;
}

/**
 * The attempt's form or, without one, the test's items that are not retired; then any other that was worked on. An adaptive
 * test's pool is left out, as is the rest of a bank, so that an estimate does not grow with either.
 */
export function listedItems(
  model: MarksModel,
  { items, adaptive }: Pick<Attempt, "items" | "adaptive">,
  worked: ReadonlySet<string>,
  isRetired: (id: string) => boolean,
): Set<string> {
  const ahead = adaptive ? [] : (items ?? itemsOfOnePaper(model).filter((id) => worked.has(id) || !isRetired(id)));
  return new Set([...ahead, ...worked]);
}
