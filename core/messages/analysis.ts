/** What to bear in mind of a cohort's analysis. */
import { counted, formatList, formatNumber, percent, questionLabel } from "../text.ts";
import type { Advise, Catalogue, NestedMessage, WordNested } from "./catalogue.ts";

type Listed = { students: string[] };

const JOIN_DOUBTS = {
  "names-differ": "their id has another name there",
  "ids-differ": "their name has another id there",
  namesakes: "more than one student has their name or id",
};

type Thirds = { top: number; rest: number };

/** Why a question is worth a lesson. */
const RETEACH_REASONS = {
  "reteach-check-key": ({ likelyKey }: { likelyKey: string }): string =>
    `Check the key first: the answers suggest that ${likelyKey} is right.`,
  "reteach-nobody-scored": (): string => "Nobody scored on it. If it has been taught, check the mark scheme.",
  "reteach-scored-nothing": ({ zeros, blanks }: { zeros: number; blanks?: number }): string =>
    `${percent(zeros)} scored nothing${blanks ? `, including the ${percent(blanks)} who left it blank` : ""}.`,
  "reteach-wrong-answer": ({ option, share }: { option: string; share: number }): string =>
    `The commonest wrong answer was ${option} (${percent(share)}).`,
  "reteach-check-marking": (): string => "Stronger students did worse on it, so check the mark scheme first.",
  "reteach-similar": ({ where, facility }: { where: "reference" | "classes"; facility: number }): string =>
    `Similar students in ${where === "reference" ? "the reference cohort" : "other classes"} earn ${percent(facility)}.`,
  "reteach-for-everyone": ({ top }: Thirds): string =>
    `Even the strongest third earned only ${percent(top)}: one for everyone.`,
  "reteach-strongest-can": ({ top, rest }: Thirds): string =>
    `The strongest third can do it (${percent(top)}); the rest earned ${percent(rest)}.`,
  "reteach-by-third": ({ top, rest }: Thirds): string =>
    `The strongest third earned ${percent(top)}, and the rest ${percent(rest)}.`,
} satisfies Catalogue;

