/**
 * Weighs whole readings of a table's columns against one another. A reading is a choice of questions, and its weight is
 *
 *     Σ over its questions (the odds that the column is one) + Σ over the other columns (the bits saved by explaining it)
 *
 * So a grade that is nearly the sum of some columns loses to a reading in which it follows the sum of them all exactly,
 * and a few rows that happen to add up do not outweigh a column's heading.
 */
import { extent, greatest, max, range, sum } from "d3-array";
import { sampleOf } from "../header.ts";
import { namesStudents } from "../hints.ts";
import { type Candidates, isHeadedAsTotal } from "./candidates.ts";
import { log2Choose, MARGIN } from "./evidence.ts";
import { ODDS, questionOdds } from "./odds.ts";
import { breaksNumbering } from "./patterns.ts";
import { type ColumnProfile, isSerialNumber } from "./profile.ts";
import { asCount, asGrade, asProportion, asTotal, asWeighted, sumsOf, type Vector, vectorOf } from "./relations.ts";
import { likelySubsets } from "./subsets.ts";

export interface Explanation {
  column: Vector;
  /** A `subtotal` adds up some of the questions, and an `aside` adds up other columns, such as homework. */
  kind: "total" | "proportion" | "grade" | "subtotal" | "aside" | "weighted";
  parts: Vector[];
  bits: number;
}

export interface Reading {
  questions: Vector[];
  explanations: Explanation[];
  /** Questions that no sum takes in, though some sum is there. */
  uncovered: Vector[];
  /** Columns that are neither questions nor worked out from others. */
  unexplained: Vector[];
  totals: Float64Array;
  bits: number;
}

/** How rare each explanation is beforehand, in bits. */
const RARITY = { total: 2, proportion: 3, grade: 4, subtotal: 5, weighted: 8, partialSum: 9, amongQuestions: 3 };
/** What a heading adds, where it calls a column a total or numbers it as one: `3` after `3a` and `3b`. */
const HEADED = 8;
const NUMBERED_AS_SUM = 16;

const MOST_ROWS = 200;
/** How many columns are tried as sums, as proportions, and in and out in every combination. */
const MOST_TRIED = { sums: 40, proportions: 4, combined: 6 };
const MOST_FOR_WEIGHTS = 150;

/** The readings that were weighed, best first. Their bits are counted from those of taking each column at its odds. */
export function weighReadings(candidates: Candidates): Reading[] {
  const columns = vectorsOf(candidates);
  const maxima = columns.flatMap(({ profile }) => profile.max ?? []);
  const headingBits = new Map(
    columns.map((column) => {
      const isNumberedAsSum = breaksNumbering(column.profile, candidates.pattern);
      // Its maximum is the sum of all the others'.
      const isHeaded = isHeadedAsTotal(column.profile) || (maxima.length > 3 && column.profile.max === sum(maxima) / 2);
      return [column, isNumberedAsSum ? NUMBERED_AS_SUM : isHeaded ? HEADED : 0];
    }),
  );
  const { sums, subsets } = findSums(columns, headingBits);
  const known = [...sums, ...findWeighted(columns, sums), ...findCopies(columns)];
  const baseline = sum(columns, ({ odds }) => Math.max(0, odds));
  const weighed = new Map<string, Reading>();
  const weigh = (chosen: readonly Vector[]): void => {
    const questions = columns.filter((column) => chosen.includes(column));
    const key = questions.map(({ profile }) => profile.column).join();
    if (questions.length === 0 || weighed.has(key)) return;
    const reading = readingOf(questions, columns, known, headingBits);
    weighed.set(key, { ...reading, bits: reading.bits - baseline });
  };
  const likely = columns.filter(({ odds }) => odds > 0);
  const isSum = (column: Vector): boolean => known.some((each) => each.column === column && each.kind !== "aside");
  const plain = likely.filter((column) => !isSum(column));
  for (const chosen of [likely, plain, sums.flatMap(({ parts }) => parts), ...subsets]) weigh(chosen);

  // Only a sum can argue against a column's number, so only columns without one are tried in and out.
  const open = columns.filter(({ odds }) => odds < ODDS.numbered);
  const toggled = (chosen: Vector[], some: Vector[]): Vector[] =>
    columns.filter((column) => chosen.includes(column) !== some.includes(column));
  const doubtful = open.filter(({ odds }) => odds > -MARGIN).sort((a, b) => a.odds - b.odds);
  const combined = doubtful.slice(0, MOST_TRIED.combined);
  for (const mask of range(2 ** combined.length))
    weigh(
      toggled(
        plain,
        combined.filter((_, index) => mask & (1 << index)),
      ),
    );
  for (let best: Reading | undefined; ; ) {
    const next = greatest(weighed.values(), ({ bits }) => bits);
    if (next === best) break;
    best = next;
    // Only a total can argue for a column whose heading says that it is something else.
    const hasTotal = next?.explanations.some(({ kind }) => kind === "total");
    const mayCount = ({ odds, profile }: Vector): boolean =>
      odds > ODDS.recognised || (hasTotal === true && !isSerialNumber(profile));
    for (const column of open.filter(mayCount)) weigh(toggled(next?.questions ?? [], [column]));
  }
  return [...weighed.values()].sort((a, b) => b.bits - a.bits);
}

