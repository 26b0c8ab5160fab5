/** An item's ways of working, each with its share, its success and a typical path. */

import type { PathStep, Strategy } from "../../core/strategies/model.ts";
import { bar } from "../charts/bar.ts";
import { shortened } from "../cohort/names.ts";
import { type Content, type Html, html } from "../page/html.ts";

import type { ItemFacts } from "./item-facts.ts";
import { duration } from "./wording.ts";

export function strategiesBlock({ strategies: own, observed }: ItemFacts): Content {
  if (!own) return undefined;
  const { strategies, wrongAnswers } = own;
  // The table of options already has them.
  const wrong = observed?.options ? [] : wrongAnswers;
  const answers = wrong.map(({ answer, share }) => html`<dt><code>${answer}</code></dt><dd>${bar(share)}</dd>`);
  return [
    strategies.length > 0 && html`<h4>Ways of working</h4><ul class="strategies">${strategies.map(strategyRow)}</ul>`,
    wrong.length > 0 && html`<h4>Common wrong answers</h4><dl class="answers">${answers}</dl>`,
  ];
}

function strategyRow(strategy: Strategy): Html {
  const { id, label, description, passRate, path } = strategy;
  const success = passRate !== undefined && html`<dt>Got it right</dt><dd>${bar(passRate)}</dd>`;
  // Where one phrase says it all, the description opens with the label.
  const more = description.replace(`They ${label.charAt(0).toLowerCase()}${label.slice(1)}. `, "");
  return html`<li><div><b>${id}. ${label}</b><p>${more}</p>${
    path.length > 0 && html`<ol class="path" aria-label="A typical path">${path.map(step)}</ol>`
  }</div><dl><dt>Students</dt><dd>${bar(strategy.share)}</dd>${success}</dl></li>`;
}

const step = ({ action, times, seconds }: PathStep): Html =>
  html`<li>${seconds !== undefined && seconds >= 1 && html`<small>${duration(seconds)}</small>`}<code>${shortened(action)}${times > 1 && ` ×${times}`}</code></li>`;
