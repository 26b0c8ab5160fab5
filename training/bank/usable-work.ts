/** Which work may train an item: that on its current version, by a student who was given it, and not set aside by the caller. */

import type { LabelledAttempt } from "../../core/attempt.ts";
import { scopeAttempt } from "../../core/attempt-scope.ts";
import { type BankItem, versionOf } from "../../core/bank/item.ts";
import type { Manifest } from "../../core/bundle.ts";
import { InputError } from "../../core/errors.ts";
import type { Message } from "../../core/messages/index.ts";
import { ownValue } from "../../core/own-value.ts";
import { sparseMarks } from "../marks/sparse-marks.ts";
import { inherit } from "./inheritance.ts";
import { sketchSums } from "./repeats.ts";

/** An item that has changed or leaked, and has not been given a new version. */
export interface ChangedInTraining {
  id: string;
  /** Picks the attempts whose work on it is not to be used, such as those since a leak. All of them by default. */
  exclude?(attempt: LabelledAttempt): boolean;
}

export interface UsableWork {
  /** The attempt, less its work that may not be used. */
  usable(attempt: LabelledAttempt): LabelledAttempt;
  /** Items that are not what the anchor learnt, and are to be learnt anew. */
  edited: ReadonlySet<string>;
  messages: Message[];
}

type Reason = "otherVersion" | "unknownVersion" | "changed";

/** @throws InputError where a changed item is in no attempt, bank or anchor: the caller would believe its work left out. */
export function usableWork(
  attempts: readonly LabelledAttempt[],
  bank: readonly BankItem[],
  changed: readonly ChangedInTraining[] = [],
  anchor?: Pick<Manifest, "bank" | "marks">,
): UsableWork {
  const rows = new Map(bank.map((row) => [row.item, row]));
  const named = new Map(changed.map((item) => [item.id, item]));
  const edited = new Set(editedSince(anchor, rows));
  const undated = edited.size > 0 && repeatsAnchor(attempts, rows, anchor) ? new Set(edited) : undefined;
  const isCurrent = (id: string, version: string): boolean => versionOf({ version }) === versionOf(rows.get(id));
  const reasonFor = (id: string, attempt: LabelledAttempt): Reason | undefined => {
    const seen = ownValue(attempt.versions, id);
    if (seen !== undefined && !isCurrent(id, seen)) return "otherVersion";
    if (named.has(id)) return (named.get(id)?.exclude?.(attempt) ?? true) ? "changed" : undefined;
    return undated?.has(id) && seen === undefined ? "unknownVersion" : undefined;
  };
  // Where some attempts say that they saw an earlier version, the rest can be believed to have seen the current one.
  for (const { versions } of undated ? attempts : [])
    for (const id in versions) if (!isCurrent(id, versions[id])) undated?.delete(id);

  const leftOut = new Map<Reason, Set<string>>();
  const known = new Set([...rows.keys(), ...(anchor?.marks?.items.map(({ id }) => id) ?? [])]);
  const scope = (attempt: LabelledAttempt): LabelledAttempt => {
    const changeIn = (id: string): Message | undefined => {
      const reason = reasonFor(id, attempt);
      if (named.has(id)) known.add(id);
      if (reason) leftOut.set(reason, (leftOut.get(reason) ?? new Set()).add(id));
      else if (named.has(id) && ownValue(attempt.marks, id) !== undefined) edited.add(id);
      return reason && { code: "item-changed", values: {} };
    };
    return scopeAttempt(attempt, { changeIn }).trusted;
  };
  if (named.size > 0 || undated || attempts.some(({ versions }) => versions)) attempts.forEach(scope);
  const unknown = changed.find(({ id }) => !known.has(id));
  if (unknown) throw new InputError(`The changed item ${unknown.id} is in no attempt, nor in the bank or the anchor.`);
  const messages = Array.from(
    leftOut,
    ([reason, ids]): Message => ({ code: "work-left-out", values: { items: [...ids].sort(), reason } }),
  );
  return { usable: scope, edited, messages };
}

/** A new key is an edit too, whether or not the version says so. */
function editedSince(
  anchor: Pick<Manifest, "bank" | "marks"> | undefined,
  rows: ReadonlyMap<string, BankItem>,
): string[] {
  const keys = new Map(anchor?.bank?.map(({ item, key }) => [item, key]));
  return (anchor?.marks?.items ?? []).flatMap((item) => {
    const row = rows.get(item.id);
    const key = keys.get(item.id);
    const isRekeyed = key !== undefined && (row?.key ?? key) !== key && versionOf(row) === versionOf(item);
    return isRekeyed || versionOf(row) !== versionOf(item) ? item.id : [];
  });
}

/** Whether some of the attempts are ones that the anchor was trained on, and so from before any edit since. */
function repeatsAnchor(
  attempts: readonly LabelledAttempt[],
  rows: ReadonlyMap<string, BankItem>,
  anchor?: Pick<Manifest, "marks">,
): boolean {
  if (!anchor?.marks?.cohorts) return false;
  const marks = sparseMarks(attempts);
  const versioned = { ...marks, items: marks.items.map((item) => ({ ...item, version: rows.get(item.id)?.version })) };
  return inherit(versioned, sketchSums(versioned), anchor.marks).repeatsAttempts;
}
