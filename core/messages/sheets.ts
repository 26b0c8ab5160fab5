/** How a marks sheet was read, and its doubtful cells. */
import { counted, formatList, formatNumber, questionLabel } from "../text.ts";
import type { Advise, Catalogue } from "./catalogue.ts";

/** Where several sheets were read, a note on one of them starts with its name. */
type OnSheet = {
  sheet?: string;
};

type MarkOnQuestion = {
  student: string;
  question: string;
  mark: number;
  max: number;
  maxInferred?: boolean;
};

type NamedColumn = { column: string; heading: string };

type AboutRows = { place: string; rows: string[] };

type TableSummary = {
  shape: "wide" | "long" | "transposed";
  students: number;
  questions: number;
  outOf: number;
  columns: { students: string[]; questions: string[]; totals: string[] };
  totals?: { compared: number; agreeing: number };
};

const on = (sheet?: string): string => (sheet ? `${sheet}: ` : "");
const inQuotes = (names: string[]): string => formatList(names.map((name) => `"${name}"`));
const questionList = (ids: string[]): string => formatList(ids.map(questionLabel));
const blankCells = (count: number): string => `${counted(count, "blank cell")} ${count === 1 ? "is" : "are"} read as`;

const columnList = (columns: NamedColumn[]): string =>
  formatList(columns.map(({ column, heading }) => `${column} (${heading || "no heading"})`));
const toCorrect = (advise: Advise, choice: string): string =>
  advise(`Or, to ${choice} in a corrected layout`, "layout");

/** In a table with a column for each student, the layout's rows are the file's columns. */
const rowList = (rows: string[]): string =>
  `${/\d/.test(rows[0]) ? "row" : "column"}${rows.length > 1 ? "s" : ""} ${formatList(rows)}`;

function tableSummary({ shape, students, questions, outOf, columns, totals }: TableSummary): string {
  const line = shape === "transposed" ? "row" : "column";
  const at = (names: string[]): string =>
    `${line}${names.length > 1 || names[0].includes(" ") ? "s" : ""} ${formatList(names)}`;
  const named = columns.students.length > 0 ? ` (${at(columns.students)})` : "";
  const from = shape === "long" ? `a row for each answer, in ${at(columns.questions)}` : at(columns.questions);
  const proof = totals
    ? `The marks add up to the total in ${at(columns.totals)} for ${formatNumber(totals.agreeing)} of ${counted(totals.compared, "student")}.`
    : "There is no total to check them against.";
  return `Read ${counted(students, "student")}${named} and ${counted(questions, "question")} (${from}), out of ${formatNumber(outOf)}. ${proof}`;
}

function aboveMaximum({ student, question, mark, max, maxInferred }: MarkOnQuestion): string {
  const limit = maxInferred ? "where no other mark is above" : "which is out of";
  return `${student}: ${counted(mark, "mark")} on ${questionLabel(question)}, ${limit} ${formatNumber(max)}`;
}

