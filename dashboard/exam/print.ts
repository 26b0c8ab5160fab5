/** Prints part of the report as the report's own file would, with nothing of the host's page. */
import type { Html } from "../../reports/page/html.ts";
import { pageStyles } from "../../reports/page/styles.ts";
import type { ReportMarkup } from "./markup.ts";

const PRINTED = "body > workings-exam-markup";

const STYLES = `
@media screen { ${PRINTED} { display: none !important; } }
@media print {
  html, body { all: revert !important; }
  html { font: 12px/1.5 system-ui, sans-serif !important; color-scheme: light !important; print-color-adjust: exact !important; -webkit-print-color-adjust: exact !important; }
  body { margin: 0 !important; color: #1c2530 !important; }
  body > :not(workings-exam-markup) { display: none !important; }
  ${pageStyles}
}`;

let endPrinting: (() => void) | undefined;

export async function print(markup: Html): Promise<void> {
  endPrinting?.();
  const pages = Object.assign(document.createElement("workings-exam-markup") as ReportMarkup, { markup });
  const styles = new CSSStyleSheet();
  styles.replaceSync(STYLES);
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, styles];
  document.body.append(pages);
  // Some browsers return from `print` before they have laid the pages out.
  const end = (): void => {
    pages.remove();
    document.adoptedStyleSheets = document.adoptedStyleSheets.filter((sheet) => sheet !== styles);
  };
  endPrinting = end;
  addEventListener("afterprint", end, { once: true });
  await pages.updateComplete;
  window.print();
}
