/** Finds a table that has its questions' headings more than once, in any language: `Q1 pre` and `Q1 post`, or `Q1` under two dates. */
import { greatest, min, range } from "d3-array";
import { isPart, looksLikeQuestion, OTHER_PART_LETTER, parseQuestionHeading } from "../headings.ts";
import type { ColumnProfile } from "./profile.ts";
import { type Kinship, kinshipOf, tokensOf } from "./sittings.ts";

export interface PairedSets {
  first: ColumnProfile[];
  /** Each has the first's questions in the same order, and is named as this kin of it. */
  others: { columns: ColumnProfile[]; kinship: Kinship }[];
  /** How many columns have no counterpart. */
  unpaired: number;
}

export const FEWEST_PAIRED = 3;
/** Headings that are alike in more columns than this are one set's questions, unless they name or count sittings. */
const MOST_SETS = 4;
/** In words, numbers and signs. */
const LONGEST = { label: 8, heading: 30 };

type Labelled = { column: ColumnProfile; label: string; rest: string; start: number; isInBanner: boolean };

function nameOf({ heading }: ColumnProfile): string {
  const { id, text = "" } = parseQuestionHeading(heading);
  return `${id} ${text}`;
}

/** A heading is split in every way into a label, which may be empty, and the rest. Its banner counts as one word. */
function labellings(column: ColumnProfile): Labelled[] {
  const tokens = [column.banner ?? "", ...tokensOf(nameOf(column)).slice(0, LONGEST.heading)];
  return range(tokens.length + 1).flatMap((start) =>
    range(start, Math.min(start + LONGEST.label, tokens.length) + 1).map((end) => ({
      column,
      label: tokens.slice(start, end).join(" ").trim(),
      rest: tokens.toSpliced(start, end - start, "\n").join(" "),
      start,
      isInBanner: start === 0 && end === 1,
    })),
  );
}

/** A small number, a sign that joins numbers, or a part's letter in another alphabet. */
const NUMBERING_SIGN = RegExp(String.raw`^(\d\d?|[.()-]|${OTHER_PART_LETTER.source})$`, "u");

/** `1a` and `1b`, `1.1` and `1.2`, or `Q1` and `Q2`. */
const isNumbering = (text: string): boolean =>
  tokensOf(text).every(
    (token) => NUMBERING_SIGN.test(token) || isPart(token) || (/^\D+$/.test(token) && looksLikeQuestion(`${token}1`)),
  );

function kinshipIn(a: Labelled, b: Labelled): Kinship {
  // A question that has parts has no mark of its own, so `Q1` and `Q1.1` are not parts.
  const areLabelsNumbering =
    !a.isInBanner && a.label !== b.label && [a, b].every(({ label }) => label && isNumbering(label));
  // `Aufgabe 1a` and `Aufgabe 2a` share only the letter of a part.
  const arePartsOfQuestions = !/\d/.test(a.rest) && isNumbering(a.rest);
  // `01.1` and `02.1` are too, whatever topics stand over them.
  const areDotted =
    nameOf(a.column) !== nameOf(b.column) && [a, b].every(({ column }) => /^\D*\d+\.\d+ $/.test(nameOf(column)));
  if (arePartsOfQuestions || areDotted) return "parts";
  // `Q1_1` and `Q1_2` may be two sittings too, as `1a` and `1b` are not.
  if (areLabelsNumbering && !/\p{L}{2}\W*\n/u.test(a.rest)) return /\d/.test(a.label) ? "numbered" : "parts";
  const [first, second] = [a, b].map(({ column }) => `${column.banner ?? ""} ${nameOf(column)}`);
  return kinshipOf(first, second);
}

/** In `Test 1 Q1`, either number may go from 1 to 2, so a number's place is part of the change. */
const changeIn = ([a, b]: Labelled[]): string =>
  [a.label, b.label, isNumbering(a.label) && a.label && a.start].join("\n");

/**
 * Pairs columns by the commonest change of label that turns one heading into another, such as `pre` to `post`.
 * @param leading If given, the first set is among these columns, and the others are not.
 */
export function pairedSets(
  columns: readonly ColumnProfile[],
  leading?: ReadonlySet<ColumnProfile>,
): PairedSets | undefined {
  const ordered = (group: Labelled[]): Labelled[] => {
    const leader = group.find(({ column }) => leading?.has(column) ?? true);
    return leader ? [leader, ...group.filter((each) => each !== leader && !leading?.has(each.column))] : [];
  };
  const alike = [...Map.groupBy(columns.flatMap(labellings), ({ rest }) => rest)]
    .map(([rest, group]) => (rest.trim() ? ordered(group) : []))
    .filter(({ length }) => length > 1);
  const changes = [...Map.groupBy(alike, changeIn).values()]
    // An empty label stands anywhere, so it finds each pair several times.
    .map((groups) => [...new Map(groups.map((group) => [group[0].column, group])).values()])
    .filter(
      (groups) => groups.length >= FEWEST_PAIRED || (groups.length > 1 && groups.flat().length === columns.length),
    )
    .map((groups) => ({
      groups,
      count: min(groups, ({ length }) => length) ?? 0,
      kinship: kinshipIn(groups[0][0], groups[0][1]),
    }))
    .filter(({ count, kinship }) => count <= MOST_SETS || kinship === "sittings" || kinship === "counted");
  // Parts of questions say nothing of the sets, so any other change that pairs as many comes first.
  const best = greatest(
    changes,
    ({ groups, kinship }) => groups.length + (kinship === "parts" || kinship === "numbered" ? 0 : 0.5),
  );
  if (!best) return undefined;
  const { groups, count } = best;
  const columnsOf = (set: number): ColumnProfile[] => groups.map((group) => group[set].column);
  return {
    first: columnsOf(0),
    others: range(1, count).map((set) => ({
      columns: columnsOf(set),
      kinship: kinshipIn(groups[0][0], groups[0][set]),
    })),
    unpaired: columns.length - new Set(groups.flat().map(({ column }) => column)).size,
  };
}
