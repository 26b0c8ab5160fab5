/** What a wide table's head says of each question: its id, maximum, topic, paper and key. */
import { normaliseKey } from "../../../core/cohort/options.ts";
import type { Message } from "../../../core/messages/index.ts";
import { parseMaximum } from "../cell-values.ts";
import type { Grid, GridRow } from "../grid.ts";
import { bracketsNumberParts, type Header, sampleOf, statedMaximum } from "../header.ts";
import { LONGEST_ID, parseQuestionHeading } from "../headings.ts";
import type { PlacedColumn, RawQuestion } from "./raw-table.ts";

export interface QuestionColumns {
  /** Of the mark, or of the option where there is no mark. */
  main: PlacedColumn;
  /** Later columns of marks for the same question, each of which overrides it where it is filled. */
  overrides: PlacedColumn[];
  option?: PlacedColumn;
  key?: PlacedColumn;
  max?: PlacedColumn;
}

const DATE = /^(\d{4}-\d\d-\d\d|\d\d?-[A-Z][a-z]{2}|\d\d?\/\d\d?\/\d{4})$/;

export function questionColumns(columns: readonly PlacedColumn[]): QuestionColumns[] {
  const tied = Map.groupBy(columns, ({ question }) => question);
  const beside = ({ question }: PlacedColumn, role: PlacedColumn["role"]): PlacedColumn | undefined =>
    question === undefined ? undefined : tied.get(question)?.find((other) => other.role === role);
  return columns
    .filter(
      (column) =>
        (column.role === "mark" && (beside(column, "mark") ?? column) === column) ||
        (column.role === "option" && !beside(column, "mark")),
    )
    .map((main) => ({
      main,
      overrides: main.question
        ? (tied.get(main.question) ?? []).filter((other) => other.role === "mark" && other !== main)
        : [],
      option: main.role === "option" ? main : beside(main, "option"),
      key: beside(main, "key"),
      max: beside(main, "max"),
    }));
}

export function questionsOfColumns(
  grid: Grid,
  header: Header,
  columns: readonly QuestionColumns[],
  notes: Message[],
): RawQuestion[] {
  const { headings, described } = header;
  const sample = sampleOf(header.body);
  const places = columns.map(({ main }) => main.column);
  const parsed = places.map((column) => parseQuestionHeading(headings[column] ?? ""));
  // Titles that several questions share are their topics.
  const titles = parsed.flatMap(({ text }, index) => (columns[index].main.question ? [] : (text ?? [])));
  const areTopics = titles.length > columns.length / 2 && new Set(titles).size <= 0.7 * titles.length;
  const areParts = bracketsNumberParts(headings);
  const topics = topicsOf(grid, described.topic, places);
  const papers = unmerge(places.map((column) => described.paper?.cells[column]));
  const dates = places.filter((column) => DATE.test(headings[column])).map(grid.columnName);
  if (dates.length > 0) notes.push({ code: "headings-like-dates", values: { columns: dates } });
  return columns.map(({ main, option, max }, index): RawQuestion => {
    const { column } = main;
    const title = main.question ? undefined : parsed[index].text;
    const key = option && (main.key ?? described.key?.cells[option.column]);
    const beside = max && sample.find(({ cells }) => cells[max.column])?.cells[max.column];
    return {
      id:
        main.question ??
        ((areParts ? headings[column].slice(0, LONGEST_ID) : parsed[index].id) || grid.columnName(column)),
      max: main.max ?? statedMaximum(header, column, main.role === "option" ? [] : sample) ?? parseMaximum(beside),
      maxCell: grid.address((described.max ?? header.main).number, column),
      min: main.min,
      topic: (main.topic ?? topics[index] ?? (areTopics ? title : undefined))?.slice(0, LONGEST_ID),
      paper: papers[index]?.replace(/^(p ?)?(?=\d)/i, "Paper "),
      text: main.text ?? (described.text?.cells[column] || (areTopics ? undefined : title)),
      optional: !/^(|no?|false|0|compulsory|required|-)$/i.test(described.optional?.cells[column] ?? ""),
      key: key ? normaliseKey(key) : undefined,
      needsKey: main.role === "option",
    };
  });
}

/** A topic runs on over the cells that are merged with it. CSV loses merges, so there the gaps must look like them. */
function topicsOf({ isMerged }: Grid, row: GridRow | undefined, columns: number[]): (string | undefined)[] {
  const own = columns.map((column) => row?.cells[column]?.replace(/\s+/g, " ") || undefined);
  if (!row) return own;
  if (isMerged) {
    return columns.map((column, index) => {
      let first = column;
      while (first > 0 && !row.cells[first] && isMerged(row.number, first)) first--;
      return own[index] ?? (row.cells[first]?.replace(/\s+/g, " ") || undefined);
    });
  }
  const starts = [...own.keys()].filter((index) => own[index]);
  const spanning = starts.filter((index) => !own[index + 1]).length;
  const comesAgain = new Set(starts.map((index) => own[index])).size < starts.length;
  return own[0] && spanning >= (comesAgain ? 0.8 : 0.5) * starts.length ? unmerge(own) : own;
}

/** Where most values are empty and none is repeated, cells were merged, and each value runs on to the next. */
export function unmerge(texts: readonly (string | undefined)[]): (string | undefined)[] {
  const values = texts.map((text) => text?.replace(/\s+/g, " ").slice(0, LONGEST_ID) || undefined);
  const given = values.filter((value) => value !== undefined);
  const wereMerged = given.every((value, index) => value !== given[index - 1]) && given.length <= 0.7 * values.length;
  let current: string | undefined;
  return values.map((value) => {
    current = value ?? (wereMerged ? current : undefined);
    return current;
  });
}