export const ANALYSIS_MESSAGES = {
  ...RETEACH_REASONS,
  "part-of-exam-missing": ({ students }: Listed): string =>
    `${counted(students.length, "student")} with no marks for part of the exam, so with no firm grade: ${formatList(students)}. Averages are over the students whose marks are most complete.`,
  "totals-doubtful": ({ students }: Listed): string =>
    `${counted(students.length, "student")} with a doubtful mark, so with no firm grade until it is put right: ${formatList(students)}.`,
  "questions-not-reached": ({ count, questions }: { count: number; questions: string[] }): string =>
    `${counted(count, "student")} did not reach the end of a paper (${formatList(questions.map(questionLabel))}). Questions not reached count as 0 in totals, and are left out of question figures, topics, ability and gaps.`,
  "key-likely-wrong": ({ question, key, likelyKey }: { question: string; key?: string; likelyKey: string }): string =>
    `Check the key of ${questionLabel(question)}${key ? `, which is ${key}` : ""}: the answers suggest that ${likelyKey} is right. Totals and grades follow the key as it is given.`,
  "earlier-join-doubtful": ({ students, why }: Listed & { why: keyof typeof JOIN_DOUBTS }): string =>
    `${counted(students.length, "student")} not compared with the earlier mock, because ${JOIN_DOUBTS[why]}: ${formatList(students)}. To compare them, give each the same id and name in both sheets.`,
  "not-in-earlier-mock": ({ students }: Listed): string =>
    `${counted(students.length, "student")} not found in the earlier mock: ${formatList(students)}.`,
  "workbook-boundaries-used": (_: Record<string, never>, advise: Advise): string =>
    `Grades follow the boundaries in the workbook.${advise("To give others", "boundaries")}`,
  "workbook-boundaries-unused": ({ fault }: { fault: NestedMessage }, _: Advise, word: WordNested): string =>
    `The workbook's grade boundaries are not used. ${word(fault)}`,
  "boundaries-fit-nobody": ({ tier, tiers }: { tier?: string; tiers: string[] }): string =>
    `The grade boundaries${tier ? ` for ${tier}` : ""} apply to nobody. ${tiers.length > 0 ? `The sheet's tiers are ${formatList(tiers)}; give one set for each` : "The sheet has no tiers; give one set for everyone"}.`,
  "boundary-too-high": ({ grade, from, outOf }: { grade: string; from: number; outOf: number }): string =>
    `Grade ${grade} starts at ${formatNumber(from)} marks, but the exam is out of ${formatNumber(outOf)}.${from <= 100 ? ` If that is a percentage, give it as one: ${from}%.` : ""}`,
  "earlier-mock-note": ({ note }: { note: NestedMessage }, _: Advise, word: WordNested): string =>
    `Earlier mock: ${word(note)}`,
  "earlier-is-same": (): string => "An exam cannot be compared with itself. Choose the earlier one's marks.",
  "sheet-changed-since": (): string =>
    "This exam has been changed since you opened it. Look at it as it now stands, and then make your change again.",
  "no-marks-online": (): string => "Nobody in this class has marks from the online test yet.",
  "marks-awaited": ({ count }: { count: number }, advise: Advise): string =>
    `${counted(count, "student")} had not finished, or had answers still to be marked.${advise("To count what has no mark as 0", "blanks", "zero")}`,
  "totals-adaptive": (): string =>
    "This test is adaptive: stronger students were given harder questions. So totals, averages and grades do not compare students, and a question's results depend on who was given it. Go by ability.",
  "maxima-not-in-bank": ({ questions }: { questions: string[] }): string =>
    `The test states no maximum for ${formatList(questions.map(questionLabel))}, so the highest mark seen is used.`,
  "reference-cohort": ({ count }: { count: number }): string =>
    `Students are compared with a reference cohort of ${counted(count, "student")}.`,
  "small-cohort": ({ count }: { count: number }): string =>
    `Predictions rest on ${counted(count, "student")}, so only large gaps can be told from chance. A model fitted on a larger cohort sharpens them.`,
  "tiers-unlinked": (): string =>
    "The tiers share no question, so abilities and archetypes compare only within a tier.",
  /** `inModel` lists the items that no question is paired with. */
  "questions-not-in-model": ({ questions }: { questions: string[]; inModel?: string[] }, advise: Advise): string =>
    `Not in the model, so counted in totals but not in ability: ${formatList(questions.map(questionLabel))}.${advise("To pair them with its questions", "questionMap")}`,
  "questions-changed": ({ questions }: { questions: string[] }): string =>
    `Changed since the model was trained, so not compared with it: ${formatList(questions.map(questionLabel))}.`,
  "no-question-in-model": ({ inSheet, inModel }: { inSheet: string[]; inModel: string[] }, advise: Advise): string =>
    `None of the sheet's questions (${formatList(inSheet, 5)}) is in the model (${formatList(inModel, 5)}).${advise("To pair them", "questionMap")}`,
  "model-without-marks": (_: Record<string, never>, advise: Advise): string =>
    `The model was not trained on marks, so a sheet cannot be compared with it.${advise("To train one that was", "marks")}`,
  "no-boundaries": (_: Record<string, never>, advise: Advise): string =>
    `Grades need the exam's grade boundaries, and none were given.${advise("To give them", "boundaries", "9=68,8=58,7=47")}`,
  "too-many-for-pages": ({ limit }: { limit: number }, advise: Advise): string =>
    `This report leaves out each student's marks and page, because it covers more than ${counted(limit, "student")}. Every student's total, grade and gaps are in the workbook.${advise("For one class's pages", "classes", "NAME")}`,
} satisfies Catalogue;
