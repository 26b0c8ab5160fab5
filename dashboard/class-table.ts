import type { AbilityEstimate, ArchetypeEstimate, Estimate } from "../core/estimate.ts";
import { type Content, counted, decimal, type Html, html, percent } from "../reports/index.ts";
import type { CohortAttempt } from "../sdk/client/index.ts";
import { formatChance, formatSigned, shortArchetypeLabel } from "./format.ts";
import { figureCard } from "./widgets.ts";
import { wordForTeachers } from "./wording.ts";

const MOST_WARNINGS = 5;
/** One page that makes up item ids must not swamp the table. */
const MOST_ITEMS = 200;
export const inOrder: (a: string, b: string) => number = new Intl.Collator("en", { numeric: true }).compare;

export function classFigures(attempts: CohortAttempt[]): Html {
  const items = itemsOf(attempts);
  const abilities = attempts.flatMap(({ estimate }) => estimate?.ability ?? []);
  const mean = abilities.reduce((sum, { estimate }) => sum + estimate, 0) / abilities.length;
  const finished = attempts.filter(({ marks }) => items.length > 0 && items.every((id) => Object.hasOwn(marks, id)));
  const [hardest] = items.flatMap((id) => meanChance(attempts, id)).sort((a, b) => a.chance - b.chance);
  return html`${figureCard("Students", attempts.length, `${finished.length} finished`)}
    ${figureCard("Need a look", attempts.filter(({ flags }) => flags.length > 0).length, "flagged below")}
    ${abilities.length > 0 && figureCard("Mean ability", abilityText(mean, abilities[0]), abilities[0].scale === "theta" ? "0 is average" : "")}
    ${hardest && figureCard("Hardest question", hardest.id, `${percent(hardest.chance)} likely right`)}`;
}

export function classTable(attempts: CohortAttempt[]): Html {
  if (attempts.length === 0) return html`<p class="empty">Nobody has started yet. Students appear here as they do.</p>`;
  const items = itemsOf(attempts);
  const columns = estimateColumns(attempts).filter(({ cell }) =>
    attempts.some(({ estimate }) => estimate && cell(estimate)),
  );
  const row = (attempt: CohortAttempt): Html =>
    html`<tr><th scope="row">${attempt.student}${attempt.attempt && ` (${attempt.attempt})`}</th>
      ${items.map((id) => html`<td class="item">${itemCell(attempt, id)}</td>`)}
      ${columns.map(({ cell }) => html`<td>${attempt.estimate && cell(attempt.estimate)}</td>`)}
      <td>${attempt.flags.map(({ text }) => html`<p class="flag">${text}</p>`)}</td></tr>`;
  return html`<table class="class">
    <thead><tr><th scope="col">Student</th>${items.map((id) => html`<th scope="col" class="item">${id}</th>`)}
      ${columns.map(({ heading }) => html`<th scope="col">${heading}</th>`)}<th scope="col">Flags</th></tr></thead>
    <tbody>${attempts.map(row)}</tbody>
  </table>`;
}

/** What the model could not use, or found unlike its training data, and for how many students. */
export function classWarnings(attempts: CohortAttempt[]): Content {
  const warnings = attempts.flatMap(({ estimate }) => estimate?.messages ?? []).map(wordForTeachers);
  const count = (warning: string): string => counted(warnings.filter((other) => other === warning).length, "student");
  const unscored = attempts.flatMap(({ unscoredReason: reason }) =>
    reason ? `No estimate: ${wordForTeachers(reason)}` : [],
  );
  return [...unscored, ...Array.from(new Set(warnings), (warning) => `${count(warning)}: ${warning}`)]
    .slice(0, MOST_WARNINGS)
    .map((text) => html`<span>${text}</span>`);
}

