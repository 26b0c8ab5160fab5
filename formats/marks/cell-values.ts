/** What one cell of a sheet says, before its question's maximum and the rule for blanks are applied. */
import { greatest } from "d3-array";
import { roundMark } from "../../core/cohort/sheet.ts";
import { parseNumber } from "../table/numbers.ts";

export type CellValue =
  number | "empty" | "absent" | "not given" | "not applicable" | "cross" | "no response" | "unreadable";

const CODES: readonly [RegExp, CellValue][] = [
  [/^([-–—.]*)$/, "empty"],
  [/^(a|ab|abs|absent|absence|away|ill|sick|dna|dns|did not (attend|sit)|missed|missing|no show)\.?$/i, "absent"],
  [/^(left( school)?|leaver|withdrawn|off roll|not sat)$/i, "absent"],
  [/^n[./]?a\.?$/i, "not applicable"],
  [/^[x×/\\]$/i, "cross"],
  [/^(#n\/a|nan|null|none|\\n|ex|exempt|excused)$/i, "not given"],
  [/^(nr|n\/r|no response|not (attempted|answered)|omit(ted)?|no attempt|dnf|skipped|blank)$/i, "no response"],
  [/^(false|incorrect|wrong|[✗✘]|o)$/i, 0],
];
const RIGHT = /^(true|correct|[✓✔√○◯〇]\ufe0f?)$/i;
const FRACTIONS: Readonly<Record<string, number>> = { "¼": 0.25, "½": 0.5, "¾": 0.75 };
const OUT_OF = /^([\d.,]{1,9}) ?\/ ?([\d.,]{1,9})$/;
/** No mark or code is longer, and the patterns here then cannot run long. */
const LONGEST_ENTRY = 30;

/** What research data and scanners write for an answer that is missing, omitted or not reached. */
export const MISSING_CODES: ReadonlySet<number> = new Set([7, 8, 9, 77, 88, 97, 98, 99, 999, -9, -99, -999]);

/** Full-width, Arabic and Persian. Each run of ten starts at a multiple of 16. */
const OTHER_DIGITS = /[０-９٠-٩۰-۹]/g;

export const withPlainDigits = (text: string): string =>
  text.replace(OTHER_DIGITS, (digit) => String(digit.charCodeAt(0) % 16));

/** No mark reaches the thousands, so a comma is always a decimal one. */
export const parseMark = (text: string): number | undefined =>
  parseNumber(withPlainDigits(text).replace(/[,．٫]/, "."), ".");

/** `max` lets `2/3` be read as 2 on a 3-mark question, and a tick as 3. */
export function parseCell(text = "", max?: number): CellValue {
  if (text.length === 1 && text >= "0" && text <= "9") return Number(text);
  if (text === "") return "empty";
  if (text.length > LONGEST_ENTRY) return "unreadable";
  const mark = parseMark(text);
  if (mark !== undefined) return roundMark(mark) || 0;
  const [, whole = "0", part] = /^(\d+)? ?([¼½¾])$/.exec(text.replace(/ 1\/2$/, "½")) ?? [];
  if (part) return Number(whole) + FRACTIONS[part];
  const [, scored, outOf] = OUT_OF.exec(text) ?? [];
  if (scored && max !== undefined && parseMark(outOf) === max) return parseMark(scored) ?? "unreadable";
  if (RIGHT.test(text)) return max || 1;
  return CODES.find(([pattern]) => pattern.test(text))?.[1] ?? "unreadable";
}

export const isMark = (entry: CellValue): entry is number => typeof entry === "number";

/** A cell of a max-marks row: `3`, `/3`, `3 marks`, `(3)`, or the -3 that a spreadsheet makes of that. */
export function parseMaximum(text = ""): number | undefined {
  const entry = parseCell(text.replace(/^(out of|max\.?|[/([])\s?|\s?(marks?|pts?|points?)?[)\]]?$/gi, ""));
  return isMark(entry) ? Math.abs(entry) : undefined;
}

/** The maximum of a column whose marks are mostly written as `2/3`. */
export function sharedMaximum(texts: readonly string[]): number | undefined {
  const written = texts.flatMap((text) => OUT_OF.exec(text)?.[2] ?? []);
  const agree = written.length > texts.length / 2 && written.every((outOf) => outOf === written[0]);
  return agree ? parseMark(written[0]) : undefined;
}

export const commonest = (texts: readonly string[]): string | undefined =>
  greatest(Map.groupBy(texts, String).values(), ({ length }) => length)?.[0];
