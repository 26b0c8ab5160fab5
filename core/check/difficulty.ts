/**
 * Holds each item's marks against what IRT expects from the student's marks on the anchors, its own left out. The new
 * cohort's mean and SD are estimated (Mislevy 1984), so a stronger cohort changes nothing. Each expectation is given all
 * the student's other anchors, so it holds on random and adaptive forms alike.
 */
import { mean, sum } from "d3-array";
import { itemCurves } from "../marks/curves.ts";
import { type AbilityDistribution, type IrtItem, maxMark } from "../marks/model.ts";
import { expectation, markLogLikelihood } from "../marks/posterior.ts";
import { softmaxInPlace } from "../maths.ts";
import type { ItemTest } from "./anchors.ts";
import type { CheckedItem, Response } from "./responses.ts";
import { type Shift, type Trial, testShift } from "./shift-test.ts";
import { FEWEST_STUDENTS, oneClassShare } from "./windows.ts";

export interface DifficultyShift extends Shift {
  students: number;
  /** Whether most of the marks are implied by logs. */
  isImplied: boolean;
  /** The students' mean ability, in SDs of the training cohort. */
  ability: number;
  /** The change in how steeply marks rise with ability, beyond that of difficulty. `size` is a share of the slope: −1 is flat. */
  slope(): Pick<Shift, "size" | "z">;
}

/** Abilities, in SDs of the training cohort. */
const ZS = Float64Array.from({ length: 45 }, (_, node) => (node - 22) / 4);
/**
 * How far an unchanged item's difficulty differs between cohorts, as SDs in logits: always; for each SD by which the
 * students are stronger than in training; and in one class, which was taught some topics better than others.
 */
const DRIFT = { always: 0.1, perSd: 0.15, oneClass: 0.25 };
/** The SD of an unchanged item's slope between cohorts, as a share of it. Real curves flatten away from where they were fitted. */
const SLOPE_DRIFT = { always: 0.15, perSd: 0.3 };
/** Abilities were unknown in training, so slopes were measured with only this share of the information. */
const SLOPE_EFFICIENCY = 0.6;

/** An item's curves on `ZS`, with marks as shares of its maximum, and how well training fixed them. */
interface ItemTable {
  likelihoodOf(mark: number): Float64Array;
  mean: Float64Array;
  meanSquare: Float64Array;
  /** Of the logit of the expected share, for each SD of ability. */
  slope: number;
  /** The ability at which training fixed the curve best, its logit's error variance there, and its slope's. */
  centre: number;
  variance: number;
  slopeVariance: number;
}

interface Prediction extends Required<Trial> {
  response: Response;
  ability: number;
}

export function difficultyTest(
  items: readonly CheckedItem[],
  trained: AbilityDistribution,
): (anchors: ReadonlySet<CheckedItem>) => ItemTest<DifficultyShift> {
  const thetas = ZS.map((z) => trained.mean + trained.sd * z);
  // An item with hardly any marks in training has a borrowed curve. It neither judges others, nor has a difficulty to leave.
  const tables = new Map(
    items.flatMap((item) =>
      item.irt && item.irt.students >= FEWEST_STUDENTS ? [[item, tabulate(item.irt, thetas)]] : [],
    ),
  );
  return (anchors) => {
    const posteriorOf = posteriorsOf([...tables].filter(([item]) => anchors.has(item)));
    const precisionOf = (item: CheckedItem): number => {
      const table = tables.get(item);
      if (!table || !anchors.has(item)) return 0;
      const marked = item.responses.filter(({ mark }) => mark !== undefined).length;
      return table.slope ** 2 / (table.variance + 5 / marked + DRIFT.always ** 2);
    };
    const cohortPrecision = 1 + sum(anchors, precisionOf);
    // An item's windows are tested one after another, so only the last item's predictions are kept.
    let latest: { item: CheckedItem; predictions: (Prediction | undefined)[] } | undefined;
    return (item, { start }) => {
      const table = tables.get(item);
      if (!table) return undefined;
      if (latest?.item !== item) {
        const predictions = item.responses.map((response) =>
          response.mark === undefined
            ? undefined
            : predict(item.irt as IrtItem, table, response, posteriorOf(response.attempt), anchors.has(item)),
        );
        latest = { item, predictions };
      }
      const own = latest.predictions.slice(start).filter((one) => one !== undefined);
      if (own.length < FEWEST_STUDENTS) return undefined;
      // With few anchors the cohort's strength is itself unsure, and with none it cannot be told from the item's ease.
      return shiftOf(own, table, table.slope ** 2 / (cohortPrecision - precisionOf(item)));
    };
  };
}

/** The ability at which these marks say most, where a change of slope is independent of one of difficulty. */
function centreOf(all: readonly Prediction[]): number {
  const information = ({ weight, expected }: Prediction): number => weight * expected * (1 - expected);
  return sum(all, (one) => information(one) * one.ability) / sum(all, information);
}

