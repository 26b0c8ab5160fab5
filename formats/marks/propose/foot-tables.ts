/** Finds the small tables that stand under the marks: boundaries, a key, topic averages, or how many had each grade. */

import { max, sum } from "d3-array";
import { isMark, parseCell } from "../cell-values.ts";
import { filled, type GridRow } from "../grid.ts";
import { SAMPLE_ROWS } from "../header.ts";
import { headsSummary } from "../hints.ts";
import { entriesIn, hasEntries, namesIn, type Questions, stepsAcross } from "./row-cells.ts";

export const MOST_FOOT_ROWS = 60;
/** A title, the grades, their boundaries, and how many had each, as a count and as a share. */
const MOST_ABOUT_GRADES = 6;

/** Each is a block of rows after a gap. */
export function tablesAtFoot(
  body: GridRow[],
  followsGap: (index: number) => boolean,
  questions: Questions,
  naming: Questions,
): GridRow[] {
  const above = body.slice(0, Math.min(SAMPLE_ROWS, body.length / 2));
  const sample = above.map((row) => entriesIn(row, questions));
  const highest = questions.map((each, index) => each.max ?? max(sample, (entries) => Number(entries[index])) ?? 0);
  const misfits = (row: GridRow): number =>
    sum(entriesIn(row, questions), (entry, index) => Number(entry === "unreadable" || Number(entry) > highest[index]));
  const fullest = max(sample, (entries) => entries.filter(isMark).length) ?? 0;
  const isStudents = (row: GridRow): boolean => {
    const entries = entriesIn(row, questions);
    return entries.includes("absent") || entries.filter(isMark).length - misfits(row) > fullest / 2;
  };
  const isNarrow = (row: GridRow): boolean =>
    fullest > 4 && hasEntries(row, questions.slice(0, 2)) && !hasEntries(row, questions.slice(2));
  const isUnlikeMarks = (block: GridRow[]): boolean =>
    !block.some(isStudents) &&
    (headsSummary(filled(block[0])[0]) ||
      block.filter(isNarrow).length > 2 ||
      (block.length > 1 && sum(block, misfits) > 1));

  const hasName = (row: GridRow): boolean => /\p{L}/u.test(namesIn(row, naming).join());
  // A grade or a count stands where the students have their names.
  const isNameless = (block: GridRow[]): boolean =>
    block.length > 1 &&
    above.filter(hasName).length > 0.8 * above.length &&
    block.some((row) => (namesIn(row, naming).length > 0 ? !hasName(row) : misfits(row) > 1)) &&
    !block.some(isStudents);

  const headsGrades = (row: GridRow): boolean =>
    (namesGrades(row, questions) || (listsGrades(row) && (filled(row).length > 5 || !isStudents(row)))) &&
    !questions.every(({ column, heading }) => row.cells[column] === heading);
  const isAboutGrades = (block: GridRow[]): boolean =>
    block.length > 1 && block.length <= MOST_ABOUT_GRADES && block.slice(0, 2).some(headsGrades);

  const found: GridRow[] = [];
  let end = body.length;
  for (let start = end - 1; start > 0 && start >= body.length - MOST_FOOT_ROWS; start--) {
    if (!followsGap(start)) continue;
    const block = body.slice(start, end);
    if ([isUnlikeMarks, isNameless, isAboutGrades].some((test) => test(block))) found.push(...block);
    end = start;
  }
  return found;
}

/** Three different words or more, where the students have numbers. */
function namesGrades({ cells }: GridRow, questions: Questions): boolean {
  const texts = questions.flatMap(({ column, kind }) => (kind === "number" ? cells[column] : []));
  return new Set(texts.filter((text) => parseCell(text) === "unreadable")).size > 2;
}

/** Four numbers or more that go up by one, or down, head a table of how many had each grade. */
function listsGrades(row: GridRow): boolean {
  const steps = stepsAcross(row);
  return steps.length > 2 && steps.every((step) => Math.abs(step) === 1 && step === steps[0]);
}
