/**
 * Fits a layout to files that it was not made for, such as next week's export. What it says of columns holds, under the
 * same headings. What it says of rows cannot, since anyone may be there now, so they are worked out afresh.
 */
import { max } from "d3-array";
import type { RowRole, SheetLayout, TableLayout } from "../../../core/cohort/layout.ts";
import { InputError } from "../../../core/errors.ts";
import type { Message } from "../../../core/messages/index.ts";
import { tierIn } from "../apply/raw-table.ts";
import { rowRolesOf } from "../apply/table.ts";
import { type Grid, type GridRow, tableGrid } from "../grid.ts";
import { type Header, headerOf, sampleOf } from "../header.ts";
import { LONGEST_ID } from "../headings.ts";
import { namedColumns } from "./candidates.ts";
import { checkIsHeader, withRowsUnder } from "./head.ts";
import { classNameOf } from "./papers.ts";
import { type ColumnProfile, profileColumns } from "./profile.ts";
import { proposeRows, rowsDoubt } from "./rows.ts";
import { proposeTables } from "./tables.ts";
import { describeRows, type TableProposal } from "./wide.ts";

export type RefittedTable = Pick<TableProposal, "layout" | "notes" | "doubt">;

const HEADING_ROLES: readonly RowRole[] = ["headings", "question", "part"];
/** A row with one of these is passed over. Any other role says something of the questions. */
const UNREAD_ROLES: readonly RowRole[] = ["ignore", "summary", "group", "title"];

export function refitSheet(sheet: Grid, { name, tables = [] }: SheetLayout): RefittedTable[] {
  // Where a table shares its sheet, its edges will have moved too.
  const found = tables.some(({ area }) => area) ? proposeTables(sheet, {}) : undefined;
  if (found && found.length !== tables.length)
    throw new InputError({
      code: "layout-tables-differ",
      values: { place: sheet.place, listed: tables.length, found: found.length },
    });
  return tables.map((saved, index) => {
    const fresh = found?.[index].layout;
    const table = fresh ? { ...saved, area: fresh.area, name: fresh.name, rows: fresh.rows } : saved;
    return refitTable(sheet, renamed(table, saved.name ?? name, table.name ?? sheet.name));
  });
}

/** A class and a tier go by the name of their tab or block, and are not those of another. */
function renamed(table: TableLayout, before: string | undefined, now: string): TableLayout {
  if (before === now) return table;
  const group = table.group && before ? classNameOf(now) : undefined;
  return { ...table, group, tier: table.tier && (tierIn(now) ?? table.tier) };
}

function refitTable(sheet: Grid, table: TableLayout): RefittedTable {
  const grid = tableGrid(sheet, table);
  const { place } = grid;
  const listed = [...rowRolesOf(grid, table)];
  const lastHeading = max(listed, ([{ number }, role]) => (HEADING_ROLES.includes(role) ? number : undefined)) ?? 0;
  const head = headerOf(grid, new Map(listed.filter(([{ number }]) => number <= lastHeading)));
  const header = withRowsUnder(grid, head);
  const profiles = profileColumns(header, sampleOf(header.body));
  checkHeadings(grid, table, head, profiles);
  if (table.shape === "long") return { layout: { ...table, rows: describeRows(grid, head.roles) }, notes: [] };

  const roleOf = ({ column }: ColumnProfile): string | undefined =>
    table.columns.find(({ at }) => at === grid.columnName(column))?.role;
  const questions = profiles.filter((column) => ["mark", "option"].includes(roleOf(column) ?? ""));
  const found = questions.length > 0 ? proposeRows(grid, header, questions, profiles) : undefined;
  const roles = new Map([...header.roles, ...(found?.roles ?? [])]);
  const doubtful = new Set(found?.doubtful);
  const firstStudent = grid.rows.find((row) => !listed.some(([other]) => other === row))?.number ?? 0;
  const describing = listed.filter(
    ([{ number }, role]) => number > lastHeading && number < firstStudent && !UNREAD_ROLES.includes(role),
  );
  const disputed = describing.map(([row]) => row).filter((row) => !roles.has(row) && !doubtful.has(row));
  for (const [row, role] of describing) roles.set(row, role);

  const named = (rows: GridRow[]): { place: string; rows: string[] } => ({
    place,
    rows: rows.map(({ number }) => grid.rowName(number)),
  });
  const unsettled = [...doubtful].filter((row) => !roles.has(row));
  const restored = listed.map(([row]) => row).filter((row) => !roles.has(row));
  const hasAttempts = table.columns.some(({ role }) => role === "attempt" || role === "started");
  const resits = (!hasAttempts && found?.resits) || [];
  const lastListed = profiles.findLastIndex(roleOf);
  const added = profiles.filter(({ column, kind, heading }) => column > lastListed && heading && kind === "number");
  const doubts: (Message | false)[] = [
    added.length > 0 && { code: "layout-lacks-columns", values: { place, columns: namedColumns(grid, added) } },
    disputed.length > 0 && { code: "layout-rows-disputed", values: named(disputed) },
  ];
  return {
    layout: { ...table, rows: describeRows(grid, roles) },
    notes: restored.length > 0 ? [{ code: "layout-rows-restored", values: named(restored) }] : [],
    doubt: doubts.find(Boolean) || rowsDoubt(grid, { doubtful: unsettled, resits }),
  };
}

/** With a title more or less, a student could be where the headings were. */
function checkHeadings(grid: Grid, { columns }: TableLayout, head: Header, profiles: ColumnProfile[]): void {
  const found = new Map(head.headings.map((heading, column) => [grid.columnName(column), heading]));
  const unfit = columns.find(({ at, heading }) => heading && heading !== found.get(at)?.slice(0, LONGEST_ID));
  if (unfit) {
    const { at: column, heading } = unfit;
    throw new InputError({
      code: "layout-unfit",
      values: { place: grid.place, column, heading, found: found.get(column)?.slice(0, 60) },
    });
  }
  if (!columns.some(({ heading }) => heading)) checkIsHeader(grid, head, profiles);
}
