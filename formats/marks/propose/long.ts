/** Proposes the roles of a table with a row for each answer: two of its columns cross, as students and questions do. */
import { greatest, least, median, sum } from "d3-array";
import type { Message } from "../../../core/messages/index.ts";
import type { Grid } from "../grid.ts";
import type { Header } from "../header.ts";
import { numbersQuestions } from "../headings.ts";
import { type ColumnHint, namesStudents, saysOnlyTotal } from "../hints.ts";
import { MAX_QUESTIONS } from "../limits.ts";
import { namedColumns } from "./candidates.ts";
import { type ColumnReading, isChoiceFor, SAYS_MARK } from "./groups.ts";
import { identityRoles } from "./identity.ts";
import { FULL_NAME } from "./orientation.ts";
import { areAlternatives } from "./overrides.ts";
import { type ColumnProfile, couldBeMarks, determines, profileColumns } from "./profile.ts";
import { asGroup, describeTable, type ProposalOptions, type TableProposal } from "./wide.ts";

/** Rows from the top, since a spread of them would split each student's answers. */
const PROFILED_ROWS = 3000;
/** A table with more columns than this has one for each question. */
const MOST_COLUMNS = 80;

/** @param needsWords Whether the headings must say so: the table also reads well with a row for each student. */
export function proposeLong(
  grid: Grid,
  header: Header,
  options: ProposalOptions,
  needsWords: boolean,
): TableProposal | undefined {
  if (header.headings.length > MOST_COLUMNS) return undefined;
  const columns = profileColumns(header, header.body.slice(0, PROFILED_ROWS)).map((column) => asGroup(column, options));
  const hinted = (hint: ColumnHint): ColumnProfile | undefined => columns.find((column) => column.hint === hint);
  const byWords = {
    student: greatest(
      columns.filter(({ hint }) => namesStudents(hint)),
      ({ distinct }) => distinct,
    ),
    question: hinted("question"),
  };
  const crossing = byWords.student && byWords.question ? byWords : needsWords ? undefined : crossingColumns(columns);
  if (!crossing?.student || !crossing.question) return undefined;
  const { student } = crossing;
  const question = shuffledWording(columns, student, crossing.question) ?? crossing.question;
  // An export with a group of columns for each question repeats their headings.
  const isRepeated = columns.some((column) => column !== question && column.heading === question.heading);
  if (isRepeated || (!hinted("mark") && student.distinct > student.filled / 2)) return undefined;
  const varying = columns.filter(
    (column) => !determines(question.texts, column.texts) && !determines(student.texts, column.texts),
  );
  const ofQuestion = columns.filter((column) => column !== question && determines(question.texts, column.texts));
  const ofStudent = columns.filter(
    (column) => column === student || (!varying.includes(column) && !ofQuestion.includes(column)),
  );
  const candidates =
    hinted("mark") && byWords.question
      ? columns.filter(({ hint }) => hint === "mark")
      : varying.filter(
          (column) =>
            column.kind === "number" &&
            couldBeMarks(column) &&
            !namesStudents(column.hint) &&
            column.hint !== "attempt",
        );
  const reaches = (most: ColumnProfile, mark: ColumnProfile): boolean =>
    mark.values.every((value, row) => !(value > most.values[row])) &&
    mark.values.some((value, row) => value === most.values[row] && value > 0);
  const max =
    hinted("max") ??
    ofQuestion.find(
      (most) =>
        most.kind === "number" &&
        most.distinct > 1 &&
        most.distinct < question.distinct + Number(most.high <= 20 && !most.hint && most.low > 0) &&
        !isNumbering(most, question) &&
        candidates.some((mark) => mark.high > most.low && reaches(most, mark)),
    );
  const totalOf = (mark: ColumnProfile): ColumnProfile | undefined =>
    ofStudent.find((total) => addsUpTo(mark, total, student));
  const tests: ((mark: ColumnProfile) => boolean)[] = [
    (mark) => totalOf(mark) !== undefined,
    (mark) => varying.includes(mark),
    (mark) => max !== undefined && reaches(max, mark),
    ({ heading }) => SAYS_MARK.test(heading),
    ({ low }) => low === 0,
  ];
  const marks = tests.reduce((left, test) => (left.some(test) ? left.filter(test) : left), candidates);
  const answer = hinted("answer") ?? varying.find(({ kind }) => kind === "letters");
  const key = hinted("key") ?? ofQuestion.find(({ kind }) => kind === "letters" && answer?.kind === "letters");
  const isMarkedByKey =
    answer !== undefined &&
    !hinted("mark") &&
    !marks.some((mark) => mark !== answer && mark.low <= 0) &&
    (key !== undefined || options.bank !== undefined || answer.kind === "letters");
  if (marks.length === 0 && !isMarkedByKey) return undefined;
  const [first] = marks;
  const used = isMarkedByKey
    ? []
    : columns.filter((column) => column === first || (column !== max && areAlternatives([first], [column])));

  const readings = new Map<number, ColumnReading>();
  const identifying = columns.filter(
    (column) =>
      column !== question && !used.includes(column) && (column.hint !== undefined || ofStudent.includes(column)),
  );
  for (const [column, role] of identityRoles(identifying, student.distinct)) readings.set(column, { role });
  if (![...readings.values()].some(({ role }) => namesStudents(role))) readings.set(student.column, { role: "id" });
  const answersOf = (id: string): number[] => question.texts.flatMap((text, row) => (text === id ? row : []));
  const isChoice =
    answer &&
    (isMarkedByKey ||
      [...new Set(question.texts)].some((id) =>
        isChoiceFor(
          { texts: answersOf(id).map((row) => answer.texts[row]) },
          { values: answersOf(id).map((row) => first.values[row]) },
        ),
      ));
  const hasOneRowEach = pairCount(student, question) > 0.7 * student.filled;
  const roles: [ColumnProfile | undefined, ColumnReading["role"]][] = [
    [question, "question"],
    [
      hinted("attempt")
        ? undefined
        : attemptCounter(
            columns.filter((column) => !used.includes(column)),
            student,
            question,
          ),
      "attempt",
    ],
    [max, "max"],
    [hinted("topic"), "topic"],
    [hinted("paper"), "paper"],
    [used.length === 1 ? totalOf(first) : undefined, "total"],
    [isChoice && (hasOneRowEach || isMarkedByKey) ? answer : undefined, "option"],
    [isMarkedByKey ? key : undefined, "key"],
    ...used.map((mark): (typeof roles)[0] => [mark, "mark"]),
  ];
  for (const [column, role] of roles) if (column) readings.set(column.column, { role });
  const isAmbiguous = marks.some((mark) => !used.includes(mark)) && !isMarkedByKey && marks[0].hint !== "mark";
  const place = grid.place;
  const isLog =
    pairCount(student, question) <= 0.6 * student.filled &&
    !(hinted("mark") || max || isMarkedByKey || [...readings.values()].some(({ role }) => role === "attempt")) &&
    !SAYS_MARK.test(first.heading);
  const doubts: Message[] = [];
  if (isLog) doubts.push({ code: "rows-are-events", values: { place } });
  // Options, seconds and tries are never 0, as some mark nearly always is.
  const isVouchedFor = isMarkedByKey || max || totalOf(first) || SAYS_MARK.test(first.heading) || first.hint === "mark";
  if (!isVouchedFor && first.values.filter((value) => value === 0).length < 0.02 * first.filled)
    doubts.push({ code: "marks-unlikely", values: { place, columns: namedColumns(grid, [first]) } });
  if (isAmbiguous) doubts.push({ code: "marks-ambiguous", values: { place, columns: namedColumns(grid, marks) } });
  if ("isUnsure" in crossing && crossing.isUnsure)
    doubts.push({ code: "students-ambiguous", values: { place, columns: namedColumns(grid, [student, question]) } });
  const statedTotal = ofStudent.find(
    ({ hint, heading, distinct }) => hint === "total" && saysOnlyTotal(heading) && distinct > 2,
  );
  if (
    statedTotal?.kind === "number" &&
    used.length === 1 &&
    pairCount(student, question) === student.filled &&
    !followsSum(first, statedTotal, student)
  )
    doubts.push({
      code: "total-contradicts",
      values: { place, total: namedColumns(grid, [statedTotal])[0], columns: namedColumns(grid, used) },
    });
  return {
    layout: { shape: "long", ...describeTable(grid, header, columns, readings) },
    evidence: { marks: true, total: false, pattern: true, maxima: max !== undefined },
    notes: [],
    doubt: doubts[0],
  };
}

