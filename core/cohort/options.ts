/** The options of a multiple-choice question, in one spelling for sheets, banks and logs. */

const SEVERAL = /^(\p{L}|\d{1,2})([\s,;+&]+(\p{L}|\d{1,2}))+$/u;
const EITHER = /^\w+(\+\w+)*(\/\w+(\+\w+)*)+$/;
/** Keeps words such as BAD and FACE whole. */
const isAscending = (text: string): boolean => [...text].every((letter, index) => !index || letter > text[index - 1]);

/** `b` and `(B)` are `B`; `2.0` is `2`; `c, a` and `AC` are `A+C`. An answer in words keeps its own spelling. */
export function normaliseOption(text: string): string {
  const bare = text
    .normalize("NFKC")
    .trim()
    .replace(/^\(?(\p{L})[.)]$|^(\d+)\.0+$/u, "$1$2");
  const upper = bare.toUpperCase();
  // 2,5 and 2 5 may be numbers, but then the key is spelt the same way.
  if (SEVERAL.test(bare)) return [...new Set(upper.split(/[\s,;+&]+/))].sort().join("+");
  if (/^[A-H]{2,8}$/.test(upper) && (isAscending(upper) || bare === upper)) return [...upper].sort().join("+");
  return bare.length === 1 ? upper : bare;
}

/** A key is an option, or several that are each accepted: `A or b`, `A|B` and `A/B` are `A|B`. */
export function normaliseKey(text: string): string {
  const choices = text.split(EITHER.test(text) && !/\d/.test(text) ? "/" : /\|| or /i);
  return choices.map(normaliseOption).join("|");
}

/** Both are normalised. */
export const matchesKey = (option: string, key: string): boolean =>
  option === key || (key.length > 1 && key.toLowerCase().split("|").includes(option.toLowerCase()));
