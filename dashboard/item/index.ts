import { type CSSResultGroup, css, html, type PropertyDeclarations, type TemplateResult } from "lit";
import { repeat } from "lit/directives/repeat.js";
import { median } from "simple-statistics";
import { ownValue } from "../../core/own-value.ts";
import type { Client, CohortAttempt, CohortItem } from "../../sdk/client/index.ts";
import { defineElement } from "../base/element.ts";
import { LiveElement } from "../live/live-element.ts";
import { bar, cell, figure, OUTCOMES, type Scene, studentButton } from "../live/parts.ts";
import { Reading } from "../live/reading.ts";
import { inOrder, maxOf } from "../live/standing.ts";
import { LIVE_WORDING } from "../live/wording.ts";
import { byAnswer, byStrategy, type Group, outcomeOfWorker, rightAmong, type Worker } from "./groups.ts";
import { ITEM_WORDING, type ItemWords } from "./wording.ts";

const ENGLISH = { ...LIVE_WORDING, ...ITEM_WORDING };

const styles = css`
  h3 { margin-top: 0.5rem; }
  .groups { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 20rem), 1fr)); gap: 0.6rem; }
  .groups > li { gap: 0.3rem; padding: 0.7rem 0.9rem; border: 1px solid var(--rule); border-radius: calc(0.7 * var(--radius)); }
  .chips li { display: flex; align-items: center; gap: 0.35rem; }
  .chips .link { font-weight: 400; }
`;

/**
 * One item: how the class went about it, by strategy and by wrong answer, with the students in each group.
 *
 * @fires workings-student-open, workings-class-change, workings-connection
 * @example
 * <workings-item api="https://workings.example.org" token="…" cohort="…" item="Q3"></workings-item>
 */
export class WorkingsItem extends LiveElement<typeof ENGLISH> {
  static override styles: CSSResultGroup = [LiveElement.styles, styles];
  static override properties: PropertyDeclarations = { item: {} };

  /** The item's id. */
  declare item?: string;

  protected readonly english = ENGLISH;
  readonly #reading = new Reading<CohortItem>(this);

  protected get subject(): string | undefined {
    return this.item || undefined;
  }

  protected heading({ words, titleOf }: Scene<ItemWords>): string {
    return this.item ? titleOf(this.item) : words["item.heading"];
  }

  /** The server scores the whole class for this, so it is asked only when something has happened on this item. */
  protected override read(reader: Client, attempts: CohortAttempt[]): void {
    const { item, cohort } = this;
    if (!item || !cohort) return;
    const version = attempts.map(({ id, visited, marks, currentItem, updatedAt, estimate }) => [
      id,
      visited.includes(item),
      ownValue(marks, item),
      currentItem === item && updatedAt,
      estimate?.model,
    ]);
    this.#reading.follow([cohort, item], `${this.reconnections} ${version}`, () => reader.readCohortItem(cohort, item));
  }

  protected renderView(scene: Scene<ItemWords>, attempts: CohortAttempt[]): TemplateResult {
    if (!this.item) return html`<p class="soft">${scene.words["item.unchosen"]}</p>`;
    const rows = new Map(attempts.map((attempt) => [attempt.id, attempt]));
    const named: Scene<ItemWords> = {
      ...scene,
      nameOf: (student: Worker) => scene.nameOf(rows.get(student.id) ?? student),
    };
    return this.renderReading(this.#reading, (read) => {
      const max = read.max ?? attempts.map((attempt) => maxOf(attempt, read.item)).find((known) => known !== undefined);
      return drawItem(named, { ...read, max });
    });
  }
}

function drawItem(scene: Scene<ItemWords>, item: CohortItem): TemplateResult {
  const { words } = scene;
  const { students, max, topic, strategies, noStrategies, model } = item;
  if (students.length === 0) return html`<p class="soft">${words["item.unreached"]}</p>`;
  const right = rightAmong(students, max);
  const measure = max === undefined ? "earned" : "right";
  const times = students.flatMap(({ seconds }) => seconds ?? []);
  const { wrong, others } = byAnswer(scene, item);
  const soft = (text: string): TemplateResult => html`<p class="soft">${text}</p>`;
  const whyNone = words[model && noStrategies?.code !== "strategies-few-logs" ? "item.noStrategies" : "item.noModel"];
  return html`${item.retired && soft(words["item.retired"])}${item.changed && html`<p class="fault">${words["item.changed"]}</p>`}
    <dl class="figures">
      ${figure(words["class.reached"], words["class.reachedBy"]({ count: students.length }))}
      ${right.of > 0 ? figure(words[`item.${measure}`], words["item.share"](right), html`<small>${words[`item.${measure}Means`]}</small>`) : undefined}
      ${times.length > 0 ? figure(words["item.time"], words["live.duration"]({ seconds: median(times) })) : undefined}
      ${topic && figure(words["item.topic"], topic)}</dl>
    <h3>${words["item.strategies"]}</h3>
    ${strategies?.length ? drawGroups(scene, byStrategy(scene, item), item) : soft(whyNone)}
    <h3>${words[max !== undefined && max > 1 ? "item.wrongOrPart" : "item.wrong"]}</h3>
    ${wrong.length > 0 ? drawGroups(scene, wrong, item) : soft(words[right.of > 0 ? "item.noneWrong" : "item.noneMarked"])}
    ${others.length > 0 ? html`<h3>${words["item.others"]}</h3>${drawGroups(scene, others, item)}` : undefined}`;
}

/** Each group's bar is its share of all who have reached the item, split by how they did. */
function drawGroups(scene: Scene<ItemWords>, groups: Group[], { students: all, max }: CohortItem): TemplateResult {
  const { words } = scene;
  const drawStudent = (student: Worker): TemplateResult => {
    const outcome = outcomeOfWorker(student, max);
    const said = words[`outcome.${outcome}`];
    return html`<li>${cell(outcome, said)}${studentButton(scene, student)}<span class="unseen">${said}</span></li>`;
  };
  const drawGroup = ({ name, notes, students }: Group): TemplateResult => {
    const outcomes = Map.groupBy(students, (student) => outcomeOfWorker(student, max));
    const sorted = students.toSorted((a, b) => inOrder(scene.nameOf(a), scene.nameOf(b)));
    return html`<li class="stack">
      <p class="actions spread"><b dir="auto">${name}</b><span class="small">${words["item.students"]({ count: students.length })}</span></p>
      ${bar(
        OUTCOMES.map((outcome) => [outcome, outcomes.get(outcome)?.length ?? 0]),
        all.length,
      )}
      ${notes.map((note) => html`<p class="small">${note}</p>`)}
      ${sorted.length > 0 ? html`<ul class="chips">${repeat(sorted, ({ id }) => id, drawStudent)}</ul>` : undefined}</li>`;
  };
  return html`<ul class="groups">${repeat(groups, ({ name }) => name, drawGroup)}</ul>`;
}

defineElement("workings-item", WorkingsItem);
