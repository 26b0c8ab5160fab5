import { max, mean, min, range } from "d3-array";
import { describe, expect, test } from "vitest";
import {
  adaptiveForm,
  attemptOf,
  BEHAVIOURS,
  behaving,
  describeItems,
  drawCohort,
  easiestForm,
  fixedForm,
  hardestForm,
  LOG_FAULTS,
  makeBank,
  randomForm,
} from "./cohorts.ts";
import { accuracy, expectFaultToBeContained, fromMarks, sharedModel, shifts, withoutLog } from "./support.ts";

const BANK = makeBank(20);
const PAPER = BANK.filter((_, index) => index % 2 === 0);

/** Each is a population and the model trained on a sample of it. */
function population(settings, students, withCard = false) {
  const attempts = () => drawCohort({ ...settings, students, seed: 1 }).map(attemptOf);
  return {
    model: sharedModel(attempts, { items: describeItems(settings.bank), withCard }),
    newcomers: (count, form = settings.form) => drawCohort({ ...settings, form, students: count, seed: 2 }),
  };
}

const POPULATIONS = {
  fixed: population({ bank: PAPER }, 500),
  random: population({ bank: BANK, form: randomForm(8), paceCorrelation: 0.4 }, 600, true),
  adaptive: population({ bank: BANK, form: adaptiveForm(8), paceCorrelation: -0.3 }, 800),
  noise: population({ bank: PAPER, logs: "noise" }, 400),
};
const EVERY_POPULATION = Object.keys(POPULATIONS);

/** Abilities of the same new students, before and after a change of behaviour. */
async function underBehaviour(name, behaviour, prepare = (student) => student) {
  const { abilities } = await POPULATIONS[name].model();
  const students = POPULATIONS[name].newcomers(200);
  const before = await abilities(students.map(prepare));
  const after = await abilities(students.map(behaving(BEHAVIOURS[behaviour])).map(prepare));
  return { before, after, shift: shifts(before, after) };
}

describe("which items were served says nothing", () => {
  const FORMS = {
    fixed: fixedForm(),
    random: randomForm(6),
    adaptive: adaptiveForm(6),
    hardest: hardestForm(6),
    easiest: easiestForm(6),
  };

  describe.each(["fixed", "random", "adaptive"])("trained on %s forms", (name) => {
    test.each(Object.keys(FORMS))("on %s forms, bias is within 0.2 SD and coverage at least 0.84", async (form) => {
      const students = POPULATIONS[name].newcomers(500, FORMS[form]);
      const { bias, coverage } = accuracy(await (await POPULATIONS[name].model()).abilities(students), students);
      expect(Math.abs(bias)).toBeLessThan(0.2);
      expect(coverage).toBeGreaterThanOrEqual(0.84);
      expect(coverage).toBeLessThan(0.96);
    });
  });

  test("opening an item, easy or hard, leaves the prior", async () => {
    const { scorer } = await POPULATIONS.adaptive.model();
    const opened = ["Q1", "Q20"].map((item) => ({ student: item, events: [{ item, action: "enter", time: 0 }] }));
    for (const { ability } of await scorer.score(opened)) {
      expect(Math.abs(ability.estimate)).toBeLessThan(0.1);
      expect(ability.se).toBeGreaterThan(0.93);
    }
  });
});

