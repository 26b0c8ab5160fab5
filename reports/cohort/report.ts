/** The mock-exam report: the answer first, then the evidence, then a page for each student. */
import type { CohortAnalysis, StudentResult } from "../../core/cohort/analysis.ts";
import type { SheetIssue } from "../../core/cohort/sheet.ts";
import { wordMessage } from "../../core/messages/index.ts";
import type { OptionSpelling } from "../../core/messages/options.ts";
import { heatLegend } from "../charts/heat-grid.ts";
import { type Html, html } from "../page/html.ts";
import { footnote, page, type Section, sideBySide } from "../page/page.ts";
import { type Column, table } from "../page/table.ts";
import { changeSection } from "./change.ts";
import { distributionChart, gradeChart, questionTable } from "./charts.ts";
import { classesSection } from "./classes.ts";
import { distractorsSection } from "./distractors.ts";
import { studentGrid } from "./grids.ts";
import { papersOf, studentName } from "./names.ts";
import { needsSection, type PageAnchors } from "./needs.ts";
import { analysisToShow, type ReportOptions } from "./options.ts";
import { overview } from "./overview.ts";
import { archetypesSection, linksSection } from "./patterns.ts";
import { reteachSection } from "./reteach.ts";
import { studentPage } from "./student-page.ts";
import { cohortStyles } from "./styles.ts";
import { REPORT_WORDING, type ReportWording } from "./wording.ts";

/** A large school's year group. Beyond it, pages would make the file slow to open and too long to print. */
export const MAX_STUDENT_PAGES = 500;
const MOST_ISSUES = 100;

/**
 * The mock-exam report, as one HTML file that loads nothing and runs no script.
 *
 * @param stored From `analyseCohort`, or the JSON that any release stored.
 * @throws InputError where one of `options.classes` is not in the analysis.
 * @example
 * await writeFile("11A.html", cohortReport(analysis, { classes: ["11A"] }));
 */
export function cohortReport(stored: CohortAnalysis, options: ReportOptions = {}): string {
  return reportPage(analysisToShow(stored, options), { ...REPORT_WORDING, ...options.wording }, options.spell);
}

/** words["report.param"] analysis As its reader is to see it, with its notes worded. */
export function reportPage(analysis: CohortAnalysis, words: ReportWording, spell?: OptionSpelling): string {
  const anchors = pageAnchors(analysis.students.length <= MAX_STUDENT_PAGES ? analysis.students : []);
  return page({
    kind: words["report.kind"],
    title: analysis.title,
    subtitle: subtitle(analysis, words),
    opening: overview(analysis, words),
    styles: cohortStyles,
    sections: [
      ...findings(analysis, anchors, words, spell),
      readingSection(analysis, words),
      studentsSection(analysis, anchors, words, spell),
    ],
  });
}

export const pageAnchors = (students: readonly StudentResult[]): PageAnchors =>
  new Map(students.map((student, index) => [student, `student-${index + 1}`]));

/** The sections between the overview and the notes on the sheet. One that has nothing to show is `undefined`. */
export function findings(
  analysis: CohortAnalysis,
  anchors: PageAnchors,
  words: ReportWording,
  spell?: OptionSpelling,
): (Section | undefined)[] {
  return [
    reteachSection(analysis, words),
    needsSection(analysis, anchors, words),
    resultsSection(analysis, words, spell),
    changeSection(analysis, anchors, words),
    classesSection(analysis, words),
    questionsSection(analysis, words),
    distractorsSection(analysis, words),
    gridSection(analysis, anchors, words),
    archetypesSection(analysis, anchors, words),
    linksSection(analysis, words),
  ];
}

const inClasses = (anchors: PageAnchors): [string | undefined, StudentResult[]][] => [
  ...Map.groupBy(anchors.keys(), ({ group }) => group),
];

export function subtitle(analysis: CohortAnalysis, words: ReportWording): string {
  const { summary, questions, students, onlyClasses } = analysis;
  const classes = onlyClasses ? 0 : new Set(students.flatMap(({ group }) => group ?? [])).size;
  return [
    words["report.size.students"]({ count: summary.students, classes }),
    words["report.size.questions"]({ count: questions.length, papers: papersOf(analysis).length }),
    summary.maxTotal && words["report.size.marks"]({ count: summary.maxTotal }),
    onlyClasses && words["report.size.onlyClasses"]({ list: onlyClasses }),
  ]
    .filter(Boolean)
    .join(" · ");
}

