/** One fit of the study, on a worker thread: train, predict the test fold, and keep only the figures. */
import { maxIndex, range } from "d3-array";
import type { SequenceRows } from "../../core/logs/sequences.ts";
import { softmaxInPlace } from "../../core/maths.ts";
import type { FigureName, ShapSummary } from "../../core/study.ts";
import { loadOnnxRuntime } from "../../runtime/onnx.ts";
import { defineWorkerTasks } from "../../runtime/worker-tasks.ts";
import { correlation, kappa, meanAuc, meanOf, negativeLog, rmse } from "../evaluation/figures.ts";
import { fitLinearHead } from "../logs/linear.ts";
import { predictNetwork } from "../network/served.ts";
import type { EpochLoss, NetworkSpec, Schedule } from "../network/spec.ts";
import { trainNetwork } from "../network/train.ts";
import type { FoldData } from "./fold-data.ts";
import type { InputNames } from "./input-names.ts";
import { type Predict, shapSummary } from "./shap.ts";

export type ModelSpec =
  { spec: NetworkSpec; schedule: Schedule; explain?: InputNames } | { featureScales: Float32Array };

export interface FitResult {
  /** A figure that the fold cannot give is left out. */
  figures: Partial<Record<FigureName, number>>;
  seconds: number;
  history: EpochLoss[];
  shap?: ShapSummary;
}

interface FitInput {
  foldData: FoldData;
  model: ModelSpec;
}

/** `identity` is all that the result depends on, by which a journal finds it again. */
export type RunFit = (identity: object, input: FitInput) => Promise<FitResult>;

export const workerTasks = defineWorkerTasks(import.meta.url, { fitAndEvaluate });

async function fitAndEvaluate({ foldData, model }: FitInput): Promise<FitResult> {
  const { training, test } = foldData;
  if ("featureScales" in model) {
    const started = performance.now();
    const logits = linearLogits(foldData, model.featureScales);
    return { figures: figuresOf(logits, test.values), seconds: (performance.now() - started) / 1000, history: [] };
  }
  const runtime = await loadOnnxRuntime();
  const { rows, targets, folds, seed } = training;
  const all = folds.map((_, row) => row);
  const trainRows = all.filter((row) => folds[row] > 0);
  const validationRows = all.filter((row) => folds[row] === 0);
  const { spec, schedule, explain } = model;
  const task = { spec, schedule, rows, targets, trainRows, validationRows, seed };
  const { weights, history, seconds } = await trainNetwork(runtime, task);
  const logitsOf = (some: SequenceRows): Promise<Float32Array> =>
    predictNetwork(runtime, spec, weights, some, Int32Array.from(range(some.count)));
  const [outputs] = spec.headOutputs;
  const predict: Predict = async (some) => {
    const logits = await logitsOf(some);
    return range(some.count).map((row) => logits[(row + 1) * outputs - 1] - (outputs > 1 ? logits[row * outputs] : 0));
  };
  return {
    figures: figuresOf(await logitsOf(test.rows), test.values),
    seconds,
    history,
    ...(explain && { shap: await shapSummary(predict, test.rows, explain, seed) }),
  };
}

function linearLogits({ training, test }: FoldData, featureScales: Float32Array): Float32Array {
  const { ids, weights } = fitLinearHead({ trainingSet: training, head: 0, featureScales }).served;
  const [outputs] = training.headOutputs;
  // Of two classes' logits the first stays 0. The intercepts follow the last feature's weights.
  const free = weights.length / (ids.length + 1);
  const columnOf = new Map(Array.from(ids, (id, column) => [id, column]));
  const { starts, ids: rowIds, values } = test.rows.sparse;
  const logits = new Float32Array(test.values.length * outputs);
  for (let row = 0; row < test.values.length; row++) {
    const add = (column: number | undefined, value: number): void => {
      if (column === undefined) return;
      for (let k = 0; k < free; k++) logits[(row + 1) * outputs - free + k] += value * weights[column * free + k];
    };
    for (let at = starts[row]; at < starts[row + 1]; at++) add(columnOf.get(rowIds[at]), values[at]);
    add(ids.length, 1);
  }
  return logits;
}

function figuresOf(logits: Float32Array, truth: Float32Array): FitResult["figures"] {
  const figures =
    logits.length === truth.length
      ? { r: correlation(logits, truth), rmse: rmse(logits, truth) }
      : classFigures(logits, truth);
  return Object.fromEntries(Object.entries(figures).filter(([, value]) => Number.isFinite(value)));
}

function classFigures(logits: Float32Array, truth: Float32Array): FitResult["figures"] {
  const classes = logits.length / truth.length;
  const probabilities = Array.from(truth, (_, row) =>
    Float64Array.from(logits.subarray(row * classes, (row + 1) * classes)),
  );
  for (const own of probabilities) softmaxInPlace(own);
  const likeliest = probabilities.map((own) => maxIndex(own));
  return {
    auc: meanAuc(truth, (row, value) => probabilities[row][value]),
    kappa: kappa(likeliest, truth),
    logLoss: meanOf(truth.length, (row) => negativeLog(probabilities[row][truth[row]])),
  };
}
