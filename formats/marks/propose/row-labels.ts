import type { RowRole } from "../../../core/cohort/layout.ts";
import { isMark } from "../cell-values.ts";
import { filled, type GridRow, haveSameCells } from "../grid.ts";
import { type Header, SAMPLE_ROWS } from "../header.ts";
import { isAlsoAName, isClassName, isSummaryLabel, rowHint } from "../hints.ts";
import { tablesAtFoot } from "./foot-tables.ts";
import { entriesIn, hasEntries, namesIn, type Questions } from "./row-cells.ts";

const CANVAS_TEST_STUDENT = "Student, Test";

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
    if (haveSameCells(row, main) && /\p{L}/u.test(main.cells.join())) return true;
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

/** A lone cell with no marks beside it is an absent student's name, unless it cannot be one. */
const isRemark = (text: string, standsApart: boolean): boolean =>
  text.split(" ").length > (standsApart ? 2 : 5) || /^#|: |:$|^[^\p{L}\p{N}]+$/u.test(text);