const NOTES = {
  "table-read": ({ sheet, ...table }: OnSheet & TableSummary): string => `${on(sheet)}${tableSummary(table)}`,
  "total-in-proportion": ({ sheet, total }: OnSheet & { total: NamedColumn }): string =>
    `${on(sheet)}${columnList([total])} is in proportion to the sum of the questions, and confirms which they are.`,
  "total-weighted": ({ sheet, total }: OnSheet & { total: NamedColumn }): string =>
    `${on(sheet)}${columnList([total])} is worked out from the other columns, as a weighted total is, so it is not a question. Each total here is the plain sum of the marks.`,
  "columns-unproved": ({ sheet, columns }: OnSheet & { columns: NamedColumn[] }, advise: Advise): string =>
    `${on(sheet)}No total, maxima or numbering shows which columns are questions, so every column that looks like marks is one. Check them, starting with ${columnList(columns)}.${advise("To choose others", "layout")}`,
  "columns-added": ({ sheet, columns }: OnSheet & { columns: NamedColumn[] }, advise: Advise): string =>
    `${on(sheet)}Counted as questions, though not numbered like the others: ${columnList(columns)}.${advise("To leave them out", "layout")}`,
  "columns-out-of-pattern": ({ sheet, columns }: OnSheet & { columns: NamedColumn[] }, advise: Advise): string =>
    `${on(sheet)}Left out of the totals, since they are not numbered like the questions and no total includes them: ${columnList(columns)}. To count them, number them or add a total.${advise("Or, to give them the role of marks", "layout")}`,
  "maxima-row": ({ sheet, row }: OnSheet & { row: string }): string =>
    `${on(sheet)}${/\d/.test(row) ? "Row" : "Column"} ${row} is read as each question's maximum, and not as a student.`,
  "student-like-maxima": ({ sheet, row }: OnSheet & { row: string }): string =>
    `${on(sheet)}The student in ${rowList([row])} has the top mark on every question. If these are the maxima, label them "Max marks".`,
  "layout-rows-restored": ({ place, rows }: AboutRows): string =>
    `${place}: the layout was made for another file, where it left out ${rowList(rows)}. Here a student is there, and is read.`,
  "key-row": ({ sheet, row }: OnSheet & { row: string }): string =>
    `${on(sheet)}${/\d/.test(row) ? "Row" : "Column"} ${row} is read as the key, and not as a student.`,
  "shares-as-marks": ({ sheet }: OnSheet): string =>
    `${on(sheet)}Each cell is read as a share of its question's maximum.`,
  "marks-without-zeros": ({ sheet }: OnSheet): string =>
    `${on(sheet)}Nobody has 0 on any question. If the numbers are options chosen and not marks, add a row labelled "Key".`,
  "points-as-right": ({ sheet }: OnSheet): string =>
    `${on(sheet)}The scores are a game's points for speed, as Kahoot gives. Any points are read as a right answer, worth 1 mark.`,
  "options-marked": ({ sheet, count }: OnSheet & { count: number }): string =>
    `${on(sheet)}The options chosen on ${counted(count, "question")} are marked by the key.`,
  "bank-matched": ({ sheet, count, of }: OnSheet & { count: number; of: number }): string =>
    `${on(sheet)}The bank lists ${formatNumber(count)} of the ${counted(of, "question")}.`,
  "negative-marking": ({ sheet }: OnSheet): string =>
    `${on(sheet)}Negative marks are read as penalties. They count in totals, and as 0 in question figures and ability.`,
  "missing-codes": ({ sheet, codes, count }: OnSheet & { codes: number[]; count: number }): string =>
    `${on(sheet)}${formatList(codes.map(String))} looks like a code for a missing answer among much lower marks, so ${counted(count, "cell")} are read as blank. If it is a mark, state the maxima.`,
  "questions-untried": ({ sheet, questions }: OnSheet & { questions: string[] }): string =>
    `${on(sheet)}Nobody has a mark on ${questionList(questions)}. They count as 0, and towards what the paper is out of. If they were not set, delete their columns.`,

  "boundaries-unfit": ({ place }: { place: string }, advise: Advise): string =>
    `The grade boundaries in ${place} do not fit these marks, and are not used.${advise("To give others", "boundaries")}`,
  "sheet-hidden": ({ place }: { place: string }, advise: Advise): string =>
    `Not read: ${place} is hidden.${advise("To read it", "sheets")}`,
  "sheet-not-in-layout": ({ place }: { place: string }): string => `Not read: ${place} is not in the layout.`,
  "students-without-marks": ({ students }: { students: string[] }): string =>
    `No marks for ${counted(students.length, "student")} (absent, or a blank row), listed with no total rather than 0: ${formatList(students)}.`,
  "sheet-without-marks": ({ place }: { place: string }): string => `Not read: ${place} has no table of question marks.`,
  "sheet-is-summary": ({ place }: { place: string }, advise: Advise): string =>
    `Not read: ${place} looks like a summary.${advise("To read it", "sheets")}`,
  "sheet-repeats-marks": ({ copy, original }: { copy: string; original: string }): string =>
    `"${copy}" repeats marks from "${original}", which are counted once.`,
  "sheets-are-papers": ({ sheets }: { sheets: string[] }): string =>
    `${inQuotes(sheets)} are read as papers of one exam, and joined by student.`,
  "sheets-are-classes": ({ sheet, sheets }: OnSheet & { sheets: string[] }): string =>
    `${on(sheet)}${inQuotes(sheets)} have the same questions, and are read as classes.`,
  "side-block": ({ sheet, column }: OnSheet & { column: string }): string =>
    `${on(sheet)}The block at the side, from column ${column} on, is not read as marks.`,
  "students-across": ({ sheet }: OnSheet): string =>
    `${on(sheet)}The sheet has a column for each student and a row for each question.`,
  "numbered-rows": ({ sheet }: OnSheet): string =>
    `${on(sheet)}The numbered rows were read as students. If they are questions, head that column "Question".`,
  /** The rows are never quoted: a remark under the marks may be about anyone, under any name. */
  "rows-left-out": ({ sheet, rows }: OnSheet & { rows: string[] }): string =>
    `${on(sheet)}Rows not read as students: ${formatList(rows)}.`,
  "columns-left-out": ({ sheet, columns }: OnSheet & { columns: NamedColumn[] }): string =>
    `${on(sheet)}Columns not read as questions: ${columnList(columns)}.`,
  "headings-like-dates": ({ sheet, columns }: OnSheet & { columns: string[] }): string =>
    `${on(sheet)}Headings that look like dates, perhaps typed as 1/3 or 1-3, are kept as they are: ${formatList(columns)}.`,
  "heading-repeated": ({ heading, question }: { heading: string; question: string }): string =>
    `Two columns are headed ${heading}. The later one is called ${question}.`,
  "questions-listed": ({ sheet }: OnSheet): string =>
    `${on(sheet)}Maxima and topics are filled in from the list of questions.`,
  "questions-unmarked": ({ sheet, questions }: OnSheet & { questions: string[] }): string =>
    `${on(sheet)}Left out because they carry no marks: ${questionList(questions)}.`,
  /** Without `questions`, it is said of them all. */
  "maxima-inferred": ({ sheet, questions }: OnSheet & { questions?: string[] }): string =>
    `${on(sheet)}No maximum is stated for ${questions ? questionList(questions) : "any question"}, so the highest mark seen is used. Add a row labelled "Max marks" to state them.`,
  "students-unnamed": ({ sheet }: OnSheet): string =>
    `${on(sheet)}No column names the students, so each goes by the address of their row.`,
  "attempts-repeated": ({ sheet, count, rule }: OnSheet & { count: number; rule: string }, advise: Advise): string =>
    `${on(sheet)}${counted(count, "student")} made more than one attempt. Each student's ${rule} finished attempt is used.${advise("To choose the first, last or best", "attempt")}`,
  "attempts-unfinished": ({ sheet, count }: OnSheet & { count: number }): string =>
    `${on(sheet)}${counted(count, "student")} finished no attempt: listed, with no total.`,
  "totals-unmatched": ({ sheet }: OnSheet): string =>
    `${on(sheet)}No column of totals matches the sum of the questions, so each total is that sum.`,
  "blanks-as-zero": ({ sheet, count }: OnSheet & { count: number }, advise: Advise): string =>
    `${on(sheet)}${blankCells(count)} not attempted, and counted as 0.${advise("To leave them out instead", "blanks", "missing")}`,
  "blanks-not-set": ({ sheet, count }: OnSheet & { count: number }, advise: Advise): string =>
    `${on(sheet)}${blankCells(count)} not set (another tier, an optional question, or one that nobody has a mark on), and left out.${advise("To count them as 0", "blanks", "zero")}`,
  "blanks-not-given": ({ sheet, count }: OnSheet & { count: number }, advise: Advise): string =>
    `${on(sheet)}${blankCells(count)} not given: they add nothing to a total, and are left out of question figures and ability.${advise("To count them as 0", "blanks", "zero")}`,
} satisfies Catalogue;

