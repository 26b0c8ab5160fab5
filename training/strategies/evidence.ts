/**
 * Whether two groups of traces are really two ways of working.
 *
 * Any set of logs can be cut in two, and with enough students any cut is significant. So the test is of effect size.
 * Saying which group each student is in costs H nats, the entropy of the cut. A cut through logs with no groups wins
 * that back at best, since whatever it was made on says the same thing once. A real difference shows several times
 * over, in several moves, and the gain, information − H, is a good part of H however many students there are
 * (the total correlation explained: Ver Steeg and Galstyan 2014).
 *
 * Information is a ratio of Dirichlet-multinomial marginal likelihoods, which charges for what was estimated.
 */
import { cross, median, range, sum } from "d3-array";
import { gammaln } from "simple-statistics";
import { FIRST_MOVE_FEATURE } from "../../core/strategies/features.ts";
import { fitMixture } from "./mixture.ts";
import type { Row, Sample } from "./sample.ts";

export interface Evidence {
  /**
   * A `clear` difference is in which moves go together, or in their order. A `finer` one is only in how often each move is
   * made: it keeps two groups apart, but is too easily met to show that there are any.
   */
  kind: "clear" | "finer";
  /** In nats, for ranking cuts. */
  gain: number;
}

/** As a share of H. The best cuts through simulated logs with no groups gain up to about 0.2. */
const LEAST_GAIN = 0.3;
const ANY_ORDER_GAIN = 1.5;
/** Two groups make two moves in opposite orders where the shares that make one of them first differ by this. */
const REVERSAL = 0.9;
/** A Bayes factor of 150, which covers the choice of the best of several cuts. */
const LEAST_NATS = 5;
/** The prior's weight, in observations, for each outcome of a table. */
const PRIOR_PER_OUTCOME = 1;
/** Traces are compared with those of like length: within this ratio. */
const LENGTH_RATIO = 1.5;
/** Between two groups, traces are at most this dense, against the middle of the sparser group. A continuum gives 1 or more. */
const VALLEY_DEPTH = 0.7;

/** `sides` has 0 or 1 for each row. */
export function evidenceFor(sample: Sample, rows: readonly Row[], sides: readonly number[]): Evidence | undefined {
  const ones = sum(sides);
  const cost = entropy(rows.length - ones, ones);
  const exceeds = (gain: number): boolean => gain >= LEAST_GAIN * cost + LEAST_NATS;
  const ofFlags = flagGain(sample, rows, sides);
  const steps = tally(sample.table.firstThreshold, rows, sides, (row) => row.steps);
  const ofOrder = information(steps, sample.contextOf) - cost;
  const moves = tally(sample.table.spec.moves.length, rows, sides, (row) => row.trace.moves);
  // Moves also go together where one leads to the next, or where a short log has no room for both. Neither changes the mix.
  const ofMix = information(moves, new Uint8Array(moves.length / 2)) - cost;
  if (ofMix > 0 && exceeds(ofFlags)) return { kind: "clear", gain: ofFlags };
  // Where everyone makes the same few moves once, in any order, one step rules out others, and a cut can gain as much as H.
  const isOrderly = (): boolean =>
    exceeds(ofMix) || ofOrder > ANY_ORDER_GAIN * cost || movesRecur(rows) || reversesOrder(sample, rows, sides);
  if (exceeds(ofOrder) && isOrderly() && hasValley(sample, rows, sides))
    return { kind: "clear", gain: Math.max(ofFlags, 0) };
  return exceeds(ofMix) ? { kind: "finer", gain: ofFlags } : undefined;
}

/** In nats, over all the observations. */
function entropy(zeros: number, ones: number): number {
  const part = (count: number): number => (count > 0 ? -count * Math.log(count / (zeros + ones)) : 0);
  return part(zeros) + part(ones);
}

/** [outcome × side]. */
function tally(
  outcomes: number,
  rows: readonly Row[],
  sides: readonly number[],
  outcomesOf: (row: Row) => number[],
): Float64Array {
  const counts = new Float64Array(2 * outcomes);
  for (let place = 0; place < rows.length; place++)
    for (const outcome of outcomesOf(rows[place])) counts[2 * outcome + sides[place]]++;
  return counts;
}

/** ln p(counts | each side has rates of its own) − ln p(counts | they share them). Each context has its own rates. */
function information(counts: Float64Array, contextOf: Uint8Array): number {
  const contexts = new Map<number, number[]>();
  for (let outcome = 0; outcome < contextOf.length; outcome++) {
    if (counts[2 * outcome] + counts[2 * outcome + 1] === 0) continue;
    const cells = contexts.get(contextOf[outcome]) ?? [];
    contexts.set(contextOf[outcome], cells);
    cells.push(counts[2 * outcome], counts[2 * outcome + 1]);
  }
  let total = 0;
  for (const cells of contexts.values()) total += tableInformation(cells);
  return total;
}

