/** What the study predicts: ability, and each item's score. These are settled once, so that every fold has the same. */

import { hasMarks, type LabelledAttempt } from "../../core/attempt.ts";
import { type MatrixItem, marksMatrix } from "../../core/marks/matrix.ts";
import { ownValue } from "../../core/own-value.ts";
import { loadOnnxRuntime } from "../../runtime/onnx.ts";
import { withMarksScorer } from "../fit-models.ts";
import { fitLayout } from "../logs/fit-layout.ts";
import { abilityTargets, classCount, itemHeads, scoreIndex } from "../logs/targets.ts";
import { trainMarksModel } from "../marks/train.ts";

export interface StudyTarget {
  /** Absent for ability and pacing. */
  item?: string;
  pacing?: true;
  /** The number of classes, or 1 for ability. */
  outputs: number;
  /** For each attempt, a class or a z-score; NaN where there is none. */
  values: readonly number[];
}

export interface StudyTargets {
  ability?: StudyTarget & { scale: "outcome" | "theta" };
  items: (StudyTarget & { item: string })[];
}

export async function studyTargetsOf(
  attempts: readonly LabelledAttempt[],
  known?: readonly MatrixItem[],
): Promise<StudyTargets> {
  const matrix = marksMatrix(attempts, known);
  const marks = attempts.some(hasMarks) ? await trainMarksModel(matrix, { irtOnly: true }) : undefined;
  const runtime = await loadOnnxRuntime();
  const ability = await withMarksScorer(marks, runtime, (scorer) => abilityTargets(attempts, attempts, scorer));
  const marked = marks?.model.items ?? [];
  const items = itemHeads(fitLayout(attempts), marked, attempts).map((head) => {
    const item = marked[head.marked];
    const values = attempts.map((attempt) => {
      const mark = ownValue(attempt.marks, item.id);
      return mark === undefined ? Number.NaN : head.classes[scoreIndex(item, mark)];
    });
    return { item: item.id, outputs: classCount(head), values };
  });
  return { ability: ability && { outputs: 1, values: ability.values, scale: ability.scale }, items };
}
