/** The model that a cohort is seen through, its own or a reference, and each student's scores under it. */
import { range } from "d3-array";
import type { Bundle } from "../core/bundle.ts";
import type { MarksSheet } from "../core/cohort/sheet.ts";
import { InputError } from "../core/errors.ts";
import { archetypeOf } from "../core/marks/estimates.ts";
import { type ItemEvidence, markEvidence } from "../core/marks/evidence.ts";
import type { MarksMatrix } from "../core/marks/matrix.ts";
import { type IrtItem, isPretest, MARKS_GRAPH, type MarksModel } from "../core/marks/model.ts";
import { type OmissionRule, scoreOmissions } from "../core/marks/omissions.ts";
import { posteriorFromMarks, standardError } from "../core/marks/posterior.ts";
import { createMarksScorer } from "../core/marks/scorer.ts";
import type { OnnxRuntime } from "../core/onnx-runtime.ts";
import type { OnProgress } from "../core/progress.ts";
import { trainMarksModel } from "../training/marks/train.ts";
import { rowOf, sheetMatrix } from "./marks.ts";
import { findNotReached } from "./not-reached.ts";
import { matchQuestions, withModelMaxima } from "./reference.ts";

export interface FitOptions {
  /** A model fitted on a larger cohort. Without one, the cohort's own is fitted. */
  bundle?: Bundle;
  /** The model's id for each of the sheet's questions that goes by another. */
  questionMap?: Readonly<Record<string, string>>;
  /** The model's items that have changed since it was trained. They count in totals, and are not compared with it. */
  changed?: readonly string[];
  onProgress?: OnProgress;
}

interface StudentScore {
  ability: number;
  se: number;
  archetype?: number;
  fitsNone?: true;
}

export interface FittedCohort {
  sheet: MarksSheet;
  /** For each student, the columns that they did not reach. */
  notReached: (readonly number[])[];
  /** The marks that show what students know: none for a question not reached, and 0 for a penalty. */
  matrix: MarksMatrix;
  model: MarksModel;
  /** The model's item for each question, if it has one. */
  items: (IrtItem | undefined)[];
  /** For each student who has a mark on one of those. */
  scores: (StudentScore | undefined)[];
}

/** Bounds the memory that scoring takes. */
const STUDENTS_PER_BATCH = 5000;

export async function fitCohort(
  sheetAsRead: MarksSheet,
  runtime: OnnxRuntime,
  options: FitOptions,
): Promise<FittedCohort> {
  const notReached = findNotReached(sheetAsRead);
  const { graph, ...fitted } = options.bundle
    ? referenceModel(sheetAsRead, notReached, options.bundle, options)
    : await ownModel(sheetAsRead, notReached, options);
  return { ...fitted, scores: await scoreStudents(fitted, graph, runtime, options.onProgress) };
}

type UnscoredCohort = Omit<FittedCohort, "scores">;

function referenceModel(
  sheetAsRead: MarksSheet,
  notReached: FittedCohort["notReached"],
  bundle: Bundle,
  { questionMap, changed }: FitOptions,
): UnscoredCohort & { graph?: Uint8Array } {
  const model = bundle.manifest.marks;
  if (!model) throw new InputError({ code: "model-without-marks", values: {} });
  const { items, changedQuestions } = matchQuestions(sheetAsRead, model, questionMap, changed);
  const sheet = withModelMaxima(sheetAsRead, items, model, changedQuestions);
  return {
    sheet,
    notReached,
    matrix: sheetMatrix(sheet, notReached),
    model,
    items,
    graph: bundle.files.get(MARKS_GRAPH),
  };
}

async function ownModel(
  sheet: MarksSheet,
  notReached: FittedCohort["notReached"],
  { onProgress }: FitOptions,
): Promise<UnscoredCohort & { graph?: Uint8Array }> {
  const matrix = sheetMatrix(sheet, notReached);
  const { model, graphs } = await trainMarksModel(matrix, { blend: false, onProgress });
  const byId = new Map(model.items.map((item) => [item.id, item]));
  return {
    sheet,
    notReached,
    matrix,
    model,
    items: sheet.questions.map(({ id }) => byId.get(id)),
    graph: graphs[MARKS_GRAPH],
  };
}

/** A model that was trained with omissions as 0 needs them so, whatever the sheet makes of its blanks. */
function withOmissionsScored(
  matrix: MarksMatrix,
  rule: OmissionRule,
  items: FittedCohort["items"],
  notReached: FittedCohort["notReached"],
): MarksMatrix {
  const scored = { ...matrix, marks: matrix.marks.slice() };
  for (const row of matrix.students.keys()) {
    const own = rowOf(scored, row);
    const given = items.flatMap((item, column) => (item && own[column] >= 0 ? [[item.id, own[column]]] : []));
    const { marks } = scoreOmissions(rule, { marks: Object.fromEntries(given) });
    items.forEach((item, column) => {
      if (item && marks[item.id] === 0 && !notReached[row].includes(column)) own[column] = 0;
    });
  }
  return scored;
}

async function scoreStudents(
  { matrix: asMarked, model, items: matched, notReached }: UnscoredCohort,
  graph: Uint8Array | undefined,
  runtime: OnnxRuntime,
  onProgress?: OnProgress,
): Promise<FittedCohort["scores"]> {
  const matrix = model.omissions ? withOmissionsScored(asMarked, model.omissions, matched, notReached) : asMarked;
  // An item that is only being tried out has borrowed parameters, which say nothing of a student.
  const items = matched.map((item) => (item && isPretest(item) ? undefined : item));
  const hasMark = (row: number): boolean => rowOf(matrix, row).some((mark, column) => items[column] && mark >= 0);
  const rows = range(matrix.students.length).filter(hasMark);
  const scores: FittedCohort["scores"] = matrix.students.map(() => undefined);
  const columns = model.items.map((item) => items.indexOf(item));
  const indices = items.map((item) => (item ? model.items.indexOf(item) : -1));
  const evidenceOf = (row: number): ItemEvidence[] => {
    const marks = rowOf(matrix, row);
    return indices.flatMap((item, column) =>
      item >= 0 && marks[column] >= 0 ? markEvidence(model.items, item, marks[column], matrix.students[row]) : [],
    );
  };
  const scorer = await createMarksScorer(model, graph, runtime);
  try {
    for (let start = 0; start < rows.length; start += STUDENTS_PER_BATCH) {
      onProgress?.("Scoring students", start, rows.length);
      const batch = rows.slice(start, start + STUDENTS_PER_BATCH);
      const predicted = await scorer.predictEach(batch.map(evidenceOf));
      batch.forEach((row, index) => {
        const { id: archetype, fitsNone } = archetypeOf(model, predicted[index]) ?? {};
        const marks = rowOf(matrix, row);
        const posterior = posteriorFromMarks(
          scorer.curves,
          columns.map((column) => marks[column] ?? Number.NaN),
        );
        scores[row] = { ability: posterior.mean, se: standardError(model, posterior), archetype, fitsNone };
      });
    }
  } finally {
    await scorer.release();
  }
  return scores;
}
