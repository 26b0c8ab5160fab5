/** The class, a row for each item that anyone has reached. */
import { html, type TemplateResult } from "lit";
import { repeat } from "lit/directives/repeat.js";
import { ownValue } from "../../core/own-value.ts";
import { bar, itemButton, OUTCOMES, type Scene } from "./parts.ts";
import { inOrder, itemsReached, maxOf, type Outcome, outcomeOf } from "./standing.ts";
import type { StudentRow } from "./students-table.ts";

export interface ItemRow {
  item: string;
  title: string;
  reached: number;
  tally: Map<Outcome, number>;
  marked: number;
  /** The sum of the marks as shares of the maximum. Where that is unknown, any mark above 0 counts as 1. */
  earned: number;
}

/** Laplace's rule of succession, so that one wrong answer does not make a bank's item the hardest. */
const facilityOf = ({ earned, marked }: ItemRow): number => (marked === 0 ? 1 : (earned + 1) / (marked + 2));

export const ITEM_ORDERS = { hardest: facilityOf, title: () => 0 };

export function itemRows(scene: Scene, students: StudentRow[], rank: (row: ItemRow) => number): ItemRow[] {
  const rows = new Map<string, ItemRow>();
  for (const { attempt, activity } of students) {
    for (const item of itemsReached(attempt)) {
      const row = rows.get(item) ?? {
        item,
        title: scene.titleOf(item),
        reached: 0,
        tally: new Map(),
        marked: 0,
        earned: 0,
      };
      const outcome = outcomeOf(attempt, item, activity);
      const mark = ownValue(attempt.marks, item);
      row.reached++;
      row.tally.set(outcome, (row.tally.get(outcome) ?? 0) + 1);
      if (mark !== undefined) row.marked++;
      if (mark) row.earned += Math.min(1, mark / (maxOf(attempt, item) ?? mark));
      rows.set(item, row);
    }
  }
  return [...rows.values()].sort((a, b) => rank(a) - rank(b) || inOrder(a.title, b.title));
}

export function itemsTable(scene: Scene, rows: ItemRow[]): TemplateResult {
  const { words } = scene;
  const drawRow = ({ item, reached, tally }: ItemRow): TemplateResult => {
    const parts = OUTCOMES.map((outcome): [Outcome, number] => [outcome, tally.get(outcome) ?? 0]).filter(
      ([, count]) => count,
    );
    const counts = parts.map(([outcome, count]) =>
      words["class.tally"]({ outcome: words[`outcome.${outcome}`], count }),
    );
    return html`<tr><th scope="row">${itemButton(scene, item)}</th>
      <td>${words["class.reachedBy"]({ count: reached })}</td>
      <td class="wide">${bar(parts, reached)}<p class="chips small">${counts.map((text) => html`<span>${text}</span>`)}</p></td></tr>`;
  };
  return html`<table class="items" aria-label=${words["class.items"]}>
    <thead><tr><th scope="col">${words["class.item"]}</th><th scope="col">${words["class.reached"]}</th>
      <th scope="col">${words["class.results"]}</th></tr></thead>
    <tbody>${repeat(rows, ({ item }) => item, drawRow)}</tbody></table>`;
}
