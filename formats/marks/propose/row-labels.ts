/** Rows that their words show not to be students: labelled averages, classes' names, remarks, and tables under the marks. */
import { max, pairs, sum } from "d3-array";
import type { RowRole } from "../../../core/cohort/layout.ts";
import { type CellValue, isMark, parseCell } from "../cell-values.ts";
import { filled, type GridRow } from "../grid.ts";
import { type Header, SAMPLE_ROWS } from "../header.ts";
import { headsSummary, isAlsoAName, isClassName, isSummaryLabel, rowHint } from "../hints.ts";
import type { ColumnProfile } from "./profile.ts";

type Questions = readonly ColumnProfile[];

export const MOST_FOOT_ROWS = 60;
/** A title, the grades, their boundaries, and how many had each, as a count and as a share. */
const MOST_ABOUT_GRADES = 6;
const CANVAS_TEST_STUDENT = "Student, Test";

const entriesIn = ({ cells }: GridRow, questions: Questions): CellValue[] =>
  questions.map(({ column }) => parseCell(cells[column]));
const hasEntries = ({ cells }: GridRow, questions: Questions): boolean =>
  questions.some(({ column }) => parseCell(cells[column]) !== "empty");

export const namesIn = ({ cells }: GridRow, naming: Questions): string[] =>
  naming.map(({ column }) => cells[column]).filter((name) => name && name !== "NA");

export const labelIn = (row: GridRow, naming: Questions, questions: Questions): string =>
  namesIn(row, naming)[0] ?? row.cells.slice(0, questions[0].column).findLast(Boolean) ?? "";

/** Whether the row above one of the body's is empty. One that has been given a role is not. */
export function gapFinder({ body, roles }: Header): (index: number) => boolean {
  const taken = new Set([...roles.keys()].map(({ number }) => number));
  return (index) => index > 0 && body[index].number > body[index - 1].number + 1 && !taken.has(body[index].number - 1);
}

export function labelledRows(header: Header, questions: Questions, naming: Questions): Map<GridRow, RowRole> {
  const { body, main, described } = header;
  const followsGap = gapFinder(header);
  const foot = new Set(tablesAtFoot(body, followsGap, questions, naming));
  const lastMarked = body.findLastIndex((row) => !foot.has(row) && hasEntries(row, questions));
  const namesClass = ({ cells }: GridRow): boolean => isClassName(cells.find(Boolean));
  const marked = body.slice(0, SAMPLE_ROWS).filter((row) => hasEntries(row, questions));
  const startWithClass = marked.filter(namesClass).length >= marked.length / 2;
  // In any language a class has a number, as people's names do not.
  const hasDigit = (row: GridRow): boolean => /\d/.test(namesIn(row, naming).join());
  const isNumberedLabel = (row: GridRow): boolean =>
    filled(row).length === 1 && hasDigit(row) && !isRemark(filled(row)[0], false) && !marked.some(hasDigit);
  const isLabelled = (row: GridRow, index: number): boolean => {
    const names = namesIn(row, naming);
    if (names.length > 0 && naming.every(({ column }) => row.cells[column] === main.cells[column])) return true;
    if (names.length > 1) return isSummaryLabel(names.join(" ")) || names[0] === CANVAS_TEST_STUDENT;
    const label = labelIn(row, naming, questions);
    if (isAlsoAName(label)) return row.cells.join() === described.max?.cells.join();
    if (isSummaryLabel(label) || ["max", "topic", "question"].includes(rowHint(label) ?? "")) return true;
    if (hasEntries(row, questions)) return false;
    // A formula that copies an empty name gives 0.
    if (names.length === 0 || (label === "0" && index > lastMarked)) return naming.length > 0;
    const standsApart = index > lastMarked && index > 0 && row.number > body[index - 1].number + 1;
    return filled(row).length === 1 && isRemark(label, standsApart);
  };
  const roles = new Map<GridRow, RowRole>();
  for (const [index, row] of body.entries()) {
    const headsClass = namesClass(row) ? filled(row).length <= 2 : index < lastMarked && isNumberedLabel(row);
    if (!hasEntries(row, questions) && !startWithClass && headsClass) roles.set(row, "group");
    else if (foot.has(row) || isLabelled(row, index))
      roles.set(row, entriesIn(row, questions).some(isMark) ? "summary" : "ignore");
  }
  return roles;
}

