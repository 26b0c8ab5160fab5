/** One attempt's work: its steps, one at a time, and its items together. */
import { html, type TemplateResult } from "lit";
import type { ActionEvent } from "../../core/attempt.ts";
import { ownValue } from "../../core/own-value.ts";
import type { CohortAttempt, TimelineStep } from "../../sdk/client/index.ts";
import { abilityBar, wordAbility } from "../live/ability.ts";
import { itemButton, outcomeLabel, type Scene } from "../live/parts.ts";
import { type Activity, chanceOn, maxOf, type Outcome, outcomeOf } from "../live/standing.ts";
import { timelineChart } from "./chart.ts";
import type { StudentWords } from "./wording.ts";

export interface Work {
  steps: TimelineStep[];
  events: ActionEvent[];
}

export interface StudentScene extends Scene<StudentWords> {
  attempt: CohortAttempt;
  activity: Activity;
}

/** Below this, a strategy is only the likeliest of several. */
const SURE_ENOUGH = 0.7;

/** Undefined where the log has no times. */
export function secondsOn(visits: TimelineStep[]): number | undefined {
  const timed = visits.flatMap(({ seconds }) => seconds ?? []);
  return timed.length > 0 ? timed.reduce((sum, seconds) => sum + seconds) : undefined;
}

export function timeline(
  scene: StudentScene,
  work: Work,
  chosen: number,
  choose: (step: number) => void,
): TemplateResult {
  const { words, attempt, activity } = scene;
  const { steps } = work;
  const lastVisits = new Map(steps.map(({ item }, step) => [item, step]));
  const outcomes = steps.map(
    ({ item }, step): Outcome => (lastVisits.get(item) === step ? outcomeOf(attempt, item, activity) : "seen"),
  );
  const place = words["student.step"]({ step: chosen + 1, of: steps.length });
  // A disabled button would lose the keyboard at either end.
  const stepButton = (label: string, to: number): TemplateResult =>
    html`<button class="button" aria-disabled=${!steps[to]} @click=${() => choose(to)}>${label}</button>`;
  return html`${timelineChart(scene, { steps, outcomes, chosen, choose })}
    <div class="actions">${stepButton(words["student.previous"], chosen - 1)}
      <input type="range" aria-label=${words["student.slider"]} aria-valuetext=${place} min="0" max=${steps.length - 1}
        .value=${String(chosen)} @input=${(event: Event) => choose((event.target as HTMLInputElement).valueAsNumber)}>
      ${stepButton(words["student.next"], chosen + 1)}</div>
    ${stepDetail(scene, work, chosen, place, lastVisits.get(steps[chosen].item) === chosen)}`;
}

function stepDetail(
  scene: StudentScene,
  { steps, events }: Work,
  chosen: number,
  place: string,
  isLastVisit: boolean,
): TemplateResult {
  const { words } = scene;
  const { item, at, seconds, ability, firstEvent } = steps[chosen];
  const visit = steps.slice(0, chosen + 1).filter((step) => step.item === item).length;
  const own = events.slice(firstEvent, steps[chosen + 1]?.firstEvent).filter((event) => event.item === item);
  const worded = ability && wordAbility(ability, words);
  const fact = (name: string, value: unknown): unknown =>
    value && html`<div><dt class="small">${name}</dt><dd>${value}</dd></div>`;
  return html`<div class="step">
    <div class="stack tight">
      <p><small>${place}</small>${itemButton(scene, item)}</p>
      ${own.length > 0 ? html`<p>${words["student.visit"]({ visit, at, seconds })}</p>` : undefined}
      <dl class="stack tight">
        ${fact(words["student.result"], isLastVisit ? resultOn(scene, item) : words["student.returnsLater"])}
        ${fact(words["student.strategy"], strategyOn(scene, item))}
        ${fact(words["student.abilityAfter"], worded && html`${worded.headline}${abilityBar(ability)}<small>${worded.range}</small>`)}
      </dl></div>
    ${own.length > 0 ? actionList(words, own) : undefined}</div>`;
}

/** A run of one action, such as typing, is one line. */
function actionList(words: StudentWords, events: ActionEvent[]): TemplateResult {
  const starts = [...events.keys()].filter((place) => events[place].action !== events[place - 1]?.action);
  const [{ time: first }] = events;
  const line = (start: number, run: number): TemplateResult => {
    const { time } = events[start];
    const action = words["student.action"](events[start]);
    const count = (starts[run + 1] ?? events.length) - start;
    const offset = time === undefined || first === undefined ? "" : words["student.offset"]({ seconds: time - first });
    return html`<li><span class="small">${offset}</span> ${count > 1 ? words["student.repeated"]({ action, count }) : action}</li>`;
  };
  return html`<div><p class="small" id="actions">${words["student.actions"]}</p>
    <ol class="log" tabindex="0" aria-labelledby="actions">${starts.map(line)}</ol></div>`;
}

function resultOn(scene: StudentScene, item: string): TemplateResult {
  const { words, attempt, activity } = scene;
  const total = ownValue(attempt.marks, item);
  const percent = chanceOn(attempt, item);
  const likely = percent && words["live.chance"]({ percent });
  return html`${outcomeLabel(scene, outcomeOf(attempt, item, activity))}
    <span class="small">${total === undefined ? likely : words["live.marks"]({ total, outOf: maxOf(attempt, item) })}</span>`;
}

function strategyOn({ words, attempt }: StudentScene, item: string): string | undefined {
  const strategy = ownValue(attempt.estimate?.items, item)?.strategy;
  if (!strategy) return undefined;
  const label = words["live.strategy"]({ ...strategy, item });
  return strategy.probability < SURE_ENOUGH ? words["student.likelyStrategy"]({ label }) : label;
}

export function itemsTable(scene: StudentScene, { steps }: Work): TemplateResult {
  const { words } = scene;
  const items = [...Map.groupBy(steps, ({ item }) => item)];
  const hasStrategies = items.some(([item]) => strategyOn(scene, item));
  const row = ([item, visits]: [string, TimelineStep[]]): TemplateResult => {
    const seconds = secondsOn(visits);
    return html`<tr><th scope="row">${itemButton(scene, item)}</th><td>${resultOn(scene, item)}</td>
      <td>${seconds ? words["live.duration"]({ seconds }) : ""}
        <span class="small">${visits.length > 1 ? words["student.visits"]({ count: visits.length }) : ""}</span></td>
      ${hasStrategies ? html`<td class="wide" .textContent=${strategyOn(scene, item) ?? ""}></td>` : undefined}</tr>`;
  };
  const headings = [
    words["class.item"],
    words["student.result"],
    words["student.spent"],
    ...(hasStrategies ? [words["student.strategy"]] : []),
  ];
  return html`<table aria-label=${words["student.items"]}>
    <thead><tr>${headings.map((heading) => html`<th scope="col">${heading}</th>`)}</tr></thead>
    <tbody>${items.map(row)}</tbody></table>`;
}
