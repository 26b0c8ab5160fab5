/**
 * One table of the file, with each row's and column's role. It is an ARIA grid: one stop for Tab, arrow keys inside, and
 * Enter or a click to correct what has the focus.
 */

import { range } from "d3-array";
import { html, nothing, type TemplateResult } from "lit";
import { columnLetters } from "../../core/cohort/addresses.ts";
import { clamp } from "../../core/maths.ts";
import { correctCell, correctLine, correctTable, lineName, roleName } from "./corrections.ts";
import type { Screen } from "./screen.ts";
import { columnLine, type Line, rowLine, type ShownTable } from "./tables.ts";

/** A wide table has fewer rows to a page. */
const CELLS_PER_PAGE = 3000;
const FEWEST_ROWS = 10;
const STEPS: Record<string, [rows: number, columns: number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  PageUp: [-10, 0],
  PageDown: [10, 0],
  Home: [0, Number.NEGATIVE_INFINITY],
  End: [0, Number.POSITIVE_INFINITY],
};
const UNREAD = ["ignore", "summary", "outside"];

export const CURRENT_CELL = ".grid [tabindex='0']";

/** The heads are row 0 and column −1. */
export function sheetGrid(screen: Screen, shown: ShownTable): TemplateResult {
  const { words, session, view, go } = screen;
  const { grid, width } = shown;
  const numbers = [0, ...grid.rows.map(({ number }) => number)];
  const here = {
    index: Math.max(0, numbers.indexOf(view.cell?.row ?? 0)),
    column: Math.min(view.cell?.column ?? 0, width - 1),
  };
  const perPage = Math.max(FEWEST_ROWS, Math.floor(CELLS_PER_PAGE / width));
  const first = Math.floor(Math.max(0, here.index - 1) / perPage) * perPage;
  const rows = grid.rows.slice(first, first + perPage);
  const columns = range(width).map((index) => columnLine(shown, index));
  const issues = session.areFilesSaved ? session.saved?.analysis.issues : [];
  const findings = new Map(issues?.map((issue) => [issue.cell, issue]));
  const findingAt = (address: string): string | undefined => {
    const issue = findings.get(address);
    return issue && screen.say(issue);
  };
  const placeOf = (index: number, column: number): Screen["view"]["cell"] => ({
    row: numbers[clamp(index, 0, numbers.length - 1)],
    column: clamp(column, -1, width - 1),
  });
  const correct = (row: number, column: number): void => {
    go({ cell: { row, column } });
    const line = row > 0 ? rowLine(shown, row) : columns[column];
    if (row > 0 && column >= 0)
      correctCell(screen, shown, row, column, findingAt(`${grid.prefix}${columnLetters(column)}${row}`));
    else if (!line || line.role === "outside") correctTable(screen, shown);
    else correctLine(screen, shown, line);
  };
  const clicked = ({ target }: Event): void => {
    const { row, column } = (target as Element).closest<HTMLElement>("[data-row]")?.dataset ?? {};
    if (row) correct(Number(row), Number(column));
  };
  const pressed = (event: KeyboardEvent): void => {
    const step = STEPS[event.key];
    if (step) go({ cell: placeOf(here.index + step[0], here.column + step[1]) }, CURRENT_CELL);
    else if (["Enter", " ", "F2"].includes(event.key)) correct(numbers[here.index], here.column);
    else return;
    event.preventDefault();
  };
  const stop = (row: number, column: number): number =>
    row === numbers[here.index] && column === here.column ? 0 : -1;
  const head = (line: Line, row: number, column: number): TemplateResult => {
    const { max } = (line.list === "columns" && shown.table.columns.find(({ at }) => at === line.at)) || {};
    const role = roleName(words, line) + (max === undefined ? "" : ` /${max}`);
    return html`<th scope=${row ? "row" : "col"} data-row=${row} data-column=${column} tabindex=${stop(row, column)}>
      <span aria-hidden="true">${line.at}</span><span class="unseen">${lineName(words, line)}</span> <span class="tag ${toneOf(line)}">${role}</span></th>`;
  };
  const body = rows.map(({ number, cells }) => {
    const line = rowLine(shown, number);
    const row = columns.map((across, column) => {
      const address = `${grid.prefix}${across.at}${number}`;
      const corrected = session.options.cells?.[address];
      const state = findings.has(address) ? "doubtful" : corrected === undefined ? undefined : "corrected";
      const isUnread = shown.sheet.role === "marks" && (UNREAD.includes(line.role) || UNREAD.includes(across.role));
      return html`<td class=${state ?? (isUnread ? "unread" : nothing)} data-row=${number} data-column=${column} tabindex=${stop(number, column)}>${corrected ?? cells[column]}${state && html`<span class="unseen"> (${words[`exam.cell.${state}`]})</span>`}</td>`;
    });
    return html`<tr>${head(line, number, -1)}${row}</tr>`;
  });
  const turn = (label: string, index: number): TemplateResult =>
    html`<button class="button" @click=${() => go({ cell: placeOf(index, here.column) })}>${label}</button>`;
  return html`<div class="grid">
      <table role="grid" aria-label=${grid.name} aria-describedby="grid-help" @click=${clicked} @keydown=${pressed}>
        <thead><tr><th scope="col" data-row="0" data-column="-1" tabindex=${stop(0, -1)}>${words["exam.table.corner"]}</th>${columns.map((line, index) => head(line, 0, index))}</tr></thead>
        <tbody>${body}</tbody>
      </table>
    </div>
    ${
      rows.length < grid.rows.length
        ? html`<div class="actions">${turn(words["exam.previous"], first + 1 - perPage)}${turn(words["exam.next"], first + 1 + perPage)}
          <span class="soft" role="status">${words["exam.grid.rows"]({ from: rows[0].number, to: rows[rows.length - 1].number, last: numbers[numbers.length - 1] })}</span></div>`
        : undefined
    }`;
}

function toneOf({ list, role }: Line): string {
  if (UNREAD.includes(role)) return "faint";
  return role === "student" || (list === "columns" && (role === "mark" || role === "option")) ? "good" : "";
}
