/** Every word of `<workings-exam>`. The findings' own are the report's. A list of choices keeps the order that it has here. */
import type { CohortSummary, GradeBoundaries } from "../../core/cohort/analysis.ts";
import type { ColumnRole, RowRole, TableLayout } from "../../core/cohort/layout.ts";
import { counted, formatList, formatNumber, percent, questionLabel } from "../../core/text.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { REPORT_WORDING } from "../../reports/cohort/wording.ts";
import type { WordingTable } from "../base/wording.ts";

type Count = { count: number };
type Named = { name: string };
type At = { at: string };

const GENERAL = {
  "exam.empty.heading": "Drop a mock exam's marks here",
  "exam.empty.lead":
    "Use the spreadsheet as it is, in Excel or CSV. Drop several files together if they are the papers, tiers or classes of one exam.",
  "exam.add": "Upload marks",
  "exam.corrected": "Upload a corrected file",
  "exam.choose": "Exam",
  "exam.unsaved": "Not saved yet",
  "exam.dated": ({ name, date }: Named & { date: Date }): string =>
    `${name}, ${date.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" })}`,
  "exam.online.add": "Report on the online test",
  "exam.online.name": "Online test",
  "exam.online.refresh": "Update with the latest marks",
  "exam.online.provisional": ({ count }: Count): string =>
    `These figures may change: ${counted(count, "student")} had not finished, or had answers still to be marked.`,
  "exam.online.noTopics": "Topics appear here once this test's questions have them.",
  "exam.namesake.title": ({ name }: Named): string => `You already have ${name}`,
  "exam.namesake.lead":
    "If this file corrects it, replace it: its boundaries and comparisons stay. If this is another exam, keep both.",
  "exam.namesake.keepBoth": "Keep both",
  "exam.replace": "Replace it",
  "exam.replace.title": ({ name }: Named): string => `Replace ${name}?`,
  "exam.replace.lead": "The new file's marks would take the place of this exam's, and that cannot be undone.",
  "exam.replace.otherStudents": "Most of this exam's students are not in the new file. It may be another class's.",
  "exam.replace.corrections":
    "Some corrections or pairings that you made on screen would be dropped, as their rows or columns may have moved. Make them again, unless the new file has them.",
  "exam.working": "Working…",
  "exam.apply": "Apply",
  "exam.cancel": "Cancel",
  "exam.close": "Close",
  "exam.undo": "Undo the last change",
  "exam.previous": "Previous",
  "exam.next": "Next",
  "exam.views": "Parts of this exam",
  "exam.view.report": "Report",
  "exam.view.students": "Students",
  "exam.view.sheet": "Check the marks",
  "exam.view.settings": "Grades and comparisons",
  "exam.toCheck": ({ count }: Count): string => `${formatNumber(count)} to check`,
  "exam.result": ({ sat, students, meanShare }: CohortSummary): string =>
    `As it stands, ${formatNumber(sat)} of ${counted(students, "student")} sat it, and the average is ${percent(meanShare)}.`,
  "exam.contents": "Parts of the report",
  "exam.onlyClasses": "Show only",
  "exam.print.report": "Print the report",
  "exam.print.students": ({ count }: Count): string => `Print ${counted(count, "student")}, a sheet each`,
  "exam.print.student": "Print this student",
  "exam.download.html": "Save as a web page",
  "exam.download.xlsx": "Save for Excel",
  "exam.download.json": "Save as JSON",
  "exam.students.student": "Student",
  "exam.students.all": "All students",
  "exam.students.place": ({ name, place, count }: Named & Count & { place: number }): string =>
    `${name}, ${place} of ${formatNumber(count)}`,
} satisfies WordingTable;

/** The controls that a message may advise, by the option's name in the library. */
const OPTIONS = {
  "exam.control": ({ name }: Named): string => `“${name}”`,
  "exam.option.blanks": "Empty cells",
  "exam.option.attempt": "Repeat attempts",
  "exam.option.encoding": "Text encoding",
  "exam.option.bank": "Add a list of questions",
  "exam.option.boundaries": "Grade boundaries",
  "exam.option.questionMap": "Pair the questions",
  "exam.option.layout": "Your sheet",
  "exam.option.sheets": "This tab holds",
} satisfies WordingTable;

