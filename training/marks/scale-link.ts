/**
 * Finds a cohort's place on an anchor's scale, and the items that no longer behave as they did there. The shared items are
 * held at the anchor's curves while the cohort's distribution is fitted (fixed-parameter calibration: Kim 2006), which
 * needs no minimum of marks on any item and holds for adaptive tests. Each item's marks are then compared with its curve
 * by a score test. Those that have drifted are dropped, the worst first, and the cohort is fitted again.
 */
import { descending, sum } from "d3-array";
import { InputError } from "../../core/errors.ts";
import { type ItemCurves, tabulateCurves } from "../../core/marks/curves.ts";
import { type IrtItem, type MarksModel, maxMark } from "../../core/marks/model.ts";
import { chiSquareTail } from "./chi-square.ts";
import { expectedCounts } from "./irt-e-step.ts";
import { type CohortFit, fitCohortAbility } from "./irt-fit.ts";
import type { SparseScores } from "./sparse-scores.ts";

export interface ScaleLink {
  /** The cohort, with the items that hold the scale. */
  cohort: CohortFit;
  drifted: IrtItem[];
  /** The standard error of the cohort's mean. */
  error: number;
  /** That of its SD, as a share of it. */
  unitError: number;
}

interface Discrepancy {
  /** As a share of the maximum. */
  size: number;
  chiSquare: number;
}

/** The change of scale that would close one item's gap, and the inverse of its variance. */
interface Pull {
  change: number;
  precision: number;
}

/** How one item's marks differ from the anchor's curve. */
interface CurveGap {
  item: IrtItem;
  /** The mean gap: the item has become easier or harder. */
  level: Discrepancy;
  /** The root mean square gap, which shows a change of slope too. */
  whole: Discrepancy;
  /** The students that the gap rests on, in the anchor and now together. */
  effectiveStudents: number;
  /** On the cohort's mean, and on its SD as a share of it. */
  shift: Pull;
  stretch: Pull;
}

/** With fewer, nothing can show whether they are the same items. */
const MIN_SHARED_ITEMS = 3;
/** An item has drifted if it has moved by this share of its maximum, and by more than chance. */
const DRIFT = { level: 0.08, whole: 0.16 };
const MOST_DRIFTED = 1 / 3;
/**
 * The items that are left disagree if, beyond chance, they typically differ by these shares of the maximum. Slopes are given
 * more room, as they vary between cohorts wherever a paper measures more than one skill.
 */
const DISAGREEMENT = { level: 0.08, whole: 0.12, p: 0.01 };
/**
 * As a share of the distance between the cohorts. The curves say how the anchor's students differed from each other, and
 * growth is never quite the same thing: a rapid guess, for one, does not improve with it. No number of students shrinks this.
 */
const ERROR_OF_GROWTH = 0.1;
/** Cohorts' SDs seldom differ by more than this share, which bounds the unit's error where the marks say little. */
const USUAL_STRETCH = 0.3;

/**
 * @param shared The anchor's items that the cohort has marks on.
 * @param scoresOn Gives the cohort's marks on some of those.
 * @throws InputError where too few items are shared, or they do not behave as the same items.
 */
export function linkScale(
  shared: IrtItem[],
  scoresOn: (items: readonly IrtItem[]) => SparseScores,
  anchor: MarksModel,
): ScaleLink {
  if (shared.length < MIN_SHARED_ITEMS) {
    const count = shared.length === 0 ? "no item" : `only ${shared.length} item${shared.length === 1 ? "" : "s"}`;
    throw new InputError(
      `The anchor shares ${count} with these marks (same id, version and maximum). Keeping its scale takes ${MIN_SHARED_ITEMS}.`,
    );
  }
  const unlike = new InputError(
    `The ${shared.length} items that have the same id, version and maximum in the anchor do not behave as they did there, so its scale cannot be kept. They may be different questions under the same names. Rename those that are new, give those that were edited a new version, or train without the anchor.`,
  );
  // The largest of n χ² is about 2 ln n, so a large bank needs a higher bar.
  const bar = Math.max(11, 5 + 2 * Math.log(shared.length));
  const hasDrifted = ({ level, whole }: CurveGap): boolean =>
    (level.size > DRIFT.level && level.chiSquare > bar) || (whole.size > DRIFT.whole && whole.chiSquare > 2 * bar);
  const drifted = new Set<IrtItem>();
  let cohort: CohortFit = { items: shared, ability: anchor.ability };
  for (;;) {
    const items = shared.filter((item) => !drifted.has(item));
    const scores = scoresOn(items);
    cohort = fitCohortAbility(scores, { ...cohort, items });
    const gaps = curveGaps(scores, cohort);
    const suspects = gaps.filter(hasDrifted).sort((a, b) => descending(a.level.size, b.level.size));
    if (suspects.length === 0) {
      const unitError = errorOf(
        gaps.map(({ stretch }) => stretch),
        USUAL_STRETCH,
      );
      const distance = cohort.ability.mean - anchor.ability.mean;
      const error = Math.hypot(errorOf(gaps.map(({ shift }) => shift)), ERROR_OF_GROWTH * distance);
      if (disagree(gaps, drifted.size / shared.length) || !(error < anchor.ability.sd)) throw unlike;
      return { cohort, error, unitError, drifted: shared.filter((item) => drifted.has(item)) };
    }
    // Only the worst go at once, since they pull the link and make sound items look bad. One in fifty hardly can.
    const atOnce = Math.max(Math.ceil(suspects.length / 6), Math.floor(shared.length / 50));
    for (const { item } of suspects.slice(0, atOnce)) drifted.add(item);
    if (drifted.size > MOST_DRIFTED * shared.length || shared.length - drifted.size < MIN_SHARED_ITEMS) throw unlike;
  }
}

