/** Finds whatever stands beyond an empty column and runs down only a few rows: boundaries, a key, class averages. */
import { pairs, range, sum } from "d3-array";
import { columnLetters } from "../../../core/cohort/addresses.ts";
import { type CellValue, parseCell } from "../cell-values.ts";
import type { Grid } from "../grid.ts";
import { SAMPLE_ROWS } from "../header.ts";
import { isSurelyQuestions, numbersQuestions, questionRun } from "../headings.ts";
import { columnHint, headsSummary } from "../hints.ts";
import { checkLimit, MAX_COLUMNS } from "../limits.ts";
import { MOST_HEAD_ROWS } from "./head.ts";

/** A list of grades has fewer rows than this, with its heading. */
const LONGEST_LIST = 15;

export function sideBlock(grid: Grid): { lastColumn: string; from: string } | undefined {
  const sample = grid.rows.slice(0, SAMPLE_ROWS);
  const lastFilled = sample.map(({ cells }) => cells.findLastIndex(Boolean));
  const width = Math.max(...lastFilled);
  checkLimit(grid.place, width, MAX_COLUMNS, "columns");
  const isUsed = range(width + 1).map((column) => sample.some(({ cells }) => cells[column]));
  // Any word before a number serves as `Q` does.
  const hasQuestions = (from: number, to?: number): boolean =>
    sample
      .slice(0, MOST_HEAD_ROWS)
      .some(({ cells }) =>
        isSurelyQuestions(questionRun(cells.slice(from, to).map((cell) => cell.replace(/^\D{2,}/, "Q"))), 3),
      );
  const headings = new Set(
    sample
      .slice(0, MOST_HEAD_ROWS)
      .find(({ cells }) => numbersQuestions(cells))
      ?.cells.filter(Boolean),
  );
  const gap = range(3, width).find((column) => {
    if (isUsed[column] || !isUsed[column + 1]) return false;
    const rows = [...sample.keys()].filter((row) => lastFilled[row] > column);
    const { length: height, 0: first } = rows;
    const head = sample[first].cells.slice(column + 1);
    const below = (offset: number): CellValue[] =>
      rows.slice(1).map((row) => parseCell(sample[row].cells[column + offset]));
    const offsets = range(1, width - column + 1);
    const hasLabels = offsets.some(
      (offset) => below(offset).filter((cell) => cell === "unreadable").length > height / 2,
    );
    const isOrdered = (offset: number): boolean =>
      Math.abs(sum(pairs(below(offset), (a, b) => Math.sign(Number(b) - Number(a))))) >= 0.7 * (height - 2);
    // Columns of numbers in no order are a part of the paper that is not all marked yet.
    if (height > 4 && !hasLabels && !offsets.some(isOrdered)) return false;
    const listsQuestions = rows.filter((row) => headings.has(sample[row].cells[column + 1])).length > 0.8 * height;
    if (hasLabels && listsQuestions && height > 2) return true;
    const isShort = height < LONGEST_LIST;
    const endsAmongStudents = rows[height - 1] === first + height - 1 && first + height < sample.length - 2;
    if (isShort && height > 3 && endsAmongStudents && [2, 3].includes(offsets.length)) return !numbersQuestions(head);
    const isHeadedAsSummary = isShort && headsSummary(head[0]) && head.length > 1 && columnHint(head[1]) !== "group";
    return (
      (height < 0.6 * sample.length || isHeadedAsSummary) &&
      hasQuestions(0, column) &&
      (height <= 3 || !hasQuestions(column))
    );
  });
  if (gap === undefined || grid.rows.slice(SAMPLE_ROWS).some(({ cells }) => cells.findLastIndex(Boolean) >= gap))
    return undefined;
  return { lastColumn: columnLetters(gap - 1), from: columnLetters(gap + 1) };
}
