import { sigmoid } from "../../core/maths.ts";
import { seededRandom } from "../../core/random.ts";

/** Eight right-or-wrong items whose logs show `theta` directly, as well as through the mark. */
export function tellingAttempts(students, seed = 1) {
  const random = seededRandom(seed);
  const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  return Array.from({ length: students }, (_, student) => {
    const theta = normal();
    const [events, marks] = [[], {}];
    for (let k = 0; k < 8; k++) {
      const item = `Q${k + 1}`;
      marks[item] = Number(random() < sigmoid(1.3 * (theta - (k - 3.5) / 4)));
      const actions = [
        "enter",
        random() < sigmoid(1.5 * theta) ? "plan" : "hint",
        random() < (marks[item] ? 0.7 : 0.3) ? "check" : "rush",
        "leave",
      ];
      events.push(...actions.map((action) => ({ item, action })));
    }
    return { student: `s${student}`, events, marks, theta, measure: 500 + 90 * theta + 44 * normal() };
  });
}
