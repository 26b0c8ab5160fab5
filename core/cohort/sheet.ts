/**
 * A marks sheet once it has been read: one cell for each student and question, whatever the file's layout was.
 * Zero, blank and absent are three different cells, and stay so in every output.
 */
import type { LabelledAttempt } from "../attempt.ts";
import type { Message } from "../messages/index.ts";
import type { MarksLayout } from "./layout.ts";

/**
 * - a number: the mark given, which is below 0 only under negative marking;
 * - `"blank"`: set, left empty, and counted as 0;
 * - `null`: not given to this student, or empty and not counted;
 * - `"absent"`: set, and the student was away, or their paper has not been marked;
 * - `"doubtful"`: something that cannot be this question's mark. An issue says what.
 */
export type MarkCell = number | "blank" | "absent" | "doubtful" | null;

export interface Question {
  id: string;
  max: number;
  /** Set where the sheet states no maximum, or one that many marks exceed, so that `max` is the highest mark seen. */
  maxInferred?: true;
  /** Under negative marking, the lowest mark. */
  min?: number;
  /** Of a multiple-choice question: its key and every answer that was chosen, sorted. Several at once are `A+C`. */
  options?: string[];
  /** How many options there were to choose one from: as the bank says, or else as many as were seen. */
  optionCount?: number;
  /** The right answer, or `A|B` where either is accepted. Compare with `matchesKey`. */
  key?: string;
  topic?: string;
  paper?: string;
  /** The question's wording or title, where an export carries it. */
  text?: string;
}

export interface SheetStudent {
  student: string;
  name?: string;
  /** The student's class. */
  group?: string;
  tier?: string;
  /** `null` for a student with no marks. It includes marks for several questions that were entered in one cell. */
  total: number | null;
  /** The marks available on the questions that the student sat. */
  outOf: number;
  /** Set where `total` is not final: the most that doubtful cells and missing papers could make it. */
  totalAtMost?: number;
  /** A cell for each question, in the questions' order. */
  marks: MarkCell[];
  /** The option chosen on each question, where the sheet has any. */
  choices?: (string | null)[];
}

/** A cell or a row to check. */
export type SheetIssue = Message & {
  /** As a spreadsheet writes it: `H26`, or `'Paper 2'!H26` where several sheets were read. */
  cell: string;
  /** The issue in English. */
  message: string;
};

export interface MarksSheet {
  title?: string;
  questions: Question[];
  students: SheetStudent[];
  issues: SheetIssue[];
  /** How the sheet was read: blanks, maxima, repeat attempts, rows and columns left out. */
  messages: Message[];
  /** `messages` in English, with advice for users of the library. */
  notes: string[];
  /** From a workbook's tab of grade boundaries. The same shape as the analysis takes. */
  boundaries?: { tier?: string; unit: "marks" | "percent"; grades: { grade: string; from: number }[] }[];
  /** What each sheet, row and column was read as. Absent from a sheet that version 1 stored. */
  layout?: MarksLayout;
}

/** The title of an analysis whose sheet has none. */
export const UNTITLED = "Mock exam";

/** The mark that a cell adds to question statistics and models, if any. A penalty counts there as 0. */
export function markOf(cell: MarkCell): number | undefined {
  return typeof cell === "number" ? Math.max(0, cell) : cell === "blank" ? 0 : undefined;
}

/** Every student of the sheet as an attempt without events. An absent student's `marks` is empty. */
export function sheetAttempts({ questions, students }: MarksSheet): LabelledAttempt[] {
  return students.map(({ student, group, marks, choices }) => {
    const byQuestion = <T>(values: readonly (T | null | undefined)[]): Record<string, T> =>
      Object.fromEntries(
        questions.flatMap(({ id }, column) => ((values[column] ?? null) === null ? [] : [[id, values[column] as T]])),
      );
    return {
      student,
      events: [],
      marks: byQuestion(marks.map(markOf)),
      ...(choices && { choices: byQuestion(choices) }),
      ...(group !== undefined && { group }),
    };
  });
}

/** The sheet's questions as the models of marks take them. */
export function sheetItems({
  questions,
}: MarksSheet): { id: string; max: number; maxInferred?: true; options?: number }[] {
  return questions.map(({ id, max, maxInferred, optionCount }) => ({
    id,
    max,
    maxInferred,
    ...(optionCount && { options: optionCount }),
  }));
}

/** Adding decimal marks leaves binary dust: 0.1 + 0.2. */
export const roundMark = (mark: number): number => Math.round(mark * 1e6) / 1e6;

/** `3a`, `Q3a` and `Q. 3(a)` are one question. */
export const normaliseQuestionId = (id: string): string =>
  id
    .toLowerCase()
    .replace(/[\s()]/g, "")
    .replace(/^(question|item|q)[._]?(?=\d)/, "")
    .replace(/^0+(?=\d)/, "");

/** One form for an id however a spreadsheet re-saved it or a person retyped it: `007` and `7`, `Li, Wei` and `wei li`. */
export function normaliseStudentKey(text: string): string {
  const words = text
    .normalize("NFC")
    .toLowerCase()
    .split(/[\s,]+/);
  return words
    .filter(Boolean)
    .map((word) => word.replace(/^0+(?=\d+$)/, ""))
    .sort()
    .join(" ");
}
