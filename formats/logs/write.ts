/** Attempts as the plain CSV files that `readAttempts` reads. Each function yields a header, then a chunk an attempt. */

import type { ActionEvent, LabelledAttempt } from "../../core/attempt.ts";
import { ownValue } from "../../core/own-value.ts";
import { enclosed, escapeId, escapeName } from "../table/escapes.ts";
import { RowScanner } from "../table/scanner.ts";
import { type CsvValue, csvLine } from "../table/write.ts";
import { isReservedHeading } from "./column-names.ts";
import { ReadDiagnostics } from "./diagnostics.ts";
import { inSeriesOf, PREFIXES } from "./fields.ts";
import { itemMatcher } from "./items.ts";
import { CLOCK_STARTED, itemsCell, MOST_ITEM_COLUMNS } from "./sitting-cells.ts";
import { withoutDuplicates } from "./ties.ts";

type Attempts = readonly LabelledAttempt[];
type OutputColumn = [name: string, cellOf: (attempt: LabelledAttempt) => CsvValue];

/**
 * Writes attempts' events as a log that `readAttempts` reads.
 *
 * @param numbered Adds an `order` column, without which two real events that are alike would read as one row written
 * twice. By default it is added where there are such events. Set it when joining the output of several calls.
 * @returns The header, then the lines of each attempt.
 * @example
 * await writeFile("logs.csv", logsCsv(attempts));
 */
export function* logsCsv(attempts: Attempts, numbered: boolean = attempts.some(hasDuplicates)): Generator<string> {
  const keys = keyColumnsOf(attempts);
  const has = (field: keyof ActionEvent): boolean =>
    attempts.some(({ events }) => events.some((event) => event[field] !== undefined));
  const isWritten = [has("time"), has("itemType"), has("block"), numbered];
  const optional = (...cells: CsvValue[]): CsvValue[] => cells.filter((_, index) => isWritten[index]);
  yield csvLine([...keys.map(([name]) => name), "item", "action", ...optional("time", "item_type", "block", "order")]);
  for (const attempt of attempts) {
    const key = keys.map(([, cellOf]) => cellOf(attempt));
    yield withClockStart(attempt)
      .map(({ item, action, time, itemType, block }, index) =>
        csvLine([
          ...key,
          escapeName(item),
          escapeName(action),
          ...optional(time, itemType && escapeName(itemType), block && escapeId(block), index + 1),
        ]),
      )
      .join("");
  }
}

const withClockStart = ({ events, startTime }: LabelledAttempt): ActionEvent[] =>
  startTime === undefined || events.length === 0
    ? events
    : [{ item: events[0].item, action: CLOCK_STARTED, time: startTime }, ...events];

const hasDuplicates = ({ events }: LabelledAttempt): boolean =>
  withoutDuplicates(events, new ReadDiagnostics()).length < events.length;

/**
 * Writes a row for each attempt: its marks, choices and items' versions, and whichever are known of `ability`, `efficient`,
 * `inefficiency`, `group`, `items_given`, `time_limit_minutes`, `finished` and `adaptive`.
 *
 * @param long Writes a row for each item of each attempt instead. By default, where attempts have few of a large bank's items.
 * @returns The header, then the lines of each attempt.
 * @example
 * await writeFile("outcomes.csv", outcomesCsv(attempts));
 */
export function outcomesCsv(attempts: Attempts, long: boolean = isSparse(attempts)): Generator<string> {
  const labels: OutputColumn[] = [
    ["ability", ({ ability }) => ability],
    ["efficient", ({ efficient }) => (efficient === undefined ? undefined : Number(efficient))],
    ["inefficiency", ({ inefficiency }) => inefficiency],
    ["group", ({ group }) => group && escapeId(group)],
    ["items_given", ({ items }) => items && itemsCell(items)],
    ["time_limit_minutes", ({ timeLimit }) => timeLimit],
    ["finished", ({ finished }) => (finished === undefined ? undefined : Number(finished))],
    ["adaptive", ({ adaptive }) => adaptive && JSON.stringify(adaptive)],
  ];
  if (long) return itemRowsOf(attempts, inUse(attempts, labels));
  const logged = new Set<string>();
  for (const { events } of attempts) for (const { item } of events) if (item) logged.add(item);
  const marks = recordColumns(attempts, "marks", markHeadings([...logged]));
  const itemNamed = itemMatcher([...logged]);
  const prefixed = (["choices", "versions"] as const).flatMap((part) =>
    recordColumns(
      attempts,
      part,
      (item) =>
        PREFIXES[part] + (itemNamed(item) === item && !item.startsWith("'") ? escapeName(item) : enclosed(item)),
    ),
  );
  return rowsOf(attempts, [...marks, ...prefixed, ...inUse(attempts, labels)]);
}

