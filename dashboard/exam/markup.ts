/** Shows the report's own markup, in a shadow root where the report's styles meet nothing else. */
import { type CSSResultGroup, css, html, LitElement, type PropertyDeclarations, unsafeCSS } from "lit";
import { unsafeHTML } from "lit/directives/unsafe-html.js";
import { chartStyles } from "../../reports/charts/styles.ts";
import { cohortStyles } from "../../reports/cohort/styles.ts";
import type { Html } from "../../reports/page/html.ts";
import { pageStyles } from "../../reports/page/styles.ts";

const onScreen = css`
  :host { display: block; container-type: inline-size; overflow-wrap: normal; }
  @media screen {
    :host {
      --wash: color-mix(in srgb, var(--ink) 5%, var(--card));
      --wk-ink: var(--ink); --wk-soft: var(--soft); --wk-rule: var(--rule); --wk-track: var(--rule); --wk-warm: var(--warm);
    }
    h2 { font-family: inherit; font-size: 1.3rem; }
    :focus-visible { outline: 3px solid var(--accent); outline-offset: 2px; }
    [tabindex="-1"]:focus-visible { outline: none; }
    nav { margin-top: 0; border-top: 0; padding-top: 0; gap: 0 1.2rem; }
    nav a { padding-block: 0.15rem; }
    section { margin-top: 2.4rem; }
    .wk-grid { color: var(--ink); }
    .wk-grid td { border-color: var(--card); }
    .wk-grid [class*="wk-heat"] { color: #1c2530; }
    .work-on { background: var(--warm-wash); }
    .student { margin: 0; padding: 0; border: 0; }
    .student h3 { margin: 0; }
    @container (max-width: 34rem) {
      .figures { grid-template-columns: 1fr 1fr; gap: 0.5rem; }
      .figures > div { padding: 0.6rem 0.7rem; }
      .in-short li { display: block; margin: 0.7rem 0; font-size: 1rem; }
      .in-short a { display: block; }
      .wk-ranked li { grid-template-columns: 1.2rem 1fr; gap: 0.2rem 0.6rem; }
      .wk-ranked li > :last-child { grid-column: 2; }
      .wk-table { font-size: 0.82rem; }
      .wk-table thead th { font-size: 0.7rem; }
      .wk-table :is(th, td), .wk-table .wk-number + :not(.wk-number) { padding-inline: 0 0.4rem; }
      .wk-table thead .wk-number { white-space: normal; }
      .wk-table .wk-bar { min-width: 0; gap: 0.3rem; }
      .wk-table .wk-bar > span { min-width: 1rem; }
      .wk-needs a { display: inline; }
      .wk-needs td.wk-number { width: 0; }
      .wk-topics tr > :nth-child(2) { display: none; }
      .wk-topics .wk-table tbody th { overflow-wrap: anywhere; width: 50%; }
    }
  }
  @media print {
    :host { container-type: normal; }
    /* Or Firefox starts with an empty sheet. */
    .student:first-child { break-before: auto; }
  }
`;

export class ReportMarkup extends LitElement {
  static override styles: CSSResultGroup = [unsafeCSS(pageStyles + chartStyles + cohortStyles), onScreen];
  static override properties: PropertyDeclarations = { markup: { attribute: false } };

  declare markup?: Html;

  /** A strict policy refuses styles in markup, and allows them from a script. Users' text is escaped, so it matches neither pattern. */
  protected override render(): unknown {
    const markup = String(this.markup ?? "")
      .replace(/<style>.*?<\/style>/gs, "")
      .replaceAll(' style="', ' data-style="');
    return html`<div @click=${this.follow}>${unsafeHTML(markup)}</div>`;
  }

  protected override updated(): void {
    for (const each of this.renderRoot.querySelectorAll<HTMLElement>("[data-style]"))
      each.style.cssText = each.dataset.style ?? "";
  }

  /** A fragment cannot reach into a shadow root, and the page's own is the host's. A link that leads out is passed up. */
  private follow(event: Event): void {
    const anchor = (event.target as Element).closest("a")?.getAttribute("href");
    if (!anchor) return;
    event.preventDefault();
    const section = this.renderRoot.querySelector<HTMLElement>(anchor);
    if (!section) return void this.dispatchEvent(new CustomEvent("follow", { detail: anchor.slice(1) }));
    section.tabIndex = -1;
    section.focus({ preventScroll: true });
    section.scrollIntoView();
  }
}