/** The total; or else each paper's total, where between them they take in every question; or else a percentage. */
export function proofOf({ explanations, questions }: Reading): Explanation[] {
  const ofKind = (kind: Explanation["kind"]): Explanation[] =>
    explanations.filter((each) => each.kind === kind).sort((a, b) => b.bits - a.bits);
  const left = new Set(questions.filter(({ values }) => values.some(Boolean)));
  const papers = ofKind("subtotal")
    .sort((a, b) => b.parts.length - a.parts.length)
    .filter(({ parts }) => {
      const scored = parts.filter(({ values }) => values.some(Boolean));
      return scored.every((part) => left.has(part)) && scored.every((part) => left.delete(part));
    });
  const proofs = [ofKind("total").slice(0, 1), left.size === 0 ? papers : [], ofKind("proportion").slice(0, 1)];
  return proofs.find(({ length }) => length > 0) ?? [];
}

function vectorsOf(candidates: Candidates): Vector[] {
  const { columns, pattern, open } = candidates;
  const oddsOf = questionOdds(candidates);
  const numeric = columns.filter(
    (column) =>
      pattern.includes(column) ||
      open.includes(column) ||
      (["number", "percent"].includes(column.kind) && !namesStudents(column.hint) && column.hint !== "attempt"),
  );
  const marked = [pattern, open, numeric].find(({ length }) => length > 0) ?? [];
  const sat = range(columns[0]?.values.length ?? 0).filter((row) =>
    marked.some(({ values }) => !Number.isNaN(values[row])),
  );
  const rows = sampleOf(sat, MOST_ROWS);
  return numeric.map((column) => vectorOf(column, rows, oddsOf(column)));
}

