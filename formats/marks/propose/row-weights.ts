/**
 * Weighs a row as the maxima, a key or a summary, against its being a student's. The evidence is that of its form
 * (row-forms.ts) and of its numbers (row-figures.ts), less the rarity of its place.
 */
import { greatest, sum } from "d3-array";
import type { RowRole } from "../../../core/cohort/layout.ts";
import { filled, type GridRow } from "../grid.ts";
import { sampleOf } from "../header.ts";
import { isAlsoAName, isSummaryLabel, suggestsMaximum } from "../hints.ts";
import { MARGIN } from "./evidence.ts";
import { type ColumnProfile, commonest } from "./profile.ts";
import { namesIn, type Questions } from "./row-cells.ts";
import { asFigures, asMaxima, type Marks, MISTYPED, numberIn } from "./row-figures.ts";
import { DISGUISED } from "./row-forms.ts";
import { labelIn } from "./row-labels.ts";
import { asPassMarks, asStatistic, asWholeFigures, EXACT_MEANS_BITS, extremeOf } from "./row-statistics.ts";
import { hasNumbers, hasRow, lacksMaxima, type Place, type RowTable } from "./row-table.ts";

type Kind = "maxima" | "key" | "weights" | "figures" | "statistic" | "rounded" | "pass" | "note";

/** How rare it is, in bits, to find each kind of row in each place that it can have. */
const RARITY: Record<Kind, Partial<Record<Place, number>>> = {
  maxima: { head: 2.5, follows: 2.5, apart: 2.5, last: 4.5 },
  key: { head: 1, follows: 1, apart: 1, last: 1 },
  weights: { head: 8, follows: 8, apart: 8, last: 8 },
  figures: { head: 4, follows: 0, apart: 0, last: 2, closing: 4, among: 7 },
  statistic: { head: 20, follows: 0, apart: 9, last: 20, closing: 20, among: 24 },
  rounded: { head: 20, follows: 2, apart: 4, last: 8, closing: 8, among: 20 },
  note: { follows: 0, apart: 0 },
  pass: { head: 8, follows: 8, apart: 8, last: 10 },
};
/** What a label adds that may be a name: `Máx` or `Min`. */
const SUGGESTIVE_LABEL = 11;
/** And what it takes away where the headings are in English, and the label is no known word for the maxima. */
const UNKNOWN_LABEL = 5;
/** In a script without capitals, a label cannot help looking like a name. */
const CASELESS_LABEL = 4;
/** What it takes to be sure that a row under the students holds the maxima, and is no late entry with full marks. */
const SURELY_MAXIMA = 3 * MARGIN;
/** Few students' totals are wrong, and most medians, extremes and counts do not add up. */
const BY_TOTAL = { wrong: 5, right: -2 };
/** What the highest marks add to a row of the lowest, and they to it. */
const WITH_OTHER_EXTREME = 6;
const FEWEST_TO_JUDGE = 6;
/** Several versions' keys, or several rows of statistics, stand together. */
export const MOST_TOGETHER = 5;

/**
 * @param block The students above the row, back to the last summary.
 * @returns The likeliest role other than a student's, and by how many bits it is likelier than that.
 */
