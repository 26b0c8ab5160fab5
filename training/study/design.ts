/** What the PISA study varied, and how it trained. */
import { cross } from "d3-array";
import { clamp } from "../../core/maths.ts";
import type { NetworkConfiguration, Study } from "../../core/study.ts";
import { STUDY_SCHEDULE } from "../logs/networks.ts";
import type { Schedule } from "../network/spec.ts";

export type StudyLevel = "item" | "test";

export interface ConfigurationFilter {
  /** Study only these cells. */
  cells?: readonly NetworkConfiguration["cell"][];
  /** Study only networks of so many layers. */
  layers?: NetworkConfiguration["layers"];
}

const UNITS: Record<StudyLevel, number[]> = { item: [10, 20], test: [50, 100] };

/** 24, unless filtered. */
export function configurationsOf(level: StudyLevel, { cells, layers }: ConfigurationFilter): NetworkConfiguration[] {
  const shapes = cross(["rnn", "gru", "lstm"] as const, [1, 2] as const).filter(
    ([cell, count]) => (cells?.includes(cell) ?? true) && count === (layers ?? count),
  );
  return shapes.flatMap(([cell, layers]) =>
    cross(UNITS[level], [false, true], (units, expert) => ({ cell, layers, units, expert })),
  );
}

/** The learning curve follows the smallest LSTM with expert features. It is chosen before any result is seen. */
export function curveConfiguration(configurations: readonly NetworkConfiguration[]): NetworkConfiguration {
  const withExpert = configurations.filter(({ expert }) => expert);
  return withExpert.find(({ cell }) => cell === "lstm") ?? withExpert[0];
}

/** SHAP is worked out for that network, with and without its expert features. */
export function isExplained(one: NetworkConfiguration, all: readonly NetworkConfiguration[]): boolean {
  const { cell, layers, units } = curveConfiguration(all);
  return one.cell === cell && one.layers === layers && one.units === units;
}

/** The learning curve's sizes, in eighths of a fold's training students. */
export const ALL_EIGHTHS = 8;
export const CURVE_EIGHTHS: readonly number[] = [ALL_EIGHTHS, 4, 2, 1];
export const MIN_CURVE_STUDENTS = 30;

const PUBLISHED_SCHEDULE: Schedule = {
  minEpochs: 1,
  maxEpochs: 10_000,
  patience: 5,
  minGain: 0,
  batchSize: 32,
  learningRate: 1e-4,
  rateShape: "constant",
  optimiser: "adamw",
  weightDecay: 0,
  clipNorm: Number.POSITIVE_INFINITY,
  averagedEpochs: 0,
  lengthJitter: STUDY_SCHEDULE.lengthJitter,
  maxSteps: STUDY_SCHEDULE.maxSteps,
};

/** A network that reads actions alone is flat for about so many rows, which in a small cohort outlasts its patience. */
const ROWS_BEFORE_STOPPING = 3000;
/** The item level's networks are small, and take a higher rate. */
const ITEM_LEARNING_RATE = 8e-3;

export function scheduleOf(level: StudyLevel | "pacing", optimiser: Study["optimiser"], students: number): Schedule {
  if (optimiser === "published")
    return level === "pacing" ? { ...PUBLISHED_SCHEDULE, optimiser: "adadelta", learningRate: 1 } : PUBLISHED_SCHEDULE;
  const minEpochs = clamp(Math.round(ROWS_BEFORE_STOPPING / students), STUDY_SCHEDULE.minEpochs, 30);
  return { ...STUDY_SCHEDULE, minEpochs, ...(level === "item" && { learningRate: ITEM_LEARNING_RATE }) };
}
