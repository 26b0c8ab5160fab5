/** Gathers each item's logs, one for each student, for the search for strategies. */

import type { Attempt } from "../../core/attempt.ts";
import type { ItemLog } from "../../core/logs/item-logs.ts";
import type { FeatureIndex } from "../../core/logs/layout.ts";
import { isPass, type MatrixItem } from "../../core/marks/matrix.ts";
import { ownValue } from "../../core/own-value.ts";
import { isFinishedLog } from "../../core/strategies/estimate.ts";

/** Nothing that a bundle says of strategies or wrong answers rests on fewer students than this. */
export const HANDFUL = 5;

export interface Work {
  log: ItemLog;
  /** Over half marks. Absent where there is no mark. */
  passed?: boolean;
  /** The option chosen, where it is known apart from the log. */
  choice?: string;
}

/**
 * By the item's place in the index. `attempts` have each student's together, and only a student's first finished log on
 * an item is kept, so that every count is a count of students.
 */
export function workByItem(
  index: FeatureIndex,
  attempts: readonly Attempt[],
  logsByAttempt: readonly (readonly ItemLog[])[],
  items: readonly MatrixItem[],
): Work[][] {
  const maxima = new Map(items.map(({ id, max }) => [id, max]));
  const work = index.layout.items.map((): Work[] => []);
  const lastStudents = new Array<string>(work.length);
  for (const [row, attempt] of attempts.entries()) {
    for (const log of logsByAttempt[row]) {
      const { id, closes } = index.layout.items[log.item];
      // Where leaving is not logged, the last item of every attempt looks open.
      if (lastStudents[log.item] === attempt.student || (closes && !isFinishedLog(attempt, id, log))) continue;
      lastStudents[log.item] = attempt.student;
      const mark = ownValue(attempt.marks, id);
      const passed = mark === undefined ? undefined : isPass(mark, maxima.get(id) ?? 0);
      work[log.item].push({ log, passed, choice: ownValue(attempt.choices, id) });
    }
  }
  return work;
}
