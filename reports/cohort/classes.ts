import type { ClassResult, CohortAnalysis } from "../../core/cohort/analysis.ts";
import { formatNumber, percent } from "../../core/text.ts";
import { bar } from "../charts/bar.ts";
import { heatGrid, heatLegend } from "../charts/heat-grid.ts";
import { type Content, type Html, html } from "../page/html.ts";
import { footnote, type Section } from "../page/page.ts";
import { type Column, table } from "../page/table.ts";
import { classGrid, shareCell } from "./grids.ts";
import { classesToShow, questionOrTopicLabel } from "./names.ts";
import type { ReportWording } from "./wording.ts";

const MOST_STANDOUTS = 3;

export function classesSection(whole: CohortAnalysis, words: ReportWording): Section | undefined {
  if (whole.groups.length < (whole.onlyClasses ? 1 : 2)) return undefined;
  const analysis = { ...whole, groups: classesToShow(whole) };
  const hidden = whole.groups.length - analysis.groups.length;
  return {
    id: "classes",
    heading: words["report.classes.heading"],
    lead: words["report.classes.lead"],
    body: html`${classTable(analysis, words)}
${whole.summary.averaged < whole.summary.sat && footnote(words["report.classes.partial"])}
${hidden > 0 && footnote(words["report.classes.hidden"]({ count: hidden }))}
${analysis.topics.length > 1 && html`<h3>${words["report.classes.byTopic"]}</h3>${topicGrid(analysis, words)}`}
<h3>${words["report.classes.byQuestion"]}</h3>${classGrid(analysis, words)}${heatLegend(words["report.marksEarned"])}${footnote(words["report.classes.box"])}`,
  };
}

function classTable(analysis: CohortAnalysis, words: ReportWording): Html {
  const tick = analysis.summary.tiers ? undefined : (analysis.summary.meanShare ?? undefined);
  const standouts =
    (sign: number) =>
    ({ standouts: all }: ClassResult): Content => {
      const some = all.filter(({ facility, expected }) => Math.sign(facility - expected) === sign);
      const lines = some
        .slice(0, MOST_STANDOUTS)
        .map(
          (each) =>
            html`<div><b>${questionOrTopicLabel(each)}</b> ${words["report.classes.against"]({ share: each.facility, expected: each.expected })}</div>`,
        );
      return some.length === 0
        ? "–"
        : [lines, some.length > MOST_STANDOUTS && words["report.andMore"]({ count: some.length - MOST_STANDOUTS })];
    };
  const columns: Column<ClassResult>[] = [
    { heading: words["report.class"], cell: ({ group }) => group },
    { heading: words["report.classes.sat"], cell: ({ sat }) => formatNumber(sat), numeric: true },
    {
      heading: tick === undefined ? words["report.average"] : words["report.classes.averageWithLine"],
      cell: ({ meanShare }) => bar(meanShare, { tick }),
    },
    {
      heading: words["report.classes.margin"],
      cell: ({ interval }) => percent(interval && (interval[1] - interval[0]) / 2),
      numeric: true,
    },
    { heading: words["report.classes.behind"], cell: standouts(-1) },
    { heading: words["report.classes.ahead"], cell: standouts(1) },
  ];
  return table(words["report.classes.caption"], columns, analysis.groups);
}

function topicGrid({ groups, topics }: CohortAnalysis, words: ReportWording): Html {
  const rows = groups.map(({ group, topicFacility, standouts }) => ({
    label: group,
    cells: topicFacility.map((facility, index) => ({
      ...shareCell(facility),
      marked: standouts.some(({ kind, id }) => kind === "topic" && id === topics[index].topic)
        ? words["report.classes.standsOut"]
        : undefined,
    })),
  }));
  return heatGrid({
    caption: words["report.classes.byTopicCaption"],
    corner: words["report.class"],
    columns: topics.map(({ topic }) => topic),
    rows: [
      ...rows,
      { label: html`<b>${words["report.everyone"]}</b>`, cells: topics.map(({ facility }) => shareCell(facility)) },
    ],
    partCaption: words["report.part"],
  });
}
