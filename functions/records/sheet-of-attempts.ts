/** The marks of a test that was sat online, as a marks sheet, so that it gets the same report with no export. */
import { greatest, max, sort, sum } from "d3-array";
import { actionTraits } from "../../core/actions.ts";
import type { Attempt } from "../../core/attempt.ts";
import { scopeAttempt } from "../../core/attempt-scope.ts";
import type { BankItem } from "../../core/bank/item.ts";
import { normaliseOption } from "../../core/cohort/options.ts";
import {
  type MarkCell,
  type MarksSheet,
  type Question,
  roundMark,
  type SheetStudent,
} from "../../core/cohort/sheet.ts";
import { sheetNotes, studentsWithoutMarks } from "../../core/cohort/sheet-messages.ts";
import { InputError } from "../../core/errors.ts";
import type { Message } from "../../core/messages/index.ts";
import { ownValue } from "../../core/own-value.ts";
import type { SheetReading } from "../../protocol/cohorts.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { progressOf } from "./attempt-summary.ts";
import { tableOf } from "./bank-table.ts";
import { testOf } from "./ids.ts";
import { attemptsOf } from "./read-attempts.ts";
import { sheetTooLarge } from "./sheets.ts";
import type { Tenant } from "./tenant.ts";
import { openTest } from "./tests.ts";

type Rules = Pick<SheetReading, "blanks" | "attempt">;

/** What is needed of an attempt, without its events. */
interface Sitting {
  student: string;
  startedAt: string;
  finished: boolean;
  isAdaptive: boolean;
  marks: Map<string, number>;
  choices: Attempt["choices"];
  worked: ReadonlySet<string>;
  answered: Set<string>;
  /** Absent where the host named no form. */
  given?: ReadonlySet<string>;
}

/** Where no form was named and students reached a smaller share of the items, each is taken to have had a form of their own. */
const FIXED_TEST_SHARE = 0.7;

export async function sheetOfAttempts(tenant: Tenant, cohort: string, rules: Rules): Promise<MarksSheet> {
  const byStudent = new Map<string, Sitting[]>();
  for await (const { attempt, record } of attemptsOf(tenant, [cohort])) {
    byStudent.set(attempt.student, [...(byStudent.get(attempt.student) ?? []), sittingOf(attempt, record.startedAt)]);
    if (byStudent.size > LIMITS.sheetStudents) sheetTooLarge();
  }
  const { attempt: rule = "first" } = rules;
  const sittings = sort(
    Array.from(byStudent.values(), (own) => chooseSitting(own, rule)),
    (a, b) => a.student.localeCompare(b.student, "en", { numeric: true }),
  );
  const questions = questionsOf(sittings, tableOf((await openTest(tenant, testOf(cohort))).bank.record).rows);
  if (questions.length === 0) throw new InputError({ code: "no-marks-online", values: {} });
  const marked = sittings.filter(({ marks }) => marks.size > 0);
  const isFixed = sum(marked, ({ worked }) => worked.size) >= FIXED_TEST_SHARE * marked.length * questions.length;
  const students = sittings.map((sitting) => rowOf(sitting, questions, isFixed, rules));
  const repeating = [...byStudent.values()].filter(({ length }) => length > 1).length;
  const waiting = students.filter(({ totalAtMost }) => totalAtMost !== undefined).length;
  const inferred = questions.filter(({ maxInferred }) => maxInferred).map(({ id }) => id);
  const notes: (Message | false)[] = [
    marked.some(({ isAdaptive }) => isAdaptive) && { code: "totals-adaptive", values: {} },
    repeating > 0 && { code: "attempts-repeated", values: { count: repeating, rule } },
    waiting > 0 && { code: "marks-awaited", values: { count: waiting } },
    inferred.length > 0 && { code: "maxima-not-in-bank", values: { questions: inferred } },
    ...studentsWithoutMarks(students),
  ];
  return { questions, students, issues: [], ...sheetNotes(notes.filter((note) => note !== false)) };
}

