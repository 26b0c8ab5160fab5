/** The cells that say how a test was sat: its items, time limit and adaptive rules, and whether it was finished. */
import type { AdaptiveRules } from "../../core/adaptive/rules.ts";
import { type DecimalMark, isMissing, parseBoolean, parseNumber } from "../table/numbers.ts";
import { parseTimestamp } from "../table/times.ts";
import type { ParseFailure } from "./diagnostics.ts";
import { isCalendarTime } from "./times.ts";

/** The action of a row that only says when the test's clock started. */
export const CLOCK_STARTED = "(clock started)";

/** A table of up to this many items is easier to read with a column for each. */
export const MOST_ITEM_COLUMNS = 500;

const ITEM_SEPARATOR = ";";

/** `Q1;Q4;Q9`, or a JSON list where that would be misread. */
export function itemsCell(items: readonly string[]): string {
  const plain = items.join(ITEM_SEPARATOR);
  const isSafe = items.every((item) => /^[\p{L}\p{N}][\p{L}\p{N}_.:/-]*$/u.test(item));
  return isSafe && !isMissing(plain) && parseNumber(plain) === undefined ? plain : JSON.stringify(items);
}

export function parseItems(text: string): { value: string[] } | ParseFailure {
  if (parseNumber(text) !== undefined) return { problem: "is a number, and not a list of items such as Q1;Q4;Q9" };
  const listed = text.startsWith("[") ? parseJson(text) : undefined;
  if (Array.isArray(listed)) return { value: listed.map(String) };
  const separator = [ITEM_SEPARATOR, "|", ","].find((one) => text.includes(one)) ?? ITEM_SEPARATOR;
  return { value: text.split(separator).flatMap((item) => item.trim() || []) };
}

/** Platforms often give the moment of finishing in place of a flag. */
export function parseFinished(text: string): boolean | ParseFailure {
  const isMoment = parseTimestamp(text) !== undefined || isCalendarTime(parseNumber(text) ?? 0);
  return parseBoolean(text) ?? (isMoment || { problem: "is neither true (1), false (0) nor a date and time" });
}

/** Eight hours. Where the heading gives no unit, more than this is likelier to be seconds. */
const MOST_UNSTATED_MINUTES = 480;

/** In minutes. 0 is how platforms write "no limit". */
export function timeLimitParser(
  heading: string,
): (text: string, mark?: DecimalMark) => number | ParseFailure | undefined {
  const unit = /(min(ute)?s?)\W*$/i.test(heading) ? "minutes" : /limit\W*$/i.test(heading) ? undefined : "seconds";
  return (text, mark) => {
    const value = parseNumber(text, mark) ?? Number.NaN;
    if (!(value >= 0)) return { problem: "is not a number of minutes" };
    if (unit === undefined && value > MOST_UNSTATED_MINUTES)
      return { problem: "may be minutes or seconds: head the column time_limit_minutes or time_limit_seconds" };
    return (unit === "seconds" ? value / 60 : value) || undefined;
  };
}

/** The rules as JSON, or just true for an adaptive test with none. */
export function parseAdaptive(text: string): { value: AdaptiveRules } | ParseFailure | undefined {
  const flag = parseBoolean(text);
  if (flag !== undefined) return flag ? { value: {} } : undefined;
  const rules = text.startsWith("{") ? parseJson(text) : undefined;
  return rules ? { value: rules } : { problem: "is neither true (1), false (0) nor adaptive rules as JSON" };
}

function parseJson(text: string): object | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
