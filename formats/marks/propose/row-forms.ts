/** What a row's cells outside the questions say of whether it is a student's: its label, and what it leaves empty. */
import { pairs, sum } from "d3-array";
import { commonest } from "../cell-values.ts";
import type { GridRow } from "../grid.ts";
import { isClassName } from "../hints.ts";
import { type ColumnProfile, isSerialNumber } from "./profile.ts";

/** The bits against a student whose label is of a form that no other has. */
const LONE = { name: 7, id: 11 };
/** The bits against maxima or averages that are labelled in the students' form. */
export const DISGUISED = { name: 6, id: 12 };
/** What a label adds that may be a name: `Máx` or `Min`. */
export const SUGGESTIVE_LABEL = 11;
/** And what it takes away where the headings are in English, and the label is no known word. */
export const UNKNOWN_LABEL = 5;
/** The bits against a row of figures that has words in the other columns. */
const DETAILED = 6;
/** A form that this share of the rows have is a usual one. */
const USUAL = 0.3;

/** Most languages write `Pass mark` so, and few people a name. It is as likely a label as a slip. */
const PHRASE = /^\p{Lu}[^,\d]* \p{Ll}\p{L}*$|^\p{Ll}[^,\d]*$/u;

/** A name is one word or several. Ids such as `u7ab` and `jsmith2` have nothing in common but their digits. */
const outlineOf = (text: string): string =>
  text && (text.includes("@") ? "email" : /\d/.test(text) ? "code" : /[\s,]/.test(text) ? "words" : "word");
/** For a first row that is out of a register's alphabetical order, and against a first or last that is in it. */
const ORDER = { outOf: 5, within: -3 };
const FEWEST_IN_ORDER = 4;
const alphabet = new Intl.Collator();

/** The bits against a student, from where their name falls. A late entry may be out of order at the foot. */
export function orderEvidence(
  row: GridRow,
  isFirst: boolean,
  students: readonly GridRow[],
  naming: readonly ColumnProfile[],
): number {
  const others = students.filter((other) => other !== row);
  const sortKeys = naming.flatMap(({ column, kind }) =>
    kind === "text"
      ? [0, -1].map(
          (word) =>
            ({ cells }: GridRow) =>
              cells[column]?.split(/[ ,]+/).at(word) ?? "",
        )
      : [],
  );
  for (const key of others.length < FEWEST_IN_ORDER ? [] : sortKeys) {
    const follows = (a: GridRow, b: GridRow): boolean => alphabet.compare(key(a), key(b)) <= 0;
    const isSorted = pairs(others, follows).filter(Boolean).length >= 0.9 * (others.length - 1);
    if (!isSorted || new Set(others.map(key)).size < others.length / 3 || others.some((other) => /\d/.test(key(other))))
      continue;
    if (isFirst) return follows(row, others[0]) ? ORDER.within : ORDER.outOf;
    return follows(others[others.length - 1], row) ? ORDER.within : 0;
  }
  return 0;
}

/** `S041` is `s#`. A number alone keeps its length and its first digit, if it is long. */
export const stemOf = (text: string): string =>
  /^\d{4,}$/.test(text) ? text[0].padEnd(text.length, "#") : text.toLowerCase().replace(/\d+/g, "#");

/**
 * @param naming The columns that name the students, and `others` the rest of those that are not questions.
 * @returns The bits by which a row's form is likelier if it is no student's: log₂ P(form | other) / P(form | student).
 */
