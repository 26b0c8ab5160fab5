/** The results of `workings study`, as plain JSON. They hold no student's id, log or mark. */

import { InputError } from "./errors.ts";
import { currentVersion, type Migrations, migrate } from "./migrate.ts";
import type { ItemVariability } from "./model-card.ts";
import type { PacingSource } from "./pace/model.ts";

const STUDY_MIGRATIONS: Migrations = [];
export const STUDY_VERSION: number = currentVersion(STUDY_MIGRATIONS);

export interface NetworkConfiguration {
  cell: "rnn" | "gru" | "lstm";
  layers: 1 | 2;
  units: number;
  /** Whether expert features are joined at the output. */
  expert: boolean;
}

/** A mean over folds, with its standard error. `null` where no fold could give it, such as AUC on one class. */
export interface FoldMean {
  mean: number | null;
  se: number | null;
}

/** For ability, `r` and `rmse` (in SDs of ability). For items, `auc`, `kappa` and `logLoss`. For pacing, `competitionScore` too. */
export type FigureName = "r" | "rmse" | "auc" | "kappa" | "logLoss" | "competitionScore";
export type StudyFigures = Partial<Record<FigureName, FoldMean>>;

export interface InputImportance {
  name: string;
  kind: "action" | "expert";
  /** The mean absolute Shapley value: in SDs of ability, or log-odds of the highest score against the lowest. */
  importance: number;
}

export interface ShapSummary {
  /** The actions' share of all inputs' importance. The rest is the expert features'. */
  sequenceShare: number;
  /** The ten most important. */
  top: InputImportance[];
}

export interface ConfigurationResult extends NetworkConfiguration {
  figures: StudyFigures;
  /** Means for one fit. */
  seconds: number;
  epochs: number;
  /** The share of fits that stopped because they no longer improved, before the last epoch allowed. */
  converged: number;
  /** The weights that training can move. Absent from a study by release 0.1. */
  parameters?: number;
  /** In the first fold, for the learning curve's network with and without expert features. Absent from a mean over items. */
  shap?: ShapSummary;
  /** By epoch, in the first fold. Absent from a mean over items. */
  losses?: { train: number[]; validation: number[] };
}

export interface TargetResult {
  /** A ridge or logistic regression on actions, pairs of actions and expert features. */
  linear: StudyFigures;
  configurations: ConfigurationResult[];
}

export interface LearningCurve {
  configuration: NetworkConfiguration;
  /** The level's main figure, by the number of students that it was trained on. */
  points: { students: number; network: FoldMean; linear: FoldMean }[];
  /**
   * The number of students past which twice as many would add under 0.01 to the main figure. Above the last point it
   * is an extrapolation. `null` where there are too few points, or the network is not clearly above chance.
   */
  enough: number | null;
}

export interface LevelResult extends TargetResult {
  mainFigure: "r" | "auc";
  learningCurve: LearningCurve;
}

export interface ItemResult extends TargetResult, ItemVariability {}

export type VariabilityMeasure = Exclude<keyof ItemVariability, "item" | "students">;

interface PacingHorizon {
  minutes: number;
  /** The mean number of items that a student had seen by then. */
  itemsSeen: number;
  /** The NAEP study's bidirectional LSTM, and a logistic regression on summaries of speed. */
  network: StudyFigures;
  linear: StudyFigures;
  /** The network's, as means for one fit. */
  parameters: number;
  epochs: number;
  seconds: number;
}

export interface PacingResult {
  label: "given" | PacingSource;
  efficientShare: number;
  horizons: PacingHorizon[];
}

export interface Study {
  format: "workings-study";
  version: number;
  students: number;
  folds: number;
  optimiser: "workings" | "published";
  seed: number;
  /** Ability from the whole test's log. On `theta`, the ability to predict is IRT's estimate from the marks. */
  test?: LevelResult & { scale: "outcome" | "theta" };
  /** Each item's score from its own log. The level's own figures are means over the items. */
  item?: LevelResult & {
    items: ItemResult[];
    /** Pearson's r over items, between each measure and the mean AUC of the configurations. */
    variability: Record<VariabilityMeasure, number | null>;
  };
  /** Whether a student goes on to use their time well, from the first minutes of their log. */
  pacing?: PacingResult;
  /** Items with a log that could not be studied: too few students with a score, or nearly all with the same one. */
  itemsLeftOut: string[];
}

/**
 * Brings a stored study up to date.
 *
 * @throws InputError where it is not a study, or a later release wrote it.
 */
export function migrateStudy(stored: { format?: unknown; version?: unknown }): Study {
  if (stored?.format !== "workings-study")
    throw new InputError("This is not a study. Give the contents of study.json.");
  return migrate(stored, STUDY_MIGRATIONS, "The study");
}

/** A figure's mean over several configurations, leaving out those that could not give it. */
export function meanFigure(results: readonly ConfigurationResult[], name: FigureName): number | null {
  const values = results.flatMap(({ figures }) => figures[name]?.mean ?? []);
  return values.length > 0 ? values.reduce((a, b) => a + b) / values.length : null;
}
