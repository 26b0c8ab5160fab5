/** Finds a table that has its questions' headings twice over, in any language: `Q1 pre` and `Q1 post`, or `Q1` under two dates. */
import { greatest, max, range } from "d3-array";
import { isPart, looksLikeQuestion, parseQuestionHeading } from "../headings.ts";
import type { ColumnProfile } from "./profile.ts";
import { type Kinship, kinshipOf } from "./sittings.ts";

export interface TwoSets {
  /** Each question's column in the one set, and in the other. */
  first: ColumnProfile[];
  second: ColumnProfile[];
  kinship: Kinship;
  /** How many columns have no counterpart. */
  unpaired: number;
}

const FEWEST_QUESTIONS = 3;
/** Headings that are alike in more columns than this are one set's questions, and not one question's sets. */
const MOST_SETS = 4;
/** In words, numbers and signs. */
const LONGEST = { label: 4, heading: 30 };

type Labelled = { label: string; column: ColumnProfile };

/** A heading is split in every way into a label, which may be empty, and the rest. */
function labellings(column: ColumnProfile): (Labelled & { rest: string })[] {
  const { id, text = "" } = parseQuestionHeading(column.heading);
  const tokens = `${column.banner ?? ""} ${id} ${text}`.match(/\p{L}+|\d+|[^\s_]/gu)?.slice(0, LONGEST.heading) ?? [];
  return range(tokens.length + 1).flatMap((start) =>
    range(start, Math.min(start + LONGEST.label, tokens.length) + 1).map((end) => ({
      column,
      label: tokens.slice(start, end).join(" "),
      rest: tokens.toSpliced(start, end - start, "\n").join(" "),
    })),
  );
}

/** `1a, 1b, 2a, 2b` and `1.1, 1.2, 2.1, 2.2` differ only in their numbering. */
const isNumbering = (label: string): boolean =>
  label
    .split(" ")
    .every((token) => token === "" || !/\p{L}/u.test(token) || isPart(token) || looksLikeQuestion(`${token}1`));

/** Pairs columns by the commonest change of label that turns one heading into another, such as `pre` to `post`. */
export function twoSetsAmong(columns: readonly ColumnProfile[]): TwoSets | undefined {
  const alike = [...Map.groupBy(columns.flatMap(labellings), ({ rest }) => rest)]
    .filter(([rest, { length }]) => rest.trim() && length > 1 && length <= MOST_SETS)
    .map(([, group]) => group);
  const changes = [...Map.groupBy(alike, ([a, b]) => `${a.label}\n${b.label}`).values()]
    // An empty label stands anywhere, so it finds each pair several times.
    .map((groups) => [...new Map(groups.map((group) => [group[0].column, group])).values()])
    .map((groups) => ({ groups, labels: [groups[0][0].label, groups[0][1].label] }))
    .filter(({ labels }) => labels.join("") === "" || !labels.every(isNumbering));
  // Of labels that pair as many, the longest says most: `Paper 1`, and not `1`.
  const most = max(changes, ({ groups }) => groups.length) ?? 0;
  const best = greatest(
    changes.filter(({ groups }) => groups.length === most),
    ({ labels }) => labels.join("").length,
  );
  if (!best || most < FEWEST_QUESTIONS) return undefined;
  const [first, second] = [0, 1].map((set) => best.groups.map((group) => group[set].column));
  const unpaired = columns.length - new Set(best.groups.flat().map(({ column }) => column)).size;
  return { first, second, kinship: kinshipOf(best.labels[0], best.labels[1]), unpaired };
}
