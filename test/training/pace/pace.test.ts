import { mean } from "d3-array";
import { describe, expect, test } from "vitest";
import { scopeAttempt } from "../../../core/attempt-scope.ts";
import { splitByItem } from "../../../core/logs/item-logs.ts";
import { paceParts } from "../../../core/pace/estimate.ts";
import { seededRandom } from "../../../core/random.ts";
import { auc, calibrationBins, calibrationError } from "../../../training/evaluation/figures.ts";
import { fitLayout } from "../../../training/logs/fit-layout.ts";
import { checkedActionKinds } from "../../../training/pace/action-kinds.ts";
import { ranOutOfTime } from "../../../training/pace/calibrate-time.ts";
import { fitPace } from "../../../training/pace/fit-pace.ts";
import { deriveLabels, EFFICIENT, TOO_FAST, TOO_SLOW } from "../../../training/pace/labels.ts";
import { derivedPacingPredictions } from "../../../training/pace/predictions.ts";
import { simulateTest } from "../../../training/simulate/simulate.ts";
import { answering, glancing, ITEMS, sitting, steadyCohort } from "../../support/sittings.ts";

const paceOf = (attempts, options) => fitPace(attempts, { derivePacing: true, seed: 1, ...options });
const cohort = steadyCohort(400);
const { model, card } = paceOf(cohort);
const [earlier, later] = [ITEMS.slice(0, 6), ITEMS.slice(6)];

function heldOutAuc(fitted, attempts) {
  const predictions = derivedPacingPredictions(fitted, attempts, 0);
  return auc(
    predictions.map(({ chances }) => chances.model[0]),
    predictions.map(({ passed }) => Number(passed)),
  );
}

test("speed's 90% intervals cover the truth, after four items and after twelve", () => {
  const others = steadyCohort(400, 2);
  for (const items of [4, 12]) {
    const covered = mean(others, ({ events, speed: truth }) => {
      const { speed } = paceParts(model, { student: "s", events: events.slice(0, 3 * items) });
      return Number(Math.abs(speed.estimate - truth) < 1.645 * speed.se);
    });
    expect(covered).toBeGreaterThan(0.85);
    expect(covered).toBeLessThan(0.95);
  }
});

test("extra time is not slowness, and guesses are not speed", () => {
  const speedOf = (attempt) => paceParts(model, attempt).speed.estimate;
  const usual = speedOf(sitting(answering(earlier)));
  expect(speedOf(sitting(answering(earlier, 90), { timeAllowance: 1.5 }))).toBeCloseTo(usual, 9);
  expect(speedOf(sitting([...answering(earlier), ...answering(later, 2)]))).toBeCloseTo(usual, 9);
});

describe("the derived label", () => {
  const ENDINGS = [
    [answering(later), EFFICIENT],
    [[...answering(later.slice(1)), ...answering(["Q7"], 15)], TOO_FAST],
    [[...glancing(["Q7"]), ...answering(later.slice(1))], TOO_FAST],
    [answering(later.slice(0, 5)), TOO_SLOW],
    [[], Number.NaN],
  ];
  const attempts = ENDINGS.map(([visits]) => sitting([...answering(earlier), ...visits]));

  test("is the NAEP study's, from the later half, and nothing of that half moves the prediction", () => {
    expect(card.derivedFrom).toBe("later-part");
    expect(deriveLabels(attempts, model.efficiency.split, model)).toEqual(ENDINGS.map(([, label]) => label));
    const { pacing } = paceParts(model, attempts[0]);
    for (const attempt of attempts)
      expect(paceParts(model, { ...attempt, marks: { Q9: 1 }, finished: true }).pacing).toEqual(pacing);
  });

  test("comes from the last block where there are blocks, whatever their lengths and the break", () => {
    const inBlocks = (attempt) => ({
      ...attempt,
      events: attempt.events.map((event) =>
        ITEMS.indexOf(event.item) < 8 ? { ...event, block: "A" } : { ...event, block: "B", time: event.time + 900 },
      ),
    });
    const blocked = paceOf(cohort.map(inBlocks));
    expect(blocked.card.derivedFrom).toBe("blocks");
    const own = [
      answering(ITEMS),
      [...answering(ITEMS.slice(0, 8), 5), ...answering(ITEMS.slice(8))],
      answering(ITEMS.slice(0, 10)),
    ];
    const labels = deriveLabels(
      own.map((visits) => inBlocks(sitting(visits))),
      blocked.model.efficiency.split,
      blocked.model,
    );
    expect(labels).toEqual([EFFICIENT, EFFICIENT, TOO_SLOW]);
  });

  test("is predicted where speed carries over, and at chance where the halves are different students'", () => {
    expect(heldOutAuc(model, steadyCohort(400, 2))).toBeGreaterThan(0.75);
    const spliced = (all) =>
      all.map((attempt, row) => {
        const tail = all[(row + 1) % all.length].events.slice(18);
        const shift = attempt.events[17].time - tail[0].time;
        return {
          ...attempt,
          events: [...attempt.events.slice(0, 18), ...tail.map((event) => ({ ...event, time: event.time + shift }))],
        };
      });
    const chance = heldOutAuc(paceOf(spliced(cohort)).model, spliced(steadyCohort(400, 2)));
    expect(Math.abs(chance - 0.5)).toBeLessThan(0.1);
  });

  test("is not given for logs whose times are absent or ignored", () => {
    const { model: untimed } = paceOf(cohort, { ignored: { times: true } });
    expect(Object.keys(paceParts(untimed, cohort[0]))).toEqual(["style"]);
  });
});

