export const inspectStyles = `
main { overflow-wrap: anywhere; }
.wk-table { overflow-wrap: normal; }
.wk-chart svg { width: 100%; max-width: 27rem; }
.warm { color: var(--warm); }
summary { color: var(--accent); cursor: pointer; }
#attention { margin-top: 2rem; }
#accuracy .wk-table tbody th { width: 32%; }
:is(#sensitivity, #archetypes) .wk-table th + td:last-child:has(.wk-bar) { width: 40%; }
#groups .wk-table thead .wk-number { white-space: normal; }
.finding { margin: .9rem 0; padding: .1rem 0 .1rem 1rem; border-left: 4px solid var(--rule); }
.finding.fix { border-color: #d9772f; }
.finding.review { border-color: #3d7bab; }
.finding h3 { margin: .3rem 0 .4rem; }
.finding .level { margin-right: .4em; color: var(--soft); font-size: .72rem; letter-spacing: .06em; text-transform: uppercase; }
.finding.fix .level { color: var(--warm); }
.finding dl { display: grid; grid-template-columns: fit-content(30%) 1fr; gap: .15rem .9rem; max-width: 56rem; margin: .15rem 0; }
.finding dt { min-width: 2.5em; font-weight: 600; }
.finding dd { margin: 0; }
.finding ul { max-width: 56rem; margin: 0; padding-left: 1.1rem; }
.finding summary { padding: .15rem 0; font-size: .9rem; }
.advice { color: var(--soft); }
p.advice { max-width: 56rem; margin: .3rem 0; }
.tag { padding: .05rem .4rem; border-radius: 3px; background: var(--wash); color: var(--soft); font-size: .8rem; font-weight: 600; white-space: nowrap; }
.tag.fix { color: var(--warm); }
.tag.review { color: var(--accent); }
.index .wk-table td:has(.wk-bar) { width: 20%; }
#items > .guide { max-width: none; padding-left: 1.1rem; color: var(--soft); font-size: .85rem; }
#archetypes tbody th { font-weight: 400; }
.wk-bar > b { min-width: 2.9em; }
.folds { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(19rem, 100%), 1fr)); gap: 0 1.5rem; }
.folds details { min-width: 0; }
.folds details[open] { grid-column: 1 / -1; margin-bottom: 1rem; }
.folds summary { padding: .25rem 0; color: var(--soft); font-size: .9rem; }
.folds summary b { margin-right: .3em; color: var(--accent); }
.item { margin-top: 1.6rem; padding-top: .7rem; border-top: 2px solid var(--ink); }
.many .item { content-visibility: auto; contain-intrinsic-size: auto 24rem; }
.item > header { display: grid; grid-template-columns: auto 1fr auto; gap: 0 1rem; align-items: baseline; break-after: avoid; }
.item h3 { margin: 0; font-size: 1.3rem; }
.item > header p { max-width: none; margin: 0; color: var(--soft); font-size: .9rem; }
.item > header a { font-size: .85rem; white-space: nowrap; }
.item:only-child > header a { display: none; }
.item h4 { margin: .8rem 0 .2rem; font-size: .9rem; break-after: avoid; }
.item .footnote { max-width: none; margin: .25rem 0; }
.item dl { display: grid; grid-template-columns: 6rem 1fr; gap: .1rem .4rem; align-content: start; margin: 0; font-size: .9rem; }
.item .answers { grid-template-columns: minmax(0, max-content) minmax(6rem, 12rem); column-gap: 1rem; }
.item dt { color: var(--soft); }
.item dd { margin: 0; }
.item .wk-bar { min-width: 5.5rem; }
.panels dd.wk-bar { padding-right: 2px; }
.panels dd.wk-bar > b { width: 5.4em; text-align: left; white-space: nowrap; }
.notes { margin: .5rem 0 0; padding: 0; list-style: none; }
.notes li { margin: .25rem 0; font-size: .92rem; }
.panels { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(17rem, 100%), 1fr)); gap: 0 2.2rem; break-inside: avoid; }
.panels > div { min-width: 0; }
.panels .wk-table :is(th, td) { padding-block: .15rem; padding-right: .4rem; }
.panels .wk-table thead th:nth-child(2) { padding-left: 1rem; }
.panels .wk-table td:has(.wk-bar) { width: 45%; }
.panels .wk-table thead .wk-number { padding-left: .4rem; white-space: normal; }
.curve { display: block; width: 100%; max-width: 22rem; aspect-ratio: 300 / 178; }
.curve polygon { fill: #3d7bab; opacity: .25; }
.curve polyline { fill: none; stroke: #3d7bab; stroke-width: 2; }
.curve > path { stroke: var(--ink); stroke-width: 6; stroke-linecap: round; }
#curve-axes path { stroke: var(--rule); }
#curve-axes text { fill: var(--soft); font-size: 11px; }
.strategies { margin: 0; padding: 0; list-style: none; }
.strategies > li { display: grid; grid-template-columns: minmax(0, 1fr) 18rem; gap: .3rem 2.2rem; padding: .55rem 0; border-top: 1px solid var(--rule); break-inside: avoid; }
.strategies p { margin: 0; color: var(--soft); font-size: .9rem; }
.strategies div > b { font-size: .95rem; }
.path { display: flex; flex-wrap: wrap; gap: .25rem 0; margin: .35rem 0 0; padding: 0; list-style: none; font-size: .85rem; }
.path::before { content: "Typical path" / ""; margin-right: .7em; color: var(--soft); }
.path li + li::before { content: "→" / ""; margin: 0 .3em; color: var(--soft); }
.path small { margin-right: .3em; color: var(--soft); }
.path code { padding: .1rem .35rem; border-radius: 3px; background: var(--wash); }
@media screen and (max-width: 42rem) {
  body { padding: 1.5rem 1rem 3rem; }
  .finding .level { display: block; margin-bottom: .2rem; }
  .item > header { grid-template-columns: 1fr auto; }
  .item > header p { grid-area: 2 / 1 / 3 / 3; }
  .strategies > li { grid-template-columns: minmax(0, 1fr); }
  :is(#accuracy, .index) .wk-bar { min-width: 0; }
  :is(#accuracy, .index) .wk-bar > span { display: none; }
  .wk-table thead .wk-number { white-space: normal; }
  .wk-table { font-size: .82rem; }
  .wk-table :is(th, td) { padding-right: .4rem; }
  .wk-table thead th { font-size: .72rem; }
}
@media print {
  details::details-content { content-visibility: visible; }
  .finding summary, .finding li > a, .item > header a { display: none; }
  h3 + p { break-inside: avoid; break-after: avoid; }
  .folds { display: block; }
  .many .item { content-visibility: visible; }
  .finding:not(:has(details)), .item, .columns > div { break-inside: avoid; }
  .panels { grid-template-columns: repeat(3, 1fr); }
}

`;
