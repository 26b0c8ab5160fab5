import { ENTER, LEAVE } from "../../core/actions.ts";
import type { ActionEvent } from "../../core/attempt.ts";
import { LIMITS } from "../../protocol/limits.ts";

/** Keeps one item open at a time, so that every action falls between an `enter` and a `leave`. */
export interface Visits {
  /**
   * Opens a visit to an item, leaving any other. `itemType` is your name for its kind, such as `choice`, and `block` for
   * the separately timed part of the test that it is in.
   */
  enter(item: string, itemType?: string, block?: string): void;
  /** Records an action, such as `choose:B`, on the open item, or on `item` after entering it. */
  act(action: string, item?: string): void;
  leave(): void;
  current(): string | undefined;
}

export function createVisits(record: (event: ActionEvent) => void): Visits {
  let open: Omit<ActionEvent, "action"> | undefined;
  const visits: Visits = {
    enter(id, itemType, block) {
      const item = asName(id);
      if (item === open?.item) return;
      const next = { item, ...(itemType && { itemType: asName(itemType) }), ...(block && { block: asName(block) }) };
      visits.leave();
      open = next;
      visits.act(ENTER);
    },
    act(action, item) {
      if (item !== undefined) visits.enter(item);
      if (!open) throw new Error(`Workings: "${action}" was not recorded, because no item is open.`);
      record({ ...open, action: asName(action) });
    },
    leave() {
      if (open) visits.act(LEAVE);
      open = undefined;
    },
    current: () => open?.item,
  };
  return visits;
}

/** One name that the server refuses would hold back the events sent with it. */
function asName(value: string): string {
  const name = String(value ?? "").slice(0, LIMITS.nameLength);
  if (!name) throw new TypeError("Workings: an item or an action has no name.");
  return name;
}