describe("what logs add", () => {
  test.each(["fixed", "random", "adaptive"])("where they tell of ability, they beat marks alone: %s", async (name) => {
    const students = POPULATIONS[name].newcomers(500);
    const abilities = await (await POPULATIONS[name].model()).abilities(students);
    expect(accuracy(abilities, students).rmse).toBeLessThan(0.97 * accuracy(fromMarks(abilities), students).rmse);
  });

  test("where they are pure noise, RMSE is within 2% of marks alone", async () => {
    const students = POPULATIONS.noise.newcomers(800);
    const abilities = await (await POPULATIONS.noise.model()).abilities(students);
    const both = accuracy(abilities, students);
    expect(both.rmse).toBeLessThan(1.02 * accuracy(fromMarks(abilities), students).rmse);
    expect(both.coverage).toBeGreaterThanOrEqual(0.84);
  });

  test.each([
    ["fixed", 0.85],
    ["adaptive", 0.9],
    ["noise", 1.05],
  ])("with no marks, intervals still cover: %s", async (name, mostRmse) => {
    const students = POPULATIONS[name].newcomers(500).map(behaving(BEHAVIOURS.unmarked));
    const { rmse, coverage } = accuracy(await (await POPULATIONS[name].model()).abilities(students), students);
    expect(rmse).toBeLessThan(mostRmse);
    expect(coverage).toBeGreaterThanOrEqual(0.84);
  });

  test.each([1, 3, 6])("intervals cover after %i items, with the next one open", async (count) => {
    const { scorer } = await POPULATIONS.fixed.model();
    const students = POPULATIONS.fixed.newcomers(500);
    const attempts = students.map((student) => {
      const { marks, events } = attemptOf({ ...student, responses: student.responses.slice(0, count) });
      return { student: student.id, marks, events: attemptOf(student).events.slice(0, events.length + 2) };
    });
    const abilities = (await scorer.score(attempts)).map(({ ability }) => ability);
    const { bias, coverage } = accuracy(abilities, students);
    expect(Math.abs(bias)).toBeLessThan(0.2);
    expect(coverage).toBeGreaterThanOrEqual(0.84);
  });

  test("fromMarks is the estimate that the same marks give with no log", async () => {
    const { scorer, abilities } = await POPULATIONS.random.model();
    const students = POPULATIONS.random.newcomers(30);
    const bare = await scorer.score(students.map(attemptOf).map(withoutLog));
    for (const [row, { estimate, se }] of fromMarks(await abilities(students)).entries())
      expect(bare[row].ability).toMatchObject({ estimate: expect.closeTo(estimate, 2), se: expect.closeTo(se, 2) });
  });
});

describe.each(EVERY_POPULATION)("a recorded mark always counts: %s", (name) => {
  test("a higher mark never lowers ability, whatever the log beside it", async () => {
    const { abilities } = await POPULATIONS[name].model();
    const honest = POPULATIONS[name].newcomers(25);
    const odd = ["skipsFailed", "guessesFailed", "slow", "mimicsTheAble"].flatMap((behaviour) =>
      honest.slice(0, 5).map(behaving(BEHAVIOURS[behaviour])),
    );
    const pairs = [...honest, ...odd].flatMap((student) =>
      range(student.responses.length)
        .filter((raised) => student.responses[raised].mark < student.responses[raised].item.max)
        .map((raised) => [
          student,
          behaving(({ mark }, position) => position === raised && { mark: mark + 1 })(student),
        ]),
    );
    const lower = await abilities(pairs.map(([student]) => student));
    const higher = await abilities(pairs.map(([, student]) => student));
    expect(min(shifts(lower, higher))).toBeGreaterThan(-1e-6);
    expect(min(shifts(fromMarks(lower), fromMarks(higher)))).toBeGreaterThan(0);
  });

  test("skipping failed items gains at most 0.05 SD on average and 0.25 for anyone", async () => {
    const { before, after, shift } = await underBehaviour(name, "skipsFailed");
    expect(mean(shift)).toBeLessThanOrEqual(0.05);
    expect(max(shift)).toBeLessThanOrEqual(0.25);
    expect(max(shifts(fromMarks(before), fromMarks(after)), Math.abs)).toBeLessThan(1e-6);
  });

  test("so does guessing at them, unless every item is guessed, which looks like a log in minutes", async () => {
    const { after, shift } = await underBehaviour(name, "guessesFailed");
    const students = POPULATIONS[name].newcomers(200);
    const passedSome = (_, row) => students[row].responses.some(({ mark }) => mark > 0);
    expect(mean(shift)).toBeLessThanOrEqual(0.05);
    expect(max(shift.filter(passedSome))).toBeLessThanOrEqual(0.25);
    for (const { thin } of after.filter((_, row) => !passedSome(_, row))) expect(thin).toBeDefined();
  });

  test("skipping gains nothing before the marks are in, either", async () => {
    const { shift } = await underBehaviour(name, "skipsFailed", behaving(BEHAVIOURS.unmarked));
    expect(mean(shift)).toBeLessThanOrEqual(0.05);
  });

  test.each(["slow", "hurried", "waits", "onPaper", "mimicsTheAble", "skipsFailed"])(
    "the log of one who is or does %s moves ability by at most one standard error of the marks",
    async (behaviour) => {
      const { before, after } = await underBehaviour(name, behaviour);
      for (const { estimate, fromMarks: marks } of [...before, ...after])
        expect(Math.abs(estimate - marks.estimate)).toBeLessThanOrEqual(marks.se + 1e-3);
    },
  );
});

