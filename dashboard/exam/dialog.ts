/** Puts a question in a modal dialog. The browser keeps the keyboard inside it, and gives it back afterwards. */
import { html, type TemplateResult } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { button } from "../base/controls.ts";
import type { Question, Words } from "./screen.ts";

export function questionDialog(question: Question, words: Words, close: () => void): TemplateResult {
  const { title, body, confirm = words["exam.apply"], alternative } = question;
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    const form = event.target as HTMLFormElement;
    const data = new FormData(form);
    const fault = question.answer((name) => String(data.get(name) ?? "").trim() || undefined);
    if (typeof fault !== "string") return void close();
    Object.assign(form.querySelector("[role=alert]") as HTMLElement, {
      textContent: fault,
      hidden: false,
    }).scrollIntoView({ block: "nearest" });
  };
  const instead = (): void => {
    close();
    alternative?.choose();
  };
  return html`${keyed(
    question,
    html`<dialog aria-labelledby="question">
      <form class="stack" @submit=${submit}>
        <h3 id="question">${title}</h3>
        ${body?.()}
        <p class="fault" role="alert" hidden></p>
        <div class="actions">
          <button class="button primary">${confirm}</button>
          ${alternative && button(alternative.label, instead)}
          ${button(words["exam.cancel"], close)}
        </div>
      </form>
    </dialog>`,
  )}`;
}
