/**
 * The NAEP study's label, derived from the logs: a student is efficient who completes every item of the later part, each in
 * at least that item's 5th-percentile time. It reads no event that the model reads, and the percentiles are training's.
 */
import { greatest, rollups } from "d3-array";
import type { Attempt } from "../../core/attempt.ts";
import { laterPartStart } from "../../core/pace/efficiency.ts";
import type { PaceModel, PacingSplit } from "../../core/pace/model.ts";
import { normOf } from "../../core/pace/norms.ts";
import { itemsAhead, progressOn } from "../../core/pace/progress.ts";
import { summariseWork } from "../../core/pace/work.ts";

export const EFFICIENT = 0;
export const TOO_FAST = 1;
export const TOO_SLOW = 2;

/** Halves of fewer items say too little of each other. */
const FEWEST_ITEMS = 4;

/** The commonest, and of those the largest. Students who finish pile up at a test's length, however few they are. */
export function usualCount(counts: readonly number[]): number {
  const tallies = rollups(
    counts,
    ({ length }) => length,
    (count) => count,
  );
  return greatest(tallies, (a, b) => a[1] - b[1] || a[0] - b[0])?.[0] ?? 0;
}

/** A page that nobody answers is no question. */
function questionTest(model: PaceModel): (item: string) => boolean {
  const showsWork = model.items.some(({ answeredBy }) => answeredBy);
  return (item) => {
    const norm = normOf(model, item);
    return !showsWork || !norm || norm.answeredBy !== undefined;
  };
}

/**
 * How many blocks come before the last that brings new questions, or 0 where none of those does. Directions, a review of
 * earlier answers and a closing page may each be a block too.
 */
function earlierBlocksOf({ events }: Attempt, isQuestion: (item: string) => boolean): number {
  const inBlocks = events.filter(({ block }) => block !== undefined);
  const firstMet = new Map(inBlocks.toReversed().map(({ item, block }) => [item, block]));
  const questions = Map.groupBy([...firstMet.keys()].filter(isQuestion), (item) => firstMet.get(item));
  const areTests = [...new Set(inBlocks.map(({ block }) => block))].map(
    (block) => (questions.get(block)?.length ?? 0) > 1,
  );
  return areTests.indexOf(true) < areTests.lastIndexOf(true) ? areTests.lastIndexOf(true) : 0;
}

/** Undefined where the attempts have no times, or are too short to split. */
export function chooseSplit(attempts: readonly Attempt[], model: PaceModel): PacingSplit | undefined {
  if (!model.anyItem) return undefined;
  const isQuestion = questionTest(model);
  const earlierBlocks = usualCount(attempts.map((attempt) => earlierBlocksOf(attempt, isQuestion)));
  if (earlierBlocks > 0) return { source: "blocks", earlierBlocks };
  return (model.length ?? 0) >= FEWEST_ITEMS ? { source: "later-part" } : undefined;
}

/**
 * A class for each attempt, or NaN where it never came to the later part. Leaving an item blank to go on counts as too fast.
 * A block's length is the usual one among these attempts, for the same form where they list theirs.
 */
export function deriveLabels(attempts: readonly Attempt[], split: PacingSplit, model: PaceModel): number[] {
  const isQuestion = questionTest(model);
  const parts = attempts.map((attempt) => {
    const start = laterPartStart(attempt, split, model);
    const earlier = new Set(attempt.events.slice(0, start).map(({ item }) => item));
    // Where visits are not opened, an item's time runs from the event before. A break between blocks is nobody's.
    const startTime = split.source === "blocks" ? undefined : attempt.events[start - 1]?.time;
    const later = { ...attempt, events: attempt.events.slice(start), startTime };
    const work = summariseWork({ ...later, marks: undefined, choices: undefined, finished: true }, model);
    const items = progressOn(work, model).filter(({ item }) => !earlier.has(item) && isQuestion(item));
    return {
      items,
      timed: work.elapsed !== undefined,
      kind: JSON.stringify([later.events[0]?.block, attempt.items?.length]),
    };
  });
  const lengths = new Map(
    rollups(
      parts.filter(({ items }) => items.length > 0),
      (alike) => usualCount(alike.map(({ items }) => items.length)),
      ({ kind }) => kind,
    ),
  );
  return parts.map(({ items, timed, kind }, row) => {
    if (items.length === 0 || !timed) return Number.NaN;
    const reachedEnd =
      split.source === "blocks" ? items.length >= (lengths.get(kind) ?? 0) : sawEveryItem(attempts[row], model);
    if (!reachedEnd || items.some(({ state }) => state === "open")) return TOO_SLOW;
    const isHasty = items.some(
      ({ state, seconds, item }) =>
        state !== "done" || (seconds > 0 && seconds < (normOf(model, item)?.fastSeconds ?? 0)),
    );
    return isHasty ? TOO_FAST : EFFICIENT;
  });
}

function sawEveryItem(attempt: Attempt, model: PaceModel): boolean {
  const work = summariseWork(attempt, model);
  if (work.adaptive?.stopsEarly) return true;
  const seen = progressOn(work, model).map((own) => ({ ...own, state: "done" as const }));
  const ahead = itemsAhead(work, seen, model);
  return !ahead || ahead.known.length + ahead.others === 0;
}