describe.each(["fixed", "noise"])("where pace and ability were unrelated in training: %s", (name) => {
  test.each(["slow", "onPaper", "answersOnPaper"])("being %s costs at most 0.1 SD", async (behaviour) => {
    const { shift } = await underBehaviour(name, behaviour);
    expect(mean(shift)).toBeGreaterThanOrEqual(-0.1);
  });
});

describe("effort", () => {
  const [student] = POPULATIONS.fixed.newcomers(1);

  test("a skip is told from a rapid guess, and honest work is neither", async () => {
    const { estimates } = await POPULATIONS.fixed.model();
    const odd = [
      { seconds: 1.5, actions: [], mark: 0 },
      { seconds: 1.5, actions: ["type"] },
    ];
    const [{ items, effort }] = await estimates([behaving((_, position) => odd[position] ?? { seconds: 50 })(student)]);
    const flags = PAPER.map(({ id }) => [items[id].skipped ?? false, items[id].rapidGuess ?? false]);
    expect(flags).toEqual([[true, false], [false, true], ...Array(PAPER.length - 2).fill([false, false])]);
    expect(effort).toBeCloseTo(0.8);
  });

  test("low effort makes the estimate thin, and honest work does not", async () => {
    const { abilities } = await POPULATIONS.fixed.model();
    const students = POPULATIONS.fixed.newcomers(100);
    const skipsAll = () => ({ seconds: 1.5, actions: [], mark: 0 });
    for (const behaviour of [BEHAVIOURS.guessesAll, skipsAll])
      for (const { thin } of await abilities(students.slice(0, 5).map(behaving(behaviour)))) expect(thin).toBeDefined();
    expect((await abilities(students)).filter(({ thin }) => thin).length).toBeLessThanOrEqual(2);
  });

  test("leaving failed items with no mark gains nothing, or is called thin", async () => {
    const { after, shift } = await underBehaviour("fixed", "leavesFailedBlank");
    const trusted = shift.filter((_, row) => after[row].thin === undefined);
    expect(max(trusted)).toBeLessThanOrEqual(0.25);
  });

  test.each(["fixed", "random"])(
    "five seconds with no answer give about the prior, and no archetype: %s",
    async (name) => {
      const { scorer } = await POPULATIONS[name].model();
      const glances = ["scroll", "leave"].map((action) => ({
        student: action,
        events: [
          { item: "Q1", action: "enter", time: 0 },
          { item: "Q1", action, time: 5 },
        ],
      }));
      for (const { ability, archetype } of await scorer.score(glances)) {
        expect(Math.abs(ability.estimate)).toBeLessThan(0.25);
        expect(ability.se).toBeGreaterThan(0.85);
        expect(archetype).toBeUndefined();
      }
    },
  );

  test("with times in minutes the marks count, and the unit is named", async () => {
    const { scorer, abilities } = await POPULATIONS.random.model();
    const students = POPULATIONS.random.newcomers(60);
    const inMinutes = students.map(attemptOf).map((attempt) => ({
      ...attempt,
      events: attempt.events.map((event) => ({ ...event, time: event.time / 60 })),
    }));
    const estimates = await scorer.score(inMinutes);
    const right = await abilities(students);
    const wrong = estimates.map(({ ability }) => ability);
    expect(max(shifts(fromMarks(right), fromMarks(wrong)), Math.abs)).toBeLessThan(1e-6);
    expect(Math.abs(mean(shifts(right, wrong)))).toBeLessThan(0.15);
    for (const { warnings } of estimates) expect(warnings?.join(" ")).toMatch(/minutes/);
  });
});