const ISSUES = {
  "row-unnamed": (): string => "This row has marks but names no student.",
  "row-repeated": ({ student, first }: { student: string; first: string }): string =>
    `${student}: this repeats ${first}, and is counted once.`,
  "row-slipped": ({ student }: { student: string }): string =>
    `${student}: the row has more cells than the header, so its marks may have slipped along. None is used.`,
  "student-repeated": ({ student, first, keptAs }: { student: string; first: string; keptAs: string }): string =>
    `${student} is also at ${first}. Both rows are kept, this one as "${keptAs}".`,
  "student-not-on-paper": ({ student, papers }: { student: string; papers: string[] }): string =>
    `${student} is not listed in ${formatList(papers)}, and is read as absent from it.`,
  "join-doubtful": ({ student, other, why }: { student: string; other: string; why: string }): string =>
    why === "namesakes"
      ? `${student} shares a name or id with someone else, so it is not known whether this is ${other} on another paper. They are not joined. Give each student an id of their own.`
      : `${student} has the same ${why === "names-differ" ? "id" : "name"} as ${other} on another paper, but another ${why === "names-differ" ? "name" : "id"}. They are not joined. If they are one student, correct it.`,
  "maximum-doubtful": ({
    question,
    stated,
    used,
    count,
  }: {
    question: string;
    stated: number;
    used: number;
    count: number;
  }): string =>
    `${questionLabel(question)} is said to be out of ${formatNumber(stated)}, but ${counted(count, "student")} have more. Their marks are kept, and it is read as out of ${formatNumber(used)}. Check this maximum.`,
  "cell-unreadable": ({ student, text }: { student: string; text: string }): string =>
    `${student}: ${JSON.stringify(text)} is not a mark or a known code. It is left out.`,
  "mark-negative": ({ student, question, mark }: { student: string; question: string; mark: number }): string =>
    `${student}: a negative mark (${mark}) on ${questionLabel(question)}. It is left out of the total and of question figures.`,
  "mark-above-maximum": (values: MarkOnQuestion): string =>
    `${aboveMaximum(values)}. It is left out of the total and of question figures.`,
  "marks-in-one-cell": (values: MarkOnQuestion): string =>
    `${aboveMaximum(values)}, and no marks after it. Read as the rest of the paper entered in one cell: kept in the total, left out of question figures.`,
  "optional-marks-differ": ({ student, chosen, usual }: { student: string; chosen: number; usual: number }): string =>
    `${student}: answered optional questions worth ${chosen}, where most answered ${usual}. ${chosen < usual ? "The rest count as 0." : "All of them are counted."}`,
  "total-too-high": ({ student, stated }: { student: string; stated: number }): string =>
    `${student}: a total of ${formatNumber(stated)} is more than the paper holds. It is left out.`,
  "total-only": ({ student }: { student: string }): string =>
    `${student}: there is a total but no question marks. The total is kept.`,
  "total-differs": ({ student, stated, sum }: { student: string; stated: number; sum: number }): string =>
    `${student}: the sheet's total is ${formatNumber(stated)}, but the marks add up to ${formatNumber(sum)}, which is used.`,
  "total-kept": ({ student, stated }: { student: string; stated: number }): string =>
    `${student}: the sheet's total of ${formatNumber(stated)} is kept, since the doubtful cells could make up the difference.`,
} satisfies Catalogue;

