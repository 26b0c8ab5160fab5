/** Decides which columns are questions: by the file's own arithmetic where it has any, and otherwise by what is left. */
import { greatest } from "d3-array";
import type { ColumnLayout } from "../../../core/cohort/layout.ts";
import { roundMark } from "../../../core/cohort/sheet.ts";
import type { Message } from "../../../core/messages/index.ts";
import type { Grid } from "../grid.ts";
import { type Candidates, findCandidates, namedColumns } from "./candidates.ts";
import { MARGIN } from "./evidence.ts";
import {
  areShuffled,
  type ColumnReading,
  couldBeSections,
  describesQuestions,
  isUnscored,
  placesOf,
  readGroups,
} from "./groups.ts";
import type { KeysOf } from "./keys.ts";
import { mirroredPair } from "./mirrors.ts";
import { withOverridesMerged } from "./overrides.ts";
import { type ColumnGroups, parallelBlocks, repeatingGroups } from "./patterns.ts";
import { type ColumnProfile, couldBeMarks } from "./profile.ts";
import { proofOf, weighReadings } from "./readings.ts";
import { withWordsAsMarks } from "./right-and-wrong.ts";
import { addedTwice, hasGrandTotal, leftOut } from "./second-set.ts";
import { CONVERSIONS, unitOf } from "./units.ts";
import { type Verdict, verdictOn } from "./verdict.ts";

export interface ProposedQuestions {
  /** The questions, the columns that belong to them, and the totals, by column. */
  readings: Map<number, ColumnReading>;
  /** The columns that hold each question's mark or option, in order. */
  questions: ColumnProfile[];
  /** Whether anyone has marks, and what vouches for the columns. */
  evidence: { marks: boolean; total: boolean; pattern: boolean; maxima: boolean };
  notes: Message[];
  /** Why this reading must not be used until someone has confirmed it. */
  doubt?: Message;
}

function groupsOf(columns: ColumnProfile[]): ColumnGroups {
  const interleaved = repeatingGroups(columns);
  return interleaved.length > 0 ? interleaved : parallelBlocks(columns);
}

/** The questions as the headings suggest them, which is near enough to tell the rows apart by. */
export function likelyQuestions(grid: Grid, columns: ColumnProfile[], keysOf: KeysOf): ColumnProfile[] {
  const groups = groupsOf(columns);
  const { pattern, open } = findCandidates(grid, columns, couldBeSections(groups) ? [] : groups, keysOf);
  const unhinted = (kind: ColumnProfile["kind"]): ColumnProfile[] =>
    columns.filter((column) => column.kind === kind && !column.hint && column.distinct < column.filled);
  const likely =
    pattern.length > 0 ? pattern : greatest([open, unhinted("letters"), unhinted("percent")], (some) => some.length);
  return (likely ?? []).map(({ column }) => columns[column]);
}

export function proposeQuestions(grid: Grid, written: ColumnProfile[], keysOf: KeysOf): ProposedQuestions {
  const columns = written.some(keysOf) ? written : withWordsAsMarks(written);
  let apart: ProposedQuestions | undefined;
  const ungrouped = (): ProposedQuestions => {
    apart ??= chooseAmong(findCandidates(grid, columns, [], keysOf), columns);
    return apart;
  };
  const proposed = groupedOrNot(grid, columns, keysOf, ungrouped);
  const mirrored = proposed.doubt ? undefined : mirroredPair(columns, proposed);
  if (mirrored)
    return {
      ...proposed,
      doubt: { code: "marks-ambiguous", values: { place: grid.place, columns: namedColumns(grid, mirrored) } },
    };
  const disputed = proposed.doubt ? undefined : (addedTwice(proposed) ?? leftOut(columns, proposed));
  if (!disputed) return proposed;
  const whole = ungrouped();
  const sets = [disputed.first, ...disputed.others.map((other) => other.columns)];
  const countsAll = sets.flat().every(({ column }) => whole.readings.get(column)?.role === "mark");
  const areParts = disputed.others.every(({ kinship }) => kinship === "parts");
  if (countsAll && isSettled(whole) && (areParts || hasGrandTotal(whole))) return whole;
  const starts = sets.map(([first]) => first).sort((a, b) => a.column - b.column);
  const firsts = namedColumns(grid, starts);
  return { ...proposed, doubt: { code: "questions-repeated", values: { place: grid.place, columns: firsts } } };
}

const isSettled = ({ evidence, doubt }: ProposedQuestions): boolean => evidence.total && !doubt;

