import { mean } from "d3-array";
import { beforeAll, describe, expect, test } from "vitest";
import { createScorer } from "../../core/scorer.ts";
import { loadOnnxRuntime } from "../../runtime/onnx.ts";
import { evaluate } from "../../training/evaluation/evaluate.ts";
import { train } from "../../training/train.ts";
import { tellingAttempts } from "../support/telling-logs.ts";

const alone = { threads: 1 };
const newcomers = tellingAttempts(600, 2);
const measured = (attempts) => attempts.map((attempt) => ({ ...attempt, ability: attempt.measure }));
const withoutLogs = (attempts) => attempts.map((attempt) => ({ ...attempt, events: [] }));

async function accuracy(bundle, change, truth) {
  const estimates = await (await createScorer(bundle, await loadOnnxRuntime())).score(
    newcomers.map((attempt) => ({ ...attempt, ...change(attempt) })),
  );
  const over = (term) => mean(estimates, ({ ability }, row) => term(ability, newcomers[row][truth]));
  return {
    rmse: Math.sqrt(over(({ estimate }, value) => (estimate - value) ** 2)),
    coverage: over(({ interval }, value) => Number(interval[0] < value && value < interval[1])),
    se: over(({ se }) => se),
    scale: estimates[0].ability.scale,
  };
}

describe("theta, where logs show it directly", () => {
  let bundle;
  beforeAll(async () => {
    bundle = await train(tellingAttempts(600), alone);
  });

  test("logs add to a full set of marks, and intervals are neither too wide nor too narrow", async () => {
    const marks = await accuracy(bundle, () => ({ events: [] }), "theta");
    const logs = await accuracy(bundle, () => ({ marks: undefined }), "theta");
    const both = await accuracy(bundle, () => ({}), "theta");
    expect(both.rmse).toBeLessThan(0.88 * marks.rmse);
    expect(both.se).toBeLessThan(marks.se);
    for (const { coverage } of [marks, logs, both]) expect(Math.abs(coverage - 0.9)).toBeLessThan(0.045);
  });

  test("opening an item narrows nothing", async () => {
    const withEvents = (count) =>
      accuracy(bundle, ({ events }) => ({ events: events.slice(0, count), marks: {} }), "theta");
    expect((await withEvents(1)).se).toBeCloseTo((await withEvents(0)).se, 1);
  });
});

describe("an outside measure", () => {
  test("is the scale of a model of marks with no logs", async () => {
    const bundle = await train(withoutLogs(measured(tellingAttempts(400))), alone);
    const all = await accuracy(bundle, () => ({ events: [] }), "measure");
    const two = await accuracy(bundle, ({ marks: { Q4, Q5 } }) => ({ events: [], marks: { Q4, Q5 } }), "measure");
    expect(all).toMatchObject({ scale: "outcome" });
    expect(all.rmse).toBeLessThan(75);
    expect(two.se).toBeGreaterThan(all.se);
    for (const { coverage } of [all, two]) expect(Math.abs(coverage - 0.9)).toBeLessThan(0.05);
  });

  test("is evaluated beside the models of marks", async () => {
    const { models, ability } = await evaluate(withoutLogs(measured(tellingAttempts(60))), { ...alone, folds: 2 });
    expect(models.length).toBeGreaterThan(1);
    expect(ability.marksAlone.rmse).toBeLessThan(ability.flat.rmse);
  });

  test("that too few students have is not dropped in silence", async () => {
    const attempts = tellingAttempts(20);
    const { card, logs } = (await train([...measured(attempts.slice(0, 5)), ...attempts.slice(5)], alone)).manifest;
    expect(logs.ability.scale).toBe("theta");
    expect(card.unused).toEqual([expect.stringContaining("ability column was not used")]);
  });
});

test("evaluation shows the flat baseline at chance, and says when a fold leaves too few students", async () => {
  const { allItems } = await evaluate(tellingAttempts(30), { ...alone, folds: 2 });
  expect(allItems.flat).toMatchObject({ auc: 0.5, kappa: expect.closeTo(0) });
  await expect(evaluate(tellingAttempts(12), alone)).rejects.toThrow("With a fold left out, 9 students remain");
});
