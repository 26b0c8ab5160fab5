import { html, type TemplateResult } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { defineElement } from "../base/element.ts";
import { OnDemandElement } from "../base/on-demand.ts";
import type { BatchWorkspace } from "./workspace.ts";

/**
 * Batch scoring: upload logs and marks, say which column holds what, follow the job and download its results. The token
 * needs the `jobs` grant.
 *
 * @fires workings-batch-ended When a job that was on screen is done, has failed or is stopped, with `{ job }`, a `Job`.
 * @example
 * <workings-batch api="https://workings.example.org" token="…" cohort="…"></workings-batch>
 */
export class WorkingsBatch extends OnDemandElement {
  /** Shows these files as ready to score, as if the teacher had chosen them. The element must be on a page. */
  async startWith(files: File[]): Promise<void> {
    await this.load();
    await this.updateComplete;
    const workspace = this.renderRoot.querySelector<BatchWorkspace>("workings-batch-workspace");
    await workspace?.updateComplete;
    workspace?.startWith(files);
  }

  protected importWorkspace(): Promise<{ defineWorkspace(): void }> {
    return import("./workspace.ts");
  }

  protected renderWorkspace(): TemplateResult {
    const { api, token, cohort, titles, wording } = this;
    // Nothing of one class, such as an upload on its way, may show in the next.
    return html`${keyed(
      `${api} ${cohort}`,
      html`<workings-batch-workspace .api=${api} .token=${token} .cohort=${cohort}
        .titles=${titles} .wording=${wording}></workings-batch-workspace>`,
    )}`;
  }
}

defineElement("workings-batch", WorkingsBatch);