export function weighRow(
  table: RowTable,
  row: GridRow,
  place: Place,
  block: GridRow[],
): { role: RowRole; bits: number } {
  const { header, questions, numeric, naming } = table;
  const names = namesIn(row, naming);
  const label = names.length < 2 ? labelIn(row, naming, questions) : "";
  const form = table.formBits(row);
  const marks = table.marksBeside(row);

  // In a first row that is plainly no student's, an empty cell only shows that its column may be no question.
  const given = marks.filter(({ question }) => row.cells[question.column]);
  const bounded = place === "head" && form > 3 * MARGIN && given.length > marks.length / 2 ? given : marks;
  // Max Weber is a name, where Max Punkte and Max. Score are not.
  const couldBeName = / \p{Lu}/u.test(names.join(" ")) && !/\.|p(oi|u|o)[nä]/i.test(label);
  const saysMaxima = suggestsMaximum(label) && !(couldBeName && form < 0 && suggestsMaximum(label.split(" ")[0]));
  // A key of numbers passes for maxima with a few mistyped.
  const mayBeMistyped = saysMaxima || (place === "head" && form > MARGIN && !mayBeNumberedOptions(questions));
  if (place === "head" && form > MARGIN && precedesMaxima(table, row)) return { role: "ignore", bits: form };
  const maxima = asMaxima(row, bounded, mayBeMistyped ? MISTYPED : 0);
  // Under the students, maxima that all were reached may be only the highest marks.
  const statesMaxima = lacksMaxima(table) && (place === "head" || !maxima?.isReached);
  const wording = suggestsMaximum(label)
    ? SUGGESTIVE_LABEL / (saysMaxima ? 1 : 2)
    : form < 0 && table.isInEnglish
      ? -UNKNOWN_LABEL
      : place === "head" && names.length === 1 && /^[\p{Lo} ]+$/u.test(label) && form >= -DISGUISED.name
        ? CASELESS_LABEL
        : 0;
  // Under the students, and with the maxima known, the best marks are more often a student's than a summary.
  const isNeedless = place === "last" && !lacksMaxima(table) ? (form > MARGIN ? 2 : 3) * MARGIN : 0;
  const asBounds =
    maxima && (statesMaxima || place !== "head")
      ? (table.isRanked ? 0 : maxima.bits) + wording - isNeedless
      : -Infinity;

  const isOneOfKeys = [...header.body.slice(0, MOST_TOGETHER), ...header.roles.keys()].some(
    (other) => other !== row && filled(other)[0] === filled(row)[0],
  );
  const isSetApart = place === "head" && form > 2 * MARGIN && numeric.length < questions.length;
  const score = place === "among" || hasRow(table, "key") ? undefined : scoreByKey(table, row);
  const isKey =
    score ||
    (!maxima && (isOneOfKeys || !hasRow(table, "key")) && couldBeKey(row, questions, isOneOfKeys || isSetApart));
  // A student with every answer right would have a score.
  const asKey = score && !row.cells[score.column] ? SUGGESTIVE_LABEL : 0;
  const run = table.runs.get(row);
  const ofBlock = table.marksOf(run?.students ?? sampleOf(block));
  const addsUp = table.addsUp(row);
  const byTotal = addsUp === undefined ? 0 : addsUp ? BY_TOTAL.right : BY_TOTAL.wrong;
  const byWords = form < 0 && table.isInEnglish ? -UNKNOWN_LABEL : 0;
  const asEither = (evidence: typeof asStatistic): number => {
    const bits = Math.max(evidence(row, marks), evidence(row, ofBlock));
    return bits + byTotal + (bits > EXACT_MEANS_BITS ? 0 : byWords);
  };
  const statistic = asEither(asStatistic) + (run?.hasRange && extremeOf(row, ofBlock) ? WITH_OTHER_EXTREME : 0);
  // Wherever it stands, a summary is no surprise beside another.
  const isInRun = run !== undefined && run.rows.length > 1;
  // A mean's formula may have missed the last student to be added, but not one who stands beyond another summary.
  const isLeftOut = run?.isProved === true && row !== run.rows[0];
  const saysSummary = names.some(isSummaryLabel);
  const hypotheses: [RowRole, Kind, number][] = [
    [statesMaxima ? "max" : "summary", "maxima", asBounds],
    ["key", "key", isKey ? asKey : -Infinity],
    ["max", "weights", hasRow(table, "key") && lacksMaxima(table) ? asWorth(row, table) : -Infinity],
    ["ignore", "weights", place === "head" && hasRow(table, "max") && couldBeWeights(row, numeric) ? 0 : -Infinity],
    ["summary", "figures", asFigures(row, marks) + (saysSummary ? SUGGESTIVE_LABEL : 0)],
    ["summary", "statistic", statistic + (saysSummary || isAlsoAName(label) ? SUGGESTIVE_LABEL : 0)],
    ["summary", "rounded", asEither(asWholeFigures)],
    ["ignore", "pass", asPassMarks(row, marks)],
    ["ignore", "note", isNote(row, marks, addsUp) ? 0 : -Infinity],
  ];
  // A label that is not written as a name shows nothing by falling in order.
  const order = Math.max(table.orderBits(row, place), form < 0 ? -Infinity : 0);
  const weighed = hypotheses.map(([role, kind, evidence]) => {
    const rarity = RARITY[kind][isInRun && role === "summary" && kind !== "maxima" ? "follows" : place];
    const bits = form + order + evidence - (rarity ?? Infinity);
    // A student may have just such marks, so they alone never take one out of the list.
    const mayBeLate = (place === "last" || place === "apart") && (bits < SURELY_MAXIMA || (couldBeName && !saysMaxima));
    const isOnlyLikeStatistic =
      (kind === "statistic" || kind === "rounded") && isInRun && form < 0 && addsUp !== false && !isLeftOut;
    const isAnyones = kind === "pass" ? form <= 0 : isOnlyLikeStatistic || (kind === "maxima" && mayBeLate);
    // Nor does a name's being out of order.
    const restsOnOrder = form < 0 && !saysMaxima && bits - order < MARGIN;
    return { role, bits: isAnyones || restsOnOrder ? Math.min(bits, 0) : bits };
  });
  // Marks do not outweigh a row's form at the head, where any numbers may describe the questions, or among a handful of students.
  const areFew = (marks[0]?.values.length ?? Infinity) < FEWEST_TO_JUDGE;
  const isUnjudged =
    form > 2 * MARGIN && hasNumbers(row, numeric) && (place === "head" || (place !== "among" && areFew));
  // Under the summaries, a late entry would have a total as the others do.
  const isStray =
    form > 2 * MARGIN &&
    place === "apart" &&
    table.hasTotal &&
    addsUp === undefined &&
    hasNumbers(row, numeric) &&
    hasRow(table, "summary");
  if (isUnjudged || isStray) weighed.push({ role: "summary", bits: 0 });
  if (isLeftOut && row !== run.rows.at(-1)) weighed.push({ role: "summary", bits: MARGIN });
  // Above the students, their highest marks are the maxima unless other statistics come first.
  const [asStated] = weighed;
  if (asStated.role === "max" && asStated.bits >= MARGIN && row === header.body[0]) return asStated;
  return greatest(weighed, ({ bits }) => bits) ?? asStated;
}

