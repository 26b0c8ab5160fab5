/** The PISA study on the user's data (every configuration in every fold, for ability and for each item), and the NAEP study. */
import { ascending, range, sum } from "d3-array";
import type { ActionKinds } from "../../core/actions.ts";
import { hasLog, type LabelledAttempt, studentCount } from "../../core/attempt.ts";
import { InputError } from "../../core/errors.ts";
import { type NetworkConfiguration, STUDY_VERSION, type Study } from "../../core/study.ts";
import { withWorkerPool } from "../../runtime/worker-pool.ts";
import { itemVariability } from "../card/variability.ts";
import { type Folds, foldsOf, stratifyAttempts } from "../evaluation/folds.ts";
import { inStudentOrder } from "../fit-models.ts";
import { featureScalesFor } from "../logs/linear.ts";
import { studySpec } from "../logs/networks.ts";
import { checkedActionKinds } from "../pace/action-kinds.ts";
import type { TrainOptions } from "../train.ts";
import {
  ALL_EIGHTHS,
  type ConfigurationFilter,
  CURVE_EIGHTHS,
  configurationsOf,
  curveConfiguration,
  isExplained,
  MIN_CURVE_STUDENTS,
  type StudyLevel,
  scheduleOf,
} from "./design.ts";
import { workerTasks as fitTasks, type ModelSpec, type RunFit } from "./fit.ts";
import { contentHashOf, type FoldFeatures, foldDataOf, foldFeaturesOf } from "./fold-data.ts";
import { inputNames } from "./input-names.ts";
import { openJournal } from "./journal.ts";
import { FITS_A_HORIZON, PACING_MINUTES, pacingLabels, studyPacing } from "./pacing.ts";
import { parameterCount } from "./parameters.ts";
import { type FitRecord, type LevelDesign, levelResult, targetResult, variabilityCorrelations } from "./summarise.ts";
import { type StudyTarget, type StudyTargets, studyTargetsOf } from "./targets.ts";

export interface StudyOptions
  extends ConfigurationFilter,
    Pick<TrainOptions, "items" | "seed" | "threads" | "onProgress"> {
  /** Study one level only. By default, each that the outcomes allow. */
  level?: StudyLevel | "pacing";
  /** As for `train`. */
  actionKinds?: ActionKinds;
  /** How much of each log pacing is predicted from: 10, 20 and 30 minutes by default. */
  minutes?: readonly number[];
  /** `published` is the PISA study's Adam at 1e-4, which takes several times as many epochs, and the NAEP study's Adadelta. */
  optimiser?: Study["optimiser"];
  /** A file that keeps each finished fit, so that a second run makes only those that are missing. */
  journal?: string;
}

const FOLDS = 5;
const MIN_STUDENTS = 30;

interface StudyContext {
  designs: Record<StudyLevel, LevelDesign>;
  seed: number;
  runFit: RunFit;
  onFitted(count: number): void;
}

/** One fold, with all or some of its training students. */
interface TrainTestSplit {
  fold: number;
  eighths: number;
  students: number;
  training: number[];
  test: number[];
}

/**
 * Cross-validates the PISA study's networks, and the NAEP study's, on these attempts, beside linear baselines.
 *
 * @param given Attempts with logs, and with marks, an `ability` or `efficient`. Pacing needs only times. Their `fold`s are used where they have them, and
 * otherwise five stratified folds are made.
 * @param options By default: every level, all 24 configurations, Workings' optimiser, seed 1, a thread for each core.
 * @returns Plain JSON that names no student. `studyReport` makes a page of it.
 * @throws InputError where under 30 students have a log, or too few have anything to predict.
 * @example
 * const { attempts, items } = await readAttempts({ logs: ["logs.csv"], outcomes: "outcomes.csv" });
 * const study = await runStudy(attempts, { items, level: "test" });
 */
