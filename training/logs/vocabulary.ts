/** Learns which items and actions there are, and which actions close a visit. */
import { ascending, sum } from "d3-array";
import { actionTraits } from "../../core/actions.ts";
import type { Attempt } from "../../core/attempt.ts";
import { LEFT_OUT } from "../../core/attempt-scope.ts";
import { InputError } from "../../core/errors.ts";
import type { FeatureLayout, LoggedItem } from "../../core/logs/layout.ts";

/** What fewer students did teaches nothing, and may be text that one of them typed. */
export const MIN_STUDENTS_SHARING = 3;
/** The commonest actions are kept: so many in all or, where that is more, for each item. */
const MAX_ACTIONS = { all: 6000, anItem: 30 };
const MAX_ITEMS = 20_000;

interface UsageCounts {
  students: number;
  lastStudent?: string;
  events: number;
  /** Events after which the student was next seen on another item, or not again. */
  exits: number;
}

export function fitVocabulary(attempts: readonly Attempt[]): Pick<FeatureLayout, "items" | "unknownShare"> {
  const newTally = (): UsageCounts => ({ students: 0, events: 0, exits: 0 });
  const items = new Map<string, UsageCounts & { type?: string; actions: Map<string, UsageCounts> }>();
  attempts.forEach(({ events, student }) => {
    events.forEach(({ item: id, action, itemType }, place) => {
      if (id === LEFT_OUT) return;
      const item = items.get(id) ?? { ...newTally(), actions: new Map<string, UsageCounts>() };
      const own = item.actions.get(action) ?? newTally();
      if (item.events === 0) items.set(id, item);
      if (own.events === 0) item.actions.set(action, own);
      item.type ??= itemType;
      for (const tally of [item, own]) {
        tally.events++;
        if (tally.lastStudent !== student) tally.students++;
        tally.lastStudent = student;
        if (events[place + 1]?.item !== id) tally.exits++;
      }
    });
  });
  const kept = [...items].filter(([, item]) => item.students >= MIN_STUDENTS_SHARING);
  if (kept.length > MAX_ITEMS)
    throw new InputError(
      `The logs have ${kept.length} items; a model takes at most ${MAX_ITEMS}. Train one for each subject or bank.`,
    );
  const supports = kept.flatMap(([, item]) => [...item.actions.values()].map(({ students }) => students));
  const mostActions = Math.max(MAX_ACTIONS.all, MAX_ACTIONS.anItem * kept.length);
  const fewest = Math.max(MIN_STUDENTS_SHARING, (supports.sort((a, b) => b - a)[mostActions] ?? 0) + 1);
  let knownEvents = 0;
  const logged = kept.map(([id, item]): LoggedItem => {
    const actions = [...item.actions].filter(([, own]) => own.students >= fewest).sort(([a], [b]) => ascending(a, b));
    // An action that closes visits is known by its name, or by nearly always being the last of one.
    const closers = actions.filter(([action, own]) => {
      const { closesVisit, opensVisit } = actionTraits(action);
      return closesVisit || (!opensVisit && own.exits >= 0.9 * own.events);
    });
    knownEvents += sum(actions, ([, own]) => own.events);
    return {
      id,
      type: item.type,
      visitors: item.students,
      actions: actions.map(([action]) => action),
      takenBy: actions.map(([, own]) => own.students),
      closers: closers.map(([action]) => action),
      closes: sum(closers, ([, own]) => own.exits) >= 0.7 * item.exits,
      scales: [],
    };
  });
  const events = sum(kept, ([, item]) => item.events);
  return {
    items: inItemOrder(logged),
    unknownShare: events > 0 ? 1 - knownEvents / events : 0,
  };
}

export function inItemOrder(items: readonly LoggedItem[]): LoggedItem[] {
  const byId = new Intl.Collator("en", { numeric: true });
  return items.toSorted((a, b) => byId.compare(a.id, b.id) || ascending(a.id, b.id));
}
