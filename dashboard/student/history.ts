/** A student's attempts over time. */
import { html, type TemplateResult } from "lit";
import type { CohortAttempt, PastAttempt } from "../../sdk/client/index.ts";
import { wordAbility } from "../live/ability.ts";
import { wordProgress } from "../live/parts.ts";
import type { StudentScene } from "./work.ts";

/** A change is called clear where its 90% interval leaves out 0. */
const Z_90 = 1.645;

/** Newest first. Only an attempt in this class can be opened: a teacher's token reaches no other's log. */
export function historyTable(scene: StudentScene, history: PastAttempt[], inClass: CohortAttempt[]): TemplateResult {
  const { words, attempt } = scene;
  if (history.length < 2) return html`<p class="soft">${words["student.noHistory"]}</p>`;
  const change = ({ growth }: PastAttempt): string => {
    const before = history.find(({ id }) => id === growth?.since);
    if (!growth || !before) return "";
    const direction = Math.abs(growth.estimate) <= Z_90 * growth.se ? "unclear" : growth.estimate > 0 ? "up" : "down";
    return words[`student.growth.${direction}`]({ since: new Date(before.startedAt) });
  };
  const row = (past: PastAttempt): TemplateResult => {
    const test = scene.titleOf(past.test);
    const name = past.attempt ? words["live.retake"]({ name: test, attempt: past.attempt }) : test;
    const other = past.id === attempt.id ? undefined : inClass.find(({ id }) => id === past.id);
    const ability = past.ability && past.progress.reached > 0 ? wordAbility(past.ability, words) : undefined;
    return html`<tr><th scope="row">
        ${other ? html`<button class="link" data-opens=${other.id} @click=${() => scene.openStudent(other)}>${name}</button>` : name}
        <small>${past.id === attempt.id ? words["student.thisAttempt"] : words["student.date"]({ at: new Date(past.startedAt) })}</small></th>
      <td>${wordProgress(scene, past)}</td>
      <td>${ability?.headline ?? words["ability.none"]}<small>${ability?.range}</small></td>
      <td class="wide" .textContent=${change(past)}></td></tr>`;
  };
  const headings = [words["student.test"], words["class.progress"], words["class.ability"], words["student.change"]];
  return html`<table aria-label=${words["student.history"]}>
    <thead><tr>${headings.map((heading) => html`<th scope="col">${heading}</th>`)}</tr></thead>
    <tbody>${history.toReversed().map(row)}</tbody></table>`;
}
