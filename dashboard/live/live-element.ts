/** What the class, the student and the item share: following the cohort, saying when it is stale, and opening one another. */
import { type CSSResultGroup, html, type PropertyDeclarations, type PropertyValues, type TemplateResult } from "lit";
import { ESTIMATE_MESSAGES } from "../../core/messages/estimates.ts";
import { FLAG_MESSAGES } from "../../core/messages/flags.ts";
import type { Message } from "../../core/messages/index.ts";
import { ownValue } from "../../core/own-value.ts";
import { hashText } from "../../core/random.ts";
import type { Client, CohortAttempt } from "../../sdk/client/index.ts";
import { withDeadline } from "../../sdk/client/retry.ts";
import { WorkingsElement } from "../base/element.ts";
import { distinctNames } from "../base/namesakes.ts";
import { type StoredValue, tabValue } from "../base/stored-value.ts";
import { baseStyles } from "../base/styles.ts";
import { type BASE_WORDING, wordByEntry } from "../base/wording.ts";
import { Feed, type Follower, type Snapshot } from "./feed.ts";
import type { Scene } from "./parts.ts";
import type { Reading } from "./reading.ts";
import { liveStyles } from "./styles.ts";
import type { LIVE_WORDING } from "./wording.ts";

/** The `detail` of each event. An open event may be cancelled, for the host to show that view where it likes. */
export interface LiveEvents {
  "workings-student-open": { student: string; attempt: string };
  "workings-item-open": { item: string };
  "workings-class-change": { attempts: CohortAttempt[] };
  "workings-connection": { state: Connection };
}

type Connection = "live" | "stale" | "refused";

/** Where the teacher is. It outlives a reload, so it holds no student's id or name. */
export interface View {
  /** A hash of the student or item whose element they were opened over. */
  about?: number;
  /** The views opened over this element's own, oldest first. */
  opened?: Opened[];
  tab?: "students" | "items";
  studentOrder?: string;
  itemOrder?: string;
}

type Opened = { attempt: string; item?: undefined } | { item: string; attempt?: undefined };

/** The messages that a class's rows hold. The whole catalogue would be a third of the first load. */
const MESSAGES: Record<string, (values: never) => string> = { ...FLAG_MESSAGES, ...ESTIMATE_MESSAGES };

/** The client sends a read again once it has hung for this long. */
const READ_MS = 10_000;

export abstract class LiveElement<Words extends typeof LIVE_WORDING> extends WorkingsElement<Words> {
  static override styles: CSSResultGroup = [baseStyles, liveStyles];
  static override properties: PropertyDeclarations = {
    snapshot: { state: true },
    isPaused: { state: true },
    view: { state: true },
    isInner: { attribute: false },
  };

  /** `isOld` where its attempts are from before a pause or a new token. */
  declare protected snapshot: Snapshot & { isOld?: boolean };
  declare protected view: View;
  declare private isPaused: boolean;
  /** Set where another element has opened this one. That one then keeps the view and tells the host. */
  declare private isInner?: boolean;
  /** For what is read beside the class. */
  protected reader?: Client;
  /** Counts the times that the server has come within reach. What was read before then may have failed. */
  protected reconnections = 0;
  #following?: { feed: Feed; follower: Follower };
  #source?: { client?: Client; key: string; subject?: string };
  #connection?: Connection;
  #focused?: HTMLElement;

  constructor() {
    super();
    this.snapshot = { ageSeconds: 0 };
    this.view = {};
    this.isPaused = false;
  }

  /** Which student or item is shown. */
  protected abstract get subject(): string | undefined;
  protected abstract heading(scene: Scene<Words & typeof BASE_WORDING>): string;
  protected abstract renderView(scene: Scene<Words & typeof BASE_WORDING>, attempts: CohortAttempt[]): unknown;
  /** Called before each drawing of the element's own view, to read what it needs beside the class. */
  protected read?(reader: Client, attempts: CohortAttempt[]): void;

  override connectedCallback(): void {
    super.connectedCallback();
    this.requestUpdate();
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#leave();
  }

