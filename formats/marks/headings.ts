/** What a question's heading says: its number, its part, its maximum and its title. */
import { parseMark, parseMaximum, withPlainDigits } from "./cell-values.ts";

export const LONGEST_ID = 200;

/** `3a`, `Q. 12`, `Item07`, `P1 Q4`. `P12` is not paper 1's second question. */
const NUMBERED = /^((paper|p) ?\d(?!\d)[fh]?[ _:.-]{0,3})?(question|item|task|problem|qu|qn|q)?[ ._#-]{0,2}(\d+)/i;
/** The year of a date, as in `Q1 12/09/25`, is no maximum. */
const MAX_IN_HEADING =
  /(?:[([] ?(?:max(?:imum)?[.:]? ?|out of |\/ ?)?([\d.,]{1,9}) ?(?:marks?|mks?|m|pts?|points?)? ?[)\]]|(?:(?<![ (_]\d\d?\/\d\d?(?=\/\d\d))\/|\bout of|\bmax[.:]?) ?([\d.,]{1,9})(?: marks?)?| ([\d.,]{1,9}) ?(?:marks?|pts?|points?))$/i;
const AMOUNT = String.raw`(\d{1,3}(?:[.,]\d\d?)?)`;
/** `(5 min)` is a time, and `(3a)` a part. */
const UNIT = String.raw`(?: (?!min|sec|part)|(?=[pP\P{ASCII}]))\p{L}{1,8}\.?`;
const UP_TO = String.raw`(?:0 ?[-–] ?|[Mm](?:[aá]x|aks)\p{L}*[.:]? ?|\p{Ll}{2,3} )`;
/** A number of marks in any language: `(3 P.)`, `（3分）`, `(max. 3 P.)`, `(sur 3)`, `(0–3)`, `/ 3 p`. */
const MAX_WITH_UNIT = RegExp(
  `(?:[([（] ?(?:${AMOUNT}${UNIT}|${UP_TO}${AMOUNT}(?:${UNIT})?)[)\\]）]|/ ?${AMOUNT}${UNIT})$`,
  "u",
);
/** Brightspace and Blackboard append a column's settings to its name: `<… MaxPoints:3>` and `[Total Pts: 3 Score] |1204`. */
const WITH_SETTINGS = [
  /^([^<]{1,200}?)(?: Points Grade)? ?<[^>]*MaxPoints: ?([\d.,]+)/,
  /^([^[]{1,200}?) \[[^\d\]]{1,60}([\d.,]+)[^\d\]]{0,40}\] ?\|\d+$/,
];
const TITLED = /^((?:q|question)? ?\d[\w.()]{0,9}?)(?:: |[.)]? (?:[-–] )?(?!part)(?=\p{L}{4}))(.+)$/iu;

/** A part's letter in another alphabet, or a number in a circle. A Chinese character is a word. */
export const OTHER_PART_LETTER = /(?![\p{sc=Latin}\p{sc=Han}])[\p{Ll}\p{Lo}\p{No}]/u;
const PART = RegExp(
  String.raw`^\(?([a-h]|i{1,3}|iv|v|${OTHER_PART_LETTER.source})\)?([ .]?\(?(i{1,3}|iv|v)\)?)?$|^\(\d\)$`,
  "u",
);

/** East Asian keyboards type digits, letters and brackets in full width, 0xFEE0 above their ASCII codes. */
const narrowed = (text: string): string =>
  withPlainDigits(text).replace(/[！-～]/g, (sign) => String.fromCharCode(sign.charCodeAt(0) - 0xfee0));

export const looksLikeQuestion = (heading: string): boolean => NUMBERED.test(withPlainDigits(heading));

export const questionNumber = (heading: string): number => Number(NUMBERED.exec(withPlainDigits(heading))?.[4]);

