/** What the names of two sets of marks say of them, whether they name tabs, tables or runs of columns. */
import { PAPER } from "../hints.ts";
import { monthIn } from "../months.ts";

/** `parts` make up one exam, and `sittings` do not. `counted` names differ only as `Teil 1` and `Teil 2` do. */
export type Kinship = "parts" | "sittings" | "counted" | "unknown";

const PART_OF_EXAM =
  /paper|calc|section|part\b|component|unit|module|reading|writing|listening|speaking|theory|practical|choice|mcq|written/i;
const SITTING = /mock|resit|retake|re-?test|term|week|\b(pre|post)\b/i;

const withoutPaper = (name: string): string =>
  name
    .replace(PAPER, "")
    .replace(/[\s_:-]+/g, " ")
    .trim()
    .toLowerCase();
const withoutCounter = (name: string): string => name.replace(/(?<!\d)\d(?!\d)|\b([A-E]|I{1,3}|IV)\b/g, "#");
const yearIn = (name: string): string | undefined => /\b(19|20)\d\d\b/.exec(name)?.[0];

export const areDatedApart = (a: string, b: string): boolean =>
  [monthIn, yearIn].some((dateOf) => dateOf(a) !== undefined && (dateOf(b) ?? dateOf(a)) !== dateOf(a));

export function kinshipOf(a: string, b: string): Kinship {
  const [first, second] = [a, b].map((name) => PAPER.exec(name)?.[1]);
  // Papers of one exam may be sat in two months, so their numbers count for more than their dates.
  if (first && second && first !== second) return "parts";
  if (a === b) return "unknown";
  if (areDatedApart(a, b)) return "sittings";
  if ([a, b].every((name) => PART_OF_EXAM.test(name))) return "parts";
  if ([a, b].some((name) => SITTING.test(name)) && withoutPaper(a) !== withoutPaper(b)) return "sittings";
  return withoutCounter(a) === withoutCounter(b) ? "counted" : "unknown";
}
