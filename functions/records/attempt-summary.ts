/** An attempt as a list shows it. */
import type { ActionEvent, Attempt } from "../../core/attempt.ts";
import { scopeAttempt } from "../../core/attempt-scope.ts";
import type { AttemptSummary } from "../../protocol/attempts.ts";
import { LIMITS } from "../../protocol/limits.ts";
import type { AttemptRecord } from "./attempt-record.ts";
import { firstWithin } from "./json-size.ts";

export function summariseAttempt(id: string, record: AttemptRecord, attempt: Attempt): AttemptSummary {
  const { test, student, cohort, startedAt, updatedAt, finishedAt } = record;
  const { events, marks = {}, timeAllowance, timeLimit, adaptive } = attempt;
  const timed = ({ time }: ActionEvent): boolean => time !== undefined;
  const form = adaptive ? undefined : attempt.items;
  return {
    id,
    test,
    student,
    attempt: record.attempt,
    cohort,
    startedAt,
    updatedAt,
    // Release 0.1.0 did not record it.
    lastEventAt: record.lastEventAt ?? (events.length > 0 ? updatedAt : undefined),
    finishedAt,
    items: form,
    adaptive: adaptive && true,
    timeLimit,
    progress: progressOf(attempt),
    eventCount: events.length,
    visited: firstWithin([...new Set(events.map(({ item }) => item))], LIMITS.visitedBytes),
    currentItem: events.at(-1)?.item,
    seconds: Math.round(1000 * ((events.findLast(timed)?.time ?? 0) - (events.find(timed)?.time ?? 0))) / 1000,
    marks,
    timeAllowance,
  };
}

export function progressOf(attempt: Attempt): AttemptSummary["progress"] {
  const { items, adaptive, finished = false } = attempt;
  const { worked, trusted } = scopeAttempt(attempt);
  const marked = Object.keys(trusted.marks ?? {}).length;
  const of = adaptive ? adaptive.maxItems && Math.min(adaptive.maxItems, items?.length ?? Infinity) : items?.length;
  return { finished: finished || (of !== undefined && marked >= of), reached: worked.size, marked, of };
}
