/**
 * Finds actions that give the answer away. Actions of one family (`choose:A`, `choose:B`) differ only in their last
 * part, and the last one that a student takes is usually their answer. A family gives the answer away when a few of its
 * actions, coming last, nearly always mean a pass and account for nearly all passes.
 */
import { greatest, sum } from "d3-array";
import type { LabelledAttempt } from "../../core/attempt.ts";
import { splitByItem } from "../../core/logs/item-logs.ts";
import { actionFamily, type FeatureIndex } from "../../core/logs/layout.ts";
import { isPass, type MatrixItem } from "../../core/marks/matrix.ts";
import type { AnswerLeak } from "../../core/model-card.ts";
import { ownValue } from "../../core/own-value.ts";
import { findAnswers } from "../strategies/answers.ts";
import { workByItem } from "../strategies/item-work.ts";

export interface SuspectedLeak extends Omit<AnswerLeak, "aucWith" | "aucWithout"> {
  /** The families to hide, by their first token. */
  families: number[];
  /** Where the answer is among the leaks: every action that gives one. A wrong answer tells as much as the right one. */
  answers?: ReadonlySet<string>;
}

const LEAST_PRECISION = 0.9;
const LEAST_RECALL = 0.7;
const FEWEST_STUDENTS = 10;

interface PassCounts {
  students: number;
  passes: number;
}

export function findAnswerLeaks(
  index: FeatureIndex,
  attempts: readonly LabelledAttempt[],
  items: readonly MatrixItem[],
): SuspectedLeak[] {
  const maxima = new Map(items.map(({ id, max }) => [id, max]));
  const tallies = (length: number): PassCounts[] => Array.from({ length }, () => ({ students: 0, passes: 0 }));
  const byItem = tallies(index.layout.items.length);
  const whenLast = tallies(index.tokens.length);
  const logs = attempts.map((attempt) => splitByItem(index, attempt));
  for (const [row, attempt] of attempts.entries()) {
    for (const log of logs[row]) {
      const { id } = index.layout.items[log.item];
      const mark = ownValue(attempt.marks, id);
      if (mark === undefined) continue;
      const lastOfFamily = new Map(log.tokens.map((token) => [index.tokens[token].family, token]));
      for (const tally of [byItem[log.item], ...[...lastOfFamily.values()].map((token) => whenLast[token])]) {
        tally.students++;
        tally.passes += Number(isPass(mark, maxima.get(id) ?? 0));
      }
    }
  }
  const telling = [...index.tokens.keys()].filter((token) => {
    const { students, passes } = whenLast[token];
    if (students < FEWEST_STUDENTS || index.tokens[token].action === undefined) return false;
    // On an item that nearly everyone passes, any action "means" a pass: it must leave few of the usual failures.
    const { students: all, passes: allPasses } = byItem[index.tokens[token].item];
    return passes >= LEAST_PRECISION * students && 1 - passes / students < 0.25 * (1 - allPasses / all);
  });
  const work = workByItem(index, attempts, logs, items);
  return [...Map.groupBy(telling, (token) => index.tokens[token].item)].flatMap(([item, tokens]): SuspectedLeak[] => {
    const families = [...Map.groupBy(tokens, (token) => index.tokens[token].family)]
      .map(([family, own]) => ({ family, own, passes: sum(own, (token) => whenLast[token].passes) }))
      .filter(({ passes }) => passes >= LEAST_RECALL * byItem[item].passes);
    const best = greatest(families, ({ passes }) => passes);
    if (!best) return [];
    const actions = families.flatMap(({ own }) => own.flatMap((token) => index.tokens[token].action ?? []));
    const answers = findAnswers(index, item, work[item]).actions;
    return [
      {
        item: index.layout.items[item].id,
        actions,
        onlyAnswers: actions.every((action) => answers.has(action)) || undefined,
        answers: actions.some((action) => answers.has(action)) ? answers : undefined,
        families: families.map(({ family }) => family),
        precision: best.passes / sum(best.own, (token) => whenLast[token].students),
        recall: best.passes / byItem[item].passes,
      },
    ];
  });
}

/** Only the suspect items' events and marks, with each action of a telling family cut back to what the family shares. */
export function hideAnswerLeaks(
  index: FeatureIndex,
  attempt: LabelledAttempt,
  suspects: ReadonlyMap<string, SuspectedLeak>,
): LabelledAttempt {
  const events = attempt.events.flatMap((event) => {
    const { families, answers } = suspects.get(event.item) ?? {};
    if (!families) return [];
    if (answers?.has(event.action)) return [{ ...event, action: "answer" }];
    const stem = actionFamily(event.action);
    if (!families.some((family) => actionFamily(index.tokens[family].action ?? "") === stem)) return [event];
    // An action with no parts would still be there to see.
    return stem === event.action ? [] : [{ ...event, action: stem }];
  });
  const marks = Object.fromEntries(Object.entries(attempt.marks ?? {}).filter(([item]) => suspects.has(item)));
  return { student: attempt.student, attempt: attempt.attempt, covariates: attempt.covariates, events, marks };
}
