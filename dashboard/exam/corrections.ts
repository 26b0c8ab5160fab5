/** The forms that correct a cell, a row, a column or a whole table. */
import { html } from "lit";
import { columnLetters } from "../../core/cohort/addresses.ts";
import type { ColumnLayout, ColumnRole, RowRole, TableLayout } from "../../core/cohort/layout.ts";
import { type Choices, numberField, numberOf, selectField, textField } from "../base/controls.ts";
import type { Fields, Screen, Words } from "./screen.ts";
import { columnLine, type Line, linesOf, rowLine, type ShownTable, withoutHeadings } from "./tables.ts";

const LETTERS = "[A-Za-z]{1,3}";

/** The entries of the wording table that start with `prefix`, by the rest of their keys. */
export const choicesUnder = (words: Words, prefix: string): Choices =>
  Object.entries(words).flatMap(([key, text]) =>
    key.startsWith(prefix) ? [[key.slice(prefix.length), `${text}`] as const] : [],
  );

export function roleName(words: Words, { list, role }: Line): string {
  if (role === "outside") return words["exam.outside"];
  return list === "rows" ? words[`exam.row.${role as RowRole}`] : words[`exam.column.${role as ColumnRole}`];
}

export const lineName = (words: Words, { at }: Line): string =>
  words[/\d/.test(at) ? "exam.rowAt" : "exam.columnAt"]({ at });

export function correctCell(
  { words, session, ask }: Screen,
  shown: ShownTable,
  row: number,
  column: number,
  finding?: string,
): void {
  const at = `${columnLetters(column)}${row}`;
  const address = shown.grid.prefix + at;
  const inFile = shown.grid.rows.find(({ number }) => number === row)?.cells[column] ?? "";
  const { [address]: corrected, ...others } = session.options.cells ?? {};
  ask({
    title: words["exam.cell.title"]({ at: address }),
    body: () => html`${finding && html`<p>${finding}</p>`}
      ${textField(words["exam.cell.text"], "text", corrected ?? inFile)}
      <p class="soft">${words["exam.cell.inFile"]({ text: inFile })}</p>`,
    answer(fields) {
      const text = fields("text") ?? "";
      const isInHead = [rowLine(shown, row), columnLine(shown, column)].some(
        ({ list, role }) => list === "rows" && role !== "student",
      );
      session.change({
        cells: text === inFile ? others : { ...others, [address]: text },
        ...(isInHead && session.options.layout && { layout: shown.withTable(withoutHeadings(shown.table)) }),
      });
    },
  });
}

export function correctLine({ words, session, ask }: Screen, shown: ShownTable, line: Line, finding?: string): void {
  const { table } = shown;
  const lines = linesOf(shown, line.list);
  const onwards = lines.slice(lines.findIndex(({ at }) => at === line.at));
  const own = table.columns.find(({ at }) => at === line.at);
  const roles = choicesUnder(words, line.list === "rows" ? "exam.row." : "exam.column.");
  ask({
    title: lineName(words, line),
    body: () => html`${finding && html`<p>${finding}</p>`}
      <div class="fields">
        ${selectField(words["exam.line.role"], "role", roles, line.role)}
        ${selectField(
          words["exam.line.upTo"],
          "last",
          onwards.map((each, index) => [`${index}`, index ? lineName(words, each) : words["exam.line.alone"]]),
        )}
      </div>
      ${line.list === "columns" && table.shape !== "long" ? questionFields(words, own) : undefined}`,
    answer(fields) {
      const chosen = onwards.slice(0, Number(fields("last")) + 1).map(({ at }) => at);
      const changed = line.list === "rows" ? withRows(table, chosen, fields) : withColumns(table, chosen, fields);
      session.change({ layout: shown.withTable(changed) });
    },
  });
}

function questionFields(words: Words, own?: ColumnLayout): unknown {
  return html`<p class="soft">${words["exam.question.lead"]}</p>
    <div class="fields">
      ${numberField(words["exam.question.max"], "max", own?.max)}
      ${textField(words["exam.question.topic"], "topic", own?.topic)}
      ${textField(words["exam.question.id"], "question", own?.question)}
      ${textField(words["exam.question.key"], "key", own?.key)}
      ${numberField(words["exam.question.min"], "min", own?.min, { min: -1000, max: 0 })}
      ${selectField(words["exam.question.unit"], "unit", choicesUnder(words, "exam.unit."), own?.unit ?? "marks")}
    </div>`;
}

