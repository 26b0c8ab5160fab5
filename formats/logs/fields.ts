/** What each column of an outcomes, covariates or folds file sets on an attempt, and how its cells are read. */

import type { AdaptiveRules } from "../../core/adaptive/rules.ts";
import { InputError } from "../../core/errors.ts";
import { formatList } from "../../core/text.ts";
import { enclosedText, unescapeName } from "../table/escapes.ts";
import { type DecimalMark, parseBoolean, parseNumber, whyNotANumber } from "../table/numbers.ts";
import { normaliseColumnName, type TableHead } from "../table/table.ts";
import {
  ABSENT,
  findColumn,
  firstFound,
  missingColumn,
  namedColumn,
  repeatedColumn,
  type UsualColumn,
} from "./columns.ts";
import type { ParseFailure } from "./diagnostics.ts";
import { itemMatcher } from "./items.ts";
import { isOecdKey, OECD_MISSING_CODES } from "./oecd.ts";
import type { ColumnNames, ReadOptions } from "./options.ts";
import { parseAdaptive, parseFinished, parseItems, timeLimitParser } from "./sitting-cells.ts";

export type FieldValue = number | string | boolean | string[] | AdaptiveRules;

/** How the test was sat. */
const SITTING_PARTS = ["items", "timeLimit", "finished", "adaptive"] as const;
type LabelName =
  | "ability"
  | "efficient"
  | "inefficiency"
  | "group"
  | "timeAllowance"
  | "fold"
  | "criterion"
  | (typeof SITTING_PARTS)[number];

/** Where a value goes: a label, or a named entry of a record. */
export type FieldTarget = { part: LabelName } | { part: "marks" | "choices" | "versions" | "covariates"; name: string };

export interface Field {
  column: number;
  /** The column that names the item, where each row has its own. */
  itemColumn?: number;
  targetOf(cells: string[]): FieldTarget;
  /** `undefined` is no value. One that is an object comes wrapped, to tell it from a failure. */
  parse(
    text: string,
    decimalMark?: DecimalMark,
  ): number | string | boolean | { value: FieldValue } | ParseFailure | undefined;
}

const MAX_TIME_ALLOWANCE = 4;

const number = (text: string, mark?: DecimalMark): number | ParseFailure =>
  parseNumber(text, mark) ?? { problem: whyNotANumber(text) };

function numberOrFlag(text: string, mark?: DecimalMark): number | ParseFailure {
  const value = number(text, mark);
  const flag = typeof value === "number" ? undefined : parseBoolean(text);
  return flag === undefined ? value : Number(flag);
}

/** The labels that have a column of their own name. */
type ColumnLabel = Exclude<LabelName, "criterion">;

const LABEL_PARSERS: Record<Exclude<ColumnLabel, "timeLimit">, Field["parse"]> = {
  ability: number,
  efficient: (text) => parseBoolean(text) ?? { problem: "is neither true (1) nor false (0)" },
  inefficiency: (text) =>
    ["tooFast", "tooSlow"].find((cause) => normaliseColumnName(cause) === normaliseColumnName(text)) ?? {
      problem: "is neither tooFast nor tooSlow",
    },
  group: unescapeName,
  items: parseItems,
  finished: parseFinished,
  adaptive: parseAdaptive,
  fold: (text) => text.replace(/^(\d+)[.,]0+$/, "$1"),
  timeAllowance(text, mark) {
    const value = parseNumber(text.replace(/\s*%$/, ""), mark) ?? Number.NaN;
    if (text.endsWith("%") && value >= 0 && value <= 100) return 1 + value / 100;
    if (!text.endsWith("%") && value >= 1 && value <= MAX_TIME_ALLOWANCE) return value;
    return value === 0 ? 1 : { problem: "is not a time allowance: write a quarter extra as 1.25 or 25%" };
  },
};

function labelFields(head: TableHead, labels: ColumnLabel[], names: ColumnNames = {}): Field[] {
  return labels.flatMap((part) => {
    const column = findColumn(head, part, names[part as keyof ColumnNames & ColumnLabel]);
    if (column === ABSENT) return [];
    const parse = part === "timeLimit" ? timeLimitParser(head.columns[column].name) : LABEL_PARSERS[part];
    return [fixedField(column, { part }, parse)];
  });
}