const pairCount = (a: ColumnProfile, b: ColumnProfile): number =>
  new Set(a.texts.map((text, row) => `${text}\n${b.texts[row]}`)).size;

/** Where each student has the questions in another order, as Blackboard can give them, a number is only a place in that order. */
function shuffledWording(
  columns: ColumnProfile[],
  student: ColumnProfile,
  place: ColumnProfile,
): ColumnProfile | undefined {
  const wordings = columns.filter(
    (column) =>
      column.kind === "text" &&
      (column.hint ? column.hint === "question" : column.distinct === place.distinct && column.texts[0].length > 10) &&
      pairCount(student, column) >= 0.95 * pairCount(student, place) &&
      !determines(place.texts, column.texts) &&
      !determines(column.texts, place.texts),
  );
  return least(wordings, ({ distinct }) => distinct);
}

/** Where students answer questions again, the column that counts their answers to each. */
function attemptCounter(
  columns: ColumnProfile[],
  student: ColumnProfile,
  question: ColumnProfile,
): ColumnProfile | undefined {
  const answers = [
    ...Map.groupBy(student.texts.keys(), (row) => `${student.texts[row]}\n${question.texts[row]}`).values(),
  ];
  const counts = ({ values }: ColumnProfile): boolean =>
    answers.every(
      (rows) =>
        rows.every((row) => values[row] >= 1 && values[row] <= rows.length) &&
        new Set(rows.map((row) => values[row])).size === rows.length,
    );
  return answers.some(({ length }) => length > 1) ? columns.find(counts) : undefined;
}

