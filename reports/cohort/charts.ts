/** The cohort's charts and tables. Each takes an analysis and gives markup, so a dashboard can show any of them alone. */
import { rectY, ruleX, ruleY, text } from "@observablehq/plot";
import { sum } from "d3-array";
import type { CohortAnalysis, GradeResult, QuestionResult, TopicResult } from "../../core/cohort/analysis.ts";
import { reteachLists } from "../../core/cohort/classes.ts";
import { decimal, formatNumber, percent, questionLabel } from "../../core/text.ts";
import { bar } from "../charts/bar.ts";
import { PALETTE, plotChart } from "../charts/plot.ts";
import { type Html, html } from "../page/html.ts";
import { type Column, table } from "../page/table.ts";
import { papersOf, shortened } from "./names.ts";
import { REPORT_WORDING, type ReportWording } from "./wording.ts";

const LOW_DISCRIMINATION = 0.1;
const INK = "var(--wk-ink, #1c2530)";
const MOST_TOPICS = 12;
const FEW_STUDENTS = 50;

/**
 * The 12 weakest topics, weakest first.
 *
 * @returns Escaped markup, which needs `chartStyles`.
 * @example
 * panel.innerHTML = String(topicChart(analysis));
 */
export function topicChart({ topics }: CohortAnalysis, words: ReportWording = REPORT_WORDING): Html {
  const columns: Column<TopicResult>[] = [
    { heading: words["report.topic"], cell: ({ topic }) => topic },
    { heading: words["report.questions"], cell: ({ questions }) => formatNumber(questions.length), numeric: true },
    { heading: words["report.marks"], cell: ({ max }) => formatNumber(max), numeric: true },
    { heading: words["report.topics.share"], cell: ({ facility }) => bar(facility) },
    { heading: words["report.withGap"], cell: ({ studentsBelow }) => formatNumber(studentsBelow), numeric: true },
  ];
  const weakest = topics.toSorted((a, b) => (a.facility ?? 2) - (b.facility ?? 2)).slice(0, MOST_TOPICS);
  return html`<div class="wk-topics">${table(words["report.topics.caption"], columns, weakest)}</div>`;
}

/**
 * A histogram of totals, with the average marked.
 *
 * @returns Escaped markup, which needs `chartStyles`.
 * @example
 * panel.innerHTML = String(distributionChart(analysis));
 */
export function distributionChart({ summary, students }: CohortAnalysis, words: ReportWording = REPORT_WORDING): Html {
  const { distribution, maxTotal, meanShare, meanTotal } = summary;
  const written = (total: number): string => formatNumber(Math.round(total * 10) / 10) + (maxTotal === null ? "%" : "");
  const mean = meanTotal ?? Math.round(100 * (meanShare ?? 0));
  const fullest = distribution.reduce((a, b) => (b.students > a.students ? b : a));
  // A band of one whole mark stands over that mark.
  const shift =
    fullest.to - fullest.from === 1 && students.every(({ total }) => Number.isInteger(total ?? 0)) ? 0.5 : 0;
  const description = words["report.totals.description"]({ mean: written(mean), fullest: written(fullest.from) });
  const label = words["report.totals.axis"]({ outOf: maxTotal });
  return plotChart(description, {
    marginLeft: 48,
    x: { label, labelAnchor: "center", labelArrow: "none", tickFormat: written, ticks: Math.min(8, maxTotal ?? 8) },
    y: {
      label: words["report.students"],
      labelArrow: "none",
      grid: true,
      ticks: Math.min(5, fullest.students),
      tickSize: 0,
      tickFormat: formatNumber,
    },
    marks: [
      rectY(distribution, {
        x1: ({ from }) => from - shift,
        x2: ({ to }) => to - shift,
        y: "students",
        fill: PALETTE[0],
        insetLeft: 1,
        insetRight: 1,
      }),
      ruleY([0]),
      ruleX([mean], { stroke: INK, strokeDasharray: "3 3" }),
      text([words["report.totals.average"]({ mean: written(mean) })], {
        x: mean,
        frameAnchor: "top",
        dy: -14,
        fill: INK,
      }),
    ],
  });
}

/**
 * The students on each grade, for each set of boundaries. It is empty without boundaries.
 *
 * @returns Escaped markup, which needs `chartStyles`.
 * @example
 * panel.innerHTML = String(gradeChart(analysis));
 */
