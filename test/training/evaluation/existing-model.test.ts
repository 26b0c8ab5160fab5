import { mean } from "d3-array";
import { expect, test } from "vitest";
import { createScorer } from "../../../core/scorer.ts";
import { loadOnnxRuntime } from "../../../runtime/onnx.ts";
import { compareModels } from "../../../training/evaluation/compare.ts";
import { evaluate } from "../../../training/evaluation/evaluate.ts";
import { simulate } from "../../../training/simulate/simulate.ts";
import { train } from "../../../training/train.ts";
import { smallBundle } from "../../support/bundle.ts";

const sitting = (options) => simulate({ students: 150, items: 4, firstStudent: 1000, ...options }).attempts;
const marksOnly = (attempts) => attempts.map(({ student, marks }) => ({ student, marks, events: [] }));

test("an existing bundle is judged as it is, so an edited item shows", async () => {
  const { bundle: model } = await smallBundle();
  const attempts = sitting({ edits: [{ items: ["Q2"], reordered: true }] });
  const { folds, items } = await evaluate(attempts, { model });
  expect([folds, items.Q2.model.auc < 0.5, items.Q4.model.auc > 0.8]).toEqual([0, true, true]);
  expect((await evaluate(attempts, { model, bank: [{ item: "Q2", version: "2" }] })).items.Q2).toBeUndefined();
  await expect(
    evaluate(
      attempts.map(({ student, events }) => ({ student, events })),
      { model },
    ),
  ).rejects.toThrow(/no outcome/);
});

test("on marks alone, its log loss is that of the scorer's own estimates", async () => {
  const { bundle: model, items } = await smallBundle();
  const attempts = marksOnly(sitting());
  const estimates = await (await createScorer(model, await loadOnnxRuntime())).score(attempts);
  const losses = attempts.flatMap(({ marks }, row) =>
    items.flatMap(({ id, max }) => {
      const { pCorrect } = estimates[row].items[id];
      return id in marks ? -Math.log(marks[id] > max / 2 ? pCorrect : 1 - pCorrect) : [];
    }),
  );
  const { models, marks } = await evaluate(attempts, { model });
  expect(marks).toBe(losses.length);
  expect(models.at(-1).logLoss).toBeCloseTo(mean(losses), 5);
});

test("a candidate is worse if it predicts worse or has lost the logs, and not if it is the same", async () => {
  const { bundle, attempts } = await smallBundle();
  const heldOut = sitting();
  const ofMarks = await train(marksOnly(attempts), { threads: 1 });
  const wrong = await train(marksOnly(sitting({ edits: [{ items: ["Q1", "Q3"], harder: 3 }] })), { threads: 1 });
  const compare = (current, candidate) => compareModels(heldOut, { current, candidate });
  const same = await compare(bundle, bundle);
  expect([same.noWorse, same.figures.map(({ gain }) => gain)]).toEqual([true, [0, 0, 0]]);
  expect((await compare(bundle, ofMarks)).noWorse).toBe(false);
  expect((await compare(ofMarks, wrong)).noWorse).toBe(false);
  const better = await compare(wrong, ofMarks);
  expect([better.noWorse, better.figures[0].interval[0] > 0]).toEqual([true, true]);
  await expect(compareModels(heldOut.slice(0, 9), { current: bundle, candidate: bundle })).rejects.toThrow(
    /10 students/,
  );
});
