/**
 * Finds where a class's list starts and ends, by the rows around it that are its statistics. Several such rows look like
 * one another and spoil each other's means and counts, so none of them can be judged alone.
 */
import { cross, greatest, range, sum } from "d3-array";
import type { GridRow } from "../grid.ts";
import { SAMPLE_ROWS } from "../header.ts";
import type { ColumnProfile } from "./profile.ts";
import { asFigures, marksReader } from "./row-figures.ts";
import { asStatistic, asWholeFigures, extremeOf } from "./row-statistics.ts";

export interface SummaryRun {
  students: GridRow[];
  /** The rows above and under them. Only some need be statistics. */
  around: GridRow[];
  /** Those that are. */
  statistics: GridRow[];
  /** Whether both the highest and the lowest marks are among them, as no two students' often are. */
  hasRange: boolean;
}

const MOST_AROUND = { above: 7, under: 16 };
/** Maxima, weights or a key may stand above the students, and be no statistic of them. */
const MOST_DESCRIBING = 2;
const FEWEST_STUDENTS = 4;
/** Most cuts are ruled out by this many columns. */
const PROBED = 5;
/** What a row around the list costs, and what the statistics must save in all: more than one row of highest marks does. */
const BITS = { statistic: 2, other: 5, least: 11 };

/** @param rows One class's, in order, each with some number among its marks. */
export function summaryRun(rows: GridRow[], questions: readonly ColumnProfile[]): SummaryRun | undefined {
  if (rows.length > SAMPLE_ROWS) return undefined;
  const [probe, marksOf] = [questions.slice(0, PROBED), questions].map((some) => marksReader(rows, some));
  const bitsOf: typeof asStatistic = (row, marks) => Math.max(0, asStatistic(row, marks), asWholeFigures(row, marks));
  const ends = range(rows.length, Math.max(FEWEST_STUDENTS, rows.length - MOST_AROUND.under) - 1, -1);
  const endsList = (end: number): boolean => end === rows.length || rows[end].number > rows[end - 1].number + 1;
  const cuts = cross(range(MOST_AROUND.above + 1), ends).flatMap(([start, end]) => {
    if (end - start < FEWEST_STUDENTS || (start > MOST_DESCRIBING && !endsList(end))) return [];
    const students = rows.slice(start, end);
    // A share of the maxima is not among the statistics tried, and may come first.
    const nearest = [...(endsList(end) ? rows.slice(Math.max(0, start - 2), start) : []), ...rows.slice(end, end + 2)];
    const probed = probe(students);
    if (!nearest.some((row) => bitsOf(row, probed) > 0)) return [];
    const around = [...rows.slice(0, start), ...rows.slice(end)];
    const marks = marksOf(students);
    const found = around.map((row) => ({ row, bits: bitsOf(row, marks), extreme: extremeOf(row, marks) }));
    // A last student with no marks right is no second row of lowest marks, nor are two students alike two medians.
    const different = new Map(
      found.map(({ row, bits, extreme }) => [extreme ?? questions.map(({ column }) => row.cells[column]).join(), bits]),
    );
    const isApart = (row: GridRow): boolean => range(end, rows.indexOf(row) + 1).some(endsList);
    const couldBeStudents = found.filter(
      ({ row, bits }) => bits === 0 && row !== rows[0] && !isApart(row) && !(asFigures(row, marks) > 0),
    );
    const run = {
      students,
      around,
      statistics: found.flatMap(({ row, bits }) => (bits > 0 ? row : [])),
      hasRange: different.has("highest") && different.has("lowest"),
    };
    return {
      run,
      bits: sum(different.values()) - BITS.statistic * run.statistics.length - BITS.other * couldBeStudents.length,
    };
  });
  const best = greatest(cuts, ({ bits, run }) => bits - run.around.length / MOST_AROUND.under);
  return best && best.bits >= BITS.least ? best.run : undefined;
}
