/** Holds a model against new attempts, and names each item that is no longer what it learnt. docs/checking.md has the method. */
import { max, rollup } from "d3-array";
import { type Attempt, studentCount } from "../attempt.ts";
import type { BankItem } from "../bank/item.ts";
import type { Manifest } from "../bundle.ts";
import { itemStanding } from "../item-standing.ts";
import { maxMark } from "../marks/model.ts";
import { type Message, wordMessage } from "../messages/index.ts";
import type { Scorer } from "../scorer.ts";
import { actionsTest, unknownActions } from "./actions.ts";
import { purify, type WindowedItem } from "./anchors.ts";
import { type DifficultyShift, difficultyTest } from "./difficulty.ts";
import { keyChange, optionsChange } from "./key.ts";
import { type CheckedItem, gatherResponses } from "./responses.ts";
import { type ChangedItem, isStatedEdit, type ModelCheck } from "./result.ts";
import { type TimeShift, timeTest } from "./times.ts";
import { FEWEST_STUDENTS, type Window, windowsOf } from "./windows.ts";

export interface CheckOptions {
  /** The bank as it is now. An item whose version, key or maximum is not the model's is named for that alone. */
  bank?: readonly BankItem[];
  /** Items that an earlier check named. They stay named, and no other item is judged against them. */
  changed?: readonly ChangedItem[];
  /**
   * For a check that is repeated as attempts arrive: 1 the first time, then 2, and so on. Look k has 1 / (k · (k + 1)) of
   * the false-alarm rate, so all looks together have no more than a single check.
   */
  look?: number;
}

/** The chance that an unchanged sitting has any item named. */
const FALSE_ALARM_RATE = 0.05;
/** Each item's part of it is shared by difficulty and slope. The other tests' least effects keep them far from their limits. */
const TESTS = 2;
/** Takes a two-sided critical z of about 3.2 to the one-sided. */
const ONE_SIDED = 0.22;
/** The least changes that matter: in logits and as a share of the marks, in ln seconds, and as a share of the slope. */
const LEAST = { logits: 0.5, marks: 0.04, time: Math.log(1.35), slope: 0.7 };
/** An adaptive test chooses by marks that the check has not seen, which flattens every slope. So it must be reversed. */
const LEAST_IMPLIED_SLOPE = 1.6;
/** Marks and times that move together need each be only this large, and this many standard errors. */
const LEAST_OF_LEAK = { logits: 0.3, time: Math.log(1.15), z: 1.5 };
/** One mark above the maximum is a slip, which the scorer refuses. So many, and such a share, are a new mark scheme. */
const LEAST_ABOVE_MAXIMUM = { students: 3, share: 0.05 };

/**
 * Names each item whose key, difficulty, times or actions have changed since training, and says why. A cohort that is
 * stronger or slower as a whole changes nothing. An unchanged sitting has some item named under 5% of the time.
 *
 * @param attempts Oldest first, so that a change that began part-way through is found. Marks, logs or both. One that the
 * scorer would refuse is left out, as is work on another version of an item than the model's.
 * @returns Every item that was worked on or has changed, in the model's order. It says nothing of any one student.
 * @example
 * const check = await checkModel(scorer, attempts);
 * const estimates = await scorer.score(attempts, { changed: changedItems(check) });
 */
export async function checkModel(
  scorer: Scorer,
  attempts: readonly Attempt[],
  { bank, changed = [], look }: CheckOptions = {},
): Promise<ModelCheck> {
  const { id: model, manifest } = scorer.bundle;
  const standing = itemStanding(manifest, { bank });
  const all = await gatherResponses(scorer, attempts, standing);
  const earlier = new Map(changed.map(({ id, messages }) => [id, messages]));
  const known = new Map(
    all.map((item) => {
      const stated = standing.changeIn(item.id, {}) ?? item.latestEdit;
      return [item.id, earlier.get(item.id) ?? (stated ? [stated] : newMaximum(item, standing.bank.get(item.id)))];
    }),
  );
  // Work on the version that the model learnt is still scored after an edit, so it is still checked.
  const open = all.filter(
    ({ id, responses }) => responses.length > 0 && !earlier.has(id) && known.get(id)?.every(isStatedEdit),
  );
  const tested = open.filter(({ responses }) => responses.length >= FEWEST_STUDENTS).length;
  const rate = FALSE_ALARM_RATE / (TESTS * tested) / (look ? look * (look + 1) : 1);
  const found = findChanges(
    manifest,
    open.map((item) => ({ ...item, windows: windowsOf(item.responses, rate) })),
  );
  const items = all.flatMap(({ id, responses }) => {
    const messages = [...(known.get(id) ?? []), ...(found.get(id) ?? [])];
    if (responses.length === 0 && messages.length === 0) return [];
    const reasons = messages.map((message) => wordMessage(message));
    return { id, changed: messages.length > 0, reasons, messages, students: responses.length };
  });
  return { model, students: studentCount(attempts), items };
}

