/** What retraining does with the items that checks have named, now or under an earlier model. */

import { studentCount } from "../../core/attempt.ts";
import { scopeAttempt } from "../../core/attempt-scope.ts";
import { type BankItem, versionOf } from "../../core/bank/item.ts";
import { type Bundle, createBundle, MANIFEST_FILE, type Manifest, type UnstatedEdit } from "../../core/bundle.ts";
import { FEW_STUDENTS } from "../../core/marks/estimates.ts";
import type { Message } from "../../core/messages/index.ts";
import { ownValue } from "../../core/own-value.ts";
import type { ChangedInTraining } from "../bank/usable-work.ts";
import type { DatedAttempt, NamedItem } from "./server.ts";

const SIGNS_OF_A_LEAK: readonly Message["code"][] = ["check-leaked", "check-easier", "check-unrelated"];

/**
 * An edited item is learnt anew from the attempts that started after it was named, since the edit came before that. The
 * bundle keeps that time, so that no later retraining goes back to the work before it. An item that may have leaked is not
 * learnt at all: it would pass for an easy item, and be trusted again. Nor is one with too few marks since.
 */
export function planChanges(
  named: readonly NamedItem[],
  current: Pick<Manifest, "bank" | "edits">,
  bank: readonly BankItem[],
  attempts: readonly DatedAttempt[],
): { changes: ChangedInTraining[]; edits: UnstatedEdit[] } {
  const versionIn = (rows: readonly BankItem[] = [], id: string): string =>
    versionOf(rows.find(({ item }) => item === id));
  const earlier = current.edits?.filter(({ item }) => versionIn(current.bank, item) === versionIn(bank, item));
  const edits = new Map(earlier?.map((edit) => [edit.item, edit]));
  const changes = new Map<string, ChangedInTraining>();
  const learnSince = ({ item: id, namedAt }: UnstatedEdit): void => {
    const since = attempts.filter(({ startedAt, marks }) => startedAt >= namedAt && ownValue(marks, id) !== undefined);
    if (studentCount(since) < FEW_STUDENTS) return void changes.set(id, { id });
    changes.set(id, { id, exclude: (attempt) => (attempt as DatedAttempt).startedAt < namedAt });
    edits.set(id, { item: id, namedAt });
  };
  for (const edit of earlier ?? []) learnSince(edit);
  for (const { id, messages, namedAt } of named) {
    if (messages.some(({ code }) => SIGNS_OF_A_LEAK.includes(code))) changes.set(id, { id });
    else learnSince({ item: id, namedAt });
  }
  return { changes: [...changes.values()], edits: [...edits.values()] };
}

/** Work that may not train a model may not judge one either. */
export function withoutChanged(attempt: DatedAttempt, changes: readonly ChangedInTraining[]): DatedAttempt {
  const leftOut = new Set(changes.filter(({ exclude }) => exclude?.(attempt) ?? true).map(({ id }) => id));
  const changeIn = (id: string): Message | undefined =>
    leftOut.has(id) ? { code: "item-changed", values: {} } : undefined;
  return { ...attempt, ...scopeAttempt(attempt, { changeIn }).trusted };
}

export async function withEdits(bundle: Bundle, edits: UnstatedEdit[]): Promise<Bundle> {
  if (edits.length === 0) return bundle;
  const { [MANIFEST_FILE]: _, ...graphs } = Object.fromEntries(bundle.files);
  return createBundle({ ...bundle.manifest, edits }, graphs);
}
