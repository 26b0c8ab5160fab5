/**
 * Every word of the mock-exam report, so that a dashboard's host can translate it. An entry is plain text, or a function
 * that gives it. Shares run from 0 to 1.
 */
import type { CohortArchetypes, StudentResult } from "../../core/cohort/analysis.ts";
import { archetypeLabel } from "../../core/marks/archetype-label.ts";
import { counted, decimal, formatList, formatNumber, percent } from "../../core/text.ts";
import { WORKBOOK_WORDING } from "./workbook-wording.ts";

type Count = { count: number };
type Listed = { list: string[] };
type Share = { share: number | null };
type Named = { name: string };
type GradeRange = NonNullable<StudentResult["gradeRange"]>;

const students = (count: number): string => counted(count, "student");

const GENERAL = {
  "report.kind": "Mock exam report",
  "report.students": "Students",
  "report.class": "Class",
  "report.topic": "Topic",
  "report.question": "Question",
  "report.questions": "Questions",
  "report.marks": "Marks",
  "report.outOf": "Out of",
  "report.grade": "Grade",
  "report.grades": "Grades",
  "report.average": "Average",
  "report.everyone": "Everyone",
  "report.reteach": "Reteach",
  "report.change": "Change",
  "report.notReached": "Not reached",
  "report.noMarks": "No marks",
  "report.nothingStandsOut": "Nothing stands out.",
  "report.marksEarned": "Marks earned",
  "report.andMore": ({ count }: Count): string => `and ${formatNumber(count)} more`,
  "report.part": ({ caption, from, to }: Record<"caption" | "from" | "to", string>): string =>
    `${caption}: ${from} to ${to}`,
  "report.size.students": ({ count, classes }: Count & { classes: number }): string =>
    students(count) + (classes > 1 ? ` in ${formatNumber(classes)} classes` : ""),
  "report.size.questions": ({ count, papers }: Count & { papers: number }): string =>
    counted(count, "question") + (papers > 1 ? ` on ${papers} papers` : ""),
  "report.size.marks": ({ count }: Count): string => counted(count, "mark"),
  "report.size.onlyClasses": ({ list }: Listed): string => `students named from ${formatList(list)} only`,
};

