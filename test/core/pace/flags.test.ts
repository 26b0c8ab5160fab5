import { describe, expect, test } from "vitest";
import { flagsAt } from "../../../core/flags/flag.ts";
import { scheduleFlags } from "../../../core/flags/schedule.ts";
import { summariseWork } from "../../../core/pace/work.ts";
import { seededRandom } from "../../../core/random.ts";
import { fitPace } from "../../../training/pace/fit-pace.ts";
import { answering, glancing, ITEMS, sitting, steadyCohort } from "../../support/sittings.ts";

const cohort = steadyCohort(100);
const { model } = fitPace(cohort, { derivePacing: false, seed: 1 });
const classmates = cohort.slice(0, 20).map((attempt) => summariseWork(attempt));
const SCHEDULES = {
  model: (attempt) => scheduleFlags([summariseWork(attempt, model)], model)[0],
  classmates: (attempt) => scheduleFlags([summariseWork(attempt), ...classmates])[0],
  default: (attempt) => scheduleFlags([summariseWork(attempt)])[0],
};
const [four, rest] = [ITEMS.slice(0, 4), ITEMS.slice(4)];

/** Still on Q5 after so many minutes, with a scroll every half minute. */
function labouring(minutes, fields) {
  const attempt = sitting(answering(four), { open: "Q5", ...fields });
  const start = attempt.events.at(-1).time;
  for (let k = 1; k <= 2 * minutes; k++) attempt.events.push({ item: "Q5", action: "scroll", time: start + 30 * k });
  return attempt;
}

