import { type CSSResult, css } from "lit";

export const examStyles: CSSResult = css`
  .exam { position: relative; overflow-wrap: break-word; }
  .exam:focus-visible, .panel:focus-visible, .issues:focus-visible { outline: none; }
  .exam.over { border-radius: var(--radius); outline: 3px dashed var(--accent); outline-offset: 4px; }
  .spread { justify-content: space-between; }
  .spread > * { min-width: 0; max-width: 100%; }
  .bottom { align-items: end; }
  .busy { position: fixed; z-index: 3; inset: auto 0 1.5rem; text-align: center; pointer-events: none; }
  .busy span { padding: 0.5rem 1.2rem; border-radius: 99px; color: var(--card); background: var(--ink); }

  .button[aria-pressed="true"] { border-color: var(--accent); background: var(--accent-wash); box-shadow: inset 0 0 0 1px var(--accent); }
  .tag.faint { color: var(--soft); background: none; box-shadow: inset 0 0 0 1px var(--rule); }
  .fields.top { align-items: start; }
  .cards { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(28rem, 100%), 1fr)); gap: 0.9rem; }

  .tabs { display: flex; flex-wrap: wrap; gap: 0 1.4rem; border-bottom: 1px solid var(--rule); }
  .tabs button { margin-bottom: -1px; padding: 0.5rem 0; border: 0; border-bottom: 3px solid transparent; color: var(--soft); background: none; font-weight: 600; cursor: pointer; }
  .tabs [aria-current="true"] { border-color: var(--accent); color: var(--ink); }

  .issues { padding: 0; list-style: none; }
  .issues li { display: flex; flex-wrap: wrap; align-items: center; gap: 0.3rem 1rem; padding: 0.5rem 0; border-top: 1px solid var(--rule); }
  .issues b { min-width: 3rem; }
  .issues b + span { flex: 1 1 20rem; min-width: 0; }

  .grid { position: relative; max-height: 70vh; overflow: auto; border: 1px solid var(--rule); border-radius: calc(0.5 * var(--radius)); scroll-padding: 4rem 1rem 1rem 8rem; }
  .grid table { border-collapse: separate; border-spacing: 0; font-size: 0.85em; font-variant-numeric: tabular-nums; }
  .grid :is(th, td) { position: relative; max-width: 14rem; height: 1.9rem; padding: 0.15rem 0.45rem; overflow: hidden; border: solid var(--rule); border-width: 0 1px 1px 0; text-align: left; text-overflow: ellipsis; white-space: nowrap; cursor: pointer; }
  .grid th { position: sticky; z-index: 1; background: var(--card); font-weight: 600; }
  .grid thead th { top: 0; z-index: 2; }
  .grid thead th > :first-child { display: block; }
  .grid tbody th > :first-child { display: inline-block; min-width: 1.6em; }
  .grid tr > :first-child { left: 0; }
  .grid thead th:first-child { z-index: 3; }
  .grid .tag { padding-inline: 0.4rem; font-size: 0.85em; }
  .grid :is(th, td):hover { box-shadow: inset 0 0 0 1px var(--accent); }
  .grid :is(th, td):focus { outline: 3px solid var(--accent); outline-offset: -3px; }
  .grid .unread { color: var(--soft); background: color-mix(in srgb, var(--ink) 5%, var(--card)); font-style: italic; }
  .grid .doubtful { color: var(--warm); background: var(--warm-wash); box-shadow: inset 0 0 0 2px var(--warm); font-weight: 700; }
  .grid .corrected { color: var(--good); background: var(--good-wash); font-weight: 700; text-decoration: underline; }

  @media (max-width: 34rem) {
    .tabs { display: grid; grid-template-columns: 1fr 1fr; gap: 0 0.8rem; border: 0; font-size: 0.92em; }
    .tabs button { margin: 0; border-color: var(--rule); text-align: left; }
  }

  dialog { width: min(36rem, 94vw); max-width: none; padding: 1.3rem; border: 1px solid var(--rule); border-radius: var(--radius); color: var(--ink); background: var(--card); }
  dialog::backdrop { background: rgb(10 16 22 / 0.55); }
  fieldset { min-width: 0; margin: 0; padding: 0; border: 0; }
  legend { padding: 0 0 0.4rem; font-weight: 600; }
  .rows { display: grid; gap: 0.25rem; }
  .pair { display: grid; grid-template-columns: 1fr 1fr; gap: 0.5rem; }
`;
