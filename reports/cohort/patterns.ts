/** The sections on how marks go together: archetypes, and linked questions. */
import type { ArchetypeProfile, CohortAnalysis, CohortArchetypes, QuestionLink } from "../../core/cohort/analysis.ts";
import { traitsOf } from "../../core/marks/archetype-label.ts";
import { decimal, formatNumber, questionLabel } from "../../core/text.ts";
import { heatGrid, heatLegend } from "../charts/heat-grid.ts";
import { type Content, type Html, html } from "../page/html.ts";
import { footnote, type Section } from "../page/page.ts";
import { type Column, table } from "../page/table.ts";
import { archetypeGrid, passGrid } from "./grids.ts";
import { type PageAnchors, studentLinks } from "./needs.ts";
import type { ReportWording } from "./wording.ts";

export function archetypesSection(analysis: CohortAnalysis, anchors: PageAnchors, words: ReportWording): Section {
  const { archetypes, students } = analysis;
  const section = { id: "archetypes", heading: words["report.archetypes.heading"] };
  if (!archetypes)
    return {
      ...section,
      body: html`<p>${words["report.archetypes.none"]}</p>`,
    };
  const { profiles } = archetypes;
  const shapes = profiles.flatMap(({ shape }) => shape ?? []);
  const members = (profile: ArchetypeProfile): Content => {
    const named = profile.ownShape
      ? [...anchors.keys()].filter(({ archetype }) => profiles[archetype ?? -1] === profile)
      : [];
    return named.length > 0 && footnote(studentLinks(named, anchors, words));
  };
  const columns: Column<ArchetypeProfile>[] = [
    { heading: words["report.archetypes.number"], cell: (profile) => profiles.indexOf(profile) + 1 },
    {
      heading: words["report.archetypes.archetype"],
      cell: (profile) => [
        profile.shape
          ? words["report.archetypes.label"](traitsOf(profile.shape, shapes, analysis.questions))
          : profile.label,
        members(profile),
      ],
    },
    { heading: words["report.students"], cell: (profile) => formatNumber(profile.students), numeric: true },
    {
      heading: words["report.archetypes.ownShape"],
      cell: ({ ownShape }) => (ownShape ? words["report.archetypes.yes"] : words["report.archetypes.no"]),
      numeric: true,
    },
    {
      heading: words["report.archetypes.likeness"],
      cell: ({ correlationWithMean }) => decimal(correlationWithMean),
      numeric: true,
    },
  ];
  const misfits = students.filter(({ fitsNone }) => fitsNone).length;
  return {
    ...section,
    lead: words["report.archetypes.lead"],
    body: html`<p>${words["report.archetypes.verdict"](archetypes)}</p>${table(words["report.archetypes.caption"], columns, profiles)}
${misfits > 0 && footnote(words["report.archetypes.misfits"]({ count: misfits }))}
<h3>${words["report.archetypes.profiles"]}</h3>${archetypeGrid(analysis, words)}${heatLegend(words["report.archetypes.legend"])}
${profiles.length > 2 && html`<h3>${words["report.archetypes.alike"]}</h3>${correlationGrid(archetypes, words)}${footnote(words["report.archetypes.alikeNote"])}`}`,
  };
}

function correlationGrid({ correlations }: CohortArchetypes, words: ReportWording): Html {
  return heatGrid({
    caption: words["report.archetypes.alikeCaption"],
    corner: words["report.archetypes.archetype"],
    columns: correlations.map((_, index) => String(index + 1)),
    rows: correlations.map((row, a) => ({
      label: words["report.archetypes.numbered"]({ number: a + 1 }),
      cells: row.map((r, b) => (a === b ? { text: "" } : { text: decimal(r), share: r })),
    })),
  });
}

export function linksSection(analysis: CohortAnalysis, words: ReportWording): Section | undefined {
  const { links, passGivenPass } = analysis;
  if (passGivenPass.length < 2 || passGivenPass.flat().every((chance) => chance === null)) return undefined;
  const columns: Column<QuestionLink>[] = [
    { heading: words["report.links.easier"], cell: ({ from }) => questionLabel(from) },
    { heading: words["report.links.harder"], cell: ({ to }) => questionLabel(to) },
    {
      heading: words["report.links.who"],
      cell: ({ from, ifPassed, ifNot }) => words["report.links.shares"]({ name: questionLabel(from), ifPassed, ifNot }),
    },
  ];
  const grid = passGrid(analysis, words);
  return {
    id: "links",
    heading: words["report.links.heading"],
    lead: links.length > 0 ? words["report.links.lead"] : words["report.links.none"],
    body: html`${links.length > 0 && table(words["report.links.heading"], columns, links)}
${String(grid) === "" ? footnote(words["report.links.elsewhere"]) : html`<h3>${words["report.links.grid"]}</h3>${grid}${heatLegend(words["report.links.legend"])}${footnote(words["report.links.note"])}`}`,
  };
}
