/** A study's names and findings in words, for its report and for the CLI. */

import { wordMessage } from "../../core/messages/index.ts";
import type {
  FigureName,
  FoldMean,
  LevelResult,
  NetworkConfiguration,
  PacingResult,
  StudyFigures,
  TargetResult,
} from "../../core/study.ts";
import { counted, decimal, formatNumber } from "../../core/text.ts";

export function configurationName({ cell, layers, units, expert }: NetworkConfiguration): string {
  return `${cell.toUpperCase()} ${layers} × ${units}${expert ? " + expert" : ""}`;
}

export const FIGURE_LABELS: Record<FigureName, string> = {
  r: "r",
  rmse: "RMSE",
  auc: "AUC",
  kappa: "Kappa",
  logLoss: "Log loss",
  competitionScore: "Competition score",
};

/** The figures that a level has, in order. */
export const figureNames = ({ linear }: Pick<TargetResult, "linear">): FigureName[] =>
  Object.keys(linear) as FigureName[];

/** What the learning curve says, in a sentence. */
export function enoughStudentsFinding({ learningCurve: { points, enough }, mainFigure }: LevelResult): string {
  const label = FIGURE_LABELS[mainFigure];
  const most = points[points.length - 1].students;
  if (enough === null)
    return points.length < 3
      ? "There are too few students here to say how many are enough."
      : "The network is not clearly better than chance, so the curve cannot say how many students are enough.";
  const rule = `twice as many would add under 0.01 to ${label}`;
  return enough <= most
    ? `About ${formatNumber(enough)} training students are enough: ${rule}.`
    : `More students would help. Extrapolating from ${formatNumber(most)}, it would take about ${formatNumber(enough)} before ${rule}.`;
}

export const withError = (figure: FoldMean | undefined): string =>
  `${decimal(figure?.mean ?? null, 3)} ± ${decimal(figure?.se ?? null, 3)}`;

export const PACING_MODELS = { network: "BiLSTM", linear: "Speed baseline" };

export const pacingLabelNote = ({ label }: PacingResult): string =>
  label === "given"
    ? "The models predict the efficient label that was given."
    : wordMessage({ code: "pacing-derived", values: { from: label } });

interface PacingRow {
  name: string;
  itemsSeen: number;
  figures: StudyFigures;
  parameters?: number;
}

export function pacingRows({ horizons }: PacingResult): PacingRow[] {
  return horizons.flatMap(({ minutes, itemsSeen, network, linear, parameters }) => [
    { name: `${PACING_MODELS.network}, ${counted(minutes, "minute")}`, itemsSeen, figures: network, parameters },
    { name: `${PACING_MODELS.linear}, ${counted(minutes, "minute")}`, itemsSeen, figures: linear },
  ]);
}
