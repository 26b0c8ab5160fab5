/** `<workings-exam>`. The report and its charts are heavy, so they load when the first one is put on a page. */
import { html, type PropertyDeclarations, type TemplateResult } from "lit";
import { defineElement, WorkingsElement } from "../base/element.ts";

/**
 * Mock exams: upload marks or take those of the online test, correct how they are read, and read and print the findings.
 *
 * @fires workings-exam-shown When an exam is opened or its figures change, with `{ sheet }`, an `AnalysedSheet`.
 * @example
 * <workings-exam api="https://workings.example.org" token="…" cohort="…"></workings-exam>
 */
export class WorkingsExam extends WorkingsElement<Record<never, string>> {
  static override properties: PropertyDeclarations = { loaded: { state: true } };

  protected readonly english = {};
  declare private loaded?: "yes" | "failed";

  override connectedCallback(): void {
    super.connectedCallback();
    this.load();
  }

  private async load(): Promise<void> {
    try {
      (await import("./workspace.ts")).defineWorkspace();
      this.loaded = "yes";
    } catch {
      this.loaded = "failed";
    }
  }

  protected override render(): TemplateResult {
    if (this.loaded === "failed") return this.renderFailure({ status: 0 }, () => this.load());
    if (!this.loaded) return html`<p class="soft" role="status">${this.words.loading}</p>`;
    const { api, token, cohort, names, titles, wording } = this;
    return html`<workings-exam-workspace .api=${api} .token=${token} .cohort=${cohort}
      .names=${names} .titles=${titles} .wording=${wording}></workings-exam-workspace>`;
  }
}

defineElement("workings-exam", WorkingsExam);
