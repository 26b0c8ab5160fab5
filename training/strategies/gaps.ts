/**
 * Finds a gap in a count or a time: a range that few students are in, with many on either side. Some students are slower
 * than others and some do more, and without a gap that makes no groups.
 */
import { bisectLeft, range } from "d3-array";
import type { Threshold } from "../../core/strategies/features.ts";
import { type Measure, measureOf, OTHER, RETURN, type Trace, WHOLE_MEASURES } from "../../core/strategies/trace.ts";
import { toFiveFigures } from "../manifest-numbers.ts";
import { holdersOf } from "./sample.ts";

/**
 * Ranges are this wide in ln(1 + value): a little over a doubling. The spaces between the multiples of a number are all
 * narrower, so neither a loop of three moves nor a clock that counts minutes leaves a gap.
 */
const WIDTH = 0.7;
const STRIDE = WIDTH / 5;
/** A gap is at most this dense, against the densest range on its sparser side. */
const DEPTH = 0.4;
/** Students who make a move at all tend to make it a few times running, which leaves a shallow gap at 1. */
const COUNT_DEPTH = 0.12;
/** In students, so that a small sample does not show such a gap by chance. */
const COUNT_MARGIN = 2;
/** In standard errors. Many ranges of many measures are looked at. */
const LEAST_Z = 3;

interface Gap extends Threshold {
  z: number;
}

/** The clearest gap in each measure that has one, with at least `fewest` traces on each side. */
export function findGaps(moveCount: number, traces: readonly Trace[], fewest: number): Gap[] {
  const counts = range(moveCount).flatMap((move): Measure[] => (move === OTHER ? [] : [{ of: "count", move }]));
  return [...WHOLE_MEASURES, ...counts].flatMap((measure) => findGap(measure, traces, fewest) ?? []);
}

/** A move belongs to a cut's routine where the shares of its two sides that make it differ by this. */
const LEAST_CONTRAST = 0.25;
/** Two moves may be one deed, such as opening and closing a tool. */
const SHORTEST_ROUTINE = 3;
/** A routine that is left at any point has about half as many in the middle third as at either end. */
const ROUTINE_DEPTH = 0.2;

/**
 * A gap in how many of the moves that tell two sides apart were made: many made most of them, many hardly any, and few about
 * half. A short routine against none is too small a difference in length to leave a gap there.
 */
export function findRoutineGap(moveCount: number, sides: readonly Trace[][]): Threshold | undefined {
  const shares = sides.map((traces) =>
    Array.from(
      holdersOf(
        traces.map(({ moves }) => moves),
        moveCount,
      ),
      (makers) => makers / traces.length,
    ),
  );
  const [ofFirst, ofSecond] = [0, 1].map((side) =>
    range(RETURN, moveCount).filter((move) => shares[side][move] - shares[1 - side][move] >= LEAST_CONTRAST),
  );
  const moves = ofFirst.length > ofSecond.length ? ofFirst : ofSecond;
  if (moves.length < SHORTEST_ROUTINE) return undefined;
  const measure: Measure = { of: "routine", moves };
  const thirds = [0, 0, 0];
  for (const trace of sides.flat()) thirds[Math.min(2, Math.floor((3 * measureOf(measure, trace)) / moves.length))]++;
  const isGap = thirds[1] + COUNT_MARGIN <= ROUTINE_DEPTH * Math.min(thirds[0], thirds[2]);
  return isGap ? { measure, at: Math.ceil(moves.length / 2) } : undefined;
}

function findGap(measure: Measure, traces: readonly Trace[], fewest: number): Gap | undefined {
  const values: number[] = [];
  for (const trace of traces) {
    const value = measureOf(measure, trace);
    if (value >= 0) values.push(value);
  }
  const sorted = Float64Array.from(values).sort();
  const isCount = measure.of === "count" || measure.of === "work";
  if (values.length < 2 * fewest) return undefined;
  const [lowest, highest] = [sorted[fewest - 1], sorted[values.length - fewest]].map(Math.log1p);
  if (highest - lowest < WIDTH) return undefined;
  const ranges = range(Math.log1p(sorted[0]) - WIDTH + STRIDE / 2, highest + WIDTH, STRIDE).map((start) => ({
    students: bisectLeft(sorted, Math.expm1(start + WIDTH)) - bisectLeft(sorted, Math.expm1(start)),
    middle: start + WIDTH / 2,
  }));
  const depth = measure.of === "count" ? COUNT_DEPTH : DEPTH;
  const margin = measure.of === "count" ? COUNT_MARGIN : 0;
  const apart = Math.round(WIDTH / STRIDE);
  const gaps = ranges.flatMap((gap, place) => {
    if (gap.middle <= lowest || gap.middle > highest) return [];
    const sides = [ranges.slice(0, Math.max(0, place - apart + 1)), ranges.slice(place + apart)];
    const beside = Math.min(...sides.map((side) => Math.max(0, ...side.map(({ students }) => students))));
    const z = (beside - gap.students) / Math.sqrt(beside + gap.students);
    return z >= LEAST_Z && gap.students + margin <= depth * beside ? [{ ...gap, z }] : [];
  });
  if (gaps.length === 0) return undefined;
  const fewestInGap = Math.min(...gaps.map(({ students }) => students));
  const emptiest = gaps.filter(({ students }) => students === fewestInGap);
  const { middle, z } = emptiest[Math.floor(emptiest.length / 2)];
  return { measure, at: isCount ? Math.ceil(Math.expm1(middle)) : toFiveFigures(Math.expm1(middle)), z };
}
