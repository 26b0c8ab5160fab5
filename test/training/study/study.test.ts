import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { InputError } from "../../../core/errors.ts";
import { seededRandom } from "../../../core/random.ts";
import { meanFigure, STUDY_VERSION } from "../../../core/study.ts";
import { studyReport } from "../../../reports/study/report.ts";
import { configurationName } from "../../../reports/study/wording.ts";
import { configurationsOf } from "../../../training/study/design.ts";
import { foldDataOf, foldFeaturesOf } from "../../../training/study/fold-data.ts";
import { shapSummary } from "../../../training/study/shap.ts";
import { runStudy } from "../../../training/study/study.ts";
import { enoughStudents } from "../../../training/study/summarise.ts";
import { workings } from "../../support/cli.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { steadyCohort } from "../../support/sittings.ts";

const scratch = scratchFolder();
const TIMED = "<script>timed";
const NARROW = { cells: ["rnn"], layers: 1, threads: 1 };

/** One item shows its score in its actions, one only in its time, one not at all, and everyone gets the last right. */
function planted(count) {
  const random = seededRandom(5);
  return Array.from({ length: count }, (_, student) => {
    const method = Math.floor(3 * random());
    const slow = Number(random() < 0.5);
    let time = 0;
    const log = (item, seconds, ...actions) =>
      ["enter", ...actions, "exit"].map((action) => {
        time += seconds * (1 + random() / 2);
        return { item, action, time };
      });
    const events = [
      ...log("shown", 5, `method${method}`),
      ...log(TIMED, 4 + 8 * slow),
      ...log("blank", 5),
      ...log("easy", 5),
    ];
    const marks = { shown: method, [TIMED]: slow, blank: Number(random() < 0.5), easy: 1 };
    return { student: `s${student}`, events, marks, ability: 500 + 50 * (method + 2 * slow + random()) };
  });
}

const attempts = planted(160);
const journal = scratch.path("fits.jsonl");
const study = await runStudy(attempts, { ...NARROW, journal });
const withExpert = ({ configurations }, wanted) => configurations.filter(({ expert }) => expert === wanted);

test("there are 24 different configurations at each level", () => {
  for (const level of ["item", "test"])
    expect(new Set(configurationsOf(level, {}).map(configurationName)).size).toBe(24);
});

describe("on planted logs", () => {
  const aucs = (id) => {
    const item = study.item.items.find(({ item }) => item === id);
    return [false, true].map((expert) => meanFigure(withExpert(item, expert), "auc")).concat(item.linear.auc.mean);
  };

  test("actions predict one item, only expert features the next, and nothing the third", () => {
    for (const auc of aucs("shown")) expect(auc).toBeGreaterThan(0.98);
    const [actionsAlone, ...withTimes] = aucs(TIMED);
    expect(actionsAlone).toBeCloseTo(0.5, 1);
    for (const auc of withTimes) expect(auc).toBeGreaterThan(0.95);
    for (const auc of aucs("blank")) expect(Math.abs(auc - 0.5)).toBeLessThan(0.12);
    expect(study.itemsLeftOut).toEqual(["easy"]);
  });

  test("ability is predicted as far as each input allows", () => {
    // The method explains 38% of the variance, and the time 57% more.
    expect(meanFigure(withExpert(study.test, false), "r")).toBeCloseTo(Math.sqrt(0.38), 0.7);
    expect(meanFigure(withExpert(study.test, true), "r")).toBeGreaterThan(0.9);
    expect(study.test.linear.rmse.mean).toBeLessThan(0.35);
    expect(study.test.learningCurve.points.map(({ students }) => students)).toEqual([32, 64, 128]);
  });

  test("SHAP finds the action or the time that was planted", () => {
    const shapOf = (id) =>
      withExpert(
        study.item.items.find(({ item }) => item === id),
        true,
      )[0].shap;
    expect(
      withExpert(
        study.item.items.find(({ item }) => item === "shown"),
        false,
      )[0].shap.top[0].name,
    ).toMatch(/method[02]/);
    expect(shapOf(TIMED).top[0]).toMatchObject({ kind: "expert", name: expect.stringMatching(/time|pause/) });
    expect(shapOf(TIMED).sequenceShare).toBe(0);
  });

  test("parameters are counted as by hand", () => {
    // Five actions of 16 values; 10 units that read 16 inputs, a bias and themselves; three classes of 10 and a bias.
    const [smallest] = study.item.items.find(({ item }) => item === "shown").configurations;
    expect(smallest.parameters).toBe(5 * 16 + 10 * (16 + 1 + 10) + 3 * 11);
  });

  test("the results survive JSON and name no student, and the report keeps an item's name as text", () => {
    expect(JSON.parse(JSON.stringify(study))).toEqual(study);
    expect(JSON.stringify(study) + readFileSync(journal, "utf8")).not.toMatch(/"s\d+"/);
    const report = studyReport(study);
    expect(report).not.toMatch(/<script|NaN|undefined/);
    expect(report).toContain("script&#62;timed");
  });
});

test("with times alone, pacing is studied at each horizon, and reads nothing of the half that it is judged by", async () => {
  const { pacing, ...rest } = await runStudy(steadyCohort(70), { minutes: [30, 1], threads: 1 });
  expect(pacing.label).toBe("later-part");
  expect(pacing.horizons.map(({ minutes }) => minutes)).toEqual([1, 30]);
  const [early, late] = pacing.horizons;
  expect(late.itemsSeen).toBe(6);
  expect(late.network.auc.mean).toBeGreaterThan(Math.max(0.7, early.network.auc.mean));
  expect(studyReport({ ...rest, pacing })).toContain("BiLSTM, 30 minutes");
});

