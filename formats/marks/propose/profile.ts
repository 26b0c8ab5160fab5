/** What a column holds, measured on a sample of its rows. */
import { max, min, range, sum } from "d3-array";
import { sampleCorrelation } from "simple-statistics";
import type { RowRole } from "../../../core/cohort/layout.ts";
import { isMark, parseCell, parseMaximum } from "../cell-values.ts";
import { filled, type GridRow } from "../grid.ts";
import { type Header, hasMaximumBeside, statedMaximum } from "../header.ts";
import { looksLikeQuestion, questionRun } from "../headings.ts";
import { type ColumnHint, columnHint, rowHint } from "../hints.ts";
import { MAX_MARK } from "../limits.ts";

export interface ColumnProfile {
  column: number;
  heading: string;
  hint?: ColumnHint;
  /** `empty` may hold codes such as ABS. `letters` are options, or grades. */
  kind: "empty" | "number" | "percent" | "date" | "email" | "letters" | "text";
  /** For each row of the sample. A value is NaN where the cell is no number. */
  texts: string[];
  values: number[];
  filled: number;
  distinct: number;
  low: number;
  high: number;
  /** Over all the rows, with 0 for a cell that is no number. */
  mean: number;
  /** The maximum that the sheet states. */
  max?: number;
  /** The word for a right answer, where marks are written as words. */
  right?: string;
  /** The sheet's row of topics starts only after it. */
  precedesTopics?: boolean;
  /** What stands over its heading, such as a paper or a date, which may be merged across several columns. */
  banner?: string;
}

const DATE =
  /\d{4}[-/.]\d\d?[-/.]\d|\d[-/.]\d\d?[-/.]\d{2}|\d\.? ?\D{3,16} ?\d{4}|\d{4}\D{1,2}\d\d?\D{1,2}\d|\d, \d{4}/;
const LETTERS = /^\(?\p{L}[.)]?$|^[A-H]{2,5}$|^\p{L}([,;+& ]+\p{L})+$/u;
/** One in this many may be a stray: an average, or a row of another kind. */
const STRAYS = 5;

export function profileColumns(header: Header, sample: readonly GridRow[]): ColumnProfile[] {
  const topics = header.described.topic?.cells ?? [];
  const firstTopic = topics.findIndex((cell, column) => column > 0 && cell && rowHint(cell) !== "topic");
  const banners = bannersOf(header);
  const hasQuestions = questionRun(header.headings).length > 0;
  const hintOf = (heading: string, texts: string[]): ColumnHint | undefined => {
    const hint = columnHint(heading);
    if (hint !== "objective" && hint !== "counter") return hint;
    const comesAgain =
      texts.some((text, row) => text && text === texts[row - 1]) && new Set(texts).size < 0.7 * texts.length;
    return !hasQuestions && (hint === "objective" || comesAgain) ? undefined : "other";
  };
  return header.headings.map((heading, column) => {
    const texts = sample.map(({ cells }) => cells[column] ?? "");
    const beside = hasMaximumBeside(header.headings, column)
      ? sample.find(({ cells }) => cells[column + 1])?.cells[column + 1]
      : undefined;
    const stated = statedMaximum(header, column, sample) ?? parseMaximum(beside);
    const cells = texts.map((text) => parseCell(text.replace(/ ?%$/, ""), stated));
    const given = texts.filter((_, row) => cells[row] !== "empty" && cells[row] !== "not applicable");
    // An O is a slip for 0 among numbers, and a word where there are none.
    const letterOs = given.some((text) => /\d/.test(text)) ? 0 : given.filter((text) => /^o$/i.test(text)).length;
    const kind = kindOf(
      heading,
      given,
      cells.filter(isMark).length - letterOs,
      cells.filter((cell) => cell === "unreadable").length + letterOs,
    );
    const described = {
      column,
      heading,
      hint: hintOf(heading, texts),
      kind,
      texts,
      max: stated,
      precedesTopics: column < firstTopic,
      banner: banners[column],
    };
    const values = cells.map((cell) => (isMark(cell) ? cell : Number.NaN));
    const distinct = new Set<unknown>(kind === "number" ? cells.filter(isMark) : given).size;
    return withValues({ ...described, filled: given.length, distinct }, values);
  });
}

const BANNER_ROLES: readonly RowRole[] = ["paper", "topic", "title", "ignore"];

