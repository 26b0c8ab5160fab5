import { expect, test } from "vitest";
import { MARKS_ONLY } from "../../../core/ability/model.ts";
import { inheritProcess } from "../../../training/ability/inherit-process.ts";

const marksOf = (ids, mean, sd) => ({ items: ids.map((id) => ({ id })), ability: { mean, sd } });
const layoutOf = (intensity) => ({ items: [{ id: "kept", timing: { intensity } }] });
const TIME = { intercept: 0.2, mark: -0.3, theta: 0.4, interaction: 0.25, trait: 0.5, variance: 0.6 };
const OPTIONS = [
  { option: "choose:A", intercept: 0.3, slope: 0.8 },
  { option: "choose:C", intercept: -0.1, slope: -0.5 },
];
const before = marksOf(["edited", "kept"], 0.1, 1.1);
const now = marksOf(["kept", "edited"], 0.8, 0.7);
const process = {
  weights: { ...MARKS_ONLY.weights, time: 1, distractor: 0.5, processScore: 1 },
  usualShift: 0.3,
  time: { sd: 0.5, betweenStudents: 0.6, withinStudents: 0.8, items: [TIME, TIME] },
  distractors: [OPTIONS, OPTIONS],
};
const kept = new Set(["kept"]);
const anchor = {
  manifest: { marks: before, process, logs: { layout: layoutOf(3) } },
  unchanged: kept,
  barelySeen: kept,
};
const logs = { index: { layout: layoutOf(3), itemOf: new Map([["kept", 0]]) }, kept, loans: new Map() };
const zOf = ({ ability }, theta) => (theta - ability.mean) / ability.sd;

test.each([-2, 0.5, 3])("a kept item says the same of a theta of %d on the new cohort's scale", (theta) => {
  const own = { ...MARKS_ONLY, time: { ...process.time, sd: 0.8, items: [null, null] } };
  const linked = inheritProcess(own, now, anchor, logs);
  const logTime = ({ time }, item, z) => {
    const { intercept, mark, theta: slope, interaction } = time.items[item];
    return time.sd * (intercept + 0.5 * mark + (slope + 0.5 * interaction) * z);
  };
  const logOdds = ([a, b], z) => a.intercept - b.intercept + (a.slope - b.slope) * z;
  expect(logTime(linked, 0, zOf(now, theta))).toBeCloseTo(logTime(process, 1, zOf(before, theta)), 3);
  expect(linked.time.items[0].variance * 0.8 ** 2).toBeCloseTo(TIME.variance * 0.5 ** 2, 3);
  expect(logOdds(linked.distractors[0], zOf(now, theta))).toBeCloseTo(logOdds(OPTIONS, zOf(before, theta)), 3);
  expect([linked.time.items[1], linked.distractors[1]]).toEqual([null, []]);
});

test("with too few students to fit, the anchor's weights stay, except that of its process score", () => {
  expect(inheritProcess(undefined, now, anchor, logs).weights).toEqual({ ...process.weights, processScore: 0 });
  expect(inheritProcess(undefined, now, anchor)).toMatchObject({
    time: undefined,
    weights: { time: 0, distractor: 0.5 },
  });
});