/** Boundaries, a key or topic averages: rows after a gap, none as full as a student's, and headed as such or with more than marks in them. */
function tablesAtFoot(
  body: GridRow[],
  followsGap: (index: number) => boolean,
  questions: Questions,
  naming: Questions,
): GridRow[] {
  const sample = body.slice(0, Math.min(SAMPLE_ROWS, body.length / 2)).map((row) => entriesIn(row, questions));
  const highest = questions.map((each, index) => each.max ?? max(sample, (entries) => Number(entries[index])) ?? 0);
  const misfits = (row: GridRow): number =>
    sum(entriesIn(row, questions), (entry, index) => Number(entry === "unreadable" || Number(entry) > highest[index]));
  const fullest = max(sample, (entries) => entries.filter(isMark).length) ?? 0;
  const isStudents = (row: GridRow): boolean => {
    const entries = entriesIn(row, questions);
    return entries.includes("absent") || entries.filter(isMark).length - misfits(row) > fullest / 2;
  };
  const hasName = (row: GridRow): boolean => namesIn(row, naming).some((name) => /\p{L}/u.test(name));
  const goByNames = body.slice(0, sample.length).filter(hasName).length > 0.8 * sample.length;
  // A grade or a count stands where the students have their names.
  const isNameless = (block: GridRow[]): boolean =>
    goByNames &&
    block.length > 1 &&
    block.some((row) => (namesIn(row, naming).length > 0 ? !hasName(row) : misfits(row) > 1)) &&
    !block.some((row) => hasName(row) && isStudents(row));
  const namesGrades = (row: GridRow): boolean =>
    new Set(
      questions.flatMap(({ column, kind }) =>
        kind === "number" && parseCell(row.cells[column]) === "unreadable" ? row.cells[column] : [],
      ),
    ).size > 2;
  const headsGrades = (row: GridRow): boolean =>
    ((listsGrades(row) && (filled(row).length > 5 || !isStudents(row))) || namesGrades(row)) &&
    !questions.every(({ column, heading }) => row.cells[column] === heading);
  const found: GridRow[] = [];
  let end = body.length;
  for (let start = end - 1; start > 0 && start >= body.length - MOST_FOOT_ROWS; start--) {
    if (!followsGap(start)) continue;
    const block = body.slice(start, end);
    const isNarrow =
      fullest > 4 &&
      block.filter((row) => hasEntries(row, questions.slice(0, 2)) && !hasEntries(row, questions.slice(2))).length > 2;
    const isTable = headsSummary(filled(block[0])[0]) || isNarrow || (block.length > 1 && sum(block, misfits) > 1);
    if (
      isNameless(block) ||
      (isTable && !block.some(isStudents)) ||
      (block.length > 1 && block.length <= MOST_ABOUT_GRADES && block.slice(0, 2).some(headsGrades))
    )
      found.push(...block);
    end = start;
  }
  return found;
}

/** Four numbers or more that go up by one, or down, head a table of how many had each grade. */
function listsGrades({ cells }: GridRow): boolean {
  const steps = pairs(cells.map((cell) => parseCell(cell)).filter(isMark), (a, b) => b - a);
  return steps.length > 2 && steps.every((step) => Math.abs(step) === 1 && step === steps[0]);
}

/** A lone cell with no marks beside it is an absent student's name, unless it cannot be one. */
const isRemark = (text: string, standsApart: boolean): boolean =>
  text.split(" ").length > (standsApart ? 2 : 5) || /^#|: |:$|^[^\p{L}\p{N}]+$/u.test(text);
