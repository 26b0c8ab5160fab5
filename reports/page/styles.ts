export const pageStyles = `
:root { --paper: #fff; --ink: #1c2530; --soft: #55606d; --rule: #d9dee4; --wash: #f4f6f8; --accent: #1f5c8b; --warm: #a8430f; }
* { box-sizing: border-box; }
html { font: 16px/1.5 system-ui, -apple-system, "Segoe UI", Roboto, "Helvetica Neue", Arial, sans-serif; }
body { max-width: 68rem; margin: 0 auto; padding: 3rem 1.5rem 5rem; color: var(--ink); background: var(--paper); }
h1, h2, h3 { line-height: 1.2; overflow-wrap: anywhere; break-after: avoid; }
h1, h2 { font-family: Charter, "Bitstream Charter", "Iowan Old Style", Georgia, serif; font-weight: 600; }
h1 { margin: .2rem 0 .4rem; font-size: 2.3rem; }
h2 { margin: 0 0 .4rem; font-size: 1.55rem; }
h3 { margin: 1.6rem 0 .5rem; font-size: 1.02rem; }
p, main > section > ul { max-width: 48rem; }
p { margin: .5rem 0; }
a { color: var(--accent); text-underline-offset: .15em; }
code { font-size: .9em; }
.kind { margin: 0; color: var(--accent); font-size: .8rem; font-weight: 600; letter-spacing: .08em; text-transform: uppercase; }
.subtitle, .lead, .footnote { color: var(--soft); }
.lead { margin: 0 0 1rem; break-inside: avoid; break-after: avoid; }
.footnote { font-size: .85rem; break-before: avoid; }
nav { display: flex; flex-wrap: wrap; gap: .3rem 1.2rem; margin: 1.2rem 0; padding: .7rem 0; border-block: 1px solid var(--rule); font-size: .88rem; }
nav a { text-decoration: none; }
nav a:hover { text-decoration: underline; }
section { margin-top: 3rem; }
.figures { display: grid; grid-template-columns: repeat(auto-fit, minmax(9.5rem, 1fr)); gap: .8rem; margin: 1.4rem 0; break-inside: avoid; }
.figures:has(> :nth-child(6)) { grid-template-columns: repeat(auto-fit, minmax(max(9.5rem, 30%), 1fr)); }
.figures > div { padding: .8rem 1rem; border-radius: 6px; background: var(--wash); }
.figures dt, .figures dd { margin: 0; color: var(--soft); font-size: .85rem; }
.figures strong { display: block; color: var(--ink); font-size: 1.7rem; font-weight: 600; line-height: 1.3; }
.columns { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(22rem, 100%), 1fr)); gap: 0 2.5rem; }
.columns > div { min-width: 0; }
@page { margin: 15mm 14mm; @bottom-right { content: counter(page); color: #55606d; font: 8pt system-ui, sans-serif; } }
@media print {
  html { font-size: 12px; print-color-adjust: exact; -webkit-print-color-adjust: exact; }
  body { max-width: none; padding: 0; }
  nav { display: none; }
  section { margin-top: 2rem; }
  a { color: inherit; text-decoration: none; }
}
`;

/** For a report whose own rules and charts take their colours from the variables. Paper stays white. */
export const darkStyles = `
@media screen and (prefers-color-scheme: dark) {
  :root { color-scheme: dark; --paper: #14191f; --ink: #e6eaee; --soft: #a9b3be; --rule: #38424d; --wash: #1e252d; --accent: #86b9e3; --warm: #f2a671; }
  :root { --wk-ink: var(--ink); --wk-soft: var(--soft); --wk-rule: var(--rule); --wk-track: var(--rule); --wk-warm: var(--warm); }
}
`;
