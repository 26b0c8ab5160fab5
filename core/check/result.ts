/** What `check` finds when it holds a model against new attempts. */
import type { Message } from "../messages/index.ts";

export interface ItemCheck {
  id: string;
  changed: boolean;
  /** Why, in plain words. Empty where the item has not changed. */
  reasons: string[];
  /** The same as data. */
  messages: Message[];
  /** How many students' work on it was checked. */
  students: number;
}

export interface ModelCheck {
  /** The bundle's content hash. */
  model: string;
  students: number;
  items: ItemCheck[];
}

/** As much of a check as the scorer reads. */
export type ChangedItem = Pick<ItemCheck, "id" | "messages">;

/** A new version or key that the bank, or an attempt, states. The scorer sees those for itself, attempt by attempt. */
export const isStatedEdit = ({ code }: Message): boolean => code === "item-other-version" || code === "item-other-key";

/**
 * What a check found, for the scorer's `changed`. An edit that the bank states is left out, so that work on the earlier
 * version still counts: give the scorer the same `bank`.
 *
 * @example
 * const estimates = await scorer.score(attempts, { bank, changed: changedItems(check) });
 */
export const changedItems = ({ items }: ModelCheck): ChangedItem[] =>
  items
    .map(({ id, messages }) => ({ id, messages: messages.filter((message) => !isStatedEdit(message)) }))
    .filter(({ messages }) => messages.length > 0);
