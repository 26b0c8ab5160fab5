/**
 * A layout says what each sheet, row and column of a marks file is. The reader proposes one and then applies it, so a
 * layout can be shown, corrected, saved and passed back in. It holds headings and addresses, and no student's data.
 */
import * as z from "zod";
import { InputError } from "../errors.ts";
import type { Message } from "../messages/index.ts";
import { currentVersion, type Migrations, migrate } from "../migrate.ts";

/** The roles of the columns that say who a row is about, and which of their attempts it is. */
export const IDENTITY_ROLES = [
  "id",
  "email",
  "name",
  "firstName",
  "lastName",
  "group",
  "tier",
  "attempt",
  "started",
  "state",
] as const;

const COLUMN_ROLES = [
  ...IDENTITY_ROLES,
  // A question's marks, the option chosen on it, its right option, and its maximum
  "mark",
  "option",
  "key",
  "max",
  // In a table with a row for each answer
  "question",
  "topic",
  "paper",
  // Checked against the marks
  "total",
  "ignore",
] as const;

/** A row that is not listed is a student's. `group` names the class under it. */
const ROW_ROLES = [
  "title",
  "headings",
  "question",
  "part",
  "max",
  "key",
  "topic",
  "paper",
  "text",
  "optional",
  "group",
  "summary",
  "ignore",
] as const;

const MIGRATIONS: Migrations = [];
export const LAYOUT_VERSION = currentVersion(MIGRATIONS);

const text = z.string().max(500);
const name = text.min(1);
/** A column's letters or a row's number, as a spreadsheet shows them. */
const address = z.string().regex(/^([A-Z]{1,3}|[1-9]\d{0,6})$/, "expected a column's letters or a row's number");
const rowNumber = z.int().min(1);
const letters = z.string().regex(/^[A-Z]{1,3}$/, "expected a column's letters");

const columnLayout = z.strictObject({
  at: address,
  /** Checked against the file, where it is given, so that a layout is never applied to another kind of sheet. */
  heading: text.optional(),
  role: z.enum(COLUMN_ROLES),
  /** The question's id, where its heading is not that. It ties an `option`, `key` or `max` column to a `mark` column. */
  question: name.optional(),
  /** These override what the sheet says of the question. */
  max: z.number().min(0).max(1000).optional(),
  /** The lowest mark that is allowed: below 0 for negative marking. */
  min: z.number().min(-1000).max(0).optional(),
  key: name.optional(),
  topic: name.optional(),
  text: name.optional(),
  /** Where cells are not marks: a `share` of the maximum, a `percent` of it, or a game's `points` for a right answer. */
  unit: z.enum(["share", "percent", "points"]).optional(),
});

const tableLayout = z.strictObject({
  /**
   * `wide` has a row for each student and `long` a row for each answer. `transposed` has a column for each student, and
   * is described as if it were wide: its `columns` are at row numbers, and its `rows` at column letters.
   */
  shape: z.enum(["wide", "long", "transposed"]),
  /** Where the table is only part of its sheet. */
  area: z
    .strictObject({
      firstRow: rowNumber.optional(),
      lastRow: rowNumber.optional(),
      firstColumn: letters.optional(),
      lastColumn: letters.optional(),
      /** Leaves out the rows under the headings that have other text in this column. */
      where: z.strictObject({ column: letters, equals: text, below: rowNumber }).optional(),
    })
    .optional(),
  name: name.optional(),
  /** Tables of one paper are stacked, as classes. Different papers are joined by student. */
  paper: name.optional(),
  /** The class and the tier of students who have none in a column. */
  group: name.optional(),
  tier: name.optional(),
  /** What an empty cell means, where the program that wrote the file settles it. */
  blanks: z.enum(["zero", "missing"]).optional(),
  rows: z.array(z.strictObject({ at: address, role: z.enum(ROW_ROLES) })).max(100_000),
  /** A column that is not listed is ignored. */
  columns: z.array(columnLayout).max(5000),
});

const sheetLayout = z.strictObject({
  /** The tab, or the CSV file's name without its extension. Absent where there is only one. */
  name: text.optional(),
  /** `questions` lists maxima, topics and keys. A sheet that is not listed is ignored. */
  role: z.enum(["marks", "questions", "boundaries", "ignore"]),
  tables: z.array(tableLayout).max(100).optional(),
});

export const marksLayoutSchema = z.strictObject({
  version: z.literal(LAYOUT_VERSION),
  /** Of the cells of the files that it was made for. In any others, the rows under the headings are worked out afresh. */
  checksum: text.optional(),
  sheets: z.array(sheetLayout).max(1000),
});

export type MarksLayout = z.infer<typeof marksLayoutSchema>;
export type SheetLayout = z.infer<typeof sheetLayout>;
export type TableLayout = z.infer<typeof tableLayout>;
export type ColumnLayout = z.infer<typeof columnLayout>;
export type ColumnRole = (typeof COLUMN_ROLES)[number];
export type RowRole = (typeof ROW_ROLES)[number];

/**
 * Checks a layout that was saved or edited.
 *
 * @param json The parsed JSON.
 * @throws InputError that names the first wrong field, or says that a later release wrote the layout.
 * @example
 * const layout = parseLayout(JSON.parse(await readFile("layout.json", "utf8")));
 */
export function parseLayout(json: unknown): MarksLayout {
  const { data, error } = marksLayoutSchema.safeParse(migrate(Object(json), MIGRATIONS, "The layout"));
  if (data) return data;
  const [{ path, message }] = error.issues;
  throw new InputError({ code: "layout-invalid", values: { field: z.core.toDotPath(path), fault: message } });
}

/** The file contradicts every reading of it, or two fit equally. `layout` is the nearest, to correct and pass back. */
export class LayoutError extends InputError {
  readonly layout: MarksLayout;

  constructor(reason: Message, layout: MarksLayout) {
    super(reason);
    this.layout = layout;
  }
}
