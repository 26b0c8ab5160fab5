/** A simulated class whose marks rise and fall together, to be laid out in many ways. */
import { range, sum } from "d3-array";
import { randomBinomial, randomNormal } from "d3-random";
import { seededRandom } from "../../../core/random.ts";

const TREES = "Ash Birch Cedar Elm Fir Hazel Larch Oak Pine Yew".split(" ");

export function simulatedClass(seed, students = 20, questions = 8) {
  const random = seededRandom(seed);
  const normal = randomNormal.source(random)();
  const maxima = range(questions).map(() => 1 + Math.floor(random() * 6));
  const difficulties = maxima.map(() => 0.8 * normal());
  const marks = range(students).map(() => {
    const ability = 1.3 * normal();
    return maxima.map((max, q) => randomBinomial.source(random)(max, 1 / (1 + Math.exp(difficulties[q] - ability)))());
  });
  const names = marks.map((_, s) => `${TREES[(7 * s) % 10]} ${["Wood", "Grove", "Dale", "Hill"][Math.floor(s / 10)]}`);
  return { maxima, marks, names, totals: marks.map((own) => sum(own)) };
}

export const lines = (...rows) => rows.flat().join("\n");
export const listed = ({ students }) => students.map(({ total }) => total);
