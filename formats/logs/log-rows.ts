/** Adds a log's rows to their attempts, in the order of the file. */

import { type LabelledAttempt, MAX_EVENTS_PER_ATTEMPT } from "../../core/attempt.ts";
import type { RowTallyCode } from "../../core/messages/files.ts";
import { ownValue } from "../../core/own-value.ts";
import { unescapeName } from "../table/escapes.ts";
import { isMissing, parseNumber } from "../table/numbers.ts";
import type { CsvRow } from "../table/scanner.ts";
import type { Table, TableHead } from "../table/table.ts";
import { answerReader } from "./answers.ts";
import type { AttemptIndex, LoggedEvent } from "./attempt-index.ts";
import {
  ABSENT,
  asAbove,
  cellFault,
  missingStudentColumn,
  optionalCell,
  repeatsHeader,
  shapeFault,
} from "./columns.ts";
import type { ReadDiagnostics, RowFault } from "./diagnostics.ts";
import type { ItemMaxima } from "./items.ts";
import { type LogLayout, logLayout } from "./layout.ts";
import { isNaepQuestion } from "./naep.ts";
import type { ReadOptions } from "./options.ts";
import { CLOCK_STARTED } from "./sitting-cells.ts";
import { NOT_A_TIME, parseTime } from "./times.ts";

/** What the student did is unknown, but that they did something is evidence. */
const BLANK_ACTION = "(blank)";

const TOO_LONG = `the attempt has more than ${MAX_EVENTS_PER_ATTEMPT} events`;

/** Where a log's rows go. */
export interface LogDestination {
  attemptIndex: AttemptIndex;
  maxima: ItemMaxima;
  diagnostics: ReadDiagnostics;
}

export async function addLogRows(table: Table, destination: LogDestination, options: ReadOptions): Promise<void> {
  const { diagnostics } = destination;
  const layout = logLayout(table, options);
  diagnostics.note(...layout.messages);
  const reader = new LogRowReader(table, layout, destination, options);
  for await (const rows of table.batches) reader.addAll(rows);
}

class LogRowReader {
  readonly #head: TableHead;
  readonly #layout: LogLayout;
  readonly #attemptIndex: AttemptIndex;
  readonly #diagnostics: ReadDiagnostics;
  readonly #tests?: string[];
  readonly #answerOf?: ReturnType<typeof answerReader>;
  /** One string for each name, so that events are small and later look-ups quick. */
  readonly #names = new Map<string, string>();
  readonly #itemNamed = asAbove((cell) => this.#interned(cell));
  readonly #typeNamed = asAbove((cell) => this.#interned(cell));
  readonly #checkOneStudent?: ReturnType<typeof oneStudentCheck>;

  constructor(head: TableHead, layout: LogLayout, destination: LogDestination, options: ReadOptions) {
    const { attemptIndex, maxima, diagnostics } = destination;
    this.#head = head;
    this.#layout = layout;
    this.#attemptIndex = attemptIndex;
    this.#diagnostics = diagnostics;
    this.#tests = options.tests;
    if (layout.key.constant && !options.studentPerFile)
      this.#checkOneStudent = oneStudentCheck(head, layout.key.constant);
    this.#answerOf =
      layout.answers && answerReader({ ...head, name: layout.file }, layout.answers, options, maxima, diagnostics);
  }

