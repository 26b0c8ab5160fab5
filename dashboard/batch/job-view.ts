/** One job: where it has got to, what it found, and what can be done with it. */
import { html, nothing, type TemplateResult } from "lit";
import type { Message } from "../../core/messages/index.ts";
import { isRunning, type Job, type JobResult } from "../../protocol/jobs.ts";
import { button } from "../base/controls.ts";
import type { Words } from "./wording.ts";

export type JobCommand = "estimates" | "rejected" | "mend" | "stop" | "resume" | "ask" | "keep" | "delete";

export interface JobScreen {
  words: Words;
  /** The job whose deletion awaits a yes or a no. */
  asking?: string;
  say(message: Message): string;
  titleOf(item: string): string;
  run(command: JobCommand, job: Job): void;
}

/** Notes that bear on whether the results can be relied on. The rest only say what was read. */
const WARNINGS: Message["code"][] = ["attempts-warned", "attempts-unscored", "several-tests-scored", "rows-unmatched"];
/** Failures that are no fault of the files. */
const PASSING: Message["code"][] = ["job-worker-failed", "job-worker-died", "job-disk-full", "job-store-failed"];
const MOST_FILES_NAMED = 3;

const isWarning = ({ code }: Message): boolean => WARNINGS.includes(code);
const hasWarnings = ({ rejectedRows, changedItems, messages }: JobResult): boolean =>
  rejectedRows > 0 || changedItems.length > 0 || messages.some(isWarning);
const canResume = ({ state, reason }: Job): boolean => (reason ? PASSING.includes(reason.code) : state === "cancelled");

export const isRefused = (job: Job): boolean => job.state === "failed" && !canResume(job);

export const jobName = ({ files }: Job, words: Words): string =>
  words["batch.files"]({ name: files.slice(0, MOST_FILES_NAMED).join(", "), count: files.length - MOST_FILES_NAMED });

export const stateLabel = ({ state, result }: Job, words: Words): string =>
  words[`batch.state.${result && hasWarnings(result) ? "warned" : state}`];

export function jobView(screen: JobScreen, job: Job, fault?: TemplateResult): TemplateResult {
  const { words, say } = screen;
  const { state, result, reason, progress } = job;
  const label = stateLabel(job, words);
  const tone = result && !hasWarnings(result) ? "good" : result || reason ? "warm" : "";
  const started = new Date(job.createdAt).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });
  return html`<li class="card stack">
    <div>
      <h3 tabindex="-1" data-job=${job.job}>${jobName(job, words)} <span class="tag ${tone}">${label}</span></h3>
      <p class="soft">${started}</p>
    </div>
    ${isRunning(state) ? html`<progress aria-label=${label} value=${progress?.done || nothing} max=${progress?.total ?? nothing}></progress>` : undefined}
    ${state === "awaiting-upload" ? html`<p>${words["batch.unsent"]}</p>` : undefined}
    ${reason && html`<p class="fault">${say(reason)}</p>`}
    ${result && findings(screen, result)}
    ${fault}
    <div class="actions">${commands(screen, job)}</div>
  </li>`;
}

function findings(screen: JobScreen, result: JobResult): TemplateResult {
  const { words, say } = screen;
  const { attempts, rejectedRows, changedItems, messages } = result;
  const list = (texts: string[]): TemplateResult =>
    html`<ul class="notes">${texts.map((text) => html`<li>${text}</li>`)}</ul>`;
  const warnings = messages.filter(isWarning).flatMap((message) => {
    if (message.code !== "attempts-warned") return say(message);
    const { count, warning } = message.values;
    // Changed items have a list of their own.
    return warning.code === "changed-items" ? [] : words["batch.warned"]({ count, warning: say(warning as Message) });
  });
  if (rejectedRows > 0) warnings.unshift(words["batch.rejected"]({ count: rejectedRows }));
  const notes = messages.filter((message) => !isWarning(message) && !/^batch-.*-changed$/.test(message.code));
  return html`<p>${words["batch.scored"]({ count: attempts })}</p>
    ${changedItems.length > 0 ? changedView(screen, result) : undefined}
    ${warnings.length > 0 ? html`<div class="fault">${list(warnings)}</div>` : undefined}
    <details><summary>${words["batch.notes"]}</summary>${list(notes.map((message) => say(message)))}</details>`;
}

function changedView({ words, say, titleOf }: JobScreen, { changedItems, messages }: JobResult): TemplateResult {
  const reasons = new Map(
    messages.flatMap(({ code, values }) =>
      code === "batch-item-changed" ? [[values.item, values.reasons as Message[]]] : [],
    ),
  );
  const items = changedItems.map(
    (item) =>
      html`<li><b>${titleOf(item)}</b> ${reasons
        .get(item)
        ?.map((reason) => say(reason))
        .join(" ")}</li>`,
  );
  return html`<div class="fault"><h4>${words["batch.changed"]({ count: items.length })}</h4><ul class="notes">${items}</ul></div>`;
}

function commands({ words, asking, run }: JobScreen, job: Job): unknown[] {
  const command = (name: JobCommand, label: string, kind?: string): TemplateResult =>
    button(label, () => run(name, job), kind);
  if (isRunning(job.state)) return [command("stop", words["batch.stop"])];
  const isAsking = asking === job.job;
  return [
    job.result && command("estimates", words["batch.download"], "primary"),
    job.result?.rejectedRows ? command("rejected", words["batch.download.rejected"]) : undefined,
    canResume(job) ? command("resume", words["batch.resume"], "primary") : undefined,
    command("mend", words["batch.mend"]),
    // Keep takes the place of Delete, and the keyboard with it, so that a second press does no harm.
    isAsking ? command("keep", words["batch.delete.keep"]) : command("ask", words["batch.delete"]),
    isAsking ? command("delete", words["batch.delete.sure"], "danger") : undefined,
  ];
}
