/** Tells the rows under a header that are not students. */
import { sum } from "d3-array";
import type { Columns } from "./columns.ts";
import { isMark, parseEntry, parseMaximum } from "./entries.ts";
import type { GridRow } from "./grid.ts";
import { filled, type Header, SAMPLE_ROWS } from "./header.ts";
import { isSummaryLabel, namesStudents, rowRole } from "./labels.ts";

export const MOST_FOOT_ROWS = 30;
const CANVAS_TEST_STUDENT = "Student, Test";

/** Averages, repeated headers and remarks. Any row that could be a student's is kept. */
export function otherRows({ headings, body }: Header, { roles, questions }: Columns): Set<GridRow> {
  const naming = [...roles.keys()].filter((column) => namesStudents(roles[column]));
  const leading = [...headings.keys()].slice(0, questions[0].column);
  const hasEntries = ({ cells }: GridRow): boolean =>
    questions.some(({ column }) => parseEntry(cells[column]) !== "empty");
  const lastMarked = body.findLastIndex(hasEntries);
  const isOther = (row: GridRow, index: number): boolean => {
    const names = naming.map((column) => row.cells[column]).filter((name) => name && name !== "NA");
    if (names.length > 0 && naming.every((column) => (row.cells[column] ?? "") === headings[column])) return true;
    if (names.length > 1) return names[0] === CANVAS_TEST_STUDENT;
    const label = names[0] ?? leading.map((column) => row.cells[column]).findLast(Boolean) ?? "";
    if (/^(max|min|mark)$/i.test(label)) return isExtreme(row, label, body, questions);
    if (isSummaryLabel(label) || ["max", "topic", "question"].includes(rowRole(label) ?? "")) return true;
    if (index < 3 && isDescription(row, questions)) return true;
    const mayBeAverage = naming.length > 0 && body.length <= SAMPLE_ROWS && (!label || index >= lastMarked - 2);
    if (hasEntries(row)) return mayBeAverage && isAverage(row, body.slice(0, index), questions);
    if (names.length === 0) return naming.length > 0;
    const followsGap = index > lastMarked && index > 0 && row.number > body[index - 1].number + 1;
    return filled(row).length === 1 && isRemark(label, followsGap);
  };
  return new Set(body.filter(isOther));
}

/** Words or codes that differ from question to question, under a label that is not known. */
function isDescription({ cells }: GridRow, questions: Columns["questions"]): boolean {
  const texts = questions.map(({ column }) => cells[column]).filter(Boolean);
  return new Set(texts).size > 2 && texts.every((text) => parseEntry(text) === "unreadable");
}

/** A lone cell with no marks beside it is an absent student's name, unless it cannot be one. */
function isRemark(text: string, standsApart: boolean): boolean {
  return text.split(" ").length > (standsApart ? 2 : 5) || /^#|: |^[^\p{L}\p{N}]+$/u.test(text);
}

function columnMarks(rows: readonly GridRow[], column: number): number[] {
  return rows.map(({ cells }) => parseEntry(cells[column])).filter(isMark);
}

/** Max and Min are also students: their row is a summary only at the foot, and if it bounds the marks above it. */
function isExtreme(row: GridRow, label: string, body: GridRow[], questions: Columns["questions"]): boolean {
  const foot = body.slice(-MOST_FOOT_ROWS);
  const below = foot.slice(foot.indexOf(row) + 1).map((later) => filled(later)[0]);
  if (!foot.includes(row) || /mark/i.test(label) || body.length < 5) return false;
  if (!below.every((text) => isSummaryLabel(text) || /^(max|min)$/i.test(text))) return false;
  const students = body.slice(0, SAMPLE_ROWS).filter((other) => other !== row && !isSummaryLabel(filled(other)[0]));
  const sign = /max/i.test(label) ? 1 : -1;
  return questions.every(({ column }) => {
    const bound = parseMaximum(row.cells[column]);
    return bound !== undefined && columnMarks(students, column).every((mark) => sign * (bound - mark) >= 0);
  });
}

/** A row of column means, sums or percentages under no label, or one in another language. */
function isAverage(row: GridRow, above: GridRow[], questions: Columns["questions"]): boolean {
  const columns = questions.map(({ column }) => {
    const [text, marks] = [row.cells[column] ?? "", columnMarks(above, column)];
    const [total, value] = [sum(marks), Number(parseEntry(text))];
    const matches = text.endsWith("%") || value === total || Math.abs(value - total / marks.length) <= 0.051;
    return { matches, isNew: text !== "" && !marks.includes(value) };
  });
  // Where nearly everyone has full marks, so does the mean; but a student's marks are ones that others have too.
  const isUnlike = sum(columns, ({ isNew }) => Number(isNew)) >= columns.length / 2;
  return above.length >= 3 && isUnlike && sum(columns, ({ matches }) => Number(matches)) >= 0.8 * columns.length;
}
