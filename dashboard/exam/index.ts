/** `<workings-exam>`. The report and its charts are heavy, so they load when the first one is put on a page. */
import { html, type TemplateResult } from "lit";
import { defineElement } from "../base/element.ts";
import { OnDemandElement } from "../base/on-demand.ts";

/**
 * Mock exams: upload marks or take those of the online test, correct how they are read, and read and print the findings.
 *
 * @fires workings-exam-shown When an exam is opened or its figures change, with `{ sheet }`, an `AnalysedSheet`.
 * @example
 * <workings-exam api="https://workings.example.org" token="…" cohort="…"></workings-exam>
 */
export class WorkingsExam extends OnDemandElement {
  protected importWorkspace(): Promise<{ defineWorkspace(): void }> {
    return import("./workspace.ts");
  }

  protected renderWorkspace(): TemplateResult {
    const { api, token, cohort, names, titles, wording } = this;
    return html`<workings-exam-workspace .api=${api} .token=${token} .cohort=${cohort}
      .names=${names} .titles=${titles} .wording=${wording}></workings-exam-workspace>`;
  }
}

defineElement("workings-exam", WorkingsExam);
