import type { AbilityEstimate, ArchetypeEstimate, Estimate, ItemEstimate } from "workings";
import { type Content, type Html, html, percent } from "workings/reports";
import { formatChance, formatSigned } from "./format.ts";
import { QUESTIONS } from "./questions.ts";

export interface Progress {
  marks: Record<string, number>;
  /** Ability after no marks, one mark, two marks and so on. The last may be for a question that is still open. */
  trace: (AbilityEstimate | null)[];
  open?: string;
}

const CHART = { left: 24, right: 392, middle: 62, height: 138, unit: 22, limit: 2.7 };

export function estimatesPanel(estimate: Estimate, progress: Progress): Html {
  return html`${abilityPart(estimate, progress)}${itemsPart(estimate, progress)}${habitsPart(estimate)}`;
}

function abilityPart({ ability }: Estimate, { trace }: Progress): Content {
  if (!ability) return;
  const [low, high] = ability.interval.map(formatSigned);
  return html`<div class="part">
    <div class="headline"><div><h3>Ability</h3><strong id="ability">${formatSigned(ability.estimate)}</strong></div>
      <p>90% interval <b>${low} to ${high}</b><br>0 is the average student</p></div>
    ${traceChart(trace)}
  </div>`;
}

function traceChart(trace: Progress["trace"]): Html {
  const { left, right, middle, height, unit, limit } = CHART;
  const x = (answered: number): number => left + 6 + ((right - left - 6) * answered) / QUESTIONS.length;
  const y = (theta: number): number => middle - unit * Math.max(-limit, Math.min(limit, theta));
  const points = trace.flatMap((ability, answered) => (ability ? [{ ...ability, x: x(answered) }] : []));
  const edge = (side: 0 | 1): string[] => points.map((point) => `${point.x},${y(point.interval[side])}`);
  const last = points[points.length - 1];
  const grid = [2, 0, -2].map(
    (theta) => html`<path class="grid" d="M${left} ${y(theta)}H${right}"/>
      <text x="${left - 6}" y="${y(theta) + 3.5}" text-anchor="end">${theta ? formatSigned(theta).slice(0, 2) : 0}</text>`,
  );
  return html`<svg class="trace" viewBox="0 0 400 ${height}" role="img" aria-label="Your ability and its interval after each answer">
    ${grid}
    <text x="${left}" y="${height - 3}">Start</text>
    <text x="${right}" y="${height - 3}" text-anchor="end">${QUESTIONS.length} answers</text>
    <polygon class="band" points="${[...edge(1), ...edge(0).reverse()].join(" ")}"/>
    <polyline class="line" points="${points.map((point) => `${point.x},${y(point.estimate)}`).join(" ")}"/>
    <path class="whisker" d="M${last.x} ${y(last.interval[0])}V${y(last.interval[1])}"/>
    <circle cx="${last.x}" cy="${y(last.estimate)}" r="4.5"/>
  </svg>`;
}

function itemsPart(estimate: Estimate, { marks, open }: Progress): Html {
  const suggested = Object.keys(marks).length > 0 && estimate.next?.item;
  const columns = QUESTIONS.map(({ id }) => {
    const item = estimate.items?.[id];
    if (!item) return undefined;
    const [state, note] = itemNote(item, marks[id], id === open, id === suggested);
    return html`<li class="${state}"><b>${id}</b><span class="column"><i style="height:${percent(item.pCorrect)}"></i></span>
      <span>${formatChance(item.pCorrect)}</span><em>${note}</em></li>`;
  });
  return html`<div class="part"><h3>Chance of a right answer</h3><ol class="chances">${columns}</ol></div>`;
}

function itemNote(
  item: ItemEstimate,
  mark: number | undefined,
  isOpen: boolean,
  isNext: boolean,
): [state: string, note: string] {
  if (item.rapidGuess) return ["wrong", "rapid"];
  if (isOpen) return ["open", "now"];
  if (item.skipped && !mark) return ["", "skip"];
  if (mark === undefined) return ["", isNext ? "next" : ""];
  return mark === Math.max(...item.scoreValues) ? ["right", "right"] : ["wrong", mark > 0 ? "part" : "wrong"];
}

function habitsPart({ pacing, archetype, items = {} }: Estimate): Html {
  const rapid = Object.keys(items).filter((id) => items[id].rapidGuess);
  const fact = (name: string, value: Content, note: Content): Html =>
    html`<div><dt>${name}</dt><dd><strong>${value}</strong>${note}</dd></div>`;
  return html`<dl class="part facts">
    ${pacing && fact("Pacing", pacing.thin ? "–" : formatChance(pacing.pEfficient), pacing.thin ? "too early to tell" : "likely to use time well")}
    ${fact("Rapid guesses", rapid.length, rapid.join(", ") || "none so far")}
    ${archetype && fact("Archetype", ...archetypeWords(archetype))}
  </dl>`;
}

function archetypeWords(archetype: ArchetypeEstimate): [name: string, note: string] {
  if (archetype.fitsNone) return ["One of a kind", "your marks fit no common pattern"];
  const [name, ...traits] = archetype.label.replace(/ \(.*?\)/g, "").split("; ");
  const likely = `${formatChance(archetype.probabilities[archetype.id])} likely`;
  const usually = traits.length > 0 ? `; usually ${traits.join(", ")}` : "";
  return archetype.thin ? ["Not clear yet", `${name}: ${likely}`] : [name, likely + usually];
}
