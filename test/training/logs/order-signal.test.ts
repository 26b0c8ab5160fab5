import { range, shuffler } from "d3-array";
import { expect, test } from "vitest";
import { seededRandom } from "../../../core/random.ts";
import { orderExplains } from "../../../training/logs/order-signal.ts";

const STEPS = 6;
const HEADS = 20;

/** Each row is six actions in a random order. `residualOf` is given its head, its actions and a uniform draw. */
function explains(residualOf) {
  const random = seededRandom(1);
  const logs = range(300 * HEADS).map(() => shuffler(random)(range(STEPS)));
  const rows = {
    starts: Int32Array.from(range(logs.length + 1), (row) => row * STEPS),
    tokens: Int32Array.from(logs.flat()),
    heads: Int32Array.from(logs, (_, row) => row % HEADS),
  };
  return orderExplains(
    rows,
    logs.map((log, row) => ({ row, value: residualOf(rows.heads[row], log, random()) })),
  );
}

test("a rule of three actions on one item is found, though no one pair of them says much", () => {
  const isEven = (log) =>
    [0, 1, 2].filter((action) => log.indexOf(action) < log.indexOf((action + 1) % 3)).length === 2;
  expect(explains((head, log, draw) => Number(draw < (head > 0 ? 0.5 : isEven(log) ? 0.75 : 0.25)) - 0.5)).toBe(true);
});

test.each([0.5, 0.02])("chance is not taken for a rule, at a pass rate of %d", (rate) => {
  expect(explains((_, __, draw) => Number(draw < rate) - rate)).toBe(false);
});
