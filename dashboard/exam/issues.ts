/** Every cell to check, each with the control that mends it. */
import { html, type TemplateResult } from "lit";
import { parseAddress } from "../../core/cohort/addresses.ts";
import type { CohortAnalysis, StudentResult } from "../../core/cohort/analysis.ts";
import type { SheetIssue } from "../../core/cohort/sheet.ts";
import { formatNumber } from "../../core/text.ts";
import { button, type Choices, card, selectField } from "../base/controls.ts";
import { correctCell, correctLine } from "./corrections.ts";
import { CURRENT_CELL } from "./grid.ts";
import { identify } from "./labels.ts";
import type { Part, Screen } from "./screen.ts";
import { columnLine, findCell, rowLine, type ShownTable } from "./tables.ts";

const FIRST_ISSUES = 30;

const isUnjoined = ({ code }: SheetIssue): boolean => code === "join-doubtful" || code === "student-not-on-paper";

export function issuesCard(screen: Screen, analysis: CohortAnalysis, tables: ShownTable[]): Part {
  const { words, view, go, say } = screen;
  const { issues } = analysis;
  if (issues.length === 0) return undefined;
  const listed = view.showsAllIssues ? issues : issues.slice(0, FIRST_ISSUES);
  const item = (issue: SheetIssue): TemplateResult =>
    html`<li><b>${issue.cell}</b><span>${say(issue)}</span><span class="actions">${remedies(screen, analysis, tables, issue)}</span></li>`;
  const showAll = (): void => go({ showsAllIssues: true }, ".issues");
  return card(
    words["exam.issues.heading"]({ count: issues.length }),
    html`<ul class="issues" tabindex="-1">${listed.map(item)}</ul>
      ${listed.length < issues.length ? html`<p>${button(words["exam.issues.showAll"]({ count: issues.length }), showAll)}</p>` : undefined}`,
  );
}

function remedies(screen: Screen, analysis: CohortAnalysis, tables: ShownTable[], issue: SheetIssue): unknown {
  const { words, session, go, say } = screen;
  const remedy = (label: string, press: () => unknown): TemplateResult =>
    button(label, press, "", `${label}: ${issue.cell}`);
  // The earlier mock's cells have its name before their address.
  if (!parseAddress(issue.cell) && session.options.earlier)
    return remedy(words["exam.issues.openEarlier"], () => session.open(session.options.earlier));
  const found = findCell(tables, issue.cell);
  if (!found) return undefined;
  const { table, row, column } = found;
  const shown = tables[table];
  const question = shown.table.shape === "transposed" ? rowLine(shown, row) : columnLine(shown, column);
  return [
    isUnjoined(issue) && othersUnjoined(analysis, issue).length > 0
      ? remedy(words["exam.issues.join"], () => join(screen, analysis, issue))
      : undefined,
    issue.code === "maximum-doubtful"
      ? remedy(words["exam.issues.setMaximum"], () => correctLine(screen, shown, question, say(issue)))
      : remedy(words["exam.issues.correct"], () => correctCell(screen, shown, row, column, say(issue))),
    remedy(words["exam.issues.show"], () => go({ table, cell: { row, column } }, CURRENT_CELL)),
  ];
}

const studentIn = ({ students }: CohortAnalysis, id?: string): StudentResult | undefined =>
  students.find(({ student }) => student === id);

const hasMark = (student: StudentResult | undefined, column: number): boolean =>
  ![null, "absent"].includes(student?.marks[column] as string);

/** The rows that could be the same student: those that are also missing from a paper, and share none with this one. */
function othersUnjoined(analysis: CohortAnalysis, issue: SheetIssue): SheetIssue[] {
  const own = studentIn(analysis, issue.students?.[0]);
  const rows = new Map(
    analysis.issues
      .filter((each) => isUnjoined(each) && parseAddress(each.cell))
      .map((each) => [each.students?.[0], each]),
  );
  // The other party to a doubt is on an earlier paper, and is joined by its id alone.
  const [, suspected] = issue.students ?? [];
  if (suspected && !rows.has(suspected)) rows.set(suspected, { ...issue, students: [suspected] });
  return [...rows.values()].filter((each) => {
    const other = studentIn(analysis, each.students?.[0]);
    return (
      other && other !== own && !analysis.questions.some((_, column) => hasMark(own, column) && hasMark(other, column))
    );
  });
}

function join({ words, session, ask, say, nameOf }: Screen, analysis: CohortAnalysis, issue: SheetIssue): void {
  const others = othersUnjoined(analysis, issue);
  const describe = ({ cell, students: [id] = [] }: SheetIssue): string => {
    const student = studentIn(analysis, id) as StudentResult;
    const marks = `${formatNumber(student.total)} / ${formatNumber(student.outOf)}`;
    return [identify(student, nameOf), marks, cell !== issue.cell && cell].filter(Boolean).join(" · ");
  };
  const choices = others.map((each, index): Choices[0] => [`${index}`, describe(each)]);
  // Among namesakes, a default would swap their papers half the time.
  if (others.length > 1) choices.unshift(["", ""]);
  const firstMark = ({ students }: SheetIssue): number => {
    const student = studentIn(analysis, students?.[0]);
    return analysis.questions.findIndex((_, column) => hasMark(student, column));
  };
  ask({
    title: words["exam.join.title"]({ name: describe(issue) }),
    body: () => html`<p>${say(issue)}</p>${selectField(words["exam.join.other"], "other", choices)}`,
    confirm: words["exam.join.confirm"],
    answer(fields) {
      if (!fields("other")) return words["exam.join.unchosen"];
      // Papers are joined in order, so it is the later row that is told whose it is.
      const [earlier, later] = [others[Number(fields("other"))], issue].sort((a, b) => firstMark(a) - firstMark(b));
      return session.change({ joins: { ...session.options.joins, [later.cell]: earlier.students?.[0] ?? "" } });
    },
  });
}
