/** Proposes the layout of all the sheets that were given, or refuses with the choice that only the user can make. */
import { LAYOUT_VERSION, LayoutError, type MarksLayout } from "../../../core/cohort/layout.ts";
import { isInputError } from "../../../core/errors.ts";
import type { Message } from "../../../core/messages/index.ts";
import { withoutCopies } from "../apply/copies.ts";
import type { RawTable } from "../apply/raw-table.ts";
import { applyTable } from "../apply/table.ts";
import type { LaidOutSheets } from "../apply/workbook.ts";
import type { OpenedSheets } from "../files/open.ts";
import type { Grid } from "../grid.ts";
import { addsUp, isSlip, leaveOutCarried, summarises } from "./overviews.ts";
import { sortIntoPapers, unrelatedSittings } from "./papers.ts";
import { proposeTables } from "./tables.ts";
import { areAlike, isMarkedPaper, isNamedAsPaper, type SheetProposal, sideRole, sureness } from "./tabs.ts";
import type { ProposalOptions } from "./wide.ts";

const WHOLE_REPORT = /^Kahoot! Summary$/;
const fileOf = ({ place }: { place: string }): string => place.replace(/, sheet ".*"$/, "");

/** @param chosen The sheets to read, which are all of `grids` unless the user named some. */
export function proposeLayout(
  { grids, checksum }: OpenedSheets,
  chosen: Grid[] | undefined,
  options: ProposalOptions,
): LaidOutSheets {
  const notes: Message[] = [];
  const isOptional = (grid: Grid): boolean => grid.isOneOfMany && !chosen;
  const sheets = grids.map((grid): SheetProposal => ({ grid, role: sideRole(grid, grids, chosen), tables: [] }));
  if (!sheets.some(({ role }) => role === "marks"))
    for (const sheet of sheets) sheet.role = (chosen ?? grids).includes(sheet.grid) ? "marks" : "ignore";
  const marked = (): SheetProposal[] => sheets.filter(({ role }) => role === "marks");
  const layout = (): MarksLayout => ({
    version: LAYOUT_VERSION,
    checksum,
    sheets: sheets.map(({ grid, role, tables }) => ({
      ...(grids.length > 1 && { name: grid.name }),
      role,
      ...(role === "marks" && { tables: tables.map((table) => table.layout) }),
    })),
  });
  const passOver = (sheet: SheetProposal, code: "sheet-without-marks" | "sheet-is-summary" | "sheet-hidden"): void => {
    sheet.role = "ignore";
    notes.push({ code, values: { place: sheet.grid.place } });
  };
  for (const sheet of sheets) if (sheet.role === "ignore" && !chosen) passOver(sheet, "sheet-hidden");
  // Kahoot's other tabs give the same answers again, a question at a time and a row for each.
  const isWhole = ({ grid }: SheetProposal): boolean => isOptional(grid) && WHOLE_REPORT.test(grid.name);
  const reports = marked()
    .filter(isWhole)
    .map(({ grid }) => fileOf(grid));
  for (const sheet of marked())
    if (!isWhole(sheet) && reports.includes(fileOf(sheet.grid))) passOver(sheet, "sheet-is-summary");
  for (const sheet of marked()) {
    try {
      sheet.tables = proposeTables(sheet.grid, options);
    } catch (error) {
      if (!isInputError(error) || !isOptional(sheet.grid) || isMarkedPaper(sheet.grid)) throw error;
      sheet.error = error;
    }
  }
  const surest = Math.max(...marked().map(sureness));
  if (surest === 0 && marked()[0].error) throw marked()[0].error;
  const proposed = marked();
  const sure = proposed.filter((sheet) => sureness(sheet) >= Math.max(surest, Number(Boolean(sheet.error))));
  for (const sheet of proposed.filter((each) => isOptional(each.grid) && !sure.includes(each))) {
    if (sureness(sheet) === 0) passOver(sheet, "sheet-without-marks");
    else if (!sure.some((other) => areAlike(sheet, other))) passOver(sheet, "sheet-is-summary");
  }
  const applied = new Map(proposed.map((sheet) => [sheet, appliedTables(sheet, isOptional(sheet.grid))]));
  const tablesOf = (some: SheetProposal[]): RawTable[] => some.flatMap((sheet) => applied.get(sheet) ?? []);
  for (const test of [isSlip, summarises]) {
    for (const sheet of marked().filter(({ grid }) => isOptional(grid))) {
      const [own, others] = [[sheet], marked().filter((other) => other !== sheet)].map(tablesOf);
      if (own.length === 0 || !own.every((table) => test(table, others))) continue;
      const isPaper =
        test === summarises &&
        (isNamedAsPaper(sheet.grid) || sure.some((other) => other !== sheet && areAlike(sheet, other))) &&
        own.every((table) => leaveOutCarried(table, others));
      if (isPaper) applied.set(sheet, appliedTables(sheet, true));
      else passOver(sheet, "sheet-is-summary");
    }
  }
  const doubt = marked()
    .flatMap(({ tables }) => tables)
    .find((table) => table.doubt)?.doubt;
  if (doubt) throw new LayoutError(doubt, layout());
  const failed = marked().find(({ error }) => error);
  if (failed) throw failed.error;

  const tables = withoutCopies(tablesOf(marked()), notes);
  sortIntoPapers(tables);
  const tabs = tables.filter(({ layout: own }) =>
    marked().some((sheet) => isOptional(sheet.grid) && sheet.tables.length === 1 && sheet.tables[0].layout === own),
  );
  // Files that were given together are one exam, however their tabs are named.
  for (const inFile of Map.groupBy(tabs, fileOf).values()) {
    const overviews = tablesOf(sheets.filter(({ role }) => role === "ignore"));
    const unrelated = overviews.some((table) => addsUp(table, inFile)) ? undefined : unrelatedSittings(inFile, "tabs");
    if (unrelated)
      throw new LayoutError(
        { code: "sittings-ambiguous", values: { sheets: unrelated.map(({ name }) => name) } },
        layout(),
      );
  }
  for (const { grid, tables: own } of marked()) {
    // A column headed Paper says what its tables are.
    const blocks = tables.filter(
      (table) => !table.layout.area?.where && own.some((each) => each.layout === table.layout),
    );
    const unrelated = unrelatedSittings(blocks, "one sheet");
    if (unrelated)
      throw new LayoutError(
        { code: "tables-ambiguous", values: { place: grid.place, tables: unrelated.map(({ name }) => name) } },
        layout(),
      );
  }
  return { layout: layout(), sheets, tables, notes };
}

/** A sheet may be only a summary of others, and then neither a doubt about it nor a fault in it matters. */
function appliedTables(sheet: SheetProposal, isOptional: boolean): RawTable[] {
  if (!isOptional && sheet.tables.some(({ doubt }) => doubt)) return [];
  try {
    return sheet.tables.map((proposal) => {
      const table = applyTable(sheet.grid, proposal.layout);
      return { ...table, notes: withoutRepeats([...proposal.notes, ...table.notes]) };
    });
  } catch (error) {
    if (!isInputError(error)) throw error;
    sheet.error = error;
    return [];
  }
}

/** A column that a note has given a reason for is not listed again among those left out. */
function withoutRepeats(notes: Message[]): Message[] {
  const explained = notes.flatMap(({ code, values }) =>
    code === "columns-out-of-pattern"
      ? values.columns
      : code === "total-in-proportion" || code === "total-weighted"
        ? values.total
        : [],
  );
  return notes.flatMap((note) => {
    if (note.code !== "columns-left-out") return note;
    const columns = note.values.columns.filter(({ column }) => !explained.some((each) => each.column === column));
    return columns.length > 0 ? { ...note, values: { columns } } : [];
  });
}
