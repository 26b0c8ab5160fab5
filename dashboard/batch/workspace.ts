/** All of `<workings-batch>`: the files being got ready, above the jobs that have been sent. */
import { type CSSResultGroup, css, html, type PropertyValues, type TemplateResult } from "lit";
import { repeat } from "lit/directives/repeat.js";
import type { Message } from "../../core/messages/index.ts";
import type { OptionSpelling } from "../../core/messages/options.ts";
import { isRunning, type Job } from "../../protocol/jobs.ts";
import type { Client } from "../../sdk/client/index.ts";
import { saveFile } from "../base/controls.ts";
import { defineElement } from "../base/element.ts";
import { MessageElement } from "../base/message-element.ts";
import { type StoredValue, tabValue } from "../base/stored-value.ts";
import { baseStyles } from "../base/styles.ts";
import { failureKey } from "../base/wording.ts";
import { workspaceStyles } from "../base/workspace-styles.ts";
import { type Draft, type DraftFile, draftFrom, EMPTY_DRAFT, requestOf, whatIsLacking, withFiles } from "./draft.ts";
import { draftView } from "./draft-view.ts";
import { JobList } from "./job-list.ts";
import { isRefused, type JobCommand, type JobScreen, jobName, jobView, stateLabel } from "./job-view.ts";
import { BATCH_WORDING } from "./wording.ts";

/** What outlives a reload. A file may be named after a student, so the names come from the job again. */
type KeptDraft = Pick<Draft, "reading" | "format"> & { job?: string };

/** Stands for the draft where work is keyed by a job's id. */
const DRAFT = "";

const batchStyles = css`
  .batch { overflow-wrap: anywhere; }
  .batch.over { border-radius: var(--radius); outline: 3px dashed var(--accent); outline-offset: 4px; }
  [tabindex="-1"]:focus-visible { outline: none; }
  .jobs, .files { padding: 0; list-style: none; }
  .files { display: grid; gap: 0.6rem; }
  .files li { display: grid; grid-template-columns: minmax(0, 26rem) max-content; gap: 0.2rem 0.6rem; align-items: end; }
  .files p { grid-column: 1 / -1; }
  h4 { margin: 0 0 0.3rem; }
  summary { width: fit-content; color: var(--accent); cursor: pointer; }
  details[open] > summary { margin-bottom: 0.5rem; }
  progress { width: 100%; accent-color: var(--accent); }
  .button.danger { border-color: var(--warm); color: var(--warm); }
`;

export class BatchWorkspace extends MessageElement<typeof BATCH_WORDING> {
  static override styles: CSSResultGroup = [baseStyles, workspaceStyles, batchStyles];

  protected readonly english = BATCH_WORDING;
  #list?: JobList;
  #listedBy?: Client;
  #draft = EMPTY_DRAFT;
  #toRestore?: KeptDraft;
  #asking?: string;
  #announcement = "";
  /** These three are by job. */
  readonly #sentFiles = new Map<string, DraftFile[]>();
  readonly #busy = new Set<string>();
  readonly #faults = new Map<string, TemplateResult>();

