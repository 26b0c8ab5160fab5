/** The files that are to be scored, and how to read them. */
import { html, type TemplateResult } from "lit";
import type { Message } from "../../core/messages/index.ts";
import type { JobReading } from "../../protocol/jobs.ts";
import { button, type Choices, chooser } from "../base/controls.ts";
import { type Draft, type DraftFile, EMPTY_DRAFT, ROLES, type Role, withFiles } from "./draft.ts";
import type { Words } from "./wording.ts";

export interface DraftScreen {
  words: Words;
  draft: Draft;
  isSending: boolean;
  /** Why it was not sent. */
  fault?: TemplateResult;
  say(message: Message): string;
  change(draft: Draft): void;
  send(): void;
}

const ACCEPTED = ".csv,.tsv,.txt,.gz,.json,.jsonl,.xml,.xlsx,.xlsm,.xls";
const UNITS = ["seconds", "ms", "minutes", "days"] as const;
const FORMATS = ["csv", "jsonl"] as const;
const ENCODING_KEY = "batch.encoding.";

/** Each option's field of `reading.columns`. */
const EVENT_COLUMNS = { student: "student", item: "item", action: "action", time: "time", attempt: "attempt" } as const;
const ANSWER_COLUMNS = { score: "scores", option: "option", duration: "duration" } as const;
const COLUMNS = { ...EVENT_COLUMNS, ...ANSWER_COLUMNS };
const LIST_FIELDS = ["student", "action", "scores"];

export function draftView(screen: DraftScreen): TemplateResult {
  const { words, draft, isSending, fault, say, change, send } = screen;
  const { files, mends } = draft;
  if (files.length === 0 && !mends) {
    return html`<div class="card drop stack">
      <h2>${words["batch.heading"]}</h2><p class="soft">${words["batch.lead"]}</p>
      <div class="actions">${addButton(screen, words["batch.choose"], "primary")}</div>
    </div>`;
  }
  const needsSetting = mends?.state === "done" || /encoding|time-unit|too-long/.test(mends?.reason?.code ?? "");
  return html`<div class="card stack">
    <h2 id="draft" tabindex="-1">${words[mends ? "batch.draft.mending" : "batch.draft"]}</h2>
    ${mends?.reason && html`<p class="fault">${say(mends.reason)}</p>`}
    <fieldset class="stack" ?disabled=${isSending}>
      <ul class="files">${files.map((file) => fileRow(screen, file))}</ul>
      ${mends?.columns?.length ? columnFields(screen, mends.columns) : undefined}
      <details ?open=${needsSetting}><summary>${words["batch.more"]}</summary>${settings(screen)}</details>
      ${fault}
      <div class="actions">
        ${button(words["batch.score"], send, "primary")}
        ${addButton(screen, words["batch.add"])}
        ${button(words["batch.discard"], () => change(EMPTY_DRAFT))}
      </div>
    </fieldset>
    ${isSending ? html`<label class="field"><span>${words["batch.sending"]}</span><progress></progress></label>` : undefined}
  </div>`;
}

/** A log may be gigabytes, so it is left on disk until it is sent. */
function addButton({ draft, change }: DraftScreen, label: string, kind = ""): TemplateResult {
  const chosen = ({ target }: Event): void => {
    const input = target as HTMLInputElement;
    change(withFiles(draft, [...(input.files ?? [])]));
    input.value = "";
  };
  return html`<label class="button ${kind}">${label}<input type="file" class="unseen" accept=${ACCEPTED} multiple @change=${chosen}></label>`;
}

function fileRow({ words, draft, change }: DraftScreen, one: DraftFile): TemplateResult {
  const replace = (...others: DraftFile[]): void =>
    change({ ...draft, files: draft.files.flatMap((each) => (each === one ? others : each)) });
  const roles: Choices = ROLES.map((role) => [role, words[`batch.role.${role}`]]);
  return html`<li>
    ${chooser<Role>(words["batch.role"](one), roles, one.role, (role = "logs") => replace({ ...one, role }))}
    ${button(words["batch.remove"], () => replace(), "", words["batch.remove.named"](one))}
    ${one.file ? undefined : html`<p class="soft">${words["batch.needs.again"](one)}</p>`}
  </li>`;
}

const read = ({ draft, change }: DraftScreen, changes: JobReading): void =>
  change({ ...draft, reading: { ...draft.reading, ...changes } });

function columnFields(screen: DraftScreen, headings: string[]): TemplateResult {
  const { words, draft } = screen;
  const { columns = {} } = draft.reading;
  const choices: Choices = [["", words["batch.automatic"]], ...headings.map((name) => [name, name] as const)];
  const group = (legend: string, options: object): TemplateResult => {
    const fields = (Object.keys(options) as (keyof typeof COLUMNS)[]).map((option) => {
      const field = COLUMNS[option];
      return chooser(words[`batch.option.${option}Column`], choices, [columns[field]].flat()[0], (name) =>
        read(screen, { columns: { ...columns, [field]: name && LIST_FIELDS.includes(field) ? [name] : name } }),
      );
    });
    return html`<fieldset><legend>${legend}</legend><div class="fields">${fields}</div></fieldset>`;
  };
  return html`${group(words["batch.columns"], EVENT_COLUMNS)}${group(words["batch.columns.answers"], ANSWER_COLUMNS)}`;
}

function settings(screen: DraftScreen): TemplateResult {
  const { words, draft, change } = screen;
  const units: Choices = [
    ["", words["batch.automatic"]],
    ...UNITS.map((unit) => [unit, words[`batch.unit.${unit}`]] as const),
  ];
  // A host adds an encoding by adding its entry to the wording.
  const encodings: Choices = Object.entries(words).flatMap(([key, label]) =>
    key.startsWith(ENCODING_KEY) ? [[key.slice(ENCODING_KEY.length), String(label)] as const] : [],
  );
  const formats: Choices = FORMATS.map((format) => [format, words[`batch.format.${format}`]]);
  const { timeUnit, encoding = "utf-8" } = draft.reading;
  return html`<div class="fields">
    ${chooser<(typeof UNITS)[number]>(words["batch.option.timeUnit"], units, timeUnit, (unit) => read(screen, { timeUnit: unit }))}
    ${chooser(words["batch.option.encoding"], encodings, encoding, (label) => read(screen, { encoding: label }))}
    ${chooser<(typeof FORMATS)[number]>(words["batch.format"], formats, draft.format ?? "csv", (format) => change({ ...draft, format }))}
  </div>`;
}
