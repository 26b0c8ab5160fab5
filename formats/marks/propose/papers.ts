/** Sorts several tables into papers. Those with the same questions and different students are classes of one paper. */

import { max } from "d3-array";
import { normaliseStudentKey } from "../../../core/cohort/sheet.ts";
import { InputError } from "../../../core/errors.ts";
import { COMPARED_ROWS, type RawRow, type RawTable, tierIn, tierName } from "../apply/raw-table.ts";
import { parseCell } from "../cell-values.ts";
import { isClassName, PAPER } from "../hints.ts";
import { mayBeSameQuestions, type QuestionMarks, type TwoSets } from "./same-questions.ts";
import { areDatedApart, kinshipOf, namesPart } from "./sittings.ts";

const UNNAMED_TAB = /^Sheet ?\d$/;

const who = ({ id = "", name = "" }: RawRow): string => `${normaliseStudentKey(id)}\n${normaliseStudentKey(name)}`;

/** What a sheet's name or title says of which paper it is. */
function tagsOf({ name, title = "" }: RawTable): { number?: string; tier?: string } {
  const paper = PAPER.exec(name) ?? PAPER.exec(title);
  return { number: paper?.[1], tier: tierIn(name) ?? tierName(paper?.[2]) ?? tierIn(title) };
}

export const classNameOf = (sheet: string): string | undefined =>
  sheet.replace(PAPER, "").replace(/^[\s_-]+|[\s_-]+$/g, "") || undefined;

/** Writes each table's paper, class and tier into its layout. */
export function sortIntoPapers(tables: RawTable[]): void {
  if (tables.length === 1) return;
  const papers: RawTable[][] = [];
  for (const table of tables) {
    const same = papers.find((classes) => classes.every((other) => areClasses(other, table)));
    if (same) same.push(table);
    else papers.push([table]);
  }
  const tagged = papers.map(([table]) => {
    const { number, tier } = tagsOf(table);
    return [tier, number && `Paper ${number}`].filter(Boolean).join(" ") || table.name;
  });
  const names = [tagged, papers.map(([{ name }]) => name)].find((list) => new Set(list).size === list.length);
  papers.forEach((classes, index) => {
    const { tier } = tagsOf(classes[0]);
    for (const { layout, name } of classes) {
      const group = classes.length > 1 && classNameOf(name);
      Object.assign(layout, {
        paper: names?.[index] ?? `Paper ${index + 1}`,
        ...(group && { group }),
        ...(tier && { tier }),
      });
    }
  });
}

function shareStudents(a: RawTable, b: RawTable): boolean {
  const known = new Set(a.rows.map(who));
  return b.rows.filter((row) => known.has(who(row))).length >= Math.min(a.rows.length, b.rows.length) / 2;
}

function areClasses(a: RawTable, b: RawTable): boolean {
  const ids = ({ questions }: RawTable): string => JSON.stringify(questions.map(({ id, paper }) => [paper, id]));
  if (ids(a) !== ids(b) || JSON.stringify(tagsOf(a)) !== JSON.stringify(tagsOf(b))) return false;
  const areNamedAsClasses = isClassName(a.name) && isClassName(b.name);
  if (!areNamedAsClasses && (shareStudents(a, b) || shareNames(a, b))) return false;
  const differing = a.questions.find(({ max }, column) => max && (b.questions[column].max ?? max) !== max);
  if (differing && areNamedAsClasses) {
    throw new InputError({
      code: "maxima-differ-by-table",
      values: { place: b.place, question: differing.id, other: a.place },
    });
  }
  return !differing;
}

/** Whether most students are on both, though perhaps under other ids. */
function shareNames(a: RawTable, b: RawTable): boolean {
  const nameOnly = (table: RawTable): RawTable => ({
    ...table,
    rows: table.rows.map((row) => ({ ...row, id: undefined, name: row.name ?? row.id })),
  });
  return shareStudents(nameOnly(a), nameOnly(b));
}

/**
 * Two of a workbook's tabs, or of a sheet's tables, that the same students sat, and that nothing shows to be one exam. November's mock and
 * March's must not be added together.
 */
export function unrelatedSittings(tables: RawTable[], where: "tabs" | "one sheet"): RawTable[] | undefined {
  for (const [index, a] of tables.entries()) {
    const b = tables
      .slice(index + 1)
      .find((other) => other.layout.paper !== a.layout.paper && shareNames(a, other) && !areOneExam(a, other, where));
    if (b) return [a, b];
  }
}

/** A title may end in the tab's own name. */
const examTitle = ({ title = "", name }: RawTable): string => title.replace(name, "").trim();

function areOneExam(a: RawTable, b: RawTable, where: "tabs" | "one sheet"): boolean {
  const [first, second] = [a, b].map(tagsOf);
  // Papers of one exam may be sat in two months, so their numbers count for more than their dates.
  if (first.number && second.number)
    return first.number !== second.number || first.tier !== second.tier || isClassName(a.name);
  const kinship = where === "tabs" || (a.title && b.title) ? kinshipOf(a.name, b.name) : "unknown";
  if (kinship === "parts") return true;
  if (kinship === "sittings" || areDatedApart(a.title ?? "", b.title ?? "")) return false;
  if (first.tier !== second.tier) return true;
  const shared = a.questions.map(({ id }) => id).filter((id) => b.questions.some((other) => other.id === id));
  // Teachers keep a year's tests in one workbook, so tabs need a reason to be added. Tables on one sheet do not.
  const areLinked =
    where === "one sheet" ||
    shared.length === 0 ||
    (examTitle(a) !== "" && examTitle(a) === examTitle(b)) ||
    Boolean(first.number ?? second.number) ||
    [a, b].every(({ name }) => namesPart(name) || UNNAMED_TAB.test(name));
  return areLinked && !mayBeSameQuestions({ ...marksOn(shared, a, b), kinship });
}

function marksOn(shared: string[], a: RawTable, b: RawTable): Omit<TwoSets, "kinship"> {
  const students = a.rows.slice(0, COMPARED_ROWS).map(who);
  const [first, second] = [a, b].map(({ questions, rows }) => {
    const rowOf = new Map(rows.map((row) => [who(row), row]));
    return shared.map((id): QuestionMarks => {
      const column = questions.findIndex((question) => question.id === id);
      const values = students.map((student) => Number(parseCell(rowOf.get(student)?.cells[column])));
      return { values, high: max(values) ?? 0, max: questions[column].max };
    });
  });
  return { first, second, unpaired: a.questions.length + b.questions.length - 2 * shared.length };
}
