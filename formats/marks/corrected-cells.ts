/** Puts the user's corrections in place of what the files hold, before anything is read from them. */
import { parseAddress } from "../../core/cohort/addresses.ts";
import { InputError } from "../../core/errors.ts";
import { addressPrefix, type Grid, widthOf } from "./grid.ts";

/** @param cells The new text, by address. */
export function correctCells(grids: Grid[], cells: Readonly<Record<string, string>>): void {
  for (const [address, text] of Object.entries(cells)) {
    const at = parseAddress(address);
    const grid = grids.find((each) => addressPrefix(each) === at?.prefix);
    const row = grid?.rows.find(({ number }) => number === at?.row);
    if (!at || !grid || !row || at.column >= widthOf(grid.rows))
      throw new InputError({ code: "no-such-cell", values: { cell: address } });
    while (row.cells.length < at.column) row.cells.push("");
    row.cells[at.column] = text.trim();
    if (!row.cells.some(Boolean) && grid.rows.length > 1) grid.rows.splice(grid.rows.indexOf(row), 1);
  }
}