const OVERVIEW = {
  "report.inShort": "In short",
  "report.sat": "Sat the exam",
  "report.sat.detail": ({ away }: { away: number }): string =>
    away > 0 ? `${formatNumber(away)} more with no marks` : "everyone on the sheet",
  "report.cohortAverage": "Cohort's average",
  /** `averaged` is given where some who sat it are left out. */
  "report.average.detail": ({
    mean,
    outOf,
    averaged,
  }: {
    mean: number | null;
    outOf: number | null;
    averaged?: number;
  }): string =>
    (mean === null ? "of the marks available" : `${decimal(mean, 1)} out of ${formatNumber(outOf)}`) +
    (averaged === undefined ? "" : `, for ${formatNumber(averaged)} of them`),
  "report.classAverage": ({ name }: Named): string => `${name}'s average`,
  "report.classAverage.detail": ({ count }: Count): string => `${formatNumber(count)} sat it`,
  "report.withGap": "Students with a gap",
  "report.withGap.detail": ({ list }: Partial<Listed>): string =>
    `beyond chance${list ? `, in ${formatList(list, 3)}` : ""}`,
  "report.reliability": "Reliability",
  "report.reliability.unknown": "too few marks to tell",
  "report.reliability.high": "totals are dependable",
  "report.reliability.fair": "totals are a fair guide",
  "report.reliability.low": "totals are only a rough guide",
  "report.short.reteach": ({ list }: Listed): string => `Start with ${formatList(list)}.`,
  "report.short.weakestTopic": ({ name, share }: Named & Share): string =>
    `The weakest topic is ${name}, with ${percent(share)} of its marks earned.`,
  "report.short.gaps": ({ count, commonest }: Count & { commonest?: Named & Count }): string =>
    `${count > 0 ? students(count) : "Nobody"} fell clearly below what their own other marks predict${commonest ? `, most often on ${commonest.name} (${formatNumber(commonest.count)})` : ""}.`,
  "report.short.classes": "Classes",
  "report.short.behind": ({ list }: { list: { group: string; on: string }[] }): string =>
    `Behind similar students in other classes: ${formatList(
      list.map(({ group, on }) => `${group} on ${on}`),
      4,
    )}.`,
  "report.short.noneBehind": ({ isFiltered }: { isFiltered: boolean }): string =>
    `Allowing for ability, no class${isFiltered ? " in this report" : ""} is clearly behind on any topic or question.`,
  "report.short.change": ({ from, to }: { from: number; to: number }): string =>
    `Students who sat both mocks went from ${percent(from)} to ${percent(to)}.`,
  "report.short.notReached": ({ count }: Count): string =>
    `${students(count)} did not reach the end of a paper. Those questions count as 0, but not as a weakness.`,
  "report.short.key": "Key",
  "report.short.keys": ({ list }: { list: { question: string; likelyKey: string }[] }): string =>
    `Check the key of ${formatList(
      list.map(({ question, likelyKey }) => `${question} (${likelyKey} looks right)`),
      5,
    )}.`,
  "report.short.noFirmGrade": ({ count }: Count): string =>
    `No firm grade for ${students(count)}, because marks are missing or doubtful.`,
  "report.short.check": "Check",
  "report.short.cells": ({ list }: Listed): string =>
    `${counted(list.length, "cell")} in the sheet ${list.length === 1 ? "needs" : "need"} a second look: ${formatList(list, 5)}.`,
};

const ADVICE = {
  "report.reteach.heading": "What to reteach",
  "report.reteach.lead":
    "The questions with most marks to win back. The bar is the share of the marks that students earned.",
  "report.reteach.leadCompared":
    "First the questions that went worse than for similar students elsewhere, then those with most marks to win back. The bar is the share earned, and the line is theirs.",
  "report.reteach.none": "Nothing stands out: students earned most of the marks on every question.",
  "report.reteach.lost": ({ lost, outOf }: { lost: number; outOf: number }): string =>
    `${formatNumber(lost)} of ${counted(outOf, "mark")} lost, on average`,
  "report.reteach.byClass": "In each class",
  "report.reteach.byClassCaption": "What to reteach in each class",
  "report.reteach.ownList": "Its own list, with the share of each question's marks earned",
  "report.reteach.noMarks": "No marks.",
  "report.reteach.chose": ({ share, name }: Share & Named): string => `${percent(share)} chose ${name}`,
  "report.reteach.checkKey": "check the key",
  "report.topics.heading": "Weakest topics",
  "report.topics.headingFiltered": "Weakest topics, in the whole cohort",
  "report.topics.none": 'To see topics here, add a row labelled "Topic" under the sheet\'s header.',
  "report.topics.caption": "Share of marks earned on each topic",
  "report.topics.share": "Share earned",
  "report.needs.heading": "Who needs what",
  "report.needs.lead":
    "Students who did clearly worse on a topic or question than their own other marks predict. A low mark alone is not a gap.",
  "report.needs.elsewhere": "The workbook and the JSON name them all.",
  "report.needs.chance": "Chance alone shows a gap for fewer than 1 in 20 of the students who have none.",
  "report.needs.share": "Share of the cohort",
  "report.needs.who": "Who",
  "report.needs.gap": "Gap",
  "report.needs.none": "No student has a gap beyond chance.",
  "report.needs.rarer": ({ count }: Count): string => `And ${counted(count, "rarer gap")}.`,
  "report.needs.nearCaption": "Students just short of a grade",
  "report.needs.near": "Just short of",
  "report.needs.grade": ({ tier, grade }: { tier?: string; grade: string }): string =>
    `${tier ? `${tier} grade` : "Grade"} ${grade}`,
  "report.needs.followUpCaption": "Students to follow up",
  "report.needs.followUp": "To follow up",
  "report.needs.partMissing": "No marks for part of the exam",
  "report.needs.doubtful": "A doubtful mark, so no firm grade",
  "report.needs.notReached": "Did not reach the end",
  "report.needs.low": "Under half the average",
  "report.needs.unusual": "Unusual pattern of marks",
};

