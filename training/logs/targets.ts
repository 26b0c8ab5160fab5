/** What there is to learn from the outcomes: items' classes, ability on one scale, and the classes of pacing. */
import { deviation, least, mean, sum } from "d3-array";
import { MIN_ITEMS_FOR_THETA } from "../../core/assemble.ts";
import { hasMarks, type LabelledAttempt, type MarkedAttempt } from "../../core/attempt.ts";
import { workedItems } from "../../core/attempt-scope.ts";
import type { AttemptFeatures } from "../../core/logs/attempt-features.ts";
import { isRapidResponse } from "../../core/logs/faults.ts";
import type { FeatureIndex, MeanAndSd } from "../../core/logs/layout.ts";
import type { ItemHead } from "../../core/logs/model.ts";
import { isPass } from "../../core/marks/matrix.ts";
import { type MarkedItem, maxMark } from "../../core/marks/model.ts";
import { posteriorFromMarks } from "../../core/marks/posterior.ts";
import type { MarksScorer } from "../../core/marks/scorer.ts";
import { ownValue } from "../../core/own-value.ts";

/** Fewer students than this cannot be split into folds that each teach and test something. */
export const MIN_STUDENTS = 10;
export const MIN_OUTSIDE_COMMONEST_CLASS = 3;
/** On each side of half marks. */
const MAX_CLASSES_A_SIDE = 3;

/** The place of the score value nearest to a mark, on the same side of half marks. */
export function scoreIndex(item: MarkedItem, mark: number): number {
  const exact = item.scoreValues.indexOf(mark);
  if (exact >= 0) return exact;
  const alike = [...item.scoreValues.keys()].filter(
    (k) => isPass(item.scoreValues[k], maxMark(item)) === isPass(mark, maxMark(item)),
  );
  return least(alike, (k) => Math.abs(item.scoreValues[k] - mark)) ?? 0;
}

/** A head for each item that has logs, and marks that differ. */
export function itemHeads(
  index: FeatureIndex,
  items: readonly MarkedItem[],
  attempts: readonly LabelledAttempt[],
): ItemHead[] {
  const tallies = new Map(items.map((item) => [item.id, { item, counts: item.scoreValues.map(() => 0) }]));
  for (const { student, events, marks } of attempts) {
    for (const id of workedItems({ student, events })) {
      const mark = ownValue(marks, id);
      const tally = tallies.get(id);
      if (tally && mark !== undefined) tally.counts[scoreIndex(tally.item, mark)]++;
    }
  }
  return [...tallies.values()].flatMap(({ item, counts }, marked): ItemHead[] => {
    const logged = index.itemOf.get(item.id);
    if (logged === undefined) return [];
    const total = sum(counts);
    const classes = classesOf(item, counts);
    const commonest = Math.max(...classes.map((own) => sum(counts, (count, k) => (classes[k] === own ? count : 0))));
    if (total < MIN_STUDENTS || total - commonest < MIN_OUTSIDE_COMMONEST_CLASS) return [];
    return [{ logged, marked, classes, rates: counts.map((count) => (count + 1 / counts.length) / (total + 1)) }];
  });
}

export const classCount = ({ classes }: ItemHead): number => Math.max(...classes) + 1;

/** Each mark that was scored is a class, or on a long item a band of them. A mark that nobody scored joins a neighbour. */
function classesOf(item: MarkedItem, counts: readonly number[]): number[] {
  const passes = item.scoreValues.map((value) => isPass(value, maxMark(item)));
  const scored = [...counts.keys()].filter((k) => counts[k] > 0);
  const bands = scored.map((k) => {
    const side = scored.filter((other) => passes[other] === passes[k]);
    if (side.length <= MAX_CLASSES_A_SIDE) return `${k}`;
    const midpoint = sum(side, (other) => (other < k ? counts[other] : other === k ? counts[k] / 2 : 0));
    return `${passes[k]} ${Math.floor((MAX_CLASSES_A_SIDE * midpoint) / sum(side, (other) => counts[other]))}`;
  });
  const distinct = [...new Set(bands)];
  return counts.map((_, k) => {
    const nearest = least(scored, (other) => Math.abs(other - k) + (passes[other] === passes[k] ? 0 : counts.length));
    return distinct.indexOf(bands[scored.indexOf(nearest ?? 0)]);
  });
}

