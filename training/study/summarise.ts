/** From single fits to the study's tables. As in the PISA study, a figure is taken in each fold and then averaged. */
import { ascending, deviation, groups, mean, rollups } from "d3-array";
import { linearRegression } from "simple-statistics";
import {
  type FigureName,
  type FoldMean,
  type ItemResult,
  type LearningCurve,
  type LevelResult,
  meanFigure,
  type NetworkConfiguration,
  type StudyFigures,
  type TargetResult,
  type VariabilityMeasure,
} from "../../core/study.ts";
import { correlation } from "../evaluation/figures.ts";
import type { Schedule } from "../network/spec.ts";
import { ALL_EIGHTHS, curveConfiguration, type StudyLevel } from "./design.ts";
import type { FitResult } from "./fit.ts";

export interface FitRecord extends FitResult {
  /** Absent for ability. */
  item?: string;
  /** Absent for the linear baseline. */
  configuration?: NetworkConfiguration;
  fold: number;
  /** Of the fold's training students: 8 except on the learning curve. */
  eighths: number;
  students: number;
  parameters?: number;
}

const LEVEL_FIGURES = {
  test: { names: ["r", "rmse"], main: "r", chance: 0 },
  item: { names: ["auc", "kappa", "logLoss"], main: "auc", chance: 0.5 },
} as const;
/** More students are worth having while twice as many add this much to r or AUC. */
const WORTHWHILE_GAIN = 0.01;
/** Standard errors: the 99th percentile of Student's t, for a mean of five folds. */
const SIGNIFICANT_T = 3.75;

export interface LevelDesign {
  level: StudyLevel;
  configurations: readonly NetworkConfiguration[];
  schedule: Schedule;
}

/** Several items' fits are first averaged within each fold. */
export function meanOverFolds(fits: readonly Pick<FitRecord, "fold" | "figures">[], name: FigureName): FoldMean {
  const byFold = rollups(
    fits,
    (own) => mean(own, ({ figures }) => figures[name]),
    ({ fold }) => fold,
  ).flatMap(([, value]) => value ?? []);
  const spread = deviation(byFold);
  return { mean: mean(byFold) ?? null, se: spread === undefined ? null : spread / Math.sqrt(byFold.length) };
}

export function targetResult(
  all: readonly FitRecord[],
  { level, configurations, schedule }: LevelDesign,
): TargetResult {
  const fitsOf = (wanted?: NetworkConfiguration): FitRecord[] =>
    all.filter(({ configuration, eighths }) => configuration === wanted && eighths === ALL_EIGHTHS);
  const figuresOf = (fits: readonly FitRecord[]): StudyFigures =>
    Object.fromEntries(LEVEL_FIGURES[level].names.map((name) => [name, meanOverFolds(fits, name)]));
  const ofOneTarget = all.every(({ item }) => item === all[0].item);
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
        parameters: Math.round(mean(fits, ({ parameters }) => parameters) ?? 0),
        ...(ofOneTarget && fits[0].shap && { shap: fits[0].shap }),
        ...(ofOneTarget && { losses: { train: curve("train"), validation: curve("validation") } }),
      };
    }),
  };
}

export function levelResult(fits: readonly FitRecord[], design: LevelDesign): LevelResult {
  const { main, chance } = LEVEL_FIGURES[design.level];
  const configuration = curveConfiguration(design.configurations);
  const points = groups(fits, ({ eighths }) => eighths)
    .sort(([a], [b]) => ascending(a, b))
    .map(([, own]) => {
      const of = (wanted?: NetworkConfiguration): FoldMean =>
        meanOverFolds(
          own.filter((fit) => fit.configuration === wanted),
          main,
        );
      return { students: Math.round(mean(own, (fit) => fit.students) ?? 0), network: of(configuration), linear: of() };
    });
  const learningCurve = { configuration, points, enough: enoughStudents(points, chance) };
  return { mainFigure: main, ...targetResult(fits, design), learningCurve };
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
  if (known.length < 3 || figure === null || figure - SIGNIFICANT_T * (se ?? 0) <= chance) return null;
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
