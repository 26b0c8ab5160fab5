/**
 * What a cohort's marks say, as plain JSON. The HTML report, the workbook and a dashboard's charts are all drawn from
 * this and nothing else. A share or facility runs from 0 to 1. A figure that the marks cannot give is `null`.
 */
import type { ArchetypeShape } from "../marks/archetype-label.ts";
import type { Message } from "../messages/index.ts";
import type { Question, SheetIssue, SheetStudent } from "./sheet.ts";

export interface CohortAnalysis {
  format: "workings-cohort";
  version: number;
  title: string;
  /** The content hash of the bundle that students were scored against. Absent where the model is the cohort's own. */
  model?: string;
  /**
   * Set by `selectClasses`. `students`, `groups`, `issues` and `messages` then cover only these classes, and every other
   * figure still rests on the whole cohort.
   */
  onlyClasses?: string[];
  summary: CohortSummary;
  reteach: Reteach[];
  questions: QuestionResult[];
  topics: TopicResult[];
  /** The classes. */
  groups: ClassResult[];
  /** One for each tier that has boundaries. */
  grades: GradeResult[];
  change?: CohortChange;
  archetypes?: CohortArchetypes;
  /** `passGivenPass[a][b]` is P(pass b | passed a), where a pass is over half marks. */
  passGivenPass: (number | null)[][];
  links: QuestionLink[];
  students: StudentResult[];
  issues: SheetIssue[];
  /** How the sheet was read, and what to bear in mind. */
  messages: Message[];
  /** `messages` in English. */
  notes: string[];
}

export interface CohortSummary {
  students: number;
  /** Students with a total. */
  sat: number;
  /** Those whom every average and the distribution rest on: the students with marks for the whole exam. */
  averaged: number;
  /** The marks available, where that is the same for all of those. */
  maxTotal: number | null;
  meanTotal: number | null;
  /** The mean of each student's total over the marks available to them. */
  meanShare: number | null;
  /** Where there are several tiers. */
  tiers?: { tier: string; meanShare: number | null }[];
  /** Cronbach's alpha where nearly everyone took every question; otherwise the IRT model's empirical reliability. */
  reliability: number | null;
  reliabilityKind: "alpha" | "irt";
  /** Students in equal bands of the total: in marks where there is a `maxTotal`, and otherwise in percent. */
  distribution: { from: number; to: number; students: number }[];
}

export interface QuestionResult extends Question {
  /** Students with a mark, blanks counted as 0 included. */
  answered: number;
  /** How many of those were blanks. */
  blank: number;
  /** Students who stopped before it. It counts as 0 in their totals, and they are left out of its figures. */
  notReached?: number;
  /** The mean mark over the maximum. A penalty counts as 0. */
  facility: number | null;
  /** The correlation with the share of marks on the student's other questions. */
  discrimination: number | null;
  /** The share with over half marks. */
  passRate: number | null;
  zeroRate: number | null;
  /** With a reference model: the facility that its cohort would show at these students' abilities. */
  expectedFacility?: number;
  /** Set where students who did better elsewhere did worse here, beyond chance, or there is a `likelyKey`. */
  checkMarking?: true;
  /** Who chose each option, for up to ten of them. */
  optionResults?: OptionResult[];
  /** Set where the key is probably wrong: the option that behaves like the right answer. The marks still follow the key. */
  likelyKey?: string;
}

export interface OptionResult {
  option: string;
  isKey: boolean;
  students: number;
  /** Of the students with a mark on the question. */
  share: number;
  /** The same among the weakest, middle and strongest third, by their marks on the other questions. */
  byThird: (number | null)[];
}

export interface TopicResult {
  topic: string;
  questions: string[];
  max: number;
  facility: number | null;
  /** The students who fell below what their other marks predict, beyond chance. */
  studentsBelow: number;
}

export interface Reteach {
  question: string;
  /** Where there are tiers, each has a list of its own, and these figures are for its students. */
  tier?: string;
  facility: number;
  expectedFacility?: number;
  /** The mean marks lost by a student who took the question. */
  marksLost: number;
  /** The commonest wrong option, and the share of the students who chose it. */
  wrongAnswer?: { option: string; share: number };
  /** Absent from an analysis that version 1 stored. */
  reasons?: Message[];
  /** `reasons` in English. */
  reason: string;
}

