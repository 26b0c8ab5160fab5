import { sum } from "d3-array";
import type {
  CohortAnalysis,
  CohortArchetypes,
  GradeBoundaries,
  StudentResult,
  TopicResult,
} from "../core/cohort/analysis.ts";
import { COHORT_VERSION } from "../core/cohort/analysis-versions.ts";
import { matchStudents } from "../core/cohort/match-students.ts";
import { type MarksSheet, roundMark, UNTITLED } from "../core/cohort/sheet.ts";
import { rewordAnalysis } from "../core/cohort/wording.ts";
import type { OnnxRuntime } from "../core/onnx-runtime.ts";
import { ownValue } from "../core/own-value.ts";
import { addChange } from "./change.ts";
import { describeClasses } from "./classes.ts";
import { roundOrNull } from "./figures.ts";
import { type FitOptions, type FittedCohort, fitCohort } from "./fit.ts";
import { chooseBoundaries, countGrades } from "./grades.ts";
import { linkQuestions } from "./links.ts";
import { facilityOf } from "./marks.ts";
import { collectMessages } from "./messages.ts";
import { describeQuestions } from "./questions.ts";
import { cohortReteach } from "./reteach.ts";
import { describeStudents } from "./students.ts";
import { summariseCohort } from "./summary.ts";
import { type Topic, topicsOf } from "./topics.ts";

export interface CohortOptions extends FitOptions {
  /** By default, the title above the sheet's header. */
  title?: string;
  /** One set, or one for each tier. See `parseBoundaries`. By default, those in the workbook, if any. */
  boundaries?: readonly GradeBoundaries[];
  /** An earlier mock of the same students. */
  earlier?: MarksSheet;
  /** The `student` in the earlier mock, for each whom their id and name do not find there. */
  earlierStudents?: Readonly<Record<string, string>>;
}

/**
 * Turns a marks sheet into findings: what to reteach, who needs what, classes compared, grades and change.
 *
 * @param options All are optional. Without `bundle`, a model is fitted to the sheet's own students.
 * @returns Plain JSON, from which every report is drawn. Its notes give no advice on options: see `rewordAnalysis`.
 * @throws InputError where boundaries fit no student or exceed the exam's marks, the bundle's questions or maxima do not
 * match the sheet's, or nobody sat both mocks.
 * @example
 * const sheet = await readMarks(["mock.xlsx"]);
 * const analysis = await analyseCohort(sheet, await loadOnnxRuntime(), { boundaries: [parseBoundaries("5=30,4=22")] });
 */
export async function analyseCohort(
  sheetAsRead: MarksSheet,
  runtime: OnnxRuntime,
  options: CohortOptions = {},
): Promise<CohortAnalysis> {
  const { bundle, onProgress } = options;
  const cohort = await fitCohort(sheetAsRead, runtime, options);
  const { sheet } = cohort;
  const earlier = options.earlier && {
    sheet: options.earlier,
    ...matchStudents(sheet.students, options.earlier.students, ({ student }) =>
      ownValue(options.earlierStudents, student),
    ),
  };
  const { boundaries, messages: onBoundaries } = chooseBoundaries(sheet, options.boundaries);
  const topics = topicsOf(sheet.questions);
  const { students, expected } = describeStudents(cohort, topics, boundaries, onProgress);
  const summary = summariseCohort(cohort);
  const questions = describeQuestions(cohort, bundle && expected);
  const archetypes = describeArchetypes(cohort, students, Boolean(bundle));
  const reteachInput = { cohort, questions, reference: bundle && expected };
  const { issues, messages } = collectMessages({ cohort, questions, students, isReference: Boolean(bundle), earlier });
  return rewordAnalysis({
    format: "workings-cohort",
    version: COHORT_VERSION,
    title: options.title ?? sheet.title ?? UNTITLED,
    ...(bundle && { model: bundle.id }),
    summary,
    reteach: cohortReteach(reteachInput),
    questions,
    topics: describeTopics(cohort, topics, students),
    groups: describeClasses(reteachInput, summary, topics, expected),
    grades: countGrades(boundaries, students),
    ...(earlier && { change: addChange(students, cohort, summary.reliability, earlier) }),
    ...(archetypes && { archetypes }),
    ...linkQuestions(cohort.matrix, expected),
    students,
    issues,
    messages: [...messages, ...onBoundaries],
  });
}

function describeTopics({ matrix }: FittedCohort, topics: Topic[], students: StudentResult[]): TopicResult[] {
  const weak = students.flatMap(({ weaknesses }) => weaknesses.filter(({ kind }) => kind === "topic"));
  const below = Map.groupBy(weak, ({ id }) => id);
  return topics.map(({ topic, columns }) => ({
    topic,
    questions: columns.map((column) => matrix.items[column].id),
    max: roundMark(sum(columns, (column) => matrix.items[column].max)),
    facility: roundOrNull(facilityOf(matrix, students.keys(), columns)),
    studentsBelow: below.get(topic)?.length ?? 0,
  }));
}

function describeArchetypes(
  { model, items, sheet }: FittedCohort,
  students: StudentResult[],
  isReference: boolean,
): CohortArchetypes | undefined {
  if (!model.archetypes) return undefined;
  const { list, verdict, onlyAbilityBands, thin } = model.archetypes;
  const members = Map.groupBy(students, ({ archetype }) => archetype);
  const positions = items.map((item) => (item ? model.items.indexOf(item) : -1));
  const questions = new Map(items.map((item, column) => [item?.id, sheet.questions[column].id]));
  const onSheet = (ids: string[]): string[] => ids.flatMap((id) => questions.get(id) ?? []);
  return {
    verdict: [isReference && "The archetypes are the reference cohort's.", verdict, thin].filter(Boolean).join(" "),
    onlyAbilityBands,
    ...(isReference && { isReference }),
    ...(thin && { isThin: true }),
    profiles: list.map(
      ({ label, ownShape, profile, correlationWithCohort, share, passRate, strengths, weaknesses }, id) => ({
        label,
        students: members.get(id)?.length ?? 0,
        ownShape,
        shape: { share, passRate, strengths: onSheet(strengths), weaknesses: onSheet(weaknesses) },
        passRates: positions.map((position) => roundOrNull(profile[position])),
        correlationWithMean: roundOrNull(correlationWithCohort),
      }),
    ),
    correlations: list.map(({ correlations }) => correlations.map(roundOrNull)),
  };
}
