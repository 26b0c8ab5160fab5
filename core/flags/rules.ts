/** When each flag is raised. docs/pacing.md gives the same rules in words. */
import { max, median } from "d3-array";
import type { FlagBasis } from "../messages/flags.ts";
import type { Norms, TimeNorm } from "../pace/norms.ts";
import { chanceOfRunningOut, type TimeCalibration, type TimeNeeded, timeNeeded } from "../pace/out-of-time.ts";
import { countAhead, type ItemProgress, type ItemsAhead } from "../pace/progress.ts";
import { type Speed, timeNormOr } from "../pace/speed.ts";
import type { Work } from "../pace/work.ts";
import type { ScheduledFlag } from "./flag.ts";

/** One student, and what they are compared with. */
export interface Situation {
  work: Work;
  progress: ItemProgress[];
  ahead: ItemsAhead | undefined;
  speed: Speed;
  norms: Norms;
  calibration: TimeCalibration;
  /** Where an item's times come from or, with no item, most items'. */
  basisOf(item?: string): FlagBasis;
}

/** In SDs of ln time. About one time in 700 is longer. */
const RARE_Z = 3;
const STUCK = { leastSeconds: 120, leastRatio: 3, secondsUnknown: 600 };
const IDLE = { leastSeconds: 180, secondsUnknown: 300, secondsAtFirst: 600, ownPauses: 5 };
/** With no norms, under 3 seconds is the usual fixed threshold of a rapid guess. */
const RUSHING = { share: 0.2, z: 2.5, secondsUnknown: 3 };
const PATTERN = { fewest: 3, share: 0.2, recent: 6 };
const SHORT_OF_TIME = { chance: 0.7, fewestItems: 3 };

/** The seconds of silence after which the student is idle. */
export function idleAfter({ work, progress, ahead, norms }: Situation): number {
  const rarePause = (time: TimeNorm | undefined): number => {
    const { pause, pauseSd } = timeNormOr(time, norms);
    return Math.exp(pause + RARE_Z * pauseSd);
  };
  const current = work.current?.opened ? progress.find(({ item }) => item === work.current?.item) : undefined;
  if (!norms.anyItem) {
    const own = median(progress, ({ state, longestPause }) => (state === "done" && longestPause) || undefined);
    const least = work.timeAllowance * (own === undefined ? IDLE.secondsAtFirst : IDLE.secondsUnknown);
    return Math.ceil(Math.max(least, IDLE.ownPauses * (own ?? 0)));
  }
  // Where the log does not say which item is on screen, it may be any that is ahead.
  const candidates: { time?: TimeNorm }[] = current ? [current] : (ahead?.known ?? []);
  const longest = max(candidates, ({ time }) => rarePause(time)) ?? rarePause(undefined);
  return Math.ceil(work.timeAllowance * Math.max(IDLE.leastSeconds, longest));
}

export function idle(situation: Situation): ScheduledFlag {
  const after = idleAfter(situation);
  const item = situation.work.current?.item;
  return { code: "idle", values: { seconds: after, item, basis: situation.basisOf(item) }, after };
}

/** One visit is far longer than the item's usual time, even for a student as slow as this one. */
export function stuck({ work, progress, speed, norms, basisOf }: Situation): ScheduledFlag | undefined {
  const { current, timeAllowance } = work;
  if (!current) return undefined;
  const time = progress.find(({ item }) => item === current.item)?.time;
  const { intensity, noiseVariance } = timeNormOr(time, norms);
  const known = norms.anyItem !== undefined;
  const expected = Math.exp(intensity - (known ? Math.min(0, speed.mean) : speed.mean));
  const spread = Math.sqrt(noiseVariance + (known ? speed.variance : 0));
  const rare = expected * Math.max(STUCK.leastRatio, Math.exp(RARE_Z * spread));
  const threshold = timeAllowance * Math.max(known ? STUCK.leastSeconds : STUCK.secondsUnknown, rare);
  const after = Math.ceil(Math.max(0, threshold - current.seconds));
  // With no event that opens visits, silence may be work on the next item.
  if (after > 0 && !current.opened) return undefined;
  const values = {
    item: current.item,
    seconds: Math.round(current.seconds + after),
    usualSeconds: time && Math.round(Math.exp(time.intensity)),
    basis: time ? basisOf(current.item) : ("default" as const),
  };
  return { code: "stuck", values, after };
}

