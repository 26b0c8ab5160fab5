import { max, mean, range, rollup } from "d3-array";
import { randomNormal } from "d3-random";
import { expect, test } from "vitest";
import { createNextChooser } from "../../core/adaptive/next.ts";
import { checkedAttempt } from "../../core/check-attempt.ts";
import { itemStanding } from "../../core/item-standing.ts";
import { seededRandom } from "../../core/random.ts";

const GRID = range(-4, 4.1, 0.25);
const chance = ({ slope, intercepts }, theta) => 1 / (1 + Math.exp(-slope * theta - intercepts[1]));

/** Two-parameter items, with an EAP of the test's own. */
function bankOf(size) {
  const random = seededRandom(3);
  const normal = randomNormal.source(random)();
  const items = range(size).map((k) => {
    const slope = 1.2 * Math.exp(0.25 * normal());
    return { id: `i${k}`, scoreValues: [0, 1], slope, intercepts: [0, -slope * normal()], students: 500 };
  });
  const indexes = new Map(items.map(({ id }, k) => [id, k]));
  const bank = items.map(({ id }, k) => ({ item: id, topic: k % 4 ? "Algebra" : "Shape" }));
  const choose = createNextChooser({ items, ability: { mean: 0, sd: 1 } }, indexes);
  const standing = itemStanding({ bank }, {});
  function sit(student, adaptive, { shift = 0, exposure = undefined, length = size } = {}) {
    const truth = shift + normal();
    const attempt = { student: `s${student}`, events: [], adaptive };
    const worked = new Set();
    let weights = GRID.map((theta) => Math.exp(-(theta ** 2) / 2));
    for (;;) {
      const moment = (power) => mean(GRID, (theta, node) => weights[node] * theta ** power) / mean(weights);
      const theta = { estimate: moment(1), se: Math.sqrt(moment(2) - moment(1) ** 2) };
      const next = choose(theta, { attempt, worked, standing, exposure });
      if (next.stop || worked.size === length) return { ...theta, served: [...worked] };
      worked.add(next.item);
      const item = items[indexes.get(next.item)];
      const isRight = random() < chance(item, truth);
      weights = weights.map((weight, node) => weight * Math.abs(chance(item, GRID[node]) - Number(!isRight)));
    }
  }
  return { sit, item: (id) => items[indexes.get(id)], topicOf: (id) => bank[indexes.get(id)].topic };
}

const sharesOf = (sittings) =>
  rollup(
    sittings.flatMap(({ served }) => served),
    ({ length }) => length / sittings.length,
    (id) => id,
  );
const large = bankOf(200);
const FIFTEEN = { minItems: 15, maxItems: 15 };

test("no item of 200 reaches over 30% of students, at under 15% more error than maximum information", () => {
  const controlled = range(600).map((student) => large.sit(student, FIFTEEN));
  const free = range(200).map((student) => large.sit(student, { ...FIFTEEN, maxExposure: 1 }));
  expect(max(sharesOf(free).values())).toBe(1);
  expect(max(sharesOf(controlled).values())).toBeLessThanOrEqual(0.3);
  const error = (sittings) => Math.sqrt(mean(sittings, ({ se }) => se ** 2));
  expect(error(controlled) / error(free)).toBeLessThan(1.15);
});

test("with the shares so far, the limit holds for a much stronger cohort too", () => {
  const sittings = [];
  let exposure = {};
  for (const student of range(200)) {
    if (student % 10 === 0) exposure = Object.fromEntries(sharesOf(sittings));
    sittings.push(large.sit(student, FIFTEEN, { shift: 1.5, exposure }));
  }
  expect(max(sharesOf(sittings).values())).toBeLessThanOrEqual(0.3);
});

test("with no rules, eight of twenty items are spread over the bank", () => {
  const small = bankOf(20);
  const shares = sharesOf(range(300).map((student) => small.sit(student, undefined, { length: 8 })));
  expect(max(shares.values())).toBeLessThan(0.8);
  expect(shares.size).toBe(20);
});

test("topics keep their shares, and excluded items are not served", () => {
  const rules = { minItems: 12, maxItems: 12, topics: { Algebra: 1, Shape: 2 }, maxExposure: 1 };
  const first = large.sit(1, rules).served;
  const second = large.sit(1, { ...rules, exclude: first }).served;
  for (const served of [first, second]) expect(served.filter((id) => large.topicOf(id) === "Shape")).toHaveLength(8);
  expect(new Set([...first, ...second]).size).toBe(24);
  expect(() => large.sit(1, { topics: { algebra: 1 } })).toThrow('topic "algebra"');
});

test("a starting prior sets where the test begins", () => {
  for (const start of [-1.5, 1.5]) {
    const [id] = large.sit(1, { maxItems: 1, maxExposure: 1, prior: { mean: start, sd: 0.5 } }).served;
    expect(Math.abs(-large.item(id).intercepts[1] / large.item(id).slope - start)).toBeLessThan(0.7);
  }
});

test("a test stops at its target, and not before its least length", () => {
  const { se, served } = large.sit(1, { targetSe: 0.5, maxExposure: 1 });
  expect(se).toBeLessThanOrEqual(0.5);
  expect(served.length).toBeLessThan(10);
  expect(large.sit(1, { targetSe: 0.5, minItems: 10, maxExposure: 1 }).served).toHaveLength(10);
});

test.each([{ maxExposure: 30 }, { minItems: 5, maxItems: 4 }, { topics: {} }, { prior: { mean: 0, sd: 0 } }])(
  "the rules %j are refused",
  (adaptive) => expect(() => checkedAttempt({ student: "s", events: [], adaptive })).toThrow("adaptive test's"),
);
