/** Small pieces that the class, the student and the item are drawn from. */
import { html, svg, type TemplateResult } from "lit";
import type { Message } from "../../core/messages/index.ts";
import type { CohortAttempt } from "../../sdk/client/index.ts";
import { type Activity, type Outcome, quietSeconds } from "./standing.ts";
import type { LiveWords } from "./wording.ts";

/** What a part needs of its element. */
export interface Scene<Words = LiveWords> {
  words: Words;
  /** What to add to each attempt's `quietSeconds`. */
  ageSeconds: number;
  /** With the retake's name, where there is one. */
  nameOf(attempt: { student: string; attempt?: string }): string;
  titleOf(item: string): string;
  /** A message about an item gives its title. */
  say(message: Message): string;
  openStudent(attempt: { id: string; student: string }): void;
  openItem(item: string): void;
}

/** No outcome is told by its colour alone. */
const SIGNS: Record<Outcome, string> = {
  full: "✓",
  part: "½",
  scored: "+",
  zero: "✗",
  rapid: "!",
  skipped: "–",
  now: "●",
  seen: "·",
  ahead: "",
};

export const OUTCOMES = Object.keys(SIGNS) as Outcome[];

export const cell = (outcome: Outcome, title = "", sign = SIGNS[outcome]): TemplateResult =>
  html`<i class="cell ${outcome}" title=${title} aria-hidden="true" .textContent=${sign}></i>`;

export const outcomeLabel = ({ words }: Scene, outcome: Outcome): TemplateResult =>
  html`${cell(outcome)} ${words[`outcome.${outcome}`]}`;

export const figure = (name: string, value: unknown, note?: unknown, tone = ""): TemplateResult =>
  html`<div class=${tone}><dt>${name}</dt><dd><strong>${value}</strong>${note}</dd></div>`;

/** Each part's share of `total`, end to end. */
export function bar(parts: [kind: string, count: number][], total: number): TemplateResult {
  let start = 0;
  const along = (count: number): string => `${(100 * count) / (total || 1)}%`;
  return html`<svg class="bar" aria-hidden="true">${parts.map(([kind, count]) => {
    start += count;
    return svg`<rect class=${kind} x=${along(start - count)} width=${along(count)} height="100%"/>`;
  })}</svg>`;
}

/** `data-opens` lets the keyboard come back to the button when the view that it opened is closed. */
export const studentButton = (
  scene: Scene,
  attempt: { id: string; student: string; attempt?: string },
): TemplateResult =>
  html`<button class="link" dir="auto" data-opens=${attempt.id} @click=${() => scene.openStudent(attempt)}>${scene.nameOf(attempt)}</button>`;

export const itemButton = (scene: Scene, item: string): TemplateResult =>
  html`<button class="link" dir="auto" data-opens=${item} @click=${() => scene.openItem(item)}>${scene.titleOf(item)}</button>`;

export function wordActivity(
  { words, ageSeconds, titleOf }: Scene,
  attempt: CohortAttempt,
  activity: Activity,
): string {
  const { currentItem: item, marks } = attempt;
  const title = item !== undefined && !Object.hasOwn(marks, item) ? titleOf(item) : undefined;
  if (activity === "quiet") return words["activity.quiet"]({ seconds: quietSeconds(attempt, ageSeconds), title });
  return activity === "working" ? words["activity.working"]({ title }) : words[`activity.${activity}`];
}

/** An adaptive test that has stopped had no more to give, whatever its longest length. */
export function wordProgress(
  { words }: Scene,
  { progress: { reached, of }, adaptive }: Pick<CohortAttempt, "progress" | "adaptive">,
  activity?: Activity,
): string {
  if (!adaptive || of === undefined) return words["live.progress"]({ reached, of });
  return activity === "finished"
    ? words["live.progress"]({ reached })
    : words["live.adaptiveProgress"]({ reached, of });
}
