/** A grid of shaded figures. It is a real table, so that it can be read aloud, searched and copied. */
import { range } from "d3-array";
import { clamp } from "../../core/maths.ts";
import { type Content, type Html, html } from "../page/html.ts";
import { scrolling } from "../page/table.ts";

export interface HeatCell {
  text: Content;
  /** From 0 (orange) to 1 (blue). A cell without one is not shaded. */
  share?: number | null;
  /** Draws a box round the cell, and is read out after its text. */
  marked?: string;
}

export interface HeatRow {
  label: Content;
  cells: readonly HeatCell[];
}

export interface HeatGrid {
  caption: string;
  /** The heading of the rows' labels. */
  corner: string;
  columns: readonly string[];
  rows: readonly HeatRow[];
  /** Words the caption of each block of a wide grid. */
  partCaption?: (values: { caption: string; from: string; to: string }) => string;
}

const SHADES = 5;
/** What fits across a printed page. A wider grid is cut into blocks of equal width. */
const MOST_COLUMNS = 33;
const ROOMY_COLUMNS = 7;

/**
 * A table of figures shaded by their shares. Over 33 columns are cut into blocks, to fit a printed page.
 *
 * @example
 * const rows = [{ label: "11A", cells: [{ text: 80, share: 0.8 }] }];
 * heatGrid({ caption: "Marks earned", corner: "Class", columns: ["Q1"], rows });
 */
export function heatGrid(grid: HeatGrid): Html {
  return html`${gridBlocks(grid.columns).map((each) => block(grid, each))}`;
}

export interface GridBlock {
  start: number;
  end: number;
  /** Few columns get wide squares, and long headings are turned upright. */
  layout?: "roomy" | "upright";
}

export function gridBlocks(columns: readonly string[]): GridBlock[] {
  const width = Math.ceil(columns.length / Math.ceil(columns.length / MOST_COLUMNS));
  return range(0, columns.length, width).map((start) => {
    const shown = columns.slice(start, start + width);
    const longHeadings = shown.filter((heading) => heading.length > 3).length > 2;
    const layout = shown.length <= ROOMY_COLUMNS ? "roomy" : longHeadings ? "upright" : undefined;
    return { start, end: start + width, layout };
  });
}

function block(grid: HeatGrid, { start, end, layout }: GridBlock): Html {
  const { caption, corner, columns, rows, partCaption = ({ from, to }) => `${caption}: ${from}–${to}` } = grid;
  const shown = columns.slice(start, end);
  const name =
    shown.length < columns.length ? partCaption({ caption, from: shown[0], to: shown[shown.length - 1] }) : caption;
  const head = [corner, ...shown].map((heading) => html`<th scope="col"><span>${heading}</span></th>`);
  const body = rows.map(
    ({ label, cells }) => html`<tr><th scope="row">${label}</th>${cells.slice(start, end).map(cell)}</tr>`,
  );
  return scrolling(
    name,
    html`<table class="wk-grid${layout && ` wk-${layout}`}"><caption>${name}</caption><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table>`,
  );
}

function cell({ text, share, marked }: HeatCell): Html {
  if (share === undefined || share === null) return html`<td>${text}</td>`;
  const shade = clamp(Math.floor(share * SHADES), 0, SHADES - 1);
  const spoken = marked && html`<span class="wk-unseen"> (${marked})</span>`;
  return html`<td class="wk-heat${shade}${marked && " wk-marked"}">${text}${spoken}</td>`;
}

/**
 * The key to a heat grid's shades.
 *
 * @example
 * heatLegend("Marks earned");
 */
export function heatLegend(measure: string): Html {
  const step = 100 / SHADES;
  const keys = range(SHADES).map(
    (shade) => html`<span><i class="wk-heat${shade}"></i>${shade * step}–${(shade + 1) * step}%</span>`,
  );
  return html`<div class="wk-legend"><span>${measure}</span>${keys}</div>`;
}