test("SHAP values are those of a function whose own are known", async () => {
  // Rows "a b", "b", "a b", "b". The output is 2 where a is present, plus 3 times the one expert feature.
  const rows = {
    count: 4,
    starts: Int32Array.of(0, 2, 3, 5, 6),
    tokens: Int32Array.of(1, 2, 2, 1, 2, 2),
    expert: Float32Array.of(1, 1, -1, -1),
    expertWidth: 1,
  };
  const predict = async ({ count, starts, tokens, expert }) =>
    Array.from(
      { length: count },
      (_, row) => 2 * tokens.subarray(starts[row], starts[row + 1]).includes(1) + 3 * expert[row],
    );
  expect(await shapSummary(predict, rows, { actions: ["", "a", "b"], expert: ["time"] }, 1)).toEqual({
    sequenceShare: 0.25,
    top: [
      { name: "time", kind: "expert", importance: 3 },
      { name: "a", kind: "action", importance: 1 },
    ],
  });
});

test("a study from a later release, or other JSON, is refused", () => {
  expect(() => studyReport({ ...study, version: STUDY_VERSION + 1 })).toThrow(/format version.*Upgrade workings/);
  for (const other of [{ version: 1 }, [], null]) expect(() => studyReport(other)).toThrow(/not a study/);
});

describe("resuming", () => {
  const withoutTimes = (result) => JSON.stringify(result, (key, value) => (key === "seconds" ? undefined : value));
  const lines = (file) => readFileSync(file, "utf8").trim().split("\n");

  test("after a crash in mid-line, only the missing fits are made, and the figures are the same", async () => {
    const file = scratch.path("crashed.jsonl");
    const all = lines(journal);
    writeFileSync(file, all.slice(0, -3).join("\n"));
    appendFileSync(file, `\n${all.at(-3).slice(0, 90)}`);
    const resumed = await runStudy(attempts.toReversed(), { ...NARROW, journal: file });
    expect(lines(file)).toHaveLength(all.length + 1);
    expect(withoutTimes(resumed)).toBe(withoutTimes(study));
  });

  test("changed outcomes are fitted afresh, and shuffled ones give chance", async () => {
    const shuffled = attempts.map((attempt, row) => ({ ...attempt, ability: attempts[(row + 7) % 160].ability }));
    const { test: level } = await runStudy(shuffled, { ...NARROW, level: "test", journal });
    expect(Math.abs(meanFigure(level.configurations, "r"))).toBeLessThan(0.2);
    expect(level.learningCurve.enough).toBeNull();
  });
});

test("nothing of a test fold reaches what is trained on", () => {
  const places = [...attempts.keys()];
  const trainingOf = (all) => {
    const split = foldFeaturesOf(all, places.slice(0, 100), places.slice(100));
    return foldDataOf(split, { outputs: 1, values: all.map(({ ability }) => ability) }, 1).training;
  };
  const odd = (attempt) => ({
    ...attempt,
    ability: 9000,
    events: attempt.events.map((event) => ({ ...event, action: "unseen", time: 50 * event.time })),
  });
  expect(trainingOf([...attempts.slice(0, 100), ...attempts.slice(100).map(odd)])).toEqual(trainingOf(attempts));
});

test("the learning curve finds where twice the students add 0.01", () => {
  const curve = (figureAt) =>
    [50, 100, 200, 400].map((students) => ({ students, network: { mean: figureAt(students), se: 0.01 } }));
  const figureAt = (students) => 0.9 - 1.2 / Math.sqrt(students);
  const enough = enoughStudents(curve(figureAt), 0.5);
  expect(figureAt(2 * enough) - figureAt(enough)).toBeCloseTo(0.01, 3);
  expect(
    enoughStudents(
      curve(() => 0.8),
      0.5,
    ),
  ).toBe(50);
});

test("too few students, or no outcome, is refused with the cause", async () => {
  await expect(runStudy(attempts.slice(0, 20))).rejects.toThrow(/at least 30 students/);
  const bare = attempts.map(({ student, events }) => ({ student, events: events.slice(0, 3) }));
  await expect(runStudy(bare)).rejects.toThrow(InputError);
});

test("the command runs on worker threads, prints its JSON and writes its report", async () => {
  const few = attempts.slice(0, 40);
  const rows = few.flatMap(({ student, events }) => events.map(({ item, action }) => `${student},${item},${action}`));
  const logs = scratch.write("logs.csv", ["student,item,action", ...rows].join("\n"));
  const scores = few.map(({ student, marks }) => `${student},${marks.shown}`);
  const outcomes = scratch.write("outcomes.csv", ["student,shown", ...scores].join("\n"));
  const narrowed = ["--cell", "gru", "--layers", "1", "--threads", "2"];
  const out = scratch.path("out");
  const { code, stdout, stderr } = await workings([
    "study",
    "--logs",
    logs,
    "--outcomes",
    outcomes,
    ...narrowed,
    "--out",
    out,
    "--json",
  ]);
  expect(code, stderr).toBe(0);
  const printed = JSON.parse(stdout);
  expect(printed.item.configurations.map(configurationName)).toContain("GRU 1 × 20 + expert");
  expect(JSON.parse(readFileSync(scratch.path("out", "study.json"), "utf8"))).toEqual(printed);
  expect(readFileSync(scratch.path("out", "report.html"), "utf8")).toContain("Loss curves for shown");
});