export async function runStudy(given: readonly LabelledAttempt[], options: StudyOptions = {}): Promise<Study> {
  const { seed = 1, optimiser = "workings", level, onProgress } = options;
  const attempts = inStudentOrder(given.filter(hasLog));
  const students = studentCount(attempts);
  if (students < MIN_STUDENTS)
    throw new InputError(
      `A study needs at least ${MIN_STUDENTS} students with a log, and these attempts have ${students}.`,
    );
  const actionKinds = checkedActionKinds(options.actionKinds, attempts);
  const found = level === "pacing" ? { items: [] } : await studyTargetsOf(attempts, options.items);
  const targets = chosenTargets(found, level);
  const minutes = [...new Set(options.minutes ?? PACING_MINUTES)].sort(ascending);
  if (!minutes.every((cut) => cut > 0)) throw new InputError("The minutes must be above 0.");
  const pacingDesign = { minutes, actionKinds, seed, schedule: scheduleOf("pacing", optimiser, students) };
  const hasPacing = (level ?? "pacing") === "pacing" && pacingLabels(attempts, attempts, pacingDesign) !== undefined;
  if (targets.length === 0 && !hasPacing) throw nothingToPredict(level);
  const designOf = (level: StudyLevel): LevelDesign => ({
    level,
    configurations: configurationsOf(level, options),
    schedule: scheduleOf(level, optimiser, students),
  });
  const designs = { test: designOf("test"), item: designOf("item") };
  const folds = foldsOf(attempts, FOLDS, seed);
  const splits = targets.length > 0 ? trainTestSplits(attempts, folds, seed) : [];

  const total =
    targets.length * sum(splits, (split) => configurationsIn(split, designs.test).length) +
    (hasPacing ? folds.count * minutes.length * FITS_A_HORIZON : 0);
  let done = 0;
  const onFitted = (count: number): void => {
    done += count;
    onProgress?.("Fitting the study's networks", done, total);
  };
  onFitted(0);
  const { fits, pacing } = await withWorkerPool(options.threads, async (threads) => {
    const journal = openJournal(options.journal);
    const runFit: RunFit = async (identity, input) => {
      const fit = await journal({ ...identity, seed }, () => threads.run(fitTasks.fitAndEvaluate, input));
      onFitted(1);
      return fit;
    };
    const context = { designs, seed, runFit, onFitted };
    const bySplit: FitRecord[][] = [];
    // One split at a time, so that only one fold's rows are in memory.
    for (const split of splits) {
      const foldFeatures = foldFeaturesOf(attempts, split.training, split.test, actionKinds);
      bySplit.push(
        (await Promise.all(targets.flatMap((target) => startFits(context, split, foldFeatures, target)))).flat(),
      );
    }
    return {
      fits: bySplit.flat(),
      pacing: hasPacing ? await studyPacing(attempts, folds, pacingDesign, runFit) : undefined,
    };
  });

  const results = resultsOf(attempts, found, fits, designs);
  if (!results.test && !results.item && !pacing) throw nothingToPredict(level);
  const studied = new Set(results.item?.items.map(({ item }) => item));
  const logged =
    (level ?? "item") !== "item" ? [] : [...new Set(attempts.flatMap(({ events }) => events.map(({ item }) => item)))];
  const itemsLeftOut = logged.filter((item) => !studied.has(item));
  return {
    format: "workings-study",
    version: STUDY_VERSION,
    students,
    folds: folds.count,
    optimiser,
    seed,
    ...results,
    ...(pacing && { pacing }),
    itemsLeftOut,
  };
}

function chosenTargets({ ability, items }: StudyTargets, level: StudyOptions["level"]): StudyTarget[] {
  return [...(ability && level !== "item" ? [ability] : []), ...(level === "test" ? [] : items)];
}

function nothingToPredict(level: StudyOptions["level"]): InputError {
  const needs = {
    test: "The test level needs an ability column, or marks on several items.",
    item: "The item level needs scores that differ, in columns named after the logs' items.",
    pacing:
      "Pacing needs timed logs, with an efficient column, two blocks or four items, and ten students of each kind.",
  };
  return new InputError(
    `Too few students have an outcome for the study to predict. ${level ? needs[level] : Object.values(needs).join(" ")}`,
  );
}

