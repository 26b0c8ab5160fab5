/** Joins papers by student. */
import { sum } from "d3-array";
import { matchStudents, type StudentIdentity } from "../../../core/cohort/match-students.ts";
import { type MarkCell, roundMark, type SheetIssue, type SheetStudent } from "../../../core/cohort/sheet.ts";
import { sheetIssue } from "../../../core/cohort/sheet-messages.ts";
import { InputError } from "../../../core/errors.ts";
import type { Message } from "../../../core/messages/index.ts";
import { checkLimit, MAX_CELLS, MAX_QUESTIONS } from "../limits.ts";
import type { ReadPaper } from "./paper.ts";
import { onSheet } from "./raw-table.ts";

interface NamedPaper extends ReadPaper {
  name: string;
}

type Joins = Readonly<Record<string, string>>;

interface JoinedStudent extends StudentIdentity {
  /** The student's row on each paper that lists them. */
  rows: (SheetStudent | undefined)[];
}

/** @param joins The student whom the user says a row is, by its address. */
export function joinPapers(papers: NamedPaper[], joins?: Joins): Omit<ReadPaper, "addressOf"> {
  const questions = papers.flatMap(({ questions, name }) =>
    questions.map((question) => ({ ...question, paper: question.paper ? `${name} ${question.paper}` : name })),
  );
  checkLimit("The papers together", questions.length, MAX_QUESTIONS, "questions");
  const doubts: SheetIssue[] = [];
  const joined = joinStudents(papers, doubts, joins);
  checkLimit("The papers together", questions.length * joined.length, MAX_CELLS, "cells");
  const issues = [...papers.flatMap((paper, index) => withJoinedIds(paper.issues, joined, index)), ...doubts];
  const isDue = duePapers(joined, papers.length);
  const students = joined.map((each) => {
    const { student, rows } = each;
    const due = papers.map((_, paper) => isDue(each, paper));
    const unlisted = papers.filter((_, paper) => due[paper] && !rows[paper]).map(({ name }) => name);
    if (unlisted.length > 0) {
      const own = rows.findIndex(Boolean);
      const cell = papers[own].addressOf(rows[own] as SheetStudent);
      issues.push(
        sheetIssue(cell, { code: "student-not-on-paper", values: { student, papers: unlisted }, students: [student] }),
      );
    }
    return joinRows(each, papers, due);
  });
  const notes: Message[] = [
    { code: "sheets-are-papers", values: { sheets: papers.map(({ name }) => name) } },
    ...papers.flatMap(({ name, notes }) => notes.map((note) => onSheet(name, note))),
  ];
  return { title: sharedTitle(papers), questions, students, issues, notes };
}

/** A paper may know a student by another id than the joined sheet does. */
function withJoinedIds(issues: SheetIssue[], students: JoinedStudent[], paper: number): SheetIssue[] {
  const ids = new Map(students.map(({ student, rows }) => [rows[paper]?.student, student]));
  return issues.map((issue) => ({ ...issue, students: issue.students?.map((id) => ids.get(id) ?? id) }));
}

function joinStudents(papers: NamedPaper[], issues: SheetIssue[], joins?: Joins): JoinedStudent[] {
  const joined: JoinedStudent[] = [];
  const taken = new Set<string>();
  papers.forEach((paper, index) => {
    const { rows, doubts } = matchStudents(
      paper.students,
      withoutOtherTiers(joined, paper),
      joins && ((row) => joins[paper.addressOf(row)]),
    );
    if (index > 0 && rows.every((row) => row === undefined)) checkComparable(papers[0], paper);
    const own = paper.students.map((row, position) => {
      const found = joined[rows[position] ?? -1];
      let student = row.student;
      if (!found && taken.has(student)) student = `${student} (${paper.name})`;
      while (!found && taken.has(student)) student += "′";
      const each: JoinedStudent = found ?? { student, rows: [] };
      taken.add(each.student);
      if (!found) joined.push(each);
      each.name ??= row.name;
      each.group ??= row.group;
      each.tier ??= row.tier;
      each.rows[index] = row;
      return each;
    });
    for (const { row, otherRow, why } of doubts) {
      const pair = [own[row], joined[otherRow]];
      const [student, other] = pair.map((each) =>
        each.name && why !== "namesakes" ? `${each.name} (${each.student})` : each.student,
      );
      const message: Message = {
        code: "join-doubtful",
        values: { student, other, why },
        students: pair.map((each) => each.student),
      };
      issues.push(sheetIssue(paper.addressOf(paper.students[row]), message));
    }
  });
  return joined;
}