  protected override willUpdate(changed: PropertyValues): void {
    super.willUpdate(changed);
    const { client, cohort, subject } = this;
    const before = this.#source;
    const key = `${this.localName} ${cohort}`;
    this.#source = { client, key, subject };
    if (client !== before?.client) {
      this.#leave();
      this.reader = client && this.connect((url, init) => fetch(url, { ...init, signal: withDeadline(READ_MS) }));
    }
    if (key !== before?.key || changed.has("api") || !client) this.snapshot = { ageSeconds: 0 };
    if (key !== before?.key || subject !== before.subject) {
      this.isPaused = false;
      const about = hashText(subject ?? "");
      const kept = this.#kept?.read();
      this.view = kept?.about === about ? kept : { about };
      if (subject) this.go({});
    }

    if (this.isPaused || !this.isConnected) this.#leave();
    else if (client && cohort) this.#following ??= this.#join(client);
    const { attempts } = this.snapshot;
    if (this.reader && attempts && !this.#top && this.#following) this.read?.(this.reader, attempts);
    this.#focused = (this.shadowRoot?.activeElement as HTMLElement | null) ?? undefined;
  }

  /** A row that moves up the list is taken out of the page and put back, which would cost it the keyboard. */
  protected override updated(): void {
    if (this.#focused?.isConnected && !this.shadowRoot?.activeElement) this.#focused.focus({ preventScroll: true });
  }

  #join(client: Client): { feed: Feed; follower: Follower } {
    const { api, cohort } = this;
    const follower: Follower = { api, cohort, token: () => this.token, receive: (snapshot) => this.#receive(snapshot) };
    return { feed: Feed.join(follower, client), follower };
  }

  #leave(): void {
    this.#following?.feed.leave(this.#following.follower);
    this.#following = undefined;
  }

  #receive(snapshot: Snapshot): void {
    const { attempts, isStale, refusal } = snapshot;
    const before = this.snapshot;
    // After a pause or a new token, what is on screen stays until the first answer. It goes if it is no longer theirs to see.
    if (refusal && refusal.status !== 401) this.snapshot = { ageSeconds: 0, refusal };
    else this.snapshot = attempts ? snapshot : { ...before, isStale, refusal, isOld: true };
    const state = refusal ? "refused" : isStale ? "stale" : attempts && "live";
    const isNewState = state && state !== this.#connection;
    if (isNewState) this.#connection = state;
    if (isNewState && state === "live") this.reconnections++;
    if (this.isInner) return;
    if (attempts && attempts !== before.attempts) this.emit("workings-class-change", { attempts });
    if (isNewState) this.emit("workings-connection", { state });
  }

