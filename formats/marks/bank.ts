/** A table of questions: a bank file, or a workbook's tab that lists each question's maximum, topic and key. */
import type { BankItem } from "../../core/bank/item.ts";
import { normaliseKey } from "../../core/cohort/options.ts";
import { InputError } from "../../core/errors.ts";
import { parseBoolean } from "../table/numbers.ts";
import { quoted } from "../table/rows.ts";
import type { FileInput, TextOptions } from "../table/source.ts";
import { parameterReader } from "./bank-parameters.ts";
import { parseMaximum } from "./cell-values.ts";
import { readGrids } from "./files/open.ts";
import type { Grid } from "./grid.ts";
import { columnHint } from "./hints.ts";

const FIELDS = ["item", "max", "topic", "family", "key", "options", "version", "retired"] as const;
type BankField = (typeof FIELDS)[number];
const MAY_BE_NA: readonly BankField[] = ["item", "topic", "key"];

function fieldOf(heading: string): BankField | undefined {
  const role: string | undefined = columnHint(heading);
  if (role === "question" || role === "mark") return role === "question" ? "item" : "max";
  return FIELDS.find((field) => field === role || field === heading.toLowerCase());
}

const headerOf = ({ rows }: Grid): number =>
  rows.slice(0, 5).findIndex(({ cells }) => cells.some((cell) => fieldOf(cell) === "item"));

/** Whether a sheet describes questions and holds nothing else, such as a student's marks. */
export function listsQuestions(grid: Grid): boolean {
  const fields = grid.rows[headerOf(grid)]?.cells.filter(Boolean).map(fieldOf) ?? [];
  return fields.length > 1 && fields.every(Boolean) && new Set(fields).size === fields.length;
}

export const bankItems = (grid: Grid): BankItem[] => readRows(grid, false);

function readRows(grid: Grid, withParameters: boolean): BankItem[] {
  const start = headerOf(grid);
  if (start < 0) throw new InputError({ code: "bank-without-items", values: { place: grid.place } });
  const fields = grid.rows[start].cells.map(fieldOf);
  const parametersOf = withParameters ? parameterReader(grid, start) : undefined;
  return grid.rows.slice(start + 1).flatMap((row) => {
    const { cells, number } = row;
    const read = <T>(field: BankField, parse: (text: string) => T | undefined): Partial<Record<BankField, T>> => {
      const column = fields.indexOf(field);
      // R writes NA for an empty cell.
      if (!cells[column] || (cells[column] === "NA" && !MAY_BE_NA.includes(field))) return {};
      const value = parse(cells[column]);
      if (value !== undefined) return { [field]: value };
      const values = { place: grid.place, cell: grid.address(number, column), text: quoted(cells[column]), field };
      throw new InputError({ code: "bank-cell-invalid", values });
    };
    const id = cells[fields.indexOf("item")];
    // A total under the table would be an item to serve.
    if (!id || (row === grid.rows.at(-1) && /^(grand )?totals?:?$/i.test(id))) return [];
    const texts = (["item", "topic", "family", "version"] as const).map((field) => read(field, String));
    const others = [
      read("max", parseMaximum),
      read("key", normaliseKey),
      read("options", countOptions),
      read("retired", parseBoolean),
    ];
    const parameters = parametersOf?.(row);
    return Object.assign({}, ...texts, ...others, parameters && { parameters }) as BankItem;
  });
}

/** `4`, `A-D`, `ABCD` or `A|B|C|D`. */
function countOptions(text: string): number | undefined {
  const [, first, last] = /^(\w) ?[-–] ?(\w)$/.exec(text) ?? [];
  const listed = text.split(/^[A-Z]+$/.test(text) ? "" : /[|;,/ ]+/).length;
  const count = first ? last.charCodeAt(0) - first.charCodeAt(0) + 1 : Number(text) || listed;
  return Number.isInteger(count) && count >= 2 && count <= 100 ? count : undefined;
}

/**
 * Reads a bank table, as CSV or xlsx: a column `item`, then any of `max`, `topic`, `family`, `key`, `options`, `version`
 * and `retired`, and IRT parameters such as `a`, `b` and `c`. Other columns are passed over.
 *
 * @param options `encoding` is UTF-8 by default.
 * @returns A row for each item, without the fields whose cells are empty.
 * @throws InputError where there is no `item` column, an item is listed twice, or a cell cannot be its field.
 * @example
 * const sheet = await readMarks(["options.csv"], { bank: await readBank("bank.csv") });
 */
export async function readBank(file: FileInput, options: TextOptions = {}): Promise<BankItem[]> {
  const grids = await readGrids([file], options);
  const grid = grids.find((each) => headerOf(each) >= 0) ?? grids[0];
  const items = readRows(grid, true);
  for (const [item, { length }] of Map.groupBy(items, (each) => each.item)) {
    if (length > 1)
      throw new InputError({ code: "bank-item-repeated", values: { place: grid.place, text: quoted(item) } });
  }
  return items;
}
