/** All of `<workings-exam>`: which exam is open, its tabs, and what they share. */
import { type CSSResultGroup, html, type PropertyValues, type TemplateResult } from "lit";
import { parseAddress } from "../../core/cohort/addresses.ts";
import type { CohortAnalysis } from "../../core/cohort/analysis.ts";
import { selectClasses } from "../../core/cohort/classes.ts";
import { UNTITLED } from "../../core/cohort/sheet.ts";
import type { Message } from "../../core/messages/index.ts";
import type { OptionSpelling } from "../../core/messages/options.ts";
import { ownValue } from "../../core/own-value.ts";
import type { AnalysedSheet } from "../../protocol/cohorts.ts";
import { subtitle } from "../../reports/cohort/report.ts";
import { button, chooser, fileButton, heldInOrder } from "../base/controls.ts";
import { defineElement } from "../base/element.ts";
import { MessageElement } from "../base/message-element.ts";
import { distinctNames } from "../base/namesakes.ts";
import { type StoredValue, tabValue } from "../base/stored-value.ts";
import { baseStyles } from "../base/styles.ts";
import { workspaceStyles } from "../base/workspace-styles.ts";
import { questionDialog } from "./dialog.ts";
import { type Labeller, labellerFor } from "./labels.ts";
import { ReportMarkup } from "./markup.ts";
import { refusal } from "./refusal.ts";
import { takeFiles } from "./replacing.ts";
import { classesOf, reportView } from "./report-view.ts";
import { type Part, type Question, type Screen, TABS, type View } from "./screen.ts";
import { ExamSession } from "./session.ts";
import { settingsView, sheetChoices } from "./settings-view.ts";
import { sheetView } from "./sheet-view.ts";
import { studentsView } from "./students-view.ts";
import { examStyles } from "./styles.ts";
import { EXAM_WORDING } from "./wording.ts";

const FIRST_VIEW: View = { tab: "report", classes: [] };

class ExamWorkspace extends MessageElement<typeof EXAM_WORDING> {
  static override styles: CSSResultGroup = [baseStyles, workspaceStyles, examStyles];

  protected readonly english = EXAM_WORDING;
  #session?: ExamSession;
  #view = FIRST_VIEW;
  /** With what it is about. Its answer must not go to another exam, nor its text outlast the class. */
  #asked?: { question: Question; about: unknown[] };
  /** Drawing the report takes a while, so what it is drawn from is kept until one of these changes. */
  #labelled?: { from: unknown[]; say: Labeller["say"]; shown?: CohortAnalysis };

