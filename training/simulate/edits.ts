/** What happens to items after their first day: they are edited, they leak, and they retire. */
import type { BankItem } from "../../core/bank/item.ts";
import { InputError } from "../../core/errors.ts";
import type { SimulatedItem } from "./items.ts";

export interface ItemEdit {
  /** The items that it befalls: all by default. */
  items?: string[];
  /** Each option, or slot, moves one place along. Students know as much as before, and give another label. */
  reordered?: boolean;
  /** The next option earns the mark, while students still choose as before. Only for `choice` items. */
  rekeyed?: boolean;
  /** New names for kinds of action, such as `{ choose: "select" }`. An action's kind is its text before any colon. */
  renamed?: Record<string, string>;
  /** Kinds of action that are no longer logged, such as `["tool"]`. */
  unlogged?: string[];
  /** Added to the difficulty, in SDs of ability. */
  harder?: number;
  /** The share of students who know the answer beforehand. They earn full marks in about a third of the time. */
  leaked?: number;
  /** The version that the bank and the attempts then state. Without one, nobody is told of the edit. */
  version?: string;
  /** No form holds it any longer. */
  retired?: boolean;
}

export function withEdits(items: SimulatedItem[], edits: readonly ItemEdit[]): SimulatedItem[] {
  const edited = new Map(items.map((item) => [item.id, item]));
  for (const { items: ids = [...edited.keys()], ...edit } of edits) {
    for (const id of ids) {
      const item = edited.get(id);
      if (!item) throw new InputError(`There is no item ${id} to edit.`);
      edited.set(id, withEdit(item, edit));
    }
  }
  return [...edited.values()];
}

function withEdit(item: SimulatedItem, { reordered, rekeyed, harder = 0, ...state }: ItemEdit): SimulatedItem {
  if (!Number.isFinite(harder)) throw new InputError("An item must be made harder by a number of SDs.");
  if (state.leaked !== undefined && !(state.leaked >= 0 && state.leaked <= 1)) {
    throw new InputError("The share of students whom an item has leaked to must be from 0 to 1.");
  }
  const steps = item.steps.map((step) => step + harder);
  const edited = { ...item, ...state, difficulty: item.difficulty + harder, steps };
  const shown = reordered ? withOptionsMoved(edited) : edited;
  if (!rekeyed) return shown;
  if (shown.kind !== "choice") throw new InputError(`Item ${item.id} has no options, so it cannot be re-keyed.`);
  return { ...shown, markedKey: following(shown.choices, shown.key) };
}

function withOptionsMoved(item: SimulatedItem): SimulatedItem {
  if (item.kind === "choice") return { ...item, key: following(item.choices, item.key) };
  if (item.kind !== "drag") throw new InputError(`Item ${item.id} has no options or slots to reorder.`);
  const slots = Object.values(item.key);
  const moved = Object.entries(item.key).map(([piece, slot]) => [piece, following(slots, slot)]);
  return { ...item, key: Object.fromEntries(moved) };
}

const following = (options: string[], option: string): string =>
  options[(options.indexOf(option) + 1) % options.length];

/** The action as the item's player now logs it, if it does. */
export function asLogged({ renamed, unlogged }: SimulatedItem, action: string): string | undefined {
  if (!renamed && !unlogged) return action;
  const [kind] = action.split(":", 1);
  if (unlogged?.includes(kind)) return undefined;
  return renamed && Object.hasOwn(renamed, kind) ? renamed[kind] + action.slice(kind.length) : action;
}

/** The item's row in the bank table. */
export function bankRow(item: SimulatedItem): BankItem {
  const { id, max, topic, family, version, retired } = item;
  return {
    item: id,
    max,
    topic,
    ...(family !== undefined && { family }),
    ...(item.kind === "choice" && { key: item.markedKey ?? item.key, options: item.choices.length }),
    ...(version !== undefined && { version }),
    ...(retired && { retired }),
  };
}