/** Headings that repeat may be a group of columns for each question, or sections whose columns are all questions. */
function groupedOrNot(
  grid: Grid,
  columns: ColumnProfile[],
  keysOf: KeysOf,
  ungrouped: () => ProposedQuestions,
): ProposedQuestions {
  const found = groupsOf(columns);
  const { profiles, overrides } = withOverridesMerged(columns, found);
  const groups = found.map((group) => group.map((column) => column && profiles[column.column]));
  const grouped = chooseAmong(findCandidates(grid, profiles, groups, keysOf), profiles);
  for (const [earlier, later] of overrides) {
    const question = grouped.readings.get(earlier)?.question;
    if (question) grouped.readings.set(later, { role: "mark", question });
  }
  if (areShuffled(found)) return { ...grouped, doubt: { code: "questions-shuffled", values: { place: grid.place } } };
  // Only a total can show that one of two sections is not marks, or that what looked like groups are sections.
  if (found.length === 0 || (!couldBeSections(found) && (isSettled(grouped) || !grouped.doubt))) return grouped;
  const apart = ungrouped();
  if (isSettled(apart)) return apart;
  if (isSettled(grouped) || !couldBeSections(found)) return grouped;
  const firsts = namedColumns(
    grid,
    found[0].flatMap((column) => column ?? []),
  );
  const doubt: Message = { code: "marks-ambiguous", values: { place: grid.place, columns: firsts } };
  // Sections follow one another. Columns that take turns are more often each question's mark and something else.
  const takeTurns = found.every((group) =>
    group.every((column, at) => !column || column.column === (group[0]?.column ?? 0) + at),
  );
  return takeTurns && !apart.evidence.maxima ? { ...apart, doubt } : apart;
}

function chooseAmong(candidates: Candidates, profiles: ColumnProfile[]): ProposedQuestions {
  const { keyed, scheme, groups, pattern } = candidates;
  const { questions: chosen, totals, isProved, notes, doubt, ...converted } = bestVerdict(candidates);
  const unit = converted.unit ?? unitOf(chosen, isProved);
  const questions = chosen
    .map(({ column }) => profiles[column])
    .filter((column) => !isUnscored(column, groups))
    .sort((a, b) => a.column - b.column);
  const readingOf = ({ column, kind, right, max = 1 }: ColumnProfile): ColumnReading =>
    keyed.has(column) || kind === "letters"
      ? { role: "option", ...(scheme && { max: scheme.right * max, min: roundMark(scheme.wrong * max) }) }
      : { role: "mark", ...(unit && { unit }), ...(right && { key: right }) };
  const own = new Map(questions.map((column) => [column, readingOf(column)]));
  const readings = new Map([...own, ...readGroups(groups, own)].map(([{ column }, reading]) => [column, reading]));
  for (const { column } of unit === "points" ? [] : totals) readings.set(column, { role: "total" });
  const evidence = {
    marks: questions.some(({ kind }) => kind !== "empty"),
    total: isProved,
    pattern: pattern.some(({ filled }) => filled > 0),
    maxima: questions.some(({ max }) => max !== undefined),
  };
  return { readings, questions, evidence, notes, doubt };
}

/**
 * The cells are first taken as they stand, in the likeliest place of each group. A total may show that the marks are in
 * another place, or in another unit, by adding up those clearly better.
 */
function bestVerdict(plain: Candidates): Verdict & Pick<ColumnLayout, "unit"> {
  const { columns, groups, pattern, open } = plain;
  const own = weighReadings(plain);
  // Times and options may have a total too, which takes more digits and so seems to prove more.
  const [proof] = own.length > 0 ? proofOf(own[0]) : [];
  const isVouched = proof?.kind === "total" && own[0].questions.some(({ profile }) => pattern.includes(profile));
  const elsewhere = placesOf(isVouched ? [] : groups)
    .map((place) => place.map(({ column }) => columns[column]).filter(couldBeMarks))
    .filter((place) => place.length >= groups.length / 2 && !place.some((column) => pattern.includes(column)))
    .filter((place) => !describesQuestions(place))
    .map((place) => ({ unit: undefined, candidates: { ...plain, pattern: place } }));
  const converted = CONVERSIONS.flatMap(([unit, convert]) => {
    const likely = pattern.length > 0 ? pattern : open;
    const all = columns.map((column) => (likely.includes(column) ? convert(column) : column));
    const as = (some: ColumnProfile[]): ColumnProfile[] => some.map(({ column }) => all[column]);
    const candidates = { ...plain, columns: all, pattern: as(pattern), open: as(open) };
    const changed = all.filter((column, index) => column !== columns[index]).length;
    return changed > (unit ? likely.length / 3 : 0) ? [{ unit, candidates }] : [];
  });
  const others = [...elsewhere, ...converted]
    .map((other) => ({ ...other, readings: weighReadings(other.candidates) }))
    .filter(({ readings: [best] }) => best && proofOf(best).length > 0 && !(best.bits < own[0]?.bits + MARGIN));
  const other = greatest(others, ({ readings }) => readings[0].bits);
  return other ? { ...verdictOn(other.candidates, other.readings), unit: other.unit } : verdictOn(plain, own);
}
