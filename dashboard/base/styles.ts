/**
 * What every element looks like. A host sets any `--workings-…` variable on the element, or on something above it. Dark
 * mode follows the page's `color-scheme` and not the device's, so that a page that is always light gets light elements.
 */
import { type CSSResult, css } from "lit";

export const baseStyles: CSSResult = css`
  :host {
    --ink: var(--workings-text, light-dark(#16222f, #e6ebf0));
    --soft: var(--workings-muted, light-dark(#536070, #a5b1be));
    --rule: var(--workings-border, light-dark(#dde2e8, #364350));
    --card: var(--workings-surface, light-dark(#fff, #1a232d));
    --accent: var(--workings-accent, light-dark(#1a5a96, #85bbf0));
    --good: var(--workings-good, light-dark(#17694a, #74d2a8));
    --warm: var(--workings-warning, light-dark(#9c3d0c, #f5ad7d));
    --accent-wash: color-mix(in srgb, var(--accent) 10%, var(--card));
    --good-wash: color-mix(in srgb, var(--good) 12%, var(--card));
    --warm-wash: color-mix(in srgb, var(--warm) 12%, var(--card));
    --radius: var(--workings-radius, 12px);
    display: block;
    color: var(--ink);
    font-family: var(--workings-font, inherit);
    line-height: 1.5;
  }
  @media print { :host { color-scheme: light; } }
  :host([hidden]), [hidden] { display: none !important; }
  * { box-sizing: border-box; }
  h2, h3, p, dl, dd, ol, ul, figure { margin: 0; }
  h2, h3 { line-height: 1.2; overflow-wrap: anywhere; }
  button, input, select { color: inherit; background: var(--card); font: inherit; }
  :focus-visible { outline: 3px solid var(--accent); outline-offset: 2px; }
  .card { min-width: 0; padding: clamp(0.9rem, 3vw, 1.6rem); border: 1px solid var(--rule); border-radius: var(--radius); background: var(--card); }
  .soft { color: var(--soft); }
  .actions { display: flex; flex-wrap: wrap; align-items: center; gap: 0.6rem; }
  .button { padding: 0.4rem 0.9rem; border: 1px solid var(--soft); border-radius: calc(0.7 * var(--radius)); font-size: 0.92em; font-weight: 600; cursor: pointer; }
  .button:hover { border-color: var(--accent); background: var(--accent-wash); }
  .button.primary { border-color: var(--accent); color: var(--card); background: var(--accent); }
  .button:disabled { opacity: 0.5; cursor: default; }
  .tag { display: inline-block; padding: 0.1rem 0.55rem; border-radius: 99px; color: var(--accent); background: var(--accent-wash); font-size: 0.78em; font-weight: 600; }
  .tag.good { color: var(--good); background: var(--good-wash); }
  .tag.warm, .fault { color: var(--warm); background: var(--warm-wash); }
  .fault { padding: 0.7rem 1rem; border-radius: var(--radius); overflow-wrap: anywhere; }
  .unseen { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); white-space: nowrap; }
`;
