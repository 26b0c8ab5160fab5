/**
 * Finds an item's groups of like traces. From one group of everyone, each round cuts in two the groups that the evidence
 * clearly divides, lets EM move traces among all the groups, and joins any two that the evidence no longer tells apart.
 * Where the students of a group still differ far more than by chance, a finer grouping is then tried.
 *
 * The training seed plays no part, so the same logs always give the same groups.
 */
import { descending, greatest, max, mode, range, rollup, sum } from "d3-array";
import type { Threshold } from "../../core/strategies/features.ts";
import { measureOf, RETURN } from "../../core/strategies/trace.ts";
import { evidenceFor } from "./evidence.ts";
import { findGaps, findRoutineGap } from "./gaps.ts";
import { fitMixture, type Mixture, overdispersion } from "./mixture.ts";
import { classesByMoves, cutsByMoves, cutsByOrder } from "./proposals.ts";
import { holdersOf, type Row, type Sample } from "./sample.ts";

const MOST_STRATEGIES = 6;
const MOST_ROUNDS = 5;
const REFIT_ITERATIONS = 30;
/** A finer grouping is tried above this overdispersion, and has at least so many students for each group. */
const FINER_OVERDISPERSION = 1.5;
const STUDENTS_FOR_FINER_GROUP = 40;
/** It is kept if this share of students are in a finer group that lies mostly within their own. */
const NESTED_SHARE = 0.85;
/** A threshold tells two groups apart where the shares of them that reach it differ by this. */
const THRESHOLD_CONTRAST = 0.7;

/** A move is in a group's routine where this share of it make the move, and that is so much more than of the rest. */
const ROUTINE_SHARE = 0.85;
const ROUTINE_CONTRAST = 0.6;

interface Grouping {
  classes: number;
  /** Logits, [feature × class]. */
  weights: Float64Array;
}

interface Cut {
  halves: Row[][];
  gain: number;
  threshold?: Threshold;
}

/** Adds the thresholds that it uses to the sample. No group has under `fewest` rows. Gives nothing where there is one group. */
export function findGroups(sample: Sample, fewest: number): Grouping | undefined {
  const clear = clearGroups(sample, fewest);
  if (clear.length < 2) return undefined;
  let groups = finerGroups(sample, clear, fewest) ?? clear;
  // The weights place a few rows otherwise than the groups that they were fitted to.
  while (groups.length > 1) {
    const { weights, labels } = refit(sample, groups, 1);
    const placed = groupsOf(sample.rows, labels, groups.length);
    if (placed.every((rows) => rows.length >= fewest)) return { classes: groups.length, weights };
    groups = placed.filter((rows) => rows.length >= fewest);
  }
  return undefined;
}

function clearGroups(sample: Sample, fewest: number): Row[][] {
  let groups = [sample.rows];
  const tried = new Set<string>();
  const places = new Map(sample.rows.map((row, place) => [row, place]));
  for (let round = 0; round < MOST_ROUNDS && groups.length < MOST_STRATEGIES; round++) {
    const cuts = groups.flatMap((rows) => {
      const key = `${rows.length} ${sum(rows, (row) => places.get(row))}`;
      const cut = tried.has(key) ? undefined : bestCut(sample, rows, fewest);
      tried.add(key);
      return cut ? [{ rows, ...cut }] : [];
    });
    if (cuts.length === 0) break;
    const made = cuts.sort((a, b) => descending(a.gain, b.gain)).slice(0, MOST_STRATEGIES - groups.length);
    for (const { threshold } of made) if (threshold) addThreshold(sample, threshold);
    groups = groups.flatMap((rows) => made.find((cut) => cut.rows === rows)?.halves ?? [rows]);
    groups = settle(sample, groups, fewest);
  }
  return groups;
}

function finerGroups(sample: Sample, clear: readonly Row[][], fewest: number): Row[][] | undefined {
  const { table, rows } = sample;
  const classes = Math.min(MOST_STRATEGIES, Math.floor(rows.length / STUDENTS_FOR_FINER_GROUP));
  if (classes <= clear.length || overdispersion(table.spec.moves.length, clear) < FINER_OVERDISPERSION)
    return undefined;
  for (const routine of routinesOf(sample, clear)) addThreshold(sample, routine);
  const clearGroupOf = new Map(clear.flatMap((own, group) => own.map((row) => [row, group])));
  const parentOf = (own: readonly Row[]): number | undefined => mode(own, (row) => clearGroupOf.get(row));
  const proposed = groupsOf(rows, classesByMoves(sample, classes), classes).filter((own) => own.length >= fewest);
  // What is clearly apart stays apart.
  const finer = [...Map.groupBy(proposed, parentOf).values()].flatMap((siblings) =>
    joinAlike(sample, siblings, fewest),
  );
  const nested = sum(finer, (own) =>
    max(
      rollup(
        own,
        (some) => some.length,
        (row) => clearGroupOf.get(row),
      ).values(),
    ),
  );
  return finer.length > clear.length && nested >= NESTED_SHARE * sum(finer, (own) => own.length) ? finer : undefined;
}

/**
 * A group's routine is the moves that nearly all of it make, and few others. The mixture takes moves one by one, so it cannot
 * see for itself that making all of them is more than making most.
 */