function readingOf(
  questions: Vector[],
  columns: Vector[],
  known: Explanation[],
  headingBits: Map<Vector, number>,
): Reading {
  const sums = sumsOf(questions);
  const highest = max(sums.values) ?? 0;
  const isQuestion = new Set(questions);
  // Of two or three columns, each follows the others as well as they follow it.
  const areFirm = questions.length > 3 || questions.every(({ odds }) => odds >= ODDS.stated);
  const [first = 0, last = 0] = extent(questions, ({ profile }) => profile.column);
  const misplacement = ({ hint, column }: ColumnProfile): number =>
    (hint === "other" ? HEADED : 0) + (column > first && column < last ? RARITY.amongQuestions : 0);
  const explain = (column: Vector): Explanation[] => {
    const canBeFollowed = areFirm || (column.odds <= ODDS.outsider && !isHeadedAsTotal(column.profile));
    const ofAll = (kind: "total" | "proportion" | "grade", bits: number): Explanation => ({
      column,
      kind,
      parts: questions,
      bits: bits - RARITY[kind] + (headingBits.get(column) ?? 0),
    });
    const found = known.flatMap((each): Explanation[] => {
      if (each.column !== column) return [];
      if (each.kind === "weighted") return canBeFollowed ? [each] : [];
      const within = each.parts.filter((part) => isQuestion.has(part) || !part.values.some(Boolean)).length;
      if (within === 0) return [{ ...each, kind: "aside" }];
      return within === each.parts.length && each.kind === "subtotal" ? [each] : [];
    });
    found.push(ofAll("total", asTotal(column, sums) - misplacement(column.profile)));
    // One in proportion that is coarser than the sum does not show that every question is in it.
    const isFine =
      column.profile.kind === "percent" ||
      column.possible > Math.min(highest, isHeadedAsTotal(column.profile) ? 5 : Infinity);
    const asPercentage = column.profile.kind === "percent" ? HEADED : 0;
    if (column.odds < ODDS.numbered)
      found.push({
        ...ofAll("proportion", asProportion(column, sums) + asPercentage),
        ...(!isFine && { kind: "grade" }),
      });
    if (column.odds < ODDS.stated && areFirm && column.profile.high <= questions.length)
      found.push(ofAll("grade", asCount(column, questions) - (headingBits.get(column) ?? 0)));
    if (column.odds < ODDS.numbered && canBeFollowed)
      found.push(ofAll("grade", asGrade(column, sums) - (headingBits.get(column) ?? 0)));
    const best = greatest(found, ({ bits }) => bits);
    return best && best.bits > 0 ? [best] : [];
  };
  const explanations = columns.filter((column) => !isQuestion.has(column)).flatMap(explain);
  const adding = explanations.filter(({ kind }) => ["total", "proportion", "subtotal"].includes(kind));
  const covered = new Set(adding.flatMap(({ parts }) => parts));
  const unnumbered = adding.filter(({ column }) => column.odds < ODDS.numbered);
  const uncovered =
    unnumbered.length > 0 ? questions.filter((column) => !covered.has(column) && column.values.some(Boolean)) : [];
  const saved = (some: Explanation[]): number => sum(some, ({ bits }) => bits);
  const forPartialSum = uncovered.length > 0 ? Math.min(RARITY.partialSum, saved(unnumbered)) : 0;
  const isChance = forPartialSum > 0 && forPartialSum < RARITY.partialSum;
  const kept = explanations.filter((each) => !(isChance && unnumbered.includes(each)));
  return {
    questions,
    explanations: kept,
    unexplained: columns.filter((column) => !isQuestion.has(column) && !kept.some((each) => each.column === column)),
    uncovered: isChance ? [] : uncovered,
    totals: sums.values,
    bits: sum(questions, ({ odds }) => odds) + saved(explanations) - forPartialSum,
  };
}

/**
 * Searches for each column's parts, from the smallest column up, so that a total is found as a sum of questions and not
 * of subtotals. `sums` are beyond chance whatever the questions are. `subsets` are all that fit, to be tried as the questions.
 */
