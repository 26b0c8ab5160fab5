/** What each of a class's students did on one item. */

import { actionTraits } from "../../core/actions.ts";
import type { Attempt } from "../../core/attempt.ts";
import { ownValue } from "../../core/own-value.ts";
import { summariseWork } from "../../core/pace/work.ts";
import { scoreEach } from "../../core/score-each.ts";
import type { Scorer } from "../../core/scorer.ts";
import { strategyOn } from "../../core/strategies/estimate.ts";
import type { CohortItem } from "../../protocol/cohorts.ts";
import { defineWorkerTasks } from "../../runtime/worker-tasks.ts";
import { bankOptions, findingsAgainst, findingsKey } from "../records/findings.ts";
import { currentModel } from "../records/publications.ts";
import { attemptOf, type RawAttempt, recordOf } from "./rows.ts";
import { type Supplied, type SuppliedAnswer, withSupplies } from "./supplies.ts";

export const workerTasks = defineWorkerTasks(import.meta.url, { workOnItem });

type ItemView = Pick<
  CohortItem,
  "students" | "model" | "strategies" | "noStrategies" | "commonWrongAnswers" | "changed"
>;

/** Everyone is scored with the current model, so that their strategies are the ones described. */
function workOnItem({
  input: { item, stored },
  supplies,
}: Supplied<{ item: string; stored: RawAttempt[] }>): Promise<SuppliedAnswer<ItemView>> {
  return withSupplies(
    supplies,
    (bank) => [currentModel(bank)],
    async (bank, scorers) => {
      const scorer = scorers.get(currentModel(bank.record));
      const reached = stored.flatMap((raw) => {
        const record = recordOf(raw);
        const attempt = attemptOf(raw, record, bank);
        const work = workOn(attempt, item, scorer);
        return work
          ? { attempt, startedAt: record.startedAt, work: { id: raw.id, student: attempt.student, ...work } }
          : [];
      });
      if (!scorer) return { students: reached.map(({ work }) => work) };
      const { bundle } = scorer;
      const students: ItemView["students"] = [];
      for (const group of Map.groupBy(reached, ({ startedAt }) =>
        findingsKey(bank.record, bundle, startedAt),
      ).values()) {
        const attempts = group.map(({ attempt }) => attempt);
        const options = { ...bankOptions(bank.record, bundle, group[0].startedAt), cache: true };
        for (const [index, outcome] of (await scoreEach(scorer, attempts, options)).entries()) {
          const estimate = "estimate" in outcome ? outcome.estimate : undefined;
          const { rapidGuess, skipped } = ownValue(estimate?.items, item) ?? {};
          const strategy = estimate && strategyOn(estimate, item);
          students.push({ ...group[index].work, strategy, rapidGuess, skipped });
        }
      }
      const learnt = bundle.manifest.strategies?.items.find((described) => described.item === item);
      return {
        students,
        model: bundle.id,
        strategies: learnt?.strategies,
        noStrategies: learnt?.none,
        commonWrongAnswers: learnt?.wrongAnswers,
        changed: findingsAgainst(bank.record, bundle).find(({ id }) => id === item)?.messages,
      };
    },
  );
}

/** Undefined where the student has not reached it. */
function workOn(
  attempt: Attempt,
  item: string,
  scorer?: Scorer,
): { mark?: number; answer?: string; seconds?: number } | undefined {
  const rules = scorer?.bundle.manifest.pace;
  const mark = ownValue(attempt.marks, item);
  const answer =
    ownValue(attempt.choices, item) ??
    attempt.events.findLast((event) => event.item === item && actionTraits(event.action, rules?.actionKinds).answers)
      ?.action;
  const seconds = summariseWork(attempt, rules).items.find((work) => work.item === item)?.seconds;
  return (mark ?? answer ?? seconds) === undefined ? undefined : { mark, answer, seconds };
}