const READING = {
  "exam.again.lead": ({ name }: Named): string =>
    `The marks are kept, but not your file. To see the sheet and correct it, choose ${name} again.`,
  "exam.again.choose": "Choose the file again",
  "exam.again.differs": ({ name }: Named): string => `This is not ${name} as it was uploaded`,
  "exam.issues.heading": ({ count }: Count): string => `${counted(count, "cell")} to check`,
  "exam.issues.showAll": ({ count }: Count): string => `Show all ${formatNumber(count)}`,
  "exam.issues.correct": "Correct",
  "exam.issues.setMaximum": "Set the maximum",
  "exam.issues.join": "Join",
  "exam.issues.show": "Show",
  "exam.issues.openEarlier": "Open the earlier mock",
  "exam.join.title": ({ name }: Named): string => `Join the papers of ${name}`,
  "exam.join.other": "This is the same student as",
  "exam.join.unchosen": "Choose which student this is. If you cannot tell, cancel, and they stay apart.",
  "exam.join.confirm": "Join them",
  "exam.grid.heading": "Your sheet",
  "exam.grid.help":
    "Each row and column is marked with what it is read as. Click a row, a column or a cell to correct it, or move with the arrow keys and press Enter. Your file itself is not changed.",
  "exam.grid.tables": "Tabs and tables",
  "exam.grid.role": "This tab holds",
  "exam.grid.asEarlier": "This tab is an earlier mock",
  "exam.grid.rows": ({ from, to, last }: Record<"from" | "to" | "last", number>): string =>
    `Rows ${from} to ${to} of ${last}`,
  "exam.tab.marks": "Marks",
  "exam.tab.questions": "A list of questions",
  "exam.tab.boundaries": "Grade boundaries",
  "exam.tab.ignore": "Nothing to read",
  "exam.outside": "Outside",
  "exam.rowAt": ({ at }: At): string => `Row ${at}`,
  "exam.columnAt": ({ at }: At): string => `Column ${at}`,
  "exam.line.role": "Read it as",
  "exam.line.upTo": "And the same up to",
  "exam.line.alone": "Only this one",
  "exam.cell.title": ({ at }: At): string => `Cell ${at}`,
  "exam.cell.text": "Read it as",
  "exam.cell.inFile": ({ text }: { text: string }): string =>
    text ? `Your file has “${text}”.` : "It is empty in your file.",
  "exam.cell.doubtful": "to check",
  "exam.cell.corrected": "corrected",
  "exam.cell.restore": "Drop my corrections to cells and joins",
  "exam.question.lead": "For a question, anything that you fill in here overrides the sheet.",
  "exam.question.max": "Maximum mark",
  "exam.question.topic": "Topic",
  "exam.question.id": "Question's name",
  "exam.question.key": "Right option",
  "exam.question.min": "Lowest mark, if below 0",
  "exam.question.unit": "Its cells hold",
  "exam.unit.marks": "Marks",
  "exam.unit.percent": "Percentages of the maximum",
  "exam.unit.share": "Shares of the maximum, 0 to 1",
  "exam.unit.points": "A game's points",
  "exam.table.corner": "Table",
  "exam.table.change": "Paper, class and shape",
  "exam.table.title": ({ name }: Named): string => `The table in ${name}`,
  "exam.table.lead":
    "Tables of the same paper are read as its classes. Different papers are joined by student, and their marks added.",
  "exam.table.summary": ({ paper, group, tier }: TableLayout): string =>
    [paper ? `Paper: ${paper}` : "A paper of its own", group && `class: ${group}`, tier && `tier: ${tier}`]
      .filter(Boolean)
      .join(", "),
  "exam.table.paper": "Paper",
  "exam.table.group": "Class, if no column says",
  "exam.table.tier": "Tier, if no column says",
  "exam.table.shape": "Shape",
  "exam.table.firstRow": "First row",
  "exam.table.lastRow": "Last row",
  "exam.table.firstColumn": "First column",
  "exam.table.lastColumn": "Last column",
  "exam.shape.wide": "A row for each student",
  "exam.shape.transposed": "A column for each student",
  "exam.shape.long": "A row for each answer",
  "exam.rules.heading": "Rules for reading",
  "exam.rules.automatic": "Judge from the marks",
  "exam.rules.help":
    "A list of questions is a spreadsheet with a column headed “item”, and any of “max”, “topic” and “key”. A saved layout reads another file of the same kind in the same way.",
  "exam.blanks.zero": "Count as 0",
  "exam.blanks.missing": "Leave out",
  "exam.attempt.first": "The first counts",
  "exam.attempt.last": "The last counts",
  "exam.attempt.best": "The best counts",
  "exam.encoding.utf-8": "Standard (UTF-8)",
  "exam.encoding.windows-1252": "Western European (Windows)",
  "exam.encoding.macintosh": "Western European (Mac)",
  "exam.encoding.utf-16le": "Excel's Unicode text (UTF-16)",
  "exam.encoding.windows-1250": "Central European",
  "exam.encoding.windows-1257": "Baltic",
  "exam.encoding.windows-1251": "Cyrillic",
  "exam.encoding.windows-1253": "Greek",
  "exam.encoding.windows-1254": "Turkish",
  "exam.encoding.windows-1255": "Hebrew",
  "exam.encoding.windows-1256": "Arabic",
  "exam.encoding.windows-874": "Thai",
  "exam.encoding.windows-1258": "Vietnamese",
  "exam.encoding.gb18030": "Chinese, simplified",
  "exam.encoding.big5": "Chinese, traditional",
  "exam.encoding.shift_jis": "Japanese",
  "exam.encoding.euc-kr": "Korean",
  "exam.bank.remove": "Remove the list of questions",
  "exam.layout.save": "Save this layout",
  "exam.layout.load": "Use a saved layout",
  "exam.layout.afresh": "Work the layout out afresh",
  "exam.layout.invalid": ({ name }: Named): string => `${name} is not a layout that was saved here`,
  "exam.refusal.tooLarge": `This is too large. The files of one exam may hold ${LIMITS.bodyBytes / 2 ** 20} MB, with ${formatNumber(LIMITS.sheetStudents)} students and ${formatNumber(LIMITS.sheetMarks)} marks. Take out pictures and other tabs, or upload some classes at a time.`,
  "exam.refusal.unchanged": "The figures are still those from before this change.",
  "exam.refusal.accept": "The roles shown are right",
  "exam.refusal.only": ({ name }: Named): string => `Use only ${name}`,
  "exam.refusal.papers": "Add them together",
  "exam.refusal.showSheet": "Correct the sheet",
  "exam.refusal.otherFile": "Choose another file",
  "exam.refusal.reopen": "Show the exam as it now stands",
  "exam.refusal.keepOld": "Keep the marks that I had",
  "exam.refusal.compareWithNothing": "Go on with no comparison",
} satisfies WordingTable;