function routinesOf({ table, rows }: Sample, groups: readonly Row[][]): Threshold[] {
  const size = table.spec.moves.length;
  const makersIn = (own: readonly Row[]): Int32Array =>
    holdersOf(
      own.map(({ trace }) => trace.moves),
      size,
    );
  const all = makersIn(rows);
  return groups.flatMap((own): Threshold[] => {
    const makers = makersIn(own);
    const moves = range(RETURN, size).filter((move) => {
      const share = makers[move] / own.length;
      return (
        share >= ROUTINE_SHARE && share - (all[move] - makers[move]) / (rows.length - own.length) >= ROUTINE_CONTRAST
      );
    });
    return moves.length > 1 ? [{ measure: { of: "routine", moves }, at: moves.length }] : [];
  });
}

function bestCut(sample: Sample, rows: Row[], fewest: number): Cut | undefined {
  if (rows.length < 2 * fewest) return undefined;
  const bestOf = (proposals: number[][]): Cut | undefined => {
    const cuts = proposals.flatMap((sides) => {
      const halves = groupsOf(rows, sides, 2);
      const evidence = halves.every((half) => half.length >= fewest) ? evidenceFor(sample, rows, sides) : undefined;
      return evidence?.kind === "clear" ? [{ halves, gain: evidence.gain }] : [];
    });
    return greatest(cuts, ({ gain }) => gain);
  };
  const byMoves = cutsByMoves(sample, rows);
  return bestOf(byMoves) ?? bestOf(cutsByOrder(sample, rows)) ?? cutAtGap(sample, rows, byMoves, fewest);
}

function cutAtGap({ table }: Sample, rows: Row[], byMoves: number[][], fewest: number): Cut | undefined {
  const traces = rows.map(({ trace }) => trace);
  const moveCount = table.spec.moves.length;
  const gaps = [
    greatest(findGaps(moveCount, traces, fewest), ({ z }) => z),
    ...byMoves.map((sides) => findRoutineGap(moveCount, groupsOf(traces, sides, 2))),
  ];
  for (const { measure, at } of gaps.filter((gap) => gap !== undefined)) {
    const sides = traces.map((trace) => Number(measureOf(measure, trace) >= at));
    const halves = groupsOf(rows, sides, 2);
    if (halves.every(({ length }) => length >= fewest)) return { halves, gain: 0, threshold: { measure, at } };
  }
  return undefined;
}

function addThreshold({ table, rows }: Sample, threshold: Threshold): void {
  const { thresholds } = table.spec;
  // Two thresholds in one gap would count it twice.
  const isSame = ({ measure, at }: Threshold): boolean =>
    JSON.stringify(measure) === JSON.stringify(threshold.measure) && Math.abs(Math.log(at / threshold.at)) < 0.5;
  if (thresholds.some(isSame)) return;
  const below = table.firstThreshold + 2 * thresholds.length;
  thresholds.push(threshold);
  for (const { trace, flags } of rows) {
    const value = measureOf(threshold.measure, trace);
    if (!Number.isNaN(value)) flags.push(below + Number(value >= threshold.at));
  }
}

function settle(sample: Sample, groups: readonly Row[][], fewest: number): Row[][] {
  const refitted = groupsOf(sample.rows, refit(sample, groups, REFIT_ITERATIONS).labels, groups.length);
  const joined = joinAlike(sample, refitted, fewest);
  if (joined.length < 2) return [sample.rows];
  return joined.length < groups.length ? settle(sample, joined, fewest) : joined;
}

/** Leaves out the groups that are too small, and joins those that nothing tells apart. */
function joinAlike(sample: Sample, groups: readonly Row[][], fewest: number): Row[][] {
  const kept: Row[][] = [];
  const waiting = groups.filter((rows) => rows.length >= fewest);
  for (let rows = waiting.pop(); rows; rows = waiting.pop()) {
    const twin = kept.findIndex((other) => !areDistinct(sample, rows, other, fewest));
    if (twin < 0) kept.push(rows);
    else waiting.push([...rows, ...kept.splice(twin, 1)[0]]);
  }
  return kept;
}

/** Starts from the groups' rows, and places every row of the sample. */
function refit(sample: Sample, groups: readonly Row[][], iterations: number): Mixture {
  // Once for counts that vary more than by chance, and once more since the flags hold much of what is left.
  const emphasis = { flags: 1, steps: overdispersion(sample.table.spec.moves.length, groups) ** -2 };
  const labelOf = new Map(groups.flatMap((rows, label) => rows.map((row) => [row, label])));
  const labels = sample.rows.map((row) => labelOf.get(row) ?? -1);
  return fitMixture(sample, sample.rows, { labels, classes: groups.length }, emphasis, iterations);
}

function areDistinct(sample: Sample, a: Row[], b: Row[], fewest: number): boolean {
  const both = [...a, ...b];
  const sides = both.map((_, place) => Number(place >= a.length));
  const shareOver = (rows: readonly Row[], { measure, at }: Threshold): number =>
    sum(rows, ({ trace }) => Number(measureOf(measure, trace) >= at)) / rows.length;
  const divides = (threshold: Threshold): boolean =>
    Math.abs(shareOver(a, threshold) - shareOver(b, threshold)) > THRESHOLD_CONTRAST;
  const { thresholds, moves } = sample.table.spec;
  // Those who only leave out a step of a routine are no strategy of their own.
  const isWholeRoutine = ({ measure, at }: Threshold): boolean =>
    measure.of === "routine" && at === measure.moves.length;
  if (thresholds.some((own) => !isWholeRoutine(own) && divides(own)) || evidenceFor(sample, both, sides)) return true;
  return findGaps(
    moves.length,
    both.map(({ trace }) => trace),
    fewest,
  ).some(divides);
}

function groupsOf<T>(rows: readonly T[], labels: readonly number[], classes: number): T[][] {
  return range(classes).map((k) => rows.filter((_, place) => labels[place] === k));
}