function findSums(columns: Vector[], headingBits: Map<Vector, number>): { sums: Explanation[]; subsets: Vector[][] } {
  const ascending = columns.filter(({ profile }) => profile.kind === "number");
  ascending.sort((a, b) => a.profile.mean - b.profile.mean);
  const sums: Explanation[] = [];
  const subsets: Vector[][] = [];
  const othersThan = (total: Vector): Vector[] =>
    columns.filter(
      (column) => column !== total && column.profile.kind === "number" && !sums.some((each) => each.column === column),
    );
  for (const [rank, column] of ascending.entries()) {
    const heading = headingBits.get(column) ?? 0;
    const couldPay = column.bits + heading > Math.max(0, column.odds);
    if (!couldPay || (!heading && (rank < ascending.length - MOST_TRIED.sums || column.profile.high < 2))) continue;
    const others = othersThan(column);
    const fits = likelySubsets(column, others, false)
      .map((parts) => ({ parts, saved: asTotal(column, sumsOf(parts)) }))
      .filter(({ parts, saved }) => parts.length > 1 && saved + heading > 0);
    subsets.push(...fits.map(({ parts }) => parts));
    const found = fits.map(({ parts, saved }): Explanation => {
      const bits = saved + heading - RARITY.subtotal - bitsToName(parts, column, others);
      return { column, kind: "subtotal", parts, bits };
    });
    const best = greatest(found, ({ bits }) => bits);
    if (best && best.bits > Math.max(0, column.odds - MARGIN)) sums.push(best);
  }
  const fine = columns.filter(
    ({ odds, profile }) => odds < ODDS.stated && profile.distinct > 2 && !isSerialNumber(profile),
  );
  const isFormOfSum = (column: Vector): boolean =>
    sums.some((each) => each.column === column || asProportion(column, each.column) > column.bits / 2);
  const scaled = fine.sort((a, b) => b.bits - a.bits).slice(0, MOST_TRIED.proportions);
  for (const column of scaled.filter((each) => !isFormOfSum(each))) {
    const fitting = likelySubsets(column, othersThan(column), true);
    // A percentage of some of the questions that have numbers or maxima is one paper's or topic's, and no reason to leave out the rest.
    const vouched = othersThan(column).filter(({ odds, values }) => odds >= ODDS.stated && values.some(Boolean));
    subsets.push(
      ...fitting.filter(
        (parts) =>
          parts.length > 1 && vouched.every((each) => parts.includes(each)) && asProportion(column, sumsOf(parts)) > 0,
      ),
    );
  }
  return { sums, subsets };
}

/** A run of columns beside its sum is named by its length. Any other set is one among all the sets of its size. */
function bitsToName(parts: Vector[], total: Vector, others: Vector[]): number {
  const at = [...parts, total].map(({ profile }) => profile.column);
  const first = Math.min(...at);
  const last = Math.max(...at);
  const skips = others.some(
    (other) =>
      other.profile.column > first &&
      other.profile.column < last &&
      !parts.includes(other) &&
      other.values.some(Boolean),
  );
  return skips ? Math.log2(others.length) + log2Choose(others.length, parts.length) : Math.log2(parts.length);
}

/** A percentage repeats its total whatever the questions are, so it must not count as a second proof of them. */
function findCopies(columns: Vector[]): Explanation[] {
  const finestFirst = columns.filter(({ odds }) => odds < ODDS.numbered).sort((a, b) => b.bits - a.bits);
  const tried = finestFirst.slice(0, MOST_TRIED.combined);
  return tried.flatMap((column, index) =>
    tried.slice(index + 1).flatMap((original): Explanation[] => {
      const bits = Math.max(asTotal(column, original), asProportion(column, original)) - RARITY.proportion;
      return bits > column.bits / 2 ? [{ column, kind: "aside", parts: [original], bits }] : [];
    }),
  );
}

/** A weighted total spreads wider than any question, so the widest columns are tried, each against the narrower. */
function findWeighted(columns: Vector[], sums: Explanation[]): Explanation[] {
  const left = columns.filter((column) => column.odds > -MARGIN && !sums.some((each) => each.column === column));
  if (left.length > MOST_FOR_WEIGHTS) return [];
  const widestFirst = left.sort((a, b) => b.bits - a.bits);
  return widestFirst.slice(0, MOST_TRIED.proportions).flatMap((column, index): Explanation[] => {
    const parts = widestFirst.slice(index + 1);
    const bits = column.odds < ODDS.numbered ? asWeighted(column, parts) - RARITY.weighted : 0;
    return bits > 0 ? [{ column, kind: "weighted", parts, bits }] : [];
  });
}
