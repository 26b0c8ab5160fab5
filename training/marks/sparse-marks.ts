/** Only the marks that were given, so that a large bank costs no more than its forms. */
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
  return gather(students, items, (row, add) => {
    const { marks = {} } = attempts[row];
    const columns = Int32Array.from(Object.keys(marks), (id) => columnOf.get(id) as number);
    for (const column of columns.sort()) add(column, marks[items[column].id]);
  });
}

export function asSparseMarks(given: MarksMatrix | SparseMarks): SparseMarks {
  if ("starts" in given) return given;
  const { students, items, marks } = given;
  return gather(students, items, (row, add) => {
    for (let column = 0; column < items.length; column++) add(column, marks[row * items.length + column]);
  });
}

function gather(
  students: readonly string[],
  items: readonly MatrixItem[],
  readRow: (row: number, add: (column: number, mark: number) => void) => void,
): SparseMarks {
  const starts = new Int32Array(students.length + 1);
  const columns: number[] = [];
  const marks: number[] = [];
  const add = (column: number, mark: number): void => {
    if (Number.isNaN(mark)) return;
    columns.push(column);
    marks.push(mark);
  };
  for (let row = 0; row < students.length; row++) {
    readRow(row, add);
    starts[row + 1] = marks.length;
  }
  return { students, items, starts, columns: Int32Array.from(columns), marks: Float64Array.from(marks) };
}

/** For each item, how many students have a mark on it. */
export function markCounts({ items, columns }: { items: readonly unknown[]; columns: Int32Array }): Int32Array {
  const counts = new Int32Array(items.length);
  for (const column of columns) counts[column]++;
  return counts;
}