function newMaximum({ irt, responses }: CheckedItem, now: BankItem | undefined): Message[] {
  if (!irt) return [];
  const above = responses.filter(({ mark = 0 }) => mark > maxMark(irt));
  const { students, share } = LEAST_ABOVE_MAXIMUM;
  const isOftenAbove =
    above.length >= Math.max(students, share * responses.length) &&
    (!irt.maxInferred || irt.students >= responses.length);
  const highest =
    (irt.maxInferred ? undefined : now?.max) ?? (isOftenAbove ? max(above, ({ mark }) => mark) : undefined);
  if (highest === undefined || highest === maxMark(irt)) return [];
  return [{ code: "check-new-maximum", values: { was: maxMark(irt), now: highest } }];
}

/** Keys and actions are judged first, as they need no other item. Those that pass are the anchors for marks and times. */
function findChanges({ marks, logs }: Manifest, items: readonly WindowedItem[]): Map<string, Message[]> {
  const isEverywhere = platformWideActions(items);
  const inLogs = new Map(
    items.map((item) => {
      const key = firstIn(item, (window) => keyChange(item, window));
      const actions = logs && firstIn(item, actionsTest(item, logs.layout, isEverywhere));
      // A log that has lost its answers misleads the model too, with no change of key.
      const reasons = [actions && key?.code !== "check-key-moved" ? undefined : key, actions];
      return [item, reasons.filter((message) => message !== undefined)];
    }),
  );
  const unchanged = items.filter((item) => inLogs.get(item)?.length === 0);
  const difficultyOf = purify(unchanged, difficultyTest(items, marks?.ability ?? { mean: 0, sd: 1 }), 1);
  const abilities = new Map<CheckedItem, number | undefined>(
    items.map((item) => [item, item.windows[0] && difficultyOf(item, item.windows[0])?.ability]),
  );
  // With no marks, the cohort may be as much as this much stronger.
  const abilityOf = (item: CheckedItem): number => abilities.get(item) ?? 0.7;
  const timeOf = purify(unchanged, timeTest(items, abilityOf), -1);
  const reasonsFor = (item: WindowedItem): Message[] => {
    const own = inLogs.get(item) as Message[];
    if (own.some(({ code }) => code === "check-key-moved" || code === "check-actions-renamed")) return own;
    const shifts = firstIn(item, (window) => {
      const messages = shiftMessages(window, difficultyOf(item, window), timeOf(item, window));
      return messages.length > 0 ? messages : undefined;
    });
    // Those who know the answer do without tools, and earn marks with logs that never used to. The leak is the cause.
    if (shifts?.[0].code === "check-leaked") return shifts;
    const options = firstIn(item, (window) => optionsChange(item, window, abilities.get(item) ?? 0));
    return [...own, ...(shifts ?? []), ...(options ? [options] : [])];
  };
  return new Map(items.map((item) => [item.id, reasonsFor(item)]));
}

/** The finding on the most students. */
function firstIn<T>({ windows }: WindowedItem, find: (window: Window) => T | undefined): T | undefined {
  return windows
    .values()
    .map(find)
    .find((finding) => finding !== undefined);
}

function shiftMessages({ critical, among }: Window, marks?: DifficultyShift, time?: TimeShift): Message[] {
  const messages: Message[] = [];
  const ratio = Math.exp(time?.size ?? 0);
  if (marks) {
    const { z, size, observed, expected } = marks;
    const values = { ...among(marks.students), observed, expected };
    const isQuicker = time && -time.z >= LEAST_OF_LEAK.z && -time.size >= LEAST_OF_LEAK.time;
    // Stouffer's sum: a leak to part of the cohort may move neither marks nor times enough alone.
    if (isQuicker && z >= LEAST_OF_LEAK.z && size >= LEAST_OF_LEAK.logits && (z - time.z) / Math.SQRT2 >= critical)
      return [{ code: "check-leaked", values: { ...values, ratio } }];
    if (Math.abs(z) >= critical && Math.abs(size) >= LEAST.logits && Math.abs(observed - expected) >= LEAST.marks) {
      messages.push({
        code: z > 0 ? "check-easier" : marks.isImplied ? "check-answers-moved" : "check-harder",
        values,
      });
    } else {
      const slope = marks.slope();
      // Under a wrong key an item is both harder and flatter, and the two together may show what neither does.
      const joint = Math.max(-slope.z, (-slope.z - z) / Math.SQRT2);
      if (joint >= critical - ONE_SIDED && -slope.size >= (marks.isImplied ? LEAST_IMPLIED_SLOPE : LEAST.slope))
        messages.push({ code: "check-unrelated", values: among(marks.students) });
    }
  }
  if (time && Math.abs(time.z) >= critical && Math.abs(time.size) >= LEAST.time)
    messages.push({ code: "check-times", values: { ...among(time.students), ratio } });
  return messages;
}

function platformWideActions(items: readonly CheckedItem[]): (action: string) => boolean {
  const byItem = items.filter(({ logged }) => logged).map(unknownActions);
  const counts = rollup(
    byItem.flat(),
    ({ length }) => length,
    (action) => action,
  );
  return (action) => (counts.get(action) ?? 0) >= Math.max(2, byItem.length / 2);
}
