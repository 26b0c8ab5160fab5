/**
 * Judges bundles as they are served on the task of `evaluateMarks`: each item's pass from the student's other marks. It
 * keeps only the marks that were given, so its cost does not grow with the bank.
 */
import { max, range } from "d3-array";
import type { LabelledAttempt } from "../../core/attempt.ts";
import type { Bundle, Manifest } from "../../core/bundle.ts";
import { InputError } from "../../core/errors.ts";
import type { Estimate } from "../../core/estimate.ts";
import { isPass } from "../../core/marks/matrix.ts";
import { maxMark } from "../../core/marks/model.ts";
import { ownValue } from "../../core/own-value.ts";
import { createScorer, type ScoreOptions } from "../../core/scorer.ts";
import { loadOnnxRuntime } from "../../runtime/onnx.ts";
import type { MarksEvaluation } from "../marks/evaluate.ts";
import { largestGroups } from "../marks/groups.ts";
import { groupPassFigures, passFigures } from "../marks/pass-figures.ts";
import { MISSING, type Responses } from "../marks/responses.ts";

/** One attempt's marks on the items that a model knows, each beside its chance of a pass. */
export interface PredictedMarks {
  group?: string;
  marks: { item: string; share: number; flat: number; served: number }[];
}

export const maximaOf = ({ marks }: Manifest): Map<string, number> =>
  new Map(marks?.items.map((item) => [item.id, maxMark(item)]));

export async function scoreWith(
  bundle: Bundle,
  attempts: readonly LabelledAttempt[],
  options?: ScoreOptions,
): Promise<Estimate[]> {
  const scorer = await createScorer(bundle, await loadOnnxRuntime());
  return scorer.score(attempts, options).finally(() => scorer.release());
}

/** It lists its marked items as those given, so that its estimate has no others. */
export const marksAlone = ({ student, marks, versions }: LabelledAttempt): LabelledAttempt => ({
  student,
  events: [],
  marks,
  versions,
  items: Object.keys(marks ?? {}),
});

export async function predictMarks(bundle: Bundle, attempts: readonly LabelledAttempt[]): Promise<PredictedMarks[]> {
  const maxima = maximaOf(bundle.manifest);
  const nobody = { student: "", events: [], items: [...maxima.keys()] };
  const [flat, ...estimates] = await scoreWith(bundle, [nobody, ...attempts.map(marksAlone)]);
  return attempts.map(({ group, marks = {} }, row) => ({
    group,
    marks: Object.entries(marks).flatMap(([item, mark]) => {
      const served = ownValue(estimates[row].items, item)?.pCorrect;
      if (served === undefined) return [];
      const share = Math.min(1, mark / (maxima.get(item) as number));
      return { item, share, served, flat: ownValue(flat.items, item)?.pCorrect ?? 0.5 };
    }),
  }));
}

const STEPS = 100;
const SMALLEST_GROUP = 10;

export function summariseMarks(given: readonly PredictedMarks[], folds: number): MarksEvaluation {
  const rows = given.filter(({ marks }) => marks.length > 0);
  if (rows.length === 0) throw new InputError("No student has a mark on any of the model's items.");
  // The figures read a table. Its columns here are places in a student's own form, each out of 1.
  const width = max(rows, ({ marks }) => marks.length) as number;
  const scoreValues = range(STEPS + 1).map((step) => step / STEPS);
  const scores = new Int8Array(rows.length * width).fill(MISSING);
  const items = range(width).map((place) => ({ id: String(place), scoreValues }));
  const responses: Responses = { students: rows.length, items, scores, passes: scores.slice() };
  const chances = { flat: new Float32Array(scores.length), served: new Float32Array(scores.length) };
  rows.forEach(({ marks }, row) => {
    marks.forEach(({ share, flat, served }, place) => {
      const cell = row * width + place;
      scores[cell] = Math.round(STEPS * share);
      responses.passes[cell] = Number(isPass(share, 1));
      chances.flat[cell] = flat;
      chances.served[cell] = served;
    });
  });
  const groups = largestGroups(rows.map(({ group }) => group))
    .map(({ group, rows: own }) => groupPassFigures(group, own, chances.served, responses))
    .filter(({ students }) => students >= SMALLEST_GROUP);
  const all = rows.flatMap(({ marks }) => marks);
  return {
    students: rows.length,
    items: new Set(all.map(({ item }) => item)).size,
    marks: all.length,
    folds,
    models: [
      { model: "Flat", ...passFigures(chances.flat, responses) },
      { model: "Served", ...passFigures(chances.served, responses) },
    ],
    ...(groups.length > 0 && { groups }),
  };
}