export interface AbilityTargets extends MeanAndSd {
  scale: "theta" | "outcome";
  /** A z-score for each attempt; NaN where there is none. */
  values: number[];
}

/** The user's measure where there is one, and otherwise IRT's estimate from all of a student's earnest marks. */
export async function abilityTargets(
  attempts: readonly LabelledAttempt[],
  earnest: readonly MarkedAttempt[],
  scorer: MarksScorer | undefined,
): Promise<AbilityTargets | undefined> {
  const hasTheta = scorer && scorer.model.items.length >= MIN_ITEMS_FOR_THETA && scorer.model.students >= MIN_STUDENTS;
  return measureTargets(attempts) ?? (hasTheta ? thetaTargets(earnest, scorer) : undefined);
}

/** Undefined unless enough students have an outside measure, and it varies. */
export function measureTargets(attempts: readonly LabelledAttempt[]): AbilityTargets | undefined {
  const measures = attempts.map(({ ability }) => ability ?? Number.NaN);
  const centre = mean(measures) ?? 0;
  const sd = deviation(measures) ?? 0;
  if (!(sd > 0) || measures.filter(Number.isFinite).length < MIN_STUDENTS) return undefined;
  const values = measures.map((value) => (value - centre) / sd);
  return { scale: "outcome", mean: centre, sd, values };
}

function thetaTargets(rows: readonly MarkedAttempt[], { model, curves }: MarksScorer): AbilityTargets {
  const values = rows.map((own) => {
    const marks = model.items.map(({ id }) => ownValue(own.marks, id) ?? Number.NaN);
    return hasMarks(own)
      ? (posteriorFromMarks(curves, marks).mean - model.ability.mean) / model.ability.sd
      : Number.NaN;
  });
  return { scale: "theta", ...model.ability, values };
}

export interface PacingTargets {
  /** A class for each attempt; NaN where there is none. */
  values: number[];
  rates: number[];
}

/** Too fast and too slow are learnt apart where every inefficient attempt has its cause, and both causes are common. */
export function pacingTargets(attempts: readonly LabelledAttempt[]): PacingTargets | undefined {
  const withClasses = (
    classes: number,
    fewest: number,
    classOf: (attempt: LabelledAttempt) => number,
  ): PacingTargets | undefined => {
    const values = attempts.map((attempt) =>
      attempt.efficient === undefined ? Number.NaN : attempt.efficient ? 0 : classOf(attempt),
    );
    const counts = Array.from({ length: classes }, (_, own) => values.filter((value) => value === own).length);
    const total = sum(counts);
    return total >= MIN_STUDENTS && Math.min(...counts) >= fewest
      ? { values, rates: counts.map((count) => count / total) }
      : undefined;
  };
  const explained = attempts.every(({ efficient, inefficiency }) => efficient !== false || inefficiency);
  const apart = explained
    ? withClasses(3, MIN_STUDENTS, ({ inefficiency }) => (inefficiency === "tooFast" ? 1 : 2))
    : undefined;
  return apart ?? withClasses(2, MIN_OUTSIDE_COMMONEST_CLASS, () => 1);
}

/** The student without the marks of their rapid guesses, which would make items look harder and blunter than they are. */
export function effortfulMarks(
  { layout }: FeatureIndex,
  { student, marks }: MarkedAttempt,
  { logs }: AttemptFeatures,
): MarkedAttempt {
  const guessed = logs
    .filter((log) => isRapidResponse(log) && log.firstAnswer >= 0)
    .map((log) => layout.items[log.item].id);
  if (guessed.length === 0) return { student, marks };
  return { student, marks: Object.fromEntries(Object.entries(marks ?? {}).filter(([id]) => !guessed.includes(id))) };
}
