/** What training and evaluation do with awkward cohorts, and what they say of them. */
import { join } from "node:path";
import { max, mean } from "d3-array";
import { describe, expect, test } from "vitest";
import { cardSummary } from "../../../cli/model-card.ts";
import { seededRandom } from "../../../core/random.ts";
import { openBundle } from "../../../runtime/index.ts";
import { evaluate } from "../../../training/index.ts";
import { attemptOf, BEHAVIOURS, behaving, describeItems, drawCohort, makeBank, randomForm } from "./cohorts.ts";
import { accuracy, fromMarks, ONE_THREAD, sharedModel, shifts } from "./support.ts";

const bank = makeBank(8);
const items = describeItems(bank);
const byName = (breakdowns) => Object.fromEntries(breakdowns.map(({ name, figures }) => [name, figures]));

describe("where a fifth of the students leave blank what they would fail, and omissions score 0", () => {
  const skips = (row) => row % 5 === 0;
  const attempts = () =>
    drawCohort({ bank, students: 400, seed: 1 }).map((student, row) => ({
      ...attemptOf(skips(row) ? behaving(BEHAVIOURS.leavesFailedBlank)(student) : student),
      group: skips(row) ? "skippers" : "others",
      criterion: student.ability,
      covariates: { sex_code: 1 + (row % 2), sampling_weight: 20 + (row % 7) },
    }));
  const model = sharedModel(attempts, { items, omittedAsZero: true, withCard: true });
  const students = drawCohort({ bank, students: 300, seed: 2 });

  test("the bundle carries the rule: a blank that was visited scores as a 0 does", async () => {
    const { abilities } = await model();
    const givesUp = (recorded) => behaving(({ mark }) => mark === 0 && { actions: [], mark: recorded });
    // With no mark at all, an attempt has not been marked yet.
    const marked = students.filter(({ responses }) => responses.some(({ mark }) => mark > 0));
    const zeros = await abilities(marked.map(givesUp(0)));
    const blanks = await abilities(marked.map(givesUp(undefined)));
    expect(max(shifts(zeros, blanks), Math.abs)).toBeLessThan(1e-6);
  });

  test("an item that was not reached is still not a 0", async () => {
    const { abilities } = await model();
    const begun = students.map((student) => ({ ...student, responses: student.responses.slice(0, 3) }));
    expect(Math.abs(accuracy(await abilities(begun), begun).bias)).toBeLessThan(0.2);
  });

  test("skipping gains nothing, though the model has met skippers", async () => {
    const { abilities } = await model();
    const shift = shifts(await abilities(students), await abilities(students.map(behaving(BEHAVIOURS.skipsFailed))));
    expect(mean(shift)).toBeLessThanOrEqual(0.05);
    expect(max(shift)).toBeLessThanOrEqual(0.25);
  });

  test("the card does not flatter the skippers, and gives each group's signed bias", async () => {
    const { skippers, others } = byName((await model()).card.logs.heldOut.byGroup);
    for (const variant of ["logsAndMarks", "marksAlone"]) {
      // Eighty students may be too few for an RMSE, which is then not given.
      const { rmse, bias } = skippers.ability[variant];
      expect(rmse !== null && rmse < 0.75 * others.ability[variant].rmse).toBe(false);
      expect(bias).toBeLessThan(0.2);
      expect(Math.abs(others.ability[variant].bias)).toBeLessThan(0.2);
    }
    // Skips are charged for the log that they withhold, and the card shows that.
    expect(skippers.ability.logsAndMarks.bias).toBeLessThan(skippers.ability.marksAlone.bias);
  });

  test("the card's RMSE is within its stated error of the truth on half the items", async () => {
    const { card, abilities } = await model();
    const halves = students.map((student) => ({
      ...student,
      responses: student.responses.filter((_, k) => k % 2 === 0),
    }));
    const { rmse, rmseSe } = card.logs.heldOut.ability.marksAlone;
    expect(rmseSe).toBeLessThan(0.12);
    expect(Math.abs(rmse - accuracy(fromMarks(await abilities(halves)), halves).rmse)).toBeLessThan(2.5 * rmseSe);
  });

  test("the card lists each covariate, and those that say nothing have little share", async () => {
    const { covariates } = (await model()).card.logs;
    expect(covariates.map(({ name }) => name).sort()).toEqual(["sampling_weight", "sex_code"]);
    for (const { share } of covariates) expect(share).toBeLessThan(0.15);
  });

  test("neither the covariates nor the criterion move theta", async () => {
    const { scorer } = await model();
    const attempt = attemptOf(students[0]);
    const [first, second] = await scorer.score(
      [1, 2].map((code) => ({ ...attempt, criterion: code, covariates: { sex_code: code, sampling_weight: 20 } })),
    );
    expect(first.ability.scale).toBe("theta");
    expect(first.ability.estimate).toBeCloseTo(second.ability.estimate, 1);
  });
});

