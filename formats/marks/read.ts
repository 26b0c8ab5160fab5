/** Reading has two steps: propose a layout and prove it by the file's own arithmetic (propose/), then apply it (apply/). */

import type { BankItem } from "../../core/bank/item.ts";
import { type MarksLayout, parseLayout } from "../../core/cohort/layout.ts";
import type { MarksSheet } from "../../core/cohort/sheet.ts";
import { InputError } from "../../core/errors.ts";
import type { Message } from "../../core/messages/index.ts";
import type { FileInput, TextOptions } from "../table/source.ts";
import { withoutCopies } from "./apply/copies.ts";
import type { ReadingRules } from "./apply/paper.ts";
import { applyTable } from "./apply/table.ts";
import { assembleSheet, type LaidOutSheets } from "./apply/workbook.ts";
import { correctCells } from "./corrected-cells.ts";
import { readGrids } from "./files/open.ts";
import type { Grid } from "./grid.ts";
import { refitted } from "./propose/tables.ts";
import { proposeLayout } from "./propose/workbook.ts";

export interface MarksOptions extends ReadingRules, TextOptions {
  /** The names of the sheets to read. By default, every visible sheet that holds question marks. */
  sheets?: readonly string[];
  /** A layout that an earlier reading gave, perhaps corrected. It is applied as it stands, and none is proposed. */
  layout?: MarksLayout;
  /** Text to read in place of the file's, by address as in an issue: `{ H26: "2" }`. */
  cells?: Readonly<Record<string, string>>;
  /** Where papers are joined: the `student` whom a row is, by the address in its issue. */
  joins?: Readonly<Record<string, string>>;
  /** Maxima, topics and keys by question, from `readBank`. They override the sheet's. */
  bank?: readonly BankItem[];
  /** The heading of the column that holds each student's group, where the sheet has it. */
  groupColumn?: string;
}

/**
 * Reads CSV files and xlsx workbooks of question marks, or of options with a key. Several files or sheets are the
 * papers, tiers or classes of one exam.
 *
 * @param files Paths, or `{ name, content }` with the bytes.
 * @param options By default the sheet decides what a blank means, a student's first finished attempt counts, text is
 * UTF-8, and a file may hold 200 MB.
 * @returns The questions and each student's marks; `issues`, the cells to check; `messages`, how it was read; and the
 * `layout` that was applied.
 * @throws LayoutError where the file's totals contradict every reading, or two readings fit equally. Its `layout` is the
 * nearest, to correct and pass back. InputError for a file that is unreadable, past a limit, or unlike the given layout.
 * @example
 * const sheet = await readMarks(["paper-1.csv", { name: "paper-2.xlsx", content: bytes }]);
 * const nextWeek = await readMarks(["paper-1.csv", "paper-2.xlsx"], { layout: sheet.layout });
 */
export async function readMarks(files: readonly FileInput[], options: MarksOptions = {}): Promise<MarksSheet> {
  if (files.length === 0) throw new InputError("Give a marks sheet to read.");
  const layout = options.layout && parseLayout(options.layout);
  const grids = await readGrids(files, options);
  correctCells(grids, options.cells ?? {});
  const chosen = options.sheets?.flatMap((name) => sheetsCalled(name, grids));
  return assembleSheet(layout ? applyLayout(grids, chosen, layout) : proposeLayout(grids, chosen, options), options);
}

function sheetsCalled(wanted: string, grids: Grid[]): Grid[] {
  const found = grids.filter(({ name }) => name.toLowerCase() === wanted.toLowerCase());
  if (found.length > 0) return found;
  throw new InputError({ code: "no-such-sheet", values: { name: wanted, sheets: grids.map(({ name }) => name) } });
}

function applyLayout(grids: Grid[], chosen: Grid[] | undefined, given: MarksLayout): LaidOutSheets {
  // Next week's files have other names, so sheets go by their order where no name is known.
  const byOrder =
    given.sheets.length === grids.length && !given.sheets.some(({ name }) => grids.some((grid) => grid.name === name));
  const left = new Set(grids);
  const sheets = given.sheets.flatMap((sheet, index) => {
    if (sheet.role === "ignore" && !byOrder && !grids.some(({ name }) => name === sheet.name)) return [];
    const grid = byOrder
      ? grids[index]
      : sheetsCalled(sheet.name ?? grids[0].name, grids).find((each) => left.has(each));
    if (!grid) throw new InputError({ code: "layout-repeats-sheet", values: { name: sheet.name } });
    left.delete(grid);
    const role = sheet.role === "marks" && chosen && !chosen.includes(grid) ? "ignore" : sheet.role;
    return [
      {
        grid,
        role,
        layout: {
          ...sheet,
          role,
          ...(role === "marks" && { tables: sheet.tables?.map((table) => refitted(grid, table)) }),
        },
      },
    ];
  });
  const notes = [...left].map(({ place }): Message => ({ code: "sheet-not-in-layout", values: { place } }));
  const tables = sheets.flatMap(({ grid, role, layout }) =>
    (role === "marks" ? (layout.tables ?? []) : []).map((table) => applyTable(grid, table)),
  );
  if (tables.length === 0) throw new InputError({ code: "layout-without-tables", values: {} });
  return {
    layout: { ...given, sheets: sheets.map(({ layout }) => layout) },
    sheets,
    tables: withoutCopies(tables, notes),
    notes,
  };
}