/** Tiers that each number their students from 1 share ids, not students: nobody has marks in both. */
function withoutOtherTiers(joined: JoinedStudent[], { students }: NamedPaper): StudentIdentity[] {
  if (students.some(({ student, name, tier }) => name || !tier || !(Number(student) <= 2 * students.length)))
    return joined;
  const tiers = new Map(students.filter(sat).map(({ student, tier }) => [student, tier]));
  const satAnother = ({ student, rows }: JoinedStudent): boolean =>
    tiers.has(student) && rows.some((row) => sat(row) && row.tier && row.tier !== tiers.get(student));
  return joined.map((each) => (satAnother(each) ? { student: "" } : each));
}

/** Papers that share no student may be alternatives, unless one lists ids, say, and the other only names. */
function checkComparable(a: NamedPaper, b: NamedPaper): void {
  const [first, second] = [a, b].map(
    ({ students }) =>
      new Set(
        students.flatMap(({ student, name }) => [
          student.includes("@") ? "email" : /\d/.test(student) ? "id" : "name",
          ...(name ? ["name"] : []),
        ]),
      ),
  );
  if (first.isDisjointFrom(second) && a.students[0].tier === b.students[0].tier)
    throw new InputError({ code: "papers-unjoinable", values: { papers: [a.name, b.name] } });
}

const sat = (row: SheetStudent | undefined): row is SheetStudent => typeof row?.total === "number";

/** A student was due to sit every paper, except another tier's, and one that they sat an alternative to. */
function duePapers(students: JoinedStudent[], count: number): (student: JoinedStudent, paper: number) => boolean {
  const sitters = Array.from({ length: count }, (_, paper) => students.filter(({ rows }) => sat(rows[paper])));
  const tiers = sitters.map(
    (some, paper) =>
      new Set((some.length > 0 ? some : students).flatMap(({ rows }) => (rows[paper] ? [rows[paper].tier] : []))),
  );
  const areAlternatives = sitters.map((some) =>
    sitters.map(
      (others, other) =>
        some.filter(({ rows }) => sat(rows[other])).length < 0.25 * Math.min(some.length, others.length),
    ),
  );
  return ({ rows, tier }, paper) =>
    (tiers[paper].has(tier) || tiers[paper].has(undefined) || tier === undefined) &&
    !rows.some(
      (row, other) => (sat(row) || !rows.some(sat)) && row && other !== paper && areAlternatives[paper][other],
    );
}

function joinRows({ student, name, rows }: JoinedStudent, papers: NamedPaper[], due: boolean[]): SheetStudent {
  const written = rows.filter(sat);
  const [group, tier] = (["group", "tier"] as const).map(
    (key) => [...written, ...rows].find((row) => row?.[key])?.[key],
  );
  const cells = papers.map(({ questions }, paper): MarkCell[] => {
    const row = rows[paper];
    const isMissed = due[paper] && (!row || (written.length > 0 && row.marks.every((cell) => cell === null)));
    return row && !isMissed ? row.marks : questions.map(() => (isMissed ? "absent" : null));
  });
  const total = roundMark(sum(written, (row) => row.total));
  const atMost = sum(papers, ({ questions }, paper) => {
    const row = rows[paper];
    if (sat(row)) return row.totalAtMost ?? row.total;
    return due[paper] ? sum(questions, ({ max }, column) => (cells[paper][column] === null ? 0 : max)) : 0;
  });
  const choices =
    rows.some((row) => row?.choices) &&
    papers.flatMap(({ questions }, paper) => rows[paper]?.choices ?? questions.map(() => null));
  return {
    student,
    ...(name && { name }),
    ...(group && { group }),
    ...(tier && { tier }),
    total: written.length > 0 ? total : null,
    outOf: roundMark(sum(written, ({ outOf }) => outOf)),
    ...(written.length > 0 && roundMark(atMost) > total && { totalAtMost: roundMark(atMost) }),
    marks: cells.flat(),
    ...(choices && { choices }),
  };
}

/** "November mock", from "November mock: Paper 1" and "November mock: Paper 2". */
function sharedTitle(papers: NamedPaper[]): string | undefined {
  const [first, ...others] = papers.map(({ title = "" }) => title.split(" "));
  const differs = first.findIndex((word, index) => others.some((words) => words[index] !== word));
  const shared = first.slice(0, differs < 0 ? undefined : differs).join(" ");
  return shared.replace(/[:,–-]?( paper)?[ :,–-]{0,3}$/i, "") || undefined;
}