const RESULTS = {
  "report.results.heading": "Results",
  "report.results.filtered": "In the whole cohort.",
  "report.results.tiers": "The tiers are shown together here, though their papers differ.",
  "report.results.partial": ({ count }: Count): string =>
    `Not shown: ${students(count)} with no marks for part of the exam.`,
  "report.totals": "Totals",
  "report.totals.description": ({ mean, fullest }: { mean: string; fullest: string }): string =>
    `Students by total. The average is ${mean}, and the fullest band starts at ${fullest}.`,
  "report.totals.axis": ({ outOf }: { outOf: number | null }): string =>
    outOf === null ? "Share of the marks" : `Total, out of ${formatNumber(outOf)}`,
  "report.totals.average": ({ mean }: { mean: string }): string => `Average ${mean}`,
  "report.grades.none": "Grades need the exam's grade boundaries, and none were given.",
  "report.grades.caption": ({ tier }: { tier?: string }): string => `Students on each ${tier ? `${tier} ` : ""}grade`,
  "report.grades.ofTier": ({ name }: Named): string => `${name} grade`,
  "report.grades.from": "From",
  "report.grades.orBetter": "This or better",
  "report.grades.unsettled": ({ count }: Count): string =>
    `Not counted: ${students(count)} with no firm grade, because marks are missing or doubtful.`,
  "report.change.lead": ({ name, count }: Named & Count): string =>
    `Since ${name}, for the ${students(count)} who sat both. Papers differ in difficulty, so part of any rise or fall belongs to the paper.`,
  "report.change.caption": "Share of marks, then and now",
  "report.change.then": "Then",
  "report.change.now": "Now",
  "report.change.points": "Points",
  "report.change.whole": "Whole exam",
  "report.change.up": "Gained on the others",
  "report.change.down": "Fell behind the others",
  "report.change.nobody": "Nobody, beyond chance.",
  "report.classes.heading": "Classes compared",
  "report.classes.lead":
    "Sets differ in ability, so a class is called behind or ahead only against students in other classes who did as well on the rest of the exam.",
  "report.classes.partial": "Averages leave out students who have no marks for part of the exam.",
  "report.classes.hidden": ({ count }: Count): string =>
    `Classes that stand out are shown first. The workbook and the JSON have the other ${counted(count, "class", "classes")}.`,
  "report.classes.caption": "Each class's results",
  "report.classes.sat": "Sat",
  "report.classes.averageWithLine": "Average (the line is everyone's)",
  "report.classes.margin": "Give or take",
  "report.classes.behind": "Behind on",
  "report.classes.ahead": "Ahead on",
  "report.classes.against": ({ share, expected }: Share & { expected: number }): string =>
    `${percent(share)} against ${percent(expected)}`,
  "report.classes.byTopic": "By topic",
  "report.classes.byTopicCaption": "Percentage of marks earned, by class and topic",
  "report.classes.byQuestion": "By question",
  "report.classes.byQuestionCaption": "Percentage of marks earned, by class and question",
  "report.classes.box": "A box marks where a class stands out, beyond chance.",
  "report.classes.standsOut": "stands out",
};

