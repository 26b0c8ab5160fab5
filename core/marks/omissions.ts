/**
 * Why a student has no mark on an item, and the usual rule of large assessments: an item that was omitted scores 0, and
 * one not reached or not given stays missing. An omission says something of ability; running out of time does not.
 */

import { actionTraits } from "../actions.ts";
import type { Attempt } from "../attempt.ts";
import { ownValue } from "../own-value.ts";

export type BlankCause = "omitted" | "notReached";

/** What training learnt of the paper, so that each later attempt can be judged alone. */
export interface OmissionRule {
  /** In the order of the paper. */
  items: string[];
  /** Items that so many students went past that they must be options, or in only some booklets. */
  optional: string[];
  /** Set where the items are a large bank's, and so in no order. */
  bank?: true;
}

/** One attempt against the items of a paper. Indexes are into those items. */
export interface ItemsReached {
  marked: boolean[];
  visited: boolean[];
  hasLog: boolean;
  /** The furthest item with a mark or a visit, or −1. */
  furthest: number;
}

export type AttemptSoFar = Pick<Attempt, "marks" | "items" | "adaptive"> & Partial<Pick<Attempt, "events">>;

export function itemsReachedBy(items: readonly string[], { marks, events = [] }: AttemptSoFar): ItemsReached {
  const logged = new Set<string>();
  for (const { item } of events) logged.add(item);
  const marked = items.map((id) => !Number.isNaN(ownValue(marks, id) ?? Number.NaN));
  const visited = items.map((id) => logged.has(id));
  return {
    marked,
    visited,
    hasLog: visited.includes(true),
    furthest: items.findLastIndex((_, j) => marked[j] || visited[j]),
  };
}

const itemSets = new WeakMap<OmissionRule, ReadonlySet<string>>();

/** An attempt's own form, or in an adaptive test or a bank the items that it visited, and otherwise the whole paper. */
function paperOf(rule: OmissionRule, { items, adaptive, events = [], marks = {} }: AttemptSoFar): OmissionRule {
  if (!items && !adaptive && !rule.bank) return rule;
  const known = itemSets.get(rule) ?? new Set(rule.items);
  itemSets.set(rule, known);
  const own = items && !adaptive ? items : new Set([...events.map(({ item }) => item), ...Object.keys(marks)]);
  return { items: [...own].filter((id) => known.has(id)), optional: [] };
}

/**
 * The items that a student was given and has no mark on, and why. An item is omitted if the log shows that they visited it
 * and moved on or, without a log, if they have a mark further on.
 */
export function blanksOf(rule: OmissionRule, attempt: AttemptSoFar): Map<string, BlankCause> {
  const { items, optional } = paperOf(rule, attempt);
  const { marked, visited, hasLog, furthest } = itemsReachedBy(items, attempt);
  const anyMarked = marked.includes(true);
  const isOptional = new Set(optional);
  // Unless the student left it, they may still be working on the last item, or have run out of time there.
  const last = attempt.events?.at(-1);
  const open = last && !actionTraits(last.action).closesVisit ? last.item : undefined;
  const causeOf = (id: string, j: number): BlankCause | undefined => {
    if (marked[j] || !anyMarked) return undefined;
    if (visited[j]) return id === open ? "notReached" : "omitted";
    if (isOptional.has(id)) return undefined;
    if (j > furthest) return "notReached";
    return hasLog ? undefined : "omitted";
  };
  const blanks = new Map<string, BlankCause>();
  for (const [j, id] of items.entries()) {
    const cause = causeOf(id, j);
    if (cause) blanks.set(id, cause);
  }
  return blanks;
}

/** The attempt with a mark of 0 on each omitted item. It is the same object where there is no rule or no omission. */
export function scoreOmissions<T extends AttemptSoFar>(rule: OmissionRule | undefined, attempt: T): T {
  if (!rule) return attempt;
  const zeros = [...blanksOf(rule, attempt)].filter(([, cause]) => cause === "omitted").map(([id]) => [id, 0]);
  return zeros.length > 0 ? { ...attempt, marks: { ...attempt.marks, ...Object.fromEntries(zeros) } } : attempt;
}
