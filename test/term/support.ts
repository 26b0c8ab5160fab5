/** Students with marks alone, from a generator that shares nothing with `simulate` and has a probit-like link that the model lacks. */
import { range } from "d3-array";
import { randomLcg, randomNormal } from "d3-random";

export function school(size) {
  const normal = randomNormal.source(randomLcg(7))();
  const items = range(size).map((k) => ({ item: `Q${k}`, difficulty: 3 * (k / size - 0.5) }));
  const markOn = ({ difficulty }, ability) => Number(ability + normal() > difficulty);
  let enrolled = 0;
  async function sit(host, students) {
    const ids = [];
    for (const _ of range(students)) {
      const ability = normal();
      const { id } = await host.startAttempt({ test: "t", student: `s${enrolled++}` });
      await host.updateAttempt(id, { marks: Object.fromEntries(items.map((one) => [one.item, markOn(one, ability)])) });
      await host.finishAttempt(id);
      ids.push(id);
    }
    // Attempts are told from models and findings by the millisecond.
    await new Promise((resolve) => setTimeout(resolve, 2));
    return ids;
  }
  return { items, normal, markOn, sit };
}

export const changedIn = ({ items }) => Object.keys(items).filter((id) => items[id].changed);
