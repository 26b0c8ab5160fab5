/** Finds students who come again in a list of their own, with nothing to say whether that is a resit or another paper. */
import type { GridRow } from "../grid.ts";
import { namesIn } from "./row-cells.ts";
import { hasNumbers, type RowTable } from "./row-table.ts";

/** One name that comes again is a namesake's, unless it is set apart. So many in a row are not. */
const FEWEST_IN_A_ROW = 3;

/** @returns Their rows, under the one that heads them if there is one. */
export function secondSittings(
  { numeric, naming, serials, classOf }: RowTable,
  students: readonly GridRow[],
): GridRow[] {
  // Seats are numbered from 1 in every class.
  if (naming.every(({ kind, low }) => kind === "number" && low === 1)) return [];
  const marksOf = ({ cells }: GridRow): string => numeric.map(({ column }) => cells[column]).join();
  const firsts = new Map<string, GridRow>();
  const runs: GridRow[][] = [];
  for (const [index, row] of students.entries()) {
    const names = namesIn(row, naming);
    const who = [...names, classOf(row), ...serials.map(({ column }) => row.cells[column])].join("\n");
    const first = firsts.get(who);
    if (!first) firsts.set(who, row);
    if (!first || names.length === 0 || marksOf(first) === marksOf(row)) continue;
    const run = runs.at(-1);
    if (run?.at(-1) === students[index - 1]) run.push(row);
    else runs.push([students[index - 1], row]);
  }
  return runs.flatMap(([before, ...again]) => {
    const isHeading = before.cells.filter(Boolean).length === 1 && !hasNumbers(before, numeric);
    const isApart = isHeading || before.number + 1 < again[0].number;
    const isList = again.length >= FEWEST_IN_A_ROW || (isApart && again.at(-1) === students.at(-1));
    return isList ? [...(isHeading ? [before] : []), ...again] : [];
  });
}