function resultsSection(analysis: CohortAnalysis, words: ReportWording, spell?: OptionSpelling): Section {
  const noGrades = spell ? wordMessage({ code: "no-boundaries", values: {} }, spell) : words["report.grades.none"];
  const grades = analysis.grades.length > 0 ? gradeChart(analysis, words) : footnote(noGrades);
  const tiers = analysis.summary.tiers && footnote(words["report.results.tiers"]);
  const { sat, averaged } = analysis.summary;
  const partial = averaged < sat && footnote(words["report.results.partial"]({ count: sat - averaged }));
  const body = sideBySide(
    html`<h3>${words["report.totals"]}</h3>${distributionChart(analysis, words)}${partial}${tiers}`,
    html`<h3>${words["report.grades"]}</h3>${grades}`,
  );
  return {
    id: "results",
    heading: words["report.results.heading"],
    lead: analysis.onlyClasses && words["report.results.filtered"],
    body,
  };
}

function questionsSection(analysis: CohortAnalysis, words: ReportWording): Section {
  const reliability = words["report.questions.reliability"]({ kind: analysis.summary.reliabilityKind });
  return {
    id: "questions",
    heading: words["report.questions"],
    lead: words["report.questions.lead"],
    body: [questionTable(analysis, words), footnote(reliability)],
  };
}

function gridSection(analysis: CohortAnalysis, anchors: PageAnchors, words: ReportWording): Section | undefined {
  if (anchors.size === 0 || anchors.size > MAX_STUDENT_PAGES) return undefined;
  const grids = inClasses(anchors).map(([name, students]) => {
    const grid = studentGrid(analysis, students, words["report.grid.caption"]({ name }), words);
    return html`<div class="class-marks">${name && html`<h3>${name}</h3>`}${grid}</div>`;
  });
  return {
    id: "marks",
    heading: words["report.grid.heading"],
    lead: words["report.grid.lead"],
    body: [heatLegend(words["report.grid.legend"]), grids],
  };
}

export function readingSection({ issues, notes }: CohortAnalysis, words: ReportWording): Section {
  const columns: Column<SheetIssue>[] = [
    { heading: words["report.reading.cell"], cell: ({ cell }) => cell },
    { heading: words["report.reading.finding"], cell: ({ message }) => message },
  ];
  return {
    id: "reading",
    heading: words["report.reading.heading"],
    body: html`${issues.length > 0 ? table(words["report.reading.caption"], columns, issues.slice(0, MOST_ISSUES)) : html`<p>${words["report.reading.none"]}</p>`}
${issues.length > MOST_ISSUES && footnote(words["report.reading.more"]({ count: issues.length - MOST_ISSUES }))}
${notes.length > 0 && html`<ul>${notes.map((note) => html`<li>${note}</li>`)}</ul>`}`,
  };
}

function studentsSection(
  analysis: CohortAnalysis,
  anchors: PageAnchors,
  words: ReportWording,
  spell?: OptionSpelling,
): Section {
  const byClass = inClasses(anchors);
  if (byClass.length === 0) {
    return {
      id: "detail",
      heading: words["report.students"],
      body: html`<p>${wordMessage({ code: "too-many-for-pages", values: { limit: MAX_STUDENT_PAGES } }, spell)}</p>`,
    };
  }
  const link = (student: StudentResult, index: number): Html =>
    html`${index > 0 && ", "}<a href="#${anchors.get(student)}">${studentName(student)}</a>`;
  return {
    id: "students",
    heading: words["report.students"],
    lead: words["report.students.lead"],
    body: [
      byClass.map(
        ([group, students]) => html`<p class="roll">${group && html`<b>${group}</b> `}${students.map(link)}</p>`,
      ),
      byClass.map(([, students]) =>
        students.map((student) => studentPage(analysis, student, anchors.get(student) as string, words)),
      ),
    ],
  };
}
