import { type CSSResultGroup, css, html, type PropertyDeclarations, type TemplateResult } from "lit";
import type { Client, CohortAttempt, StudentHistory } from "../../sdk/client/index.ts";
import { defineElement } from "../base/element.ts";
import { LiveElement } from "../live/live-element.ts";
import type { Scene } from "../live/parts.ts";
import { Reading } from "../live/reading.ts";
import { activityOf } from "../live/standing.ts";
import { LIVE_WORDING } from "../live/wording.ts";
import { historyTable } from "./history.ts";
import { figures, flagEvidence, manner } from "./summary.ts";
import { STUDENT_WORDING, type StudentWords } from "./wording.ts";
import { itemsTable, type StudentScene, timeline, type Work } from "./work.ts";

const ENGLISH = { ...LIVE_WORDING, ...STUDENT_WORDING };

const styles = css`
  h3 { margin-top: 0.5rem; }
  .evidence { padding: 0.6rem 0.9rem; border-radius: calc(0.7 * var(--radius)); background: var(--warm-wash); }
  .evidence b { color: var(--warm); }
  .evidence .link { color: inherit; text-decoration: underline; }
  .chart { display: grid; grid-template-columns: auto minmax(0, 1fr); gap: 0.5rem; }
  .chart svg { display: block; width: 100%; border-bottom: 1px solid var(--rule); cursor: pointer; }
  .chart svg * { vector-effect: non-scaling-stroke; }
  .axis { display: flex; flex-direction: column; justify-content: space-between; color: var(--soft); font-size: 0.75em; line-height: 1; text-align: end; }
  .curve { height: 9rem; }
  .curve line { stroke: var(--soft); stroke-dasharray: 3 4; }
  .curve polygon { fill: var(--accent); opacity: 0.18; }
  .curve polyline { fill: none; stroke: var(--accent); stroke-width: 2.5; stroke-linejoin: round; }
  .times { height: 3.5rem; }
  .times rect { fill: var(--soft); }
  .times :is(.full, .scored, .part) { fill: var(--good); }
  .times :is(.zero, .rapid, .skipped) { fill: var(--warm); }
  .times :is(.part, .rapid, .skipped, .seen) { opacity: 0.5; }
  .times .now { fill: var(--accent); }
  .chart .chosen { fill: var(--accent-wash); stroke: var(--accent); }
  td .small, dd .small { display: inline-block; }
  figcaption { margin-top: 0.3rem; }
  input { flex: 1; min-width: 4rem; min-height: 24px; accent-color: var(--accent); }
  [aria-disabled="true"] { opacity: 0.5; cursor: default; }
  .step { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 15rem), 1fr)); gap: 1rem; padding: 0.9rem; border: 1px solid var(--rule); border-radius: calc(0.7 * var(--radius)); }
  .log { max-height: 13rem; padding: 0; overflow-y: auto; list-style: none; }
  .log span { display: inline-block; min-width: 2.4rem; font-variant-numeric: tabular-nums; }
`;

/**
 * One student: their flags with the evidence, a timeline of their work to step through, and their other attempts.
 *
 * @fires workings-student-open, workings-item-open, workings-class-change, workings-connection
 * @example
 * <workings-student api="https://workings.example.org" token="…" cohort="…" student="0042"></workings-student>
 */
export class WorkingsStudent extends LiveElement<typeof ENGLISH> {
  static override styles: CSSResultGroup = [LiveElement.styles, styles];
  static override properties: PropertyDeclarations = { student: {}, attempt: {}, chosen: { state: true } };

  /** Your id for the student. Their latest attempt in the cohort is shown. */
  declare student?: string;
  /** The `id` of one attempt in the cohort, in place of `student`. */
  declare attempt?: string;

  protected readonly english = ENGLISH;
  /** Until the teacher chooses a step, the timeline keeps to the latest. */
  declare private chosen?: { attempt: string; step: number };
  readonly #work = new Reading<Work>(this);
  readonly #history = new Reading<StudentHistory>(this);

  protected get subject(): string | undefined {
    return this.attempt || this.student || undefined;
  }

  get #row(): CohortAttempt | undefined {
    const { attempt, student, snapshot } = this;
    const own = snapshot.attempts?.filter((row) => (attempt ? row.id === attempt : row.student === student));
    return own?.sort((a, b) => b.startedAt.localeCompare(a.startedAt))[0];
  }

  protected heading({ words, nameOf }: Scene<StudentWords>): string {
    const row = this.#row ?? (this.student ? { student: this.student } : undefined);
    return row ? nameOf(row) : words["student.heading"];
  }

  protected override read(reader: Client): void {
    const row = this.#row;
    if (!row) return;
    const { id, updatedAt, eventCount, progress, estimate } = row;
    const marked = JSON.stringify([row.marks, progress.finished, estimate?.model, this.reconnections]);
    this.#work.follow([id], `${updatedAt} ${eventCount} ${marked}`, async () => {
      const [steps, { events }] = await Promise.all([reader.readTimeline(id), reader.readAttempt(id)]);
      return { steps, events };
    });
    this.#history.follow([id], marked, () => reader.readHistory({ attempt: id }));
  }

  protected renderView(common: Scene<StudentWords>, attempts: CohortAttempt[]): TemplateResult {
    const { words } = common;
    const attempt = this.#row;
    if (!attempt) return html`<p class="soft">${words[this.subject ? "student.absent" : "student.unchosen"]}</p>`;
    const scene: StudentScene = { ...common, attempt, activity: activityOf(attempt, common.ageSeconds) };
    const steps = this.#work.value?.steps ?? [];
    const choose = (step: number): void => {
      if (steps[step]) this.chosen = { attempt: attempt.id, step };
    };
    const show = (item: string): void => {
      choose(steps.findLastIndex((step) => step.item === item));
      this.renderRoot.querySelector("input")?.focus();
    };
    const chosen = Math.min(steps.length - 1, this.chosen?.attempt === attempt.id ? this.chosen.step : steps.length);
    const drawWork = (work: Work): TemplateResult =>
      steps.length === 0
        ? html`<p class="soft">${words["student.noWork"]}</p>`
        : html`${timeline(scene, work, chosen, choose)}<h3>${words["student.items"]}</h3>${itemsTable(scene, work)}`;
    return html`${figures(scene)}${flagEvidence(scene, steps, show)}${manner(scene)}
      <h3>${words["student.timeline"]}</h3>${this.renderReading(this.#work, drawWork)}
      <h3>${words["student.history"]}</h3>
      ${this.renderReading(this.#history, (history) => historyTable(scene, history.attempts, attempts))}
      ${attempt.estimate?.ability && html`<p class="small">${words["ability.explained"]}</p>`}`;
  }
}

defineElement("workings-student", WorkingsStudent);
