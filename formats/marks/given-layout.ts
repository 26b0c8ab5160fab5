/** Matches the sheets of a layout that the user gave with those of the files, and lays them out by it. */
import { LayoutError, type MarksLayout, type SheetLayout } from "../../core/cohort/layout.ts";
import { InputError } from "../../core/errors.ts";
import type { Message } from "../../core/messages/index.ts";
import { withoutCopies } from "./apply/copies.ts";
import { applyTable } from "./apply/table.ts";
import type { LaidOutSheets } from "./apply/workbook.ts";
import type { OpenedSheets } from "./files/open.ts";
import type { Grid } from "./grid.ts";
import { refitSheet } from "./propose/refit.ts";
import { tablesIfAny } from "./propose/tables.ts";

export function sheetsCalled(wanted: string, grids: Grid[]): Grid[] {
  const found = grids.filter(({ name }) => name.toLowerCase() === wanted.toLowerCase());
  if (found.length > 0) return found;
  throw new InputError({ code: "no-such-sheet", values: { name: wanted, sheets: grids.map(({ name }) => name) } });
}

/** @param chosen The sheets to read, where the user named some. */
export function applyLayout(
  { grids, checksum }: OpenedSheets,
  chosen: Grid[] | undefined,
  given: MarksLayout,
): LaidOutSheets {
  const matched = matchSheets(grids, given.sheets);
  const isForOthers = given.checksum !== undefined && given.checksum !== checksum;
  const unread = grids.filter((grid) => {
    const sheet = matched.get(grid);
    return !sheet || (sheet.role === "ignore" && sheet.name !== grid.name);
  });
  const holdsMarks = (grid: Grid): boolean =>
    !grid.isHidden && tablesIfAny(grid).some(({ evidence }) => evidence.total || evidence.pattern);
  const added = isForOthers && !chosen ? unread.find(holdsMarks) : undefined;
  if (added) throw new InputError({ code: "layout-lacks-sheet", values: { place: added.place } });

  const notes = grids
    .filter((grid) => !matched.has(grid))
    .map(({ place }): Message => ({ code: "sheet-not-in-layout", values: { place } }));
  const doubts: Message[] = [];
  const sheets = [...matched].map(([grid, sheet]) => {
    const role = sheet.role === "marks" && chosen && !chosen.includes(grid) ? "ignore" : sheet.role;
    const refitted = role === "marks" && isForOthers ? refitSheet(grid, sheet) : undefined;
    notes.push(...(refitted?.flatMap((table) => table.notes) ?? []));
    doubts.push(...(refitted?.flatMap(({ doubt }) => doubt ?? []) ?? []));
    const own = refitted && { ...(sheet.name && { name: grid.name }), tables: refitted.map(({ layout }) => layout) };
    return { grid, role, layout: { ...sheet, role, ...own } };
  });
  const layout = { ...given, checksum, sheets: sheets.map((sheet) => sheet.layout) };
  if (doubts.length > 0) throw new LayoutError(doubts[0], layout);
  const tables = sheets.flatMap(({ grid, role, layout: own }) =>
    (role === "marks" ? (own.tables ?? []) : []).map((table) => applyTable(grid, table)),
  );
  if (tables.length === 0) throw new InputError({ code: "layout-without-tables", values: {} });
  return { layout, sheets, tables: withoutCopies(tables, notes), notes };
}

function matchSheets(grids: Grid[], sheets: SheetLayout[]): Map<Grid, SheetLayout> {
  const isNamed = ({ name }: SheetLayout): boolean => grids.some((grid) => grid.name === name);
  // Next week's files have other names, so sheets go by their order where no name is known.
  if (sheets.length === grids.length && !sheets.some(isNamed))
    return new Map(sheets.map((sheet, index) => [grids[index], sheet]));
  const matched = new Map<Grid, SheetLayout>();
  for (const sheet of sheets.filter((each) => each.role !== "ignore" || isNamed(each))) {
    const grid = sheetsCalled(sheet.name ?? grids[0].name, grids).find((each) => !matched.has(each));
    if (!grid) throw new InputError({ code: "layout-repeats-sheet", values: { name: sheet.name } });
    matched.set(grid, sheet);
  }
  return matched;
}
