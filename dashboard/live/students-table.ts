/** The class, a row for each student. */
import { html, type TemplateResult } from "lit";
import { repeat } from "lit/directives/repeat.js";
import type { CohortAttempt } from "../../sdk/client/index.ts";
import { abilityBar, wordAbility } from "./ability.ts";
import { cell, OUTCOMES, outcomeLabel, type Scene, studentButton, wordActivity, wordProgress } from "./parts.ts";
import {
  type Activity,
  chanceOn,
  inOrder,
  isOver,
  itemsReached,
  marksOf,
  type Outcome,
  outcomeOf,
} from "./standing.ts";

export interface StudentRow {
  attempt: CohortAttempt;
  name: string;
  activity: Activity;
}

/** A row's strip shows no more items than this. The student's own view has them all. */
export const MOST_CELLS = 60;

/** Someone who can still be helped comes before someone who has finished. */
function need({ attempt: { flags }, activity }: StudentRow): number {
  if (flags.length > 0) return isOver(activity) ? 1 : 0;
  return isOver(activity) ? 3 : 2;
}

const abilityOf = ({ attempt: { estimate } }: StudentRow): number =>
  estimate?.ability && !estimate.ability.thin ? estimate.ability.estimate : Number.MAX_VALUE;

const progressOf = ({ attempt: { progress }, activity }: StudentRow): number =>
  activity === "finished" ? Number.MAX_VALUE : progress.reached;

/** Each gives a row's rank. Ties go by name, so that rows move as little as they can. */
export const STUDENT_ORDERS = { need, name: () => 0, progress: progressOf, ability: abilityOf };

export const sortStudents = (rows: StudentRow[], rank: (row: StudentRow) => number): StudentRow[] =>
  rows.toSorted((a, b) => rank(a) - rank(b) || inOrder(a.name, b.name) || inOrder(a.attempt.id, b.attempt.id));

/** @param shared The items of every row's strip, where all sit one test. */
export function studentsTable(
  scene: Scene,
  rows: StudentRow[],
  hasAbility: boolean,
  shared?: string[],
): TemplateResult {
  const { words } = scene;
  const used = new Set<Outcome>();
  let hasChances = false;
  const drawRow = ({ attempt, activity }: StudentRow): TemplateResult => {
    const items = shared ?? attempt.items ?? itemsReached(attempt);
    const end = Math.max(MOST_CELLS, items.indexOf(attempt.currentItem ?? "") + 1);
    const start = end - MOST_CELLS;
    const cells = items.slice(start, end).map((item) => {
      const outcome = outcomeOf(attempt, item, activity);
      const percent = outcome === "seen" ? chanceOn(attempt, item) : undefined;
      if (percent) hasChances = true;
      else used.add(outcome);
      const said = percent ? words["live.chance"]({ percent }) : words[`outcome.${outcome}`];
      return cell(outcome, words["live.cell"]({ title: scene.titleOf(item), outcome: said }), percent?.toString());
    });
    const more = (count: number): unknown =>
      count > 0 ? html`<small>${words["class.moreCells"]({ count })}</small>` : "";
    const marks = marksOf(attempt);
    return html`<tr class=${attempt.flags.length > 0 ? "flagged" : ""}>
      <th scope="row">${studentButton(scene, attempt)}
        ${attempt.flags.map((flag) => html`<p class="flag"><b>${words[`flag.${flag.code}`]}</b> ${scene.say(flag)}</p>`)}</th>
      <td class="wide"><p class="doing"><span class=${activity}>${wordActivity(scene, attempt, activity)}</span>
        <span class="small">${wordProgress(scene, attempt, activity)}</span></p>
        <div class="cells">${more(start)}${cells}${more(items.length - end)}</div></td>
      <td data-label=${words["class.marks"]} .textContent=${marks ? words["live.marks"](marks) : ""}></td>
      ${hasAbility ? html`<td data-label=${words["class.ability"]}>${abilityCell(scene, attempt)}</td>` : undefined}
    </tr>`;
  };
  const drawn = rows.map(drawRow);
  const key = OUTCOMES.filter((outcome) => used.has(outcome));
  return html`<ul class="chips small">${key.map((outcome) => html`<li>${outcomeLabel(scene, outcome)}</li>`)}
      ${hasChances ? html`<li>${cell("seen", "", "%")} ${words["class.chanceKey"]}</li>` : undefined}</ul>
    <table class=${hasAbility ? "with-ability" : ""} aria-label=${words["class.students"]}>
    <thead><tr><th scope="col">${words["class.student"]}</th><th scope="col">${words["class.progress"]}</th>
      <th scope="col">${words["class.marks"]}</th>
      ${hasAbility ? html`<th scope="col">${words["class.ability"]}</th>` : undefined}</tr></thead>
    <tbody>${repeat(
      rows,
      ({ attempt }) => attempt.id,
      (_, place) => drawn[place],
    )}</tbody></table>`;
}

function abilityCell({ words }: Scene, { estimate, progress }: CohortAttempt): TemplateResult {
  const ability = progress.reached > 0 ? estimate?.ability : undefined;
  const { headline, range } = ability
    ? wordAbility(ability, words)
    : { headline: words["ability.none"], range: undefined };
  return html`<span class=${range ? "" : "soft"}>${headline}</span>${ability && abilityBar(ability)}<small>${range}</small>`;
}
