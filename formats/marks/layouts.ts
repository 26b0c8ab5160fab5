import { InputError } from "../../core/errors.ts";
import type { Grid } from "./grid.ts";
import { findHeader, type Header } from "./header.ts";
import { columnRole, looksLikeQuestion, namesStudents } from "./labels.ts";
import { checkLimit, MAX_QUESTIONS } from "./limits.ts";
import { isLong, readLong } from "./long.ts";
import type { RawTable } from "./raw-table.ts";
import { readWide } from "./wide.ts";

/** Reads a grid in whichever layout it has. */
export function readLayout(grid: Grid): RawTable {
  const header = findHeader(grid);
  const table = isLong(header) ? readLong(grid, header) : readEitherWayUp(grid, header);
  if (table.rows.length === 0) throw new InputError(`${grid.place}: there are no students under the header.`);
  checkLimit(grid.place, table.questions.length, MAX_QUESTIONS, "questions");
  return table;
}

function readEitherWayUp(grid: Grid, header: Header): RawTable {
  if (!hasStudentsAcross(header)) return readWide(grid, header);
  const top = grid.rows.findIndex(({ cells }) => cells[0] === header.headings[0]);
  const rows = grid.rows.slice(top);
  const turned: Grid = {
    ...grid,
    rows: header.headings
      .map((_, column) => ({ number: column + 1, cells: rows.map(({ cells }) => cells[column] ?? "") }))
      .filter(({ cells }) => cells.some(Boolean)),
    address: (row, column) => grid.address(rows[column].number, row - 1),
  };
  const table = readWide(turned, { ...findHeader(turned), title: header.title });
  return { ...table, notes: ["The sheet has a column for each student and a row for each question."] };
}

/** Questions run down the first column, and are not named again along the top. */
function hasStudentsAcross({ headings, body }: Header): boolean {
  const roles = headings.map((heading) => columnRole(heading));
  const isLettered = (text: string): boolean => looksLikeQuestion(text) && /[a-z]/i.test(text);
  const down = body.slice(0, MAX_QUESTIONS).map(({ cells }) => cells[0]);
  if (body.length > 2 * MAX_QUESTIONS || headings.slice(1).some(isLettered)) return false;
  if (roles[0] !== "question")
    return (
      roles.slice(1).every((role) => !namesStudents(role)) &&
      down.every((text) => /^q\.? ?\d/i.test(text)) &&
      down.length > 1
    );
  const described = roles.includes("max") || roles.includes("topic");
  const numbered = headings.filter((heading) => /^[1-9]\d?(\.\d+)?$/.test(heading)).length > headings.length / 2;
  return described || (!numbered && down.filter(looksLikeQuestion).length > down.length / 2);
}
