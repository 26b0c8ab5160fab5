/** What every layout is reduced to before any cell is checked: questions, and rows of text with their addresses. */

import type { ColumnLayout, ColumnRole, TableLayout } from "../../../core/cohort/layout.ts";
import type { Question } from "../../../core/cohort/sheet.ts";
import type { Message } from "../../../core/messages/index.ts";
import { isMissing } from "../../table/numbers.ts";
import { LONGEST_ID } from "../headings.ts";

/** How many students are looked at to tell how two tables are related. */
export const COMPARED_ROWS = 200;

export type BlankRule = "zero" | "missing";

export interface RawQuestion extends Omit<Question, "max" | "maxInferred"> {
  max?: number;
  /** The cell that states the maximum. */
  maxCell?: string;
  optional?: boolean;
  /** Whether its cells hold options, still to be marked. */
  needsKey?: boolean;
}

/** A column of a layout, with its index in the table. */
export type PlacedColumn = ColumnLayout & { column: number };

export interface RowIdentity {
  id?: string;
  name?: string;
  group?: string;
  tier?: string;
  attempt?: string;
  started?: string;
  state?: string;
}

export interface RawRow extends RowIdentity {
  /** The text for each question. */
  cells: string[];
  /** The option chosen on each question, and the key that this row gives for it, where the table has any. */
  options?: string[];
  keys?: string[];
  /** The text in each column of totals. */
  totals: string[];
  /** Of a question's cell, or past the last question, a total's. With no index, of the cell that names the student. */
  address(index?: number): string;
  /** Whether the row has more cells than the header, so that none of its marks can be trusted. */
  hasSlipped?: boolean;
}

export interface TableContents {
  questions: RawQuestion[];
  rows: RawRow[];
  /** Whether a student may have a row for each attempt. */
  hasAttempts: boolean;
  /** The columns that were read, to say so. */
  source: { students: string[]; questions: string[]; totals: string[] };
  notes: Message[];
}

export interface RawTable extends TableContents {
  name: string;
  place: string;
  title?: string;
  /** What a blank means, where the platform that wrote the file settles it. */
  blanks?: BlankRule;
  layout: TableLayout;
}

/** A note on one of several sheets, with the sheet's name before any that it already has. */
export function onSheet(name: string, note: Message): Message {
  const inner = "sheet" in note.values ? note.values.sheet : undefined;
  return { ...note, values: { ...note.values, sheet: inner ? `${name}: ${inner}` : name } } as Message;
}

/** Reads who a row is about. A student's id is the first that they have of an id, an email address and a name. */
export function identityReader(placed: readonly PlacedColumn[]): (cells: string[], classAbove?: string) => RowIdentity {
  const reader = (...wanted: ColumnRole[]): ((cells: string[]) => string | undefined) => {
    const columns = wanted.flatMap((role) => placed.filter((each) => each.role === role).map(({ column }) => column));
    return (cells) =>
      cells[columns.find((column) => isGiven(cells[column])) ?? -1]?.replace(/\s+/g, " ").slice(0, LONGEST_ID);
  };
  const id = reader("id", "email");
  const name = reader("name");
  const group = reader("group");
  const [first, last, tier, attempt, started, state] = (
    ["firstName", "lastName", "tier", "attempt", "started", "state"] as const
  ).map((role) => reader(role));
  return (cells, classAbove) => {
    const parts = [first(cells), last(cells)].filter(Boolean);
    // A "Name" column beside a "Surname" one holds first names.
    const whole = name(cells) ?? "";
    const missing = parts.filter((part) => !whole.includes(part as string));
    return {
      id: id(cells),
      name: (parts.length === 2 ? parts : [whole, ...missing]).join(" ").trim() || undefined,
      group: group(cells) ?? classAbove,
      tier: tierName(tier(cells)),
      attempt: attempt(cells),
      started: started(cells),
      state: state(cells),
    };
  };
}

/** Na, Nan and Null are also people's names. */
const isGiven = (text = ""): boolean => !isMissing(text) || /^[A-Z][a-z]+$/.test(text);

/** The tier that a tab's name or a title gives. */
export const tierIn = (text: string): string | undefined =>
  tierName(/(?<![a-z])(foundation|higher|core|extended)(?![a-z])/i.exec(text)?.[1]);

/** One spelling for `H`, `higher` and `Higher tier`. */
export function tierName(text: string | undefined): string | undefined {
  const name = text?.toLowerCase().replace(/ tier$/, "");
  if (name === "h" || name === "f") return name === "h" ? "Higher" : "Foundation";
  return name?.replace(/^./, (letter) => letter.toUpperCase());
}
