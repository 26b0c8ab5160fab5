/** The findings, drawn by the report's own code, and the ways to take them away. */
import { html, type TemplateResult } from "lit";
import { guard } from "lit/directives/guard.js";
import type { CohortAnalysis } from "../../core/cohort/analysis.ts";
import { overview } from "../../reports/cohort/overview.ts";
import { findings, pageAnchors, readingSection, reportPage, subtitle } from "../../reports/cohort/report.ts";
import { cohortWorkbook } from "../../reports/cohort/workbook.ts";
import { type Html, html as markup } from "../../reports/page/html.ts";
import { contents, pageHeader, section } from "../../reports/page/page.ts";
import { button, checkbox, saveFile } from "../base/controls.ts";
import { print } from "./print.ts";
import type { Part, Screen, Words } from "./screen.ts";

const XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

export function reportView(screen: Screen, shown: CohortAnalysis): TemplateResult {
  const { words, go, forExport } = screen;
  const save = (ending: string, content: BlobPart, type: string): void =>
    saveFile(`${[shown.title, ...(shown.onlyClasses ?? [])].join(" ")}.${ending}`, content, type);
  const follow = ({ detail: anchor }: CustomEvent<string>): void => {
    const student = [...pageAnchors(shown.students).values()].indexOf(anchor);
    go(student < 0 ? { tab: "sheet" } : { tab: "students", student }, ".panel");
  };
  return html`<div class="actions spread">
      ${classFilter(screen)}
      <div class="actions">
        ${shown.grades.length === 0 ? button(words["exam.boundaries.enter"], () => go({ tab: "settings" }, ".panel")) : undefined}
        ${button(words["exam.print.report"], () => print(printed(shown, words)))}
        ${button(words["exam.download.html"], () => save("html", reportPage(shown, words), "text/html"))}
        ${button(words["exam.download.xlsx"], async () => save("xlsx", (await cohortWorkbook(forExport(), { wording: words })) as BlobPart, XLSX))}
        ${button(words["exam.download.json"], () => save("json", JSON.stringify(forExport()), "application/json"))}
      </div>
    </div>
    <div class="card"><workings-exam-markup .markup=${guard([shown], () => onScreen(shown, words))} @follow=${follow}></workings-exam-markup></div>`;
}

export function classFilter({ words, session, view, go }: Screen): Part {
  const classes = classesOf(session.saved?.analysis);
  if (classes.length < 2) return undefined;
  const toggle = (name: string) => (isOn: boolean) =>
    go({ classes: classes.filter((each) => (each === name ? isOn : view.classes.includes(each))), student: undefined });
  return html`<div class="actions" role="group" aria-labelledby="classes"><span id="classes" class="soft">${words["exam.onlyClasses"]}</span>
    ${classes.map((name) => checkbox(name, view.classes.includes(name), toggle(name)))}</div>`;
}

export const classesOf = (analysis?: CohortAnalysis): string[] =>
  [...new Set(analysis?.students.flatMap(({ group }) => group ?? []))].sort((a, b) =>
    a.localeCompare(b, undefined, { numeric: true }),
  );

function onScreen(shown: CohortAnalysis, words: Words): Html {
  const sections = findings(shown, pageAnchors(shown.students), words).filter((each) => each !== undefined);
  return markup`${contents(sections, words["exam.contents"])}${overview(shown, words)}${sections.map(section)}`;
}

function printed(shown: CohortAnalysis, words: Words): Html {
  const sections = [...findings(shown, pageAnchors(shown.students), words), readingSection(shown, words)];
  const header = pageHeader({ kind: words["report.kind"], title: shown.title, subtitle: subtitle(shown, words) });
  return markup`${header}${overview(shown, words)}${sections.map((each) => each && section(each))}`;
}
