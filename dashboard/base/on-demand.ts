/** An element whose weight loads only when the first one is put on a page. */
import { html, type PropertyDeclarations, type TemplateResult } from "lit";
import { WorkingsElement } from "./element.ts";

export abstract class OnDemandElement extends WorkingsElement<Record<never, string>> {
  static override properties: PropertyDeclarations = { loaded: { state: true } };

  protected readonly english = {};
  declare private loaded?: "yes" | "failed";

  protected abstract importWorkspace(): Promise<{ defineWorkspace(): void }>;
  /** The element that `defineWorkspace` defines, given this one's properties. */
  protected abstract renderWorkspace(): TemplateResult;

  override connectedCallback(): void {
    super.connectedCallback();
    this.load();
  }

  protected async load(): Promise<void> {
    try {
      (await this.importWorkspace()).defineWorkspace();
      this.loaded = "yes";
    } catch {
      this.loaded = "failed";
    }
  }

  protected override render(): TemplateResult {
    if (this.loaded === "failed") return this.renderFailure({ status: 0 }, () => this.load());
    return this.loaded ? this.renderWorkspace() : html`<p class="soft" role="status">${this.words.loading}</p>`;
  }
}
