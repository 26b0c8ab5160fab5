/** Fits whatever the attempts support: models of marks, of logs, or of both. Training and evaluation share it. */
import { ascending, shuffler } from "d3-array";
import { tabulateTheta } from "../core/ability/likelihood.ts";
import { MARKS_ONLY, type ProcessModel } from "../core/ability/model.ts";
import { observeItems } from "../core/ability/observations.ts";
import type { ActionKinds } from "../core/actions.ts";
import { MIN_ITEMS_FOR_THETA } from "../core/assemble.ts";
import { hasLog, hasMarks, type LabelledAttempt, type MarkedAttempt, studentCount } from "../core/attempt.ts";
import { type BankItem, versionOf } from "../core/bank/item.ts";
import { type Bundle, createBundle } from "../core/bundle.ts";
import { InputError } from "../core/errors.ts";
import { extractFeatures } from "../core/logs/attempt-features.ts";
import type { Ignored } from "../core/logs/ignored.ts";
import { tabulateCurves } from "../core/marks/curves.ts";
import type { MatrixItem } from "../core/marks/matrix.ts";
import { MARKS_GRAPH, type MarksModel } from "../core/marks/model.ts";
import type { OmissionRule } from "../core/marks/omissions.ts";
import { createMarksScorer, type MarksScorer } from "../core/marks/scorer.ts";
import type { ModelCard } from "../core/model-card.ts";
import type { OnnxRuntime } from "../core/onnx-runtime.ts";
import { seededRandom } from "../core/random.ts";
import type { StrategiesModel } from "../core/strategies/model.ts";
import { fitProcessModel } from "./ability/fit-process-model.ts";
import { inheritProcess, processAnchor } from "./ability/inherit-process.ts";
import { populationNames } from "./bank/populations.ts";
import type { UsableWork } from "./bank/usable-work.ts";
import { checkOneTimeUnit } from "./check-cohort.ts";
import { fitLayout } from "./logs/fit-layout.ts";
import { type FittedLogModel, fitLogModel, type LogTraining } from "./logs/fit-log-model.ts";
import { effortfulMarks, MIN_STUDENTS, measureTargets } from "./logs/targets.ts";
import { sparseMarks } from "./marks/sparse-marks.ts";
import { type TrainedMarksModel, trainMarksModel } from "./marks/train.ts";
import { type FittedPace, fitPace, fitPaceAlone } from "./pace/fit-pace.ts";
import { fitStrategies } from "./strategies/fit-strategies.ts";

export interface FitContext
  extends Pick<LogTraining, "recipe" | "irtOnly" | "seed" | "runtime" | "threads" | "onProgress">,
    Pick<UsableWork, "usable" | "edited"> {
  /** Every item that is marked or in the bank, with its maximum. */
  items: readonly MatrixItem[];
  bank?: BankItem[];
  anchor?: Bundle;
  /** The anchor's model of marks, with any imported parameters. */
  earlierMarks?: MarksModel;
  ignored?: Ignored;
  actionKinds?: ActionKinds;
  /** The rule by which the attempts' omitted items were scored 0. */
  omissions?: OmissionRule;
  /** Evaluation has no use for them. */
  findsStrategies?: boolean;
}

export interface FittedModels {
  bank?: BankItem[];
  marks?: TrainedMarksModel;
  logs?: FittedLogModel;
  process?: ProcessModel;
  pace?: FittedPace;
  strategies?: StrategiesModel;
}

/** Enough to settle a slope for each option. */
const MAX_STUDENTS_FOR_CHOICES = 10_000;

/** Work that `context.usable` rules out is left out here. */
export async function fitModels(given: readonly LabelledAttempt[], context: FitContext): Promise<FittedModels> {
  return { ...(await fitToUsableWork(inStudentOrder(given), context)), bank: context.bank };
}

