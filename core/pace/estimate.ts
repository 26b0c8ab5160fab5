/** The parts of an estimate that come from the pace model. */
import { type Attempt, firstMinutes } from "../attempt.ts";
import type { MayBeThin } from "../estimate.ts";
import { type Flag, flagsAt } from "../flags/flag.ts";
import type { Situation } from "../flags/rules.ts";
import { scheduleOf, situationOf } from "../flags/schedule.ts";
import type { Message } from "../messages/index.ts";
import { markThin } from "../thin.ts";
import { earlierProgress, efficiencyChances, efficiencyFeatures } from "./efficiency.ts";
import type { EfficiencyModel, PaceModel, PacingSource } from "./model.ts";
import { chanceOfRunningOut, timeNeeded } from "./out-of-time.ts";
import { countAhead } from "./progress.ts";
import { type Style, styleOf } from "./style.ts";
import { summariseWork } from "./work.ts";

export interface SpeedEstimate extends MayBeThin {
  /** ln(the usual time / this student's), over their time allowance. 0 is usual, and 0.2 is 22% quicker. */
  estimate: number;
  se: number;
}

export interface OutOfTimeEstimate extends MayBeThin {
  /** The chance that time runs out before the last item is done. */
  probability: number;
  itemsLeft: number;
  /** The median time that those would take at the student's speed. */
  secondsNeeded: number;
  secondsLeft: number;
}

export interface StyleEstimate extends Style, MayBeThin {}

interface DerivedPacing extends MayBeThin {
  pEfficient: number;
  pTooFast: number;
  pTooSlow: number;
  derivedFrom: PacingSource;
}

export interface PaceParts {
  pacing?: DerivedPacing;
  speed?: SpeedEstimate;
  outOfTime?: OutOfTimeEstimate;
  style?: StyleEstimate;
  flags?: Flag[];
}

interface PaceOptions {
  /** The moment of the estimate, after which nothing is read. Otherwise it is as at the last event. */
  minutes?: number;
  /** Why the log as a whole is in doubt, if it is. */
  doubt?: Message;
}

const FEWEST_ITEMS = 3;
/** Below this, the norms are too loose to compare one student with. */
const FEWEST_STUDENTS = 20;

/** A part that cannot be given has no key, so the result can be assigned over an estimate. */
export function paceParts(model: PaceModel, whole: Attempt, { minutes, doubt }: PaceOptions = {}): PaceParts {
  const cut = minutes === undefined ? whole : firstMinutes(whole, minutes);
  // A test that was handed in before that moment has not gone quiet.
  const attempt =
    cut !== whole && cut.events.length === whole.events.length ? { ...cut, finished: whole.finished } : cut;
  if (attempt.events.length === 0) return {};
  const situation = situationOf(summariseWork(attempt, model), model, model);
  const { work, progress, speed, ahead } = situation;
  const quiet = minutes === undefined ? 0 : Math.max(0, 60 * minutes - (work.elapsed ?? 0));
  const thinOn = (items: number): Message | undefined => {
    if (model.students < FEWEST_STUDENTS) return { code: "few-logs-in-training", values: { students: model.students } };
    const isFew = items < Math.min(FEWEST_ITEMS, model.length ?? FEWEST_ITEMS);
    return doubt ?? (isFew ? { code: "few-items-finished", values: {} } : undefined);
  };
  const parts: PaceParts = {};
  if (model.anyItem && work.elapsed !== undefined) {
    if (model.efficiency) parts.pacing = derivedPacing(model, model.efficiency, attempt, thinOn);
    const own: SpeedEstimate = { estimate: speed.mean, se: Math.sqrt(speed.variance) };
    parts.speed = markThin(own, thinOn(speed.items));
    const outOfTime = outOfTimeOf(situation, quiet);
    if (outOfTime) parts.outOfTime = markThin(outOfTime, thinOn(speed.items));
  }
  const isOver = work.finished || (ahead !== undefined && countAhead(ahead) === 0);
  const style: StyleEstimate = styleOf(progress, speed, work.timeAllowance, model, isOver);
  const left = progress.filter(({ state }) => state === "done" || state === "skipped").length;
  parts.style = markThin(style, thinOn(left));
  const flags = flagsAt(scheduleOf(situation), quiet);
  if (flags.length > 0) parts.flags = flags;
  return parts;
}

function derivedPacing(
  model: PaceModel,
  { split, weights }: EfficiencyModel,
  attempt: Attempt,
  thinOn: (items: number) => Message | undefined,
): DerivedPacing {
  const progress = earlierProgress(attempt, split, model);
  const features = efficiencyFeatures(progress, attempt.timeAllowance ?? 1, model);
  const [pEfficient, pTooFast, pTooSlow] = efficiencyChances(weights, features);
  const pacing: DerivedPacing = { pEfficient, pTooFast, pTooSlow, derivedFrom: split.source };
  return markThin(pacing, thinOn(progress.filter(({ state }) => state === "done").length));
}

function outOfTimeOf(situation: Situation, quiet: number): OutOfTimeEstimate | undefined {
  const { work, ahead, speed, norms, calibration } = situation;
  if (!ahead || work.secondsAllowed === undefined || work.finished) return undefined;
  const secondsLeft = Math.max(0, work.secondsAllowed - (work.elapsed ?? 0) - quiet);
  const itemsLeft = countAhead(ahead);
  if (itemsLeft === 0) return { probability: 0, itemsLeft, secondsNeeded: 0, secondsLeft };
  const needed = timeNeeded(ahead, speed, work.timeAllowance, norms, quiet);
  const probability = chanceOfRunningOut(needed, secondsLeft, calibration);
  return { probability, itemsLeft, secondsNeeded: Math.exp(needed.logSeconds), secondsLeft };
}