/** From the first moment before `until` at which running out is likely. */
export function shortOfTime(situation: Situation, until: number): ScheduledFlag | undefined {
  const { work, ahead, speed, norms, calibration, basisOf } = situation;
  if (!ahead || work.secondsAllowed === undefined || speed.items < SHORT_OF_TIME.fewestItems) return undefined;
  const left = work.secondsAllowed - (work.elapsed ?? 0);
  const neededAt = (quiet: number): TimeNeeded => timeNeeded(ahead, speed, work.timeAllowance, norms, quiet);
  const isLikely = (quiet: number): boolean =>
    chanceOfRunningOut(neededAt(quiet), left - quiet, calibration) >= SHORT_OF_TIME.chance;
  if (!isLikely(until)) return undefined;
  let after = 0;
  for (let latest = isLikely(0) ? 0 : until; after < latest; ) {
    const middle = Math.floor((after + latest) / 2);
    if (isLikely(middle)) latest = middle;
    else after = middle + 1;
  }
  const values = {
    itemsLeft: countAhead(ahead),
    secondsNeeded: Math.round(Math.exp(neededAt(after).logSeconds)),
    secondsLeft: Math.round(left - after),
    basis: basisOf(),
  };
  return { code: "short-of-time", values, after };
}

/** Extra time is left out of this: a student who has it need not use it. */
export function rushing({ progress, norms, basisOf }: Situation): ScheduledFlag | undefined {
  // No time at all is a coarse clock, and not a quick student.
  const answered = progress.filter((own) => own.state === "done" && own.answered && own.seconds > 0);
  const isQuick = ({ seconds, time }: ItemProgress): boolean => {
    if (!time)
      return seconds < Math.min(RUSHING.secondsUnknown, RUSHING.share * Math.exp(timeNormOr(time, norms).intensity));
    const rare = Math.exp(-RUSHING.z * Math.sqrt(time.noiseVariance + norms.speedVariance));
    return seconds < Math.exp(time.intensity) * Math.min(RUSHING.share, rare);
  };
  const quick = pattern(answered, isQuick);
  if (!quick) return undefined;
  const usual = quick.every(({ time }) => time) ? median(quick, ({ time }) => time?.intensity) : undefined;
  const values = {
    items: quick.map(({ item }) => item),
    of: answered.length,
    seconds: Math.round(median(quick, ({ seconds }) => seconds) as number),
    usualSeconds: usual === undefined ? undefined : Math.round(Math.exp(usual)),
    basis: usual === undefined ? ("default" as const) : basisOf(quick[0].item),
  };
  return { code: "rushing", values, after: 0 };
}

/** `hasStopped` counts the items that the student seemed only to be reading ahead in, too. */
export function skipping({ progress }: Situation, hasStopped: boolean): ScheduledFlag | undefined {
  const left = progress.filter(
    ({ state, showsWork }) => showsWork && state !== "open" && (hasStopped || state !== "read"),
  );
  const blank = pattern(left, ({ state }) => state !== "done");
  return blank && { code: "skipping", values: { items: blank.map(({ item }) => item), of: left.length }, after: 0 };
}

/** Those that fit, where they are a fair share of all, or bunched among the latest. One or two are no pattern. */
function pattern(all: readonly ItemProgress[], fits: (own: ItemProgress) => boolean): ItemProgress[] | undefined {
  const found = all.filter(fits);
  const isCommon = found.length >= Math.max(PATTERN.fewest, PATTERN.share * all.length);
  return isCommon || all.slice(-PATTERN.recent).filter(fits).length >= PATTERN.fewest ? found : undefined;
}