type AboutTotalRule = {
  place: string;
  total: NamedColumn;
  rule: "blanks-are-full" | "running" | "less" | "best";
  count?: number;
};
type AboutColumns = { place: string; columns: NamedColumn[] };

/** Each names the choice that only the user can make, and how to make it in the file. */
const REFUSALS = {
  "not-a-table": ({ place, format }: { place: string; format: string }): string =>
    `${place}: this holds ${format}, not a table of marks. Save the marks as CSV or .xlsx.`,
  "no-marks-found": ({ place, headings }: { place: string; headings: string[] }): string =>
    `${place}: no column holds question marks. Its columns are ${formatList(headings)}.`,
  "answers-not-marks": ({ place, score }: { place: string; score?: NamedColumn }, advise: Advise): string =>
    `${place}: these are students' answers, not marks${score ? `, and ${columnList([score])} is only their overall score` : ""}. Download the report that has each question's marks (in Moodle, the Grades report), or add a row labelled "Key" with the right answers.${advise("Or, to give the keys in a file", "bank")}`,
  "options-or-marks": ({ place, columns }: AboutColumns, advise: Advise): string =>
    `${place}: nobody has 0 in ${columnList(columns)}, so these could be options chosen and not marks. Add a row labelled "Key" with the right options, or one labelled "Max marks".${toCorrect(advise, "say which")}`,
  "marks-unlikely": ({ place, columns }: AboutColumns, advise: Advise): string =>
    `${place}: there is a row for each answer, but hardly any has 0 in ${columnList(columns)}, so those could be times or options chosen. Head the column of marks "Mark", or head the options "Answer" and add a column "Key".${toCorrect(advise, "say which")}`,
  "papers-unjoinable": ({ papers }: { papers: string[] }): string =>
    `${formatList(papers)} cannot be joined, since they have no ids, email addresses or names in common to go by. Give both the same column of students.`,
  "key-missing": ({ place, questions }: { place: string; questions: string[] }, advise: Advise): string =>
    `${place}: ${questionList(questions)} hold options chosen, not marks, and there is no key. Add a row labelled "Key" with the right options.${advise("Or, to give the keys in a file", "bank")}`,
  "keys-ambiguous": ({ place, rows }: { place: string; rows: string[] }): string =>
    `${place}: rows ${formatList(rows)} are different keys, and nothing says which is whose. Add a column "Version", filled in for each key and each student. To accept two answers, write "A or B" in one key.`,
  "rows-are-events": ({ place }: { place: string }, advise: Advise): string =>
    `${place}: this looks like a log of actions, since no row is one student's marks or one answer's. Give a sheet with a column of students and a column for each question, or with the columns "Student", "Question" and "Mark".${toCorrect(advise, "say which columns are marks")}`,
  "total-contradicts": ({ place, total, columns }: AboutColumns & { total: NamedColumn }, advise: Advise): string =>
    `${place}: ${columnList([total])} is not the sum of ${columnList(columns)}, nor of any other columns. If those are the questions' marks, correct or delete that total.${toCorrect(advise, "say which columns are marks")}`,
  "total-omits-columns": ({ place, total, columns }: AboutColumns & { total: NamedColumn }, advise: Advise): string =>
    `${place}: the total in ${columnList([total])} leaves out what looks like marks in ${columnList(columns)}. If they count, correct the total; if not, delete them.${toCorrect(advise, "say which")}`,
  "marks-deducted": ({ place, total }: { place: string; total: NamedColumn }, advise: Advise): string =>
    `${place}: ${columnList([total])} is what is left when the questions' numbers are taken away, so they seem to be marks lost. Give the marks earned instead. If these are marks earned, delete that column.${toCorrect(advise, "say so")}`,
  "totals-ambiguous": ({ place, totals }: { place: string; totals: NamedColumn[] }, advise: Advise): string =>
    `${place}: ${columnList(totals)} each add up different columns. If they are parts of one exam, add a total of both; if not, delete one.${toCorrect(advise, "say which columns are marks")}`,
  "marks-ambiguous": ({ place, columns }: AboutColumns, advise: Advise): string =>
    `${place}: the marks could be in any of ${columnList(columns)}, and no total shows which. Add a total, or delete the others.${toCorrect(advise, "say which")}`,
  "columns-unlike": ({ place, columns }: AboutColumns, advise: Advise): string =>
    `${place}: the numbers in ${columnList(columns)} are unlike the other marks, and no total shows whether they count. Add a total or a row labelled "Max marks", or delete those columns.${toCorrect(advise, "say which columns are marks")}`,
  "questions-shuffled": ({ place }: { place: string }): string =>
    `${place}: each student had the questions in another order, so no column is one question's. Download the results with a row for each answer (in Blackboard, "By Question and User").`,
  "students-too-few": ({ place, columns }: AboutColumns, advise: Advise): string =>
    `${place}: there are too few students for their marks to show which of ${columnList(columns)} are questions. Number the questions' headings, such as Q1 and Q2.${toCorrect(advise, "say which columns are marks")}`,
  "rows-ambiguous": ({ place, rows }: AboutRows, advise: Advise): string =>
    `${place}: ${rowList(rows)} could be a student's, or the maxima, a pass mark, a key or an average. Label such a row "Max marks", "Key" or "Average", delete it, or move a student's in among the others.${toCorrect(advise, "say which")}`,
  "students-come-again": ({ place, rows }: AboutRows, advise: Advise): string =>
    `${place}: the students in ${rowList(rows)} are listed already, with other marks. For resits, add a column "Attempt"; for another paper, a column "Paper". Give namesakes ids of their own.${toCorrect(advise, "leave them out")}`,
  "layout-rows-disputed": ({ place, rows }: AboutRows, advise: Advise): string =>
    `${place}: the layout was made for another file. It has ${rowList(rows)} describe the questions, but here a student may be there. Label such a row "Max marks", "Key" or "Topic", or read this file without the layout.${toCorrect(advise, "say which")}`,
  "layout-lacks-columns": ({ place, columns }: AboutColumns, advise: Advise): string =>
    `${place}: the layout was made for another file, and says nothing of ${columnList(columns)}. Read this file without it.${toCorrect(advise, "say whether they are marks")}`,
  "total-by-rule": ({ place, total, rule, count }: AboutTotalRule, advise: Advise): string => {
    const causes = {
      "blanks-are-full": "counts an empty cell as full marks. Fill those cells in, or correct the total",
      less: "takes off the numbers in another column. Take them off the questions' marks, or delete that total",
      running: "is the last question's number, so each seems to be a running total. Give each question's own marks",
      best: `is that of each student's best ${count} questions. Clear the marks that do not count, or delete that total`,
    };
    return `${place}: the total in ${columnList([total])} ${causes[rule]}.${toCorrect(advise, "add up the cells as they stand")}`;
  },
  "students-ambiguous": ({ place, columns }: AboutColumns, advise: Advise): string =>
    `${place}: there is a row for each answer, but either of ${columnList(columns)} could be the students. Head the columns "Student", "Question" and "Mark".${toCorrect(advise, "say which")}`,
  "shape-ambiguous": ({ place }: { place: string }, advise: Advise): string =>
    `${place}: the numbered rows could be students or questions. Head the first column "Student" or "Question".${toCorrect(advise, "say which")}`,
  "questions-repeated": ({ place, columns }: AboutColumns, advise: Advise): string =>
    `${place}: the columns fall into like sets, starting at ${columnList(columns)}, and nothing shows whether those add up. If they do, add a total of them all. If they are sittings, markers, or marks and something else, keep one set.${toCorrect(advise, "say which columns are marks")}`,
  "tables-ambiguous": ({ place, tables }: { place: string; tables: string[] }, advise: Advise): string =>
    `${place}: the same students are in the tables ${inQuotes(tables)}, which could be two exams or papers of one. To add them together, title them "Paper 1" and "Paper 2"; otherwise keep one.${toCorrect(advise, "choose")}`,
  "sittings-ambiguous": ({ sheets }: { sheets: string[] }, advise: Advise): string =>
    `The same students are on the sheets ${inQuotes(sheets)}, which could be two exams or papers of one. To add them together, name them "Paper 1" and "Paper 2"; otherwise give one at a time.${advise("To choose one, or each paper in turn", "sheets")}`,
} satisfies Catalogue;

export const SHEET_MESSAGES = { ...NOTES, ...ISSUES, ...REFUSALS };
