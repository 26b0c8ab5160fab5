import { range } from "d3-array";
import { randomNormal } from "d3-random";
import { marksMatrix } from "../../../core/marks/matrix.ts";
import { sigmoid } from "../../../core/maths.ts";
import { seededRandom } from "../../../core/random.ts";
import { itemTable } from "../../../training/card/item-table.ts";
import { observeCohort } from "../../../training/inspect/observe.ts";

import { trainMarksModel } from "../../../training/marks/train.ts";

/**
 * A multiple-choice test whose key is A. `faults` gives, by item, what a student does in place of the usual: any of
 * `chance` (of choosing A), `wrong` (the option otherwise), `key`, `seconds`, `action` (the whole answer), `skips` and `absent`.
 */
export function quiz({ students = 600, items = 14, seed = 1, faults = {} } = {}) {
  const random = seededRandom(seed);
  const normal = randomNormal.source(random)();
  return range(students).map((index) => {
    const student = { index, ability: normal(), group: index % 2 ? "north" : "south", random };
    const attempt = { student: `pupil-${index}`, group: student.group, events: [], marks: {} };
    let time = 0;
    for (const place of range(items)) {
      const item = `Q${place + 1}`;
      const fault = faults[item]?.(student) ?? {};
      if (fault.absent) continue;
      const chance = fault.chance ?? sigmoid(1.4 * student.ability + Math.sin(place));
      const option = random() < chance ? "A" : (fault.wrong ?? "BCD"[Math.floor(3 * random())]);
      attempt.events.push({ item, action: "enter", time });
      time += fault.seconds ?? 30 * Math.exp(0.3 * normal());
      if (!fault.skips) attempt.events.push({ item, action: fault.action ?? `choose:${option}`, time });
      attempt.events.push({ item, action: "leave", time });
      attempt.marks[item] = Number(!fault.skips && option === (fault.key ?? "A"));
    }
    return attempt;
  });
}

/** A manifest with IRT and the report's figures, in a fraction of the time that training takes. */
export async function quickManifest(attempts) {
  const matrix = marksMatrix(attempts);
  const { model, card } = await trainMarksModel(matrix, { irtOnly: true });
  const observed = observeCohort(attempts, { items: matrix.items, marks: model });
  const items = itemTable(model, attempts, matrix.items);
  const students = attempts.length;
  return JSON.parse(
    JSON.stringify({ marks: model, card: { students, attempts: students, marks: card, items, observed } }),
  );
}
