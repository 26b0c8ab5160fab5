/** Narrows a table's columns to those that could be questions, before any arithmetic is tried. */
import type { Grid } from "../grid.ts";
import { SAMPLE_ROWS } from "../header.ts";
import { namesStudents } from "../hints.ts";
import { keyColumns, markPlaces, placesOf } from "./groups.ts";
import { type KeysOf, type MarkScheme, markedByKey, negativeMarking, repeatedByKey } from "./keys.ts";
import { annotations, type ColumnGroups, numberedSeries, strayLetters } from "./patterns.ts";
import { type ColumnProfile, couldBeMarks, isSerialNumber, withValues } from "./profile.ts";

export interface Candidates {
  grid: Grid;
  /** Every column. One that holds options for a key is profiled as the marks that the key gives. */
  columns: ColumnProfile[];
  /** Those columns' indices. */
  keyed: Set<number>;
  /** Where a total shows that wrong options cost marks. */
  scheme?: MarkScheme;
  /** Where each question has a group of columns: the groups as the file has them, and the places that could hold marks. */
  groups: ColumnGroups;
  places: ColumnProfile[][];
  /** All the columns of the numbered series or the groups, and those of them that are likeliest to be the questions. */
  series: ColumnProfile[];
  pattern: ColumnProfile[];
  /** Columns outside any group that could be questions by their cells, and whose headings do not say otherwise. */
  open: ColumnProfile[];
}

export const isHeadedAsTotal = ({ hint, kind }: ColumnProfile): boolean =>
  kind === "number" && (hint === "total" || hint === "mark");

/** A key's own score is no key. */
const isResult = (column: ColumnProfile): boolean =>
  isHeadedAsTotal(column) || (column.hint === "other" && column.kind !== "letters");

export const namedColumns = (
  { columnName }: Grid,
  columns: readonly ColumnProfile[],
): { column: string; heading: string }[] =>
  columns.map(({ column, heading }) => ({ column: columnName(column), heading: heading.slice(0, 40) }));

export function findCandidates(
  grid: Grid,
  profiles: ColumnProfile[],
  groups: ColumnGroups,
  keysOf: KeysOf,
): Candidates {
  const hasMarks = markPlaces(groups).some((place) => place.some(({ low, kind }) => kind === "number" && low <= 0));
  const keysBeside = hasMarks ? undefined : keyColumns(groups);
  const marked = markedByKey(
    profiles,
    (column) =>
      (hasMarks || namesStudents(column.hint) || isResult(column) ? undefined : keysOf(column)) ??
      keysBeside?.get(column)?.texts,
  );
  const scheme = negativeMarking(
    [...marked.values()],
    profiles.filter(({ column }) => !marked.has(column)),
  );
  if (scheme) {
    for (const [index, column] of marked) {
      const earned = (value: number): number => (value === 0 ? scheme.wrong * (column.max ?? 1) : scheme.right * value);
      marked.set(index, withValues(column, column.values.map(earned)));
    }
  }
  const repeated = repeatedByKey(marked, profiles);
  for (const column of repeated) marked.delete(column);
  const columns = profiles.map(
    (column): ColumnProfile =>
      marked.get(column.column) ?? (repeated.has(column.column) ? { ...column, kind: "text", hint: "other" } : column),
  );
  const found = { grid, columns, keyed: new Set(marked.keys()), scheme, groups };
  if (groups.length === 0) {
    const hasNames = columns.some(
      ({ kind, hint }) => namesStudents(hint) || ["text", "email", "letters"].includes(kind),
    );
    const isId = ({ max, column, distinct, filled }: ColumnProfile): boolean =>
      max === undefined && !hasNames && column === 0 && distinct >= 0.9 * filled;
    const series = seriesOrRepeats(columns);
    const aside = [...annotations(series), ...strayLetters(series)];
    const pattern = series.filter(
      (column) =>
        !aside.includes(column) && (column.kind === "letters" || couldBeMarks(column) || column.max !== undefined),
    );
    return {
      ...found,
      places: [],
      series,
      pattern,
      open: columns.filter(
        (column) => marked.has(column.column) || (isOpen(column, series) && (series.includes(column) || !isId(column))),
      ),
    };
  }
  const series = placesOf(groups)
    .flat()
    .map(({ column }) => columns[column]);
  const places = marked.size > 0 ? [[...marked.values()]] : markPlaces(groups);
  const open = columns.filter((column) => !series.includes(column) && isOpen(column, series));
  return { ...found, places, series, pattern: (places[0] ?? []).filter(couldBeMarks), open };
}

/** WeBWorK heads every question STATUS, and OpenOLAT numbers only the columns in which an option is ticked. */
function seriesOrRepeats(columns: ColumnProfile[]): ColumnProfile[] {
  const series = numberedSeries(columns);
  if (series.some(({ kind }) => kind !== "empty")) return series;
  const numeric = columns.filter(({ kind, heading }) => kind === "number" && heading);
  const repeats = [...Map.groupBy(numeric, ({ heading }) => heading).values()].filter(({ length }) => length > 2);
  // Marks reach 0, and the seconds beside them do not.
  return repeats.find((same) => same.some(({ low }) => low <= 0)) ?? repeats[0] ?? series;
}

function isOpen(column: ColumnProfile, series: ColumnProfile[]): boolean {
  const { heading, hint, kind, max, texts } = column;
  if (series.includes(column)) return couldBeMarks(column);
  // Where questions go by their topics, "Number" or "Sets" with a maximum is a question too.
  const isStated = max !== undefined && max !== 100 && ["other", "group", "form"].includes(hint ?? "");
  // What a column of numbers is about is no role that it could have: `Content` and `Response` are a rubric's criteria.
  const isTopic = series.length === 0 && (isStated || (kind === "number" && (hint === "topic" || hint === "answer")));
  if (!heading || (hint && !isTopic) || !couldBeMarks(column)) return false;
  if (max === undefined && isSerialNumber(column)) return false;
  // Nobody in the sample may have been given the question.
  return kind === "number" || max !== undefined || texts.length === SAMPLE_ROWS || /\d/.test(heading);
}
