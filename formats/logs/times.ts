/** A log's cells as seconds. */
import { InputError } from "../../core/errors.ts";
import { parseNumber } from "../table/numbers.ts";
import { quoted } from "../table/rows.ts";
import type { SampledColumn, TableHead } from "../table/table.ts";
import { parseTimestamp, type Timestamp } from "../table/times.ts";
import { unitInName } from "./column-names.ts";
import { type ReadOptions, SECONDS_PER_UNIT } from "./options.ts";

/** A clock whose unit the log's own durations have shown. */
export interface TimeColumn extends SampledColumn {
  provedUnit?: "ms";
}

export const NOT_A_TIME = "is neither a number of seconds nor a date and time";

/** Times from here on are dates, 2001 or later. */
export const isCalendarTime = (seconds: number): boolean => seconds >= 1e9;

/** Seconds, or both readings of a date such as 01/02/2024. */
export function parseTime(
  text: string,
  column: SampledColumn,
  secondsPerUnit?: number,
): number | Timestamp | undefined {
  const number = parseNumber(text, column.decimalMark);
  if (number !== undefined) return toSeconds(number, secondsPerUnit);
  const stamp = parseTimestamp(text);
  return stamp?.monthFirst === undefined ? stamp?.seconds : stamp;
}

/** Counts since 1970 tell their unit by their size: 1e11 seconds would be the year 5138. */
function toSeconds(value: number, secondsPerUnit?: number): number {
  if (secondsPerUnit !== undefined) return Math.round(value * secondsPerUnit * 1000) / 1000;
  return value < 1e11 ? value : value / (value < 1e14 ? 1e3 : value < 1e17 ? 1e6 : 1e9);
}

/** Undefined where numbers are seconds, or are so large that their size tells their unit. */
export function secondsPerUnit(head: TableHead, column: number, timeUnit: ReadOptions["timeUnit"]): number | undefined {
  const { name = "", maybeSerialDates, provedUnit }: Partial<TimeColumn> = head.columns[column] ?? {};
  if (maybeSerialDates && !timeUnit) {
    throw new InputError({ code: "ambiguous-time-unit", values: { file: head.name, column: quoted(name) } });
  }
  const unit = provedUnit ?? timeUnit ?? unitInName(name);
  return unit && SECONDS_PER_UNIT[unit];
}
