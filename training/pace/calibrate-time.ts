/**
 * Students who are short of time hurry, so fewer run out than their pace so far implies. Where training's attempts have a
 * time limit, the chance is recalibrated on them (Platt 1999), from cuts at random moments.
 */
import { type Attempt, firstMinutes } from "../../core/attempt.ts";
import { idleAfter, type Situation } from "../../core/flags/rules.ts";
import { situationOf } from "../../core/flags/schedule.ts";
import { clamp } from "../../core/maths.ts";
import type { PaceModel } from "../../core/pace/model.ts";
import { AT_OWN_PACE, shortfall, type TimeCalibration, timeNeeded } from "../../core/pace/out-of-time.ts";
import { countAhead } from "../../core/pace/progress.ts";
import { summariseWork } from "../../core/pace/work.ts";
import { seededRandom } from "../../core/random.ts";
import { toFiveFigures } from "../manifest-numbers.ts";
import { fitMultinomial, type WeightedRow } from "./multinomial.ts";

const FEWEST_STUDENTS = 30;
const CUTS = 3;
/** So that one student who was interrupted cannot flatten the slope. */
const FURTHEST_SHORTFALL = 6;
const PRIOR = [
  { mean: AT_OWN_PACE.intercept, sd: 1.5 },
  { mean: AT_OWN_PACE.slope, sd: 0.5 },
];
const LEAST_SLOPE = 0.2;

function situationAt(attempt: Attempt, minutes: number, model: PaceModel): Situation {
  return situationOf(summariseWork(firstMinutes(attempt, minutes), model), model, model);
}

/** Whether the limit came before the last item was done. Undefined where that is not known, or the student left long before. */
export function ranOutOfTime(attempt: Attempt, model: PaceModel): boolean | undefined {
  const { secondsAllowed, elapsed } = summariseWork(attempt, model);
  if (secondsAllowed === undefined || elapsed === undefined) return undefined;
  const atLimit = situationAt(attempt, secondsAllowed / 60, model);
  const { work, ahead } = atLimit;
  if (!ahead) return undefined;
  if (countAhead(ahead) === 0) return false;
  return (work.secondsAllowed ?? 0) - (work.elapsed ?? 0) < idleAfter(atLimit) ? true : undefined;
}

export function calibrateTime(
  attempts: readonly Attempt[],
  model: PaceModel,
  seed: number,
): TimeCalibration | undefined {
  if (!model.anyItem) return undefined;
  const known = attempts.flatMap((attempt) => {
    const ranOut = ranOutOfTime(attempt, model);
    return ranOut === undefined ? [] : { attempt, label: Number(ranOut) };
  });
  if (known.length < FEWEST_STUDENTS) return undefined;
  const random = seededRandom(seed, 12);
  const rows: WeightedRow[] = [];
  for (const { attempt, label } of known) {
    const allowed = summariseWork(attempt, model).secondsAllowed as number;
    for (let cut = 0; cut < CUTS; cut++) {
      const seconds = (allowed * (cut + random())) / CUTS;
      const situation = situationAt(attempt, seconds / 60, model);
      const { work, ahead, speed } = situation;
      const quiet = seconds - (work.elapsed ?? 0);
      const secondsLeft = (work.secondsAllowed as number) - seconds;
      // A moment in a break says nothing of pace.
      const inBreak = secondsLeft <= 0 || (work.secondsAllowed !== allowed && quiet > idleAfter(situation));
      if (!ahead || countAhead(ahead) === 0 || inBreak) continue;
      const needed = timeNeeded(ahead, speed, work.timeAllowance, model, quiet);
      const z = clamp(shortfall(needed, secondsLeft), -FURTHEST_SHORTFALL, FURTHEST_SHORTFALL);
      rows.push({ values: [1, z], label, weight: 1 / CUTS });
    }
  }
  const [[intercept], [slope]] = fitMultinomial(rows, 2, PRIOR);
  return { intercept: toFiveFigures(intercept), slope: toFiveFigures(Math.max(LEAST_SLOPE, slope)) };
}
