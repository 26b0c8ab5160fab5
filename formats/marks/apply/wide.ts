import { InputError } from "../../../core/errors.ts";
import type { Message } from "../../../core/messages/index.ts";
import { commonest, isMark, parseCell } from "../cell-values.ts";
import { filled, type Grid, type GridRow } from "../grid.ts";
import { type Header, sampleOf } from "../header.ts";
import { looksLikeQuestion } from "../headings.ts";
import { columnHint, isClassName, namesStudents, rowHint } from "../hints.ts";
import { keyRowFinder } from "../versions.ts";
import { isNoAnswer } from "./options.ts";
import { questionColumns, questionsOfColumns, unmerge } from "./questions.ts";
import { identityReader, type PlacedColumn, type RawQuestion, type RawRow, type TableContents } from "./raw-table.ts";

export function readWide(grid: Grid, header: Header, columns: readonly PlacedColumn[]): TableContents {
  const notes: Message[] = [];
  const sources = questionColumns(columns);
  const questions = questionsOfColumns(grid, header, sources, notes);
  const wrong = wordForWrong(
    header,
    sources.flatMap(({ main, option }) => (option ? [] : main)),
  );
  const converters = sources.map(({ main, option }, index) =>
    main.key && !option ? byWord(main.key, wrong, questions[index]) : inMarks(main.unit, questions[index], grid.place),
  );
  const totals = columns.filter(({ role }) => role === "total");
  const identify = identityReader(columns);
  const naming = columns.find(({ role }) => namesStudents(role))?.column ?? 0;
  const positions = [...sources.map(({ main }) => main), ...totals].map(({ column }) => column);
  const overflowing = header.body.filter(({ cells }) => overflows(cells, header));
  const slipped = new Set(overflowing.length < header.body.length / 2 ? overflowing : []);
  const textsOf = (source: "option" | "key"): ((row: GridRow) => string[] | undefined) =>
    sources.some((each) => each[source])
      ? ({ cells }) => sources.map((each) => cells[each[source]?.column ?? -1] ?? "")
      : () => undefined;
  const optionsIn = textsOf("option");
  const keyRowOf = keyRowFinder(grid, header);
  // Each version has its own key, so the first row of keys is not the question's.
  if (keyRowOf)
    for (const [index, { main }] of sources.entries()) questions[index].key = main.key && questions[index].key;
  const keysIn = keyRowOf ? (row: GridRow) => optionsIn(keyRowOf(row) ?? { ...row, cells: [] }) : textsOf("key");
  const rawRow = (row: GridRow, group?: string): RawRow => ({
    ...identify(row.cells, group),
    cells: sources.map(({ main, overrides }, index) =>
      converters[index](row.cells[(overrides.findLast(({ column }) => row.cells[column]) ?? main).column] ?? ""),
    ),
    options: optionsIn(row),
    keys: keysIn(row),
    totals: totals.map(({ column }) => row.cells[column] ?? ""),
    address: addresser(grid, row.number, positions, naming),
    hasSlipped: slipped.has(row),
  });
  const rows: RawRow[] = [];
  let group = header.described.group && isClassName(header.title) ? header.title : undefined;
  for (const row of grid.rows) {
    const role = header.roles.get(row);
    if (role === "group")
      group = filled(row)
        .join(" ")
        .replace(/^\w+: /, "");
    else if (!role) rows.push(rawRow(row, group));
  }
  for (const [index, merged] of unmerge(rows.map((row) => row.group)).entries()) rows[index].group = merged;
  const units = new Set(sources.map(({ main }) => main.unit));
  if (units.has("points")) notes.push({ code: "points-as-right", values: {} });
  if (units.has("share") || units.has("percent")) notes.push({ code: "shares-as-marks", values: {} });
  return {
    questions,
    rows,
    hasAttempts: columns.some(({ role }) => role === "attempt" || role === "started"),
    source: {
      questions: runsOf(sources.map(({ main }) => main)),
      totals: totals.map(({ at }) => at),
      students: columns.filter(({ role }) => namesStudents(role)).map(({ at }) => at),
    },
    notes: [...leftOut(grid, header, columns), ...notes],
  };
}

