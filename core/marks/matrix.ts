/** Marks as the models take them: one flat array, so that a national cohort fits in memory and crosses threads. */
import type { Attempt } from "../attempt.ts";
import { InputError } from "../errors.ts";

export interface MatrixItem {
  id: string;
  max: number;
  /** Archetypes' labels name topics where items have them. */
  topic?: string;
}

export interface MarksMatrix {
  students: string[];
  /** In the order of the paper. */
  items: MatrixItem[];
  /** A row for each student: `marks[student * items.length + item]`. NaN where there is no mark. */
  marks: Float64Array;
}

/** To pass an item is to get over half its marks. */
export const isPass = (mark: number, max: number): boolean => mark > max / 2;

/**
 * A row for each attempt. `knownItems` come first and keep their maxima; any other marked item follows in the order met,
 * out of the highest mark seen (or 1 where nobody scored).
 */
export function marksMatrix(
  attempts: readonly Pick<Attempt, "student" | "marks">[],
  knownItems: readonly MatrixItem[] = [],
): MarksMatrix {
  const highest = new Map(knownItems.map(({ id }) => [id, 0]));
  for (const { marks } of attempts) {
    for (const id in marks) highest.set(id, Math.max(highest.get(id) ?? 0, marks[id] || 0));
  }
  const items = [...highest].map(([id, mark], column) => knownItems[column] ?? { id, max: mark || 1 });
  const columns = new Map(items.map(({ id }, column) => [id, column]));
  const cells = new Float64Array(attempts.length * items.length).fill(Number.NaN);
  attempts.forEach(({ student, marks }, row) => {
    for (const id in marks) {
      const column = columns.get(id) as number;
      checkMark(marks[id], items[column].max, student, id);
      cells[row * items.length + column] = marks[id];
    }
  });
  return { students: attempts.map(({ student }) => student), items, marks: cells };
}

export function selectStudents({ students, items, marks }: MarksMatrix, rows: ArrayLike<number>): MarksMatrix {
  const width = items.length;
  const selected = new Float64Array(rows.length * width);
  for (let i = 0; i < rows.length; i++) selected.set(marks.subarray(rows[i] * width, (rows[i] + 1) * width), i * width);
  return { students: Array.from(rows, (row) => students[row]), items, marks: selected };
}

export function checkMark(mark: number, max: number, student: string, item: string): void {
  if (mark < 0 || mark > max || mark === Number.POSITIVE_INFINITY) {
    throw new InputError(`Student ${student} has a mark of ${mark} on ${item}, which is marked from 0 to ${max}.`);
  }
}
