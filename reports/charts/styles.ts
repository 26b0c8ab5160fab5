/**
 * The rules for charts and tables. Every class starts with `wk-`, so a dashboard can add them to its own page. A dark page
 * sets the `--wk-` colours.
 */
export const chartStyles = `
.wk-scroll { position: relative; overflow-x: auto; }
.wk-scroll + .wk-scroll { margin-top: .6rem; }
.wk-table, .wk-grid { border-collapse: collapse; font-variant-numeric: tabular-nums; }
.wk-table { width: 100%; font-size: .9rem; }
.wk-table caption, .wk-grid caption, .wk-unseen { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); white-space: nowrap; }
.wk-table th, .wk-table td { padding: .34rem .9rem .34rem 0; border-bottom: 1px solid var(--wk-rule, #e4e8ec); text-align: left; }
.wk-table thead th { border-bottom-color: #9aa4af; color: var(--wk-soft, #55606d); font-size: .8rem; font-weight: 600; vertical-align: bottom; }
.wk-table tbody th { font-weight: 600; }
.wk-table .wk-number { text-align: right; white-space: nowrap; }
.wk-table .wk-number + :not(.wk-number) { padding-left: 1.2rem; }
.wk-table td:has(.wk-bar) { width: 30%; }
.wk-table th + td:last-child:has(.wk-bar) { width: 75%; }
.wk-table tr > :last-child { padding-right: 0; }
.wk-table tr, .wk-grid tr, .wk-chart { break-inside: avoid; }
.wk-bar { display: flex; align-items: center; gap: .5rem; min-width: 8rem; }
.wk-bar > b { flex: none; width: 2.6em; font-weight: inherit; text-align: right; }
.wk-bar > span { position: relative; flex: 1; height: .6rem; border-radius: 2px; background: var(--wk-track, #e9edf1); }
.wk-bar i { position: absolute; inset: 0 auto 0 0; border-radius: 2px; background: #3d7bab; }
.wk-bar.wk-warm i { background: #d9772f; }
.wk-bar u { position: absolute; inset: -.2rem auto; width: 2px; margin-left: -1px; background: var(--wk-ink, #1c2530); }
.wk-grid { margin-bottom: .6rem; color: #1c2530; font-size: .74rem; }
.wk-grid th { padding: .15rem .1rem; font-weight: 600; }
.wk-grid thead th { vertical-align: bottom; }
.wk-grid tr > :first-child { padding-right: .6rem; text-align: left; }
.wk-grid tbody th { min-width: 4.5rem; font-weight: 400; }
.wk-grid td { min-width: 2.3em; height: 1.9em; padding: 0 .15rem; border: 1px solid #fff; text-align: center; }
.wk-grid:has(thead th:nth-child(22)) { width: 100%; }
.wk-grid.wk-roomy { font-size: .85rem; }
.wk-grid.wk-roomy td { min-width: 6.5em; height: 2.2em; }
.wk-grid.wk-upright thead th + th span { display: inline-block; max-height: 9rem; writing-mode: vertical-rl; rotate: 180deg; text-align: left; }
.wk-heat0 { background: #f0b183; } .wk-heat1 { background: #f9dcc3; } .wk-heat2 { background: #f1f1ee; }
.wk-heat3 { background: #cfe2f0; } .wk-heat4 { background: #9cc3e1; }
.wk-grid .wk-marked { font-weight: 700; outline: 2px solid #1c2530; outline-offset: -2px; }
.wk-legend { display: flex; flex-wrap: wrap; gap: .2rem 1rem; margin: .3rem 0; color: var(--wk-soft, #55606d); font-size: .8rem; break-before: avoid; }
.wk-legend:has(+ .wk-chart), p:has(+ .wk-legend + .wk-chart) { break-after: avoid; }
.wk-legend i { display: inline-block; width: .9em; height: .9em; margin-right: .35em; border-radius: 2px; vertical-align: -.1em; }
.wk-needs > .wk-scroll + * { margin-top: 1.2rem; }
.wk-needs tr > :first-child { width: min(14rem, 30vw); }
.wk-needs tbody tr > * { vertical-align: top; }
.wk-needs td.wk-number { width: 5rem; }
.wk-needs a { display: inline-block; text-decoration: none; }
.wk-needs a:hover { text-decoration: underline; }
.wk-split { display: flex; justify-content: space-between; gap: .8em; }
.wk-ranked { margin: 0; padding: 0; list-style: none; counter-reset: wk-rank; }
.wk-ranked li { display: grid; grid-template-columns: 2rem 1fr minmax(9rem, 15rem); gap: 0 1rem; align-items: center; padding: .6rem 0; border-top: 1px solid var(--wk-rule, #e4e8ec); break-inside: avoid; }
.wk-ranked li::before { counter-increment: wk-rank; content: counter(wk-rank); color: var(--wk-soft, #55606d); font-size: 1.3rem; text-align: center; }
.wk-ranked div > span:not(.wk-bar) { display: block; color: var(--wk-soft, #55606d); font-size: .92rem; }
.wk-ranked .wk-bar + span:not(.wk-bar) { font-size: .8rem; text-align: right; }
.wk-options { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(24rem, 100%), 1fr)); gap: .6rem 2.5rem; }
.wk-options > div { min-width: 0; break-inside: avoid; }
.wk-options p { margin: .6rem 0 0; }
.wk-options .wk-table :is(th, td) { padding-block: .15rem; padding-right: .4rem; }
.wk-options .wk-bar { min-width: 6rem; }
@media (max-width: 30rem) { .wk-options .wk-bar { min-width: 0; } .wk-options .wk-bar > span { display: none; } }
.wk-alert { margin-left: .5em; color: var(--wk-warm, #a8430f); font-size: .9em; }
.wk-chart { margin: .5rem 0; }
.wk-chart svg { max-width: 100%; height: auto; }
@media print {
  .wk-scroll { overflow: visible; }
  .wk-scroll:not(:has(tr:nth-child(15))) { break-inside: avoid; }
  .wk-grid td { min-width: 2em; height: 1.5em; padding: 0; }
  .wk-grid th { padding-block: 0; }
}
`;
