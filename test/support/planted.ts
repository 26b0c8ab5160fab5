import { seededRandom } from "../../core/random.ts";

/** One-item logs of random clicks, whose mark `markOf(actions, random)` decides. */
export function plantedAttempts(students, markOf, seed = 1) {
  const random = seededRandom(seed);
  return Array.from({ length: students }, (_, student) => {
    const clicks = Array.from(
      { length: 2 + Math.floor(3 * random()) },
      () => `dial_${"abcde"[Math.floor(5 * random())]}`,
    );
    const actions = ["enter", ...clicks, "leave"];
    let time = 0;
    const events = actions.map((action) => {
      time += 1 + 5 * random();
      return { item: "Q1", action, time };
    });
    return { student: `s${student}`, events, marks: { Q1: markOf(actions, random) } };
  });
}