/** Each cell of the head runs on to the next in its row. A title, which stands alone, is passed over. */
function bannersOf({ roles, headings, body }: Header): string[] {
  const rows = [...roles]
    .filter(([row, role]) => BANNER_ROLES.includes(role) && row.number < body[0]?.number && filled(row).length > 1)
    .map(([{ cells }, role]) => {
      let current = "";
      return headings.map((_, column) => {
        current = cells[column] || current;
        return role === "paper" ? current.replace(/^(?=\d)/, "Paper ") : current;
      });
    });
  return headings.map((_, column) => rows.map((row) => row[column]).join(" "));
}

function kindOf(heading: string, given: string[], numbers: number, unreadable: number): ColumnProfile["kind"] {
  const mostly = (test: (text: string) => boolean): boolean => given.filter(test).length > given.length / 2;
  if (numbers > 0 && numbers >= unreadable) return mostly((text) => text.endsWith("%")) ? "percent" : "number";
  if (unreadable === 0 || (unreadable === 1 && given.length === 1 && looksLikeQuestion(heading))) return "empty";
  if (mostly((text) => text.length < 20 && LETTERS.test(text))) return "letters";
  if (mostly((text) => text.length < 200 && /^[^@\s]+@[^@\s]+$/.test(text))) return "email";
  return mostly((text) => text.length < 60 && DATE.test(text) && !/^\p{L}+-?\d+$/u.test(text)) ? "date" : "text";
}

export function withValues(
  profile: Omit<ColumnProfile, "values" | "low" | "high" | "mean">,
  values: number[],
): ColumnProfile {
  return { ...profile, values, low: min(values) ?? 0, high: max(values) ?? 0, mean: sum(values) / values.length || 0 };
}

/** Whether every cell could be a mark of some question. */
export const couldBeMarks = ({ kind, values, max: stated }: ColumnProfile): boolean =>
  kind === "empty" ||
  (kind === "percent" && stated !== undefined && stated !== 100) ||
  (kind === "number" && values.filter((value) => Math.abs(value) > 2 * MAX_MARK).length <= values.length / 2);

export const hasScores = ({ low, high, kind }: ColumnProfile): boolean => low !== 0 || high !== 0 || kind === "letters";

export const isConstant = ({ distinct, kind, texts }: ColumnProfile): boolean =>
  distinct <= 1 || (kind !== "number" && new Set(texts.filter(Boolean)).size === 1);

/** Whole numbers that count the rows, or that are long, alike in length and seldom repeated. */
export function isSerialNumber({ kind, values, distinct, filled, low, high }: ColumnProfile): boolean {
  if (kind !== "number" || filled < (low > MAX_MARK ? 2 : 3) || values.some((value) => value % 1 > 0)) return false;
  const steps = values.slice(1).filter((value, row) => value > values[row]).length;
  const counts =
    filled > 5 &&
    distinct >= (filled < 12 ? filled : 0.8 * filled) &&
    (steps >= 0.9 * (filled - 1) || high - low < distinct);
  return (
    (counts && (low === 1 || (low > 0 && filled >= 10))) ||
    (low > MAX_MARK && distinct > filled / 3) ||
    (low >= 100 && distinct >= filled / 2 && String(low).length === String(high).length)
  );
}

/** Half of the last place that a column's numbers were rounded to, or 0 where they are whole, half or quarter marks. */
export function roundingOf({ values }: ColumnProfile): number {
  const rounded = values.filter((value) => Math.abs((value * 4) % 1) > 0);
  if (rounded.length * STRAYS <= values.length) return 0;
  const places = [1, 2, 3, 4].find((count) => rounded.every((value) => Number(value.toFixed(count)) === value)) ?? 5;
  return 0.5 * 10 ** -places;
}

/** Each row's sum, with 0 for a cell that is no number. */
export const rowSums = (columns: readonly ColumnProfile[], rows: number): number[] =>
  range(rows).map((row) => sum(columns, ({ values }) => values[row]));

/** Over the rows that have both numbers; 0 where either is constant. */
export function correlation(a: ArrayLike<number>, b: ArrayLike<number>): number {
  const rows = range(a.length).filter((row) => !Number.isNaN(a[row] + b[row]));
  const given = (values: ArrayLike<number>): number[] => rows.map((row) => values[row]);
  return (rows.length > 1 && sampleCorrelation(given(a), given(b))) || 0;
}

/** Whether rows that agree in `cause` agree in `effect`. Rows that lack either are passed over. */
export function determines(cause: readonly string[], effect: readonly unknown[]): boolean {
  const seen = new Map<string, unknown>();
  return cause.every((text, row) => {
    if (!text || effect[row] === "" || Number.isNaN(effect[row])) return true;
    if (!seen.has(text)) seen.set(text, effect[row]);
    return seen.get(text) === effect[row];
  });
}