const ROLES = {
  "exam.column.mark": "Marks",
  "exam.column.ignore": "Not read",
  "exam.column.id": "Student",
  "exam.column.name": "Name",
  "exam.column.firstName": "First name",
  "exam.column.lastName": "Last name",
  "exam.column.email": "Email",
  "exam.column.group": "Class",
  "exam.column.tier": "Tier",
  "exam.column.total": "Total",
  "exam.column.option": "Option chosen",
  "exam.column.key": "Right option",
  "exam.column.max": "Out of",
  "exam.column.question": "Question",
  "exam.column.topic": "Topic",
  "exam.column.paper": "Paper",
  "exam.column.attempt": "Attempt",
  "exam.column.started": "Time started",
  "exam.column.state": "Finished or not",
  "exam.row.student": "Student",
  "exam.row.ignore": "Not read",
  "exam.row.headings": "Headings",
  "exam.row.max": "Out of",
  "exam.row.topic": "Topics",
  "exam.row.key": "Right options",
  "exam.row.title": "Title",
  "exam.row.question": "Questions",
  "exam.row.part": "Parts",
  "exam.row.paper": "Papers",
  "exam.row.text": "Wording",
  "exam.row.optional": "Optional or not",
  "exam.row.group": "Class heading",
  "exam.row.summary": "Averages",
} satisfies Record<`exam.column.${ColumnRole}` | `exam.row.${RowRole | "student"}`, string>;

