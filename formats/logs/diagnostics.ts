import { InputError } from "../../core/errors.ts";
import type { Tally } from "../../core/messages/files.ts";
import { type Message, wordMessage } from "../../core/messages/index.ts";
import { libraryOptions } from "../../core/messages/options.ts";
import { fileAndLine, quoted } from "../table/rows.ts";

/** A row that could not be read. It quotes no cell, so it can outlive a student's erasure. */
export interface RejectedRow {
  file: string;
  line: number;
  reason: string;
}

type TalliedMessage = Extract<Message, { values: Tally }>;
export type TalliedCode = TalliedMessage["code"];
export type TalliedValues<Code extends TalliedCode> = Omit<
  Extract<TalliedMessage, { code: Code }>["values"],
  keyof Tally
>;

/** What was read, joined and left out. A bad row is an error, unless they are being collected. */
export class ReadDiagnostics {
  readonly rejected: RejectedRow[] = [];
  readonly studentsWithRejections: Set<string> = new Set();
  /** By code and values, without the tally. */
  readonly #messages = new Map<string, Message>();
  readonly #collectsBadRows: boolean;

  constructor(collectsBadRows = false) {
    this.#collectsBadRows = collectsBadRows;
  }

  /** In the order that they first arose. One with `students` may quote their cells. */
  get messages(): Message[] {
    return [...this.#messages.values()];
  }

  /** The messages in English, with advice for a caller of the library. */
  get notes(): string[] {
    return this.messages.map((message) => wordMessage(message, libraryOptions));
  }

  /** Keeps each message once. One with a `count` is added to the count so far, so shards' messages can be merged. */
  note(...messages: readonly Message[]): void {
    for (const message of messages) {
      const { count, line, ...values } = message.values as Partial<Tally>;
      if (count !== undefined && !message.students)
        this.tally(message.code as TalliedCode, values as never, count, line);
      else this.#messages.set(JSON.stringify(message), message);
    }
  }

  /** Counts rows, events or attempts under a message whose values are a `Tally` and these. */
  tally<Code extends TalliedCode>(code: Code, values: TalliedValues<Code>, count = 1, line?: number): void {
    if (count === 0) return;
    const key = code + JSON.stringify(values);
    let total = this.#messages.get(key)?.values as Tally | undefined;
    if (!total) {
      total = { ...values, count: 0 };
      this.#messages.set(key, { code, values: total } as unknown as Message);
    }
    total.count += count;
    if (line !== undefined) total.line = Math.min(line, total.line ?? line);
  }

  reject(file: string, line: number, fault: RowFault, student = ""): void {
    if (!this.#collectsBadRows) throw rowError(fileAndLine(file, line), fault);
    const reason = typeof fault === "string" ? fault : `the cell in column ${quoted(fault.column)} ${fault.problem}`;
    this.rejected.push({ file, line, reason });
    this.studentsWithRejections.add(student);
  }
}

/** Why a cell's text is not a value of its column. */
export interface ParseFailure {
  /** Follows the text in a sentence: "is not a number". */
  problem: string;
  mayBeMissingCode?: boolean;
}

/** What is wrong with a row, or with one of its cells. */
export type RowFault = string | (ParseFailure & { column: string; text: string });

function rowError(place: string, fault: RowFault): InputError {
  if (typeof fault === "string") return new InputError({ code: "row-unreadable", values: { place, fault } });
  const values = { ...fault, place, column: quoted(fault.column), text: quoted(fault.text) };
  return new InputError({ code: "unreadable-cell", values });
}
