/** Works out a class's flags. Nothing here reads the clock: `flagsAt` takes the time. */
import { fitNorms } from "../pace/fit-norms.ts";
import type { PaceModel } from "../pace/model.ts";
import { NO_NORMS, type Norms, normOf } from "../pace/norms.ts";
import { AT_OWN_PACE } from "../pace/out-of-time.ts";
import { countAhead, itemsAhead, progressOn } from "../pace/progress.ts";
import { speedOf } from "../pace/speed.ts";
import type { Work } from "../pace/work.ts";
import type { ScheduledFlag } from "./flag.ts";
import { idle, rushing, type Situation, shortOfTime, skipping, stuck } from "./rules.ts";

/**
 * Each student's flags, and those that will come if their log stays as it is. Students are compared with the model on the
 * items that it knows, with each other on the rest, and with fixed thresholds until five have done an item.
 *
 * @param works From `summariseWork`: a class, or one student.
 * @param model The `pace` of the bundle's manifest, where the test has a model.
 * @returns A schedule for each student, in order, for `flagsAt`.
 * @example
 * const schedules = scheduleFlags(attempts.map((attempt) => summariseWork(attempt)));
 * const flags = flagsAt(schedules[0], secondsSinceLastEvent);
 */
export function scheduleFlags(works: readonly Work[], model?: PaceModel): ScheduledFlag[][] {
  const norms = withClassmates(works, model);
  return works.map((work) => scheduleOf(situationOf(work, norms, model)));
}

function withClassmates(works: readonly Work[], model: PaceModel | undefined): Norms {
  const known = model ?? NO_NORMS;
  if (works.every(({ items }) => items.every(({ item }) => normOf(known, item)))) return known;
  const classmates = fitNorms(works);
  return {
    ...(known.anyItem ? known : classmates),
    items: [...known.items, ...classmates.items.filter(({ id }) => !normOf(known, id))],
    length: known.length,
  };
}

export function situationOf(work: Work, norms: Norms, model: PaceModel | undefined): Situation {
  const progress = progressOn(work, norms);
  return {
    work,
    progress,
    ahead: itemsAhead(work, progress, norms),
    speed: speedOf(progress, work.timeAllowance, norms),
    norms,
    calibration: model?.outOfTime ?? AT_OWN_PACE,
    basisOf(item) {
      if (!norms.anyItem) return "default";
      const fromClass = item !== undefined && normOf(norms, item)?.time && !normOf(model ?? NO_NORMS, item);
      return model?.anyItem && !fromClass ? "model" : "classmates";
    },
  };
}

export function scheduleOf(situation: Situation): ScheduledFlag[] {
  const { work, ahead } = situation;
  const timeLeft = Math.floor((work.secondsAllowed ?? Number.POSITIVE_INFINITY) - (work.elapsed ?? 0));
  const isOver = work.finished || timeLeft <= 0 || (ahead !== undefined && countAhead(ahead) === 0);
  const goesIdle = isOver ? undefined : idle(situation);
  const stops = goesIdle ? Math.min(timeLeft, goesIdle.after) : 0;
  const live = isOver
    ? []
    : [
        during(goesIdle, 0, timeLeft),
        work.elapsed === undefined ? undefined : during(stuck(situation), 0, stops),
        during(shortOfTime(situation, stops), 0, stops),
      ];
  const blanks = situation.progress.some(({ state }) => state === "read")
    ? [during(skipping(situation, false), 0, stops), during(skipping(situation, true), stops)]
    : [skipping(situation, false)];
  return [...live, rushing(situation), ...blanks].filter((flag) => flag !== undefined);
}

/** Undefined where the flag would never hold between the two. */
function during(
  flag: ScheduledFlag | undefined,
  from: number,
  until = Number.POSITIVE_INFINITY,
): ScheduledFlag | undefined {
  const after = Math.max(from, flag?.after ?? 0);
  if (!flag || after >= until) return undefined;
  return Number.isFinite(until) ? { ...flag, after, until } : { ...flag, after };
}