/** 1, 2, 3 for the questions in turn is their order, though it may bound their marks. */
const isNumbering = (column: ColumnProfile, question: ColumnProfile): boolean =>
  column.distinct === question.distinct && column.high - column.low + 1 === column.distinct;

/** Each student's marks added up, beside what `total` says of that student. */
function sumsBeside(mark: ColumnProfile, total: ColumnProfile, student: ColumnProfile): [number, number][] {
  const students = [...Map.groupBy(student.texts.keys(), (row) => student.texts[row]).values()];
  return students.map((rows) => [sum(rows, (row) => mark.values[row]), total.values[rows[0]]]);
}

const mostlyAgree = (sums: [number, number][], scale: number, slack: number): boolean =>
  sums.filter(([added, stated]) => Math.abs(scale * added - stated) < slack).length >= 0.7 * sums.length;

function addsUpTo(mark: ColumnProfile, total: ColumnProfile, student: ColumnProfile): boolean {
  return (
    total.kind === "number" &&
    total.distinct > 2 &&
    total !== mark &&
    mostlyAgree(sumsBeside(mark, total, student), 1, 0.05)
  );
}

/** As a total does, or a rounded percentage. */
function followsSum(mark: ColumnProfile, total: ColumnProfile, student: ColumnProfile): boolean {
  const sums = sumsBeside(mark, total, student).filter(([, stated]) => !Number.isNaN(stated));
  return mostlyAgree(sums, median(sums, ([added, stated]) => stated / added) ?? 1, 0.7);
}

/** Two columns whose values each repeat, and whose pairs hardly do. */
function crossingColumns(
  columns: ColumnProfile[],
): { student: ColumnProfile; question: ColumnProfile; isUnsure: boolean } | undefined {
  const rows = columns[0]?.texts.length ?? 0;
  const namesEachRow = ({ kind, distinct, hint, column }: ColumnProfile): boolean =>
    kind === "text" && distinct > 0.9 * rows && (column < 2 || namesStudents(hint));
  if (columns.some(namesEachRow)) return undefined;
  const repeating = columns.filter(
    ({ kind, distinct, filled, values, hint }) =>
      kind !== "date" &&
      hint !== "attempt" &&
      distinct > 1 &&
      distinct <= rows / 2 &&
      filled >= 0.95 * rows &&
      !values.some((value) => value % 1 > 0),
  );
  const runsOf = ({ texts }: ColumnProfile): number => texts.filter((text, row) => text !== texts[row - 1]).length;
  const crossings = repeating.flatMap((a, index) =>
    repeating.slice(index + 1).flatMap((b) => {
      const pairs = pairCount(a, b);
      // Typed answers may be numbers or words, and a profile counts only the one kind.
      const fill = pairs / (new Set(a.texts).size * new Set(b.texts).size);
      // Rows come in the order of one of the two, unless every pair is there.
      const isOrdered = Math.min(runsOf(a) / a.distinct, runsOf(b) / b.distinct) < 1.5;
      return pairs >= 0.6 * rows && rows >= 12 && ((isOrdered && fill > 0.2) || (fill > 0.95 && pairs === rows))
        ? [{ a, b, score: pairs / rows + fill }]
        : [];
    }),
  );
  const best = greatest(crossings, ({ score }) => score);
  if (!best) return undefined;
  const alike = (column: ColumnProfile): ColumnProfile[] =>
    columns.filter((other) => other.distinct === column.distinct && determines(column.texts, other.texts));
  const says = (column: ColumnProfile): number =>
    Number(alike(column).some(({ hint, kind }) => namesStudents(hint) || kind === "email")) -
    Number(
      alike(column).some(({ hint, texts }) => hint === "question" || texts.some((text) => /\?$|^Q\d/i.test(text))),
    );
  const { a, b } = best;
  // In any language, questions are numbered after a word, and students have names or long numbers.
  const looks = (column: ColumnProfile): number =>
    Number(alike(column).some((each) => each.low > MAX_QUESTIONS || each.texts.every((text) => FULL_NAME.test(text)))) -
    Number(/^\D*0?1(?!\d)/.test(column.texts[0]) && numbersQuestions([...new Set(column.texts)]));
  const byWords = Math.sign(says(a) - says(b)) || Math.trunc((looks(a) - looks(b)) / 2);
  const byCount = Math.sign(a.distinct - b.distinct);
  const byOrder = Math.sign(runsOf(b) / b.distinct - runsOf(a) / a.distinct);
  const [student, question] = (byWords || byOrder || byCount) >= 0 ? [a, b] : [b, a];
  // Two rows for each student are more often two attempts than two questions.
  if (
    question.distinct < 3 ||
    (question.hint && question.hint !== "question") ||
    (student.hint && !namesStudents(student.hint))
  )
    return undefined;
  return { student, question, isUnsure: !byWords && byCount !== byOrder };
}