export function gradeChart({ grades }: CohortAnalysis, words: ReportWording = REPORT_WORDING): Html {
  return html`${grades.map((tier) => gradeTable(tier, words))}`;
}

function gradeTable({ tier, unit, grades, counts, withoutFirmGrade = 0 }: GradeResult, words: ReportWording): Html {
  const graded = sum(counts);
  const most = Math.max(1, ...counts);
  const columns: Column<number>[] = [
    {
      heading: tier ? words["report.grades.ofTier"]({ name: tier }) : words["report.grade"],
      cell: (index) => grades[index].grade,
    },
    {
      heading: words["report.grades.from"],
      cell: (index) => `${formatNumber(grades[index].from)}${unit === "percent" ? "%" : ""}`,
      numeric: true,
    },
    {
      heading: words["report.students"],
      cell: (index) => bar(counts[index] / most, { text: formatNumber(counts[index]) }),
    },
    {
      heading: words["report.grades.orBetter"],
      cell: (index) => percent(graded ? sum(counts.slice(0, index + 1)) / graded : null),
      numeric: true,
    },
  ];
  const unsettled =
    withoutFirmGrade > 0 && html`<p>${words["report.grades.unsettled"]({ count: withoutFirmGrade })}</p>`;
  return html`${table(words["report.grades.caption"]({ tier }), columns, [...grades.keys()])}${unsettled}`;
}

/**
 * Each question's facility and discrimination, in a table for each paper.
 *
 * @returns Escaped markup, which needs `chartStyles`.
 * @example
 * panel.innerHTML = String(questionTable(analysis));
 */
export function questionTable(analysis: CohortAnalysis, words: ReportWording = REPORT_WORDING): Html {
  const { questions, topics, summary } = analysis;
  const toReteach = new Set(reteachLists(analysis).flatMap(({ list }) => list.map(({ question }) => question)));
  const remark = ({ id, answered, notReached, likelyKey, checkMarking, discrimination }: QuestionResult): string => {
    if (answered === 0) return notReached ? words["report.questions.unreached"] : words["report.noMarks"];
    if (likelyKey !== undefined) return words["report.questions.checkKey"];
    if (checkMarking) return words["report.questions.checkMarking"];
    if (toReteach.has(id)) return words["report.reteach"];
    return answered >= FEW_STUDENTS && (discrimination ?? 1) < LOW_DISCRIMINATION
      ? words["report.questions.saysLittle"]
      : "";
  };
  const columns: (Column<QuestionResult> | false)[] = [
    questions.some(({ text }) => text) && {
      heading: words["report.questions.wording"],
      cell: ({ text }) => shortened(text),
    },
    topics.length > 0 && { heading: words["report.topic"], cell: ({ topic }) => topic },
    { heading: words["report.outOf"], cell: ({ max }) => formatNumber(max), numeric: true },
    questions.some(({ answered }) => answered < summary.sat) && {
      heading: words["report.students"],
      cell: ({ answered }) => formatNumber(answered),
      numeric: true,
    },
    questions.some(({ notReached }) => notReached) && {
      heading: words["report.notReached"],
      cell: ({ notReached }) => formatNumber(notReached ?? null),
      numeric: true,
    },
    {
      heading: words["report.questions.facility"],
      cell: ({ id, facility, expectedFacility }) => bar(facility, { tick: expectedFacility, warm: toReteach.has(id) }),
    },
    questions.some(({ expectedFacility }) => expectedFacility) && {
      heading: words["report.questions.similar"],
      cell: ({ expectedFacility = null }) => percent(expectedFacility),
      numeric: true,
    },
    { heading: words["report.questions.zero"], cell: ({ zeroRate }) => percent(zeroRate), numeric: true },
    {
      heading: words["report.questions.discrimination"],
      cell: ({ discrimination }) => decimal(discrimination),
      numeric: true,
    },
    { heading: words["report.questions.note"], cell: remark },
  ];
  const tables = papersOf({ questions }).map(({ paper, columns: own }) => {
    const name: Column<QuestionResult> = {
      heading: words["report.question"],
      cell: ({ id }) => questionLabel(id.replace(`${paper} `, "")),
    };
    const rows = own.map((column) => questions[column]);
    return html`${paper && html`<h3>${paper}</h3>`}${table(`${words["report.questions.caption"]} ${paper ?? ""}`, [name, ...columns.filter((column) => column !== false)], rows)}`;
  });
  return html`${tables}`;
}
