import {
  type CSSResultGroup,
  css,
  html,
  type PropertyDeclarations,
  type PropertyValues,
  type TemplateResult,
} from "lit";
import type { CohortAttempt } from "../../sdk/client/index.ts";
import { defineElement } from "../base/element.ts";
import { ITEM_ORDERS, itemRows, itemsTable } from "./items-table.ts";
import { LiveElement } from "./live-element.ts";
import { figure, type Scene } from "./parts.ts";
import { activityOf, isOver, sharedItems } from "./standing.ts";
import { MOST_CELLS, STUDENT_ORDERS, type StudentRow, sortStudents, studentsTable } from "./students-table.ts";
import { LIVE_WORDING } from "./wording.ts";

/** A year group, or a bank's items, come this many rows at a time. */
const PAGE_ROWS = 200;

/** Rows are grids, since a table's own cannot skip their layout while they are far off screen. That halves a large class's redraw. */
const styles = css`
  label { color: var(--soft); font-size: 0.92em; }
  input, select { max-width: 11rem; padding: 0.35rem 0.5rem; border: 1px solid var(--soft); border-radius: calc(0.7 * var(--radius)); color: var(--ink); }
  [aria-pressed="true"], [aria-pressed="true"]:hover { border-color: var(--accent); color: var(--card); background: var(--accent); }
  tbody tr:nth-child(n + 41) { content-visibility: auto; contain-intrinsic-size: auto 4.5rem; }
  @container (width > 44rem) {
    table, thead, tbody { display: block; }
    tr { display: grid; grid-template-columns: 28% minmax(0, 1fr) 7rem; }
    .with-ability tr { grid-template-columns: 28% minmax(0, 1fr) 7rem 23%; }
    .items tr { grid-template-columns: 28% 8rem minmax(0, 1fr); }
  }
  .figures { grid-template-columns: repeat(auto-fit, minmax(4.5rem, 1fr)); }
  .figures > div { display: grid; align-content: space-between; padding-inline: min(0.9rem, 2.5cqi); }
  .flagged { background: color-mix(in srgb, var(--warm) 5%, var(--card)); box-shadow: inset 3px 0 var(--warm); }
  .flag { font-size: 0.88em; }
  .flag b { display: block; color: var(--warm); }
  .doing { display: flex; flex-wrap: wrap; align-items: baseline; gap: 0 0.7rem; margin-bottom: 0.25rem; }
  .finished { color: var(--good); font-weight: 600; }
  .quiet, .waiting { color: var(--soft); }
  summary { cursor: pointer; }
`;

/**
 * The live class: who needs a look and why, each student's progress, marks and ability, and how each question is going.
 * Choosing a student or a question opens it in place, unless the host cancels the event.
 *
 * @fires workings-student-open, workings-item-open, workings-class-change, workings-connection
 * @example
 * <workings-class api="https://workings.example.org" token="…" cohort="…" names='{"0042":"Sam Lee"}'></workings-class>
 */
export class WorkingsClass extends LiveElement<typeof LIVE_WORDING> {
  static override styles: CSSResultGroup = [LiveElement.styles, styles];
  static override properties: PropertyDeclarations = { search: { state: true }, pages: { state: true } };

  protected readonly english = LIVE_WORDING;
  declare private search?: string;
  declare private pages?: number;

  protected override willUpdate(changed: PropertyValues): void {
    super.willUpdate(changed);
    if (changed.has("cohort")) Object.assign(this, { search: "", pages: 1 });
  }

  protected get subject(): undefined {
    return undefined;
  }

  protected heading({ words }: Scene): string {
    return words["class.heading"];
  }

  protected renderView(scene: Scene, attempts: CohortAttempt[]): TemplateResult {
    const { words } = scene;
    if (attempts.length === 0) return html`<p class="soft">${words["class.empty"]}</p>`;
    const rows = attempts.map((attempt) => ({
      attempt,
      name: scene.nameOf(attempt),
      activity: activityOf(attempt, scene.ageSeconds),
    }));
    return html`${figures(scene, rows)}${this.view.tab === "items" ? this.#renderItems(scene, rows) : this.#renderStudents(scene, rows)}`;
  }

