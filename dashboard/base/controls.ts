/** The screen's buttons and fields. */
import { html, nothing, type TemplateResult } from "lit";
import { live } from "lit/directives/live.js";
import { LIMITS } from "../../protocol/limits.ts";

export type Choices = readonly (readonly [value: string, label: string])[];

const SPREADSHEETS = ".csv,.tsv,.txt,.xlsx,.xlsm,.xls,.gz";

/** A double click has one effect. */
export function button(label: string, press: () => unknown, kind = "", name?: string): TemplateResult {
  const once = ({ detail }: MouseEvent): unknown => detail < 2 && press();
  return html`<button type="button" class="button ${kind}" aria-label=${name ?? nothing} @click=${once}>${label}</button>`;
}

interface FileChoice {
  accept?: string;
  multiple?: boolean;
  kind?: string;
}

export function fileButton(label: string, take: (files: File[]) => unknown, choice: FileChoice = {}): TemplateResult {
  const { accept = SPREADSHEETS, multiple = true, kind = "" } = choice;
  const chosen = ({ target }: Event): void => {
    const input = target as HTMLInputElement;
    const files = [...(input.files ?? [])];
    // Or the same file, saved again, could not be chosen twice.
    input.value = "";
    if (files.length > 0) heldInOrder(files).then(take);
  };
  return html`<label class="button ${kind}">${label}<input type="file" class="unseen" accept=${accept} ?multiple=${multiple} @change=${chosen}></label>`;
}

/** Copies, since a browser will not read a file again once it has been saved over. By name, so Paper 1 comes first. */
export function heldInOrder(files: File[]): Promise<File[]> {
  const inOrder = [...files].sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
  // A folder cannot be read, and goes as an empty file, which is refused by name. One past the limit is refused whatever is in it.
  return Promise.all(
    inOrder.map(
      async (file) =>
        new File(
          [
            await file
              .slice(0, LIMITS.bodyBytes + 1)
              .arrayBuffer()
              .catch(() => ""),
          ],
          file.name,
        ),
    ),
  );
}

/** Takes effect at once. The empty value stands for undefined. */
export function chooser<Value extends string>(
  label: string,
  choices: Choices,
  value: string | undefined,
  choose: (value: Value | undefined) => unknown,
): TemplateResult {
  const changed = ({ target }: Event): unknown => choose(((target as HTMLSelectElement).value as Value) || undefined);
  const options = choices.map(
    ([each, text]) => html`<option value=${each} .selected=${live(each === (value ?? ""))}>${text}</option>`,
  );
  return html`<label class="field"><span>${label}</span><select @change=${changed}>${options}</select></label>`;
}

export function checkbox(label: string, checked: boolean, set: (checked: boolean) => unknown): TemplateResult {
  const changed = ({ target }: Event): unknown => set((target as HTMLInputElement).checked);
  return html`<label class="check"><input type="checkbox" .checked=${live(checked)} @change=${changed}>${label}</label>`;
}

export function selectField(label: string, name: string, choices: Choices, value = ""): TemplateResult {
  const options = choices.map(
    ([each, text]) => html`<option value=${each} ?selected=${each === value}>${text}</option>`,
  );
  return html`<label class="field"><span>${label}</span><select name=${name}>${options}</select></label>`;
}

export function textField(label: string, name: string, value = "", pattern?: string): TemplateResult {
  return html`<label class="field"><span>${label}</span><input name=${name} value=${value} pattern=${pattern ?? nothing} maxlength="500" autocomplete="off"></label>`;
}

export function numberField(
  label: string,
  name: string,
  value?: number,
  { min = 0, max = 1000, step = "any" } = {},
): TemplateResult {
  return html`<label class="field"><span>${label}</span><input type="number" name=${name} value=${value ?? ""} min=${min} max=${max} step=${step}></label>`;
}

export const numberOf = (text: string | undefined): number | undefined =>
  text === undefined ? undefined : Number(text);

export const card = (heading: string, body: unknown): TemplateResult =>
  html`<div class="card stack"><h3>${heading}</h3>${body}</div>`;

export function saveFile(name: string, content: BlobPart, type: string): void {
  const href = URL.createObjectURL(new Blob([content], { type }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
