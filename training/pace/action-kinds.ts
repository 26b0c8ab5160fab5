import { ACTION_KINDS, type ActionKinds, actionParts, standsFor } from "../../core/actions.ts";
import type { Attempt } from "../../core/attempt.ts";
import { InputError } from "../../core/errors.ts";

/**
 * The user's kinds of action as a bundle keeps them, or undefined where they name none.
 *
 * @throws InputError where a name is in no log, since the user would believe that it counted, or has two kinds.
 */
export function checkedActionKinds(
  kinds: ActionKinds | undefined,
  attempts: readonly Attempt[],
): ActionKinds | undefined {
  const unknown = Object.keys(kinds ?? {}).find((kind) => !(ACTION_KINDS as readonly string[]).includes(kind));
  if (unknown !== undefined)
    throw new InputError(`An action is of the kind item, tool or system, and not "${unknown}".`);
  const stated = ACTION_KINDS.flatMap((kind) =>
    kinds?.[kind]?.length ? [[kind, kinds[kind].toSorted()] as const] : [],
  );
  if (stated.length === 0) return undefined;
  const actions = new Set<string>();
  for (const { events } of attempts) for (const { action } of events) actions.add(action);
  const kindOf = new Map<string, string>();
  for (const [kind, names] of stated) {
    for (const name of names) {
      if (!actions.values().some((action) => standsFor(name, action)))
        throw new InputError(`No log has the action "${name}", which is given as one of the ${kind} actions.`);
      const parts = actionParts(name).join(" ");
      const other = kindOf.get(parts) ?? kind;
      if (other !== kind) throw new InputError(`The action "${name}" is given two kinds: ${other} and ${kind}.`);
      kindOf.set(parts, kind);
    }
  }
  return Object.fromEntries(stated);
}