const fixedField = (column: number, target: FieldTarget, parse: Field["parse"]): Field => ({
  column,
  targetOf: () => target,
  parse,
});

export function foldFields(head: TableHead): Field[] {
  const fields = labelFields(head, ["fold"]);
  if (fields.length === 0) throw missingColumn(head, "fold column");
  return fields;
}

/** The measure is the column `criterion` or `ability`, or else the only other numeric one. */
export function criterionFields(head: TableHead, key: number[], { columns = {} }: ReadOptions): Field[] {
  const [group] = [...labelFields(head, ["group"], columns), ...labelFields(head, ["group"])];
  const numeric = unclaimedColumns(head, [...key, group?.column]).filter((column) => !head.columns[column].isText);
  const named = ["criterion", columns.ability, "ability"].map((name) => findColumn(head, "ability", name));
  const column = firstFound(...named, numeric.length === 1 ? numeric[0] : ABSENT);
  if (column === ABSENT) throw missingColumn(head, "column for ability", "abilityColumn");
  return [fixedField(column, { part: "criterion" }, number), ...(group ? [group] : [])];
}

/** Every numeric column but the key and the labels, which must never become features. */
export function covariateFields(head: TableHead, key: number[], { columns = {} }: ReadOptions): Field[] {
  const labels = labelFields(head, ["group", "timeAllowance"], columns);
  const barred = [
    ...labelFields(head, ["ability", "efficient", "fold", "group"]),
    ...labelFields(head, ["ability", "efficient"], columns),
  ];
  const taken = [...key, ...[...labels, ...barred].map((field) => field.column)];
  const features = unclaimedColumns(head, taken).filter((column) => !head.columns[column].isText);
  const names = distinctNames(head, features, (name) => enclosedText(name) ?? name);
  const fields = features.map((column, at) =>
    fixedField(column, { part: "covariates", name: names[at] }, numberOrFlag),
  );
  return [...fields, ...labels];
}

/** `items` are those of the logs or marks. A score file holds much else, so only columns named like them are scores. */
export function outcomeFields(head: TableHead, key: number[], items: string[], options: ReadOptions): Field[] {
  const { columns = {}, missingCodes = isOecdKey(head) ? OECD_MISSING_CODES : [] } = options;
  const labels = labelFields(
    head,
    ["ability", "efficient", "inefficiency", "group", "timeAllowance", ...SITTING_PARTS],
    columns,
  );
  const others = [...prefixedFields(head, "choices", items), ...prefixedFields(head, "versions", items), ...labels];
  const free = unclaimedColumns(head, [...key, ...others.map((field) => field.column)]);
  const fields = [...markFields(head, free, items, columns, markParser(missingCodes)), ...others];
  const isTarget = ({ targetOf }: Field): boolean =>
    ["marks", "ability", "efficient", "versions", "items", "timeLimit"].includes(targetOf([]).part);
  if (fields.some(isTarget) || columns.group || columns.timeAllowance) return fields;
  const scores = items.length > 0 ? `a logged item (${formatList(items, 4)})` : "an item";
  throw missingColumn(
    head,
    `column for ability, efficient or ${scores}`,
    "scoreColumn",
    "abilityColumn",
    "efficientColumn",
  );
}

/** What begins the heading of a column of chosen options, or of versions, before its item. */
export const PREFIXES = { choices: "choice:", versions: "version:" } as const;

function prefixedFields(head: TableHead, part: keyof typeof PREFIXES, items: string[]): Field[] {
  const itemNamed = itemMatcher(items);
  return head.columns.flatMap(({ name: heading }, column) => {
    if (!heading.toLowerCase().startsWith(PREFIXES[part])) return [];
    const written = heading.slice(PREFIXES[part].length).trim();
    const name = enclosedText(written) ?? itemNamed(written);
    return [fixedField(column, { part, name }, unescapeName)];
  });
}

