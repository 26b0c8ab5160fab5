/** One question. The `data-workings-*` attributes are all that the SDK needs to capture work on it. */

import { type Html, html } from "workings/reports";
import { calculatorMarkup, runCalculator } from "./calculator.ts";
import { render, requireElement } from "./dom.ts";
import { matchingMarkup, runMatching } from "./matching.ts";
import { ONE_NUMBER_WANTED, readNumber } from "./number.ts";
import type { Question } from "./questions.ts";

/** The form's fields: `answer`, or each token's slot. */
export type Answer = Record<string, string>;

export interface Asking {
  /** "3 of 10" */
  place: string;
  /** What had been filled in before a reload. */
  draft?: Answer;
  onChange(answer: Answer): void;
  /** Is called once. */
  onSubmit(answer: Answer): void;
}

export function showQuestion(stage: HTMLElement, question: Question, asking: Asking): void {
  const { place, draft = {}, onChange, onSubmit } = asking;
  render(
    stage,
    html`<form data-workings-item="${question.id}" data-workings-item-type="${question.kind}" autocomplete="off">
      <p class="eyebrow">${question.id} · ${question.topic} <span>${place}</span></p>
      <h1 id="prompt" class="prompt" tabindex="-1">${question.prompt}</h1>
      <div class="work">
        <div>${question.figure}${answerMarkup(question, draft)}</div>
        ${question.calculator && calculatorMarkup}
      </div>
      <div class="actions">
        <button class="button primary" data-workings-action="submit" disabled>Check answer</button>
        ${
          question.calculator &&
          html`<button type="button" class="button" aria-expanded="false" aria-controls="calculator"
            data-workings-action="tool:calculator">Calculator</button>`
        }
      </div>
    </form>`,
  );
  const form = requireElement<HTMLFormElement>("form", stage);
  const submit = requireElement<HTMLButtonElement>(".primary", form);
  const answer = (): Answer => Object.fromEntries(new FormData(form)) as Answer;
  const allowSubmit = (): void => {
    const values = Object.values(answer());
    submit.disabled = values.length === 0 || values.some((value) => !value.trim());
  };
  const changed = (): void => {
    const hint = form.querySelector("#hint");
    if (hint) hint.textContent = "";
    allowSubmit();
    onChange(answer());
  };
  form.oninput = changed;
  form.onsubmit = (event) => {
    event.preventDefault();
    if (question.kind === "typed" && readNumber(answer().answer) === undefined) {
      requireElement("#hint", form).textContent = ONE_NUMBER_WANTED;
      requireElement("input", form).focus();
      return;
    }
    form.inert = true;
    submit.disabled = true;
    submit.textContent = "Checking…";
    onSubmit(answer());
  };
  if (question.kind === "drag") runMatching(form, question.tokens, changed);
  allowSubmit();
  if (question.calculator) runCalculator(form);
}

function answerMarkup(question: Question, draft: Answer): Html {
  if (question.kind === "drag") return matchingMarkup(question.tokens, question.slots, draft);
  if (question.kind === "typed") {
    return html`<label class="typed"><span class="unseen">Your answer</span><span>${question.label}</span>
      <input name="answer" inputmode="decimal" maxlength="12" value="${draft.answer ?? ""}" aria-describedby="hint"> ${question.unit}</label>
      <p id="hint" class="fault" role="alert"></p>`;
  }
  const choices = Object.entries(question.choices).map(
    ([value, text]) =>
      html`<label><input type="radio" name="answer" value="${value}" ${value === draft.answer && "checked"}><span>${text}</span></label>`,
  );
  return html`<div class="choices" role="radiogroup" aria-labelledby="prompt">${choices}</div>`;
}
