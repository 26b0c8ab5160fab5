/** The NAEP study on the user's data: its bidirectional LSTM, trained once for each horizon, beside a model of speed. */
import { mean, range } from "d3-array";
import type { ActionKinds } from "../../core/actions.ts";
import { firstMinutes, type LabelledAttempt } from "../../core/attempt.ts";
import { laterPartStart } from "../../core/pace/efficiency.ts";
import type { PacingSource } from "../../core/pace/model.ts";
import type { PacingResult, StudyFigures } from "../../core/study.ts";
import { competitionScore } from "../evaluation/figures.ts";
import type { Folds } from "../evaluation/folds.ts";
import { featureScalesFor } from "../logs/linear.ts";
import { defaultSpec } from "../logs/networks.ts";
import { MIN_STUDENTS } from "../logs/targets.ts";
import type { Schedule } from "../network/spec.ts";
import { fitPace } from "../pace/fit-pace.ts";
import { chooseSplit, deriveLabels, EFFICIENT } from "../pace/labels.ts";
import type { FitResult, RunFit } from "./fit.ts";
import { contentHashOf, foldDataOf, foldFeaturesOf } from "./fold-data.ts";
import { parameterCount } from "./parameters.ts";
import { meanOverFolds } from "./summarise.ts";

export const PACING_MINUTES: readonly number[] = [10, 20, 30];
/** The network and its baseline. */
export const FITS_A_HORIZON = 2;

interface PacingDesign {
  minutes: readonly number[];
  schedule: Schedule;
  actionKinds?: ActionKinds;
  seed: number;
}

interface PacingLabels {
  source: "given" | PacingSource;
  /** As much of each attempt as a model may read. */
  readable: readonly LabelledAttempt[];
  /** 1 for efficient, 0 for not, and NaN where there is no label. */
  values: number[];
}

const isTimed = ({ events }: LabelledAttempt): boolean => events.some(({ time }) => time !== undefined);

/** The user's labels or, with none, those derived by the percentiles of `training`. Undefined where either kind is too rare. */
export function pacingLabels(
  attempts: readonly LabelledAttempt[],
  training: readonly LabelledAttempt[],
  options: Pick<PacingDesign, "actionKinds" | "seed">,
): PacingLabels | undefined {
  const labels = attempts.some(({ efficient }) => efficient !== undefined)
    ? { source: "given" as const, readable: attempts, values: attempts.map(({ efficient }) => Number(efficient)) }
    : derivedLabels(attempts, training, options);
  if (!labels) return undefined;
  const values = labels.values.map((value, row) => (isTimed(attempts[row]) ? value : Number.NaN));
  const isCommon = (kind: number): boolean => values.filter((value) => value === kind).length >= MIN_STUDENTS;
  return isCommon(0) && isCommon(1) ? { ...labels, values } : undefined;
}

function derivedLabels(
  attempts: readonly LabelledAttempt[],
  training: readonly LabelledAttempt[],
  options: Pick<PacingDesign, "actionKinds" | "seed">,
): PacingLabels | undefined {
  const model = fitPace(training, { ...options, derivePacing: false })?.model;
  const split = model && chooseSplit(training, model);
  if (!split) return undefined;
  return {
    source: split.source,
    readable: attempts.map((attempt) => ({
      ...attempt,
      events: attempt.events.slice(0, laterPartStart(attempt, split, model)),
    })),
    values: deriveLabels(attempts, split, model).map((label) =>
      Number.isNaN(label) ? label : Number(label === EFFICIENT),
    ),
  };
}

interface PacingFit {
  minutes: number;
  fold: number;
  network: FitResult;
  linear: FitResult;
  parameters: number;
  itemsSeen: number;
}

/** Undefined where no fold has enough students of each kind. */
export async function studyPacing(
  attempts: readonly LabelledAttempt[],
  folds: Folds,
  design: PacingDesign,
  runFit: RunFit,
): Promise<PacingResult | undefined> {
  const fits: PacingFit[] = [];
  let labels: PacingLabels | undefined;
  for (const fold of range(folds.count)) {
    const training = range(attempts.length).filter((row) => folds.of[row] !== fold);
    const test = range(attempts.length).filter((row) => folds.of[row] === fold);
    const own = pacingLabels(
      attempts,
      training.map((row) => attempts[row]),
      design,
    );
    if (!own) continue;
    labels = own;
    const horizons = design.minutes.map(async (minutes): Promise<PacingFit[]> => {
      const seen = own.readable.map((attempt) => (isTimed(attempt) ? firstMinutes(attempt, minutes) : attempt));
      const features = foldFeaturesOf(seen, training, test, design.actionKinds);
      const foldData = foldDataOf(features, { pacing: true, outputs: 2, values: own.values }, design.seed);
      if (!foldData) return [];
      const data = contentHashOf(foldData);
      const spec = defaultSpec(features.index, "pacing", foldData.training);
      const { schedule } = design;
      const [network, linear] = await Promise.all([
        runFit({ data, pacing: "network", schedule }, { foldData, model: { spec, schedule } }),
        runFit(
          { data, pacing: "speed" },
          { foldData, model: { featureScales: featureScalesFor(features.index, "pacing", "summary") } },
        ),
      ]);
      const itemsSeen = mean(features.test, (student) => student.features.logs.length) ?? 0;
      return [
        { minutes, fold, network, linear, parameters: parameterCount(spec, foldData.training.rows.tokens), itemsSeen },
      ];
    });
    fits.push(...(await Promise.all(horizons)).flat());
  }
  if (!labels || fits.length === 0) return undefined;
  return {
    label: labels.source,
    efficientShare: mean(labels.values) ?? 0,
    horizons: Array.from(
      Map.groupBy(fits, ({ minutes }) => minutes),
      ([minutes, own]) => ({
        minutes,
        itemsSeen: mean(own, ({ itemsSeen }) => itemsSeen) ?? 0,
        network: figuresOf(own, "network"),
        linear: figuresOf(own, "linear"),
        parameters: Math.round(mean(own, ({ parameters }) => parameters) ?? 0),
        epochs: mean(own, ({ network }) => network.history.length) ?? 0,
        seconds: mean(own, ({ network }) => network.seconds) ?? 0,
      }),
    ),
  };
}

function figuresOf(fits: readonly PacingFit[], model: "network" | "linear"): StudyFigures {
  const byFold = fits.map(({ fold, [model]: { figures } }) => ({
    fold,
    figures: { ...figures, competitionScore: competitionScore(figures.auc ?? Number.NaN, figures.kappa ?? 0) },
  }));
  const names = ["auc", "kappa", "logLoss", "competitionScore"] as const;
  return Object.fromEntries(names.map((name) => [name, meanOverFolds(byFold, name)]));
}
