/** Grids with a column for each question. Each paper has its own. */
import type { CohortAnalysis, StudentResult } from "../../core/cohort/analysis.ts";
import type { MarkCell } from "../../core/cohort/sheet.ts";
import { formatNumber } from "../../core/text.ts";
import { type HeatCell, type HeatRow, heatGrid } from "../charts/heat-grid.ts";
import { type Content, type Html, html } from "../page/html.ts";
import { type PaperColumns, papersOf, studentName } from "./names.ts";
import { REPORT_WORDING, type ReportWording } from "./wording.ts";

interface QuestionRow {
  label: Content;
  cell: (column: number) => HeatCell;
}

const WIDEST_PASS_GRID = 66;
const LONGEST_OPTION = 3;

export const shareCell = (share: number | null): HeatCell => ({
  text: share === null ? "" : Math.round(share * 100),
  share,
});

function paperGrid(
  { paper, columns, headings }: PaperColumns,
  caption: string,
  corner: string,
  rows: readonly QuestionRow[],
  words: ReportWording,
): Content {
  const filled = rows
    .map(({ label, cell }): HeatRow => ({ label, cells: columns.map(cell) }))
    .filter(({ cells }) => cells.some(({ text }) => text !== ""));
  return (
    filled.length > 0 &&
    heatGrid({
      caption: paper ? `${caption}: ${paper}` : caption,
      corner: paper ?? corner,
      columns: headings,
      rows: filled,
      partCaption: words["report.part"],
    })
  );
}

function questionGrid(
  analysis: CohortAnalysis,
  caption: string,
  corner: string,
  rows: readonly QuestionRow[],
  words: ReportWording,
): Html {
  return html`${papersOf(analysis).map((paper) => paperGrid(paper, caption, corner, rows, words))}`;
}

function markCell(cell: MarkCell, max: number, words: ReportWording, marked?: string): HeatCell {
  if (typeof cell === "number") return { text: formatNumber(cell), share: cell / max, marked };
  if (cell === "blank") return { text: "–", share: 0, marked };
  return { text: cell === "absent" ? words["report.grid.absent"] : cell === "doubtful" ? "?" : "" };
}

function marksRow(
  { questions }: CohortAnalysis,
  student: StudentResult,
  label: Content,
  words: ReportWording,
): QuestionRow {
  const weak = new Set(student.weaknesses.filter(({ kind }) => kind === "question").map(({ id }) => id));
  const cell = (column: number): HeatCell => {
    const { id, max } = questions[column];
    if (student.notReached?.includes(id)) return { text: words["report.grid.notReached"] };
    return markCell(student.marks[column], max, words, weak.has(id) ? words["report.grid.gap"] : undefined);
  };
  return { label, cell };
}

/**
 * Each student's mark on each question, highest total first. By default, every student.
 *
 * @returns Escaped markup, which needs `chartStyles`.
 * @example
 * panel.innerHTML = String(studentGrid(analysis));
 */
export function studentGrid(
  analysis: CohortAnalysis,
  students: readonly StudentResult[] = analysis.students,
  caption = "Marks by student",
  words: ReportWording = REPORT_WORDING,
): Html {
  const rank = ({ total, outOf }: StudentResult): number => (total === null ? Number.MIN_SAFE_INTEGER : total / outOf);
  const label = (student: StudentResult): Html =>
    html`<span class="wk-split"><span>${studentName(student)}</span> <b>${formatNumber(student.total)}</b></span>`;
  const rows = students
    .toSorted((a, b) => rank(b) - rank(a))
    .map((student) => marksRow(analysis, student, label(student), words));
  return marksGrid(analysis, students, caption, words["report.grid.corner"], rows, words);
}