test("the chance of running out of time is calibrated on a bank, where students guess when short of it", () => {
  const bank = simulateTest({ items: 60, form: 12 });
  const students = Array.from({ length: 900 }, (_, index) => ({
    ...bank.student(index).attempt,
    timeLimit: bank.minutes,
  }));
  const fitted = paceOf(students.slice(0, 400)).model;
  const judged = students.slice(400).filter((attempt) => ranOutOfTime(attempt, fitted) !== undefined);
  const truth = judged.map((attempt) => Number(ranOutOfTime(attempt, fitted)));
  const chances = judged.map(
    (attempt) => paceParts(fitted, attempt, { minutes: bank.minutes / 2 }).outOfTime.probability,
  );
  expect(auc(chances, truth)).toBeGreaterThan(0.85);
  expect(calibrationError(calibrationBins(chances, truth))).toBeLessThan(0.05);
});

describe("style", () => {
  // Nearly everyone uses the calculator on the earlier items, which are also long, and few do on the later.
  const random = seededRandom(4);
  const visit = (item, usesTool) => [
    item,
    earlier.includes(item) ? 200 : 40,
    ...(usesTool ? ["tool:calculator"] : []),
    "choose:A",
  ];
  const training = Array.from({ length: 100 }, (_, student) => ({
    ...sitting(
      ITEMS.flatMap((item) => {
        const own = visit(item, random() < (earlier.includes(item) ? 0.9 : 0.1));
        return [random() < 0.05 ? own.slice(0, 2) : own];
      }).concat(glancing(ITEMS.filter(() => random() < 0.1))),
    ),
    student: `s${student}`,
  }));
  const fitted = paceOf(training).model;
  const labelOf = (visits) => paceParts(fitted, sitting(visits, { finished: true })).style.label;

  test("does not depend on which items were served", () => {
    expect(labelOf(earlier.map((item) => visit(item, true)))).toBe("Works much as others do");
    expect(labelOf(later.map((item) => visit(item, false)))).toBe("Works much as others do");
  });

  test("names each habit that stands out", () => {
    expect(labelOf(later.map((item) => visit(item, true)))).toBe("Uses tools more than most");
    expect(labelOf([...answering(later, 20), ...glancing(later)])).toBe(
      "Works faster than most; often goes back to questions",
    );
    expect(labelOf([...answering(later.slice(3), 40), ...glancing(later.slice(0, 3))])).toBe(
      "Leaves more questions blank than most",
    );
  });

  test("is thin until three items are done", () => {
    expect(paceParts(fitted, sitting(answering(["Q7"], 40))).style.thin).toMatch(/Too few items/);
  });
});

test("a kind of action that is misspelt, in no log or given twice is refused", () => {
  expect(() => checkedActionKinds({ tools: ["choose"] }, cohort)).toThrow(/not "tools"/);
  expect(() => checkedActionKinds({ tool: ["chose"] }, cohort)).toThrow(/No log has the action "chose"/);
  expect(() => checkedActionKinds({ tool: ["choose"], item: ["choose"] }, cohort)).toThrow(/two kinds/);
  expect(checkedActionKinds({ tool: [], item: undefined }, cohort)).toBeUndefined();
});