/** `cells` is [outcome × side]. The prior is centred on the shared rates. */
function tableInformation(cells: readonly number[]): number {
  const sizes = [0, 0];
  for (let cell = 0; cell < cells.length; cell++) sizes[cell % 2] += cells[cell];
  if (sizes[0] === 0 || sizes[1] === 0) return 0;
  const apartOverShared = (prior: number, zeros: number, ones: number): number =>
    zeros === 0 || ones === 0
      ? 0
      : gammaln(prior + zeros) + gammaln(prior + ones) - gammaln(prior + zeros + ones) - gammaln(prior);
  const strength = (PRIOR_PER_OUTCOME * cells.length) / 2;
  let total = -apartOverShared(strength, sizes[0], sizes[1]);
  for (let cell = 0; cell < cells.length; cell += 2) {
    const prior = (strength * (cells[cell] + cells[cell + 1])) / (sizes[0] + sizes[1]);
    total += apartOverShared(prior, cells[cell], cells[cell + 1]);
  }
  return total;
}

/** A longer log holds more moves, so both information and cost are counted among traces of like length. */
function flagGain({ table }: Sample, rows: readonly Row[], sides: readonly number[]): number {
  // By band of length: [feature × side], with the sides' sizes as the first feature.
  const bands: Float64Array[] = [];
  for (const [place, { trace, flags }] of rows.entries()) {
    const band = Math.ceil(Math.log1p(trace.moves.length) / Math.log(LENGTH_RATIO));
    bands[band] ??= new Float64Array(2 * table.firstStep);
    bands[band][sides[place]]++;
    for (const flag of flags) if (flag < table.firstStep) bands[band][2 * flag + sides[place]]++;
  }
  let gain = 0;
  for (const counts of bands.filter(Boolean)) {
    gain -= entropy(counts[0], counts[1]);
    for (let cell = 2 * FIRST_MOVE_FEATURE; cell < counts.length; cell += 2)
      gain += tableInformation([
        counts[cell],
        counts[cell + 1],
        counts[0] - counts[cell],
        counts[1] - counts[cell + 1],
      ]);
  }
  return gain;
}

/** Whether students come back to a move at least as often as they make a new one. */
function movesRecur(rows: readonly Row[]): boolean {
  const runs = sum(rows, ({ trace }) => trace.moves.filter((move, k, all) => move !== all[k - 1]).length);
  return runs >= 2 * sum(rows, ({ trace }) => new Set(trace.moves).size);
}

/** Whether the sides make several pairs of moves in opposite orders. Any cut can be made to reverse one. */
function reversesOrder({ table }: Sample, rows: readonly Row[], sides: readonly number[]): boolean {
  const size = table.spec.moves.length;
  const counts = tally(size * size, rows, sides, ({ trace }) =>
    [...new Set(trace.moves)].flatMap((first, place, all) => all.slice(place + 1).map((later) => first * size + later)),
  );
  const ones = sum(sides);
  const reversed = cross(range(size), range(size)).filter(([a, b]) => {
    const [zerosShare, onesShare] = [rows.length - ones, ones].map((students, side) => {
      const inOrder = counts[2 * (a * size + b) + side];
      const both = inOrder + counts[2 * (b * size + a) + side];
      return 2 * both > students ? inOrder / both : Number.NaN;
    });
    return a < b && Math.abs(zerosShare - onesShare) >= REVERSAL;
  });
  return reversed.length > 1;
}

/** Students who each have a habit of their own differ by more than chance, and still form no groups. */
function hasValley(sample: Sample, rows: readonly Row[], sides: readonly number[]): boolean {
  const { weights } = fitMixture(sample, rows, { labels: sides, classes: 2 }, { flags: 0, steps: 1 }, 1);
  const leanings = rows.map(
    ({ steps }) => steps.reduce((total, step) => total + weights[2 * step + 1] - weights[2 * step], 0) / steps.length,
  );
  const [low, high] = [0, 1].map((side) => median(leanings.filter((_, place) => sides[place] === side)) ?? Number.NaN);
  const near = (centre: number): number =>
    leanings.filter((leaning) => Math.abs(leaning - centre) <= (high - low) / 6).length;
  return near((low + high) / 2) < VALLEY_DEPTH * Math.min(near(low), near(high));
}
