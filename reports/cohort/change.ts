import type { CohortAnalysis, CohortChange } from "../../core/cohort/analysis.ts";
import { percent } from "../../core/text.ts";
import { bar } from "../charts/bar.ts";
import { type Content, html } from "../page/html.ts";
import { type Section, sideBySide } from "../page/page.ts";
import { type Column, table } from "../page/table.ts";
import { type PageAnchors, studentLinks } from "./needs.ts";
import type { ReportWording } from "./wording.ts";

export function changeSection(
  { change, students }: CohortAnalysis,
  anchors: PageAnchors,
  words: ReportWording,
): Section | undefined {
  if (!change) return undefined;
  const points = (difference: number): string => {
    const whole = Math.round(difference * 100);
    return whole === 0 ? "0" : `${whole > 0 ? "+" : "−"}${Math.abs(whole)}`;
  };
  const columns: Column<CohortChange["topics"][0]>[] = [
    { heading: words["report.topic"], cell: ({ topic }) => topic },
    { heading: words["report.change.then"], cell: ({ earlierFacility }) => percent(earlierFacility), numeric: true },
    {
      heading: words["report.change.now"],
      cell: ({ facility, earlierFacility }) => bar(facility, { tick: earlierFacility }),
    },
    {
      heading: words["report.change.points"],
      cell: ({ facility, earlierFacility }) => points(facility - earlierFacility),
      numeric: true,
    },
  ];
  const overall = { topic: words["report.change.whole"], earlierFacility: change.earlierShare, facility: change.share };
  const movers = (moved: string, heading: string): Content => {
    const some = students.filter((student) => student.change?.moved === moved);
    return html`<h3>${heading}</h3><p>${some.length > 0 ? studentLinks(some, anchors, words) : words["report.change.nobody"]}</p>`;
  };
  return {
    id: "change",
    heading: words["report.change"],
    lead: words["report.change.lead"]({ name: change.earlierTitle, count: change.matched }),
    body: sideBySide(table(words["report.change.caption"], columns, [overall, ...change.topics]), [
      movers("up", words["report.change.up"]),
      movers("down", words["report.change.down"]),
    ]),
  };
}