describe.each(Object.entries(SCHEDULES))("compared with the %s", (basis, scheduleOf) => {
  const flags = (attempt, quiet = 0) => flagsAt(scheduleOf(attempt), quiet);
  const codes = (attempt, quiet) => flags(attempt, quiet).map(({ code }) => code);

  test("a steady student has no flag, until they go quiet", () => {
    const steady = sitting(answering(four), { open: "Q5" });
    expect(codes(steady, 60)).toEqual([]);
    expect(flags(steady, 1200)).toEqual([
      { code: "idle", values: { seconds: 1200, item: "Q5", basis }, text: "Nothing recorded for 20 minutes." },
    ]);
  });

  test("nobody is idle once they have handed in, answered all that they were given, or run out of time", () => {
    for (const fields of [{ finished: true }, { items: four }, { adaptive: { maxItems: 4 } }, { timeLimit: 10 }])
      expect(codes(sitting(answering(four), fields), 1200)).toEqual([]);
    expect(codes(sitting(answering(four), { items: ITEMS }), 1200)).toEqual(["idle"]);
  });

  test("long work on one item is stuck, its evidence follows the clock, and extra time delays it", () => {
    expect(flags(labouring(20), 60)).toMatchObject([{ code: "stuck", values: { item: "Q5", seconds: 1260, basis } }]);
    const first = (fields) => [...Array(60).keys()].find((minutes) => codes(labouring(minutes, fields)).length > 0);
    expect(first({ timeAllowance: 2 })).toBeGreaterThan(first());
  });

  test("quick answers are rushing, with the items as evidence, and two are not", () => {
    const quickOn = (count) => sitting([...answering(four), ...answering(rest.slice(0, count), 2)]);
    expect(flags(quickOn(3))).toMatchObject([{ code: "rushing", values: { items: ["Q5", "Q6", "Q7"], of: 7, basis } }]);
    expect(codes(quickOn(2))).toEqual([]);
  });

  test("a clock that stamps a page's answers at once shows no rushing", () => {
    expect(codes(sitting([...answering(four), ...answering(rest, 0)]))).toEqual([]);
  });

  test.each([[[]], [["click:next"]]])("reading the paper first is never flagged, turning pages by %j", (turn) => {
    const readers = [
      [...glancing(ITEMS, ...turn), ...answering(ITEMS)],
      [...glancing(ITEMS, ...turn), ...answering(ITEMS.toReversed())],
      [...answering(four), ...glancing(rest, ...turn), ...answering(rest)],
    ];
    for (const visits of readers)
      for (let seen = 1; seen <= visits.length; seen++) expect(codes(sitting(visits.slice(0, seen)))).toEqual([]);
  });

  test("leaving items blank to answer later ones is skipping, until they are answered", () => {
    const visits = [...answering(four), ...glancing(["Q5", "Q6", "Q7"]), ...answering(["Q8"])];
    expect(flags(sitting(visits))).toMatchObject([{ text: "Moved on from 3 of 8 questions with no answer." }]);
    expect(codes(sitting([...visits, ...answering(["Q5"])]))).toEqual([]);
    expect(codes(sitting(visits, { marks: { Q5: 1 } }))).toEqual([]);
    expect(codes(sitting(visits, { items: ITEMS.filter((item) => item !== "Q5") }))).toEqual([]);
  });

  test("clicking through to the end is skipping once the student stops, or cannot go back", () => {
    const visits = [...answering(four), ...glancing(rest)];
    expect(codes(sitting(visits), 1200)).toEqual(["idle", "skipping"]);
    for (const fields of [{ finished: true }, { adaptive: {} }])
      expect(codes(sitting(visits, fields))).toEqual(["skipping"]);
  });

  test("a slow student is short of time, unless they have extra time or a short form", () => {
    const slow = (fields) => sitting(answering(four, 120), { open: "Q5", timeLimit: 16, items: ITEMS, ...fields });
    expect(flags(slow(), 30)).toMatchObject([{ code: "short-of-time", values: { itemsLeft: 8, secondsLeft: 450 } }]);
    expect(codes(slow({ timeAllowance: 2 }))).toEqual([]);
    expect(codes(slow({ items: ITEMS.slice(0, 6) }))).toEqual([]);
    expect(codes(slow({ adaptive: { maxItems: 6 } }))).toEqual([]);
  });

  test("any log gives a schedule that survives JSON, with finite evidence", () => {
    const random = seededRandom(3);
    const pick = (list) => list[Math.floor(random() * list.length)];
    for (let run = 0; run < 200; run++) {
      let time = 0;
      const events = Array.from({ length: Math.floor(40 * random()) }, () => {
        time += pick([0, 0.5, 30, 900, -5]);
        const action = pick(["enter", "leave", "choose:A", "skip", "tool:hint", "submit"]);
        return { item: pick([...four, "constructor"]), action, time: pick([time, time, undefined]) };
      });
      const fields = pick([{}, { timeLimit: 30, items: ITEMS }, { timeLimit: 90, adaptive: { maxItems: 9 } }]);
      const schedule = scheduleOf({ student: "s", events, ...fields });
      expect(JSON.stringify(schedule)).not.toContain("null");
      for (const { text } of flagsAt(schedule, pick([0, 400]))) expect(text).not.toMatch(/NaN|undefined|-\d/);
    }
  });
});

test("a class that is all quick on short items, or slow on a long one, is not flagged", () => {
  const drill = (seconds) => sitting([...answering(four, 2), ["Q5", seconds, "type"]], { open: "Q6" });
  const works = [800, 900, 1000, 1100, 1200, 1300].map((seconds) => summariseWork(drill(seconds)));
  const stillWriting = summariseWork(sitting(answering(four, 2), { open: "Q5" }));
  const schedules = scheduleFlags([stillWriting, ...works]);
  expect(flagsAt(schedules[0], 620)).toEqual([]);
  expect(schedules.flatMap((schedule) => flagsAt(schedule, 0))).toEqual([]);
});

test("a user's own kinds of action decide what is an answer", () => {
  const attempt = sitting([...answering(four), ...rest.map((item) => [item, 30, "pan:left"])], { finished: true });
  const codes = (rules) => scheduleFlags([summariseWork(attempt, rules)])[0].map(({ code }) => code);
  expect(codes()).toEqual([]);
  expect(codes({ actionKinds: { system: ["pan"] } })).toEqual(["skipping"]);
  expect(codes({ actionKinds: { system: ["pan"], item: ["pan:left"] } })).toEqual([]);
});
