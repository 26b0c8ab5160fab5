/** From single fits to the study's tables. As in the PISA study, a figure is taken in each fold and then averaged. */
import { ascending, deviation, groups, mean, rollups } from "d3-array";
import { linearRegression } from "simple-statistics";
import {
  type Averaged,
  type Configuration,
  type FigureName,
  type ItemResult,
  type LearningCurve,
  type LevelResult,
  meanFigure,
  type OutcomeResult,
  type StudyFigures,
  type VariabilityMeasure,
} from "../../core/study.ts";
import { correlation } from "../evaluation/figures.ts";
import type { Schedule } from "../network/spec.ts";
import { curveConfiguration, type Level } from "./design.ts";
import type { Fit } from "./fit.ts";

export interface PlacedFit extends Fit {
  /** Absent for ability. */
  item?: string;
  /** Absent for the linear baseline. */
  configuration?: Configuration;
  fold: number;
  /** Of the fold's training students: 8 except on the learning curve. */
  eighths: number;
  students: number;
}

const FIGURES = {
  test: { names: ["r", "rmse"], main: "r", chance: 0 },
  item: { names: ["auc", "kappa", "logLoss"], main: "auc", chance: 0.5 },
} as const;
/** More students are worth having while twice as many add this much to r or AUC. */
const WORTHWHILE_GAIN = 0.01;
/** Standard errors: the 99th percentile of Student's t, for a mean of five folds. */
const CLEAR_OF_CHANCE = 3.75;

export interface LevelDesign {
  level: Level;
  configurations: readonly Configuration[];
  schedule: Schedule;
}

/** Several items' fits are first averaged within each fold. */
function averaged(fits: readonly PlacedFit[], name: FigureName): Averaged {
  const byFold = rollups(
    fits,
    (own) => mean(own, ({ figures }) => figures[name]),
    ({ fold }) => fold,
  ).flatMap(([, value]) => value ?? []);
  const spread = deviation(byFold);
  return { mean: mean(byFold) ?? null, se: spread === undefined ? null : spread / Math.sqrt(byFold.length) };
}

export function outcomeResult(
  all: readonly PlacedFit[],
  { level, configurations, schedule }: LevelDesign,
): OutcomeResult {
  const fitsOf = (wanted?: Configuration): PlacedFit[] =>
    all.filter(({ configuration, eighths }) => configuration === wanted && eighths === 8);
  const figuresOf = (fits: readonly PlacedFit[]): StudyFigures =>
    Object.fromEntries(FIGURES[level].names.map((name) => [name, averaged(fits, name)]));
  const ofOneOutcome = all.every(({ item }) => item === all[0].item);
  return {
    linear: figuresOf(fitsOf()),
    configurations: configurations.map((configuration) => {
      const fits = fitsOf(configuration);
      const curve = (kind: "train" | "validation"): number[] =>
        fits[0].history.map((losses) => Number(losses[kind]?.toPrecision(4)));
      return {
        ...configuration,
        figures: figuresOf(fits),
        seconds: mean(fits, ({ seconds }) => seconds) ?? 0,
        epochs: mean(fits, ({ history }) => history.length) ?? 0,
        converged: mean(fits, ({ history }) => Number(history.length < schedule.maxEpochs)) ?? 0,
        ...(ofOneOutcome && { losses: { train: curve("train"), validation: curve("validation") } }),
      };
    }),
  };
}

export function levelResult(fits: readonly PlacedFit[], design: LevelDesign): LevelResult {
  const { main, chance } = FIGURES[design.level];
  const configuration = curveConfiguration(design.configurations);
  const points = groups(fits, ({ eighths }) => eighths)
    .sort(([a], [b]) => ascending(a, b))
    .map(([, own]) => {
      const of = (wanted?: Configuration): Averaged =>
        averaged(
          own.filter((fit) => fit.configuration === wanted),
          main,
        );
      return { students: Math.round(mean(own, (fit) => fit.students) ?? 0), network: of(configuration), linear: of() };
    });
  const learningCurve = { configuration, points, enough: enoughStudents(points, chance) };
  return { mainFigure: main, ...outcomeResult(fits, design), learningCurve };
}

/**
 * Fits figure = ceiling − b/√n. Twice the students then add b(1 − 1/√2)/√n, which is solved for n. The answer is
 * rounded to two figures, and is never below the smallest size tried.
 */
export function enoughStudents(
  points: readonly Omit<LearningCurve["points"][number], "linear">[],
  chance: number,
): number | null {
  const known = points.flatMap(({ students, network }) =>
    network.mean === null ? [] : [[students ** -0.5, network.mean]],
  );
  const { mean: figure, se } = points[points.length - 1].network;
  if (known.length < 3 || figure === null || figure - CLEAR_OF_CHANCE * (se ?? 0) <= chance) return null;
  const b = Math.max(0, -linearRegression(known).m);
  const students = Number((((b * (1 - Math.SQRT1_2)) / WORTHWHILE_GAIN) ** 2).toPrecision(2));
  return Math.max(points[0].students, Math.round(students));
}

export function variabilityCorrelations(items: readonly ItemResult[]): Record<VariabilityMeasure, number | null> {
  const known = items.flatMap((item) => {
    const auc = meanFigure(item.configurations, "auc");
    return auc === null ? [] : [{ item, auc }];
  });
  const against = (measure: VariabilityMeasure): number | null => {
    const r = correlation(
      known.map(({ item }) => item[measure]),
      known.map(({ auc }) => auc),
    );
    return known.length > 2 && Number.isFinite(r) ? r : null;
  };
  return {
    meanActions: against("meanActions"),
    distinctActions: against("distinctActions"),
    commonestActionShare: against("commonestActionShare"),
    commonestScoreShare: against("commonestScoreShare"),
  };
}
