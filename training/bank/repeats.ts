/**
 * Tells how many of an anchor's marks are among those now being trained on, so that none counts twice.
 *
 * A bundle may not hold a list of attempts, even hashed: a short test has so few patterns of marks that they could be tried
 * in turn. It holds a count sketch of each cohort instead (Charikar, Chen and Farach-Colton 2002). Every mark, less its
 * item's and its student's mean, is added to one of k sums, with a sign and a place hashed from the student and the item.
 * The same marks add up alike, and others only by chance, so for an earlier cohort's sums a and the present one's b,
 *
 *   the share of the earlier marks that are here ≈ a · b / a · a
 *
 * There is at most one sum for each student, and each mixes many students' marks.
 */
import { sum } from "d3-array";
import { versionOf } from "../../core/bank/item.ts";
import type { CohortSketch } from "../../core/marks/model.ts";
import { clamp } from "../../core/maths.ts";
import { hashText, uniformFrom } from "../../core/random.ts";
import { markCounts, type SparseMarks } from "../marks/sparse-marks.ts";

/** A power of 2. The share is then known to about 3%. */
const MOST_SUMS = 1024;
/** An estimate within this many standard errors, or this share, of none or all is taken for that. */
const NEAR = { errors: 3, share: 0.05 };

/** In whole hundredths of the maximum, so that the order of the rows cannot change a sum. */
export function sketchSums(given: SparseMarks): number[] {
  const { students, items, starts, columns, marks } = given;
  const shares = new Int32Array(marks.length);
  const totals = new Float64Array(items.length);
  for (let i = 0; i < shares.length; i++) {
    shares[i] = Math.round((100 * marks[i]) / items[columns[i]].max);
    totals[columns[i]] += shares[i];
  }
  const means = markCounts(given).map((count, j) => Math.round(totals[j] / count));
  const itemHashes = items.map((item) => hashText(`${item.id}\n${versionOf(item)}`));
  const sums = new Float64Array(MOST_SUMS);
  students.forEach((student, row) => {
    const studentHash = hashText(student);
    let surplus = 0;
    for (let i = starts[row]; i < starts[row + 1]; i++) surplus += shares[i] - means[columns[i]];
    const own = Math.round(surplus / (starts[row + 1] - starts[row]));
    for (let i = starts[row]; i < starts[row + 1]; i++) {
      const place = Math.floor(2 * MOST_SUMS * uniformFrom(studentHash, itemHashes[columns[i]]));
      sums[place >> 1] += (place & 1 ? -1 : 1) * (shares[i] - means[columns[i]] - own);
    }
  });
  return Array.from(sums);
}

/** `sums` are those of `sketchSums`. */
export function sketchCohort(sums: readonly number[], students: number, marks: number): CohortSketch {
  return { sums: folded(sums, Math.min(MOST_SUMS, 2 ** Math.floor(Math.log2(students)))), students, marks, weight: 1 };
}

function folded(sums: readonly number[], length: number): number[] {
  const fewer = new Array<number>(length).fill(0);
  for (const [i, value] of sums.entries()) fewer[i % length] += value;
  return fewer;
}

/**
 * Of the marks of these cohorts that could be repeated, the share that is.
 *
 * @param possible Σ over the items of the lesser of their marks in these cohorts and now.
 * @param marks How many there are now.
 */
export function repeatedShare(
  cohorts: readonly CohortSketch[],
  sums: readonly number[],
  possible: number,
  marks: number,
): number {
  if (possible === 0) return 0;
  const found = cohorts.map((cohort) => ({ ...shareOf(cohort, sums), held: cohort.weight * cohort.marks }));
  const share = sum(found, ({ share: own, held }) => own * held) / possible;
  const error = Math.sqrt(sum(found, ({ error: own, held }) => (own * held) ** 2)) / possible;
  // Were all repeated, only the other marks would blur the estimate. So a small new class is not taken for the last by chance.
  const blur = sum(cohorts, (own) => (own.weight ** 2 * own.marks * (marks - possible)) / Math.max(1, own.sums.length));
  const isNear = (to: number, by: number): boolean => Math.abs(share - to) <= Math.max(NEAR.share, NEAR.errors * by);
  if (share >= 0.5 && isNear(1, Math.min(error, Math.sqrt(blur) / possible))) return 1;
  return isNear(0, error) ? 0 : clamp(share, 0, 1);
}

/** A cohort with nothing to know it by is taken to be here. Counting too little is the smaller fault. */
function shareOf({ sums: earlier }: CohortSketch, sums: readonly number[]): { share: number; error: number } {
  const squares = sum(earlier, (value) => value ** 2);
  if (earlier.length < 2 || squares === 0) return { share: 1, error: 0 };
  const now = folded(sums, earlier.length);
  const share = sum(earlier, (value, i) => value * now[i]) / squares;
  const unexplained = sum(earlier, (value, i) => (now[i] - share * value) ** 2);
  return { share, error: Math.sqrt(unexplained / squares / (earlier.length - 1)) };
}
