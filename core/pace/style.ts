/**
 * A student's working style. Each habit is counted against what other students did on the same items, so the items served
 * say nothing: a form full of calculator questions does not make a user of tools.
 */
import { clamp, Z_90 } from "../maths.ts";
import { type StyleLevel, styleLabel } from "../messages/flags.ts";
import { SHOWS_HABIT } from "./fit-norms.ts";
import { HABITS, type Habit, type Norms } from "./norms.ts";
import type { ItemProgress } from "./progress.ts";
import type { Speed } from "./speed.ts";

interface HabitEstimate {
  level: StyleLevel;
  /** On how many items the student showed the habit, on how many others would have, and out of how many. */
  items: number;
  usualItems: number;
  of: number;
}

export interface Style extends Partial<Record<Habit, HabitEstimate>> {
  /** What stands out, in neutral words. */
  label: string;
  /** `more` is faster. Absent where the logs have no times, as is any habit that training's logs never show. */
  pace?: { level: StyleLevel };
}

/** To stand out, a count is beyond chance, and differs by this many items and this share of them. */
const NOTABLE = { items: 1.5, share: 0.1 };
/** A speed stands out at this many SDs between students, and at least this in ln time. */
const NOTABLE_SPEED = { sds: 0.75, least: 0.1 };

const levelOf = (difference: number, ...margins: number[]): StyleLevel =>
  Math.abs(difference) < Math.max(...margins) ? "usual" : difference > 0 ? "more" : "less";

/** `isOver` says that the student has reached the end. Second looks come late, so until then few are no sign. */
export function styleOf(
  progress: readonly ItemProgress[],
  speed: Speed,
  timeAllowance: number,
  norms: Norms,
  isOver: boolean,
): Style {
  const style: Style = { label: "" };
  if (speed.items > 0 && norms.anyItem) {
    const notable = Math.max(NOTABLE_SPEED.least, NOTABLE_SPEED.sds * Math.sqrt(norms.speedVariance));
    // Using extra time is not slow, and leaving it unused is not fast.
    const beyond = speed.mean - clamp(speed.mean, 0, Math.max(0, Math.log(timeAllowance)));
    style.pace = { level: levelOf(beyond, notable, Z_90 * Math.sqrt(speed.variance)) };
  }
  for (const habit of HABITS) {
    const own = habitOf(habit, progress);
    if (habit === "revisiting" && own?.level === "less" && !isOver) own.level = "usual";
    if (own) style[habit] = own;
  }
  const { pace, revisiting, tools, skipping } = style;
  style.label = styleLabel({
    pace: pace?.level,
    revisiting: revisiting?.level,
    tools: tools?.level,
    skipping: skipping?.level,
  });
  return style;
}

function habitOf(habit: Habit, progress: readonly ItemProgress[]): HabitEstimate | undefined {
  const shows = SHOWS_HABIT[habit];
  let of = 0;
  let items = 0;
  let usualItems = 0;
  let variance = 0;
  for (const own of progress) {
    const shown = shows(own);
    const rate = own.rates?.[habit];
    if (shown === undefined || !rate) continue;
    of++;
    if (shown) items++;
    usualItems += rate;
    variance += rate * (1 - rate);
  }
  if (of === 0) return undefined;
  const level = levelOf(items - usualItems, Z_90 * Math.sqrt(variance), NOTABLE.items, NOTABLE.share * of);
  return { level, items, usualItems, of };
}
