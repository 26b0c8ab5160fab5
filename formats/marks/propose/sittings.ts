/** What the names of two sets of marks say of them, whether they name tabs, tables or runs of columns. */
import { PAPER } from "../hints.ts";
import { monthIn } from "../months.ts";

/**
 * `parts` make up one exam, and `sittings` do not. `counted` names differ only as `Teil 1` and `Teil 2` do, and
 * `lettered` ones as `A1` and `B1`.
 */
export type Kinship = "parts" | "sittings" | "counted" | "lettered" | "unknown";

const PART_OF_EXAM =
  /paper|calc|section|part\b|component|unit|module|reading|writing|listening|speaking|theory|practical|choice|mcq|written/i;
const SITTING = /mock|resit|retake|re ?-? ?test|term|week|\b(pre|post)\b/i;
const COUNTER = /^(\d|[A-E]|I{1,3}|IV)$/;
const NUMERIC_DATE = /\d+([./-])\d\d?\1\d{2,}/;
const TOKEN = RegExp(String.raw`${NUMERIC_DATE.source}|\p{L}+|\d+|[^\s_]`, "gu");

/** Words, numbers and signs. A date is one. */
export const tokensOf = (name: string): string[] => name.match(TOKEN) ?? [];

const yearIn = (name: string): string | undefined => /\b(19|20)\d\d\b/.exec(name)?.[0];

export const areDatedApart = (a: string, b: string): boolean =>
  [monthIn, yearIn].some((dateOf) => dateOf(a) !== undefined && (dateOf(b) ?? dateOf(a)) !== dateOf(a));

/** Only the words in which two names differ tell of them: `Unit 3 pre` and `Unit 3 post` are not two units. */
export function kinshipOf(a: string, b: string): Kinship {
  const [first, second] = [a, b].map((name) => PAPER.exec(name)?.[1]);
  // Papers of one exam may be sat in two months, so their numbers count for more than their dates.
  if (first && second && first !== second) return "parts";
  if (areDatedApart(a, b)) return "sittings";
  const [x, y] = [a, b].map(tokensOf);
  const shortest = Math.min(x.length, y.length);
  let [start, end] = [0, 0];
  while (start < shortest && x[start] === y[start]) start++;
  while (start + end < shortest && x.at(-1 - end) === y.at(-1 - end)) end++;
  const differing = (before: number, after: number): string[] =>
    [x, y].map((tokens) => tokens.slice(Math.max(0, start - before), tokens.length - end + after).join(" "));
  const own = differing(0, 0);
  const areCounted = own.every((text) => COUNTER.test(text));
  // A counter needs the word before it, and `Non` the word after.
  const telling = differing(Number(areCounted), Number(own.includes("")));
  if (own.join("") === "") return "unknown";
  const isPart = telling.every((text) => PART_OF_EXAM.test(text));
  if ((isPart ? own : telling).some((text) => SITTING.test(text)) && !own.every((text) => PART_OF_EXAM.test(text)))
    return "sittings";
  if (isPart) return "parts";
  if (own.every((text) => NUMERIC_DATE.test(text))) return "sittings";
  if (!areCounted) return "unknown";
  return own.every((text) => /\D/.test(text)) && !/^\p{L}{2}/u.test(x[start - 1] ?? "") ? "lettered" : "counted";
}

const withoutPaper = (name: string): string =>
  name
    .replace(PAPER, "")
    .replace(/[\s_:-]+/g, " ")
    .trim()
    .toLowerCase();
const withoutCounter = (name: string): string => name.replace(/(?<!\d)\d(?!\d)|\b([A-E]|I{1,3}|IV)\b/g, "#");

/** A tab's name says what the whole tab is, so the words that two share tell too: `Mock exam 1` and `Mock exam 2` are two mocks. */
export function kinshipOfTabs(a: string, b: string): Kinship {
  if (kinshipOf(a, b) === "sittings") return "sittings";
  if ([a, b].every((name) => PART_OF_EXAM.test(name))) return "parts";
  if ([a, b].some((name) => SITTING.test(name)) && withoutPaper(a) !== withoutPaper(b)) return "sittings";
  return withoutCounter(a) === withoutCounter(b) ? "counted" : "unknown";
}
