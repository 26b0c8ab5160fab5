import { markEvidence } from "../../../core/marks/evidence.ts";
import { posteriorFromMarks } from "../../../core/marks/posterior.ts";
import { createMarksScorer } from "../../../core/marks/scorer.ts";
import { loadOnnxRuntime } from "../../../runtime/onnx.ts";
import { trainMarksModel } from "../../../training/marks/train.ts";

export const runtime = await loadOnnxRuntime();

export async function trained(matrix, options = {}) {
  const result = await trainMarksModel(matrix, { runtime, ...options });
  const scorer = await createMarksScorer(result.model, result.graphs["marks.onnx"], runtime);
  const score = async (marks = matrix) => {
    const abilities = marks.students.map((_, row) =>
      posteriorFromMarks(scorer.curves, marks.marks.subarray(row * marks.items.length)),
    );
    const predictions = await scorer.predictEach(evidenceOf(result.model, marks));
    return { predictions, ability: abilities.map(({ mean }) => mean) };
  };
  return { ...result, scorer, score, asAnchor: { manifest: { marks: result.model } } };
}

/** The matrix has the model's items, in order. */
export const evidenceOf = ({ items }, { students, marks }) =>
  students.map((student, row) =>
    items.flatMap((_, item) => {
      const mark = marks[row * items.length + item];
      return Number.isNaN(mark) ? [] : markEvidence(items, item, mark, student);
    }),
  );

/** Every number in some predictions. */
export const numbersOf = ({ items }, predictions) =>
  predictions.flatMap(({ scoreProbabilities, archetypeProbabilities }) => [
    ...items.flatMap((_, item) => [...scoreProbabilities(item)]),
    ...archetypeProbabilities,
  ]);