/** One student's marks above the cohort's. */
export function ownMarksGrid(analysis: CohortAnalysis, student: StudentResult, words: ReportWording): Html {
  const average = (column: number): HeatCell => {
    const { facility, max } = analysis.questions[column];
    return { text: facility === null ? "" : (facility * max).toFixed(1) };
  };
  // An answer in words would not fit its square.
  const chosen = (column: number): HeatCell => {
    const option = student.choices?.[column] ?? "";
    return { text: option.length <= LONGEST_OPTION ? option : "" };
  };
  const rows = [
    marksRow(analysis, student, words["report.grid.mark"], words),
    { label: words["report.grid.chose"], cell: chosen },
    { label: words["report.average"], cell: average },
  ];
  return marksGrid(
    analysis,
    [student],
    words["report.grid.caption"]({ name: studentName(student) }),
    words["report.question"],
    rows,
    words,
  );
}

/** Under a row of maxima, and only for the papers that were set for these students. */
function marksGrid(
  analysis: CohortAnalysis,
  students: readonly StudentResult[],
  caption: string,
  corner: string,
  rows: QuestionRow[],
  words: ReportWording,
): Html {
  const maxima: QuestionRow = {
    label: words["report.outOf"],
    cell: (column) => ({ text: formatNumber(analysis.questions[column].max) }),
  };
  return html`${papersSetFor(analysis, students).map((paper) => paperGrid(paper, caption, corner, [maxima, ...rows], words))}`;
}

export function papersSetFor(analysis: CohortAnalysis, students: readonly StudentResult[]): PaperColumns[] {
  const wasSet = (column: number): boolean => students.some(({ marks }) => marks[column] !== null);
  return papersOf(analysis).map(({ paper, columns, headings }) => ({
    paper,
    columns: columns.filter(wasSet),
    headings: headings.filter((_, index) => wasSet(columns[index])),
  }));
}

/**
 * The share of each question's marks that each class earned. A box is round those that stand out.
 *
 * @returns Escaped markup, which needs `chartStyles`.
 * @example
 * panel.innerHTML = String(classGrid(analysis));
 */
export function classGrid(analysis: CohortAnalysis, words: ReportWording = REPORT_WORDING): Html {
  const { questions, groups } = analysis;
  const rows = groups.map(({ group, facility, standouts }): QuestionRow => {
    const standsOut = (column: number): boolean =>
      standouts.some(({ kind, id }) => kind === "question" && id === questions[column].id);
    return {
      label: group,
      cell: (column) => ({
        ...shareCell(facility[column]),
        marked: standsOut(column) ? words["report.classes.standsOut"] : undefined,
      }),
    };
  });
  const everyone: QuestionRow = {
    label: html`<b>${words["report.everyone"]}</b>`,
    cell: (column) => shareCell(questions[column].facility),
  };
  return questionGrid(
    analysis,
    words["report.classes.byQuestionCaption"],
    words["report.class"],
    [...rows, everyone],
    words,
  );
}

/**
 * Each archetype's chance of over half marks on each question. It is empty without archetypes.
 *
 * @returns Escaped markup, which needs `chartStyles`.
 * @example
 * panel.innerHTML = String(archetypeGrid(analysis));
 */
export function archetypeGrid(analysis: CohortAnalysis, words: ReportWording = REPORT_WORDING): Html {
  const rows = (analysis.archetypes?.profiles ?? []).map(
    ({ passRates }, index): QuestionRow => ({
      label: words["report.archetypes.numbered"]({ number: index + 1 }),
      cell: (column) => shareCell(passRates[column]),
    }),
  );
  return questionGrid(analysis, words["report.archetypes.profilesCaption"], words["report.question"], rows, words);
}

/**
 * P(pass the column's question | passed the row's), within each paper of up to 66 questions.
 *
 * @returns Escaped markup, which needs `chartStyles`.
 * @example
 * panel.innerHTML = String(passGrid(analysis));
 */
export function passGrid(analysis: CohortAnalysis, words: ReportWording = REPORT_WORDING): Html {
  const grids = papersOf(analysis)
    .filter(({ columns }) => columns.length <= WIDEST_PASS_GRID)
    .map((paper) => {
      const rows = paper.columns.map(
        (from, index): QuestionRow => ({
          label: paper.headings[index],
          cell: (to) => shareCell(to === from ? null : analysis.passGivenPass[from][to]),
        }),
      );
      return paperGrid(paper, words["report.links.gridCaption"], words["report.links.corner"], rows, words);
    });
  return html`${grids}`;
}