  get #storedView(): StoredValue<View> {
    return tabValue(`workings-exam ${this.cohort}`);
  }

  get #subject(): unknown[] {
    return [this.#session, this.#session?.saved?.id, this.#session?.files];
  }

  protected override willUpdate(changed: PropertyValues): void {
    const before = this.client;
    super.willUpdate(changed);
    // A fresh token for the same class is no reason to let go of the teacher's files.
    if (changed.has("cohort") || changed.has("api") || !this.client) this.#session = undefined;
    if (this.client !== before) this.#session?.checkAccess();
    const subject = this.#subject;
    if (this.#asked?.about.some((each, index) => each !== subject[index])) this.#asked = undefined;
    if (this.#session || !this.client || !this.cohort) return;
    this.#view = { ...FIRST_VIEW, ...this.#storedView.read() };
    const { client: first, cohort } = this;
    const session: ExamSession = new ExamSession(cohort, {
      client: () => this.client ?? first,
      onChange: () => this.requestUpdate(),
      onShown: (sheet) => session === this.#session && this.#onShown(sheet),
    });
    this.#session = session;
    session.open(this.#view.sheet);
  }

  #onShown(sheet: AnalysedSheet): void {
    const classes = this.#view.classes.filter((name) => classesOf(sheet.analysis).includes(name));
    // New marks open on the sheet where a cell needs checking, or the teacher is already correcting them.
    const { files, canUndo } = this.#session ?? {};
    const tab = files && (canUndo || sheet.analysis.issues.some(({ cell }) => parseAddress(cell))) ? "sheet" : "report";
    if (sheet.id !== this.#view.sheet) this.#view = { ...FIRST_VIEW, tab };
    this.#go({ sheet: sheet.id, ...(sheet.id === this.#view.sheet && { classes }) });
    this.emit("workings-exam-shown", { sheet });
  }

  async #go(changes: Partial<View>, focus?: string): Promise<void> {
    this.#view = { ...this.#view, ...changes };
    this.#storedView.write(this.#view);
    this.requestUpdate();
    if (!focus) return;
    await this.updateComplete;
    this.renderRoot.querySelector<HTMLElement>(focus)?.focus();
    if (focus === ".panel") this.renderRoot.querySelector(".tabs")?.scrollIntoView({ block: "nearest" });
  }

  async #ask(question: Question): Promise<void> {
    this.#asked = { question, about: this.#subject };
    this.requestUpdate();
    await this.updateComplete;
    const dialog = this.renderRoot.querySelector("dialog");
    if (!dialog?.open) dialog?.showModal();
    dialog?.querySelector<HTMLInputElement>("input:focus")?.select();
  }

  /** A control that goes with the thing it mended would leave the keyboard at the top of the host's page. */
  protected override update(changed: PropertyValues): void {
    const root = this.renderRoot as ShadowRoot;
    const hadFocus = root.activeElement !== null;
    super.update(changed);
    if (hadFocus && !root.activeElement)
      root.querySelector<HTMLElement>(".panel, .exam")?.focus({ preventScroll: true });
  }

  #word(message: Message): string {
    const words: Record<string, unknown> = this.words;
    const spell: OptionSpelling = (option) => {
      const name = words[`exam.option.${option}`];
      return typeof name === "string" ? this.words["exam.control"]({ name }) : undefined;
    };
    return this.say(message, spell);
  }

  #screen(session: ExamSession): Screen {
    const { saved, isOnline } = session;
    const { classes } = this.#view;
    const students = (isOnline && saved?.analysis.students.map(({ student }) => student)) || [];
    const nameOf = distinctNames(students, (student) => this.nameOf(student), this.words);
    const titleOf = (item: string): string => this.titleOf(item);
    const itemOf = (question: string): string | undefined =>
      isOnline || saved?.settings.model ? (ownValue(saved?.settings.questionMap, question) ?? question) : undefined;
    const labeller = (hidesIds: boolean): Labeller =>
      labellerFor(saved?.analysis, { nameOf, titleOf, hidesIds, itemOf, word: (message) => this.#word(message) });
    const chosen = (): CohortAnalysis => {
      const { analysis, name } = saved as AnalysedSheet;
      const titled =
        analysis.title === UNTITLED ? { ...analysis, title: name.replace(/\.\w+(?=, |$)/g, "") } : analysis;
      return classes.length > 0 ? selectClasses(titled, classes) : titled;
    };
    const from = [saved, classes.join("\n"), this.names, this.titles, this.wording];
    if (!this.#labelled?.from.every((each, index) => each === from[index])) {
      const { say, label } = labeller(isOnline);
      this.#labelled = { from, say, shown: saved && label(chosen()) };
    }
    return {
      ...this.#labelled,
      words: isOnline ? { ...this.words, "report.topics.none": this.words["exam.online.noTopics"] } : this.words,
      session,
      view: this.#view,
      forExport: () => labeller(false).label(chosen()),
      go: (changes, focus) => session === this.#session && void this.#go(changes, focus),
      ask: (question) => session === this.#session && void this.#ask(question),
      nameOf,
      titleOf,
    };
  }

  protected override render(): TemplateResult {
    const { words } = this;
    const session = this.#session;
    if (!session) return html`<p class="soft" role="status">${words.loading}</p>`;
    const screen = this.#screen(session);
    const { failure, isBusy } = session;
    const dragged = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      (event.currentTarget as Element).classList.toggle("over", event.type === "dragover");
      if (event.type === "drop") heldInOrder([...event.dataTransfer.files]).then((files) => addExam(screen, files));
    };
    const close = (): void => this.renderRoot.querySelector("dialog")?.close();
    const refused = failure && refusal(screen, failure.error as object);
    return html`<div class="exam stack" tabindex="-1" data-busy=${isBusy} @dragover=${dragged} @dragleave=${dragged} @drop=${dragged}>
      ${session.sheets && examBar(screen)}
      <p class="busy" role="status">${isBusy ? html`<span>${words[session.sheets ? "exam.working" : "loading"]}</span>` : undefined}</p>
      ${openExam(screen, refused ?? (failure && this.renderFailure(failure.error, failure.retry)), !refused)}
      ${this.#asked && questionDialog(this.#asked.question, words, close)}
    </div>`;
  }
}

