import { ascending, group, shuffler } from "d3-array";
import type { LabelledAttempt } from "../../core/attempt.ts";
import { InputError } from "../../core/errors.ts";
import { seededRandom } from "../../core/random.ts";
import { meanOf } from "./figures.ts";

export interface Folds {
  count: number;
  /** Each row's fold, from 0. */
  of: Int32Array;
}

/**
 * Deals students into folds in order of outcome, so that every fold spans the range. A student's retakes stay together,
 * and the result does not depend on the order of the rows.
 */
export function stratifiedFolds(
  students: readonly string[],
  outcomes: ArrayLike<number>,
  count: number,
  seed: number,
): Folds {
  const shuffle = shuffler(seededRandom(seed));
  const rowsByStudent = [...group(students.keys(), (row) => students[row])].sort(([a], [b]) => ascending(a, b));
  const ranked = shuffle(rowsByStudent)
    .map(([, rows]) => ({ rows, outcome: meanOf(rows.length, (i) => outcomes[rows[i]] || 0) }))
    .sort((a, b) => a.outcome - b.outcome);
  const deal = Array.from({ length: Math.min(count, ranked.length) }, (_, fold) => fold);
  const of = new Int32Array(students.length);
  ranked.forEach(({ rows }, rank) => {
    if (rank % deal.length === 0) shuffle(deal);
    for (const row of rows) of[row] = deal[rank % deal.length];
  });
  return { count: deal.length, of };
}

/** The folds that the attempts carry, or else stratified ones. */
export function foldsOf(attempts: readonly LabelledAttempt[], count: number, seed: number): Folds {
  const names = [...new Set(attempts.flatMap(({ fold }) => fold ?? []))].sort();
  if (names.length === 0) return stratifyAttempts(attempts, count, seed);
  if (names.length === 1) throw new InputError("The folds put every student in one fold; two or more are needed.");
  const foldByStudent = new Map<string, string>();
  const of = Int32Array.from(attempts, ({ student, fold }) => {
    if (fold === undefined) throw new InputError(`Student ${student} has no fold. Give every student one, or none.`);
    if ((foldByStudent.get(student) ?? fold) !== fold) throw new InputError(`Student ${student} is in two folds.`);
    foldByStudent.set(student, fold);
    return names.indexOf(fold);
  });
  return { count: names.length, of };
}

export function stratifyAttempts(attempts: readonly LabelledAttempt[], count: number, seed: number): Folds {
  const students = attempts.map(({ student }) => student);
  return stratifiedFolds(students, attempts.map(overallOutcome), count, seed);
}

function overallOutcome({ ability, efficient, marks = {} }: LabelledAttempt): number {
  const values = Object.values(marks);
  return ability ?? (values.length > 0 ? meanOf(values.length, (i) => values[i]) : Number(efficient ?? 0));
}
