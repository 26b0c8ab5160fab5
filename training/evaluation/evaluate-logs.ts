/** Cross-validation of the whole of training: nothing of a test fold reaches its vocabulary, scales, models or blend. */
import { firstMinutes, type LabelledAttempt, studentCount } from "../../core/attempt.ts";
import type { Bundle } from "../../core/bundle.ts";
import { InputError, isInputError } from "../../core/errors.ts";
import type { HeldOutFigures, LogFigures } from "../../core/figures.ts";
import { extractFeatures } from "../../core/logs/attempt-features.ts";
import type { PacingSource } from "../../core/pace/model.ts";
import { chunkAttempts, openModels } from "../../core/scorer.ts";
import { loadOnnxRuntime } from "../../runtime/onnx.ts";
import { bundleOf, fitModels } from "../fit-models.ts";
import { derivedPacingPredictions } from "../pace/predictions.ts";
import { type TrainOptions, withFitContext } from "../train.ts";
import { foldsOf } from "./folds.ts";
import { addPredictions, noPredictions, type Predictions } from "./predictions.ts";
import { figuresOf, summariseEvaluation } from "./summarise.ts";

export interface EvaluateOptions extends Omit<TrainOptions, "anchor" | "omittedAsZero"> {
  /** An existing bundle to judge on all the attempts, with no training. They should be ones that it has not seen. */
  model?: Bundle;
  /** How many stratified folds to make, where the attempts carry none. 5 by default. */
  folds?: number;
  /** Also give the figures after each of these minutes of an attempt. */
  minutes?: readonly number[];
}

export interface LogEvaluation extends HeldOutFigures {
  students: number;
  /** 0 where an existing bundle was judged. */
  folds: number;
  /** Set where no `efficient` was given, and the label of pacing was derived from the logs. */
  pacingDerivedFrom?: PacingSource;
  afterMinutes: (LogFigures & { minutes: number })[];
}

/** A bundle, and attempts that it was not trained on. */
export interface HeldOutPart {
  bundle: Bundle;
  attempts: readonly LabelledAttempt[];
}

/**
 * Gives `use` each fold with a bundle trained on the others or, with `model`, that bundle and all the attempts.
 *
 * @returns The number of folds: 0 with `model`.
 */
export async function forEachHeldOut(
  attempts: readonly LabelledAttempt[],
  options: EvaluateOptions,
  use: (part: HeldOutPart, fold: number) => Promise<void>,
): Promise<number> {
  if (options.model) return use({ bundle: options.model, attempts }, 0).then(() => 0);
  return withFitContext(attempts, options, async (context) => {
    const folds = foldsOf(attempts, options.folds ?? 5, context.seed);
    for (let fold = 0; fold < folds.count; fold++) {
      context.onProgress("Cross-validating", fold, folds.count);
      const training = attempts.filter((_, row) => folds.of[row] !== fold);
      const fitted = await fitModels(training, { ...context, onProgress: () => {} }).catch((error) => {
        if (!isInputError(error)) throw error;
        throw new InputError(`With a fold left out, ${studentCount(training)} students remain. ${error.message}`);
      });
      await use(
        { bundle: await bundleOf(fitted), attempts: attempts.filter((_, row) => folds.of[row] === fold) },
        fold,
      );
    }
    return folds.count;
  });
}

export async function evaluateLogs(
  attempts: readonly LabelledAttempt[],
  options: EvaluateOptions = {},
): Promise<LogEvaluation> {
  const { minutes = [] } = options;
  const horizons = [undefined, ...minutes].map((cut) => ({ minutes: cut, predictions: noPredictions() }));
  // Logs without times are refused now, not after the first fold.
  for (const cut of minutes) for (const attempt of attempts) firstMinutes(attempt, cut);
  // Figures of the user's own label must never be pooled with those of a derived one.
  const derivesPacing = attempts.every(({ efficient }) => efficient === undefined);
  let pacingDerivedFrom: PacingSource | undefined;
  const folds = await forEachHeldOut(attempts, options, async (part, fold) => {
    await predictHeldOut(part, fold, horizons);
    const pace = derivesPacing ? part.bundle.manifest.pace : undefined;
    pacingDerivedFrom ??= pace?.efficiency?.split.source;
    for (const { minutes: cut, predictions } of horizons)
      predictions.pacing = predictions.pacing.concat(derivedPacingPredictions(pace, part.attempts, fold, cut));
  });
  return {
    students: studentCount(attempts),
    folds,
    pacingDerivedFrom,
    ...summariseEvaluation(horizons[0].predictions),
    afterMinutes: minutes.map((cut, k) => ({ minutes: cut, ...figuresOf(horizons[k + 1].predictions) })),
  };
}

async function predictHeldOut(
  { bundle, attempts: test }: HeldOutPart,
  fold: number,
  horizons: { minutes?: number; predictions: Predictions }[],
): Promise<void> {
  const models = await openModels(bundle, await loadOnnxRuntime(), true);
  try {
    const { logs, runner } = models;
    for (const slice of chunkAttempts(test)) {
      for (const { minutes, predictions } of horizons) {
        const seen = minutes === undefined ? slice : slice.map((attempt) => firstMinutes(attempt, minutes));
        const memberPredictions =
          logs && runner ? await runner.run(seen.map((attempt) => extractFeatures(logs.index, attempt))) : [];
        await addPredictions(
          predictions,
          models,
          slice,
          memberPredictions,
          slice.map(() => fold),
          minutes !== undefined,
        );
      }
    }
  } finally {
    await models.release();
  }
}
