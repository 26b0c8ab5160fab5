/**
 * Finds where a class's list starts and ends, by the rows next to it that are its statistics. Several such rows look like
 * one another and spoil each other's means and counts, so none of them can be judged alone.
 */
import { cross, greatest, range, sum } from "d3-array";
import type { GridRow } from "../grid.ts";
import type { ColumnProfile } from "./profile.ts";
import { asFigures, asMaxima, type Marks, marksReader } from "./row-figures.ts";
import { asStatistic, asWholeFigures, EXACT_MEANS_BITS, extremeOf } from "./row-statistics.ts";

/** The rows just above or just under some students that are statistics of their marks, or figures of some other kind. */
export interface SummaryRun {
  students: GridRow[];
  rows: GridRow[];
  /** Those that stand beyond a row of exact means, and so are not among the students whom it is of. */
  beyondMeans: GridRow[];
  /** Whether it goes on to a gap or to the table's edge, where late entries under an average are followed by others. */
  isClosed: boolean;
  /** Whether it has both the highest and the lowest marks, as two students side by side seldom do. */
  hasRange: boolean;
}

const MOST_AROUND = { above: 7, under: 16 };
/** Maxima and weights may stand above the students, and be no statistic of them. */
const MOST_DESCRIBING = 2;
const FEWEST_STUDENTS = 4;
/** Most cuts are ruled out by this many columns. */
const PROBED = 5;
/** What it costs to leave a row out of the list, what a range adds, and what must be saved in all to pay for the search. */
const BITS = { statistic: 2, unexplained: 5, range: 8, least: 11 };

const bitsOf = (row: GridRow, marks: Marks): number => Math.max(0, asStatistic(row, marks), asWholeFigures(row, marks));

/**
 * @param rows One class's, in order, each with some number among its marks.
 * @param standsApart Whether something other than a student's row comes between one of them and the last.
 */
export function summaryRuns(
  rows: GridRow[],
  questions: readonly ColumnProfile[],
  standsApart: (row: GridRow) => boolean,
): SummaryRun[] {
  const [probe, marksOf] = [questions.slice(0, PROBED), questions].map((some) => marksReader(rows, some));
  const ends = range(rows.length, Math.max(FEWEST_STUDENTS, rows.length - MOST_AROUND.under) - 1, -1);
  const endsList = (end: number): boolean => end === rows.length || standsApart(rows[end]);
  const cuts = cross(range(MOST_AROUND.above + 1), ends).flatMap(([start, end]) => {
    if (end - start < FEWEST_STUDENTS || (start > MOST_DESCRIBING && !endsList(end))) return [];
    const students = rows.slice(start, end);
    // A share of the maxima is not among the statistics tried, and may come first.
    const nearest = [...(endsList(end) ? rows.slice(Math.max(0, start - 2), start) : []), ...rows.slice(end, end + 2)];
    const probed = probe(students);
    if (!nearest.some((row) => bitsOf(row, probed) > 0)) return [];
    const marks = marksOf(students);
    const foot = rows.slice(
      end,
      ends.findLast((each) => each > end && endsList(each)),
    );
    const sides = [rows.slice(0, start).toReversed(), foot].map((side) => weighSide(side, marks));
    const isMaxima = start > sides[0].rows.length && asMaxima(rows[0], marks, 0) !== undefined;
    const unexplained = start + foot.length - sum(sides, (side) => side.rows.length) - Number(isMaxima);
    return { students, sides, bits: sum(sides, ({ bits }) => bits) - BITS.unexplained * unexplained };
  });
  const best = greatest(cuts, ({ bits }) => bits);
  if (!best || best.bits < BITS.least) return [];
  return best.sides.map(({ bits: _, ...run }) => ({ ...run, students: best.students }));
}

/** @param side Rows in order outwards from the students. The run ends at the first that could be one more student's. */
function weighSide(side: GridRow[], marks: Marks): Omit<SummaryRun, "students"> & { bits: number } {
  const found = side.map((row) => ({ row, bits: bitsOf(row, marks), extreme: extremeOf(row, marks) }));
  const stop = found.findIndex(({ row, bits }) => bits === 0 && !(asFigures(row, marks) > 0));
  const run = stop < 0 ? found : found.slice(0, stop);
  // A last student with no marks right is no second row of lowest marks, nor are two students alike two medians.
  const different = new Map(
    run.map(({ row, bits, extreme }) => [
      extreme ?? marks.map(({ question }) => row.cells[question.column]).join(),
      bits,
    ]),
  );
  const means = run.findIndex(({ row }) => asStatistic(row, marks) > EXACT_MEANS_BITS);
  const hasRange = different.has("highest") && different.has("lowest");
  return {
    rows: run.map(({ row }) => row),
    beyondMeans: means < 0 ? [] : run.slice(means + 1).map(({ row }) => row),
    isClosed: stop < 0,
    hasRange,
    bits: sum(different.values()) + (hasRange ? BITS.range : 0) - BITS.statistic * run.length,
  };
}
