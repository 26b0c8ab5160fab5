/** Reads delimited text into rows, once a pass that keeps nothing has shown that it is within the limits. */
import { InputError } from "../../../core/errors.ts";
import { streamRows } from "../../table/rows.ts";
import { type FileInput, nameOf, readText, type TextOptions } from "../../table/source.ts";
import type { GridRow } from "../grid.ts";
import { looksLikeQuestion, questionNumber } from "../headings.ts";
import { checkLimit, MAX_CELLS, MAX_COLUMNS, MAX_QUESTIONS, MAX_ROWS } from "../limits.ts";

const QUOTE = 34;
const LINE_FEED = 10;
const CARRIAGE_RETURN = 13;
const STRUCTURED_TEXT = /^\s*(\[\s*)?\{\s*"|^\s*<(\?xml|\w+[\s>])/;

export async function readTextRows(file: FileInput, options: TextOptions): Promise<GridRow[]> {
  const name = nameOf(file);
  const { separator, batches } = await streamRows(file, options);
  const rows: GridRow[] = [];
  let width = 0;
  let isMeasured = false;
  for await (const batch of batches) {
    if (!isMeasured && batch.length > 0) {
      await measure(file, options, separator, batch);
      isMeasured = true;
    }
    for (const row of batch) {
      if (row.fault)
        throw new InputError({ code: "line-unreadable", values: { place: name, line: row.line, fault: row.fault } });
      width = Math.max(width, row.cells.length);
      // Excel reads this first line as a setting, and numbers the rows from the next.
      if (row.number > 1 || !/^sep=.?$/i.test(row.cells[0])) rows.push(row);
    }
    // A stray quotation mark hides rows from `measure`.
    checkSize(name, rows.length, width);
  }
  if (rows.length === 0) throw new InputError({ code: "sheet-empty", values: { place: name, kind: "file" } });
  return rows;
}

function checkSize(name: string, rows: number, width: number): void {
  checkLimit(name, rows, MAX_ROWS, "rows");
  checkLimit(name, rows * width, MAX_CELLS, "cells");
}

/** Counts the rows that hold anything, and the cells of the widest, outside quotation marks. */
async function measure(file: FileInput, options: TextOptions, separator: string, top: GridRow[]): Promise<void> {
  const name = nameOf(file);
  const code = separator.charCodeAt(0);
  const numbered = Math.max(
    ...top.slice(0, 10).map(({ cells }) => new Set(cells.filter(looksLikeQuestion).map(questionNumber)).size),
  );
  const count = { rows: 0, width: 0, lastFilled: 0, cells: 1, hasText: false, isQuoted: false };
  let isFirst = true;
  for await (const text of readText(file, options)) {
    if (isFirst && STRUCTURED_TEXT.test(text)) {
      const format = /"actor"|"verb"/.test(text)
        ? "xAPI statements"
        : text.trimStart()[0] === "<"
          ? "XML or HTML"
          : "JSON";
      throw new InputError({ code: "not-a-table", values: { place: name, format } });
    }
    isFirst = false;
    countIn(text, code, count);
    checkSize(name, count.rows, count.width);
    checkLimit(name, count.lastFilled, MAX_COLUMNS, "columns");
    // In a short table, the numbers across the top may be students'.
    if (count.rows > 2 * MAX_QUESTIONS) checkLimit(name, numbered, MAX_QUESTIONS, "questions");
  }
}

type CellCount = Record<"rows" | "width" | "lastFilled" | "cells", number> & Record<"hasText" | "isQuoted", boolean>;

function countIn(text: string, separator: number, count: CellCount): void {
  let { rows, width, lastFilled, cells, hasText, isQuoted } = count;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) isQuoted = !isQuoted;
    else if (code === separator && !isQuoted) cells++;
    else if ((code === LINE_FEED || code === CARRIAGE_RETURN) && !isQuoted) {
      if (hasText) rows++;
      if (hasText && cells > width) width = cells;
      cells = 1;
      hasText = false;
    } else {
      hasText = true;
      if (cells > lastFilled) lastFilled = cells;
    }
  }
  Object.assign(count, { rows, width, lastFilled, cells, hasText, isQuoted });
}