  get #kept(): StoredValue<View> | undefined {
    return this.isInner ? undefined : tabValue(`${this.localName} ${this.cohort}`);
  }

  get #top(): Opened | undefined {
    return this.view.opened?.at(-1);
  }

  protected go(changes: View): void {
    this.view = { ...this.view, ...changes };
    this.#kept?.write(this.view);
  }

  #open(type: "workings-student-open" | "workings-item-open", detail: Opened & { student?: string }): void {
    const { student, ...opened } = detail;
    if (!this.emit(type, detail)) return;
    this.go({ opened: [...(this.view.opened ?? []), opened] });
    this.#focusOn(".back");
  }

  /** The host hears an inner view's event from this element, and may cancel it there. */
  #openFromInner = (event: CustomEvent): void => {
    event.stopPropagation();
    event.preventDefault();
    this.#open(event.type as "workings-item-open", event.detail);
  };

  #back(): void {
    const { attempt, item } = this.#top ?? {};
    this.go({ opened: this.view.opened?.slice(0, -1) });
    this.#focusOn(".back", `[data-opens="${CSS.escape(attempt ?? item ?? "")}"]`, "h2");
  }

  async #focusOn(...selectors: string[]): Promise<void> {
    await this.updateComplete;
    selectors.flatMap((selector) => this.renderRoot.querySelector<HTMLElement>(selector) ?? [])[0]?.focus();
  }

  protected override render(): TemplateResult {
    const { api, token, cohort, names, titles, wording, words } = this;
    const top = this.#top;
    if (top) {
      return html`<button class="button back" @click=${this.#back}><span aria-hidden="true">←</span> ${words["live.back"]}</button>
        <div @workings-student-open=${this.#openFromInner} @workings-item-open=${this.#openFromInner}>${
          top.attempt === undefined
            ? html`<workings-item .isInner=${true} .api=${api} .token=${token} .cohort=${cohort} .names=${names} .titles=${titles} .wording=${wording} .item=${top.item}></workings-item>`
            : html`<workings-student .isInner=${true} .api=${api} .token=${token} .cohort=${cohort} .names=${names} .titles=${titles} .wording=${wording} .attempt=${top.attempt}></workings-student>`
        }</div>`;
    }
    const scene = this.#scene();
    const { attempts, isStale, refusal, isOld } = this.snapshot;
    const state = this.isPaused ? "paused" : isStale || refusal ? "stale" : isOld ? "connecting" : "live";
    const pause = html`<div class="actions">
      <span class="tag ${state === "live" ? "good" : "warm"}" role="status">${words[`live.${state}`]}</span>
      <button class="button" @click=${() => (this.isPaused = !this.isPaused)}>${words[this.isPaused ? "live.resume" : "live.pause"]}</button></div>`;
    return html`<div class="view"><div class="card stack">
      <div class="actions spread"><h2 tabindex="-1" dir="auto">${this.heading(scene)}</h2>${attempts && pause}</div>
      ${this.#renderNotice()}
      ${attempts ? this.renderView(scene, attempts) : state === "stale" ? undefined : this.renderLoading()}
    </div></div>`;
  }

  #renderNotice(): TemplateResult | undefined {
    const { words } = this;
    const { heardAt, isStale, refusal } = this.snapshot;
    const retry = (): void => this.#following?.feed.restart();
    const asAt = heardAt && words["live.asAt"]({ at: heardAt });
    if (this.isPaused) return html`<p class="soft">${asAt}</p>`;
    if (refusal) return html`${this.renderFailure(refusal, retry)}${asAt && html`<p class="soft">${asAt}</p>`}`;
    return isStale ? this.#renderNoAnswer(retry, asAt) : undefined;
  }

  #renderNoAnswer(retry: () => void, asAt?: string): TemplateResult {
    const { words } = this;
    return html`<p class="fault actions spread" role="alert">
      ${words["live.noAnswer"]} ${asAt} <button class="button" @click=${retry}>${words["live.tryNow"]}</button></p>`;
  }

  protected renderLoading(): TemplateResult {
    return html`<p class="soft">${this.words.loading}</p>`;
  }

  /** What it holds, and what is wrong with it. The class's own notice covers a lost connection. */
  protected renderReading<T>(reading: Reading<T>, draw: (value: T) => unknown): TemplateResult {
    const { value, error, isLate, retry } = reading;
    const isSaid = this.snapshot.isStale || this.snapshot.refusal;
    const fault = isSaid ? undefined : isLate ? this.#renderNoAnswer(retry) : error && this.renderFailure(error, retry);
    return html`${fault || undefined}${value ? draw(value) : fault || isSaid ? undefined : this.renderLoading()}`;
  }

  #scene(): Scene<Words & typeof BASE_WORDING> {
    const { words } = this;
    const students = this.snapshot.attempts?.map(({ student }) => student) ?? [];
    const nameOf = distinctNames(students, (student) => this.nameOf(student), words);
    return {
      words,
      ageSeconds: this.snapshot.ageSeconds,
      nameOf({ student, attempt }) {
        const name = nameOf(student);
        return attempt ? words["live.retake"]({ name, attempt }) : name;
      },
      titleOf: (item) => this.titleOf(item),
      say: (message) => {
        const { item }: { item?: string } = Object(message.values);
        const titled = (
          item ? { ...message, values: { ...message.values, item: this.titleOf(item) } } : message
        ) as Message;
        return (
          wordByEntry(words, titled) ?? ownValue(MESSAGES, titled.code)?.(titled.values as never) ?? words["live.doubt"]
        );
      },
      openStudent: ({ id, student }) => this.#open("workings-student-open", { student, attempt: id }),
      openItem: (item) => this.#open("workings-item-open", { item }),
    };
  }
}
