import { describe, expect, test } from "vitest";
import { byAnswer, byStrategy } from "../../dashboard/item/groups.ts";
import { percentileOf, verdictOf, wordAbility } from "../../dashboard/live/ability.ts";
import { wordProgress } from "../../dashboard/live/parts.ts";
import { activityOf, marksOf, outcomeOf, sharedItems } from "../../dashboard/live/standing.ts";
import { withTitles } from "../../dashboard/student/summary.ts";
import { ENGLISH as words } from "../../dashboard/wording.ts";

const row = (fields) => ({
  progress: { finished: false, reached: 2, marked: 1 },
  visited: ["Q1", "Q2"],
  currentItem: "Q2",
  marks: { Q1: 1 },
  flags: [],
  seconds: 600,
  lastEventAt: "2026-01-01T09:00:00Z",
  quietSeconds: 5,
  ...fields,
});

describe("where an attempt stands", () => {
  test("a closed tab stops being work as time passes, with no new row", () => {
    expect([0, 54, 56].map((age) => activityOf(row(), age))).toEqual(["working", "working", "quiet"]);
    expect([outcomeOf(row(), "Q2", "working"), outcomeOf(row(), "Q2", "quiet")]).toEqual(["now", "seen"]);
  });

  test("time is up only after extra time", () => {
    const timed = row({ timeLimit: 10, timeAllowance: 1.25 });
    expect([100, 150].map((age) => activityOf(timed, age))).toEqual(["quiet", "timeUp"]);
  });

  test("an adaptive test is not over while it has an item to give or to mark, and is then as long as it was", () => {
    const adaptive = (marked, next) =>
      row({ adaptive: true, progress: { reached: 9, marked, of: 20 }, estimate: { next } });
    const rows = [adaptive(9, { item: "Q7", stop: false }), adaptive(8, { stop: true }), adaptive(9, { stop: true })];
    expect(rows.map((one) => wordProgress({ words }, one, activityOf(one, 0)))).toEqual([
      "9 of up to 20 reached",
      "9 of up to 20 reached",
      "9 questions reached",
    ]);
  });

  test("marks have a total only where every maximum is known, whatever an item is called", () => {
    const estimate = { items: { Q1: { scoreValues: [0, 1, 2] } } };
    expect(marksOf(row({ estimate }))).toEqual({ total: 1, outOf: 2 });
    expect(marksOf(row({ estimate, marks: { Q1: 1, constructor: 3 } }))).toEqual({ total: 4, outOf: undefined });
    const changed = { items: { Q1: { scoreValues: [0, 1], changed: true } } };
    expect(outcomeOf(row({ estimate: changed }), "Q1", "working")).toBe("scored");
    expect(marksOf(row({ estimate: changed, maxima: { Q1: 5 } }))).toEqual({ total: 1, outOf: 5 });
    expect(outcomeOf(row({ estimate }), "toString", "working")).toBe("ahead");
  });

  test("items line up only where all sit one test", () => {
    expect(sharedItems([row(), row({ visited: ["Q1", "Q2", "Q10"] })])).toEqual(["Q1", "Q2", "Q10"]);
    expect(sharedItems([row({ items: ["Q1", "Q2"] }), row({ items: ["Q2", "Q1"] })])).toBeUndefined();
    expect(sharedItems([row(), row({ visited: ["Q5", "Q6"], marks: {} })])).toBeUndefined();
    expect(sharedItems([row({ adaptive: true })])).toBeUndefined();
  });
});

describe("ability in a teacher's terms", () => {
  test("percentiles are the normal table's, and never certain", () => {
    expect([-1.645, 0, 1, 5].map((theta) => Math.round(percentileOf(theta)))).toEqual([5, 50, 84, 99]);
  });

  test.each([
    [[0.1, 0.5], "above"],
    [[-0.3, 1.4], "atLeast"],
    [[-0.6, 0.6], "around"],
    [[-1.4, 0.3], "atMost"],
    [[-2, -0.1], "below"],
    [[-0.7, 2], "unclear"],
  ])("the interval %j is %s", (interval, verdict) => expect(verdictOf(interval)).toBe(verdict));

  test("a thin estimate has no figure, and an outside measure keeps its own scale", () => {
    const ability = { estimate: 512.4, interval: [440.2, 584.6], scale: "outcome" };
    expect(wordAbility(ability, words)).toEqual({ headline: "Likely score 512", range: "Between 440 and 585" });
    expect(wordAbility({ ...ability, thin: "why" }, words)).toEqual({ headline: "Too little to go on" });
  });
});

describe("an item's groups", () => {
  const strategy = (id, label) => ({ id, label, description: `${label}.`, share: 0.4, passRate: 0.75 });
  const item = {
    item: "Q1",
    max: 2,
    strategies: [strategy(1, "Guessed"), strategy(3, "Used “tool:ruler”")],
    commonWrongAnswers: [{ answer: "choose:B", share: 0.2 }],
    students: [
      { student: "a", mark: 2, answer: "A", strategy: { id: 3 } },
      { student: "b", mark: 1, answer: "B", strategy: { id: 3 } },
      { student: "c", mark: 0, answer: "choose:B" },
      { student: "d", mark: 0, answer: "type:delete" },
      { student: "e", mark: 0, skipped: true },
    ],
  };
  const members = (groups) => groups.map(({ name, students }) => `${name}: ${students.map(({ student }) => student)}`);

  test("by strategy, beside how past students did", () => {
    const groups = byStrategy({ words }, item);
    expect(members(groups)).toEqual(["Used “ruler”: a,b", "Guessed: ", "Not placed: c,d,e"]);
    expect(groups[0].notes[1]).toMatch(/^1 of the 2 marked got it right\. In the past, 40% .* 75% of them/);
  });

  test("by wrong answer, whether the host or the log gave it; typing is no answer, and a skip is no mistake", () => {
    const { wrong, others } = byAnswer({ words }, item);
    expect(members(wrong)).toEqual(["Answered B: b,c", "Answer not recorded: d"]);
    expect(wrong[0].notes).toEqual(["A common mistake: 20% of past students made it."]);
    expect(members(others)).toEqual(["Full marks: a", "Skipped: e"]);
  });
});

test("an archetype's label gives the host's titles", () => {
  const label = "Middle marks (passes 50% of questions); stronger on Q1; weaker on Q10, Q2 and 3 more";
  const titles = { Q1: "Ratio", Q10: "Angles", Q2: "Sets" };
  expect(withTitles(label, (item) => titles[item] ?? item)).toBe(
    "Middle marks (passes 50% of questions); stronger on Ratio; weaker on Angles, Sets and 3 more",
  );
});

test("the one table words the server's messages by their code", () => {
  expect(words["message.idle"]({ seconds: 300 })).toBe("Nothing recorded for 5 minutes.");
});