export interface ClassResult {
  group: string;
  students: number;
  sat: number;
  meanShare: number | null;
  /** 90%. */
  interval: [number, number] | null;
  /** In the order of `questions`, and of `topics`. */
  facility: (number | null)[];
  topicFacility: (number | null)[];
  /** Where the class fell below or rose above students of the same ability in other classes, beyond chance. */
  standouts: Standout[];
  /** The class's own list. Absent from an analysis that version 1 stored. */
  reteach?: Reteach[];
}

export interface Standout {
  kind: "question" | "topic";
  id: string;
  facility: number;
  expected: number;
}

/** The least total for each grade: in marks, or as a percentage of the marks available to the student. */
export interface GradeBoundaries {
  /** Absent where the boundaries serve every student whose tier has none of its own. */
  tier?: string;
  unit: "marks" | "percent";
  /** From the highest grade to the lowest, which starts at 0. */
  grades: { grade: string; from: number }[];
}

export interface GradeResult extends GradeBoundaries {
  /** Students on each grade, in the order of `grades`. */
  counts: number[];
  /** Students who have a `gradeRange`, and so are in none of the counts. Absent from version 1. */
  withoutFirmGrade?: number;
}

export interface CohortChange {
  earlierTitle: string;
  /** Students who count in the averages of both mocks. */
  matched: number;
  earlierShare: number;
  share: number;
  topics: { topic: string; earlierFacility: number; facility: number }[];
}

export interface CohortArchetypes {
  verdict: string;
  onlyAbilityBands: boolean;
  /** Set where they are a model's, and not found in these marks. */
  isReference?: true;
  /** Set where they rest on few students. */
  isThin?: true;
  profiles: ArchetypeProfile[];
  /** Between the profiles' pass rates. */
  correlations: (number | null)[][];
}

export interface ArchetypeProfile {
  label: string;
  students: number;
  ownShape: boolean;
  /** What the label is made from, with the sheet's ids for questions. Absent from what version 1 stored. */
  shape?: ArchetypeShape;
  /** The chance of over half marks, in the order of `questions`. */
  passRates: (number | null)[];
  correlationWithMean: number | null;
}

/** Passing `from` goes with passing `to` more than ability explains. */
export interface QuestionLink {
  from: string;
  to: string;
  ifPassed: number;
  ifNot: number;
}

export interface StudentResult extends SheetStudent {
  /** IRT's theta: mean 0 and SD 1 in the cohort that the model was fitted to. */
  ability: number | null;
  abilitySe: number | null;
  /** The total on a similar paper, 90%, out of the marks on every question set, a missed paper's too. */
  likelyRange?: [number, number];
  /** Absent where the total is not final. */
  grade?: string;
  /** Where it is not: the grades that the missing or doubtful marks leave open. */
  gradeRange?: { lowest: string; highest: string; reason: "missing-marks" | "doubtful-marks" };
  /** The questions at the end of a paper that the student did not reach. Their cells are `"blank"`. */
  notReached?: string[];
  /** Marks short of the next grade up. */
  marksToNextGrade?: number;
  /** On a similar paper, from the highest grade to the lowest. */
  gradeChances?: { grade: string; chance: number }[];
  /** An index into `archetypes.profiles`. */
  archetype?: number;
  fitsNone?: true;
  /** Each topic that the student has marks on. */
  topics: PredictedMarks[];
  /** Topics and questions below what the student's other marks predict, beyond chance. */
  weaknesses: Weakness[];
  change?: StudentChange;
}

export interface PredictedMarks {
  id: string;
  marks: number;
  outOf: number;
  /** What the student's other marks predict. */
  expected: number;
}

/** A gap: marks below the prediction, beyond chance. */
export interface Weakness extends PredictedMarks {
  kind: "question" | "topic";
}

export interface StudentChange {
  earlierShare: number;
  /** Against the other students who sat both mocks, beyond the error of the two papers. */
  moved: "up" | "down" | "in step";
}
