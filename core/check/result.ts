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

/** The items that a check named, for the scorer's `changed`. */
export const changedItems = ({ items }: ModelCheck): ChangedItem[] =>
  items.filter(({ changed }) => changed).map(({ id, messages }) => ({ id, messages }));