function isSparse(attempts: Attempts): boolean {
  const marked = attempts.flatMap(({ marks }) => Object.keys(marks ?? {}));
  const { size } = new Set(marked);
  return size > MOST_ITEM_COLUMNS && marked.length < (size * attempts.length) / 4;
}

/** What is known of the whole attempt stands on its first row. */
function* itemRowsOf(attempts: Attempts, labels: OutputColumn[]): Generator<string> {
  const keys = keyColumnsOf(attempts);
  const names = (columns: OutputColumn[]): string[] => columns.map(([name]) => name);
  yield csvLine([...names(keys), "item", "score", "choice", "item_version", ...names(labels)]);
  for (const attempt of attempts) {
    const { marks, choices, versions } = attempt;
    const items = Object.keys({ ...marks, ...choices, ...versions });
    const rows = (items.length > 0 ? items : [""]).map((item, row) =>
      csvLine([
        ...keys.map(([, cellOf]) => cellOf(attempt)),
        escapeName(item),
        ownValue(marks, item),
        ...[choices, versions].map((part) => escapeId(ownValue(part, item) ?? "")),
        ...labels.map(([, cellOf]) => (row === 0 ? cellOf(attempt) : undefined)),
      ]),
    );
    yield rows.join("");
  }
}

const isPrefixed = (name: string): boolean =>
  Object.values(PREFIXES).some((prefix) => name.toLowerCase().startsWith(prefix));

/** Beside logs, a reader takes a plain heading for a mark only if it is a logged item's, or is numbered like one. */
function markHeadings(logged: string[]): (item: string) => string {
  const known = new Set(logged);
  const itemNamed = itemMatcher(logged);
  const isInSeries = inSeriesOf(logged);
  return (item) => {
    const isFound = logged.length === 0 || known.has(item) || (isInSeries(item) && itemNamed(item) === item);
    return isFound && !isPrefixed(item) ? heading(item) : enclosed(item);
  };
}

/** For outcomes that were written without sight of the logs, as a server's are: `text` with its header fitted to them. */
export function withHeaderFor(logged: string[], text: string): string {
  const [{ cells }] = new RowScanner(",").scan(text, true);
  const headingOf = markHeadings(logged);
  const isPlainMark = (cell: string): boolean => heading(cell) === cell && !isPrefixed(cell);
  return csvLine(cells.map((cell) => (isPlainMark(cell) ? headingOf(cell) : cell))) + text.slice(csvLine(cells).length);
}

function heading(name: string): string {
  const isPlain = !isReservedHeading(name) && escapeName(name) === name && !name.startsWith("'");
  return isPlain ? name : enclosed(name);
}

/**
 * Writes a row for each attempt: its covariates, and `time_allowance` where it is known.
 *
 * @returns The header, then a line for each attempt.
 * @example
 * await writeFile("covariates.csv", covariatesCsv(attempts));
 */
export function covariatesCsv(attempts: Attempts): Generator<string> {
  const allowance = inUse(attempts, [["time_allowance", ({ timeAllowance }) => timeAllowance]]);
  return rowsOf(attempts, [...recordColumns(attempts, "covariates", heading), ...allowance]);
}

function* rowsOf(attempts: Attempts, values: OutputColumn[]): Generator<string> {
  const columns = [...keyColumnsOf(attempts), ...values];
  yield csvLine(columns.map(([name]) => name));
  for (const attempt of attempts) yield csvLine(columns.map(([, cellOf]) => cellOf(attempt)));
}

function keyColumnsOf(attempts: Attempts): OutputColumn[] {
  const optional: OutputColumn[] = [
    ["attempt", ({ attempt }) => attempt && escapeName(attempt)],
    ["test", ({ test }) => test && escapeName(test)],
  ];
  return [["student", ({ student }) => escapeId(student)], ...inUse(attempts, optional)];
}

function recordColumns(
  attempts: Attempts,
  part: "marks" | "choices" | "versions" | "covariates",
  headingOf: (name: string) => string,
): OutputColumn[] {
  const names = new Set<string>();
  for (const attempt of attempts) for (const name of Object.keys(attempt[part] ?? {})) names.add(name);
  return Array.from(names, (name) => [
    headingOf(name),
    (attempt) => {
      const value = ownValue<string | number>(attempt[part], name);
      return typeof value === "string" ? escapeId(value) : value;
    },
  ]);
}

const inUse = (attempts: Attempts, columns: OutputColumn[]): OutputColumn[] =>
  columns.filter(([, cellOf]) => attempts.some((attempt) => cellOf(attempt) !== undefined));
