/**
 * Workings beside its peers, on the same held-out cases and by the same code. The margin over the best peer has a paired
 * percentile bootstrap interval (Efron and Tibshirani 1993, chapter 13). Students are drawn whole, since one student's
 * items are not independent. The models are not fitted again, so the interval is for these fits on other students.
 */
import { quantile, range } from "d3-array";
import { seededRandom } from "../core/random.ts";
import { auc, correlation, logLoss } from "../training/evaluation/figures.ts";
import { printRow } from "./table.ts";

type Numbers = ArrayLike<number>;

/** A case is a student, or a student's item. Every list has one entry for each case, in the same order. */
export interface HeldOutCases {
  students: readonly string[];
  truth: Numbers;
  ours: Numbers;
  /** By the name to print. Empty where no peer was run. */
  peers: Record<string, Numbers>;
}

export interface Figure {
  name: string;
  digits: number;
  higherIsBetter: boolean;
  /** Given each student's cases, returns the figure on any sample of the students, by their places. */
  onSamples(predicted: Numbers, truth: Numbers, casesOf: number[][]): (sample: number[]) => number;
}

export interface Margin {
  peer: string;
  /** Above 0 where Workings is better, whichever way the figure runs. */
  gain: number;
  /** 95%. */
  interval: [number, number];
  verdict: "win" | "tie" | "loss";
}

export interface Comparison {
  ours: number;
  /** The best first. */
  peers: { name: string; value: number }[];
  margin?: Margin;
}

const DRAWS = 1000;
const SEED = 1;

const pick = (values: Numbers, cases: number[]): number[] => cases.map((index) => values[index]);

const pooled =
  (figure: (predicted: Numbers, truth: Numbers) => number): Figure["onSamples"] =>
  (predicted, truth, casesOf) =>
  (sample) => {
    const cases = sample.flatMap((student) => casesOf[student]);
    return figure(pick(predicted, cases), pick(truth, cases));
  };

export const AUC: Figure = { name: "AUC", digits: 4, higherIsBetter: true, onSamples: pooled(auc) };
export const CORRELATION: Figure = { name: "r", digits: 3, higherIsBetter: true, onSamples: pooled(correlation) };
export const LOG_LOSS: Figure = {
  name: "log loss",
  digits: 4,
  higherIsBetter: false,
  // Each student's loss is summed once, so a draw costs the same however many items there are.
  onSamples(predicted, truth, casesOf) {
    const losses = casesOf.map((cases) => cases.length * logLoss(pick(predicted, cases), pick(truth, cases)));
    return (sample) =>
      sample.reduce((total, student) => total + losses[student], 0) /
      sample.reduce((total, student) => total + casesOf[student].length, 0);
  },
};

/** The best peer is chosen on these very cases, which favours the peers. An interval that holds 0 is a tie. */
export function compareWithPeers(figure: Figure, { students, truth, ours, peers }: HeldOutCases): Comparison {
  const casesOf = [...Map.groupBy(range(students.length), (index) => students[index]).values()];
  const measure = (name: string, predicted: Numbers): { name: string; value: number; on(sample: number[]): number } => {
    if (predicted.length !== students.length || !Array.from(predicted).every(Number.isFinite))
      throw new Error(`${name} does not have a prediction for each of the ${students.length} cases.`);
    const on = figure.onSamples(predicted, truth, casesOf);
    return { name, value: on(range(casesOf.length)), on };
  };
  const sign = figure.higherIsBetter ? 1 : -1;
  const own = measure("Workings", ours);
  const others = Object.entries(peers)
    .map(([name, predicted]) => measure(name, predicted))
    .sort((a, b) => sign * (b.value - a.value));
  const comparison = { ours: own.value, peers: others.map(({ name, value }) => ({ name, value })) };
  const [best] = others;
  if (!best) return comparison;

  const random = seededRandom(SEED);
  const gains = range(DRAWS).map(() => {
    const sample = casesOf.map(() => Math.floor(random() * casesOf.length));
    return sign * (own.on(sample) - best.on(sample));
  });
  const [low, high] = [0.025, 0.975].map((share) => quantile(gains, share) ?? Number.NaN);
  const verdict = low > 0 ? "win" : high < 0 ? "loss" : "tie";
  const gain = sign * (own.value - best.value);
  return { ...comparison, margin: { peer: best.name, gain, interval: [low, high], verdict } };
}

/** Prints one row: our figure with its margin and verdict, and every peer's figure. */
export function printComparison(label: string, figure: Figure, cases: HeldOutCases, target = ""): Comparison {
  const comparison = compareWithPeers(figure, cases);
  const { ours, peers, margin } = comparison;
  const signed = (value: number): string => `${value < 0 ? "" : "+"}${value.toFixed(figure.digits)}`;
  const verdict = margin
    ? `: a ${margin.verdict}, gain ${signed(margin.gain)} (95%: ${margin.interval.map(signed).join(" to ")})`
    : "";
  printRow(
    `${label}: ${figure.name}`,
    `${ours.toFixed(figure.digits)}${verdict}`,
    peers.map(({ name, value }) => `${name} ${value.toFixed(figure.digits)}`).join("; "),
    target,
  );
  return comparison;
}
