/** A flag is a reason for a teacher to look, with its evidence. This file is all that a page needs to show them. */
import type { MessageOf } from "../messages/catalogue.ts";
import { FLAG_MESSAGES } from "../messages/flags.ts";

/** A message: `code` says which flag it is, and `values` is its evidence. */
type FlagEvidence = MessageOf<typeof FLAG_MESSAGES>;

export type Flag = FlagEvidence & {
  /** The evidence in plain words. */
  text: string;
};

/**
 * A flag that holds from `after` seconds past the attempt's last event, up to `until`, if no other event comes. Its
 * values are as at `after`. So a schedule changes only when a log does, and can be cached while the clock runs.
 */
export type ScheduledFlag = FlagEvidence & { after: number; until?: number };

/**
 * The flags that hold at a moment, most pressing first, with their evidence brought up to that moment.
 *
 * @param quietSeconds The time since the attempt's last event.
 * @example
 * const flags = flagsAt(schedule, (Date.now() - lastEventAt) / 1000);
 */
export function flagsAt(schedule: readonly ScheduledFlag[], quietSeconds: number): Flag[] {
  const quiet = Math.max(0, quietSeconds);
  return schedule.flatMap(({ after, until = Number.POSITIVE_INFINITY, ...evidence }) => {
    if (quiet < after || quiet >= until) return [];
    const now = movedOn(evidence, Math.floor(quiet - after));
    return { ...now, text: FLAG_MESSAGES[now.code](now.values as never) };
  });
}

function movedOn(flag: FlagEvidence, seconds: number): FlagEvidence {
  switch (flag.code) {
    case "idle":
      return { ...flag, values: { ...flag.values, seconds: flag.values.seconds + seconds } };
    case "stuck":
      return { ...flag, values: { ...flag.values, seconds: flag.values.seconds + seconds } };
    case "short-of-time":
      return { ...flag, values: { ...flag.values, secondsLeft: Math.max(0, flag.values.secondsLeft - seconds) } };
    default:
      return flag;
  }
}
