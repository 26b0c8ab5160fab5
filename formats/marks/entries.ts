/** What one cell of a sheet says, before its question's maximum and the rule for blanks are applied. */
import { roundMark } from "../../core/cohort/sheet.ts";
import { parseNumber } from "../table/numbers.ts";

export type Entry = number | "empty" | "absent" | "not given" | "no response" | "unreadable";

const CODES: readonly [RegExp, Entry][] = [
  [/^([-–—.]*)$/, "empty"],
  [/^(a|ab|abs|absent|absence|away|ill|sick|dna|dns|did not (attend|sit)|missed|missing|no show)\.?$/i, "absent"],
  [/^(na|n\/a|#n\/a|nan|null|none|\\n|ex|exempt|excused)$/i, "not given"],
  [/^(nr|n\/r|no response|not (attempted|answered)|omit(ted)?|skipped|blank)$/i, "no response"],
  [/^(true|correct|[✓✔]\ufe0f?)$/i, 1],
  [/^(false|incorrect|wrong|[✗✘])$/i, 0],
];
const FRACTIONS: Readonly<Record<string, number>> = { "¼": 0.25, "½": 0.5, "¾": 0.75 };
/** No mark or code is longer, and the patterns here then cannot run long. */
const LONGEST_ENTRY = 30;

/** No mark reaches the thousands, so a comma is always a decimal one. */
export const parseMark = (text: string): number | undefined =>
  parseNumber(text.replace(/[０-９．]/g, (wide) => wide.normalize("NFKC")).replace(",", "."), ".");

/** `max` lets `2/3` be read as 2 on a 3-mark question. */
export function parseEntry(text = "", max?: number): Entry {
  if (text.length === 1 && text >= "0" && text <= "9") return Number(text);
  if (text === "") return "empty";
  if (text.length > LONGEST_ENTRY) return "unreadable";
  const mark = parseMark(text);
  if (mark !== undefined) return roundMark(mark) || 0;
  const [, whole = "0", part] = /^(\d+)? ?([¼½¾])$/.exec(text.replace(/ 1\/2$/, "½")) ?? [];
  if (part) return Number(whole) + FRACTIONS[part];
  const [, scored, outOf] = /^([\d.,]+) ?\/ ?([\d.,]+)$/.exec(text) ?? [];
  if (scored && max !== undefined && parseMark(outOf) === max) return parseMark(scored) ?? "unreadable";
  return CODES.find(([pattern]) => pattern.test(text))?.[1] ?? "unreadable";
}

export const isMark = (entry: Entry): entry is number => typeof entry === "number";

/** A cell of a max-marks row: `3`, `/3`, `(3)`, `3 marks`. */
export function parseMaximum(text = ""): number | undefined {
  const entry = parseEntry(text.replace(/^(out of|max\.?|[/([])\s?|\s?(marks?|pts?|points?)?[)\]]?$/gi, ""));
  return isMark(entry) ? entry : undefined;
}
