/** Where a student stands on each item that they have seen. */
import { type Norms, normOf, type TimeNorm } from "./norms.ts";
import type { ItemWork, Work } from "./work.ts";

/** `open` is being worked on for the first time. `read` was left blank by a student who may only be looking ahead. */
type ItemState = "done" | "open" | "read" | "skipped";

export interface ItemProgress extends ItemWork {
  state: ItemState;
  /** Known to have an answer. Where logs show no work, an item can be `done` without. */
  answered: boolean;
  /** Whether a blank would show in the log. */
  showsWork: boolean;
  time?: TimeNorm;
}

/** A time under this share of the usual is a guess or a glance, and says nothing of how fast the student works. */
export const GUESS_SHARE = 0.1;
/** Where no usual time is known, this is the common fixed threshold of a rapid guess. */
export const GUESS_SECONDS = 3;

const glanceSeconds = (time: TimeNorm | undefined): number =>
  time ? GUESS_SHARE * Math.exp(time.intensity) : GUESS_SECONDS;

export function progressOn(work: Work, norms: Norms): ItemProgress[] {
  const { items, current, finished, adaptive } = work;
  const hasWorked = items.some(({ worked }) => worked);
  const answersOffLog = !hasWorked && items.some(({ marked }) => marked === "earned");
  const noGoingBack = finished || adaptive !== undefined;
  return items.map((own) => {
    const norm = normOf(norms, own.item);
    const showsWork = !answersOffLog && (norm?.showsWork ?? (hasWorked || own.passedOver));
    const mayBePageTurn = own.worked && own.unsure && !own.marked && !noGoingBack;
    const answered =
      (own.worked && !mayBePageTurn) ||
      own.marked === "earned" ||
      (!showsWork && (own.marked === "zero" || noGoingBack));
    const isOpen = own.item === current?.item && (current.opened || !own.worked);
    let state: ItemState;
    if (isOpen && !own.settled && !(finished && own.worked)) state = "open";
    else if (mayBePageTurn) state = own.seconds > 0 && own.seconds < glanceSeconds(norm?.time) ? "read" : "done";
    else if (answered || !showsWork) state = "done";
    else state = own.passedOver || noGoingBack ? "skipped" : "read";
    return { ...own, state, answered, showsWork, time: norm?.time };
  });
}

export interface ItemsAhead {
  /** Those still to do that can be named, with the seconds already spent on one that is open. That one is first. */
  known: { time?: TimeNorm; spent: number }[];
  /** How many more will come, from a pool. */
  others: number;
}

/** What is still to do, or undefined where the test's length is not known. A skipped item is not: many stay blank. */
export function itemsAhead(work: Work, progress: readonly ItemProgress[], norms: Norms): ItemsAhead | undefined {
  const seen = new Set(progress.map(({ item }) => item));
  const isFixed = !work.adaptive && norms.length !== undefined && norms.length >= norms.items.length;
  const form = work.form ?? (isFixed ? norms.items.map(({ id }) => id) : undefined);
  const length = form ? 0 : lengthOf(work, norms);
  if (length === undefined) return undefined;
  const unseen = (form ?? []).filter((item) => !seen.has(item));
  const others = Math.max(0, length - seen.size);
  const begun = ["open", "read"].flatMap((wanted) => progress.filter(({ state }) => state === wanted));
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
