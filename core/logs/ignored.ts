/** What a model was told to leave out of its logs. The rule travels in the bundle, so scoring leaves out the same. */

import { standsFor } from "../actions.ts";
import type { Attempt } from "../attempt.ts";

export interface Ignored {
  /** Each names an action, or the first parts of several: `tool` stands for `tool:hint` too. */
  actions?: string[];
  times?: true;
}

export function withoutIgnored<T extends Attempt>(attempt: T, ignored: Ignored | undefined): T {
  if (!ignored) return attempt;
  const { actions = [] } = ignored;
  const isIgnored = (action: string): boolean => actions.some((name) => standsFor(name, action));
  const kept = actions.length > 0 ? attempt.events.filter(({ action }) => !isIgnored(action)) : attempt.events;
  return { ...attempt, events: ignored.times ? kept.map((event) => ({ ...event, time: undefined })) : kept };
}