export function formEvidence(
  sample: readonly GridRow[],
  naming: readonly ColumnProfile[],
  others: readonly ColumnProfile[],
): (row: GridRow) => number {
  const labels = naming.map(({ column }) => {
    const texts = sample.map(({ cells }) => cells[column] ?? "");
    const stems = texts.map(stemOf);
    const stem = commonest(stems) ?? "";
    const hasStem =
      stem.includes("#") &&
      stems.filter((each) => each === stem).length >= Math.min(0.7 * stems.length, Math.max(2, stems.length - 2));
    return {
      column,
      form: hasStem ? stemOf : outlineOf,
      holdsIds: /code|email/.test(commonest(texts.map(outlineOf)) ?? ""),
    };
  });
  const formOf = ({ cells }: GridRow): string => labels.map(({ column, form }) => form(cells[column] ?? "")).join();
  const labelOf = ({ cells }: GridRow): string => labels.map(({ column }) => cells[column]).join();
  // Several keys, or several classes' averages, share a label and must not vouch for one another.
  const labelsByForm = new Map(
    [...Map.groupBy(sample, formOf)].map(([form, rows]) => [form, new Set(rows.map(labelOf))]),
  );
  const different = sum(labelsByForm.values(), ({ size }) => size);
  const phrases = new Set(sample.map(labelOf).filter((label) => PHRASE.test(label))).size;
  const labelBits = (row: GridRow): number => {
    const alike = labelsByForm.get(formOf(row)) ?? new Set();
    const own = Number(alike.has(labelOf(row)));
    const share = different > own ? (alike.size - own) / (different - own) : 1;
    const given = labels.filter(({ column }) => row.cells[column]);
    const hasId = given.some(({ column, holdsIds }) => holdsIds && /code|email/.test(outlineOf(row.cells[column])));
    const isPhrase = given.length === 1 && PHRASE.test(row.cells[given[0].column]);
    if (share >= USUAL && isPhrase && phrases < USUAL * different) return 0;
    if (share >= USUAL) return hasId || given.length !== 1 ? -DISGUISED.id : -DISGUISED.name;
    const lone = labels.some(({ holdsIds }) => holdsIds) && !hasId ? LONE.id : LONE.name;
    // Among two or three students, any form may be lone.
    return (
      Math.min(lone, lone / 2 + Math.log2(different), -Math.log2(share / 4)) - (given.length > 1 ? DISGUISED.name : 0)
    );
  };
  const sampled = new Set(sample);
  const gaps = others.map((other) => {
    const isFilled = ({ cells }: GridRow): boolean => Boolean(cells[other.column]);
    // Rows beyond either end of a register's numbers do not make it usual to have none.
    const rows = isSerialNumber(other)
      ? sample.slice(sample.findIndex(isFilled), sample.findLastIndex(isFilled) + 1)
      : sample;
    return { column: other.column, lacking: new Set(rows.filter((row) => !isFilled(row))) };
  });
  // A student may lack a target, but seldom what every other has.
  const gapBits = (row: GridRow): number => {
    const own = Number(sampled.has(row));
    const chanceOf = ({ lacking }: (typeof gaps)[0]): number =>
      (lacking.size - Number(lacking.has(row)) + 0.1) / (sample.length - own + 0.1);
    const [most = 0, next = 0] = gaps
      .map((gap) => (row.cells[gap.column] ? 0 : Math.max(0, -Math.log2(chanceOf(gap)) - 1)))
      .sort((a, b) => b - a);
    // One empty cell makes the next likelier.
    return most + next / 2;
  };
  // An average may have its class beside it, but has no house, teacher, date or place on the register.
  const worded = others.filter(({ kind }) => kind === "text" || kind === "date");
  const isNumbered = others.some((other) => other.column === 0 && isSerialNumber(other));
  const detailBits = ({ cells }: GridRow): number =>
    (isNumbered && Number(cells[0]) > 0) || worded.some(({ column }) => cells[column] && !isClassName(cells[column]))
      ? DETAILED
      : 0;
  // Where the names were taken out, any label went with them.
  const areErased = naming.length > 0 && naming.every(({ filled }) => filled === 0);
  // Where nothing names the students, a gap is all that could set a row apart.
  return (row) =>
    (areErased || (labels.length === 0 && gapBits(row) > 0) ? 0 : labelBits(row)) + gapBits(row) - detailBits(row);
}