/** A cell is absent where the model cannot give that part, and a dash where the evidence is thin. */
function estimateColumns(attempts: CohortAttempt[]): { heading: string; cell(estimate: Estimate): Content }[] {
  const ends = attempts.flatMap(({ estimate }) => estimate?.ability?.interval ?? []);
  const range: Range = [Math.floor(Math.min(...ends)), Math.ceil(Math.max(...ends))];
  const archetypeText = (archetype: ArchetypeEstimate): Content =>
    archetype.fitsNone
      ? "Fits none"
      : archetype.thin
        ? "–"
        : html`<p class="archetype">${shortArchetypeLabel(archetype)}</p>`;
  return [
    { heading: "Ability", cell: ({ ability }) => ability && intervalBar(ability, range) },
    { heading: "Next", cell: ({ next }) => next && (next.stop ? "Stop" : next.item) },
    { heading: "Good pace", cell: ({ pacing }) => pacing && (pacing.thin ? "–" : formatChance(pacing.pEfficient)) },
    { heading: "Archetype", cell: ({ archetype }) => archetype && archetypeText(archetype) },
  ];
}

/** Those that the model knows or that have marks come first, then those that the most students have seen. */
function itemsOf(attempts: CohortAttempt[]): string[] {
  const known = attempts.flatMap(({ estimate, marks }) => Object.keys({ ...estimate?.items, ...marks }));
  const visits = new Map<string, number>();
  for (const { visited } of attempts) for (const id of visited) visits.set(id, (visits.get(id) ?? 0) + 1);
  const seen = [...visits].sort((a, b) => b[1] - a[1]).map(([id]) => id);
  return [...new Set([...known, ...seen])].slice(0, Math.max(MOST_ITEMS, new Set(known).size)).sort(inOrder);
}

/** Item ids are the host's own, and may be such words as `constructor`. */
function own<T>(record: Record<string, T> | undefined, id: string): T | undefined {
  return record && Object.hasOwn(record, id) ? record[id] : undefined;
}

function meanChance(attempts: CohortAttempt[], id: string): { id: string; chance: number }[] {
  const chances = attempts.flatMap(({ estimate }) => own(estimate?.items, id)?.pCorrect ?? []);
  return chances.length > 0 ? [{ id, chance: chances.reduce((sum, one) => sum + one) / chances.length }] : [];
}

function itemCell({ estimate, marks, currentItem, visited }: CohortAttempt, id: string): Html {
  const item = own(estimate?.items, id);
  const mark = own(marks, id);
  const cell = (kind: string, text: Content, spoken: string): Html =>
    html`<i class="cell ${kind}" role="img" aria-label="${spoken}" title="${spoken}">${text}</i>`;
  if (item?.rapidGuess) return cell("rapid", "!", mark === undefined ? "Rapid guess" : `Rapid guess, marked ${mark}`);
  if (item?.skipped && !mark && (id !== currentItem || mark === 0))
    return cell("skipped", "–", mark === undefined ? "Skipped" : "Skipped, marked 0");
  if (mark !== undefined) {
    const kind = !item ? "marked" : mark >= Math.max(...item.scoreValues) ? "right" : "wrong";
    return cell(kind, mark, `Marked ${mark}`);
  }
  const state = id === currentItem ? "Working on it" : visited.includes(id) ? "Seen" : "Not seen";
  const text = item ? formatChance(item.pCorrect) : state === "Not seen" ? "" : "•";
  return cell(
    id === currentItem ? "now" : "",
    text,
    item ? `${state}, ${formatChance(item.pCorrect)} likely right` : state,
  );
}

type Range = [low: number, high: number];

function abilityText(value: number, { scale }: AbilityEstimate): string {
  return scale === "theta" ? formatSigned(value) : decimal(value, 1);
}

function intervalBar(ability: AbilityEstimate, [least, most]: Range): Html {
  const along = (value: number): string => ((100 * (value - least)) / (most - least)).toFixed(1);
  const [low, high] = ability.interval;
  const spoken = `90% interval ${abilityText(low, ability)} to ${abilityText(high, ability)}`;
  return html`<span class="ability"><b>${abilityText(ability.estimate, ability)}</b>
    <svg role="img" aria-label="${spoken}"><title>${spoken}</title>
      <line x2="100%" y1="50%" y2="50%"/><line class="interval" x1="${along(low)}%" x2="${along(high)}%" y1="50%" y2="50%"/>
      <circle cx="${along(ability.estimate)}%" cy="50%" r="4"/></svg></span>`;
}