test("work on an old version teaches nothing of the item, and an anchor's norms fill the gap only where they still hold", () => {
  const withoutQ1 = (attempt) => scopeAttempt(attempt, { changeIn: (id) => id === "Q1" && {} }).trusted;
  const normOfQ1 = (options) => {
    const fitted = paceOf(cohort, { currentWork: withoutQ1, anchor: { manifest: { pace: model } }, ...options });
    expect(fitted.model.length).toBe(12);
    expect(fitted.card.rates[TOO_SLOW]).toBe(0);
    return fitted.model.items.find(({ id }) => id === "Q1" || id === "");
  };
  expect(normOfQ1({ carried: new Set() })).toBeUndefined();
  expect(normOfQ1({ carried: new Set(["Q1"]) })).toEqual(model.items.find(({ id }) => id === "Q1"));
});

describe("logs of other shapes", () => {
  const few = cohort.slice(0, 120);
  const withEvents = (attempt, change) => ({ ...attempt, events: attempt.events.map(change) });
  const page = (item, block, time, seconds) => [
    { item, block, action: "enter", time },
    { item, block, action: "leave", time: time + seconds },
  ];
  /** A video, one or two blocks with a break, a second look at Q1, and a closing page. */
  function framed(attempt, secondBlock = "B") {
    const { events } = withEvents(attempt, (event) =>
      earlier.includes(event.item)
        ? { ...event, block: "A" }
        : { ...event, block: secondBlock, time: event.time + 900 },
    );
    const end = events.at(-1).time;
    const after = [...page("Q1", "review", end, 5), ...page("thanks", "end", end + 5, 3)];
    return { ...attempt, events: [...page("video", "intro", 970, 30), ...events, ...after] };
  }
  const blocked = paceOf(few.map((attempt) => framed(attempt))).model;

  test("the label is from the last block of questions, and one such block is halved", () => {
    expect(blocked.efficiency.split).toEqual({ source: "blocks", earlierBlocks: 2 });
    expect(paceOf(few.map((attempt) => framed(attempt, "A"))).card.derivedFrom).toBe("later-part");
  });

  test("a page that takes everyone as long says nothing of speed", () => {
    const { speed } = paceParts(blocked, framed(sitting(answering(ITEMS, 40))));
    expect(Math.abs(speed.estimate - Math.log(60 / 40))).toBeLessThan(0.1);
  });

  test("a break between blocks is not taken from the time limit", () => {
    const whole = { ...framed(sitting(answering(ITEMS))), timeLimit: 20 };
    const { outOfTime, flags } = paceParts(blocked, { ...whole, events: whole.events.slice(0, 2 + 3 * 8) });
    expect(outOfTime.secondsLeft).toBe(20 * 60 - 30 - 8 * 60);
    expect(flags).toBeUndefined();
    expect(ranOutOfTime(whole, blocked)).toBe(false);
  });

  test("extra time that is left unused is not fast work", () => {
    const paceAt = (seconds) => paceParts(model, sitting(answering(ITEMS, seconds), { timeAllowance: 2 })).style.pace;
    expect([35, 60, 120, 200].map((seconds) => paceAt(seconds).level)).toEqual(["more", "usual", "usual", "less"]);
  });

  test("opening and leaving are learnt under other names, and a first answer is not taken for an opening", () => {
    const NAMES = { enter: "öffnen", "choose:A": "wählen", leave: "weiter" };
    const german = (attempt) => withEvents(attempt, (event) => ({ ...event, action: NAMES[event.action] }));
    const learnt = paceOf(few.map(german)).model;
    const skipper = sitting([...answering(earlier), ...glancing(later)], { finished: true });
    expect(paceParts(learnt, german(skipper)).flags.map(({ code }) => code)).toEqual(["skipping"]);
    const logs = splitByItem(fitLayout(few.map(german)), german(skipper));
    expect(logs.filter(({ skipped }) => skipped)).toHaveLength(later.length);
    const unopened = few.map(german).map((own) => ({ ...own, events: own.events.filter((_, k) => k % 3 > 0) }));
    expect(paceOf(unopened).model.visitEdges).toBeUndefined();
  });
});
