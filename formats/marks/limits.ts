import { InputError } from "../../core/errors.ts";

/** Of a file, and of what a zipped one unpacks to, unless `maxBytes` says otherwise. */
export const MAX_BYTES = 200e6;
/** Rows times columns, over all of a file's sheets: 500,000 students of 40 columns. */
export const MAX_CELLS = 20e6;
export const MAX_ROWS = 5e6;
export const MAX_QUESTIONS = 500;
export const MAX_COLUMNS = 5000;
export const MAX_SHEETS = 100;
/** Marks on one question. */
export const MAX_MARK = 1000;

export function checkLimit(file: string, count: number, limit: number, things: string): void {
  if (count > limit) throw new InputError({ code: "sheet-over-limit", values: { place: file, limit, things } });
}
