/**
 * One fold's rows for one target. The vocabulary, the scales and the expert columns come from the training students
 * alone, and so do the students that decide when to stop.
 */
import { createHash } from "node:crypto";
import { deviation, mean } from "d3-array";
import type { ActionKinds } from "../../core/actions.ts";
import type { LabelledAttempt } from "../../core/attempt.ts";
import { type AttemptFeatures, extractFeatures } from "../../core/logs/attempt-features.ts";
import type { FeatureIndex } from "../../core/logs/layout.ts";
import {
  type EncodedRows,
  encodeAttempts,
  encodeItems,
  type FeatureRows,
  indexColumns,
  withExpertColumns,
} from "../../core/logs/rows.ts";
import { shareArrays } from "../../runtime/worker-pool.ts";
import { stratifiedFolds } from "../evaluation/folds.ts";
import { chooseExpertColumns } from "../logs/expert-columns.ts";
import { fitLayout } from "../logs/fit-layout.ts";
import type { TrainingSet } from "../logs/training-set.ts";
import type { StudyTarget } from "./targets.ts";

/** Every attempt's features, under the layout that one fold's training students give. */
export interface FoldFeatures {
  index: FeatureIndex;
  training: IndexedFeatures[];
  test: IndexedFeatures[];
}

interface IndexedFeatures {
  /** Its index among the study's attempts. */
  row: number;
  student: string;
  features: AttemptFeatures;
}

export interface FoldData {
  /** Fold 0 is for validation. */
  training: TrainingSet;
  test: { rows: FeatureRows; values: Float32Array };
  /** The feature in each expert column. */
  columns: number[];
}

/** One in so many training students is kept for validation. */
const VALIDATION_FOLDS = 6;

export function foldFeaturesOf(
  attempts: readonly LabelledAttempt[],
  training: number[],
  test: number[],
  actionKinds?: ActionKinds,
): FoldFeatures {
  const index = fitLayout(
    training.map((row) => attempts[row]),
    undefined,
    actionKinds,
  );
  const featuresOf = (row: number): IndexedFeatures => ({
    row,
    student: attempts[row].student,
    features: extractFeatures(index, attempts[row]),
  });
  return { index, training: training.map(featuresOf), test: test.map(featuresOf) };
}

/** Undefined where either side has too few students with this target. */
export function foldDataOf(foldFeatures: FoldFeatures, target: StudyTarget, seed: number): FoldData | undefined {
  const { index } = foldFeatures;
  const training = encode(index, foldFeatures.training, target);
  const test = encode(index, foldFeatures.test, target);
  if (new Set(training.students).size < VALIDATION_FOLDS || test.values.length < 2) return undefined;
  const columns = chooseExpertColumns(index, training.rows, 1);
  const continuous = target.outputs === 1;
  const centre = continuous ? (mean(training.values) ?? 0) : 0;
  const spread = continuous ? deviation(training.values) || 1 : 1;
  const scaled = (values: number[]): Float32Array => Float32Array.from(values, (value) => (value - centre) / spread);
  return shareArrays({
    training: {
      rows: withExpertColumns(training.rows, indexColumns(index, columns)),
      targets: { values: scaled(training.values), weights: new Float32Array(training.values.length).fill(1) },
      headOutputs: [target.outputs],
      finished: new Int32Array(training.values.length).fill(1),
      folds: stratifiedFolds(training.students, training.values, VALIDATION_FOLDS, seed).of,
      heldOutFolds: 1,
      seed,
    },
    test: { rows: withExpertColumns(test.rows, indexColumns(index, columns)), values: scaled(test.values) },
    columns: columns[0],
  });
}

function encode(
  index: FeatureIndex,
  attempts: readonly IndexedFeatures[],
  { item, pacing, values }: StudyTarget,
): { rows: EncodedRows; values: number[]; students: string[] } {
  const logged = item === undefined ? undefined : index.itemOf.get(item);
  const logsOf = ({ logs }: AttemptFeatures): AttemptFeatures["logs"] =>
    item === undefined ? logs : logs.filter((log) => log.item === logged);
  const usable = attempts.filter(({ row, features }) => !Number.isNaN(values[row]) && logsOf(features).length > 0);
  const usableFeatures = usable.map(({ features }) => features);
  const rows =
    item === undefined
      ? encodeAttempts(index, usableFeatures, pacing ? "pacing" : "ability")
      : encodeItems(
          index,
          usableFeatures.map((features) => ({ log: logsOf(features)[0], covariates: features.covariates, head: 0 })),
        );
  return { rows, values: usable.map(({ row }) => values[row]), students: usable.map(({ student }) => student) };
}

/** Differs whenever anything that a fit reads differs. */
export function contentHashOf({ training, test }: FoldData): string {
  const hash = createHash("sha256");
  for (const { starts, tokens, numbers, expert, sparse } of [training.rows, test.rows])
    for (const array of [starts, tokens, numbers, expert, sparse.starts, sparse.ids, sparse.values]) hash.update(array);
  return hash.update(training.targets.values).update(training.folds).update(test.values).digest("hex");
}
