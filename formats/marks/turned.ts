/** A sheet with a column for each student is turned on its side, and then read as any other. */
import { max, range } from "d3-array";
import { filled, type Grid } from "./grid.ts";
import { isLettered, questionNumber, questionRun } from "./headings.ts";
import { columnRole } from "./labels.ts";
import { MAX_QUESTIONS } from "./limits.ts";

const [HEAD_ROWS, HEAD_COLUMNS] = [15, 4];

export function hasStudentsAcross({ rows }: Grid): boolean {
  if (rows.length > 2 * MAX_QUESTIONS) return false;
  const across = rows.slice(0, HEAD_ROWS).map(({ cells }) => cells);
  const down = range(HEAD_COLUMNS).map((column) => rows.map(({ cells }) => cells[column] ?? ""));
  const hasIds = across.some((cells) => columnRole(cells[0]) === "id" && questionRun(cells).length > 1);
  return !hasIds && (max(down, sureness) ?? 0) > (max(across, sureness) ?? 0);
}

/** How sure it is that a row or a column names the questions, and not students who go by numbers. */
function sureness(cells: string[]): number {
  const run = questionRun(cells);
  if (run.length === 0 || run.length < cells.filter(Boolean).length / 3) return 0;
  const before = cells.slice(0, cells.indexOf(run[0])).filter(Boolean);
  const isLabelled = columnRole(before.at(-1)) === "question";
  // Classes and seats also go 1A, 1B, 2A, so those need a label or an empty corner, and to start at 1 and not repeat.
  const arePlain = before.length === 0 && questionNumber(run[0]) === 1 && new Set(run).size === run.length;
  const areQuestions = run.some((cell) => isLettered(cell) && (isLabelled || arePlain || /^\D/.test(cell)));
  return 2 * Number(areQuestions) + Number(isLabelled);
}

export function turn(grid: Grid): { turned: Grid; title?: string } {
  const widest = max(grid.rows, (row) => filled(row).length) ?? 0;
  const top = grid.rows.findIndex((row) => filled(row).length >= widest / 2);
  const rows = grid.rows.slice(top);
  const columns = range(max(rows, ({ cells }) => cells.length) ?? 0);
  const turned: Grid = {
    ...grid,
    rows: columns
      .map((column) => ({ number: column + 1, cells: rows.map(({ cells }) => cells[column] ?? "") }))
      .filter(({ cells }) => cells.some(Boolean)),
    address: (row, column) => grid.address(rows[column].number, row - 1),
  };
  return { turned, title: top > 0 ? filled(grid.rows[0])[0] : undefined };
}
