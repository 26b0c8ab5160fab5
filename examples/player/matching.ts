/**
 * Drag and drop, which also works by choosing a token and then a slot. The SDK names a drag by itself, and
 * `data-workings-action` gives the clicks the same names, so that a keyboard or a touch screen leaves the same log.
 */

import { type Html, html } from "workings/reports";
import { requireElement } from "./dom.ts";

export function matchingMarkup(
  tokens: Record<string, string>,
  slots: Record<string, string>,
  placed: Record<string, string>,
): Html {
  const tokenButtons = Object.entries(tokens).map(
    ([name, text]) => html`<button type="button" class="token" draggable="true" aria-pressed="false" value="${name}"
      data-workings-name="${name}" data-workings-action="drag:${name}">${text}</button>
      <input type="hidden" name="${name}" value="${placed[name] ?? ""}">`,
  );
  const slotButtons = Object.entries(slots).map(
    ([name, text]) => html`<button type="button" class="slot" value="${name}" data-workings-name="${name}"
      data-workings-action=""><b></b> <span>${text}</span></button>`,
  );
  return html`<div class="tokens">${tokenButtons}</div><div class="slots">${slotButtons}</div>
    <p class="hint">Drag each card to a box, or choose a card and then its box.</p>`;
}

export function runMatching(form: HTMLFormElement, texts: Record<string, string>, onChange: () => void): void {
  const tokens = [...form.querySelectorAll<HTMLButtonElement>(".token")];
  const slots = [...form.querySelectorAll<HTMLButtonElement>(".slot")];
  const fields = tokens.map(({ value }) => requireElement<HTMLInputElement>(`input[name=${value}]`, form));
  let held: string | undefined;

  function hold(name: string | undefined): void {
    held = name;
    for (const token of tokens) token.ariaPressed = String(token.value === held);
    for (const slot of slots) slot.dataset.workingsAction = held ? `drop:${held}:${slot.value}` : "";
  }

  function draw(): void {
    for (const [index, field] of fields.entries()) tokens[index].classList.toggle("placed", field.value !== "");
    for (const slot of slots) {
      const placed = fields.find((field) => field.value === slot.value);
      requireElement("b", slot).textContent = placed ? texts[placed.name] : "";
    }
  }

  function place(event: Event, slotName: string): void {
    event.preventDefault();
    if (!held) return;
    for (const field of fields) {
      if (field.name === held) field.value = slotName;
      else if (field.value === slotName) field.value = "";
    }
    draw();
    hold(undefined);
    onChange();
  }

  draw();
  for (const token of tokens) token.onclick = token.ondragstart = () => hold(token.value);
  for (const slot of slots) {
    slot.ondragover = (event) => event.preventDefault();
    slot.onclick = slot.ondrop = (event: Event) => place(event, slot.value);
  }
}