const QUESTIONS = {
  "report.questions.lead":
    "Facility is the share of a question's marks that students earned. Discrimination is how well it agrees with the rest of the exam: 0.3 or more is good.",
  "report.questions.reliability": ({ kind }: { kind: "alpha" | "irt" }): string =>
    `The exam's reliability, at the top of this report, is ${kind === "alpha" ? "Cronbach's alpha" : "taken from the ability model, since not all students have marks on the same questions"}. At 1, a similar exam would put students in the same order.`,
  "report.questions.caption": "Figures for each question",
  "report.questions.wording": "Wording",
  "report.questions.facility": "Facility",
  "report.questions.similar": "Similar students",
  "report.questions.zero": "Scored 0",
  "report.questions.discrimination": "Discrimination",
  "report.questions.note": "Note",
  "report.questions.unreached": "Nobody reached it",
  "report.questions.checkKey": "Check the key",
  "report.questions.checkMarking": "Check the marking",
  "report.questions.saysLittle": "Says little about ability",
  "report.options.heading": "Who chose what",
  "report.options.lead":
    "The share who chose each option: of all students, and of the weakest, middle and strongest third on the other questions. A tick marks the key. A wrong option that many chose often points to a misconception.",
  "report.options.caption": ({ name }: Named): string => `Options chosen on ${name}`,
  "report.options.option": "Option",
  "report.options.key": "the key",
  "report.options.all": "All",
  "report.options.weakest": "Weakest",
  "report.options.middle": "Middle",
  "report.options.strongest": "Strongest",
  "report.options.checkKey": ({ name }: Named): string => `Check the key: ${name} looks right`,
  "report.grid.heading": "Every mark",
  "report.grid.lead":
    "A dash is a blank counted as 0, “nr” is not reached, “abs” is absent, and “?” is a doubtful cell. An empty square was not given. A box marks a gap beyond chance.",
  "report.grid.legend": "Share of the question's marks",
  "report.grid.caption": ({ name = "students" }: Partial<Named>): string => `Marks of ${name}`,
  "report.grid.corner": "Student, total",
  "report.grid.absent": "abs",
  "report.grid.notReached": "nr",
  "report.grid.gap": "below prediction",
  "report.grid.mark": "Mark",
  "report.grid.chose": "Chose",
  "report.reading.heading": "How the sheet was read",
  "report.reading.caption": "Cells to check",
  "report.reading.cell": "Cell",
  "report.reading.finding": "What was found, and done",
  "report.reading.none": "There are no cells to check.",
  "report.reading.more": ({ count }: Count): string =>
    `The workbook and the JSON have the other ${formatNumber(count)}.`,
};

const PATTERNS = {
  "report.archetypes.heading": "Archetypes",
  "report.archetypes.lead":
    "Groups of students who passed and missed much the same questions. A pass is over half marks, and likeness is a correlation.",
  "report.archetypes.none": "These marks do not show distinct groups of students. That usually takes a larger cohort.",
  /** A model keeps the verdict as English. A translation makes its own from the other fields. */
  "report.archetypes.verdict": ({ verdict }: CohortArchetypes): string => verdict,
  "report.archetypes.label": archetypeLabel,
  "report.archetypes.caption": "The archetypes",
  "report.archetypes.number": "No.",
  "report.archetypes.archetype": "Archetype",
  "report.archetypes.numbered": ({ number }: { number: number }): string => `Archetype ${number}`,
  "report.archetypes.ownShape": "Shape of its own",
  "report.archetypes.yes": "Yes",
  "report.archetypes.no": "No",
  "report.archetypes.likeness": "Likeness to the cohort",
  "report.archetypes.misfits": ({ count }: Count): string =>
    `${students(count)} ${count === 1 ? "fits" : "fit"} none of them well, and ${count === 1 ? "is" : "are"} counted with the nearest.`,
  "report.archetypes.profiles": "Profiles",
  "report.archetypes.profilesCaption": "Percentage passing, by archetype and question",
  "report.archetypes.legend": "Students passing",
  "report.archetypes.alike": "How alike the profiles are",
  "report.archetypes.alikeCaption": "Correlations between the archetypes' profiles",
  "report.archetypes.alikeNote":
    "Correlations. Near 1, two archetypes find the same questions hard, and differ only in level.",
  "report.links.heading": "Linked questions",
  "report.links.lead":
    "These pairs go together more than ability explains, so they may rest on one skill. Teach the easier one first.",
  "report.links.none": "No two questions go together clearly more than ability explains.",
  "report.links.easier": "Easier",
  "report.links.harder": "Harder",
  "report.links.who": "Who passed the harder one",
  "report.links.shares": ({ name, ifPassed, ifNot }: Named & { ifPassed: number; ifNot: number }): string =>
    `${percent(ifPassed)} of those who passed ${name}, and ${percent(ifNot)} of the rest`,
  "report.links.elsewhere": "The chance of passing each question, given each other, is in the workbook and the JSON.",
  "report.links.grid": "Of those who passed one question, how many passed another",
  "report.links.gridCaption": "Percentage passing each question, of those who passed another",
  "report.links.corner": "Passed",
  "report.links.legend": "Passing the column's question",
  "report.links.note": "A question that fewer than five students passed has no row.",
};

