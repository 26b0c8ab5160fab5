/** The shell of every report: one file that loads nothing, runs no script, and prints on A4 or Letter. */
import { chartStyles } from "../charts/styles.ts";
import { type Content, Html, html } from "./html.ts";
import { pageStyles } from "./styles.ts";

export interface Section {
  /** The anchor that the contents link to. */
  id: string;
  heading: string;
  /** A sentence or two under the heading. */
  lead?: Content;
  body: Content;
}

export interface Page {
  title: string;
  /** Above the title: the kind of report. */
  kind: string;
  subtitle?: Content;
  /** Shown before the first section. */
  opening?: Content;
  /** An `undefined` section is left out. */
  sections: readonly (Section | undefined)[];
  /** Rules of this report's own. */
  styles?: string;
}

export function page({ title, kind, subtitle, opening, sections, styles = "" }: Page): string {
  const shown = sections.filter((section) => section !== undefined);
  return String(html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="robots" content="noindex">
<title>${title}</title>
<style>${new Html(pageStyles + chartStyles + styles)}</style>
</head>
<body>
${pageHeader({ kind, title, subtitle })}
${contents(shown)}
<main>${opening}${shown.map(section)}</main>
</body>
</html>
`);
}

export const pageHeader = ({ kind, title, subtitle }: Pick<Page, "kind" | "title" | "subtitle">): Html =>
  html`<header><p class="kind">${kind}</p><h1>${title}</h1>${subtitle && html`<p class="subtitle">${subtitle}</p>`}</header>`;

export const contents = (sections: readonly Section[], label = "Contents"): Html =>
  html`<nav aria-label="${label}">${sections.map(({ id, heading }) => html`<a href="#${id}">${heading}</a>`)}</nav>`;

export function section({ id, heading, lead, body }: Section): Html {
  return html`\n<section id="${id}"><h2>${heading}</h2>${lead && html`<p class="lead">${lead}</p>`}${body}</section>`;
}

export interface KeyFigure {
  label: string;
  value: string;
  detail?: string;
}

/** A row of headline figures. */
export function keyFigures(figures: readonly KeyFigure[]): Html {
  const tile = ({ label, value, detail }: KeyFigure): Html =>
    html`<div><dt>${label}</dt><dd><strong>${value}</strong>${detail}</dd></div>`;
  return html`<dl class="figures">${figures.map(tile)}</dl>`;
}

/** Small print under a chart or table. */
export const footnote = (content: Content): Html => html`<p class="footnote">${content}</p>`;

/** Blocks side by side, where there is room. */
export const sideBySide = (...blocks: Content[]): Html =>
  html`<div class="columns">${blocks.map((block) => block && html`<div>${block}</div>`)}</div>`;
