/** When each flag is raised. docs/pacing.md gives the same rules in words. */
import { max, median, quantile } from "d3-array";
import { clamp } from "../maths.ts";
import type { FlagBasis } from "../messages/flags.ts";
import type { Norms, TimeNorm } from "../pace/norms.ts";
import { chanceOfRunningOut, type TimeCalibration, type TimeNeeded, timeNeeded } from "../pace/out-of-time.ts";
import { countAhead, GUESS_SECONDS, GUESS_SHARE, type ItemProgress, type ItemsAhead } from "../pace/progress.ts";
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
/** `secondsUnseen` is for logs that show only answers, where a silence is the work itself. */
const IDLE = { leastSeconds: 180, secondsUnknown: 300, secondsAtFirst: 600, secondsUnseen: 1800, ownPauses: 3 };
/** Over 10 seconds is seldom a guess (Wise and Ma 2012), unless the item is known to be long. */
const RUSHING = { share: 0.2, z: 2.5, mostUnknown: 10 };
const PATTERN = { fewest: 3, share: 0.2, recent: 6 };
const SHORT_OF_TIME = { chance: 0.7, fewestItems: 3 };

/** The seconds of silence after which the student is idle. */
export function idleAfter({ work, progress, ahead, norms }: Situation): number {
  const { current, timeAllowance } = work;
  const ownPause = quantile(
    progress,
    0.75,
    ({ state, longestPause }) => (state === "done" && longestPause) || undefined,
  );
  const atFirst = ownPause === undefined ? IDLE.secondsAtFirst : IDLE.secondsUnknown;
  const withNoNorm = Math.max(
    timeAllowance * (!progress.some(({ opened }) => opened) ? IDLE.secondsUnseen : atFirst),
    IDLE.ownPauses * (ownPause ?? 0),
  );
  const rarePause = ({ time }: { time?: TimeNorm }): number => {
    const { pause, pauseSd } = timeNormOr(time, norms);
    const rare = timeAllowance * Math.max(IDLE.leastSeconds, Math.exp(pause + RARE_Z * pauseSd));
    return time ? rare : Math.max(withNoNorm, norms.anyItem ? rare : 0);
  };
  // Where the log does not say which item is on screen, it may be any that is ahead.
  const candidates = current?.opened ? progress.filter(({ item }) => item === current.item) : (ahead?.known ?? []);
  return Math.ceil(max<{ time?: TimeNorm }, number>(candidates, rarePause) ?? rarePause({}));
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
  const unknown = current.opened ? STUCK.secondsUnknown : IDLE.secondsUnseen;
  const threshold = timeAllowance * Math.max(time ? STUCK.leastSeconds : unknown, rare);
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
  const ownUsual = answered.every(({ time }) => time) ? 0 : (quantile(answered, 0.75, ({ seconds }) => seconds) ?? 0);
  const unknown = Math.min(
    clamp(GUESS_SHARE * ownUsual, GUESS_SECONDS, RUSHING.mostUnknown),
    RUSHING.share * Math.exp(timeNormOr(undefined, norms).intensity),
  );
  const isQuick = ({ seconds, time }: ItemProgress): boolean => {
    if (!time) return seconds < unknown;
    if (seconds >= Math.exp(time.intensity) * RUSHING.share) return false;
    const rare = Math.exp(-RUSHING.z * Math.sqrt(time.noiseVariance + norms.speedVariance));
    return seconds < Math.exp(time.intensity) * rare;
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
    ({ state, showsWork, worked }) => showsWork && state !== "open" && (state !== "read" || (hasStopped && !worked)),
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
