/** A workbook often shows the same marks twice: by class and for the whole year, or again as percentages. */

import { normaliseStudentKey } from "../../../core/cohort/sheet.ts";
import type { Message } from "../../../core/messages/index.ts";
import { isMark, parseCell } from "../cell-values.ts";
import type { RawRow, RawTable } from "./raw-table.ts";
import { COMPARED_ROWS } from "./raw-table.ts";

const FEWEST_MARKS = 20;
const who = ({ id, name }: RawRow): string => normaliseStudentKey(id ?? name ?? "");

/** Each student's marks stay in the smallest table that has them, since that one may be named after their class. */
export function withoutCopies(tables: RawTable[], notes: Message[]): RawTable[] {
  const kept = tables.map((table) => ({ ...table }));
  const bySize = kept.toSorted((a, b) => a.rows.length - b.rows.length);
  for (const source of tables.length > 1 ? bySize : []) {
    const originals = new Map(source.rows.map((row) => [who(row), row]));
    for (const other of bySize.filter((table) => table !== source && repeats(table, source, originals))) {
      other.rows = other.rows.filter((row) => !originals.has(who(row)));
      notes.push({ code: "sheet-repeats-marks", values: { copy: other.name, original: source.name } });
    }
  }
  return kept.filter(({ rows }) => rows.length > 0);
}

function repeats(table: RawTable, { questions }: RawTable, originals: Map<string, RawRow>): boolean {
  if (table.questions.length !== questions.length) return false;
  let compared = 0;
  let same = 0;
  for (const row of table.rows.filter((each) => originals.has(who(each))).slice(0, COMPARED_ROWS)) {
    originals.get(who(row))?.cells.forEach((text, column) => {
      // Where only right answers are entered, two papers agree in every cell that both have filled.
      const [mark, copy] = [text, row.cells[column].replace(/%$/, "")].map((cell) => parseCell(cell || "0"));
      if (!isMark(mark) || !isMark(copy) || mark + copy === 0) return;
      const share = mark / (questions[column].max ?? Number.NaN);
      compared++;
      if (copy === mark || Math.abs(copy - share) < 0.01 || Math.abs(copy / 100 - share) < 0.01) same++;
    });
  }
  return compared >= FEWEST_MARKS && same >= 0.98 * compared;
}
