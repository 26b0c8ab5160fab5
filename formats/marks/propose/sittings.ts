/** What the names of two sets of marks say of them, whether they name tabs, tables or runs of columns. */
import { looksLikeQuestion } from "../headings.ts";
import { PAPER } from "../hints.ts";
import { monthIn } from "../months.ts";

/**
 * `parts` make up one exam, and `sittings` do not. `numbered` names differ as those of a paper's questions do: `A1` and
 * `B1`, or `1.1` and `1.2`. `counted` ones differ as `Test 1` and `Test 2` do, which could be anything.
 */
export type Kinship = "parts" | "sittings" | "numbered" | "counted" | "unknown";

const PART_OF_EXAM =
  /(?<!\p{L})(paper|(non)?calc|section|component|unit|module|reading|writing|listening|speaking|theory|practical|choice|mcq|written|(parti?e?|teil|dee?l|część|část|часть|частина|bölüm|osa)(?!\p{L}))/iu;
const SITTING = /mock|resit|retake|re ?-? ?test|term|week|\b(pre|post)\b/i;
const COUNTER = /^(0?\d|[A-E]|I{1,3}|IV|[Oo]ne|[Tt]wo|[Tt]hree)$/;
const NUMERIC_DATE = /\d+([./-])\d\d?\1\d{2,}/;
const TOKEN = RegExp(String.raw`${NUMERIC_DATE.source}|\p{L}+|\d+|[^\s_]`, "gu");

/** Words, numbers and signs. A date is one. */
export const tokensOf = (name: string): string[] => name.match(TOKEN) ?? [];

const yearIn = (name: string): string | undefined => /\b(19|20)\d\d\b/.exec(name)?.[0];

export const areDatedApart = (a: string, b: string): boolean =>
  [monthIn, yearIn].some((dateOf) => dateOf(a) !== undefined && (dateOf(b) ?? dateOf(a)) !== dateOf(a));

export const namesPart = (name: string): boolean => PART_OF_EXAM.test(name);

/** What counts a part of an exam: the 2 of `Paper 2`, or the B of `Section B`. */
function partCounter(name: string): string | undefined {
  const tokens = tokensOf(name);
  return (
    PAPER.exec(name)?.[1] ?? tokens.find((token, at) => COUNTER.test(token) && PART_OF_EXAM.test(tokens[at - 1] ?? ""))
  );
}

const areAlike = (a = "", b = ""): boolean => a.toLowerCase() === b.toLowerCase();

/** Only the words in which two names differ tell of them: `Unit 3 pre` and `Post unit 3` are not two units. */
export function kinshipOf(a: string, b: string): Kinship {
  const [x, y] = [a, b].map(tokensOf);
  const without = (tokens: string[], others: string[]): string =>
    tokens.filter((token) => !others.some((other) => areAlike(other, token))).join(" ");
  const unshared = [without(x, y), without(y, x)];
  const differ = ([first, second]: (string | undefined)[]): boolean =>
    Boolean(first && second && !areAlike(first, second));
  // Parts of one exam may be sat in two months, so their names count for more than their dates.
  if (differ([a, b].map(partCounter)) || differ(unshared.map((text) => PART_OF_EXAM.exec(text)?.[0]))) return "parts";
  if (
    areDatedApart(a, b) ||
    unshared.every((text) => NUMERIC_DATE.test(text)) ||
    unshared.some((text) => SITTING.test(text))
  )
    return "sittings";

  // Left are names that differ by a counter, which needs the word before it, or by an added word such as `Non`, which needs the next.
  const shortest = Math.min(x.length, y.length);
  let [start, end] = [0, 0];
  while (start < shortest && areAlike(x[start], y[start])) start++;
  while (start + end < shortest && areAlike(x.at(-1 - end), y.at(-1 - end))) end++;
  const own = [x, y].map((tokens) => tokens.slice(start, tokens.length - end).join(" "));
  if (own.includes("")) return own.join("") !== "" && PART_OF_EXAM.test(x[x.length - end] ?? "") ? "parts" : "unknown";
  if (!own.every((text) => COUNTER.test(text))) return "unknown";
  const counted = x[start - 1] ?? "";
  if (PART_OF_EXAM.test(counted)) return "parts";
  // `Mock exam 1` counts mocks, where `Mock Q1` counts questions.
  if (SITTING.test(x.slice(Math.max(0, start - 2), start).join(" ")) && !looksLikeQuestion(`${counted}1`))
    return "sittings";
  return own.every((text) => /\D/.test(text)) && !/^\p{L}{2}/u.test(counted) ? "numbered" : "counted";
}
