/** What the class, the student and the item look like in common. */
import { type CSSResult, css } from "lit";

export const liveStyles: CSSResult = css`
  :host { width: 100%; }
  .view { container-type: inline-size; }
  .stack { display: grid; grid-template-columns: minmax(0, 1fr); gap: 1rem; align-content: start; }
  .tight { gap: 0.5rem; }
  .spread { justify-content: space-between; }
  .small, small { color: var(--soft); font-size: 0.85em; }
  small { display: block; }
  h2 { font-size: 1.4em; }
  h3 { font-size: 1.05em; }
  h2:focus { outline: none; }
  p, li, td, th, dd { overflow-wrap: anywhere; }
  ul { padding: 0; list-style: none; }
  .back { margin-bottom: 0.75rem; }
  .notice:empty { display: none; }
  .link { padding: 0; border: 0; min-height: 24px; color: var(--accent); background: none; font-weight: 600; text-align: start; cursor: pointer; overflow-wrap: anywhere; }
  .link:hover { text-decoration: underline; }
  .chips { display: flex; flex-wrap: wrap; gap: 0.15rem 1rem; }
  .figures { display: grid; grid-template-columns: repeat(auto-fit, minmax(8rem, 1fr)); gap: 0.6rem; }
  .figures > div { padding: 0.6rem 0.9rem; border: 1px solid var(--rule); border-radius: calc(0.7 * var(--radius)); }
  .figures dt { color: var(--soft); font-size: 0.85em; }
  .figures strong { font-size: 1.2em; }
  .figures > .warm { border-color: var(--warm); color: var(--warm); background: var(--warm-wash); }
  table { width: 100%; border-collapse: collapse; table-layout: fixed; }
  th, td { padding: 0.55rem 0.6rem; border-bottom: 1px solid var(--rule); font-weight: inherit; text-align: start; vertical-align: top; }
  thead th { color: var(--soft); font-size: 0.85em; vertical-align: bottom; }
  .cells { display: flex; flex-wrap: wrap; gap: 3px; }
  .cell { display: inline-block; flex: none; width: 1.45rem; height: 1.45rem; border: 1px solid transparent; border-radius: 4px; font: normal 600 0.72rem/1.35rem sans-serif; font-family: inherit; text-align: center; white-space: nowrap; vertical-align: middle; }
  .cell.full, .cell.scored { color: var(--card); background: var(--good); }
  .cell.part { border-color: var(--good); color: var(--good); background: var(--good-wash); }
  .cell.zero { border-color: var(--warm); color: var(--warm); background: var(--warm-wash); }
  .cell.rapid { color: var(--card); background: var(--warm); }
  .cell.skipped { border: 1px dashed var(--warm); color: var(--warm); }
  .cell.now { color: var(--card); background: var(--accent); }
  .cell.seen { color: var(--ink); background: var(--rule); }
  .cell.ahead { border-color: var(--rule); }
  .range { display: block; width: 100%; max-width: 13rem; height: 12px; margin-block: 2px; overflow: visible; }
  .range line { stroke: var(--rule); stroke-width: 2; }
  .range .interval { stroke: var(--accent); stroke-opacity: 0.45; stroke-width: 8; stroke-linecap: round; }
  .range circle { fill: var(--accent); }
  .bar { display: block; width: 100%; height: 10px; margin-block: 0.3rem; border-radius: 5px; background: var(--rule); }
  .bar rect { height: 100%; fill: var(--accent); }
  .bar :is(.full, .scored) { fill: var(--good); }
  .bar .part { fill: color-mix(in srgb, var(--good) 45%, var(--card)); }
  .bar .zero { fill: var(--warm); }
  .bar :is(.rapid, .skipped) { fill: color-mix(in srgb, var(--warm) 45%, var(--card)); }
  .bar :is(.now, .seen) { fill: var(--rule); }
  @container (max-width: 44rem) {
    thead { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }
    table, tbody { display: block; }
    tbody tr { display: grid; grid-template-columns: 1fr 1fr; gap: 0.35rem 0.8rem; padding: 0.7rem 0.5rem; border-bottom: 1px solid var(--rule); }
    tbody th, tbody td { min-width: 0; padding: 0; border: 0; }
    tbody th, tbody .wide { grid-column: 1 / -1; }
    td[data-label]:not(:empty)::before { content: attr(data-label); display: block; color: var(--soft); font-size: 0.78em; }
    td:empty { display: none; }
  }
`;
