/** The `outcome` scale: ability as an outside measure with an SD of 100, of which 44 is noise. */
import { mean } from "d3-array";
import { describe, expect, test } from "vitest";
import { evaluate } from "../../../training/index.ts";
import {
  adaptiveForm,
  attemptOf,
  BEHAVIOURS,
  behaving,
  describeItems,
  drawCohort,
  easiestForm,
  hardestForm,
  LOG_FAULTS,
  makeBank,
  randomForm,
} from "./cohorts.ts";
import {
  accuracy,
  expectFaultToBeContained,
  fromMarks,
  ONE_THREAD,
  sharedModel,
  shifts,
  withoutLog,
} from "./support.ts";

const SD = 100;
const measured = (student) => ({ ...attemptOf(student), ability: student.measure });

describe("trained on adaptive forms", () => {
  const bank = makeBank(20);
  const cohort = (students, seed, form = adaptiveForm(7)) => drawCohort({ bank, students, seed, form });
  const model = sharedModel(() => cohort(600, 1).map(measured), { items: describeItems(bank) });
  const FORMS = { adaptive: adaptiveForm(7), random: randomForm(7), hardest: hardestForm(7), easiest: easiestForm(7) };

  describe.each(Object.keys(FORMS))("the measure is not predicted from which items were served: %s", (form) => {
    test.each(["with", "without"])("%s marks", async (marks) => {
      const students = cohort(400, 2, FORMS[form]).map(behaving(marks === "with" ? () => ({}) : BEHAVIOURS.unmarked));
      const abilities = await (await model()).abilities(students);
      const { bias, coverage } = accuracy(abilities, students, "measure");
      expect(abilities[0].scale).toBe("outcome");
      expect(Math.abs(bias)).toBeLessThan(0.2 * SD);
      expect(coverage).toBeGreaterThanOrEqual(0.84);
    });
  });

  test("logs add to the marks, and fromMarks is on the measure's scale", async () => {
    const students = cohort(600, 2);
    const abilities = await (await model()).abilities(students);
    const marksAlone = accuracy(fromMarks(abilities), students, "measure");
    expect(marksAlone.rmse).toBeLessThan(0.75 * SD);
    expect(accuracy(abilities, students, "measure").rmse).toBeLessThan(marksAlone.rmse);
  });

  test.each(LOG_FAULTS)("a log $fault is named, and does not mislead", async (fault) => {
    await expectFaultToBeContained(await model(), cohort(60, 2), fault, { truth: "measure", sd: SD });
  });

  test("before the marks are in, wild clicking gains nothing", async () => {
    const { abilities } = await model();
    const students = cohort(30, 2).map(behaving(BEHAVIOURS.unmarked));
    const clicking = await abilities(students.map(behaving(BEHAVIOURS.clicksWildly)));
    expect(Math.abs(mean(shifts(fromMarks(clicking), clicking)))).toBeLessThan(0.2 * SD);
  });

  test("skipping failed items gains nothing", async () => {
    const { abilities } = await model();
    const students = cohort(200, 2);
    const skipping = students.map(behaving(BEHAVIOURS.skipsFailed));
    expect(mean(shifts(await abilities(students), await abilities(skipping)))).toBeLessThanOrEqual(0.05 * SD);
  });
});

describe("with marks and no logs", () => {
  const bank = makeBank(8);
  const sheet = (students) => drawCohort({ bank, students, seed: 1 }).map(measured).map(withoutLog);

  test("the measure is the scale, and fewer marks give a wider interval that still covers", async () => {
    const { scorer } = await sharedModel(() => sheet(400))();
    const students = drawCohort({ bank, students: 600, seed: 2 });
    const onItems = async (from, to) => {
      const attempts = students.map((student) =>
        attemptOf({ ...student, responses: student.responses.slice(from, to) }),
      );
      return (await scorer.score(attempts.map(withoutLog))).map(({ ability }) => ability);
    };
    const all = await onItems(0, 8);
    const two = await onItems(3, 5);
    expect(all[0].scale).toBe("outcome");
    expect(accuracy(all, students, "measure").rmse).toBeLessThan(0.75 * SD);
    expect(mean(two, ({ se }) => se)).toBeGreaterThan(mean(all, ({ se }) => se));
    for (const abilities of [all, two])
      expect(Math.abs(accuracy(abilities, students, "measure").coverage - 0.9)).toBeLessThan(0.05);
  });

  test("it is evaluated beside the models of marks", async () => {
    const { models, ability } = await evaluate(sheet(60), { ...ONE_THREAD, folds: 2 });
    expect(models.length).toBeGreaterThan(1);
    expect(ability.marksAlone.rmse).toBeLessThan(ability.flat.rmse);
  });
});

test("a measure that too few students have is not dropped in silence", async () => {
  const students = drawCohort({ bank: makeBank(6), students: 20, seed: 1 });
  const attempts = () => students.map((student, row) => (row < 5 ? measured : attemptOf)(student));
  const { card, abilities } = await sharedModel(attempts, { withCard: true })();
  expect((await abilities(students))[0].scale).toBe("theta");
  expect(card.unused).toContainEqual(expect.stringContaining("ability column was not used"));
});
