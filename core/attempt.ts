import type { AdaptiveRules } from "./adaptive/rules.ts";
import { InputError } from "./errors.ts";

/** One thing that a student did on one item. */
export interface ActionEvent {
  item: string;
  /** A short label such as `choose:B`. Its parts, split at `_`, `:`, `/` and spaces, share what a model learns. */
  action: string;
  /** Seconds from any origin: only differences within an attempt count. Absent where the log has no times. */
  time?: number;
  /** The platform's name for the kind of item, such as `MCSS`. Pacing compares time across items of one type. */
  itemType?: string;
  /** The separately timed part of the test that it happened in. */
  block?: string;
}

/** One student's sitting of one test, finished or not. */
export interface Attempt {
  student: string;
  /** Tells a student's retakes apart. */
  attempt?: string;
  test?: string;
  /** In the order that they happened. */
  events: ActionEvent[];
  /** When the test's clock started, where that is before the first event. Minutes count from here. */
  startTime?: number;
  /** Marks by item. An item that was not given, not reached or not yet marked has no entry. */
  marks?: Record<string, number>;
  /** The option chosen on each multiple-choice item, where it is known apart from the log: `{ Q1: "B" }`. */
  choices?: Record<string, string>;
  /** The user's own numeric features. An unknown value has no entry. */
  covariates?: Record<string, number>;
  /** The student's time allowance over the standard one: 1.25 for 25% extra time. */
  timeAllowance?: number;
  /** The standard time allowed for the test, in minutes, before `timeAllowance`. */
  timeLimit?: number;
  /** The items that it was given: its form, or an adaptive test's pool. Its estimate and `next` concern only those. */
  items?: string[];
  /** The version of each item that the student saw, where that may not be the bank's current one. */
  versions?: Record<string, string>;
  /** Present where the items are chosen one at a time, by `next`. */
  adaptive?: AdaptiveRules;
  /** True once the student has handed the test in. */
  finished?: boolean;
}

/** An attempt with what is known of how it turned out, for training and evaluation. Its `marks` are targets too. */
export interface LabelledAttempt extends Attempt {
  /** An outside measure of ability, on the user's own scale. */
  ability?: number;
  /** An outside measure that ability is judged against. It is never trained on. */
  criterion?: number;
  /** Whether the student went on to use their time well. */
  efficient?: boolean;
  /** Why not, where `efficient` is false and the cause is known. */
  inefficiency?: "tooFast" | "tooSlow";
  /** A group to report figures and item bias by. Never a feature. */
  group?: string;
  /** The student's cross-validation fold, where the user has fixed one. */
  fold?: string;
}

/** As much of an attempt as the models of marks read. */
export type MarkedAttempt = Pick<Attempt, "student" | "marks">;

export const hasMarks = ({ marks }: Pick<Attempt, "marks">): boolean => Object.keys(marks ?? {}).length > 0;

export const hasLog = ({ events }: Attempt): boolean => events.length > 0;

/** A student with retakes counts once. */
export const studentCount = (attempts: readonly Attempt[]): number =>
  new Set(attempts.map(({ student }) => student)).size;

export const MAX_EVENTS_PER_ATTEMPT = 1_000_000;

/** To the millisecond, so that a difference of epoch times equals the same difference of times counted from 0. */
export const secondsBetween = (from: number, to: number): number => Math.round((to - from) * 1000) / 1000;

/** What was known `minutes` into an attempt. Marks carry no time and may rest on later work, so none is kept. */
export function firstMinutes<T extends Attempt>(attempt: T, minutes: number): T {
  const { events, student } = attempt;
  const start = attempt.startTime ?? events.find(({ time }) => time !== undefined)?.time;
  if (start === undefined && events.length > 0) {
    throw new InputError(`The log of student ${student} has no times, so it cannot be cut at ${minutes} minutes.`);
  }
  const end = events.findIndex(({ time }) => time !== undefined && secondsBetween(start ?? 0, time) > 60 * minutes);
  // Events without a time just before the cut may have happened after it.
  const kept = end < 0 ? events : events.slice(0, end);
  return {
    ...attempt,
    events: kept.slice(0, kept.findLastIndex(({ time }) => time !== undefined) + 1),
    marks: undefined,
    choices: undefined,
    finished: undefined,
  };
}
