import { expect, test } from "vitest";
import { createScorer } from "../../../core/scorer.ts";
import { loadOnnxRuntime } from "../../../runtime/onnx.ts";
import { evaluate } from "../../../training/evaluation/evaluate.ts";
import { train } from "../../../training/train.ts";
import { answering, ITEMS, sitting, steadyCohort } from "../../support/sittings.ts";

const cohort = steadyCohort(120);

test("timed logs alone give a bundle that scores pace, at any minute, by the user's kinds of action", async () => {
  const graphing = ({ events, ...rest }, row) => ({
    ...rest,
    events: events.flatMap((event) =>
      row % 10 === 0 && event.action === "enter" ? [event, { ...event, action: "graph:zoom" }] : event,
    ),
  });
  const bundle = await train(cohort.map(graphing), { actionKinds: { tool: ["graph"] }, threads: 1 });
  expect(bundle.manifest.card.pacing.derivedFrom).toBe("later-part");
  const scorer = await createScorer(bundle, await loadOnnxRuntime());
  const slow = graphing(sitting(answering(ITEMS, 120), { timeLimit: 15, finished: true }), 0);
  const [whole] = await scorer.score([slow]);
  expect(whole.style.label).toBe("Takes more time than most; uses tools more than most");
  expect(whole.outOfTime).toBeUndefined();
  const [early] = await scorer.score([slow], { minutes: 9 });
  expect(early.outOfTime).toMatchObject({ itemsLeft: 8, secondsLeft: 360 });
  expect(early.flags.map(({ code }) => code)).toEqual(["short-of-time"]);
});

test("evaluate judges a derived label, and says so", async () => {
  const { pacing, pacingDerivedFrom } = await evaluate(cohort, { folds: 3, threads: 1 });
  expect(pacingDerivedFrom).toBe("later-part");
  expect(pacing.model.logLoss).toBeLessThan(pacing.flat.logLoss);
});

test("logs with neither times nor outcomes are refused", async () => {
  const untimed = cohort.map(({ student, events }) => ({
    student,
    events: events.map(({ item, action }) => ({ item, action })),
  }));
  await expect(train(untimed, { threads: 1 })).rejects.toThrow(/timed log/);
});