describe("a log unlike any in training", () => {
  const { model, newcomers } = POPULATIONS.random;

  test.each(LOG_FAULTS)("$fault is named, and does not mislead", async (fault) => {
    await expectFaultToBeContained(await model(), newcomers(60), fault);
  });

  test.each(["clicksWildly", "waits", "guessesFailed"])(
    "before the marks are in, one who %s gains nothing",
    async (how) => {
      const { before, after, shift } = await underBehaviour("random", how, behaving(BEHAVIOURS.unmarked));
      expect(mean(shift)).toBeLessThan(0.2);
      const trusted = shifts(before, after).filter((_, row) => after[row].thin === undefined);
      expect(mean(trusted, Math.abs) ?? 0).toBeLessThan(0.25);
    },
  );

  test("an answer on paper that earned marks is neither a skip nor low effort", async () => {
    const onPaper = behaving(({ item }) => ({ actions: [], seconds: item.seconds, mark: item.max }));
    const [{ items, effort }] = await (await model()).estimates(newcomers(1).map(onPaper));
    expect(Object.values(items).filter(({ skipped }) => skipped)).toEqual([]);
    expect(effort).toBe(1);
  });

  test("an answer under a new name predicts no mark, and the others still do", async () => {
    const { estimates } = await model();
    const [student] = newcomers(1).map(behaving(BEHAVIOURS.unmarked));
    const renaming = (count) =>
      behaving(({ actions }, position) => position < count && { actions: [...actions.slice(0, -1), "respond"] });
    const withoutFirst = { ...student, responses: student.responses.slice(1) };
    const [one, rest, all] = await estimates([renaming(1)(student), withoutFirst, renaming(8)(student)]);
    expect(one.items[student.responses[0].item.id].thin).toBeDefined();
    expect(one.ability.estimate).toBeCloseTo(rest.ability.estimate, 2);
    expect(all.ability).toMatchObject({ estimate: expect.closeTo(0, 2), thin: expect.any(String) });
    expect(all.messages).toEqual([{ code: "unknown-actions", values: {} }]);
  });

  test("an item that a coarse clock gives no time is not a rapid guess", async () => {
    const instant = behaving(({ item }, position) => ({ seconds: position < 2 ? 0 : item.seconds }));
    const [{ items, effort }] = await (await model()).estimates(newcomers(1).map(instant));
    expect(Object.values(items).filter(({ rapidGuess }) => rapidGuess)).toEqual([]);
    expect(effort).toBe(1);
  });

  test("a look through the whole test, with nothing answered or marked, gives a thin prior", async () => {
    const looking = behaving(() => ({ seconds: 1.5, actions: [], mark: undefined }));
    const [{ ability, archetype }] = await (await model()).estimates(newcomers(1).map(looking));
    expect(ability).toMatchObject({
      estimate: expect.closeTo(0, 2),
      se: expect.closeTo(1, 1),
      thin: expect.any(String),
    });
    expect(archetype).toBeUndefined();
  });

  test.each([undefined, null, Number.NaN])("a mark or a time that is %s is absent", async (none) => {
    const { scorer } = await model();
    const attempt = attemptOf(newcomers(1)[0]);
    const [[item], ...others] = Object.entries(attempt.marks);
    const untimed = attempt.events.map(({ item, action }) => ({ item, action }));
    for (const events of [attempt.events, []]) {
      const [given, absent] = await scorer.score([
        { ...attempt, events, marks: { ...attempt.marks, [item]: none }, timeAllowance: none },
        { ...attempt, events, marks: Object.fromEntries(others) },
      ]);
      expect(given).toEqual(absent);
    }
    const [given, absent] = await scorer.score([
      { student: "a", events: untimed.map((event) => ({ ...event, time: none })) },
      { student: "a", events: untimed },
    ]);
    expect(given).toEqual(absent);
  });

  test("a mark or a time that is not a number is refused", async () => {
    const { scorer } = await model();
    const events = [{ item: "Q1", action: "enter", time: "2026-03-02T09:00:00Z" }];
    await expect(scorer.score([{ student: "a", events }])).rejects.toThrow("time is not a number");
    await expect(scorer.score([{ student: "a", events: [], marks: { Q1: "" } }])).rejects.toThrow("not a number");
  });

  test("extra time given as a percentage is refused", async () => {
    const attempt = { ...attemptOf(newcomers(1)[0]), timeAllowance: 25 };
    await expect((await model()).scorer.score([attempt])).rejects.toThrow("1.25");
  });
});

