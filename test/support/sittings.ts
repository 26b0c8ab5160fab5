/** Hand-made logs for tests of flags and pace. */
import { randomNormal } from "d3-random";
import { seededRandom } from "../../core/random.ts";

export const ITEMS = Array.from({ length: 12 }, (_, k) => `Q${k + 1}`);

/** Each visit is [item, seconds, ...actions]. With `open`, that item is entered last and not left. */
export function sitting(visits, { open, ...fields } = {}) {
  let time = 1000;
  const events = visits.flatMap(([item, seconds, ...actions]) => {
    const start = time;
    time += seconds;
    const steps = [...actions, "leave"];
    const at = (k) => start + (seconds * (k + 1)) / steps.length;
    return [{ item, action: "enter", time: start }, ...steps.map((action, k) => ({ item, action, time: at(k) }))];
  });
  if (open) events.push({ item: open, action: "enter", time });
  return { student: "s", events, ...fields };
}

export const answering = (items, seconds = 60) => items.map((item) => [item, seconds, "choose:A"]);
export const glancing = (items, ...actions) => items.map((item) => [item, 2, ...actions]);

/** Students who answer every item, in about a minute each. Their speeds have an SD of 0.25. */
export function steadyCohort(count, seed = 1) {
  const normal = randomNormal.source(seededRandom(seed))();
  return Array.from({ length: count }, (_, student) => {
    const speed = 0.25 * normal();
    const visits = ITEMS.map((item) => [item, 60 * Math.exp(0.3 * normal() - speed), "choose:A"]);
    return { ...sitting(visits), student: `s${student}`, speed };
  });
}