/** A count or a remark fills a cell or two, of questions that most students answered. */
function isNote(row: GridRow, marks: Marks, addsUp?: boolean): boolean {
  const usual = marks.filter(({ given, values }) => given.length > values.length / 2);
  const own = usual.filter(({ question }) => !Number.isNaN(numberIn(row, question))).length;
  return (own > 0 || addsUp === false) && own <= Math.min(2, usual.length / 4);
}

/** A column that counts how many of each student's answers are the same as a row's. */
function scoreByKey({ header, questions, others, roles }: RowTable, key: GridRow): ColumnProfile | undefined {
  const optionsIn = ({ cells }: GridRow): string[] => questions.map(({ column }) => cells[column]?.toLowerCase() ?? "");
  const keys = optionsIn(key);
  // Among marks of 0 and 1, the answers that match full marks are the sum.
  if (!keys.every(Boolean) || questions.some(({ kind, low }) => kind === "number" && low <= 0)) return undefined;
  const rows = sampleOf(header.body, 50).filter((row) => row !== key && !roles.has(row));
  const counts = rows.map((row) => sum(optionsIn(row), (option, index) => Number(option === keys[index])));
  const agrees = (score: ColumnProfile): boolean =>
    rows.filter((row, index) => numberIn(row, score) === counts[index]).length >= 0.8 * rows.length;
  return new Set(counts).size > 1 && rows.length > 3 ? others.find(agrees) : undefined;
}

/** A row of levels or objectives has no total, where the maxima under it have one. */
function precedesMaxima(table: RowTable, row: GridRow): boolean {
  const { body } = table.header;
  const next = body[body.indexOf(row) + 1];
  if (!next || !lacksMaxima(table) || mayBeNumberedOptions(table.questions) || asWorth(row, table) !== 0) return false;
  return table.formBits(next) > 0 && asWorth(next, table) > 0 && !!asMaxima(next, table.marksBeside(next), 0);
}

/** Options that are numbers are not bounded by what their question is worth, but the worths add up to the row's total. */
function asWorth(row: GridRow, { questions, others }: RowTable): number {
  const worths = questions.map((question) => numberIn(row, question));
  if (!worths.every((worth) => worth > 0)) return -Infinity;
  return others.some((total) => numberIn(row, total) === sum(worths)) ? SUGGESTIVE_LABEL : 0;
}

/** Weights stand under the maxima: two or three different numbers, none of them 0. */
function couldBeWeights(row: GridRow, questions: Questions): boolean {
  const weights = questions.map((question) => numberIn(row, question));
  return weights.length > 4 && new Set(weights).size <= 3 && weights.every((weight) => weight > 0);
}

const mayBeNumberedOptions = (questions: Questions): boolean =>
  questions.length > 3 && questions.every(({ low, high }) => low > 0 && high < 10);

/** Most students get most questions right, so a key agrees with the commonest options, unless each version has its own. */
export function couldBeKey(row: GridRow, questions: Questions, isVouchedFor: boolean): boolean {
  const letters = questions.filter(({ kind }) => kind === "letters");
  const options = letters.length > 0 ? letters : mayBeNumberedOptions(questions) ? questions : [];
  const isOption = (question: ColumnProfile): boolean =>
    /^(?!(abs|-)$)\S{1,7}$/i.test(row.cells[question.column] ?? "") &&
    (question.kind === "number" || Number.isNaN(numberIn(row, question)));
  if (options.length === 0 || !options.every(isOption)) return false;
  const agreeing = options.filter(
    ({ column, texts }) => row.cells[column].toLowerCase() === commonest(texts)?.toLowerCase(),
  );
  return isVouchedFor || agreeing.length > options.length / 2;
}