/** Gives a test of whether a name differs from one of these items' only in its digits, as `Q4` does from `Q1`. */
export function inSeriesOf(items: readonly string[]): (name: string) => boolean {
  const seriesOf = (name: string): string => name.toLowerCase().replace(/\d+/g, "0");
  const series = new Set(items.filter((item) => /\p{L}.*\d/u.test(item)).map(seriesOf));
  return (name) => series.has(seriesOf(name));
}

function markFields(
  head: TableHead,
  free: number[],
  items: string[],
  names: ColumnNames,
  parse: Field["parse"],
): Field[] {
  const itemNamed = itemMatcher(items);
  const usual = (role: UsualColumn, name?: string): number =>
    free.find((at) => at === findColumn(head, role, name)) ?? ABSENT;
  const named = names.scores?.map((name) => namedColumn(head, "score", name));
  const itemColumn = Math.max(usual("item"), usual("item", names.item));
  const scoreColumn = named?.[0] ?? usual("score");
  if (itemColumn !== ABSENT && scoreColumn !== ABSENT) {
    const ofRowsItem = (column: number, part: "marks" | keyof typeof PREFIXES, parse: Field["parse"]): Field => ({
      column,
      itemColumn,
      targetOf: (cells) => ({ part, name: itemNamed(unescapeName(cells[itemColumn] ?? "")) }),
      parse,
    });
    return [
      ofRowsItem(scoreColumn, "marks", parse),
      ofRowsItem(usual("choice"), "choices", unescapeName),
      ofRowsItem(usual("itemVersion"), "versions", unescapeName),
    ].filter(({ column }) => column !== ABSENT);
  }
  // `Q4` beside the logs' `Q1` is an item that was not logged. The OECD's files hold other tests' items, named alike.
  const isInSeries = inSeriesOf(isOecdKey(head) ? [] : items);
  const known = new Set(items);
  const isScore = (column: number): boolean => {
    const { name, isText } = head.columns[column];
    if (enclosedText(name) !== undefined) return true;
    if (items.length === 0) return !isText && !/^(total|fold)$/i.test(name);
    return known.has(itemNamed(name)) || (!isText && isInSeries(name));
  };
  const scores = named ?? free.filter(isScore);
  const only = scores.length === 0 ? scoreColumn : named?.length === 1 ? named[0] : ABSENT;
  if (items.length === 1 && only !== ABSENT) return [fixedField(only, { part: "marks", name: items[0] }, parse)];
  const scoreNames = distinctNames(head, scores, (name) => enclosedText(name) ?? itemNamed(name));
  return scores.map((column, at) => fixedField(column, { part: "marks", name: scoreNames[at] }, parse));
}

export function markParser(
  missingCodes: readonly number[],
): (text: string, mark?: DecimalMark) => number | ParseFailure | undefined {
  return (text, decimalMark) => {
    const mark = numberOrFlag(text, decimalMark);
    if (typeof mark !== "number") return /^abs(ent)?$/i.test(text) ? undefined : mark;
    if (missingCodes.includes(mark)) return undefined;
    return mark < 0 ? { problem: "is below 0", mayBeMissingCode: true } : mark;
  };
}

/** A column with no name is a row number, as R and pandas write it. */
const unclaimedColumns = (head: TableHead, taken: number[]): number[] =>
  [...head.columns.keys()].filter((column) => !taken.includes(column) && head.columns[column].name !== "");

function distinctNames(head: TableHead, columns: number[], rename: (name: string) => string): string[] {
  const seen = new Set<string>();
  for (const name of columns.map((column) => rename(head.columns[column].name))) {
    if (seen.has(name)) throw repeatedColumn(head, name);
    seen.add(name);
  }
  return [...seen];
}

/** A column that the user named for a label must be in one of the files. */
export function checkNamedLabels(heads: readonly TableHead[], columns: ColumnNames): void {
  for (const role of ["ability", "efficient", "group", "timeAllowance"] as const) {
    const name = columns[role];
    if (name === undefined || heads.some((head) => findColumn(head, role, name) !== ABSENT)) continue;
    throw new InputError(`Column "${name}" is in none of the files that have a row for each student.`);
  }
}
