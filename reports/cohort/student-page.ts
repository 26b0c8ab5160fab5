/** One student's page. It names nobody else, so it can be printed and handed out. */
import type { CohortAnalysis, PredictedMarks, StudentResult, Weakness } from "../../core/cohort/analysis.ts";
import { formatNumber, percent, questionLabel } from "../../core/text.ts";
import { bar } from "../charts/bar.ts";
import { type Content, type Html, html } from "../page/html.ts";
import { footnote, type KeyFigure, keyFigures, sideBySide } from "../page/page.ts";
import { type Column, table } from "../page/table.ts";
import { ownMarksGrid, papersSetFor } from "./grids.ts";
import { findQuestion, roughMarks, studentName, withTopic } from "./names.ts";
import { printScale } from "./print-scale.ts";
import type { ReportWording } from "./wording.ts";

const WORTH_SHOWING = 0.01;
const MOST_TOPICS = 12;

export function studentPage(
  analysis: CohortAnalysis,
  student: StudentResult,
  anchor: string,
  words: ReportWording,
): Html {
  const details = [student.name && student.student, student.group, student.tier, analysis.title]
    .filter(Boolean)
    .join(" · ");
  const head = html`<header><h3>${studentName(student)}</h3><p class="subtitle">${details}</p></header>`;
  if (student.total === null) {
    return html`\n<article class="student away" id="${anchor}">${head}<p>${student.marks.includes("absent") ? words["report.student.absent"] : words["report.student.noMarks"]}</p></article>`;
  }
  const gaps = student.weaknesses.map((weakness) => describeGap(analysis, weakness, words));
  const notReached = notReachedNote(student, words);
  const topics = mainTopics(student);
  const grades = student.gradeChances?.filter(({ chance }) => chance >= WORTH_SHOWING) ?? [];
  const scale = printScale({
    paragraphs: [...gaps.map((parts) => parts.join("")), notReached],
    tableRows: Math.max(topics.length, grades.length + 1),
    papers: papersSetFor(analysis, [student]),
    rowsPerGrid: student.choices ? 5 : 4,
  });
  const body = [
    keyFigures(headlines(analysis, student, words)),
    advice(student, gaps, words),
    notReached && html`<p>${notReached}</p>`,
    sideBySide(topicTable(student, topics, words), gradeTable(grades, words)),
    html`<h4>${words["report.marks"]}</h4>${ownMarksGrid(analysis, student, words)}`,
  ];
  return html`\n<article class="student" id="${anchor}" style="--print-scale:${scale}">${head}<div>${body}</div></article>`;
}

function headlines({ questions }: CohortAnalysis, student: StudentResult, words: ReportWording): KeyFigure[] {
  const { total, outOf, marks, likelyRange, grade, gradeRange, marksToNextGrade, change } = student;
  const missed = marks.includes("absent");
  const share = (total ?? 0) / outOf;
  const whole = questions.reduce((sum, { max }, column) => sum + (marks[column] === null ? 0 : max), 0);
  const figures: (KeyFigure | undefined)[] = [
    {
      label: words["report.student.total"],
      value: `${formatNumber(total)} / ${formatNumber(outOf)}`,
      detail: missed ? words["report.student.shareOfPart"]({ share }) : percent(share),
    },
    grade === undefined
      ? undefined
      : {
          label: words["report.grade"],
          value: grade,
          detail: marksToNextGrade
            ? words["report.student.fromNext"]({ count: marksToNextGrade })
            : words["report.student.topGrade"],
        },
    gradeRange && {
      label: words["report.student.noFirmGrade"],
      value: words["report.student.grades"](gradeRange),
      detail: words[`report.student.${gradeRange.reason}`],
    },
    likelyRange && {
      label: words["report.student.similar"],
      value: words["report.student.range"]({ from: likelyRange[0], to: likelyRange[1] }),
      detail: words["report.student.rangeDetail"]({ outOf: whole }),
    },
    change && {
      label: words["report.student.earlier"],
      value: percent(change.earlierShare),
      detail: words[`report.student.${change.moved}`],
    },
  ];
  return figures.filter((each) => each !== undefined);
}

type GapText = [what: string, evidence: string];

function describeGap(
  analysis: CohortAnalysis,
  { kind, id, marks, outOf, expected }: Weakness,
  words: ReportWording,
): GapText {
  return [
    kind === "question" ? withTopic(findQuestion(analysis, id)) : id,
    words["report.student.gap"]({ marks, outOf, expected: roughMarks(expected) }),
  ];
}

function advice(student: StudentResult, gaps: GapText[], words: ReportWording): Html {
  const items = gaps.map(([what, evidence]) => html`<li><b>${what}</b>${evidence}</li>`);
  if (items.length > 0)
    return html`<div class="work-on"><h4>${words["report.student.workOn"]}</h4><ul>${items}</ul></div>`;
  if (student.ability === null) return html`<p>${words["report.student.noQuestionMarks"]}</p>`;
  return html`<p>${words["report.student.noGaps"]}</p>`;
}

function notReachedNote({ notReached }: StudentResult, words: ReportWording): string {
  return notReached ? words["report.student.notReached"]({ list: notReached.map(questionLabel) }) : "";
}

const hasGapOn = ({ weaknesses }: StudentResult, topic: string): boolean =>
  weaknesses.some(({ kind, id }) => kind === "topic" && id === topic);

/** Those with most marks, and any with a gap. */
function mainTopics(student: StudentResult): PredictedMarks[] {
  const largest = student.topics.toSorted((a, b) => b.outOf - a.outOf).slice(0, MOST_TOPICS);
  return student.topics.filter((topic) => largest.includes(topic) || hasGapOn(student, topic.id));
}

function topicTable(student: StudentResult, shown: PredictedMarks[], words: ReportWording): Content {
  const { topics } = student;
  const heading = shown.length < topics.length ? words["report.student.mainTopics"] : words["report.student.topics"];
  const columns: Column<PredictedMarks>[] = [
    { heading: words["report.topic"], cell: ({ id }) => id },
    {
      heading: words["report.marks"],
      cell: ({ marks, outOf }) => `${formatNumber(marks)} / ${formatNumber(outOf)}`,
      numeric: true,
    },
    {
      heading: words["report.student.share"],
      cell: ({ id, marks, outOf, expected }) =>
        bar(marks / outOf, { tick: expected / outOf, warm: hasGapOn(student, id) }),
    },
    { heading: words["report.student.predicted"], cell: ({ expected }) => roughMarks(expected), numeric: true },
  ];
  return (
    topics.length > 1 &&
    html`<h4>${heading}</h4>${table(words["report.student.topicsCaption"], columns, shown)}${footnote(words["report.student.topicsNote"])}`
  );
}

function gradeTable(likely: NonNullable<StudentResult["gradeChances"]>, words: ReportWording): Content {
  const columns: Column<(typeof likely)[0]>[] = [
    { heading: words["report.grade"], cell: ({ grade }) => grade },
    { heading: words["report.student.chance"], cell: ({ chance }) => bar(chance) },
  ];
  return (
    likely.length > 0 &&
    html`<h4>${words["report.student.chances"]}</h4>${table(words["report.student.chancesCaption"], columns, likely)}${footnote(words["report.student.chancesNote"])}`
  );
}