test("against a criterion, evaluation shows which groups are flattered and which are marked down", async () => {
  const attempts = drawCohort({ bank, students: 240, seed: 3 }).map((student, row) => {
    const group = ["skippers", "anxious", "others", "others"][row % 4];
    const attempt = attemptOf(group === "skippers" ? behaving(BEHAVIOURS.leavesFailedBlank)(student) : student);
    return { ...attempt, group, criterion: 100 + 15 * (student.ability + (group === "anxious" ? 0.8 : 0)) };
  });
  const { skippers, anxious, others } = byName((await evaluate(attempts, { ...ONE_THREAD, items, folds: 2 })).byGroup);
  const biasOver = ({ criterion }, variant) => criterion[variant].biasInSds - others.criterion[variant].biasInSds;
  expect(biasOver(skippers, "marksAlone")).toBeGreaterThan(0.3);
  for (const variant of ["logsAndMarks", "marksAlone"]) expect(biasOver(anxious, variant)).toBeLessThan(-0.4);
  expect(others.criterion.logsAndMarks.r).toBeGreaterThan(0.75);
});

test("actions and times that training was told to leave out change no estimate", async () => {
  const cohort = (students, seed) => drawCohort({ bank, students, seed, paceCorrelation: 0.6 });
  const options = { items, ignoreActions: ["method"], ignoreTimes: true };
  const { estimates } = await sharedModel(() => cohort(150, 1).map(attemptOf), options)();
  const students = cohort(20, 2);
  const otherMethod = ({ actions }) => ({ actions: actions.map((action) => action.replace("trial", "algebra")) });
  const expected = await estimates(students);
  for (const behaviour of [otherMethod, BEHAVIOURS.slow, BEHAVIOURS.hurried])
    expect(await estimates(students.map(behaving(behaviour)))).toEqual(expected);
  const reviewing = ({ actions }) => ({ actions: ["review", ...actions] });
  expect(await estimates(students.map(behaving(reviewing)))).not.toEqual(expected);
});

describe("a bank with fractional marks and no stated maxima", () => {
  const form = randomForm(5);
  const inFractions = (seed, students) => {
    const random = seededRandom(seed);
    const fraction = ({ item, mark }) => ({
      mark: Math.round(1000 * (0.1 * random() + (0.8 * mark) / item.max)) / 1000,
    });
    return drawCohort({ bank, students, seed, form }).map(behaving(fraction));
  };
  const model = sharedModel(() => inFractions(1, 250).map(attemptOf), { withCard: true });

  test("a student who beats the highest training mark is scored, and no lower for it", async () => {
    const [student] = inFractions(2, 1);
    const scoring = (mark) => behaving((_, position) => position === 0 && { mark })(student);
    const abilities = await (await model()).abilities([scoring(0.85), scoring(1)]);
    for (const [lower, higher] of [abilities, fromMarks(abilities)])
      expect(higher.estimate).toBeGreaterThanOrEqual(lower.estimate);
  });

  test("the card's AUC means something", async () => {
    // Checking one's work alone tells a pass with an AUC of about 0.72.
    expect((await model()).card.logs.heldOut.allItems.model.auc).toBeGreaterThan(0.65);
  });
});

test("evaluation shows the flat baseline at chance, and says when a fold leaves too few students", async () => {
  const cohort = (students) => drawCohort({ bank, students, seed: 1 }).map(attemptOf);
  const { allItems } = await evaluate(cohort(30), { ...ONE_THREAD, folds: 2 });
  expect(allItems.flat).toMatchObject({ auc: 0.5, kappa: expect.closeTo(0) });
  await expect(evaluate(cohort(12), ONE_THREAD)).rejects.toThrow("With a fold left out, 9 students remain");
});

test.each([
  ["bundle", "not those of what is served"],
  ["outcome-bundle", "holds only on the forms that it was trained on"],
])("the card of a version 1 %s says how far its ability can be trusted", async (name, caution) => {
  const summary = cardSummary(await openBundle(join(import.meta.dirname, "../../fixtures/version-1-full", name)));
  expect(summary).toContain(caution);
  expect(summary).not.toContain("half the items");
});
