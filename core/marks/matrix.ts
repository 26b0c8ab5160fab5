/** Marks as the models take them: one flat array, so that a national cohort fits in memory and crosses threads. */
import type { Attempt } from "../attempt.ts";
import { InputError } from "../errors.ts";

export interface MatrixItem {
  id: string;
  max: number;
  /** Set where nobody stated `max`, which is then only the highest mark seen. */
  maxInferred?: boolean;
  /** Archetypes' labels name topics where items have them. */
  topic?: string;
  /** How many options a multiple-choice item has. The model then allows for guessing on it. */
  options?: number;
  /** Shared by items that are variants of one question. */
  family?: string;
  /** The bank's version of the item. In a model, it is the one that was learnt. */
  version?: string;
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
 * `knownItems` come first and keep their stated maxima. Any other marked item follows in the order met, with the highest mark
 * seen (or 1 where nobody scored) as its inferred maximum.
 *
 * @throws InputError for a mark below 0 or above a stated maximum.
 */
export function describeMarkedItems(
  attempts: readonly Pick<Attempt, "student" | "marks">[],
  knownItems: readonly MatrixItem[] = [],
): MatrixItem[] {
  const highest = new Map(knownItems.map(({ id }) => [id, 0]));
  for (const { marks } of attempts) {
    for (const id in marks) highest.set(id, Math.max(highest.get(id) ?? 0, marks[id] || 0));
  }
  const items = [...highest].map(([id, mark], column): MatrixItem => {
    const known = knownItems[column] ?? { id, max: mark || 1, maxInferred: true };
    return known.maxInferred && mark > known.max ? { ...known, max: mark } : known;
  });
  const byId = new Map(items.map((item) => [item.id, item]));
  for (const { student, marks } of attempts)
    for (const id in marks) checkMark(byId.get(id) as MatrixItem, marks[id], student);
  return items;
}

/** A row for each attempt, with the items of `describeMarkedItems`. */
export function marksMatrix(
  attempts: readonly Pick<Attempt, "student" | "marks">[],
  knownItems?: readonly MatrixItem[],
): MarksMatrix {
  const items = describeMarkedItems(attempts, knownItems);
  const columns = new Map(items.map(({ id }, column) => [id, column]));
  const cells = new Float64Array(attempts.length * items.length).fill(Number.NaN);
  attempts.forEach(({ marks }, row) => {
    for (const id in marks) cells[row * items.length + (columns.get(id) as number)] = marks[id];
  });
  return { students: attempts.map(({ student }) => student), items, marks: cells };
}

export function selectStudents({ students, items, marks }: MarksMatrix, rows: ArrayLike<number>): MarksMatrix {
  const width = items.length;
  const selected = new Float64Array(rows.length * width);
  for (let i = 0; i < rows.length; i++) selected.set(marks.subarray(rows[i] * width, (rows[i] + 1) * width), i * width);
  return { students: Array.from(rows, (row) => students[row]), items, marks: selected };
}

/** Only a stated maximum can be exceeded. A mark above an inferred one counts as full marks. */
export function checkMark(item: MatrixItem, mark: number, student: string): void {
  if (mark < 0 || (mark > item.max && !item.maxInferred) || mark === Number.POSITIVE_INFINITY) {
    throw new InputError(
      `Student ${student} has a mark of ${mark} on ${item.id}, which is marked from 0 to ${item.max}.`,
    );
  }
}