/** The smaller training sets of a fold are nested, and each spans the range of outcomes. */
function trainTestSplits(attempts: readonly LabelledAttempt[], folds: Folds, seed: number): TrainTestSplit[] {
  const rows = range(attempts.length);
  const attemptsAt = (chosen: number[]): LabelledAttempt[] => chosen.map((row) => attempts[row]);
  const splits = range(folds.count).flatMap((fold) => {
    const test = rows.filter((row) => folds.of[row] === fold);
    const others = rows.filter((row) => folds.of[row] !== fold);
    const eighthOf = stratifyAttempts(attemptsAt(others), ALL_EIGHTHS, seed).of;
    return CURVE_EIGHTHS.map((eighths) => {
      const training = others.filter((_, index) => eighthOf[index] < eighths);
      return { fold, eighths, training, test, students: studentCount(attemptsAt(training)) };
    });
  });
  const tooSmall = new Set(
    splits.filter(({ students }) => students < MIN_CURVE_STUDENTS).map(({ eighths }) => eighths),
  );
  return splits.filter(({ eighths }) => eighths === ALL_EIGHTHS || !tooSmall.has(eighths));
}

/** The slowest come first, so that no thread is left alone with one. `undefined` is the linear baseline. */
function configurationsIn(
  { eighths }: TrainTestSplit,
  { configurations }: LevelDesign,
): (NetworkConfiguration | undefined)[] {
  return [...(eighths === ALL_EIGHTHS ? configurations.toReversed() : [curveConfiguration(configurations)]), undefined];
}

function startFits(
  context: StudyContext,
  split: TrainTestSplit,
  foldFeatures: FoldFeatures,
  target: StudyTarget,
): Promise<FitRecord>[] {
  const { item } = target;
  const design = item === undefined ? context.designs.test : context.designs.item;
  const kind = item === undefined ? "ability" : "items";
  const configurations = configurationsIn(split, design);
  const foldData = foldDataOf(foldFeatures, target, context.seed);
  if (!foldData) {
    context.onFitted(configurations.length);
    return [];
  }
  const { schedule } = design;
  const { index } = foldFeatures;
  const data = contentHashOf(foldData);
  const { fold, eighths, students } = split;
  return configurations.map(async (configuration) => {
    // The study's networks read actions alone, so that time comes in only through the expert features.
    const spec = configuration && { ...studySpec(index, kind, foldData.training, configuration), numberWidth: 0 };
    const explain =
      configuration && fold === 0 && eighths === ALL_EIGHTHS && isExplained(configuration, design.configurations)
        ? inputNames(index, configuration.expert ? foldData.columns : [], item === undefined)
        : undefined;
    const model: ModelSpec = spec
      ? { spec, schedule, explain }
      : { featureScales: featureScalesFor(index, kind, "linear") };
    const fit = await context.runFit({ data, configuration, schedule, explain }, { foldData, model });
    return {
      ...fit,
      item,
      configuration,
      fold,
      eighths,
      students,
      parameters: spec && parameterCount(spec, foldData.training.rows.tokens),
    };
  });
}

function resultsOf(
  attempts: readonly LabelledAttempt[],
  { ability }: StudyTargets,
  fits: readonly FitRecord[],
  designs: Record<StudyLevel, LevelDesign>,
): Pick<Study, "test" | "item"> {
  const byItem = Map.groupBy(fits, ({ item }) => item);
  const testFits = byItem.get(undefined);
  const ids = [...byItem.keys()].filter((item) => item !== undefined);
  const items = itemVariability(attempts, ids).map((variability) => ({
    ...variability,
    ...targetResult(byItem.get(variability.item) ?? [], designs.item),
  }));
  const itemFits = fits.filter(({ item }) => item !== undefined);
  return {
    ...(ability && testFits && { test: { scale: ability.scale, ...levelResult(testFits, designs.test) } }),
    ...(items.length > 0 && {
      item: { ...levelResult(itemFits, designs.item), items, variability: variabilityCorrelations(items) },
    }),
  };
}
