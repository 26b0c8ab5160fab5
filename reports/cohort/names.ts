/** How students, questions and gaps are named, the same in every part of the report. */
import type {
  ClassResult,
  CohortAnalysis,
  QuestionResult,
  StudentResult,
  Weakness,
} from "../../core/cohort/analysis.ts";
import type { Question } from "../../core/cohort/sheet.ts";
import { formatNumber, questionLabel } from "../../core/text.ts";

const LONGEST_WORDING = 90;
const MOST_CLASSES = 30;

export const shortened = (wording = ""): string =>
  wording.length > LONGEST_WORDING ? `${wording.slice(0, LONGEST_WORDING)}…` : wording;

export const findQuestion = ({ questions }: CohortAnalysis, id: string): QuestionResult =>
  questions.find((question) => question.id === id) as QuestionResult;

/** Where there are too many for a page, those that stand out are kept. */
export function classesToShow({ groups }: CohortAnalysis): ClassResult[] {
  const priority = ({ standouts }: ClassResult): number => Number(standouts.length > 0);
  const shown = new Set(groups.toSorted((a, b) => priority(b) - priority(a)).slice(0, MOST_CLASSES));
  return groups.filter((group) => shown.has(group));
}

export const studentName = ({ name, student }: StudentResult): string => name ?? student;

export const withClass = (student: StudentResult): string =>
  student.group ? `${studentName(student)} (${student.group})` : studentName(student);

export const questionOrTopicLabel = ({ kind, id }: Pick<Weakness, "kind" | "id">): string =>
  kind === "topic" ? id : questionLabel(id);

export const withTopic = ({ id, topic }: Question): string =>
  topic ? `${questionLabel(id)} (${topic})` : questionLabel(id);

/** A prediction is not exact, so it is given to a whole mark, or to a half on a short question. */
export const roughMarks = (marks: number): string =>
  formatNumber(marks >= 4 ? Math.round(marks) : Math.round(marks * 2) / 2 || marks);

export interface PaperColumns {
  /** Absent where there is only one. */
  paper?: string;
  columns: number[];
  /** Short enough to head a narrow column. */
  headings: string[];
}

export function papersOf({ questions }: Pick<CohortAnalysis, "questions">): PaperColumns[] {
  const groups = [...Map.groupBy(questions.keys(), (column) => questions[column].paper)];
  return groups.map(([paper, columns]) => ({
    paper: groups.length > 1 ? paper : undefined,
    columns,
    headings: columns.map((column) =>
      questions[column].id.replace(`${paper} `, "").replace(/^(question|item|q)[. ]{0,2}(?=\d)/i, ""),
    ),
  }));
}