/** The commonest word after the one for right. Any other, such as one for absent, is no mark. */
function wordForWrong({ body }: Header, columns: readonly PlacedColumn[]): string | undefined {
  const others = columns.flatMap(({ column, key }) =>
    key
      ? sampleOf(body)
          .map(({ cells }) => cells[column]?.toLowerCase())
          .filter((word) => word && word !== key.toLowerCase() && !(Number(parseCell(word)) > 0))
      : [],
  );
  return commonest(others);
}

/** Rewrites the word for right as full marks, and the one for wrong as 0. */
function byWord(right: string, wrong: string | undefined, question: RawQuestion): (text: string) => string {
  question.max ??= 1;
  return (text) => {
    if (text.toLowerCase() === right.toLowerCase()) return String(question.max);
    return text.toLowerCase() === wrong && (text === "-" || !isNoAnswer(text)) ? "0" : text;
  };
}

/** Rewrites a cell as a mark, where it is in another unit. */
function inMarks(unit: PlacedColumn["unit"], question: RawQuestion, place: string): (text: string) => string {
  if (!unit) return (text) => text;
  if (unit === "points") question.max ??= 1;
  const { max } = question;
  if (max === undefined)
    throw new InputError({ code: "maximum-unstated", values: { place, question: question.id, unit } });
  return (text) => {
    const value = parseCell(text.replace(/ ?%$/, ""));
    if (!isMark(value)) return text;
    const share = unit === "points" ? Number(value > 0) : unit === "percent" ? value / 100 : value;
    return String(Math.round(share * max * 100) / 100);
  };
}

function leftOut(
  grid: Grid,
  { headings, roles, main, body, described }: Header,
  columns: readonly PlacedColumn[],
): Message[] {
  const sample = sampleOf(body);
  const mayBeMarks = ({ role, column }: PlacedColumn): boolean =>
    role === "ignore" &&
    (!columnHint(headings[column]) || /^(number|index|(part|section) .)$/i.test(headings[column])) &&
    sample.some(
      ({ cells }) => cells[column] && (isMark(parseCell(cells[column])) || looksLikeQuestion(headings[column])),
    );
  const named = columns
    .filter(mayBeMarks)
    .map(({ at, column }) => ({ column: at, heading: (headings[column] ?? "").slice(0, 40) }));
  const rows = [...roles]
    .filter(([{ number }, role]) => number > main.number && ["summary", "ignore", "group"].includes(role))
    .map(([{ number }]) => grid.rowName(number));
  const notes: Message[] = [];
  if (named.length > 0) notes.push({ code: "columns-left-out", values: { columns: named } });
  // A student with full marks looks much like the maxima, so a row that no known label vouches for is pointed out.
  const maxima = described.max;
  if (maxima && maxima.number > main.number && !maxima.cells.some((cell) => rowHint(cell) === "max")) {
    notes.push({ code: "maxima-row", values: { row: grid.rowName(maxima.number) } });
  }
  const { key } = described;
  if (key && key.number > main.number && !key.cells.some((cell) => rowHint(cell) === "key"))
    notes.push({ code: "key-row", values: { row: grid.rowName(key.number) } });
  if (rows.length > 0) notes.push({ code: "rows-left-out", values: { rows } });
  return notes;
}

/** `D to W`, or each column where they do not stand together. */
function runsOf(columns: PlacedColumn[]): string[] {
  const starts = [...columns.keys()].filter((index) => columns[index].column !== columns[index - 1]?.column + 1);
  return starts.flatMap((start, run) => {
    const names = columns.slice(start, starts[run + 1]).map(({ at }) => at);
    return names.length > 2 ? `${names[0]} to ${names.at(-1)}` : names;
  });
}

/** Apart from its row, so that it does not keep the row's text alive. */
function addresser({ address }: Grid, row: number, positions: number[], naming: number): RawRow["address"] {
  return (index) => address(row, index === undefined ? naming : positions[index]);
}

/** An unquoted comma, in a name or in `0,5`, pushes the rest of a row to the right. */
function overflows(cells: string[], { headings }: Header): boolean {
  return cells.length > headings.length && cells.slice(headings.length).some((cell) => /^\d/.test(cell));
}