  addAll(rows: readonly CsvRow[]): void {
    const { file, width, key } = this.#layout;
    this.#diagnostics.tally("rows-read", { file }, rows.length);
    for (let at = 0; at < rows.length; at++) {
      const row = rows[at];
      const fault = shapeFault(row, this.#head, width) ?? this.#add(row);
      if (fault) this.#diagnostics.reject(this.#head.name, row.line, fault, key.studentOf(row.cells));
    }
  }

  #add({ cells, line }: CsvRow): RowFault | undefined {
    const { key, itemOf, actionOf, time, order, itemType, itemVersion, block, kind } = this.#layout;
    const student = key.studentOf(cells);
    const test = optionalCell(cells, key.test);
    const item = itemOf(cells);
    if (student === "") return this.#tally("rows-without-student", line);
    if (repeatsHeader(cells, this.#head)) return this.#tally("rows-repeating-header", line);
    if (test && this.#tests?.includes(test) === false) return this.#tally("rows-of-other-tests", line);
    if (item === "") return this.#tally("rows-without-item", line);

    const action = actionOf(cells);
    if (action === "") this.#tally("rows-without-action", line);
    const type = itemType !== ABSENT && cells[itemType] ? this.#typeNamed(cells[itemType]) : undefined;
    const event = this.#eventOf(this.#itemNamed(item), this.#interned(action || BLANK_ACTION), type, cells);
    if (!event) return cellFault(this.#head, cells, time, NOT_A_TIME);
    this.#checkOneStudent?.(cells, event);
    if (type !== undefined) event.itemType = type;
    if (order !== ABSENT && !isMissing(cells[order])) {
      event.order = parseNumber(cells[order], this.#head.columns[order].decimalMark);
      if (event.order === undefined) return cellFault(this.#head, cells, order, "is not a number");
    }
    if (kind === "NAEP" && !isNaepQuestion(event.itemType ?? "")) {
      event.offItem = true;
      this.#tally("rows-off-question", line);
    }
    if (action === CLOCK_STARTED) event.offItem = true;
    if (kind !== "NAEP" && block !== ABSENT && !isMissing(cells[block])) event.block = this.#interned(cells[block]);
    const answer = this.#answerOf?.(event, cells);
    if (answer && "fault" in answer) return answer.fault;

    const attempt = this.#attemptIndex.attemptOf(student, optionalCell(cells, key.attempt), test);
    if (itemVersion !== ABSENT && !isMissing(cells[itemVersion])) {
      const version = this.#interned(cells[itemVersion]);
      if (ownValue(attempt.versions, event.item) !== version)
        attempt.versions = { ...attempt.versions, [event.item]: version };
    }
    if (answer) return append(listOf(this.#attemptIndex.answers, attempt), answer);
    if (kind !== "NAEP" || block === ABSENT || cells[block].toUpperCase() !== "B") return append(attempt.events, event);
    this.#tally("rows-of-block-b", line);
    return append(listOf(this.#attemptIndex.blockBEvents, attempt), event);
  }

  #eventOf(item: string, action: string, itemType: string | undefined, cells: string[]): LoggedEvent | undefined {
    const { time: column, secondsPerUnit } = this.#layout;
    if (column === ABSENT) return { item, action };
    const time = parseTime(cells[column], this.#head.columns[column], secondsPerUnit);
    // A field that is added later costs each of millions of events a second block of memory.
    if (typeof time === "number") return itemType ? { item, action, time, itemType } : { item, action, time };
    if (time) return { item, action, time: time.seconds, monthFirst: time.monthFirst };
    return isMissing(cells[column]) ? { item, action } : undefined;
  }

  #interned(cell: string): string {
    let name = this.#names.get(cell);
    if (name === undefined) {
      name = internalised(unescapeName(cell));
      this.#names.set(cell, name);
    }
    return name;
  }

  #tally(code: RowTallyCode, line: number): undefined {
    this.#diagnostics.tally(code, { file: this.#layout.file }, 1, line);
  }
}

/**
 * Refuses a log that was taken for one student's once it shows itself to be of several: a column that may hold their ids
 * changes, or its clock runs both ways.
 */
function oneStudentCheck(head: TableHead, constant: number[]): (cells: string[], event: LoggedEvent) => void {
  const directions = new Set<number>();
  let firstRow: string[] | undefined;
  let latest: number | undefined;
  return (cells, { time }) => {
    firstRow ??= cells;
    const direction = Math.sign((time ?? Number.NaN) - (latest ?? Number.NaN));
    if (direction) directions.add(direction);
    latest = time ?? latest;
    const hasChanged = constant.some((column) => cells[column] && cells[column] !== firstRow?.[column]);
    if (hasChanged || directions.size > 1) throw missingStudentColumn(head, true);
  };
}

/** The engine keeps one copy of each property name, and compares such strings by their address alone. */
const internalised = (name: string): string => Object.keys({ [name]: 0 })[0];

function listOf<T>(lists: Map<LabelledAttempt, T[]>, attempt: LabelledAttempt): T[] {
  const list = lists.get(attempt) ?? [];
  if (list.length === 0) lists.set(attempt, list);
  return list;
}

function append<T>(events: T[], event: T): RowFault | undefined {
  if (events.length >= MAX_EVENTS_PER_ATTEMPT) return TOO_LONG;
  events.push(event);
  return undefined;
}
