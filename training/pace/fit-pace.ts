/** Fits the pace model from logs alone: norms of time and habit, the chance of running out of time, and derived pacing. */
import { shuffler } from "d3-array";
import { type Attempt, hasLog, studentCount } from "../../core/attempt.ts";
import { LEFT_OUT } from "../../core/attempt-scope.ts";
import type { Bundle } from "../../core/bundle.ts";
import { InputError } from "../../core/errors.ts";
import { fitNorms } from "../../core/pace/fit-norms.ts";
import type { PaceModel, PacingCard } from "../../core/pace/model.ts";
import { type ReadingRules, summariseWork } from "../../core/pace/work.ts";
import { seededRandom } from "../../core/random.ts";
import { MIN_STUDENTS } from "../logs/targets.ts";
import { findVisitEdges } from "../logs/visit-edges.ts";
import { toFiveFigures } from "../manifest-numbers.ts";
import { calibrateTime } from "./calibrate-time.ts";
import { fitEfficiency } from "./fit-efficiency.ts";
import { usualCount } from "./labels.ts";

export interface FittedPace {
  model: PaceModel;
  /** Present where a label was derived. */
  card?: PacingCard;
}

interface PaceTraining extends ReadingRules {
  /** False where pacing has been learnt from the user's own labels. */
  derivePacing: boolean;
  seed: number;
  /** An attempt with its work on other versions of items left out. That work still counts towards its length and its time. */
  currentWork?(attempt: Attempt): Attempt;
  /** An earlier bundle, and the items that are still as it learnt them. Their norms are kept where too few saw them since. */
  anchor?: Bundle;
  carried?: ReadonlySet<string>;
}

/** Enough attempts to settle two dozen weights, and enough visits to an item to settle its norms. */
const MOST_FOR_WEIGHTS = 3000;
const MOST_VISITS = 1000;

/** `given` is in a fixed order. Undefined where no item has enough logs. */
export function fitPace(given: readonly Attempt[], training: PaceTraining): FittedPace | undefined {
  const { ignored, actionKinds, derivePacing, seed, anchor, carried, currentWork = (attempt) => attempt } = training;
  const attempts = shuffler(seededRandom(seed, 10))(given.filter(hasLog));
  const visitEdges = findVisitEdges(given, { ignored, actionKinds });
  const rules = { ignored, actionKinds, visitEdges };
  const works = enoughOfEachItem(attempts).map((attempt) => {
    const work = summariseWork({ ...currentWork(attempt), finished: true }, rules);
    return { ...work, items: work.items.filter(({ item }) => item !== LEFT_OUT) };
  });
  const norms = fitNorms(works);
  const learnt = new Set(norms.items.map(({ id }) => id));
  const earlier = anchor?.manifest.pace;
  const kept = earlier?.items.filter(({ id }) => carried?.has(id) && !learnt.has(id)) ?? [];
  // A bundle that is told to read no times must not inherit any.
  norms.items.push(...(norms.anyItem ? kept : kept.map(({ id, answeredBy, rates }) => ({ id, answeredBy, rates }))));
  if (norms.items.length === 0) return undefined;
  const sample = attempts.slice(0, MOST_FOR_WEIGHTS);
  const length = usualCount(sample.map((attempt) => summariseWork(attempt, rules).items.length));
  const model: PaceModel = { ...rules, students: studentCount(attempts), ...rounded(norms), length };
  const efficiency = derivePacing ? fitEfficiency(sample, model, seed) : undefined;
  return {
    model: { ...model, outOfTime: calibrateTime(sample, model, seed), efficiency: efficiency?.model },
    card: efficiency?.card,
  };
}

/** @throws InputError where the logs, with no outcome beside them, give no norm of time. */
export function fitPaceAlone(attempts: readonly Attempt[], training: Omit<PaceTraining, "derivePacing">): FittedPace {
  const fitted = fitPace(attempts, { ...training, derivePacing: true });
  if (fitted?.model.anyItem && fitted.model.students >= MIN_STUDENTS) return fitted;
  throw new InputError(
    `Training needs at least ${MIN_STUDENTS} students with both a log and an outcome or, to learn pace alone, with a timed log.`,
  );
}

/** Leaves out an attempt once all its items have been seen often enough, so the cost follows the items and not the cohort. */
function enoughOfEachItem(attempts: readonly Attempt[]): Attempt[] {
  const visits = new Map<string, number>();
  return attempts.filter(({ events }) => {
    const items = new Set(events.map(({ item }) => item));
    if ([...items].every((item) => (visits.get(item) ?? 0) >= MOST_VISITS)) return false;
    for (const item of items) visits.set(item, (visits.get(item) ?? 0) + 1);
    return true;
  });
}

const rounded = <T>(value: T): T =>
  JSON.parse(JSON.stringify(value, (_, own) => (typeof own === "number" ? toFiveFigures(own) : own)));
