import type { LabelledAttempt } from "../../core/attempt.ts";
import type { MatrixItem } from "../../core/marks/matrix.ts";
import type { MarksModel } from "../../core/marks/model.ts";
import type { ModelCard } from "../../core/model-card.ts";
import { analyseItems } from "../marks/item-analysis.ts";
import { sparseMarks } from "../marks/sparse-marks.ts";

/** Each item's parameters, fit and blanks, and its bias for or against each of the largest groups. */
export function itemTable(
  model: MarksModel,
  attempts: readonly LabelledAttempt[],
  items: readonly MatrixItem[],
): ModelCard["items"] {
  const groups = attempts.map(({ group }) => group);
  // JSON drops a key whose value is undefined, and every row needs every column.
  return analyseItems(model, sparseMarks(attempts, items), { groups, attempts }).map((row) =>
    Object.fromEntries(Object.entries(row).map(([column, value]) => [column, value ?? null])),
  );
}
