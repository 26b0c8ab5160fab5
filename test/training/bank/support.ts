import { mean } from "d3-array";
import { itemAt } from "../../../core/marks/irt.ts";
import { createScorer } from "../../../core/scorer.ts";
import { trainMarksModel } from "../../../training/marks/train.ts";
import { runtime } from "../marks/support.ts";

/** A simulated sitting's rows as attempts. Each cohort names its students S0, S1 and so on, as exports often do. */
export const attemptsOf = ({ matrix: { students, items, marks } }, more = {}) =>
  students.map((student, row) => ({
    student,
    events: [],
    marks: Object.fromEntries(
      items.map(({ id }, j) => [id, marks[row * items.length + j]]).filter(([, mark]) => !Number.isNaN(mark)),
    ),
    ...more,
  }));

export const joined = (...sittings) => ({
  items: sittings[0].matrix.items,
  students: sittings.flatMap(({ matrix }) => matrix.students),
  marks: Float64Array.from(sittings.flatMap(({ matrix }) => [...matrix.marks])),
});

export const calibrated = async (matrix, anchor) =>
  (await trainMarksModel(matrix, { irtOnly: true, anchor: anchor && { manifest: { marks: anchor } } })).model;

/** The root mean square gap between two models' expected marks. */
export const curveGap = (a, b) =>
  Math.sqrt(
    mean(
      a.items.flatMap((item, j) =>
        [-1.3, 0, 1.3].map((theta) => (itemAt(item, theta).mean - itemAt(b.items[j], theta).mean) ** 2),
      ),
    ),
  );

export const itemOf = (bundle, id) => bundle.manifest.marks.items.find((item) => item.id === id);

export async function estimates(bundle, attempts) {
  const scorer = await createScorer(bundle, runtime);
  return scorer.score(attempts).finally(() => scorer.release());
}
