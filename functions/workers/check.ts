/** Holds a bank's current model against stored attempts. */
import type { Attempt } from "../../core/attempt.ts";
import { scopeAttempt } from "../../core/attempt-scope.ts";
import { versionOf } from "../../core/bank/item.ts";
import { isStatedEdit } from "../../core/check/result.ts";
import type { Scorer } from "../../core/scorer.ts";
import { defineWorkerTasks } from "../../runtime/worker-tasks.ts";
import type { Finding } from "../records/bank-record.ts";
import { tableOf } from "../records/bank-table.ts";
import { bankOptions, calibrationsOf } from "../records/findings.ts";
import { attemptOf, type RawAttempt, recordOf } from "./rows.ts";
import { type Supplied, type SuppliedAnswer, withSupplies } from "./supplies.ts";

export const workerTasks = defineWorkerTasks(import.meta.url, { findChanges });

interface CheckInput {
  model: string;
  /** Oldest first. */
  stored: RawAttempt[];
  /** When the span that they are from begins. */
  since: string;
  look?: number;
}

/** `found` leaves out what is already named, and edits that the bank itself states. */
function findChanges({
  input: { model, stored, since, look },
  supplies,
}: Supplied<CheckInput>): Promise<SuppliedAnswer<{ students: number; found: Finding[] }>> {
  return withSupplies(
    supplies,
    () => [model],
    async (bank, scorers) => {
      const { checkModel } = await import("../../core/check/check-model.ts");
      const scorer = scorers.get(model) as Scorer;
      const cleared = new Map(
        bank.record.findings.flatMap(({ id, clearedAt }) => (clearedAt ? [[id, clearedAt]] : [])),
      );
      const attempts = stored.map((raw) => {
        const record = recordOf(raw);
        return withoutWork(attemptOf(raw, record, bank), (item) => record.startedAt <= (cleared.get(item) ?? ""));
      });
      const options = bankOptions(bank.record, scorer.bundle);
      const { students, items } = await checkModel(scorer, attempts, { ...options, look });
      const known = new Set(options.changed?.map(({ id }) => id));
      const calibrationOf = calibrationsOf(scorer.bundle);
      const learnt = new Map(scorer.bundle.manifest.bank?.map((row) => [row.item, row]));
      const { rows } = tableOf(bank.record);
      const namedAt = new Date().toISOString();
      const found = items.flatMap(({ id, students, messages: all }): Finding[] => {
        const messages = all.filter((message) => !isStatedEdit(message));
        if (messages.length === 0 || known.has(id)) return [];
        const itemVersion = versionOf(learnt.get(id) ?? rows.get(id));
        const clearedAt = cleared.get(id) ?? since;
        return [
          {
            id,
            messages,
            students,
            namedAt,
            since: clearedAt > since ? clearedAt : since,
            itemVersion,
            calibration: calibrationOf(id),
          },
        ];
      });
      return { students, found };
    },
  );
}

const withoutWork = (attempt: Attempt, isLeftOut: (item: string) => boolean): Attempt =>
  scopeAttempt(attempt, { changeIn: (item) => (isLeftOut(item) ? { code: "item-changed", values: {} } : undefined) })
    .trusted;
