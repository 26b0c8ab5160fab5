/** A sheet with a row for each student and a column for each question. */
import { sum } from "d3-array";
import { listed } from "../../core/cohort/wording.ts";
import { type Columns, readColumns } from "./columns.ts";
import { isMark, parseEntry, parseMaximum } from "./entries.ts";
import type { Grid, GridRow } from "./grid.ts";
import { filled, type Header, holdsMaxima } from "./header.ts";
import { isSummaryLabel, namesStudents, rowRole } from "./labels.ts";
import { checkLimit, MAX_QUESTIONS } from "./limits.ts";
import { platformOf } from "./platforms.ts";
import { identityReader, type RawRow, type RawTable } from "./raw-table.ts";

const MOST_FOOT_ROWS = 30;
const SAMPLE_ROWS = 500;

export function readWide(grid: Grid, found: Header): RawTable {
  checkLimit(grid.place, found.headings.length, 10 * MAX_QUESTIONS, "columns");
  const { blanks, header } = platformOf(found);
  const columns = readColumns(withRowsAtFoot(header), grid.place);
  const { roles, questions, totals, notes } = columns;
  const identify = identityReader(roles);
  const naming = Math.max(0, roles.findIndex(namesStudents));
  const positions = [...questions.map(({ column }) => column), ...totals];
  const others = otherRows(header, columns);
  if (others.size > 0) {
    const names = [...others].map((row) => `${row.number} (${filled(row)[0].slice(0, 40)})`);
    notes.push(`Rows not read as students: ${listed(names)}.`);
  }
  const overflowing = header.body.filter(({ cells }) => overflows(cells, header));
  const slipped = new Set(overflowing.length < header.body.length / 2 ? overflowing : []);
  const rawRow = (row: GridRow): RawRow => ({
    ...identify(row.cells),
    cells: questions.map(({ column }) => row.cells[column] ?? ""),
    totals: totals.map((column) => row.cells[column] ?? ""),
    address: addresser(grid, row.number, positions, naming),
    fault: slipped.has(row) ? "the row has more cells than the header, so its marks may have slipped along" : undefined,
  });
  return {
    name: grid.name,
    place: grid.place,
    title: header.title,
    questions: questions.map(({ column: _, ...question }) => question),
    rows: header.body.filter((row) => !others.has(row)).map(rawRow),
    hasAttempts: roles.includes("attempt") || roles.includes("started"),
    blanks,
    notes,
  };
}

/** Apart from its row, so that it does not keep the row's text alive. */
function addresser({ address }: Grid, row: number, positions: number[], naming: number): RawRow["address"] {
  return (index) => address(row, index === undefined ? naming : positions[index]);
}

/** An unquoted comma, in a name or in `0,5`, pushes the rest of a row to the right. */
function overflows(cells: string[], { headings }: Header): boolean {
  return cells.slice(headings.length).some((cell) => /^\d/.test(cell));
}

/** Some sheets keep the maxima or the topics under the last student. */
function withRowsAtFoot(header: Header): Header {
  const described = { ...header.described };
  const sample = header.body.slice(0, SAMPLE_ROWS);
  for (const row of header.body.slice(-MOST_FOOT_ROWS)) {
    const label = filled(row)[0];
    if (rowRole(label) === "topic") described.topic ??= row.cells;
    const statesMaxima = rowRole(label) === "max" && !/^(max|maximum|marks?|total.*)$/i.test(label);
    if (statesMaxima && holdsMaxima(row, { cells: header.headings }, sample)) described.max ??= row.cells;
  }
  return { ...header, described };
}

/** Averages, repeated headers and remarks. Any row that could be a student's is kept. */
function otherRows({ headings, body }: Header, { roles, questions }: Columns): Set<GridRow> {
  const naming = [...roles.keys()].filter((column) => namesStudents(roles[column]));
  const leading = [...headings.keys()].slice(0, questions[0].column);
  const hasEntries = ({ cells }: GridRow): boolean =>
    questions.some(({ column }) => parseEntry(cells[column]) !== "empty");
  const lastMarked = body.findLastIndex(hasEntries);
  const isOther = (row: GridRow, index: number): boolean => {
    const names = naming.map((column) => row.cells[column]).filter((name) => name && name !== "NA");
    if (names.length > 0 && naming.every((column) => (row.cells[column] ?? "") === headings[column])) return true;
    if (names.length > 1) return names[0] === "Student, Test";
    const label = names[0] ?? leading.map((column) => row.cells[column]).findLast(Boolean) ?? "";
    if (/^(max|min|mark)$/i.test(label)) return isExtreme(row, label, body, questions);
    if (isSummaryLabel(label) || ["max", "topic", "question"].includes(rowRole(label) ?? "")) return true;
    if (hasEntries(row))
      return (
        naming.length > 0 &&
        body.length <= SAMPLE_ROWS &&
        (!label || index >= lastMarked - 2) &&
        isAverage(row, body.slice(0, index), questions)
      );
    if (names.length === 0) return naming.length > 0;
    const followsGap = index > lastMarked && index > 0 && row.number > body[index - 1].number + 1;
    return filled(row).length === 1 && isRemark(label, followsGap);
  };
  return new Set(body.filter(isOther));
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