function withRows(table: TableLayout, chosen: string[], fields: Fields): TableLayout {
  const role = fields("role") as RowRole | "student";
  const [changed, kept] = [true, false].map((isChosen) =>
    table.rows.filter(({ at }) => chosen.includes(at) === isChosen),
  );
  const isInHead = [role, ...changed.map((row) => row.role)].some((each) =>
    ["headings", "question", "part"].includes(each),
  );
  const rows = [...kept, ...(role === "student" ? [] : chosen.map((at) => ({ at, role })))];
  return { ...(isInHead ? withoutHeadings(table) : table), rows };
}

/** The columns after the first take its role, and whichever of its other fields were changed. A name is its own. */
function withColumns(table: TableLayout, chosen: string[], fields: Fields): TableLayout {
  const before = (at: string): ColumnLayout | undefined => table.columns.find((column) => column.at === at);
  const unit = fields("unit") === "marks" ? undefined : fields("unit");
  const given = {
    max: numberOf(fields("max")),
    min: numberOf(fields("min")),
    topic: fields("topic"),
    key: fields("key"),
    unit,
  };
  const changes = Object.entries(given).filter(
    ([key, value]) => value !== before(chosen[0])?.[key as keyof typeof given],
  );
  const changed = chosen.map((at, index) => ({
    ...before(at),
    ...(table.shape !== "long" && {
      ...Object.fromEntries(changes),
      ...(index === 0 && { question: fields("question") }),
    }),
    at,
    role: fields("role") as ColumnRole,
  }));
  return { ...table, columns: [...table.columns.filter(({ at }) => !chosen.includes(at)), ...changed] };
}

export function correctTable({ words, session, ask }: Screen, shown: ShownTable): void {
  const { table } = shown;
  const rowRange = { min: 1, max: 1e7, step: "1" };
  ask({
    title: words["exam.table.title"]({ name: table.name ?? shown.grid.name }),
    body: () => html`<p class="soft">${words["exam.table.lead"]}</p>
      <div class="fields">
        ${textField(words["exam.table.paper"], "paper", table.paper)}
        ${textField(words["exam.table.group"], "group", table.group)}
        ${textField(words["exam.table.tier"], "tier", table.tier)}
        ${selectField(words["exam.table.shape"], "shape", choicesUnder(words, "exam.shape."), table.shape)}
        ${numberField(words["exam.table.firstRow"], "firstRow", table.area?.firstRow, rowRange)}
        ${numberField(words["exam.table.lastRow"], "lastRow", table.area?.lastRow, rowRange)}
        ${textField(words["exam.table.firstColumn"], "firstColumn", table.area?.firstColumn, LETTERS)}
        ${textField(words["exam.table.lastColumn"], "lastColumn", table.area?.lastColumn, LETTERS)}
      </div>`,
    answer(fields) {
      const area = {
        where: table.area?.where,
        firstRow: numberOf(fields("firstRow")),
        lastRow: numberOf(fields("lastRow")),
        firstColumn: fields("firstColumn")?.toUpperCase(),
        lastColumn: fields("lastColumn")?.toUpperCase(),
      };
      const shape = fields("shape") as TableLayout["shape"];
      const changed = { ...table, shape, area, paper: fields("paper"), group: fields("group"), tier: fields("tier") };
      const isTurned = (shape === "transposed") !== (table.shape === "transposed");
      const moved = { ...shown, sheet: { ...shown.sheet, role: "marks" as const }, table: changed };
      session.change({ layout: shown.withTable(isTurned ? startedAfresh(moved) : withinArea(moved)) });
    },
  });
}

/** No role means the same once rows and columns have changed places. */
function startedAfresh(shown: ShownTable): TableLayout {
  return {
    ...shown.table,
    rows: linesOf(shown, "rows")
      .slice(0, 1)
      .map(({ at }) => ({ at, role: "headings" })),
    columns: linesOf(shown, "columns").map(({ at }, index) => ({ at, role: index > 0 ? "mark" : "id" })),
  };
}

function withinArea(shown: ShownTable): TableLayout {
  const inside = new Set(linesOf(shown, "columns").map(({ at }) => at));
  return { ...shown.table, columns: shown.table.columns.filter(({ at }) => inside.has(at)) };
}
