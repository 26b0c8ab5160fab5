/** The top of the report: what a head of department would read out first. */
import { greatest, least, sum } from "d3-array";
import type { CohortAnalysis } from "../../core/cohort/analysis.ts";
import { reteachLists } from "../../core/cohort/classes.ts";
import { decimal, formatNumber, percent, questionLabel } from "../../core/text.ts";
import { type Content, type Html, html } from "../page/html.ts";
import { type KeyFigure, keyFigures } from "../page/page.ts";
import { findQuestion, questionOrTopicLabel, withTopic } from "./names.ts";
import type { ReportWording } from "./wording.ts";

export function overview(analysis: CohortAnalysis, words: ReportWording): Html {
  const points = [
    reteachHeadline,
    gapsHeadline,
    classesHeadline,
    changeHeadline,
    notReachedHeadline,
    wrongKeyHeadline,
    noFirmGradeHeadline,
    issuesHeadline,
  ]
    .map((point) => point(analysis, words))
    .filter(Boolean);
  return html`${keyFigures(headlines(analysis, words))}<ul class="in-short" aria-label="${words["report.inShort"]}">${points.map((point) => html`<li>${point}</li>`)}</ul>`;
}

function headlines({ summary, students, groups, onlyClasses }: CohortAnalysis, words: ReportWording): KeyFigure[] {
  const { sat, averaged, meanShare, meanTotal, maxTotal, reliability } = summary;
  return [
    {
      label: words["report.sat"],
      value: formatNumber(sat),
      detail: words["report.sat.detail"]({ away: summary.students - sat }),
    },
    {
      label: onlyClasses ? words["report.cohortAverage"] : words["report.average"],
      value: percent(meanShare),
      detail: words["report.average.detail"]({
        mean: meanTotal,
        outOf: maxTotal,
        averaged: averaged < sat ? averaged : undefined,
      }),
    },
    ...(onlyClasses && groups.length === 1 ? groups : []).map((own) => ({
      label: words["report.classAverage"]({ name: own.group }),
      value: percent(own.meanShare),
      detail: words["report.classAverage.detail"]({ count: own.sat }),
    })),
    {
      label: words["report.withGap"],
      value: formatNumber(sum(students, ({ weaknesses }) => Number(weaknesses.length > 0))),
      detail: words["report.withGap.detail"]({ list: onlyClasses }),
    },
    {
      label: words["report.reliability"],
      value: decimal(reliability),
      detail: words[`report.reliability.${levelOf(reliability)}`],
    },
  ];
}

function levelOf(reliability: number | null): "unknown" | "high" | "fair" | "low" {
  if (reliability === null) return "unknown";
  if (reliability >= 0.85) return "high";
  return reliability >= 0.7 ? "fair" : "low";
}

const headline = (anchor: string, lead: string, rest: string): Html =>
  html`<a href="#${anchor}">${lead}</a> <span>${rest}</span>`;

function reteachHeadline(analysis: CohortAnalysis, words: ReportWording): Content {
  const { onlyClasses, groups } = analysis;
  const lists = reteachLists(analysis);
  const first = lists
    .flatMap(({ list }) =>
      list
        .map(({ question }) => findQuestion(analysis, question))
        .filter(({ likelyKey }) => likelyKey === undefined)
        .slice(0, lists.length > 1 ? 1 : 3),
    )
    .map(withTopic);
  if (first.length === 0) return headline("reteach", words["report.reteach"], words["report.nothingStandsOut"]);
  const own = onlyClasses && groups.length === 1 ? groups[0].topicFacility : undefined;
  const topics = analysis.topics
    .map(({ topic, facility }, index) => ({ topic, facility: own ? own[index] : facility }))
    .filter(({ facility }) => facility !== null);
  const weakest = topics.length > 1 ? least(topics, ({ facility }) => facility ?? 1) : undefined;
  const start = words["report.short.reteach"]({ list: [...new Set(first)] });
  const topic = weakest && words["report.short.weakestTopic"]({ name: weakest.topic, share: weakest.facility });
  return headline("reteach", words["report.reteach"], topic ? `${start} ${topic}` : start);
}

function gapsHeadline({ students }: CohortAnalysis, words: ReportWording): Content {
  const count = sum(students, ({ weaknesses }) => Number(weaknesses.length > 0));
  const onTopics = students.flatMap(({ weaknesses }) => weaknesses.filter(({ kind }) => kind === "topic"));
  const most = greatest(Map.groupBy(onTopics, ({ id }) => id).values(), ({ length }) => length) ?? [];
  const commonest = most.length > 1 ? { name: most[0].id, count: most.length } : undefined;
  return headline("needs", words["report.students"], words["report.short.gaps"]({ count, commonest }));
}

function classesHeadline({ groups, onlyClasses }: CohortAnalysis, words: ReportWording): Content {
  if (groups.length < 2 && !onlyClasses) return undefined;
  const list = groups.flatMap(({ group, standouts }) => {
    const below = standouts.filter(({ facility, expected }) => facility < expected);
    const worst = below.find(({ kind }) => kind === "topic") ?? below[0];
    return worst ? { group, on: questionOrTopicLabel(worst) } : [];
  });
  const text =
    list.length > 0
      ? words["report.short.behind"]({ list })
      : words["report.short.noneBehind"]({ isFiltered: Boolean(onlyClasses) });
  return headline("classes", words["report.short.classes"], text);
}

function changeHeadline({ change }: CohortAnalysis, words: ReportWording): Content {
  const text = change && words["report.short.change"]({ from: change.earlierShare, to: change.share });
  return text && headline("change", words["report.change"], text);
}

function notReachedHeadline({ students }: CohortAnalysis, words: ReportWording): Content {
  const count = sum(students, ({ notReached }) => Number(notReached !== undefined));
  return count > 0 && headline("questions", words["report.notReached"], words["report.short.notReached"]({ count }));
}

function wrongKeyHeadline({ questions }: CohortAnalysis, words: ReportWording): Content {
  const list = questions.flatMap(({ id, likelyKey }) =>
    likelyKey === undefined ? [] : { question: questionLabel(id), likelyKey },
  );
  return list.length > 0 && headline("options", words["report.short.key"], words["report.short.keys"]({ list }));
}

function noFirmGradeHeadline({ students }: CohortAnalysis, words: ReportWording): Content {
  const count = sum(students, ({ gradeRange }) => Number(gradeRange !== undefined));
  return count > 0 && headline("needs", words["report.grades"], words["report.short.noFirmGrade"]({ count }));
}

function issuesHeadline({ issues }: CohortAnalysis, words: ReportWording): Content {
  const list = issues.map(({ cell }) => cell);
  return list.length > 0 && headline("reading", words["report.short.check"], words["report.short.cells"]({ list }));
}
