/**
 * Finds an item's groups of like traces. From one group of everyone, each round cuts in two the groups that the evidence
 * divides, lets EM move traces among all the groups, and joins any two that the evidence no longer tells apart.
 *
 * Nothing is drawn at random, so the same logs give the same groups under any seed.
 */
import { descending, greatest, sum } from "d3-array";
import type { Threshold } from "../../core/strategies/features.ts";
import { measureOf } from "../../core/strategies/trace.ts";
import { type Evidence, evidenceFor } from "./evidence.ts";
import { findGap, measuresOf } from "./gaps.ts";
import { type Emphasis, fitMixture, overdispersion } from "./mixture.ts";
import type { Row, Sample } from "./sample.ts";
import { startsByMove, startsByStep } from "./starts.ts";

export const MOST_STRATEGIES = 6;
const MOST_ROUNDS = 5;
const CUT_ITERATIONS = 10;
const REFIT_ITERATIONS = 30;

export interface Grouping {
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
  let groups = [sample.rows];
  const tried = new Set<string>();
  const places = new Map(sample.rows.map((row, place) => [row, place]));
  for (let round = 0; round < MOST_ROUNDS && groups.length < MOST_STRATEGIES; round++) {
    const cuts = groups.flatMap((rows) => {
      const key = `${rows.length} ${sum(rows, (row) => places.get(row))}`;
      const cut = tried.has(key) ? undefined : bestCut(sample, rows, fewest, groups.length > 1);
      tried.add(key);
      return cut ? [{ rows, ...cut }] : [];
    });
    if (cuts.length === 0) break;
    const made = cuts.sort((a, b) => descending(a.gain, b.gain)).slice(0, MOST_STRATEGIES - groups.length);
    for (const { threshold } of made) if (threshold) addThreshold(sample, threshold);
    groups = groups.flatMap((rows) => made.find((cut) => cut.rows === rows)?.halves ?? [rows]);
    groups = settle(sample, groups, fewest);
  }
  if (groups.length < 2) return undefined;
  return { classes: groups.length, weights: refit(sample, groups, 1).weights };
}

function bestCut(sample: Sample, rows: Row[], fewest: number, mayBeFiner: boolean): Cut | undefined {
  if (rows.length < 2 * fewest) return undefined;
  const cutsBy = (emphasis: Emphasis, starts: number[][]): (Cut & Evidence)[] =>
    starts.flatMap((labels) => {
      const sides = fitMixture(sample, rows, { labels, classes: 2 }, emphasis, CUT_ITERATIONS).labels;
      const halves = groupsOf(rows, sides, 2);
      const evidence = halves.every((half) => half.length >= fewest) && evidenceFor(sample, rows, sides);
      return evidence && ((mayBeFiner && emphasis.flags > 0) || evidence.kind === "clear")
        ? [{ halves, ...evidence }]
        : [];
    });
  const best = (cuts: Cut[]): Cut | undefined => greatest(cuts, ({ gain }) => gain);
  return (
    best(cutsBy({ flags: 1, steps: 0 }, startsByMove(sample, rows))) ??
    best(cutsBy({ flags: 0, steps: 1 }, startsByStep(sample, rows))) ??
    cutAtGap(sample, rows, fewest)
  );
}

function cutAtGap({ table }: Sample, rows: Row[], fewest: number): Cut | undefined {
  const traces = rows.map(({ trace }) => trace);
  const gaps = measuresOf(table.spec.moves.length).flatMap((measure) => findGap(measure, traces, fewest) ?? []);
  const gap = greatest(gaps, ({ z }) => z);
  if (!gap) return undefined;
  const threshold = { measure: gap.measure, at: gap.at };
  const sides = traces.map((trace) => Number(measureOf(gap.measure, trace) >= gap.at));
  return { halves: groupsOf(rows, sides, 2), gain: 0, threshold };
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

/** Refits until every group is large enough, and unlike every other. */
function settle(sample: Sample, start: Row[][], fewest: number): Row[][] {
  let groups = start;
  while (groups.length > 1) {
    const refitted = groupsOf(sample.rows, refit(sample, groups, REFIT_ITERATIONS).labels, groups.length);
    groups = refitted.filter((rows) => rows.length >= fewest);
    if (groups.length < refitted.length) continue;
    const pairs = groups.flatMap((a, place) => groups.slice(place + 1).map((b) => [a, b]));
    const alike = pairs.find(([a, b]) => !areDistinct(sample, a, b));
    if (!alike) return groups;
    groups = [...groups.filter((rows) => !alike.includes(rows)), alike.flat()];
  }
  return [sample.rows];
}

/** Fits to the groups' rows, then places every row of the sample. */
function refit(sample: Sample, groups: readonly Row[][], iterations: number): ReturnType<typeof fitMixture> {
  const emphasis = { flags: 1, steps: 1 / overdispersion(sample.table.spec.moves.length, groups) };
  const labelOf = new Map(groups.flatMap((rows, label) => rows.map((row) => [row, label])));
  const labels = sample.rows.map((row) => labelOf.get(row) ?? -1);
  return fitMixture(sample, sample.rows, { labels, classes: groups.length }, emphasis, iterations);
}

function areDistinct(sample: Sample, a: Row[], b: Row[]): boolean {
  const both = [...a, ...b];
  const sides = both.map((_, place) => Number(place >= a.length));
  const shareOver = (rows: readonly Row[], { measure, at }: Threshold): number =>
    sum(rows, ({ trace }) => Number(measureOf(measure, trace) >= at)) / rows.length;
  const divides = (threshold: Threshold): boolean => Math.abs(shareOver(a, threshold) - shareOver(b, threshold)) > 0.7;
  return sample.table.spec.thresholds.some(divides) || evidenceFor(sample, both, sides) !== undefined;
}

function groupsOf(rows: readonly Row[], labels: readonly number[], classes: number): Row[][] {
  return Array.from({ length: classes }, (_, k) => rows.filter((_row, place) => labels[place] === k));
}