/** A file with the name of one that is here may be its correction, or next term's export. Only the teacher knows. */
function addExam(screen: Screen, files: File[]): void {
  const { words, session, ask, go } = screen;
  go({ table: undefined, cell: undefined });
  const name = files.map((file) => file.name).join(", ");
  const namesake = session.sheets?.filter((sheet) => sheet.name === name).at(-1);
  if (!namesake) return void session.add(files);
  const replace = async (): Promise<void> => {
    if (session.saved?.id !== namesake.id) await session.open(namesake.id);
    if (session.saved?.id === namesake.id) await takeFiles(screen, files);
  };
  ask({
    title: words["exam.namesake.title"]({ name: sheetChoices(words, [namesake])[0][1] }),
    body: () => html`<p>${words["exam.namesake.lead"]}</p>`,
    confirm: words["exam.replace"],
    answer: replace,
    alternative: { label: words["exam.namesake.keepBoth"], choose: () => session.add(files) },
  });
}

function examBar(screen: Screen): TemplateResult {
  const { words, session } = screen;
  const { sheets = [], saved, files } = session;
  const isEmpty = sheets.length === 0 && !files;
  const adding = html`<div class="actions">
    ${fileButton(words["exam.add"], (chosen) => addExam(screen, chosen), { kind: isEmpty ? "primary" : "" })}
    ${button(words["exam.online.add"], () => session.addOnline(words["exam.online.name"]))}</div>`;
  if (isEmpty)
    return html`<div class="card drop stack"><h2>${words["exam.empty.heading"]}</h2><p class="soft">${words["exam.empty.lead"]}</p>${adding}</div>`;
  const choices = [
    ...(saved ? [] : [["", files ? words["exam.unsaved"] : ""] as const]),
    ...sheetChoices(words, sheets),
  ];
  return html`<div class="actions spread bottom">${chooser(words["exam.choose"], choices, saved?.id, (id) => id && session.open(id))}${adding}</div>`;
}

/** @param offersUndo A refusal has its own button for that. */
function openExam(screen: Screen, fault: Part, offersUndo: boolean): Part {
  const { words, session, view, shown, go } = screen;
  const { saved, files } = session;
  if (!saved || !shown) {
    const name = files?.map((file) => file.name).join(", ");
    return html`${name && html`<h2>${name}</h2>`}${fault}${session.preview && fault && html`<div class="panel stack" tabindex="-1">${sheetView(screen)}</div>`}`;
  }
  const { length: issues } = saved.analysis.issues;
  const awaited = saved.analysis.messages.find((message) => message.code === "marks-awaited");
  const adaptive = saved.analysis.messages.find(({ code }) => code === "totals-adaptive");
  const tab = (name: View["tab"]): TemplateResult =>
    html`<button aria-current=${name === view.tab} @click=${() => go({ tab: name })}>${words[`exam.view.${name}`]}
      ${name === "sheet" && issues > 0 ? html`<span class="tag warm">${words["exam.toCheck"]({ count: issues })}</span>` : undefined}</button>`;
  const panels = {
    report: () => reportView(screen, shown),
    students: () => studentsView(screen, shown),
    sheet: () => sheetView(screen),
    settings: () => settingsView(screen, saved),
  };
  return html`<div class="actions spread">
      <div><h2>${shown.title}</h2><p class="soft">${subtitle(shown, words)}</p></div>
      <div class="actions">
        ${session.canUndo && offersUndo ? button(words["exam.undo"], () => session.undo()) : undefined}
        ${session.isOnline ? button(words["exam.online.refresh"], () => session.refresh()) : fileButton(words["exam.corrected"], (chosen) => takeFiles(screen, chosen))}
      </div>
    </div>
    ${fault}
    ${awaited && html`<p class="fault">${words["exam.online.provisional"](awaited.values)}</p>`}
    ${adaptive && html`<p class="fault">${screen.say(adaptive)}</p>`}
    <div class="tabs" role="group" aria-label=${words["exam.views"]}>${TABS.map(tab)}</div>
    ${view.tab === "report" || view.tab === "students" ? undefined : html`<p class="soft" role="status">${words["exam.result"](saved.analysis.summary)}</p>`}
    <div class="panel stack" tabindex="-1">${panels[view.tab]()}</div>`;
}

export function defineWorkspace(): void {
  defineElement("workings-exam-markup", ReportMarkup);
  defineElement("workings-exam-workspace", ExamWorkspace);
}