function shiftOf(all: readonly Prediction[], table: ItemTable, anchorVariance: number): DifficultyShift {
  const centre = centreOf(all);
  const ability = mean(all, (one) => one.ability) as number;
  const nullVariance =
    table.variance +
    table.slopeVariance * (centre - table.centre) ** 2 +
    anchorVariance +
    DRIFT.always ** 2 +
    (DRIFT.perSd * ability) ** 2 +
    DRIFT.oneClass ** 2 * oneClassShare(all.length);
  let shift = testShift(all, nullVariance);
  const { size } = shift;
  // Students who are short of time skip and guess on the last items, which makes those no harder.
  const earnest = all.filter(({ response }) => response.log?.isEarnest !== false);
  if (shift.z < 0 && earnest.length < all.length && 2 * earnest.length > all.length) {
    const inEarnest = testShift(earnest, nullVariance);
    if (inEarnest.z > shift.z) shift = { ...shift, z: Math.min(0, inEarnest.z), size: Math.min(0, inEarnest.size) };
  }
  return {
    ...shift,
    students: all.length,
    isImplied: 2 * all.filter(({ response }) => response.isImplied).length > all.length,
    ability,
    slope() {
      const odds = Math.exp(size);
      const moved = all.map((one) => ({ ...one, expected: (odds * one.expected) / (1 + (odds - 1) * one.expected) }));
      const middle = centreOf(moved);
      const trials = moved.map((one) => ({ ...one, x: table.slope * (one.ability - middle) }));
      const drift = SLOPE_DRIFT.always ** 2 + (SLOPE_DRIFT.perSd * ability) ** 2;
      return testShift(trials, table.slopeVariance / table.slope ** 2 + drift);
    },
  };
}

function normalWeights({ mean, sd }: AbilityDistribution): Float64Array {
  const weights = ZS.map((z) => -(((z - mean) / sd) ** 2) / 2);
  softmaxInPlace(weights);
  return weights;
}

const TRAINING_WEIGHTS = normalWeights({ mean: 0, sd: 1 });

function tabulate(item: IrtItem, thetas: Float64Array): ItemTable {
  const curves = itemCurves(item, thetas);
  const max = maxMark(item);
  const share = curves.mean.map((mark) => mark / max);
  const variance = curves.variance.map((value) => value / max ** 2 + 1e-9);
  const spread = share.map((value) => value * (1 - value));
  // Each training student's information on the logit, by ability.
  const information = spread.map((value, node) => (TRAINING_WEIGHTS[node] * value ** 2) / variance[node]);
  const total = sum(information) + 1e-9;
  const centre = expectation(information, ZS) / total;
  const squares = sum(information, (value, node) => value * (ZS[node] - centre) ** 2);
  const likelihoods = new Map<number, Float64Array>();
  return {
    likelihoodOf(mark) {
      if (!likelihoods.has(mark)) likelihoods.set(mark, markLogLikelihood(curves, mark).map(Math.exp));
      return likelihoods.get(mark) as Float64Array;
    },
    mean: share,
    meanSquare: share.map((value, node) => value ** 2 + variance[node]),
    // Stein's lemma: for normal z, E f′(z) = E z f(z).
    slope:
      sum(share, (value, node) => TRAINING_WEIGHTS[node] * ZS[node] * value) / expectation(TRAINING_WEIGHTS, spread) ||
      1e-6,
    centre,
    variance: 1 / (1 + item.students * total),
    slopeVariance: 1 / (4 + item.students * squares * SLOPE_EFFICIENCY),
  };
}

/** EM for the cohort's normal distribution. One imagined student from training keeps it defined. Gives an attempt's posterior. */
function posteriorsOf(anchors: readonly [CheckedItem, ItemTable][]): (attempt: number) => Float64Array {
  const byAttempt = new Map<number, Float64Array>();
  for (const [{ responses }, table] of anchors) {
    for (const { attempt, mark } of responses) {
      if (mark === undefined) continue;
      const soFar = byAttempt.get(attempt);
      if (soFar) multiply(soFar, table.likelihoodOf(mark));
      else byAttempt.set(attempt, table.likelihoodOf(mark).slice());
    }
  }
  let cohort = { mean: 0, sd: 1 };
  for (let round = 0, moved = 1; round < 60 && moved > 0.002; round++) {
    const prior = normalWeights(cohort);
    const counts = TRAINING_WEIGHTS.slice();
    for (const likelihood of byAttempt.values()) addPosterior(counts, prior, likelihood);
    const mean = expectation(counts, ZS) / (byAttempt.size + 1);
    const sd = Math.sqrt(sum(counts, (count, node) => count * (ZS[node] - mean) ** 2) / (byAttempt.size + 1));
    moved = Math.abs(mean - cohort.mean) + Math.abs(sd - cohort.sd);
    cohort = { mean, sd };
  }
  const prior = normalWeights(cohort);
  for (const likelihood of byAttempt.values()) multiply(likelihood, prior);
  return (attempt) => byAttempt.get(attempt) ?? prior;
}

function addPosterior(counts: Float64Array, prior: Float64Array, likelihood: Float64Array): void {
  const scale = 1 / expectation(prior, likelihood);
  for (let node = 0; node < counts.length; node++) counts[node] += prior[node] * likelihood[node] * scale;
}

/** In place, and scaled to add up to 1, so that a long test does not underflow. */
function multiply(weights: Float64Array, by: Float64Array): void {
  const scale = 1 / expectation(weights, by);
  for (let node = 0; node < weights.length; node++) weights[node] *= by[node] * scale;
}

function predict(
  item: IrtItem,
  table: ItemTable,
  response: Response,
  posterior: Float64Array,
  isAnchor: boolean,
): Prediction {
  const mark = response.mark as number;
  const own = isAnchor ? table.likelihoodOf(mark) : undefined;
  const { mean: shares, meanSquare: squares } = table;
  let total = 0;
  let share = 0;
  let square = 0;
  let ability = 0;
  for (let node = 0; node < posterior.length; node++) {
    const weight = own ? posterior[node] / own[node] : posterior[node];
    total += weight;
    share += weight * shares[node];
    square += weight * squares[node];
    ability += weight * ZS[node];
  }
  const expected = share / total;
  const weight = (expected * (1 - expected)) / (square / total - expected ** 2);
  return { response, expected, observed: Math.min(1, mark / maxMark(item)), weight, x: 1, ability: ability / total };
}
