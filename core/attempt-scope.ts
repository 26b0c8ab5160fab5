/** What of an attempt the models may read: the work on items that it was given, and that are still what they learnt. */
import type { Attempt } from "./attempt.ts";
import { givenItems } from "./given-items.ts";
import type { ItemStanding } from "./item-standing.ts";
import type { Message } from "./messages/index.ts";

export interface AttemptScope {
  /** The attempt with everything else taken out. */
  trusted: Attempt;
  /** Each item given that has an event, a mark or a choice, trusted or not. */
  worked: ReadonlySet<string>;
  /** Those of `worked` that have changed, and why. */
  changed: ReadonlyMap<string, Message>;
  hasWorkNotGiven: boolean;
  hasPretestWork: boolean;
}

/** An event that is left out keeps its place under this id, which no model knows. Otherwise its time would go to the next item. */
export const LEFT_OUT = "";

export function workedItems({ events, marks, choices }: Attempt): Set<string> {
  const worked = new Set<string>();
  let latest: string | undefined;
  for (const { item } of events) {
    if (item !== latest) worked.add(item);
    latest = item;
  }
  for (const id in marks) worked.add(id);
  for (const id in choices) worked.add(id);
  return worked;
}

/** @param isPretest Picks the items that have yet to be calibrated, whose work is left out too. */
export function scopeAttempt(
  attempt: Attempt,
  standing?: Pick<ItemStanding, "changeIn">,
  isPretest?: (id: string) => boolean,
): AttemptScope {
  const worked = workedItems(attempt);
  const given = attempt.items && givenItems(attempt.items).ids;
  const changed = new Map<string, Message>();
  const leftOut = new Set<string>();
  let hasWorkNotGiven = false;
  let hasPretestWork = false;
  for (const id of worked) {
    const isGiven = given?.has(id) ?? true;
    const reason = isGiven && standing?.changeIn(id, attempt);
    if (!isGiven) {
      worked.delete(id);
      hasWorkNotGiven = true;
    } else if (reason) changed.set(id, reason);
    else if (isPretest?.(id)) hasPretestWork = true;
    else continue;
    leftOut.add(id);
  }
  const trusted = leftOut.size === 0 ? attempt : withOnly(attempt, (id) => !leftOut.has(id));
  return { trusted, worked, changed, hasWorkNotGiven, hasPretestWork };
}

function withOnly(attempt: Attempt, isKept: (id: string) => boolean): Attempt {
  const kept = <T>(byItem: Record<string, T> | undefined): Record<string, T> | undefined =>
    byItem && Object.fromEntries(Object.entries(byItem).filter(([id]) => isKept(id)));
  return {
    ...attempt,
    events: attempt.events.map((event) => (isKept(event.item) ? event : { ...event, item: LEFT_OUT })),
    marks: kept(attempt.marks),
    choices: kept(attempt.choices),
  };
}
