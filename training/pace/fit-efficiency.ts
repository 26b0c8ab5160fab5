/** Fits the regression of a derived label on the earlier part of each attempt, and cross-validates it for the card. */
import { range } from "d3-array";
import type { Attempt } from "../../core/attempt.ts";
import { earlierProgress, efficiencyChances, efficiencyFeatures } from "../../core/pace/efficiency.ts";
import type { EfficiencyModel, PaceModel, PacingCard } from "../../core/pace/model.ts";
import { seededRandom } from "../../core/random.ts";
import { auc, calibrationBins, calibrationError, logLoss } from "../evaluation/figures.ts";
import { stratifiedFolds } from "../evaluation/folds.ts";
import { toFiveFigures } from "../manifest-numbers.ts";
import { chooseSplit, deriveLabels, EFFICIENT } from "./labels.ts";
import { fitMultinomial } from "./multinomial.ts";

/** With fewer students of either kind, the weights would be all prior. */
const FEWEST_OF_EACH_KIND = 10;
const FOLDS = 4;
/** A live attempt is part of the way through, so each student is also seen at one such point, at this weight. */
const UNFINISHED_WEIGHT = 0.5;
const PRIOR_SDS: Record<string, number> = { intercept: 5, speed: 1.5, slowness: 1.5 };
const USUAL_PRIOR_SD = 0.5;

interface Example {
  student: string;
  label: number;
  whole: Record<string, number>;
  unfinished: Record<string, number>;
}

/** Undefined where no label can be derived, or nearly everyone has the same. */
export function fitEfficiency(
  attempts: readonly Attempt[],
  model: PaceModel,
  seed: number,
): { model: EfficiencyModel; card: PacingCard } | undefined {
  const split = chooseSplit(attempts, model);
  if (!split) return undefined;
  const labels = deriveLabels(attempts, split, model);
  const random = seededRandom(seed, 11);
  const examples = attempts.flatMap((attempt, row): Example[] => {
    if (Number.isNaN(labels[row])) return [];
    const progress = earlierProgress(attempt, split, model);
    const upTo = (items: number): Record<string, number> =>
      efficiencyFeatures(progress.slice(0, items), attempt.timeAllowance ?? 1, model);
    const unfinished = upTo(Math.floor(random() * progress.length));
    return [{ student: attempt.student, label: labels[row], whole: upTo(progress.length), unfinished }];
  });
  const counts = range(3).map((kind) => examples.filter(({ label }) => label === kind).length);
  if (Math.min(counts[EFFICIENT], examples.length - counts[EFFICIENT]) < FEWEST_OF_EACH_KIND) return undefined;
  const rates = counts.map((count) => toFiveFigures(count / examples.length));
  return {
    model: { split, rates, weights: fitWeights(examples) },
    card: { derivedFrom: split.source, attempts: examples.length, rates, ...crossValidate(examples, seed) },
  };
}

function fitWeights(examples: readonly Example[]): EfficiencyModel["weights"] {
  const names = Object.keys(examples[0].whole);
  const rows = examples.flatMap(({ label, whole, unfinished }) => [
    { label, values: Object.values(whole), weight: 1 },
    { label, values: Object.values(unfinished), weight: UNFINISHED_WEIGHT },
  ]);
  const prior = names.map((name) => ({ mean: 0, sd: PRIOR_SDS[name] ?? USUAL_PRIOR_SD }));
  return Object.fromEntries(
    fitMultinomial(rows, 3, prior).map(([fast, slow], f) => [names[f], [toFiveFigures(fast), toFiveFigures(slow)]]),
  );
}

function crossValidate(examples: readonly Example[], seed: number): Pick<PacingCard, "heldOut"> {
  const truth = examples.map(({ label }) => Number(label === EFFICIENT));
  const students = examples.map(({ student }) => student);
  const folds = stratifiedFolds(students, truth, FOLDS, seed);
  const weights = range(folds.count).map((fold) => fitWeights(examples.filter((_, row) => folds.of[row] !== fold)));
  const chances = examples.map(({ whole }, row) => efficiencyChances(weights[folds.of[row]], whole)[EFFICIENT]);
  const rate = truth.filter(Boolean).length / truth.length;
  return {
    heldOut: {
      auc: auc(chances, truth),
      logLoss: logLoss(chances, truth),
      calibrationError: calibrationError(calibrationBins(chances, truth)),
      flatLogLoss: logLoss(
        truth.map(() => rate),
        truth,
      ),
    },
  };
}
