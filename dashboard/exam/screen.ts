/** What each part of the exam's screen is given to draw itself from. */
import type { TemplateResult } from "lit";
import type { CohortAnalysis } from "../../core/cohort/analysis.ts";
import type { Message } from "../../core/messages/index.ts";
import type { BASE_WORDING } from "../base/wording.ts";
import type { ExamSession } from "./session.ts";
import type { EXAM_WORDING } from "./wording.ts";

export type Words = typeof EXAM_WORDING & typeof BASE_WORDING;

export const TABS = ["report", "students", "sheet", "settings"] as const;

/** Where the teacher is. It outlives a reload, so it holds no student's id or name. */
export interface View {
  sheet?: string;
  tab: (typeof TABS)[number];
  /** None is all of them. */
  classes: string[];
  /** An index into the students who are shown. */
  student?: number;
  /** Which of the files' tables is shown, and the cell to go to in it. */
  table?: number;
  cell?: { row: number; column: number };
  showsAllIssues?: boolean;
}

/** A small form over the page. */
export interface Question {
  title: string;
  body?: () => unknown;
  confirm?: string;
  /** Returns what is wrong with the answer, if anything is. The form then stays open. */
  answer(fields: Fields): string | undefined | unknown;
  /** A second way to go on. */
  alternative?: { label: string; choose(): unknown };
}

/** A field's text without the space around it, or undefined where it is empty. */
export type Fields = (name: string) => string | undefined;

export interface Screen {
  words: Words;
  session: ExamSession;
  view: View;
  /** The chosen classes' part of the analysis, with the host's names and wording. */
  shown?: CohortAnalysis;
  /** The same with every id as it is, for a file that another program will read. */
  forExport(): CohortAnalysis;
  /** @param focus A selector for what then takes the keyboard. */
  go(changes: Partial<View>, focus?: string): void;
  ask(question: Question): void;
  say(message: Message): string;
  nameOf(student: string): string;
  titleOf(item: string): string;
}

export type Part = TemplateResult | undefined;
