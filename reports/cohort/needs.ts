/** Who needs what: students grouped by what a teacher would do about them. */
import { sort } from "d3-array";
import type { CohortAnalysis, StudentResult } from "../../core/cohort/analysis.ts";
import { shareOf } from "../../core/cohort/averages.ts";
import { boundariesFor } from "../../core/cohort/boundaries.ts";
import { formatNumber } from "../../core/text.ts";
import { bar } from "../charts/bar.ts";
import { type Content, type Html, html } from "../page/html.ts";
import { footnote, type Section } from "../page/page.ts";
import { type Column, table } from "../page/table.ts";
import { questionOrTopicLabel, withClass } from "./names.ts";
import { REPORT_WORDING, type ReportWording } from "./wording.ts";

/** The anchor of each student who has a page. */
export type PageAnchors = ReadonlyMap<StudentResult, string>;

interface Need {
  label: string;
  students: StudentResult[];
}

const MOST_NAMES = 40;
const MOST_NEEDS = 15;
/** Above this many students, a list of names is no use and counts are shown alone. */
const MOST_TO_NAME = 2000;
/** Of the marks available, and at least one mark. */
const NEAR_BOUNDARY = 0.02;

export function needsSection(analysis: CohortAnalysis, anchors: PageAnchors, words: ReportWording): Section {
  return {
    id: "needs",
    heading: words["report.needs.heading"],
    lead: words["report.needs.lead"],
    body: [
      needsList(analysis, analysis.students, anchors, words),
      anchors.size === 0 && footnote(words["report.needs.elsewhere"]),
      footnote(words["report.needs.chance"]),
    ],
  };
}

/**
 * Students with a gap, just short of a grade, or to follow up. By default it looks at every student, and links to no page.
 *
 * @returns Escaped markup, which needs `chartStyles`.
 * @example
 * panel.innerHTML = String(needsList(analysis));
 */
export function needsList(
  analysis: CohortAnalysis,
  students: readonly StudentResult[] = analysis.students,
  anchors: PageAnchors = new Map(),
  words: ReportWording = REPORT_WORDING,
): Html {
  const columns: Column<Need>[] = [
    { heading: words["report.students"], cell: (need) => formatNumber(need.students.length), numeric: true },
    students.length > MOST_TO_NAME
      ? { heading: words["report.needs.share"], cell: (need) => bar(need.students.length / students.length) }
      : { heading: words["report.needs.who"], cell: (need) => studentLinks(need.students, anchors, words) },
  ];
  const needs = (caption: string, heading: string, rows: Need[]): Content =>
    rows.length > 0 && table(caption, [{ heading, cell: ({ label }) => label }, ...columns], rows);
  const gaps = gapsOf(students);
  const near = nearBoundaries(analysis, students, words);
  const others = otherNeeds(analysis, students, words);
  return html`<div class="wk-needs">${[
    needs(words["report.withGap"], words["report.needs.gap"], gaps.slice(0, MOST_NEEDS)) ||
      html`<p>${words["report.needs.none"]}</p>`,
    gaps.length > MOST_NEEDS && html`<p>${words["report.needs.rarer"]({ count: gaps.length - MOST_NEEDS })}</p>`,
    needs(words["report.needs.nearCaption"], words["report.needs.near"], near),
    needs(words["report.needs.followUpCaption"], words["report.needs.followUp"], others),
  ]}</div>`;
}

export function studentLinks(students: readonly StudentResult[], anchors: PageAnchors, words: ReportWording): Html {
  const links = students.slice(0, MOST_NAMES).map((student, index) => {
    const name = anchors.has(student)
      ? html`<a href="#${anchors.get(student)}">${withClass(student)}</a>`
      : withClass(student);
    return html`${index > 0 && ", "}${name}`;
  });
  return html`${links}${students.length > MOST_NAMES && ` ${words["report.andMore"]({ count: students.length - MOST_NAMES })}`}`;
}

/** Topics before questions, and the commonest first. */
function gapsOf(students: readonly StudentResult[]): Need[] {
  const all = students.flatMap((student) => student.weaknesses.map((weakness) => ({ student, weakness })));
  const groups = Map.groupBy(all, ({ weakness }) => `${weakness.kind} ${weakness.id}`).values();
  return sort(
    groups,
    ([{ weakness }]) => weakness.kind !== "topic",
    ({ length }) => -length,
  ).map((group) => ({
    label: questionOrTopicLabel(group[0].weakness),
    students: group.map(({ student }) => student),
  }));
}

function nearBoundaries({ grades }: CohortAnalysis, students: readonly StudentResult[], words: ReportWording): Need[] {
  const near = students.filter(
    ({ marksToNextGrade, outOf }) => (marksToNextGrade ?? Number.NaN) <= Math.max(1, Math.round(NEAR_BOUNDARY * outOf)),
  );
  return grades.flatMap((boundaries) =>
    boundaries.grades.slice(0, -1).flatMap(({ grade }, index) => {
      const below = boundaries.grades[index + 1].grade;
      const short = near.filter((student) => student.grade === below && boundariesFor(grades, student) === boundaries);
      return short.length > 0
        ? [{ label: words["report.needs.grade"]({ tier: boundaries.tier, grade }), students: short }]
        : [];
    }),
  );
}

function otherNeeds(analysis: CohortAnalysis, students: readonly StudentResult[], words: ReportWording): Need[] {
  const { meanShare, tiers } = analysis.summary;
  const average = ({ tier }: StudentResult): number =>
    tiers?.find((each) => each.tier === tier)?.meanShare ?? meanShare ?? 0;
  const reasons: [string, (student: StudentResult) => boolean][] = [
    [words["report.noMarks"], ({ total }) => total === null],
    [words["report.needs.partMissing"], ({ total, marks }) => total !== null && marks.includes("absent")],
    [words["report.needs.doubtful"], ({ gradeRange }) => gradeRange?.reason === "doubtful-marks"],
    [words["report.needs.notReached"], ({ notReached }) => notReached !== undefined],
    [words["report.needs.low"], (student) => shareOf(student) < average(student) / 2],
    [words["report.needs.unusual"], ({ fitsNone }) => fitsNone === true],
  ];
  return reasons
    .map(([label, applies]) => ({ label, students: students.filter(applies) }))
    .filter((need) => need.students.length > 0);
}
