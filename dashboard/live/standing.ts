/** Where an attempt stands, as a whole and on each item. It holds for fixed, random and adaptive forms, with or without a model. */
import { ownValue } from "../../core/own-value.ts";
import type { CohortAttempt } from "../../sdk/client/index.ts";

/** `scored` is a mark above 0 on an item whose maximum nobody knows yet. */
export type Outcome = "full" | "part" | "scored" | "zero" | "rapid" | "skipped" | "now" | "seen" | "ahead";

export type Activity = "waiting" | "working" | "quiet" | "timeUp" | "finished";

/** A student who thinks on paper records nothing for a while. Past this, the screen gives the time and claims no more. */
const QUIET_AFTER_SECONDS = 60;

export const inOrder: (a: string, b: string) => number = new Intl.Collator(undefined, { numeric: true }).compare;

/** A host may name no form and never say that an attempt is over. The model then knows that no item is left. */
function isFinished({ progress, estimate }: CohortAttempt): boolean {
  const isNothingLeft = estimate?.next !== undefined && estimate.next.item === undefined;
  return progress.finished || (isNothingLeft && progress.reached > 0 && progress.marked >= progress.reached);
}

export const quietSeconds = (attempt: CohortAttempt, ageSeconds: number): number =>
  (attempt.quietSeconds ?? 0) + ageSeconds;

export function activityOf(attempt: CohortAttempt, ageSeconds: number): Activity {
  const { timeLimit = Number.POSITIVE_INFINITY, timeAllowance = 1, progress, seconds, lastEventAt } = attempt;
  if (isFinished(attempt)) return "finished";
  if (!lastEventAt) return progress.reached > 0 ? "working" : "waiting";
  const quiet = quietSeconds(attempt, ageSeconds);
  if (seconds + quiet >= 60 * timeLimit * timeAllowance) return "timeUp";
  return quiet < QUIET_AFTER_SECONDS && attempt.flags.every(({ code }) => code !== "idle") ? "working" : "quiet";
}

export const isOver = (activity: Activity): boolean => activity === "finished" || activity === "timeUp";

/** In the order that they were met. */
export const itemsReached = ({ visited, marks }: CohortAttempt): string[] => [
  ...new Set([...visited, ...Object.keys(marks)]),
];

/** The bank's word, or else the highest mark that the model learnt, unless the item has changed since. */
export function maxOf({ maxima, estimate }: CohortAttempt, item: string): number | undefined {
  const learnt = ownValue(estimate?.items, item);
  return ownValue(maxima, item) ?? (learnt?.changed ? undefined : learnt?.scoreValues.at(-1));
}

export function outcomeOfMark(mark: number, max?: number): Outcome {
  if (mark === 0) return "zero";
  return max === undefined ? "scored" : mark >= max ? "full" : "part";
}

export function outcomeOf(attempt: CohortAttempt, item: string, activity: Activity): Outcome {
  const mark = ownValue(attempt.marks, item);
  const estimate = ownValue(attempt.estimate?.items, item);
  if (mark === undefined && item === attempt.currentItem && activity === "working") return "now";
  if (estimate?.rapidGuess) return "rapid";
  if (estimate?.skipped && !mark) return "skipped";
  if (mark !== undefined) return outcomeOfMark(mark, maxOf(attempt, item));
  return attempt.visited.includes(item) ? "seen" : "ahead";
}

/** An estimate is never a certainty, so it is not rounded to one. */
export const wholePercent = (probability: number): number => Math.min(99, Math.max(1, Math.round(100 * probability)));

/** The percentage chance that unmarked work is right, where the model has enough to go on. */
export function chanceOn({ estimate }: CohortAttempt, item: string): number | undefined {
  const own = ownValue(estimate?.items, item);
  return own && !own.thin && !own.skipped ? wholePercent(own.pCorrect) : undefined;
}

/** `outOf` counts only what has been marked, and is absent where any of those maxima is unknown. */
export function marksOf(attempt: CohortAttempt): { total: number; outOf?: number } | undefined {
  const marks = Object.entries(attempt.marks);
  if (marks.length === 0) return undefined;
  let total = 0;
  let outOf = 0;
  for (const [item, mark] of marks) {
    total += mark;
    outOf += Math.max(mark, maxOf(attempt, item) ?? Number.NaN);
  }
  return { total, outOf: Number.isNaN(outOf) ? undefined : outOf };
}

/** The items of a class that all sit one test, so that their marks line up. Undefined where forms differ. */
export function sharedItems(attempts: CohortAttempt[]): string[] | undefined {
  if (attempts.some(({ adaptive }) => adaptive)) return undefined;
  const [{ items: form } = { items: undefined }] = attempts;
  const isOnForm = ({ items }: CohortAttempt): boolean =>
    items?.length === form?.length && (items ?? []).every((item, place) => item === form?.[place]);
  if (!attempts.every(isOnForm)) return undefined;
  if (form) return form;
  const reached = attempts.map(itemsReached);
  const all = [...new Set(reached.flat())].sort(inOrder);
  // Where nobody has come near to meeting them all, each has been given a form of their own.
  return reached.some(({ length }) => length >= 0.75 * all.length) ? all : undefined;
}
