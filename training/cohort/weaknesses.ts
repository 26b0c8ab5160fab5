/**
 * Where a student fell below what their other marks predict. Each topic and each question is tested against the
 * ability that the rest of the paper shows: p = P(this mark or less | the other marks). A student's tests share one
 * budget of false alarms, so that under 5% of students with no real gap are told of one.
 */
import { sum } from "d3-array";
import type { Shortfall, Weakness } from "../../core/cohort/analysis.ts";
import { roundMark } from "../../core/cohort/sheet.ts";
import type { MatrixItem } from "../../core/marks/matrix.ts";
import { softmaxInPlace } from "../../core/maths.ts";
import { addTo, averaged, type Curve, type Curves, type Evidence } from "./curves.ts";
import type { Topic } from "./figures.ts";

const FALSE_ALARMS = 0.045;
/** A topic holds more marks than a question, so its test is the likelier to find a real gap. */
const TOPICS_SHARE = 0.75;
const FEWEST_OTHER_MARKS = 3;
/** Nearer to the prediction than this many SDs, no mark is rare enough to need its exact chance. */
const SCREEN = 1.3;
const NEGLIGIBLE = 1e-7;
/** Marks that are not whole or half are added up on this many steps. */
const STEPS = 200;

export interface Shortfalls {
  topics: Shortfall[];
  weaknesses: Weakness[];
  /** By column: the mark that the other marks predict. NaN where there is no mark or no curve. */
  expected: Float32Array;
}

export function findShortfalls(
  curves: Curves,
  evidence: Evidence,
  marks: Float64Array,
  questions: readonly MatrixItem[],
  topics: readonly Topic[],
): Shortfalls {
  const shortfall = (id: string, columns: number[], expected: number): Shortfall => ({
    id,
    marks: roundMark(sum(columns, (column) => marks[column])),
    outOf: roundMark(sum(columns, (column) => questions[column].max)),
    expected: Math.round(expected * 100) / 100,
  });
  const canTest = (count: number): boolean => evidence.columns.length - count >= FEWEST_OTHER_MARKS;
  const sat = topics
    .map(({ topic, columns }) => ({ topic, columns: columns.filter((column) => evidence.scores[column] >= 0) }))
    .filter(({ columns }) => columns.length > 0);
  const tested = sat.filter(({ columns }) => columns.length > 1 && canTest(columns.length));
  const weaknesses: Weakness[] = [];
  const posterior = new Float64Array(evidence.posterior.length);
  const byTopic = sat.map((topic) => {
    leaveOut(topic.columns, curves, evidence, posterior);
    const { mean, sd } = averaged(curves.momentsOf(topic.columns), posterior);
    const result = shortfall(topic.topic, topic.columns, mean);
    const isLow = tested.includes(topic) && result.marks < mean - SCREEN * sd;
    const level = (FALSE_ALARMS * TOPICS_SHARE) / tested.length;
    if (isLow && midP(curves, evidence, topic.columns, posterior) <= level)
      weaknesses.push({ kind: "topic", ...result });
    return result;
  });
  const expected = new Float32Array(questions.length).fill(Number.NaN);
  const predictions = evidence.columns.map((column) => predict(curves.questions[column] as Curve, evidence, column));
  const level = taroneLevel(predictions, FALSE_ALARMS * (tested.length > 0 ? 1 - TOPICS_SHARE : 1));
  evidence.columns.forEach((column, index) => {
    const { mean, p } = predictions[index];
    expected[column] = mean;
    if (canTest(1) && p <= level)
      weaknesses.push({ kind: "question", ...shortfall(questions[column].id, [column], mean) });
  });
  return { topics: byTopic, weaknesses, expected };
}

/** Writes into `posterior` what the other marks say of ability. */
function leaveOut(
  columns: number[],
  curves: Curves,
  { logPosterior, scores }: Evidence,
  posterior: Float64Array,
): void {
  posterior.set(logPosterior);
  for (const column of columns) addTo(posterior, (curves.questions[column] as Curve).logChance[scores[column]], -1);
  softmaxInPlace(posterior);
}

interface Prediction {
  mean: number;
  p: number;
  /** The p of a mark of 0: the least that this question could give. */
  leastP: number;
}

function predict(curve: Curve, { posterior, scores }: Evidence, column: number): Prediction {
  const [own, atMost, none] = [curve.chance[scores[column]], curve.atMost[scores[column]], curve.atMost[0]];
  let [total, mean, p, leastP] = [0, 0, 0, 0];
  for (let node = 0; node < posterior.length; node++) {
    const weight = posterior[node] / own[node];
    total += weight;
    mean += weight * curve.mean[node];
    p += weight * atMost[node];
    leastP += weight * none[node];
  }
  return { mean: mean / total, p: p / total, leastP: leastP / total };
}

/** Bonferroni's level, shared only among the questions on which even a 0 could reach it (Tarone's method). */
function taroneLevel(predictions: Prediction[], budget: number): number {
  let tests = 1;
  while (sum(predictions, ({ leastP }) => Number(leastP <= budget / tests)) > tests) tests++;
  return budget / tests;
}

/**
 * P(the questions add up to less than they did) + half of P(the same), by convolving their score chances at each
 * ability. Counting all of the second, with so few possible totals, would leave most of the budget unspent.
 */
function midP(curves: Curves, { scores }: Evidence, columns: number[], posterior: Float64Array): number {
  const used = columns.map((column) => curves.questions[column] as Curve);
  const values = used.flatMap(({ scoreValues }) => scoreValues);
  const fine = sum(used, ({ scoreValues }) => scoreValues.at(-1)) / STEPS;
  const step = [1, 0.5].find((size) => size >= fine && values.every((value) => value % size === 0)) ?? fine;
  const steps = used.map(({ scoreValues }) => scoreValues.map((value) => Math.round(value / step)));
  const scored = sum(columns, (column, index) => steps[index][scores[column]]);
  const sums = new Float64Array(scored + 1);
  let chance = 0;
  posterior.forEach((weight, node) => {
    if (weight < NEGLIGIBLE) return;
    sums.fill(0)[0] = 1;
    used.forEach((curve, index) => {
      // Downwards, so that each sum is rebuilt from ones not yet changed.
      for (let total = scored; total >= 0; total--) {
        let next = 0;
        for (let k = 0; k < steps[index].length && steps[index][k] <= total; k++)
          next += sums[total - steps[index][k]] * curve.chance[k][node];
        sums[total] = next;
      }
    });
    chance += weight * (sum(sums) - sums[scored] / 2);
  });
  return chance;
}