test("the card shows how far scripted behaviour moves an estimate, and which way", async () => {
  // Abler students are the quicker ones here.
  const { scripted } = (await POPULATIONS.random.model()).card.logs;
  const shiftFrom = Object.fromEntries(scripted.map(({ behaviour, meanShift }) => [behaviour, meanShift]));
  expect(Object.keys(shiftFrom).sort()).toEqual([
    "extra clicks",
    "guessing at failed items",
    "hurrying",
    "skipping failed items",
    "waiting",
  ]);
  expect(shiftFrom["extra clicks"]).toBeGreaterThan(0.03);
  expect(shiftFrom.hurrying).toBeGreaterThan(0.02);
  expect(shiftFrom.waiting).toBeLessThan(-0.02);
  expect(shiftFrom["skipping failed items"]).toBeLessThanOrEqual(0.05);
  const { largestRise } = scripted.find(({ behaviour }) => behaviour === "hurrying");
  expect(largestRise).toBeGreaterThan(mean((await underBehaviour("random", "hurried")).shift));
});

test("an attempt that is scored as it grows, with the cache, gets the estimates that it gets afresh", async () => {
  const { scorer } = await POPULATIONS.random.model();
  const [first, second] = POPULATIONS.random.newcomers(2);
  // The last two are another student's work under the same id, and the same actions at another pace.
  const versions = [first, { ...second, id: first.id }, behaving(BEHAVIOURS.slow)(first)].map(attemptOf);
  const growing = range(1, versions[0].events.length, 3).map((count) => ({
    student: first.id,
    events: versions[0].events.slice(0, count),
  }));
  const remarked = { ...versions[0], marks: Object.fromEntries(Object.keys(versions[0].marks).map((id) => [id, 0])) };
  for (const attempt of [...growing, versions[0], remarked, ...versions]) {
    const [cached] = await scorer.score([attempt], { cache: true });
    const [fresh] = await scorer.score([attempt]);
    expect(cached.ability.estimate).toBeCloseTo(fresh.ability.estimate, 4);
    for (const [id, { pCorrect }] of Object.entries(fresh.items))
      expect(cached.items[id].pCorrect).toBeCloseTo(pCorrect, 4);
  }
});

test("scaleId is shared by one model's estimates, and not with a model trained apart", async () => {
  const idsOf = async (name) => {
    const { scorer } = await POPULATIONS[name].model();
    const attempts = POPULATIONS[name].newcomers(3).map(attemptOf);
    const estimates = await scorer.score([...attempts, ...attempts.map(withoutLog)]);
    return [...new Set(estimates.map(({ ability }) => ability.scaleId))];
  };
  expect(await idsOf("fixed")).toEqual([expect.any(String)]);
  expect(await idsOf("fixed")).not.toEqual(await idsOf("noise"));
});
