import { mean, range } from "d3-array";
import { beforeAll, describe, expect, test } from "vitest";
import { createScorer } from "../../../core/index.ts";
import { bundleOf, fitModels } from "../../../training/fit-models.ts";
import { simulate } from "../../../training/index.ts";
import { withFitContext } from "../../../training/train.ts";
import { accuracy, fromMarks } from "../ability/support.ts";

const BANK = { items: 64, familySize: 4, form: 10, archetypes: 0, seed: 2 };
const { bank, items } = simulate({ ...BANK, students: 0 });
/** Nobody has the last variant, and at the second sitting nobody has the first four families either. */
const NEW_VARIANT = "Q64";
const RESTED = range(1, 17).map((number) => `Q${number}`);
const GROWN = { abilityShift: 0.7, timeFactor: 1.3 };

const TRAINED_ON = 240;
/** Theta's 0 is the first cohort's mean. */
const ORIGIN = mean(simulate({ ...BANK, students: TRAINED_ON }).truth, ({ ability }) => ability);

function cohort(options, without = [NEW_VARIANT]) {
  const { attempts, truth } = simulate({ ...BANK, edits: [{ items: without, retired: true }], ...options });
  return attempts.map(({ efficient: _, inefficiency: __, ...attempt }, row) => ({
    ...attempt,
    truth: truth[row].ability - ORIGIN,
  }));
}

/** With no model card, which would cost as much again. */
const modelOf = (attempts, options) =>
  withFitContext(attempts, { bank, threads: 1, ...options }, async (context) =>
    createScorer(await bundleOf(await fitModels(attempts, context)), context.runtime),
  );
const first = await modelOf(cohort({ students: TRAINED_ON }));
const unmarked = (attempts) => attempts.map((attempt) => ({ ...attempt, marks: undefined }));

/** Of passing, from logs alone, on items of one kind. */
async function brierScore(scorer, attempts, kind) {
  const estimates = await scorer.score(unmarked(attempts));
  const own = items.filter((item) => item.kind === kind);
  const errors = attempts.flatMap(({ marks }, row) =>
    own
      .filter(({ id }) => id in marks)
      .map(({ id, max }) => estimates[row].items[id].pCorrect - Number(marks[id] > max / 2)),
  );
  return mean(errors, (error) => error ** 2);
}

describe("a bank whose items each meet about forty students", () => {
  const students = cohort({ students: 200, firstStudent: 1000 });

  test("learns each item's key with shared weights alone", async () => {
    const scorer = first;
    expect(scorer.bundle.manifest.logs.items.members).toEqual(["linear"]);
    expect(await brierScore(scorer, students, "choice")).toBeLessThan(0.02);
    expect(await brierScore(scorer, students, "typed")).toBeLessThan(0.17);
  });

  test("measures ability from logs, with intervals that cover", async () => {
    const scorer = first;
    const [marked, live] = await Promise.all(
      [students, unmarked(students)].map(async (own) => (await scorer.score(own)).map(({ ability }) => ability)),
    );
    expect(accuracy(marked, students, "truth").rmse).toBeLessThan(
      1.02 * accuracy(fromMarks(marked), students, "truth").rmse,
    );
    expect(accuracy(live, students, "truth").rmse).toBeLessThan(0.85);
    for (const own of [marked, live]) expect(accuracy(own, students, "truth").coverage).toBeGreaterThan(0.83);
  });

  test("knows a rapid guess on a variant that nobody has had, and does not guess its key", async () => {
    const scorer = first;
    const events = ["enter", "focus", "type", "leave"].map((action, k) => ({ item: NEW_VARIANT, action, time: k / 3 }));
    const [estimate] = await scorer.score([{ student: "a", events }]);
    expect(estimate.items[NEW_VARIANT]).toMatchObject({ rapidGuess: true, thin: expect.any(String) });
    const { logs, marks, process } = scorer.bundle.manifest;
    expect(logs.items.heads.map(({ marked }) => marks.items[marked].id)).not.toContain(NEW_VARIANT);
    expect(process.time.items[marks.items.findIndex(({ id }) => id === NEW_VARIANT)]).not.toBeNull();
  });
});

describe("retraining on a cohort that is abler and slower", () => {
  let second;
  let growth;
  beforeAll(async () => {
    const attempts = cohort({ ...GROWN, students: 120, sitting: 2, minutes: Number.POSITIVE_INFINITY, form: 14 }, [
      ...RESTED,
      NEW_VARIANT,
    ]);
    growth = mean(attempts, ({ truth }) => truth);
    const edited = bank.map((row) => (row.item === "Q5" ? { ...row, version: "2" } : row));
    second = await modelOf(attempts, { anchor: first.bundle, bank: edited });
  });
  const students = cohort({
    ...GROWN,
    students: 150,
    firstStudent: 1000,
    form: RESTED.filter((id) => id !== "Q5"),
    minutes: Number.POSITIVE_INFINITY,
  });

  test("keeps what the logs of unseen items say of their marks, unless they have changed", async () => {
    const scorer = second;
    expect(await brierScore(scorer, students, "choice")).toBeLessThan(0.02);
    expect(await brierScore(scorer, students, "drag")).toBeLessThan(0.02);
    const { logs, marks } = scorer.bundle.manifest;
    const learnt = logs.items.heads.map(({ marked }) => marks.items[marked].id);
    expect(RESTED.filter((id) => !learnt.includes(id))).toEqual(["Q5"]);
  });

  test("expects their times to have grown as the other items' did", () => {
    const usualLogTime = (model, id) => {
      const { logs, marks, process } = model.bundle.manifest;
      const { intercept } = process.time.items[marks.items.findIndex((item) => item.id === id)];
      return logs.layout.items.find((item) => item.id === id).timing.intensity + process.time.sd * intercept;
    };
    expect(Math.abs(usualLogTime(second, "Q2") - usualLogTime(first, "Q2") - Math.log(1.3))).toBeLessThan(0.1);
  });

  test("does not pull the cohort back to the old mean", async () => {
    const scorer = second;
    const [{ ability: prior }] = await scorer.score([{ student: "new", events: [] }]);
    const { linkError } = scorer.bundle.manifest.marks;
    expect(linkError).toBeLessThan(0.12);
    expect(Math.abs(prior.estimate - growth)).toBeLessThan(2 * linkError);
    // Estimates are also drawn toward the cohort trained on, whose classes are not these.
    const pull = Math.abs(mean(students, ({ truth }) => truth) - growth);
    for (const own of [students, unmarked(students)]) {
      const abilities = (await scorer.score(own)).map(({ ability }) => ability);
      expect(Math.abs(accuracy(abilities, students, "truth").bias)).toBeLessThan(2 * linkError + pull);
    }
  });
});
