/**
 * Weighs a row as the maxima, a key or a summary, against its being a student's. The evidence is that of its form
 * (row-forms.ts) and of its numbers (row-figures.ts), less the rarity of its place.
 */
import { greatest } from "d3-array";
import type { RowRole } from "../../../core/cohort/layout.ts";
import { filled, type GridRow } from "../grid.ts";
import { isSummaryLabel, suggestsMaximum } from "../hints.ts";
import { MARGIN } from "./evidence.ts";
import { asWorth, couldBeKey, mayBeNumberedOptions, scoreByKey } from "./option-rows.ts";
import { namesIn, type Questions } from "./row-cells.ts";
import { asFigures, asMaxima, type Marks, MISTYPED, numberIn } from "./row-figures.ts";
import { DISGUISED, SUGGESTIVE_LABEL, UNKNOWN_LABEL } from "./row-forms.ts";
import { labelIn } from "./row-labels.ts";
import { asPassMarks } from "./row-statistics.ts";
import { weighStatistic } from "./row-summaries.ts";
import { hasNumbers, hasRow, lacksMaxima, type Place, type RowTable } from "./row-table.ts";

type Kind = "maxima" | "key" | "weights" | "figures" | "pass" | "note";

/** How rare it is, in bits, to find each kind of row in each place that it can have. */
const RARITY: Record<Kind, Partial<Record<Place, number>>> = {
  maxima: { head: 2.5, follows: 2.5, apart: 2.5, last: 4.5 },
  key: { head: 1, follows: 1, apart: 1, last: 1 },
  weights: { head: 8, follows: 8, apart: 8, last: 8 },
  figures: { head: 4, follows: 0, apart: 0, last: 2, closing: 4, among: 7 },
  note: { follows: 0, apart: 0 },
  pass: { head: 8, follows: 8, apart: 8, last: 10 },
};
/** What is given back where a label cannot help looking like a name. */
const ANY_WORD = 4;
/** What it takes to be sure that a row under the students holds the maxima, and is no late entry with full marks. */
const SURELY_MAXIMA = 3 * MARGIN;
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
  const mayBeMistyped =
    saysMaxima || (place === "head" && form > MARGIN && !mayBeNumberedOptions(questions) && !table.runs.has(row));
  if (place === "head" && form > MARGIN && precedesMaxima(table, row)) return { role: "ignore", bits: form };
  const maxima = asMaxima(row, bounded, mayBeMistyped ? MISTYPED : 0);
  // Under the students, maxima that all were reached may be only the highest marks.
  const statesMaxima = lacksMaxima(table) && (place === "head" || !maxima?.isReached);
  // Outside English, a label of one word, or in a script without capitals, cannot be told from such a name.
  const areFew = (marks[0]?.values.length ?? Infinity) < FEWEST_TO_JUDGE;
  const isAnyWord =
    !table.isInEnglish &&
    !areFew &&
    place === "head" &&
    form >= -DISGUISED.name &&
    names.length === 1 &&
    /^(\p{L}+|[\p{Lo} ]+)$/u.test(label);
  const byLabel = isAnyWord ? ANY_WORD : form < 0 && table.isInEnglish ? -UNKNOWN_LABEL : 0;
  const wording = suggestsMaximum(label) ? SUGGESTIVE_LABEL / (saysMaxima ? 1 : 2) : byLabel;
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
  const addsUp = table.addsUp(row);
  const hypotheses: [RowRole, Kind, number][] = [
    [statesMaxima ? "max" : "summary", "maxima", asBounds],
    ["key", "key", isKey ? asKey : -Infinity],
    ["max", "weights", hasRow(table, "key") && lacksMaxima(table) ? asWorth(row, table) : -Infinity],
    ["ignore", "weights", place === "head" && hasRow(table, "max") && couldBeWeights(row, numeric) ? 0 : -Infinity],
    ["summary", "figures", asFigures(row, marks) + (names.some(isSummaryLabel) ? SUGGESTIVE_LABEL : 0)],
    ["ignore", "pass", asPassMarks(row, marks)],
    ["ignore", "note", isNote(row, marks, addsUp) ? 0 : -Infinity],
  ];
  // A label that is not written as a name shows nothing by falling in order.
  const order = Math.max(table.orderBits(row, place), form < 0 ? -Infinity : 0);
  const weighed = hypotheses.map(([role, kind, evidence]) => {
    const bits =
      form +
      order +
      evidence -
      (RARITY[kind][kind === "figures" && table.runs.has(row) ? "follows" : place] ?? Infinity);
    // A student may have just such marks, so they alone never take one out of the list.
    const mayBeLate = (place === "last" || place === "apart") && (bits < SURELY_MAXIMA || (couldBeName && !saysMaxima));
    const isAnyones = kind === "pass" ? form <= 0 : kind === "maxima" && mayBeLate;
    // Nor does a name's being out of order.
    const restsOnOrder = form < 0 && !saysMaxima && bits - order < MARGIN;
    return { role, bits: isAnyones || restsOnOrder ? Math.min(bits, 0) : bits };
  });
  weighed.push({ role: "summary", bits: weighStatistic(table, row, place, block, marks) + Math.min(0, order) });
  // Marks do not outweigh a row's form at the head, where any numbers may describe the questions, or among a handful of students.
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
  // The first of a ranked list is the best by design, but need not be level with the second.
  const mayBeMaxima =
    isAnyWord && maxima && statesMaxima && row === header.body[0] && (!table.isRanked || maxima.isReached);
  if (isUnjudged || isStray || mayBeMaxima) weighed.push({ role: "summary", bits: 0 });
  // Above the students, their highest marks are the maxima unless other statistics come first.
  const [asStated] = weighed;
  if (asStated.role === "max" && asStated.bits >= MARGIN && row === header.body[0] && asMaxima(row, marks, 0))
    return asStated;
  return greatest(weighed, ({ bits }) => bits) ?? asStated;
}

/** A count or a remark fills a cell or two, of questions that most students answered. */
function isNote(row: GridRow, marks: Marks, addsUp?: boolean): boolean {
  const usual = marks.filter(({ given, values }) => given.length > values.length / 2);
  const own = usual.filter(({ question }) => !Number.isNaN(numberIn(row, question))).length;
  return (own > 0 || addsUp === false) && own <= Math.min(2, usual.length / 4);
}

/** A row of levels or objectives has no total, where the maxima under it have one. */
function precedesMaxima(table: RowTable, row: GridRow): boolean {
  const { body } = table.header;
  const next = body[body.indexOf(row) + 1];
  if (!next || !lacksMaxima(table) || mayBeNumberedOptions(table.questions) || asWorth(row, table) !== 0) return false;
  return table.formBits(next) > 0 && asWorth(next, table) > 0 && !!asMaxima(next, table.marksBeside(next), 0);
}

/** Weights stand under the maxima: two or three different numbers, none of them 0. */
function couldBeWeights(row: GridRow, questions: Questions): boolean {
  const weights = questions.map((question) => numberIn(row, question));
  return weights.length > 4 && new Set(weights).size <= 3 && weights.every((weight) => weight > 0);
}