/** `Q1 (3)`, `Q. 1 /0.79`, `3a [2 marks]`, `Q4 - Ratio (2)`, and Gradescope's `1.2: Title (2.0 pts)`. */
export function parseQuestionHeading(whole: string): { id: string; max?: number; text?: string } {
  const [, name, settings] = WITH_SETTINGS.map((pattern) => pattern.exec(whole)).find(Boolean) ?? [];
  const heading = name ? `${name} (${settings})` : whole.slice(-10 * LONGEST_ID);
  const match = MAX_IN_HEADING.exec(heading) ?? MAX_WITH_UNIT.exec(heading);
  // In `Question 1 mark` the number is the question's.
  const max =
    match?.index && !/^(question|item|q) \d+ [a-z]+$/i.test(heading)
      ? parseMark(match[1] ?? match[2] ?? match[3])
      : undefined;
  const label = max === undefined ? heading : heading.slice(0, match?.index).replace(/ ?[,:-]? ?$/, "");
  const [, id = label, text] = TITLED.exec(label) ?? [];
  return { id: id.slice(0, LONGEST_ID), max, text };
}

/** `b`, `(a)(ii)`, `c (2)`. */
export const isPart = (text: string): boolean => text.length < 20 && PART.test(parseQuestionHeading(narrowed(text)).id);

/** The question numbers among some cells, if they count up as a paper's do, and marks, ids and classes do not. */
export function questionRun(cells: readonly string[]): string[] {
  const numbered = cells.filter((cell) => questionNumber(cell) < 200 && !cell.endsWith("%"));
  const steps = numbered.slice(1).filter((cell, index) => {
    const step = questionNumber(cell) - questionNumber(numbered[index]);
    return step === 1 || (step === 0 && cell !== numbered[index]);
  });
  return steps.length > 0 && steps.length >= 0.7 * (numbered.length - 1) ? numbered : [];
}

/** In any language: `Aufgabe 1, Aufgabe 2` as well as `1, 2`. */
export const numbersQuestions = (cells: readonly string[]): boolean =>
  [cells, cells.map((cell) => narrowed(cell).replace(/^\D+/, ""))].some((each) => questionRun(each).length > 0);

/** `Q3` and `3a` can only be questions, where `3` could be anything. */
export const isLettered = (heading: string): boolean =>
  /^(p\w* ?\d )?(q[a-z.]* ?\d|\d{1,2} ?\(?[a-h]i{0,3}\b)/i.test(heading);

/** A student's marks may count up too, but seldom for long. */
export const isSurelyQuestions = (run: string[], fewest: number): boolean =>
  run.length >= fewest || run.some(isLettered);

/** `(1)` and then `(2)` under one number are its parts, and no maxima. */
export const countsParts = (numbers: readonly string[], parts: readonly string[]): boolean =>
  parts.some((part, column) => narrowed(part + parts[column + 1]) === "(1)(2)" && !numbers[column + 1]);

/** One heading for each column, from `3` merged across `a` and `b` in the row below. */
export function joinParts(numbers: readonly string[], parts: readonly string[]): string[] {
  const areCounted = countsParts(numbers, parts);
  let number = "";
  return Array.from({ length: Math.max(numbers.length, parts.length) }, (_, column) => {
    const written = parts[column] ?? "";
    const part = areCounted ? narrowed(written).replace(/^\((\d)\)$/, "$1") : written;
    number = numbers[column] || (part ? number : "");
    const isAttached = part === "" || isPart(part);
    const joint = /^\d/.test(part) ? "." : isAttached && parseMaximum(part) === undefined ? "" : " ";
    return number && (part ? number.replace(/\.$/, "") : number) + joint + part;
  });
}

/** Undoes what a spreadsheet does to typed numbers (`3 a` to 3:00 AM, `1.10` to 1.1), and fills out `3a, b, c`. */
export function mendHeadings(headings: readonly string[]): string[] {
  let previous = "";
  return headings.map((typed) => {
    const heading = narrowed(typed)
      .replace(/\s+/g, " ")
      .replace(/^0?(\d{1,2}):00(:00)?( am)?$/i, "$1a");
    const stem = /^(.*?\d) ?\(?[a-h]/.exec(parseQuestionHeading(previous).id)?.[1];
    if (stem && /^\(?[b-h]/.test(heading) && isPart(heading)) previous = stem + heading;
    else previous = /^\d+\.9$/.test(previous) && heading === previous.replace(/9$/, "1") ? `${heading}0` : heading;
    return previous;
  });
}
