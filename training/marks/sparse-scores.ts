/** Marks as the IRT fit takes them: only those that were given, each as an index into its item's score values. */
import { range, shuffler } from "d3-array";
import { columnsOf } from "../../core/marks/likelihoods.ts";
import { checkMark } from "../../core/marks/matrix.ts";
import { type MarkedItem, maxMark } from "../../core/marks/model.ts";
import type { Random } from "../../core/random.ts";
import { markedItems, nearestScore } from "./score-values.ts";
import type { SparseMarks } from "./sparse-marks.ts";

export interface SparseScores {
  students: number;
  items: readonly MarkedItem[];
  /** Where each student's marks start in `columns` and `scores`. One more entry closes the last. */
  starts: Int32Array;
  columns: Int32Array;
  scores: Int8Array;
  /** Each student's population, numbered from 0. Each has its own distribution of ability. */
  populations: Int32Array;
}

/** A row for each student. Marks on anything but `items`, which are matched by id, are left out. */
export function encodeScores(given: SparseMarks, items: readonly MarkedItem[] = markedItems(given)): SparseScores {
  const indexOf = new Int32Array(given.items.length).fill(-1);
  for (const [j, column] of columnsOf(items, given).entries()) if (column >= 0) indexOf[column] = j;
  const limits = items.map((item) => ({ id: item.id, max: maxMark(item), maxInferred: item.maxInferred }));
  const students = given.students.length;
  const starts = new Int32Array(students + 1);
  const columns = new Int32Array(given.marks.length);
  const scores = new Int8Array(given.marks.length);
  let next = 0;
  for (let row = 0; row < students; starts[++row] = next) {
    for (let i = given.starts[row]; i < given.starts[row + 1]; i++) {
      const j = indexOf[given.columns[i]];
      if (j < 0) continue;
      checkMark(limits[j], given.marks[i], given.students[row]);
      columns[next] = j;
      scores[next++] = nearestScore(items[j].scoreValues, given.marks[i]);
    }
  }
  const populations = new Int32Array(students);
  return { students, items, starts, columns: columns.slice(0, next), scores: scores.slice(0, next), populations };
}

export function selectScores(all: SparseScores, rows: ArrayLike<number>): SparseScores {
  const starts = new Int32Array(rows.length + 1);
  for (let i = 0; i < rows.length; i++) starts[i + 1] = starts[i] + all.starts[rows[i] + 1] - all.starts[rows[i]];
  const columns = new Int32Array(starts[rows.length]);
  const scores = new Int8Array(columns.length);
  for (let i = 0; i < rows.length; i++) {
    for (let to = starts[i], from = all.starts[rows[i]]; to < starts[i + 1]; to++, from++) {
      columns[to] = all.columns[from];
      scores[to] = all.scores[from];
    }
  }
  const populations = Int32Array.from(rows, (row) => all.populations[row]);
  return { students: rows.length, items: all.items, starts, columns, scores, populations };
}

/** The same students and items, with no marks on some of the items. */
export function withoutMarksOn(all: SparseScores, items: ReadonlySet<number>): SparseScores {
  if (items.size === 0) return all;
  const isKept = (_: number, i: number): boolean => !items.has(all.columns[i]);
  const starts = new Int32Array(all.starts.length);
  for (let row = 0, kept = 0; row < all.students; starts[++row] = kept)
    for (let i = all.starts[row]; i < all.starts[row + 1]; i++) if (!items.has(all.columns[i])) kept++;
  return { ...all, starts, columns: all.columns.filter(isKept), scores: all.scores.filter(isKept) };
}

/** The students who have a mark, in an order set by their marks alone, so that no fit depends on the order of the file. */
export function sortScores(all: SparseScores): SparseScores {
  const { starts, columns, scores, populations } = all;
  const lengthOf = (row: number): number => starts[row + 1] - starts[row];
  const byMarks = (a: number, b: number): number => {
    for (let i = starts[a], k = starts[b]; i < starts[a + 1]; i++, k++) {
      const order = columns[i] - columns[k] || scores[i] - scores[k];
      if (order) return order;
    }
    return 0;
  };
  const rows = range(all.students).filter(lengthOf);
  rows.sort((a, b) => populations[a] - populations[b] || lengthOf(a) - lengthOf(b) || byMarks(a, b));
  return selectScores(all, rows);
}

/** At most `limit` of so many rows at random, still in order. */
export const sampleRows = (rows: number, limit: number, random: Random): Int32Array =>
  Int32Array.from(shuffler(random)(range(rows)).slice(0, limit)).sort();

export const sampleScores = (all: SparseScores, limit: number, random: Random): SparseScores =>
  all.students <= limit ? all : selectScores(all, sampleRows(all.students, limit, random));

/** The same marks for items that may have dropped score values that nobody had. */
export function withItems(all: SparseScores, items: readonly MarkedItem[]): SparseScores {
  if (items.every(({ scoreValues }, j) => scoreValues.length === all.items[j].scoreValues.length))
    return { ...all, items };
  const indexes = all.items.map(({ scoreValues }, j) =>
    scoreValues.map((value) => items[j].scoreValues.indexOf(value)),
  );
  return { ...all, items, scores: all.scores.map((score, i) => indexes[all.columns[i]][score]) };
}

/** For each item, how many students got each score value. */
export function scoreCounts({ items, columns, scores }: SparseScores): Float64Array[] {
  const counts = items.map(({ scoreValues }) => new Float64Array(scoreValues.length));
  for (let i = 0; i < scores.length; i++) counts[columns[i]][scores[i]]++;
  return counts;
}

/** The most items that any student has. */
export const longestForm = ({ starts }: SparseScores): number =>
  starts.reduce((longest, start, row) => Math.max(longest, start - (starts[row - 1] ?? 0)), 0);