  get #kept(): StoredValue<KeptDraft> {
    return tabValue(`workings-batch ${this.cohort}`);
  }

  startWith(files: File[]): void {
    if (this.#busy.has(DRAFT)) return;
    this.#toRestore = undefined;
    this.#change(withFiles(EMPTY_DRAFT, files));
    this.#focus("#draft");
  }

  override connectedCallback(): void {
    super.connectedCallback();
    this.#list?.refresh();
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#list?.stop();
  }

  protected override willUpdate(changed: PropertyValues): void {
    super.willUpdate(changed);
    if (this.client !== this.#listedBy) {
      this.#listedBy = this.client;
      this.#list?.stop();
      const listeners = { onChange: () => this.requestUpdate(), onEnded: (job: Job) => this.#onEnded(job) };
      this.#list = this.client && new JobList(this.client, listeners);
      this.#list?.refresh();
    }
    if (!this.hasUpdated) this.#toRestore = this.#kept.read();
    if (!this.#toRestore || !this.#list?.jobs) return;
    const { job: id, ...choices } = this.#toRestore;
    const job = this.#list.jobs.find((each) => each.job === id);
    if (job) this.#draft = { ...draftFrom(job), ...choices };
    this.#toRestore = undefined;
  }

  /** A control that goes once it is pressed would leave the keyboard at the top of the host's page. */
  protected override update(changed: PropertyValues): void {
    const root = this.renderRoot as ShadowRoot;
    const hadFocus = root.activeElement !== null;
    super.update(changed);
    if (hadFocus && !root.activeElement)
      (root.querySelector<HTMLElement>("#draft") ?? root.querySelector<HTMLElement>(".batch"))?.focus();
  }

  async #focus(selector: string): Promise<void> {
    await this.updateComplete;
    this.renderRoot.querySelector<HTMLElement>(selector)?.focus();
  }

  #change(draft: Draft): void {
    this.#draft = draft;
    this.#faults.delete(DRAFT);
    this.#kept.write({ job: draft.mends?.job, reading: draft.reading, format: draft.format });
    this.requestUpdate();
  }

  #mend(job: Job): void {
    this.#change(draftFrom(job, this.#sentFiles.get(job.job)));
    this.#focus("#draft");
  }

  #onEnded(job: Job): void {
    const { words } = this;
    this.#announcement = words["batch.announce"]({ name: jobName(job, words), state: stateLabel(job, words) });
    if (isRefused(job) && this.#sentFiles.has(job.job) && this.#draft.files.length === 0) this.#mend(job);
    this.emit("workings-batch-ended", { job });
  }

  /** Does one thing at a time for each job, and shows its failure beside it. */
  async #once(key: string, work: (client: Client, list: JobList) => Promise<unknown>): Promise<void> {
    if (this.#busy.has(key) || !this.client || !this.#list) return;
    this.#busy.add(key);
    this.#faults.delete(key);
    this.requestUpdate();
    await work(this.client, this.#list).catch((error: unknown) =>
      this.#faults.set(
        key,
        this.renderFailure(error, () => this.#once(key, work)),
      ),
    );
    this.#busy.delete(key);
    this.requestUpdate();
  }

  #send(): Promise<void> {
    return this.#once(DRAFT, async (client, list) => {
      const draft = this.#draft;
      const lacking = await whatIsLacking(draft, this.words);
      if (lacking) return this.#refuse(DRAFT, lacking);
      const job = await client.submitJob(requestOf(draft));
      this.#sentFiles.set(job.job, draft.files);
      this.#change(EMPTY_DRAFT);
      list.put(job);
      this.#focus(`[data-job="${job.job}"]`);
      if (!isRunning(job.state)) this.#onEnded(job);
      // Results are kept until the teacher deletes them. A try that gave none is replaced.
      if (draft.mends && !draft.mends.result) this.#run("delete", draft.mends);
    });
  }

  #run(command: JobCommand, job: Job): void {
    const id = job.job;
    this.#asking = command === "ask" ? id : undefined;
    this.requestUpdate();
    if (command === "mend" && !this.#busy.has(DRAFT)) this.#mend(job);
    if (command === "ask" || command === "keep" || command === "mend") return;
    this.#once(id, async (client, list) => {
      if (command === "delete") {
        this.#announcement = "";
        await list.delete(id);
        return this.#draft.mends?.job === id && this.#change(EMPTY_DRAFT);
      }
      if (command === "stop") return list.put(await client.cancelJob(id));
      if (command === "resume") return this.#resume(id, client, list);
      // Links expire, and an erasure has the results written again.
      const latest = await client.readJob(id);
      list.put(latest);
      const link = latest.result?.[command];
      if (link) saveFile(link.name, await (await client.downloadJobFile(link)).blob(), "application/octet-stream");
    });
  }

  async #resume(id: string, client: Client, list: JobList): Promise<void> {
    try {
      list.put(await client.resumeJob(id));
    } catch (error) {
      if (Object(error).code !== "conflict") throw error;
      this.#refuse(id, this.words["batch.resume.refused"]);
    }
  }

  #refuse(key: string, why: string): void {
    this.#faults.set(key, html`<p class="fault" role="alert">${why}</p>`);
  }

  #dragged(event: DragEvent): void {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    (event.currentTarget as Element).classList.toggle("over", event.type === "dragover");
    if (event.type === "drop" && !this.#busy.has(DRAFT))
      this.#change(withFiles(this.#draft, [...event.dataTransfer.files]));
  }

  /** Advice names a control, and so is given only beside the controls. */
  #advise(message: Message): string {
    const words: Record<string, unknown> = this.words;
    const spell: OptionSpelling = (option) => {
      const name = words[`batch.option.${option}`];
      return typeof name === "string" ? this.words["batch.control"]({ name }) : undefined;
    };
    return this.#word(
      message,
      message.code === "missing-column" || message.code === "wrong-encoding" ? spell : undefined,
    );
  }

  #word(message: Message, spell?: OptionSpelling): string {
    if (message.code !== "job-other-items") return this.say(message, spell);
    const examples = message.values.examples.map((item) => this.titleOf(item));
    return this.say({ ...message, values: { ...message.values, examples } }, spell);
  }

  protected override render(): TemplateResult {
    const { words } = this;
    const { jobs, failure } = this.#list ?? {};
    const fault = failure ? this.renderFailure(failure, () => this.#list?.refresh()) : undefined;
    if (!jobs) return fault ?? html`<p class="soft" role="status">${words.loading}</p>`;
    const draft = draftView({
      words,
      draft: this.#draft,
      isSending: this.#busy.has(DRAFT),
      fault: this.#faults.get(DRAFT),
      say: (message) => this.#advise(message),
      change: (changed) => this.#change(changed),
      send: () => this.#send(),
    });
    const screen: JobScreen = {
      words,
      asking: this.#asking,
      say: (message) => this.#word(message),
      titleOf: (item) => this.titleOf(item),
      run: (command, job) => this.#run(command, job),
    };
    const cards = repeat(
      jobs,
      ({ job }) => job,
      (job) => jobView(screen, job, this.#faults.get(job.job)),
    );
    const isStale = failureKey(failure) === "failure.offline";
    return html`<div class="batch stack" tabindex="-1" @dragover=${this.#dragged} @dragleave=${this.#dragged} @drop=${this.#dragged}>
      ${draft}
      ${isStale ? html`<p class="fault" role="alert">${words["batch.stale"]}</p>` : fault}
      ${jobs.length > 0 ? html`<h2>${words["batch.jobs"]}</h2><ul class="jobs stack">${cards}</ul>` : undefined}
      <p class="unseen" role="status">${this.#announcement}</p>
    </div>`;
  }
}

export const defineWorkspace = (): void => defineElement("workings-batch-workspace", BatchWorkspace);
