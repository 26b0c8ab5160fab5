/** Number parsers need to be told the locale. A file names none, so its decimal mark is worked out from its cells. */

export type DecimalMark = "." | ",";

const MISSING = /^(|na|n\/a|#n\/a|nan|null|none|\\n|[.\-–—])$/i;
const PLAIN = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
/** `1,234` and `1.234` are a whole number in one country and a fraction in the next. */
const EITHER_WAY = /^[+-]?[1-9]\d{0,2}([.,])\d{3}$/;
const GROUPED = /^[+-]?[1-9]\d{0,2}([.,'’\s])(?:\d{2,3}\1)*\d{3}(?:(?!\1)[.,]\d+)?$/;
const TRUE = /^(true|t|yes|y|correct|right|1([.,]0+)?)$/i;
const FALSE = /^(false|f|no|n|incorrect|wrong|0([.,]0+)?)$/i;

/** An empty cell, or what R, pandas, SPSS and databases write for one. */
export const isMissing = (text: string): boolean => text.length <= 4 && MISSING.test(text);

/**
 * Reads `0.5`, `0,5`, `1 234,5`, `1,234.5`, `−2` and `1e3`; anything else is `undefined`. `decimalMark` settles `1,234`
 * and `1.234`. Without it the first is `undefined` and the second a fraction.
 */
export function parseNumber(text: string, decimalMark?: DecimalMark): number | undefined {
  const short = decimalMark === "," ? Number.NaN : shortDecimal(text);
  if (!Number.isNaN(short)) return short;
  if (decimalMark !== "," && PLAIN.test(text)) return finite(Number(text));
  // East Asian keyboards type full-width digits and signs.
  const signed = text.replace("−", "-").replace(/[＋-９]+/g, (wide) => wide.normalize("NFKC"));
  const mark = EITHER_WAY.exec(signed)?.[1];
  if (mark === "," && !decimalMark) return undefined;
  const grouping = mark && mark === (decimalMark ?? ".") ? undefined : GROUPED.exec(signed)?.[1];
  const plain = (grouping ? signed.replaceAll(grouping, "") : signed).replace(",", ".");
  return PLAIN.test(plain) ? finite(Number(plain)) : undefined;
}

const ZERO = 48;
const POINT = 46;
/** So many digits, and the power of ten under them, are both exact, so their quotient is the nearest number (Clinger 1990). */
const MOST_DIGITS = 15;

/** Digits with at most one point, as most of a log's millions of times are. NaN for anything else. */
function shortDecimal(text: string): number {
  if (text.length > MOST_DIGITS || text === "" || text === ".") return Number.NaN;
  let digits = 0;
  let divisor = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code >= ZERO && code < ZERO + 10) {
      digits = digits * 10 + (code - ZERO);
      divisor *= 10;
    } else if (code === POINT && divisor === 0) divisor = 1;
    else return Number.NaN;
  }
  return divisor > 1 ? digits / divisor : digits;
}

/** Why `parseNumber` refused `text`, to follow the text in a message. */
export function whyNotANumber(text: string): string {
  return EITHER_WAY.test(text)
    ? "could have a decimal comma or a thousands separator: write it with a point or with neither"
    : "is not a number";
}

/** The decimal mark that these cells use, if those that can be read only one way agree. */
export function decimalMarkOf(cells: Iterable<string>): DecimalMark | undefined {
  const marks = new Set<DecimalMark>();
  for (const cell of cells) {
    const mark = /^[+\-−]?[\d.,'’\s]*([.,])\d+$/.exec(cell)?.[1] as DecimalMark | undefined;
    if (!mark || EITHER_WAY.test(cell.replace("−", "-")) || parseNumber(cell) === undefined) continue;
    const groupsThousands = cell.indexOf(mark) !== cell.lastIndexOf(mark);
    marks.add(groupsThousands ? (mark === "." ? "," : ".") : mark);
  }
  return marks.size === 1 ? [...marks][0] : undefined;
}

export function parseBoolean(text: string): boolean | undefined {
  return TRUE.test(text) ? true : FALSE.test(text) ? false : undefined;
}

const finite = (value: number): number | undefined => (Number.isFinite(value) ? value : undefined);