  #renderStudents(scene: Scene, all: StudentRow[]): TemplateResult {
    const { words } = scene;
    const attempts = all.map(({ attempt }) => attempt);
    const hasAbility = attempts.some(({ estimate }) => estimate?.ability);
    const orders = keysOf(STUDENT_ORDERS).filter((order) => hasAbility || order !== "ability");
    const order = orders.find((one) => one === this.view.studentOrder) ?? orders[0];
    const sought = plain(this.search ?? "").trim();
    const rows = sortStudents(
      sought ? all.filter(({ name }) => plain(name).includes(sought)) : all,
      STUDENT_ORDERS[order],
    );
    const shared = sharedItems(attempts);
    const onSearch = (event: Event): void => {
      this.search = (event.target as HTMLInputElement).value;
    };
    const controls = html`<label>${words["class.find"]} <input type="search" .value=${this.search ?? ""} @input=${onSearch}></label>
      ${this.#orderChooser(scene, "studentOrder", orders, order)}`;
    const table = (shown: StudentRow[]): TemplateResult =>
      shown.length === 0
        ? html`<p class="soft" role="status">${words["class.nobodyFound"]}</p>`
        : studentsTable(scene, shown, hasAbility, shared && shared.length <= MOST_CELLS ? shared : undefined);
    return this.#renderList(scene, controls, rows, table, footnotes(scene, attempts, hasAbility));
  }

  #renderItems(scene: Scene, students: StudentRow[]): TemplateResult {
    const orders = keysOf(ITEM_ORDERS);
    const order = orders.find((one) => one === this.view.itemOrder) ?? orders[0];
    const rows = itemRows(scene, students, ITEM_ORDERS[order]);
    return this.#renderList(scene, this.#orderChooser(scene, "itemOrder", orders, order), rows, (shown) =>
      itemsTable(scene, shown),
    );
  }

  #renderList<Row>(
    { words }: Scene,
    controls: TemplateResult,
    rows: Row[],
    table: (shown: Row[]) => TemplateResult,
    footer?: TemplateResult,
  ): TemplateResult {
    const { pages = 1, view } = this;
    const count = Math.min(PAGE_ROWS, rows.length - pages * PAGE_ROWS);
    const tab = (name: "students" | "items"): TemplateResult =>
      html`<button class="button" aria-pressed=${name === (view.tab ?? "students")} @click=${() => this.go({ tab: name })}>${words[`class.${name}`]}</button>`;
    return html`<div class="actions spread">
        <div class="actions" role="group" aria-label=${words["class.views"]}>${tab("students")}${tab("items")}</div>
        <div class="actions">${controls}</div></div>
      ${table(rows.slice(0, pages * PAGE_ROWS))}
      ${count > 0 ? html`<p><button class="button" @click=${() => (this.pages = pages + 1)}>${words["class.more"]({ count })}</button></p>` : undefined}
      ${footer}`;
  }

  #orderChooser({ words }: Scene, field: "studentOrder" | "itemOrder", orders: Order[], chosen: Order): TemplateResult {
    return html`<label>${words["class.orderBy"]}
      <select @change=${(event: Event) => this.go({ [field]: (event.target as HTMLSelectElement).value })}>
        ${orders.map((order) => html`<option value=${order} .selected=${order === chosen}>${words[`class.order.${order}`]}</option>`)}
      </select></label>`;
  }
}

type Order = keyof typeof STUDENT_ORDERS | keyof typeof ITEM_ORDERS;

const keysOf = <T extends object>(table: T): (keyof T)[] => Object.keys(table) as (keyof T)[];

/** Without case or accents, so that "zoe" finds Zoë. */
const plain = (text: string): string => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

function figures({ words }: Scene, rows: StudentRow[]): TemplateResult {
  const count = (test: (row: StudentRow) => boolean): number => rows.filter(test).length;
  const flagged = count(({ attempt }) => attempt.flags.length > 0);
  const over = count(({ activity }) => isOver(activity));
  const waiting = count(({ activity }) => activity === "waiting");
  const number = (value: number): string => words["live.number"]({ value });
  return html`<dl class="figures">
    ${figure(words["class.needALook"], number(flagged), undefined, flagged > 0 ? "warm" : "")}
    ${figure(words["class.working"], number(rows.length - over - waiting))}
    ${figure(words["class.finished"], number(over))}
    ${waiting > 0 ? figure(words["class.waiting"], number(waiting)) : undefined}</dl>`;
}

/** What ability means, then what the model could not use and for how many students. */
function footnotes({ words, say }: Scene, attempts: CohortAttempt[], hasAbility: boolean): TemplateResult {
  const notes = attempts.flatMap(({ estimate, unscored }) =>
    unscored ? words["class.unscored"] : (estimate?.messages ?? []).map(say),
  );
  const counts = [...Map.groupBy(notes, (note) => note)].map(([note, { length }]) =>
    words["class.note"]({ note, count: length }),
  );
  const hasModel = attempts.some(({ estimate, unscored }) => estimate || unscored);
  return html`<p class="small">${hasAbility ? words["ability.explained"] : hasModel ? "" : words["class.noAbility"]}</p>
    ${counts.length > 0 ? html`<details class="small"><summary>${words["class.notes"]}</summary>${counts.map((text) => html`<p>${text}</p>`)}</details>` : undefined}`;
}

defineElement("workings-class", WorkingsClass);
