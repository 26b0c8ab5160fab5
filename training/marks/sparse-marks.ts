/** Only the marks that were given, so that a large bank costs no more than its forms. */
import { sum } from "d3-array";
import type { MarkedAttempt } from "../../core/attempt.ts";
import { describeMarkedItems, type MarksMatrix, type MatrixItem } from "../../core/marks/matrix.ts";

export interface SparseMarks {
  students: readonly string[];
  items: readonly MatrixItem[];
  /** Where each student's marks start in `columns` and `marks`. One more entry closes the last. */
  starts: Int32Array;
  /** Each mark's item, ascending within a student. */
  columns: Int32Array;
  marks: Float64Array;
}

/** A row for each attempt, with the items of `describeMarkedItems`. */
export function sparseMarks(attempts: readonly MarkedAttempt[], knownItems?: readonly MatrixItem[]): SparseMarks {
  const items = describeMarkedItems(attempts, knownItems);
  const columnOf = new Map(items.map(({ id }, column) => [id, column]));
  const students = attempts.map(({ student }) => student);
  const count = sum(attempts, ({ marks = {} }) => Object.keys(marks).length);
  return gather(students, items, count, (row, add) => {
    const { marks = {} } = attempts[row];
    const columns = Int32Array.from(Object.keys(marks), (id) => columnOf.get(id) as number);
    for (const column of columns.sort()) add(column, marks[items[column].id]);
  });
}

export function asSparseMarks(given: MarksMatrix | SparseMarks): SparseMarks {
  if ("starts" in given) return given;
  const { students, items, marks } = given;
  return gather(students, items, marks.length, (row, add) => {
    for (let column = 0; column < items.length; column++) add(column, marks[row * items.length + column]);
  });
}

function gather(
  students: readonly string[],
  items: readonly MatrixItem[],
  most: number,
  readRow: (row: number, add: (column: number, mark: number) => void) => void,
): SparseMarks {
  const starts = new Int32Array(students.length + 1);
  const columns = new Int32Array(most);
  const marks = new Float64Array(most);
  let next = 0;
  const add = (column: number, mark: number): void => {
    if (Number.isNaN(mark)) return;
    columns[next] = column;
    marks[next++] = mark;
  };
  for (let row = 0; row < students.length; starts[++row] = next) readRow(row, add);
  return { students, items, starts, columns: columns.subarray(0, next), marks: marks.subarray(0, next) };
}

/** For each item, how many students have a mark on it. */
export function markCounts({ items, columns }: { items: readonly unknown[]; columns: Int32Array }): Int32Array {
  const counts = new Int32Array(items.length);
  for (let i = 0; i < columns.length; i++) counts[columns[i]]++;
  return counts;
}
