/** What the screens that take files share. It loads with them, so the live class does not carry it. */
import { type CSSResult, css } from "lit";

export const workspaceStyles: CSSResult = css`
  .stack { display: grid; grid-template-columns: minmax(0, 1fr); gap: 0.9rem; align-content: start; }
  .drop { padding-block: 3rem; border: 2px dashed var(--rule); justify-items: center; text-align: center; }
  .drop p { max-width: 36rem; }
  .drop .actions { justify-content: center; }
  label.button { position: relative; display: inline-block; background: var(--card); }
  label.button.primary { background: var(--accent); }
  label.button:has(:focus-visible) { outline: 3px solid var(--accent); outline-offset: 2px; }
  .fault .button:not(.primary), .fault .field { color: var(--ink); }
  .field { display: grid; grid-template-columns: minmax(0, 1fr); gap: 0.15rem; min-width: 0; max-width: 100%; }
  .field > span { color: var(--soft); font-size: 0.85em; }
  input:not([type="checkbox"], [type="file"]), select { width: 100%; min-width: 0; min-height: 2.3rem; padding: 0.3rem 0.5rem; border: 1px solid var(--soft); border-radius: calc(0.5 * var(--radius)); }
  .check { display: inline-flex; align-items: center; gap: 0.35rem; cursor: pointer; }
  .check input { flex: none; width: 1.15rem; height: 1.15rem; accent-color: var(--accent); }
  .fields { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(13rem, 100%), 1fr)); gap: 0.7rem 1rem; align-items: end; }
  .notes { display: grid; grid-template-columns: minmax(0, 1fr); gap: 0.3rem; padding-left: 1.2rem; }
  @media (max-width: 34rem) { .button { padding-inline: 0.6rem; font-size: 0.85em; } }
`;
