/** Where a student stands on each item that they have seen. */
import { type ItemNorm, type Norms, normOf, type TimeNorm } from "./norms.ts";
import type { ItemWork, Work } from "./work.ts";

/** `open` is being worked on for the first time. `read` was left blank by a student who may only be looking ahead. */
type ItemState = "done" | "open" | "read" | "skipped";

export interface ItemProgress
  extends Pick<ItemWork, "item" | "seconds" | "longestPause" | "visits" | "usedTool" | "opened"> {
  state: ItemState;
  /** The log shows the kind of work that answers this item. */
  worked: boolean;
  /** Known to have an answer. Where logs show no work, an item can be `done` without. */
  answered: boolean;
  /** Whether a blank would show in the log. */
  showsWork: boolean;
  time?: TimeNorm;
  rates?: ItemNorm["rates"];
}

/** A time under this share of the usual is a guess or a glance, and says nothing of how fast the student works. */
export const GUESS_SHARE = 0.1;
/** Where no usual time is known, this is the common fixed threshold of a rapid guess. */
export const GUESS_SECONDS = 3;

const glanceSeconds = (time: TimeNorm | undefined): number =>
  time ? GUESS_SHARE * Math.exp(time.intensity) : GUESS_SECONDS;

export function progressOn(work: Work, norms: Norms): ItemProgress[] {
  const { items, current, finished, adaptive } = work;
  const itemNorms = items.map(({ item }) => normOf(norms, item));
  const workedAt = items.map((own, k) => (itemNorms[k]?.answeredBy === "answer" ? own.firstAnswer : own.firstWork));
  const hasWorked = workedAt.some((place) => place !== undefined);
  const answersOffLog = !hasWorked && items.some(({ marked }) => marked === "earned");
  const noGoingBack = finished || adaptive !== undefined;
  const passed = passedOver(items, workedAt);
  return items.map((own, k) => {
    const norm = itemNorms[k];
    const worked = workedAt[k] !== undefined;
    const showsWork = !answersOffLog && (norm ? norm.answeredBy !== undefined : hasWorked || own.saidSkip);
    // Some players log a turn of the page as a click or a submission.
    const mayBePageTurn = worked && own.firstAnswer === undefined && !own.marked && !noGoingBack;
    const answered =
      (worked && !mayBePageTurn) || own.marked === "earned" || (!showsWork && (own.marked === "zero" || noGoingBack));
    const isOpen = own.item === current?.item && (current.opened || !worked);
    const isSettled = worked && (finished || (own.lastLeft ?? 0) > (workedAt[k] as number));
    let state: ItemState;
    if (isOpen && !isSettled) state = "open";
    else if (mayBePageTurn) state = own.seconds > 0 && own.seconds < glanceSeconds(norm?.time) ? "read" : "done";
    else if (answered || !showsWork) state = "done";
    else state = own.saidSkip || passed[k] || noGoingBack ? "skipped" : "read";
    const { item, seconds, longestPause, visits, usedTool, opened } = own;
    return {
      item,
      seconds,
      longestPause,
      visits,
      usedTool,
      opened,
      state,
      worked,
      answered,
      showsWork,
      time: norm?.time,
      rates: norm?.rates,
    };
  });
}

/**
 * Whether each item was left to go on and start a later one. Leaving before any work at all is reading the paper, and so is
 * looking ahead and coming back.
 */
function passedOver(items: readonly ItemWork[], workedAt: readonly (number | undefined)[]): boolean[] {
  let firstWork = Number.POSITIVE_INFINITY;
  for (const place of workedAt) if (place !== undefined && place < firstWork) firstWork = place;
  const passed = items.map(() => false);
  let laterWork = -1;
  const isBetween = (left = -1): boolean => left > firstWork && left <= laterWork;
  for (let k = items.length - 1; k >= 0; k--) {
    passed[k] = isBetween(items[k].firstLeft) || isBetween(items[k].lastLeft);
    laterWork = Math.max(laterWork, workedAt[k] ?? -1);
  }
  return passed;
}

export interface ItemsAhead {
  /** Those still to do that can be named, with the seconds already spent on one that is open. That one is first. */
  known: { time?: TimeNorm; spent: number }[];
  /** How many more will come, from a pool. */
  others: number;
}

/** What is still to do, or undefined where the test's length is not known. A skipped item is not: many stay blank. */
export function itemsAhead(work: Work, progress: readonly ItemProgress[], norms: Norms): ItemsAhead | undefined {
  const isFixed = !work.adaptive && norms.length !== undefined && norms.length >= norms.items.length;
  const form = work.form ?? (isFixed ? norms.items.map(({ id }) => id) : undefined);
  const length = form ? 0 : lengthOf(work, norms);
  if (length === undefined) return undefined;
  const seen = new Set<string>();
  for (const { item } of progress) seen.add(item);
  const unseen = (form ?? []).filter((item) => !seen.has(item));
  const others = Math.max(0, length - seen.size);
  const begun = progress
    .filter(({ state }) => state === "open")
    .concat(progress.filter(({ state }) => state === "read"));
  if (unseen.length + others === 0 && begun.every(({ state, worked }) => state === "open" && worked))
    return { known: [], others: 0 };
  return {
    known: [
      ...begun.map(({ time, state, seconds }) => ({ time, spent: state === "open" ? seconds : 0 })),
      ...unseen.map((item) => ({ time: normOf(norms, item)?.time, spent: 0 })),
    ],
    others,
  };
}

export const countAhead = ({ known, others }: ItemsAhead): number => known.length + others;

function lengthOf({ adaptive }: Work, { length }: Norms): number | undefined {
  if (!adaptive) return length;
  const { minItems = 0, maxItems = Number.POSITIVE_INFINITY, stopsEarly } = adaptive;
  if (!stopsEarly) return maxItems;
  return length === undefined ? undefined : Math.min(maxItems, Math.max(minItems, length));
}
