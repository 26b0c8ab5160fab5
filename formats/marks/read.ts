/** Reading has two steps: propose a layout and prove it by the file's own arithmetic (propose/), then apply it (apply/). */

import * as z from "zod";
import type { BankItem } from "../../core/bank/item.ts";
import { type MarksLayout, parseLayout } from "../../core/cohort/layout.ts";
import type { MarksSheet } from "../../core/cohort/sheet.ts";
import { InputError } from "../../core/errors.ts";
import { checkOptions } from "../check-options.ts";
import type { FileInput, TextOptions } from "../table/source.ts";
import type { ReadingRules } from "./apply/paper.ts";
import { assembleSheet } from "./apply/workbook.ts";
import { correctCells } from "./corrected-cells.ts";
import { openSheets } from "./files/open.ts";
import { applyLayout, sheetsCalled } from "./given-layout.ts";
import { proposeLayout } from "./propose/workbook.ts";

export interface MarksOptions extends ReadingRules, TextOptions {
  /** The names of the sheets to read. By default, every visible sheet that holds question marks. */
  sheets?: readonly string[];
  /** A layout that an earlier reading gave, perhaps corrected. In other files than it was made for, only its columns hold. */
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

const OPTION_TYPES = {
  sheets: z.array(z.string()),
  cells: z.record(z.string(), z.string()),
  joins: z.record(z.string(), z.string()),
  bank: z.array(z.object({ item: z.string() })),
  groupColumn: z.string(),
  blanks: z.enum(["zero", "missing"]),
  attempt: z.enum(["first", "last", "best"]),
  encoding: z.string(),
};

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
  if (!Array.isArray(files) || files.length === 0) throw new InputError("Give a list of the marks sheets to read.");
  checkOptions(options, OPTION_TYPES);
  const layout = options.layout === undefined || options.layout === null ? undefined : parseLayout(options.layout);
  const opened = await openSheets(files, options);
  const { grids } = opened;
  correctCells(grids, options.cells ?? {});
  const chosen = options.sheets?.flatMap((name) => sheetsCalled(name, grids));
  return assembleSheet(layout ? applyLayout(opened, chosen, layout) : proposeLayout(opened, chosen, options), options);
}
