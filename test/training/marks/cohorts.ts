import { randomNormal } from "d3-random";
import { seededRandom } from "../../../core/random.ts";

/**
 * A simulated cohort under the partial credit model, written apart from the code under test.
 * `shift(student, item)` is added to the student's ability on that item.
 */
export function simulatedMarks({
  students = 500,
  maxima = Array.from({ length: 20 }, (_, j) => [1, 1, 2, 1, 3][j % 5]),
  seed = 1,
  mean = 0,
  sd = 1,
  missing = 0,
  shift = (_student, _item) => 0,
} = {}) {
  const random = seededRandom(seed);
  const abilities = Array.from({ length: students }, randomNormal.source(random)(mean, sd));
  const slopes = maxima.map((max, j) => (0.8 + ((j * 7) % 10) / 8) / max ** 0.7);
  const difficulties = maxima.map((_, j) => (((j * 3) % 11) - 5) / 4);
  const marks = abilities.flatMap((ability, student) =>
    maxima.map((max, j) => {
      const distance = ability + shift(student, j) - difficulties[j];
      const weights = Array.from({ length: max + 1 }, (_, k) =>
        Math.exp(slopes[j] * k * distance + (k * (max - k)) / (2 * max)),
      );
      let draw = random() * weights.reduce((a, b) => a + b);
      const mark = weights.findIndex((weight) => {
        draw -= weight;
        return draw < 0;
      });
      return random() < missing ? Number.NaN : mark;
    }),
  );
  const items = maxima.map((max, j) => ({ id: `Q${j + 1}`, max }));
  const matrix = { students: abilities.map((_, i) => `S${i}`), items, marks: Float64Array.from(marks) };
  return { matrix, abilities, slopes, difficulties };
}

/** `null` is a blank. */
export function matrixOf(rows, maxima) {
  return {
    students: rows.map((_, i) => `S${i}`),
    items: maxima.map((max, j) => ({ id: `Q${j + 1}`, max })),
    marks: Float64Array.from(rows.flat(), (mark) => mark ?? Number.NaN),
  };
}