const STUDENT = {
  "report.students.lead": "Each student's page prints on a sheet of its own, and names nobody else.",
  "report.student.noMarks": "No marks were entered.",
  "report.student.absent": "No marks were entered: absent.",
  "report.student.total": "Total",
  "report.student.shareOfPart": ({ share }: Share): string => `${percent(share)}, on the part that has marks`,
  "report.student.fromNext": ({ count }: Count): string => `${counted(count, "mark")} from the next`,
  "report.student.topGrade": "the top grade",
  "report.student.noFirmGrade": "No firm grade",
  "report.student.grades": ({ lowest, highest }: GradeRange): string =>
    lowest === highest ? lowest : `${lowest} to ${highest}`,
  "report.student.missing-marks": "part of the exam has no marks",
  "report.student.doubtful-marks": "a mark is doubtful",
  "report.student.similar": "On a similar paper",
  "report.student.range": ({ from, to }: { from: number; to: number }): string =>
    `${formatNumber(from)} to ${formatNumber(to)}`,
  "report.student.rangeDetail": ({ outOf }: { outOf: number }): string =>
    `out of ${formatNumber(outOf)}, nine times in ten`,
  "report.student.earlier": "Earlier mock",
  "report.student.up": "gained on the others",
  "report.student.down": "fell behind the others",
  "report.student.in step": "in step with the others",
  "report.student.workOn": "Work on",
  "report.student.gap": ({ marks, outOf, expected }: { marks: number; outOf: number; expected: string }): string =>
    `: ${formatNumber(marks)} out of ${formatNumber(outOf)}, where the other marks predict about ${expected}.`,
  "report.student.noQuestionMarks": "There are no question marks to look for gaps in.",
  "report.student.noGaps": "No topic or question is clearly below what the other marks predict.",
  "report.student.notReached": ({ list }: Listed): string =>
    `Not reached (“nr” below): ${formatList(list)}. These count as 0 in the total, and are left out of the topics.`,
  "report.student.topics": "Topics",
  "report.student.mainTopics": "Main topics",
  "report.student.topicsCaption": "Marks by topic",
  "report.student.share": "Share",
  "report.student.predicted": "Predicted",
  "report.student.topicsNote": "The line is what the marks on other topics predict.",
  "report.student.chances": "Grade on a similar paper",
  "report.student.chancesCaption": "The chance of each grade",
  "report.student.chance": "Chance",
  "report.student.chancesNote": "If it were sat today. This is not a forecast of the final exam.",
};

export const REPORT_WORDING = {
  ...GENERAL,
  ...OVERVIEW,
  ...ADVICE,
  ...RESULTS,
  ...QUESTIONS,
  ...PATTERNS,
  ...STUDENT,
  ...WORKBOOK_WORDING,
};

export type ReportWording = typeof REPORT_WORDING;
