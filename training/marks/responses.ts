/** Marks as the models of a whole test take them: a byte for each cell, holding an index into the item's score values. */
import { sum } from "d3-array";
import { isPass, type MarksMatrix } from "../../core/marks/matrix.ts";
import { type MarkedItem, maxMark } from "../../core/marks/model.ts";
import type { Random } from "../../core/random.ts";
import { asSparseMarks } from "./sparse-marks.ts";
import { encodeScores, type SparseScores, sampleRows } from "./sparse-scores.ts";

export const MISSING = -1;

export interface Responses {
  students: number;
  items: readonly MarkedItem[];
  /** `scores[student * items.length + item]`, or MISSING. */
  scores: Int8Array;
  /** Laid out alike: 1 for over half marks, 0 for half or under, or MISSING. */
  passes: Int8Array;
}

/** `items` are the matrix's columns, or some of them. */
export const encodeResponses = (matrix: MarksMatrix, items?: readonly MarkedItem[]): Responses =>
  responsesOf(encodeScores(asSparseMarks(matrix), items));

export function responsesOf({ students, items, starts, columns, scores: given }: SparseScores): Responses {
  const scores = new Int8Array(students * items.length).fill(MISSING);
  const passes = scores.slice();
  const sides = items.map((item) => item.scoreValues.map((value) => Number(isPass(value, maxMark(item)))));
  for (let row = 0; row < students; row++) {
    for (let i = starts[row]; i < starts[row + 1]; i++) {
      scores[row * items.length + columns[i]] = given[i];
      passes[row * items.length + columns[i]] = sides[columns[i]][given[i]];
    }
  }
  return { students, items, scores, passes };
}

export function sparseScores({ students, items, scores }: Responses): SparseScores {
  const given = scores.filter((score) => score !== MISSING);
  const starts = new Int32Array(students + 1);
  const columns = new Int32Array(given.length);
  for (let row = 0, next = 0; row < students; starts[++row] = next)
    for (let j = 0; j < items.length; j++) if (scores[row * items.length + j] !== MISSING) columns[next++] = j;
  return { students, items, starts, columns, scores: given, populations: new Int32Array(students) };
}

export function selectResponses({ items, scores, passes }: Responses, rows: ArrayLike<number>): Responses {
  const width = items.length;
  const select = (cells: Int8Array): Int8Array => {
    const selected = new Int8Array(rows.length * width);
    for (let i = 0; i < rows.length; i++) {
      for (let j = 0; j < width; j++) selected[i * width + j] = cells[rows[i] * width + j];
    }
    return selected;
  };
  return { students: rows.length, items, scores: select(scores), passes: select(passes) };
}

/** The students who have a mark, shuffled by their marks alone, so that no fold or sample depends on the order of the file. */
export function inCanonicalOrder(responses: Responses): Responses {
  const { students, scores } = responses;
  const width = responses.items.length;
  const givenHash = new Int32Array(students);
  const scoreHash = new Int32Array(students);
  const rows: number[] = [];
  for (let row = 0; row < students; row++) {
    let marked = false;
    for (let j = 0; j < width; j++) {
      const score = scores[row * width + j];
      if (score === MISSING) givenHash[row] = Math.imul(givenHash[row] ^ (j + 1), 0x01000193);
      else marked = true;
      scoreHash[row] = Math.imul(scoreHash[row] ^ (score + 2), 0x01000193);
    }
    if (marked) rows.push(row);
  }
  const byScores = (a: number, b: number): number => {
    for (let j = 0; j < width; j++) {
      if (scores[a * width + j] !== scores[b * width + j]) return scores[a * width + j] - scores[b * width + j];
    }
    return 0;
  };
  rows.sort((a, b) => givenHash[a] - givenHash[b] || scoreHash[a] - scoreHash[b] || byScores(a, b));
  return selectResponses(responses, rows);
}

/** At most `limit` students at random, still in order. */
export function sampleResponses(responses: Responses, limit: number, random: Random): Responses {
  if (responses.students <= limit) return responses;
  return selectResponses(responses, sampleRows(responses.students, limit, random));
}

/** One more student, shared among the score values, so that no count is 0. */
export const withPriorStudent = (counts: Float64Array): Float64Array =>
  counts.map((count) => count + 1 / counts.length);

/** For each item, the share of students with each score value. */
export function scoreFrequencies({ items, scores }: Responses): Float64Array[] {
  return items.map(({ scoreValues }, j) => {
    const counts = columnCounts(scores, j, items.length, scoreValues.length);
    const total = sum(counts) + 1;
    return withPriorStudent(counts).map((count) => count / total);
  });
}

/** With half a student added on each side, so that none is 0 or 1. */
export function passRates({ items, passes }: Responses): Float64Array {
  return Float64Array.from(items, (_, j) => {
    const [failed, passed] = columnCounts(passes, j, items.length, 2);
    return (passed + 0.5) / (failed + passed + 1);
  });
}

/** How often each of so many values occurs in one column. */
function columnCounts(cells: Int8Array, column: number, width: number, values: number): Float64Array {
  const counts = new Float64Array(values);
  for (let cell = column; cell < cells.length; cell += width) if (cells[cell] !== MISSING) counts[cells[cell]]++;
  return counts;
}
