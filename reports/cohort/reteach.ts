/** What to reteach: for the cohort, and for each class. */
import type { ClassResult, CohortAnalysis, QuestionResult, Reteach } from "../../core/cohort/analysis.ts";
import { reteachLists } from "../../core/cohort/classes.ts";
import { percent, questionLabel } from "../../core/text.ts";
import { bar } from "../charts/bar.ts";
import { type Html, html } from "../page/html.ts";
import { footnote, type Section } from "../page/page.ts";
import { type Column, table } from "../page/table.ts";
import { topicChart } from "./charts.ts";
import { classesToShow, findQuestion, shortened } from "./names.ts";
import { REPORT_WORDING, type ReportWording } from "./wording.ts";

export function reteachSection(analysis: CohortAnalysis, words: ReportWording): Section {
  const { onlyClasses, groups } = analysis;
  const isCompared = reteachLists(analysis).some(({ list }) =>
    list.some((each) => each.expectedFacility !== undefined),
  );
  const lead = isCompared ? words["report.reteach.leadCompared"] : words["report.reteach.lead"];
  const byClass =
    !onlyClasses &&
    groups.length > 1 &&
    groups[0].reteach &&
    html`<h3>${words["report.reteach.byClass"]}</h3>${classLists(analysis, words)}`;
  const topics =
    analysis.topics.length > 0
      ? html`<h3>${onlyClasses ? words["report.topics.headingFiltered"] : words["report.topics.heading"]}</h3>${topicChart(analysis, words)}`
      : footnote(words["report.topics.none"]);
  return {
    id: "reteach",
    heading: words["report.reteach.heading"],
    lead,
    body: [reteachList(analysis, words), byClass, topics],
  };
}

/**
 * The questions most worth a lesson, each with its reason. After `selectClasses`, each class has its own list.
 *
 * @returns Escaped markup, which needs `chartStyles`.
 * @example
 * panel.innerHTML = String(reteachList(analysis));
 */
export function reteachList(analysis: CohortAnalysis, words: ReportWording = REPORT_WORDING): Html {
  const secure = html`<p>${words["report.reteach.none"]}</p>`;
  const lists = reteachLists(analysis).map(({ name, list }) => [
    name && html`<h3>${name}</h3>`,
    list.length > 0
      ? html`<ol class="wk-ranked">${list.map((each) => listItem(each, findQuestion(analysis, each.question), words))}</ol>`
      : secure,
  ]);
  return lists.length > 0 ? html`${lists}` : secure;
}

function listItem(
  { facility, expectedFacility, marksLost, reason }: Reteach,
  question: QuestionResult,
  words: ReportWording,
): Html {
  const { id, topic, text, max } = question;
  const what = html`<strong>${questionLabel(id)}${topic && ` · ${topic}`}</strong> ${text && html`<em>${shortened(text)}</em> `}`;
  const lost = words["report.reteach.lost"]({ lost: Math.round(marksLost * 10) / 10, outOf: max });
  return html`<li><div>${what}<span>${reason}</span></div><div>${bar(facility, { warm: true, tick: expectedFacility })}<span>${lost}</span></div></li>`;
}

function classLists(analysis: CohortAnalysis, words: ReportWording): Html {
  const entry = ({ question, facility, wrongAnswer }: Reteach): Html => {
    const { topic, likelyKey } = findQuestion(analysis, question);
    const remark =
      likelyKey === undefined
        ? wrongAnswer &&
          words["report.reteach.chose"]({ share: wrongAnswer.share, name: shortened(wrongAnswer.option) })
        : words["report.reteach.checkKey"];
    return html`<div><b>${questionLabel(question)}</b> ${percent(facility)}<small>${[topic, remark].filter(Boolean).join(" · ")}</small></div>`;
  };
  const columns: Column<ClassResult>[] = [
    { heading: words["report.class"], cell: ({ group }) => group },
    {
      heading: words["report.reteach.ownList"],
      cell: ({ reteach = [], sat }) =>
        reteach.length > 0
          ? html`<div class="class-list">${reteach.map(entry)}</div>`
          : sat > 0
            ? words["report.nothingStandsOut"]
            : words["report.reteach.noMarks"],
    },
  ];
  return table(words["report.reteach.byClassCaption"], columns, classesToShow(analysis));
}