function sittingOf(attempt: Attempt, startedAt: string): Sitting {
  const { student, items, adaptive } = attempt;
  const { worked, trusted } = scopeAttempt(attempt);
  const { marks = {}, choices, events } = trusted;
  const answers = events.filter(({ action }) => actionTraits(action).answers).map(({ item }) => item);
  return {
    student,
    startedAt,
    finished: progressOf(attempt).finished,
    isAdaptive: Boolean(adaptive),
    marks: new Map(Object.entries(marks)),
    choices,
    worked,
    answered: new Set([...answers, ...Object.keys(choices ?? {})]),
    given: adaptive ? worked : items && new Set(items),
  };
}

/** Among those that are finished or, since some hosts never say so, those that have marks. */
function chooseSitting(own: Sitting[], rule: NonNullable<Rules["attempt"]>): Sitting {
  const marked = own.filter(({ marks }) => marks.size > 0);
  const candidates = [marked.filter(({ finished }) => finished), marked].find(({ length }) => length > 0) ?? own;
  const inOrder = sort(candidates, ({ startedAt }) => startedAt);
  if (rule === "best") return greatest(inOrder, ({ marks }) => sum(marks.values())) as Sitting;
  return inOrder[rule === "first" ? 0 : inOrder.length - 1];
}

/** Each item that has a mark, or was given and is worth some, in the order of the bank. */
function questionsOf(sittings: Sitting[], bank: Map<string, BankItem>): Question[] {
  const ids = new Set(sittings.flatMap(({ marks }) => [...marks.keys()]));
  if (ids.size === 0) return [];
  for (const { given = [] } of sittings) for (const id of given) if (bank.get(id)?.max) ids.add(id);
  if (ids.size > LIMITS.sheetQuestions || ids.size * sittings.length > LIMITS.sheetMarks) sheetTooLarge();
  const places = new Map([...bank.keys()].map((id, place) => [id, place]));
  const placeOf = (id: string): number => places.get(id) ?? places.size;
  return sort(ids, (a, b) => placeOf(a) - placeOf(b) || a.localeCompare(b, "en", { numeric: true })).map((id) => {
    const { max: stated, topic, key, options: optionCount } = bank.get(id) ?? {};
    const highest = max(sittings, ({ marks }) => marks.get(id)) ?? 0;
    const chosen = sittings.flatMap((sitting) => choiceOf(sitting, id) ?? []);
    const options = sort(new Set([...chosen, ...(key?.split("|") ?? [])]));
    return {
      id,
      ...(stated && stated >= highest ? { max: stated } : { max: highest > 0 ? highest : 1, maxInferred: true }),
      ...(topic && { topic }),
      ...(chosen.length > 0 && { options, optionCount, key }),
    };
  });
}

function choiceOf({ choices }: Sitting, id: string): string | null {
  const option = ownValue(choices, id);
  return option ? normaliseOption(option) : null;
}

/** An item with no mark is 0 only where the student handed the test in without answering it. Otherwise its mark may yet come. */
function rowOf(sitting: Sitting, questions: Question[], isFixed: boolean, { blanks }: Rules): SheetStudent {
  const { student, finished, marks, worked, answered, given } = sitting;
  const cells = questions.map(({ id }): MarkCell => {
    const mark = marks.get(id);
    if (mark !== undefined) return mark;
    if (!(given ? given.has(id) : isFixed || worked.has(id))) return null;
    if (marks.size === 0) return "absent";
    if (blanks) return blanks === "zero" ? "blank" : null;
    return finished && !answered.has(id) ? "blank" : "absent";
  });
  const worth = (counts: (cell: MarkCell) => boolean): number =>
    roundMark(sum(questions, (question, column) => (counts(cells[column]) ? question.max : 0)));
  const total = marks.size > 0 ? roundMark(sum(marks.values())) : null;
  const awaited = worth((cell) => cell === "absent");
  return {
    student,
    total,
    outOf: worth((cell) => cell !== null && cell !== "absent"),
    ...(total !== null && awaited > 0 && { totalAtMost: roundMark(total + awaited) }),
    marks: cells,
    ...(questions.some(({ options }) => options) && { choices: questions.map(({ id }) => choiceOf(sitting, id)) }),
  };
}
