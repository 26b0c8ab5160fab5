import { beforeAll, expect, test } from "vitest";
import { explanationText } from "../../../cli/explanation.ts";
import { createScorer, openModels } from "../../../core/scorer.ts";
import { loadOnnxRuntime } from "../../../runtime/onnx.ts";
import { explain } from "../../../training/explain/explain.ts";
import { attemptGame } from "../../../training/explain/game.ts";
import { train } from "../../../training/train.ts";
import { smallBundle } from "../../support/bundle.ts";
import { plantedAttempts } from "../../support/planted.ts";

// Without times there are few enough players to list every coalition.
const attempts = plantedAttempts(500, (actions, random) =>
  Number(random() < (actions.includes("dial_d") ? 0.85 : 0.2)),
).map((attempt) => ({ ...attempt, events: attempt.events.map(({ item, action }) => ({ item, action })) }));
let bundle;
beforeAll(async () => {
  bundle = await train(attempts, { threads: 1 });
});

test("a planted action comes first overall", async () => {
  const { overall, shares } = await explain(bundle, attempts, { sample: 50 });
  expect(overall[0]).toMatchObject({ kind: "action", name: "dial_d", item: "Q1" });
  expect(overall[0].mean).toBeGreaterThan(0.3);
  expect(shares.action + shares.expert).toBeCloseTo(1);
});

test("attributions are within 0.005 of the exact Shapley values", async () => {
  const attempt = attempts.find(
    ({ events }) => events.length === 6 && events.some(({ action }) => action === "dial_d"),
  );
  const { players, game } = attemptGame(await openModels(bundle, await loadOnnxRuntime()), attempt, { item: "Q1" });
  const n = players.length;
  const coalitions = Array.from({ length: 2 ** n }, (_, bits) => Uint8Array.from(players, (_, k) => (bits >> k) & 1));
  const values = await game(coalitions);
  const factorial = (k) => (k < 2 ? 1 : k * factorial(k - 1));
  const [{ attributions }] = (await explain(bundle, [attempt])).students;
  players.forEach(({ kind, name }, k) => {
    const exact = coalitions.reduce((total, present, bits) => {
      const size = present.reduce((a, b) => a + b);
      return present[k]
        ? total
        : total + ((values[bits | (1 << k)] - values[bits]) * factorial(size) * factorial(n - size - 1)) / factorial(n);
    }, 0);
    expect(Math.abs(attributions.find((own) => own.kind === kind && own.name === name).value - exact)).toBeLessThan(
      0.005,
    );
  });
});

test("attributions add up to the served estimate minus the baseline, for every target", async () => {
  const { bundle, attempts } = await smallBundle();
  const [served] = await (await createScorer(bundle, await loadOnnxRuntime())).score([attempts[3]]);
  for (const [target, value] of [
    ["ability", served.ability.estimate],
    ["pacing", served.pacing.pEfficient],
    [{ item: "Q2" }, served.items.Q2.pCorrect],
  ]) {
    const [{ baseline, attributions }] = (await explain(bundle, [attempts[3]], { target, pairs: 1 })).students;
    expect(attributions.reduce((total, own) => total + own.value, baseline)).toBeCloseTo(value, 5);
  }
  await expect(explain(bundle, attempts, { target: { item: "Q9" } })).rejects.toThrow(
    "They predict: ability, pacing, Q1",
  );
});

test("one action on two items is explained for each, and the text names the item", async () => {
  const { bundle, attempts } = await smallBundle();
  const explanation = await explain(bundle, [attempts[3]], { target: "ability", pairs: 1 });
  const itemsOf = (name) => explanation.overall.filter((own) => own.name === name).map(({ item }) => item);
  expect(itemsOf("enter").sort()).toEqual(["Q1", "Q2", "Q3", "Q4"]);
  expect(itemsOf("marks")).toEqual([undefined]);
  const { item, name } = explanation.overall.find(({ kind }) => kind === "action");
  expect(explanationText(explanation)).toContain(`  ${item}: ${name}`);
});