const SETTINGS = {
  "exam.boundaries.enter": "Enter boundaries",
  "exam.boundaries.change": "Change the boundaries",
  "exam.boundaries.lead":
    "Give the least total for each grade, on the whole exam. Rename the grades as you need. One with no total is left out.",
  /** With spaces between them. */
  "exam.boundaries.usual": "9 8 7 6 5 4 3 2 1",
  "exam.boundaries.others": "Everyone else",
  "exam.boundaries.unit": "Totals are in",
  "exam.scale.marks": "Marks",
  "exam.scale.percent": "Percent",
  "exam.boundaries.grade": ({ place }: { place: number }): string => `Grade on line ${place}`,
  "exam.boundaries.from": ({ place }: { place: number }): string => `Least total on line ${place}`,
  "exam.boundaries.add": "Add a grade",
  "exam.boundaries.invalid": "Each grade needs a name and a total of its own, and no percentage may be above 100.",
  "exam.boundaries.disordered": ({ grade }: { grade: string }): string =>
    `The totals around grade ${grade} are out of order. Check them.`,
  "exam.boundaries.least": ({
    grade,
    from,
    unit,
  }: {
    grade: string;
    from: number;
    unit: GradeBoundaries["unit"];
  }): string => `${grade} from ${formatNumber(from)}${unit === "percent" ? "%" : ""}`,
  "exam.earlier.heading": "An earlier mock",
  "exam.earlier.choose": "Show the change since",
  "exam.earlier.none": "No earlier mock",
  "exam.earlier.upload": "Upload an earlier mock",
  "exam.earlier.pair": ({ count }: Count): string => `Pair ${counted(count, "student")} by hand`,
  "exam.pair.students": "Who was each in the earlier mock?",
  "exam.pair.none": "Not paired",
  "exam.pair.twice": "Two of these are paired with the same one.",
  "exam.model.heading": "Students elsewhere",
  "exam.model.lead":
    "Where others have sat these questions, their results show what went unusually badly here, and sharpen each student's gaps.",
  "exam.model.use": "Compare with this test's model",
  "exam.this": "This exam",
  "exam.title": "Title",
  "exam.rename": "Change the title",
  "exam.delete": "Delete this exam",
  "exam.delete.title": ({ name }: Named): string => `Delete ${name}?`,
  "exam.delete.lead": "Its report, and the corrections that you made on screen, cannot be brought back.",
  "exam.delete.confirm": "Yes, delete it",
} satisfies WordingTable;

type Place = { place: string };

/** The server's messages whose own English would send the teacher back to the file, where a control here will do. */
const MESSAGES = {
  "message.sittings-ambiguous": ({ sheets }: { sheets: string[] }): string =>
    `The same students are on the tabs ${formatList(sheets.map((name) => `“${name}”`))}. Are these different exams, or papers of one?`,
  "message.wrong-encoding": ({ file }: { file: string }): string =>
    `${file} was saved in another text encoding. Choose the one for its language, then check that the names look right.`,
  "message.maxima-inferred": ({ sheet, questions }: { sheet?: string; questions?: string[] }): string =>
    `${sheet ? `${sheet}: ` : ""}No maximum is stated for ${questions ? formatList(questions.map(questionLabel)) : "any question"}, so the highest mark seen is used. To state one, click the head of its column.`,
  "message.layout-without-marks": ({ place }: Place): string =>
    `${place}: no column is read as marks. Click the head of the first one that holds them.`,
  "message.bank-without-items": (): string =>
    "The list of questions needs a column headed “item”, with the name of each.",
  "message.no-header-row": ({ place }: Place): string =>
    `${place}: no row of headings was found. Click the heads of the rows and columns to say what they hold.`,
  "message.layout-invalid": (): string => "This layout cannot be used.",
  "message.layout-without-tables": (): string => "No tab is read as marks. Choose one that holds them.",
} satisfies WordingTable;

export const EXAM_WORDING = {
  ...REPORT_WORDING,
  ...MESSAGES,
  ...GENERAL,
  ...OPTIONS,
  ...READING,
  ...ROLES,
  ...SETTINGS,
};
