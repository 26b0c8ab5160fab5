import { deviation, mean, range } from "d3-array";
import { randomNormal } from "d3-random";
import { expect, test } from "vitest";
import { AUC, CORRELATION, compareWithPeers, LOG_LOSS } from "../../bench/margin.ts";
import { seededRandom } from "../../core/random.ts";

const random = seededRandom(3);
const normal = randomNormal.source(random)();
const students = range(200).map(String);
const logits = students.map(() => 2 * normal());
const chance = (logit: number) => 1 / (1 + Math.exp(-logit));
const truth = logits.map((logit) => Number(random() < chance(logit)));
const blurred = (sd: number) => logits.map((logit) => chance(logit + sd * normal()));
const [sharp, alike, blunt] = [0.1, 0.1, 3].map(blurred);

test.each([AUC, LOG_LOSS, CORRELATION])(
  "$name is judged against the best peer, as a win, a tie or a loss",
  (figure) => {
    const margin = (ours: number[], peers: Record<string, number[]>) =>
      compareWithPeers(figure, { students, truth, ours, peers }).margin;
    expect(margin(sharp, { blunt })?.verdict).toBe("win");
    expect(margin(sharp, { blunt, alike })).toMatchObject({ peer: "alike", verdict: "tie" });
    expect(margin(blunt, { sharp })?.verdict).toBe("loss");
    expect(margin(sharp, {})).toBeUndefined();
  },
);

test("the interval of a mean loss agrees with the paired normal interval", () => {
  const lossOf = (p: number, row: number) => -Math.log(truth[row] ? p : 1 - p);
  const gains = sharp.map((p, row) => lossOf(blunt[row], row) - lossOf(p, row));
  const se = (deviation(gains) ?? 0) / Math.sqrt(gains.length);
  const { margin } = compareWithPeers(LOG_LOSS, { students, truth, ours: sharp, peers: { blunt } });
  const [low, high] = margin?.interval ?? [0, 0];
  expect(margin?.gain).toBeCloseTo(mean(gains) ?? 0, 6);
  expect((high - low) / (2 * 1.96 * se)).toBeCloseTo(1, 1);
});

test("copies of a student's cases do not narrow the interval", () => {
  const interval = (copies: number) => {
    const copied = <T>(values: T[]) => range(copies).flatMap(() => values);
    const cases = { students: copied(students), truth: copied(truth), ours: copied(sharp) };
    return compareWithPeers(LOG_LOSS, { ...cases, peers: { blunt: copied(blunt) } }).margin?.interval;
  };
  expect(interval(5)).toEqual(interval(1)?.map((end) => expect.closeTo(end, 9)));
});

test("a side that skips a case is refused", () => {
  const cases = { students, truth, ours: sharp, peers: { patchy: blunt.with(7, Number.NaN) } };
  expect(() => compareWithPeers(AUC, cases)).toThrow("patchy does not have a prediction");
});
