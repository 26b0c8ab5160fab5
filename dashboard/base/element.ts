/** What the dashboard's elements share: the API, the host's names and wording, and events. */
import {
  type CSSResultGroup,
  html,
  LitElement,
  type PropertyDeclarations,
  type PropertyValues,
  type TemplateResult,
} from "lit";
import { ownValue } from "../../core/own-value.ts";
import { type Client, type ClientOptions, createClient } from "../../sdk/client/index.ts";
import { baseStyles } from "./styles.ts";
import { BASE_WORDING, failureKey, type WordingTable, withEntries } from "./wording.ts";

/** What to show for an id. It stays in the browser, so the server needs no names. */
export type Labels = Readonly<Record<string, string>> | ((id: string) => string | undefined);

const labelOf = (labels: Labels | undefined, id: string): string =>
  (typeof labels === "function" ? labels(id) : ownValue(labels ?? {}, id)) || id;

export abstract class WorkingsElement<Words extends WordingTable> extends LitElement {
  static override styles: CSSResultGroup = baseStyles;
  static override properties: PropertyDeclarations = {
    api: {},
    token: {},
    cohort: {},
    names: { type: Object },
    titles: { type: Object },
    wording: { type: Object },
  };

  /** Where the API is mounted, without `/v1`. */
  declare api?: string;
  /** A cohort's token, or a function that gets a fresh one. */
  declare token?: ClientOptions["token"];
  /** The `id` that came with the token. */
  declare cohort?: string;
  /** Students' names, by id. */
  declare names?: Labels;
  /** Items' titles, by id. */
  declare titles?: Labels;
  /** Entries that replace the English. */
  declare wording?: WordingTable;

  protected abstract readonly english: Words;
  /** Undefined until `api` and `token` are both set. It is replaced only when the element must start again. */
  protected client?: Client;
  #words?: { from?: WordingTable; table: Words & typeof BASE_WORDING };

  protected override willUpdate(changed: PropertyValues): void {
    const { api, token } = this;
    // React makes a new function at every render, which is no reason to start again.
    const isSameToken =
      !changed.has("token") || [token, changed.get("token")].every((one) => typeof one === "function");
    if (isSameToken && !changed.has("api") && !changed.has("cohort")) return;
    this.client = typeof api === "string" && token ? this.connect() : undefined;
  }

  protected connect(fetch?: ClientOptions["fetch"]): Client {
    const token = (): string | Promise<string> => (typeof this.token === "function" ? this.token() : `${this.token}`);
    return createClient({ url: this.api ?? "", token, fetch });
  }

  protected get words(): Words & typeof BASE_WORDING {
    if (!this.#words || this.#words.from !== this.wording)
      this.#words = { from: this.wording, table: withEntries({ ...BASE_WORDING, ...this.english }, this.wording) };
    return this.#words.table;
  }

  protected nameOf(student: string): string {
    return labelOf(this.names, student);
  }

  protected titleOf(item: string): string {
    return labelOf(this.titles, item);
  }

  /** The event bubbles out of shadow roots. Returns false where the host called `preventDefault`. */
  protected emit(type: `workings-${string}`, detail: unknown): boolean {
    return this.dispatchEvent(new CustomEvent(type, { detail, bubbles: true, composed: true, cancelable: true }));
  }

  /** A failed call in plain words, with a button that tries it again. */
  protected renderFailure(error: unknown, retry: () => void): TemplateResult {
    const { words } = this;
    return html`<p class="fault actions" role="alert">
      ${words[failureKey(error)]} <button class="button" @click=${retry}>${words.tryAgain}</button>
    </p>`;
  }
}

/** A page may load the elements twice, as when two of its bundles each hold them. */
export function defineElement(name: `workings-${string}`, element: CustomElementConstructor): void {
  if (!customElements.get(name)) customElements.define(name, element);
}