function curveGaps(scores: SparseScores, cohort: CohortFit): CurveGap[] {
  const curves = tabulateCurves(cohort);
  const { counts, variances, students } = expectedCounts(scores, curves, cohort.populations);
  return cohort.items.map((item, j) => curveGap(item, curves.items[j], counts[j], curves.thetas, variances / students));
}

/** `uncertainty` is a student's mean posterior variance. */
function curveGap(
  item: IrtItem,
  curves: ItemCurves,
  counts: Float64Array[],
  thetas: Float64Array,
  uncertainty: number,
): CurveGap {
  const max = maxMark(item);
  const atNode = thetas.map((_, node) => sum(counts, (row) => row[node]));
  const total = (term: (node: number) => number): number => sum(atNode, (students, node) => students * term(node));
  const surplus = thetas.map((_, node) =>
    sum(counts, (row, k) => row[node] * (item.scoreValues[k] - curves.mean[node])),
  );
  // The floor keeps the far ends of a curve, which few marks pin down, from counting too much.
  const variance = (node: number): number => curves.variance[node] + (0.1 * max) ** 2;
  const students = sum(atNode);
  const levelVariance = total(variance);
  const centre = total((node) => variance(node) * thetas[node]) / levelVariance;
  const tiltVariance = total((node) => variance(node) * (thetas[node] - centre) ** 2);
  // The posteriors have seen this item's marks, and so absorb part of any gap. These shares of it are left.
  const levelLeft = Math.max(0.3, 1 - (uncertainty * total((node) => curves.information[node])) / students);
  const tiltLeft = levelLeft * Math.max(0.2, 1 - (uncertainty * levelVariance) / tiltVariance);
  const effectiveStudents = 1 / (1 / students + 1 / item.students);
  const discrepancy = (score: number, scoreVariance: number, left: number): Discrepancy => ({
    size: (Math.abs(score) / left / students / max) * Math.sqrt(levelVariance / scoreVariance),
    chiSquare: (score ** 2 / (left * scoreVariance)) * (effectiveStudents / students),
  });
  const level = discrepancy(sum(surplus), levelVariance, levelLeft);
  const tiltScore = sum(surplus, (marks, node) => marks * (thetas[node] - centre));
  const tilt = discrepancy(tiltScore, tiltVariance, tiltLeft);
  // The expected marks' derivative in ability, since information = derivative² / variance.
  const riseAt = (node: number): number =>
    Math.sign(item.slope) * Math.sqrt(curves.information[node] * curves.variance[node]);
  const rise = total(riseAt);
  const tiltRise = total((node) => riseAt(node) * (thetas[node] - centre) ** 2);
  return {
    item,
    level,
    whole: { size: Math.hypot(level.size, tilt.size), chiSquare: level.chiSquare + tilt.chiSquare },
    effectiveStudents,
    shift: {
      change: sum(surplus) / levelLeft / rise || 0,
      precision: (rise ** 2 / levelVariance) * (effectiveStudents / students),
    },
    stretch: {
      change: tiltScore / tiltLeft / tiltRise || 0,
      precision: tiltLeft * (tiltRise ** 2 / tiltVariance) * (effectiveStudents / students),
    },
  };
}

/** The larger of the error from the students sampled, and that from the scatter of the items (the sandwich estimate). */
function errorOf(pulls: Pull[], atMost = Number.POSITIVE_INFINITY): number {
  const precision = sum(pulls, (pull) => pull.precision) + atMost ** -2;
  const scatter =
    sum(pulls, (pull) => ((pull.precision * pull.change) / precision) ** 2) * (pulls.length / (pulls.length - 1));
  return Math.sqrt(Math.max(1 / precision, scatter));
}

/** The more items have been left out, the better the rest must agree: at the most allowed, twice as well. */
function disagree(gaps: CurveGap[], driftedShare: number): boolean {
  const strictness = 1 - driftedShare / MOST_DRIFTED / 2;
  const weights = gaps.map(({ effectiveStudents }) => effectiveStudents);
  const exceeds = (part: "level" | "whole", degrees: number): boolean => {
    const chiSquare = sum(gaps, (gap) => gap[part].chiSquare);
    const meanSquare = sum(gaps, (gap, j) => weights[j] * gap[part].size ** 2) / sum(weights);
    const beyondChance = meanSquare * (1 - degrees / chiSquare);
    return chiSquareTail(chiSquare, degrees) < DISAGREEMENT.p && beyondChance > (strictness * DISAGREEMENT[part]) ** 2;
  };
  return exceeds("level", gaps.length - 1) || exceeds("whole", 2 * (gaps.length - 1));
}
