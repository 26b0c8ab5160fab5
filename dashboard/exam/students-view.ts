/** The list of students, and one student's page. */
import { html, type TemplateResult } from "lit";
import { guard } from "lit/directives/guard.js";
import type { CohortAnalysis, StudentResult } from "../../core/cohort/analysis.ts";
import { formatNumber } from "../../core/text.ts";
import { questionOrTopicLabel, studentName } from "../../reports/cohort/names.ts";
import { pageAnchors } from "../../reports/cohort/report.ts";
import { studentPage } from "../../reports/cohort/student-page.ts";
import { type Html, html as markup } from "../../reports/page/html.ts";
import { type Column, table } from "../../reports/page/table.ts";
import { button } from "../base/controls.ts";
import { print } from "./print.ts";
import { classFilter } from "./report-view.ts";
import type { Screen, Words } from "./screen.ts";

export function studentsView(screen: Screen, shown: CohortAnalysis): TemplateResult {
  const { words, view, go } = screen;
  if (view.student !== undefined && shown.students[view.student]) return oneStudent(screen, shown, view.student);
  const sat = shown.students.filter(({ total }) => total !== null);
  const inClasses = [...sat].sort((a, b) => (a.group ?? "").localeCompare(b.group ?? ""));
  const open = ({ detail }: CustomEvent<string>): void =>
    go({ student: [...pageAnchors(shown.students).values()].indexOf(detail) }, ".panel");
  return html`<div class="actions spread">
      ${classFilter(screen)}
      ${sat.length > 0 ? button(words["exam.print.students"]({ count: sat.length }), () => print(pages(shown, inClasses, words))) : undefined}
    </div>
    <div class="card"><workings-exam-markup .markup=${guard([shown], () => roll(shown, words))} @follow=${open}></workings-exam-markup></div>`;
}

function oneStudent({ words, go }: Screen, shown: CohortAnalysis, index: number): TemplateResult {
  const { length } = shown.students;
  const student = shown.students[index];
  const page = pages(shown, [student], words);
  const step = (label: string, by: number): TemplateResult =>
    html`<button class="button" @click=${() => go({ student: (index + by + length) % length })}>${label}</button>`;
  return html`<div class="actions spread">
      <div class="actions">
        ${button(words["exam.students.all"], () => go({ student: undefined }, ".panel"))}
        ${step(words["exam.previous"], -1)}${step(words["exam.next"], 1)}
        <span class="soft" role="status">${words["exam.students.place"]({ name: studentName(student), place: index + 1, count: length })}</span>
      </div>
      ${student.total === null ? undefined : button(words["exam.print.student"], () => print(page))}
    </div>
    <div class="card"><workings-exam-markup .markup=${page}></workings-exam-markup></div>`;
}

const pages = (shown: CohortAnalysis, students: StudentResult[], words: Words): Html =>
  markup`${students.map((student, index) => studentPage(shown, student, `page-${index}`, words))}`;

function roll({ students, grades }: CohortAnalysis, words: Words): Html {
  const anchors = pageAnchors(students);
  const columns: (Column<StudentResult> | false)[] = [
    {
      heading: words["exam.students.student"],
      cell: (each) => markup`<a href="#${anchors.get(each)}">${studentName(each)}</a>`,
    },
    students.some(({ group }) => group) && { heading: words["report.class"], cell: ({ group }) => group },
    {
      heading: words["report.student.total"],
      cell: ({ total, outOf }) =>
        total === null ? words["report.noMarks"] : `${formatNumber(total)} / ${formatNumber(outOf)}`,
      numeric: true,
    },
    grades.length > 0 && {
      heading: words["report.grade"],
      cell: ({ grade, gradeRange }) => (gradeRange ? `${words["report.student.grades"](gradeRange)} ?` : grade),
    },
    {
      heading: words["report.student.workOn"],
      cell: ({ weaknesses }) => weaknesses.map(questionOrTopicLabel).join(" · "),
    },
  ];
  return table(
    words["report.students"],
    columns.filter((column) => column !== false),
    students,
  );
}