async function fitToUsableWork(whole: readonly LabelledAttempt[], context: FitContext): Promise<FittedModels> {
  const { items, seed, anchor, earlierMarks, edited, omissions, irtOnly, runtime, onProgress } = context;
  const attempts = whole.map(context.usable);
  const versionsBefore = new Map(anchor?.manifest.marks?.items.map((item) => [item.id, versionOf(item)]));
  const fitMarks = async (rows: readonly MarkedAttempt[]): Promise<TrainedMarksModel> => {
    const marks = await trainMarksModel(sparseMarks(rows, items), {
      anchor: earlierMarks ? { manifest: { marks: earlierMarks } } : anchor,
      populations: populationNames(attempts),
      seed,
      edited,
      omissions,
      irtOnly,
      runtime,
      onProgress,
    });
    // Imported parameters can bring a new version's curve, but not its logs.
    const unchanged = marks.model.items.filter(
      (item) => marks.carried.has(item.id) && versionsBefore.get(item.id) === versionOf(item),
    );
    return { ...marks, carried: new Set(unchanged.map(({ id }) => id)) };
  };
  const logged = attempts.some(hasLog);
  if (!logged && !predictsMeasure(attempts)) {
    if (!attempts.some(hasMarks)) checkTrainsWithoutWork(context);
    const marks = await fitMarks(attempts);
    const own = fitToChoices(marks.model, attempts, seed);
    return { marks, process: inheritProcess(own, marks.model, processAnchor(anchor, marks.carried, attempts)) };
  }

  const hasOutcomes = attempts.some(hasOutcome);
  if (logged) {
    if (hasOutcomes) checkEnoughStudents(attempts);
    onProgress("Reading the logs", 0, 1);
  }
  const index = fitLayout(attempts, context.ignored, context.actionKinds);
  const attemptFeatures = attempts.map((attempt) => extractFeatures(index, attempt));
  checkOneTimeUnit(attemptFeatures);
  const findStrategies = (carried?: ReadonlySet<string>): StrategiesModel | undefined =>
    logged && context.findsStrategies
      ? fitStrategies({ ...context, index, attempts, attemptFeatures, carried })
      : undefined;
  const pacing = { ...context, currentWork: context.usable };
  if (!hasOutcomes) {
    const marks = earlierMarks && (await fitMarks(attempts));
    const carried = marks?.carried;
    const strategies = findStrategies(carried);
    if (!strategies?.items.some(({ classifier }) => classifier))
      return { marks, pace: fitPaceAlone(whole, { ...pacing, carried }), strategies };
    // Strategies need no times.
    const pace = fitPace(whole, { ...pacing, carried, derivePacing: true });
    return { marks, pace, strategies: { ...strategies, layout: index.layout } };
  }
  const earnest = attempts.map((attempt, row) => effortfulMarks(index, attempt, attemptFeatures[row]));
  const marks = attempts.some(hasMarks) || earlierMarks ? await fitMarks(earnest) : undefined;
  // With no logs, the log model is only what links marks and covariates to the user's measure.
  const recipe = logged ? context.recipe : "linear";
  const familyOf = new Map<string, string | undefined>(index.layout.items.map(({ id, type }) => [id, type]));
  for (const { id, family } of items) if (family !== undefined) familyOf.set(id, family);
  const families = marks?.model.items.map(({ id }) => familyOf.get(id)) ?? [];
  const carried = marks?.carried;
  const outcomeScaleId = anchor?.manifest.logs?.ability?.scaleId;
  const logs = await withMarksScorer(marks, runtime, (scorer) =>
    fitLogModel({
      ...context,
      recipe,
      index,
      attempts,
      attemptFeatures,
      marks: scorer,
      families,
      carried,
      outcomeScaleId,
    }),
  );
  if (logs) {
    const pace = irtOnly ? undefined : fitPace(whole, { ...pacing, carried, derivePacing: !logs.model.pacing });
    return { marks, logs, process: logs.process, pace, strategies: findStrategies(carried) };
  }
  throw new InputError(
    `The outcomes give the logs nothing to predict. An item needs ${MIN_STUDENTS} students with a log and a score, and not all the same score; ability and efficient must vary too. Check that the outcomes' columns are named after the logs' items.`,
  );
}

/** The card is left empty where the bundle is only to be scored with. */
export function bundleOf(
  { bank, marks, logs, process, pace, strategies }: FittedModels,
  card: ModelCard = { students: 0, attempts: 0 },
): Promise<Bundle> {
  return createBundle(
    { logs: logs?.model, marks: marks?.model, process, pace: pace?.model, strategies, bank, card },
    { ...marks?.graphs, ...logs?.graphs },
  );
}

/** With no logs, the options chosen are all that can add to the marks. */
function fitToChoices(marks: MarksModel, attempts: readonly LabelledAttempt[], seed: number): ProcessModel | undefined {
  const withChoices = attempts.filter(({ choices }) => choices);
  if (withChoices.length === 0 || marks.items.length < MIN_ITEMS_FOR_THETA) return undefined;
  const ofMarks = tabulateTheta(marks, tabulateCurves(marks), MARKS_ONLY);
  const sample = shuffler(seededRandom(seed, 5))(withChoices).slice(0, MAX_STUDENTS_FOR_CHOICES);
  const students = sample.map((attempt) => ({ marked: observeItems(ofMarks.itemIndexes, attempt), unmarked: [] }));
  return fitProcessModel(ofMarks, students, [], seed);
}

/** Whether there is an outside measure of ability, and marks or covariates to predict it from. */
export function predictsMeasure(attempts: readonly LabelledAttempt[]): boolean {
  return attempts.some((attempt) => hasMarks(attempt) || attempt.covariates) && measureTargets(attempts) !== undefined;
}

/** So that the order of a file's rows cannot change a result. */
export function inStudentOrder(attempts: readonly LabelledAttempt[]): LabelledAttempt[] {
  return attempts.toSorted((a, b) => ascending(a.student, b.student) || ascending(a.attempt ?? "", b.attempt ?? ""));
}

export async function withMarksScorer<T>(
  marks: TrainedMarksModel | undefined,
  runtime: OnnxRuntime,
  work: (scorer: MarksScorer | undefined) => Promise<T>,
): Promise<T> {
  const scorer = marks && (await createMarksScorer(marks.model, marks.graphs[MARKS_GRAPH], runtime));
  return work(scorer).finally(() => scorer?.release());
}

const hasOutcome = (own: LabelledAttempt): boolean =>
  own.ability !== undefined || own.efficient !== undefined || hasMarks(own);

/** Imported parameters or an anchor make a model of marks by themselves, but an anchor's log models need logs. */
function checkTrainsWithoutWork({ earlierMarks, bank, anchor }: FitContext): void {
  if (earlierMarks && bank && !anchor?.manifest.logs) return;
  const hint = bank && !anchor ? ", and the bank has no IRT parameters (columns such as a and b)" : "";
  throw new InputError(`There is nothing to train on: no student has a log or a mark${hint}.`);
}

function checkEnoughStudents(attempts: readonly LabelledAttempt[]): void {
  const students = studentCount(attempts.filter((attempt) => hasLog(attempt) && hasOutcome(attempt)));
  if (students >= MIN_STUDENTS) return;
  throw new InputError(
    `Training needs at least ${MIN_STUDENTS} students with both a log and an outcome, and there ${students === 1 ? "is 1" : `are ${students}`}.`,
  );
}
