/** Turns attempts and their targets into the rows that members learn from: whole logs, and unfinished ones at less weight. */
import { sum } from "d3-array";
import type { LabelledAttempt } from "../../core/attempt.ts";
import { type AttemptFeatures, evidenceOfAbility, extractFeatures } from "../../core/logs/attempt-features.ts";
import type { ItemFeatures } from "../../core/logs/expert-features.ts";
import type { FeatureIndex } from "../../core/logs/layout.ts";
import type { ItemHead } from "../../core/logs/model.ts";
import {
  type EncodedRows,
  encodeAttempts,
  encodeItems,
  encodeProcess,
  encodeSummaries,
  type ItemEncoding,
  type ItemLogRow,
  indexColumns,
  withExpertColumns,
} from "../../core/logs/rows.ts";
import { mostItemEntries, SparseRowWriter } from "../../core/logs/sparse-features.ts";
import type { MarkedItem } from "../../core/marks/model.ts";
import { ownValue } from "../../core/own-value.ts";
import { seededRandom } from "../../core/random.ts";
import { shareArrays } from "../../runtime/worker-pool.ts";
import { type Sharing, sharingOf } from "./bank-sharing.ts";
import { chooseExpertColumns } from "./expert-columns.ts";
import type { InheritedHead } from "./inherit-heads.ts";
import type { LinearHead } from "./linear.ts";
import { classCount, scoreIndex } from "./targets.ts";
import type { TrainingSet } from "./training-set.ts";
import { cutAttempt, cutItems } from "./unfinished.ts";

/** The training attempts, with their features and folds. */
export interface TrainingData extends Pick<TrainingSet, "heldOutFolds" | "seed"> {
  index: FeatureIndex;
  attempts: readonly LabelledAttempt[];
  attemptFeatures: readonly AttemptFeatures[];
  /** By attempt. */
  folds: Int32Array;
  /** Whether there are so many logs that a costly member must show a clear gain to be kept. */
  hasManyLogs: boolean;
  /** Present where the items are a bank's. It gives each item's family, where it has one. */
  bank?: { familyOf: ReadonlyMap<string, string> };
}

/** One item's log, with what the process score should make of it as a z-score. */
export interface ProcessTarget {
  attempt: number;
  log: ItemFeatures;
  value: number;
}

export interface TargetTrainingSet extends Pick<TrainingData, "hasManyLogs"> {
  trainingSet: TrainingSet;
  columns: number[][];
  /** Present where the heads are a bank's items. */
  sharing?: Sharing;
  /** For each head whose item's logs show their end: its expert column that is 1 while a log is open. */
  openColumns?: (number | undefined)[];
  /** The linear member of the last so many heads, which come from an anchor and have no rows. */
  inherited?: LinearHead[];
}

interface RowLabel {
  attempt: number;
  value: number;
  /** 1 for a whole log, and less for one cut short. */
  weight: number;
}

/** Unfinished rows wanted for each head. Small cohorts give one or two for each student, and large ones fewer. */
const UNFINISHED_ROWS = 4000;

/** What a student's unfinished tests weigh in all, beside the finished one. */
const UNFINISHED_TESTS_WEIGHT = 0.4;

/** Where logs do not record leaving, an unfinished one passes for a finished one, and too many would blur those. */
export const unfinishedWeight = ({ layout }: FeatureIndex, log: ItemFeatures): number =>
  layout.items[log.item].closes ? 1 : 0.2;

export function itemsTrainingSet(
  data: TrainingData,
  heads: readonly ItemHead[],
  items: readonly MarkedItem[],
  inherited: readonly InheritedHead[],
): TargetTrainingSet {
  const { index, attempts, attemptFeatures } = data;
  const random = seededRandom(data.seed, 1);
  const headOf = new Map(heads.map(({ logged }, head) => [logged, head]));
  const rows: (ItemLogRow & RowLabel)[] = [];
  const add = (
    attempt: number,
    { logs, covariates }: AttemptFeatures,
    weightOf: (log: ItemFeatures) => number,
  ): void => {
    for (const log of logs) {
      const head = headOf.get(log.item);
      if (head === undefined) continue;
      const item = items[heads[head].marked];
      const mark = ownValue(attempts[attempt].marks, item.id);
      const weight = weightOf(log);
      if (mark === undefined || weight === 0) continue;
      rows.push({ log, covariates, head, attempt, weight, value: heads[head].classes[scoreIndex(item, mark)] });
    }
  };
  const share = Math.max(0.25, Math.min(0.7, UNFINISHED_ROWS / attempts.length));
  // Where an item's log records leaving, it can be cut short on its own. Any other is open only as the last of an attempt.
  const cutters: ((whole: LabelledAttempt) => LabelledAttempt)[] = [];
  if (index.layout.items.some(({ closes }) => closes)) cutters.push((whole) => cutItems(index, whole, random));
  if (index.layout.items.some(({ closes }) => !closes)) cutters.push((whole) => cutAttempt(whole, random));
  attempts.forEach((whole, attempt) => {
    add(attempt, attemptFeatures[attempt], () => 1);
    for (const cut of cutters) {
      if (random() < share)
        add(attempt, extractFeatures(index, cut(whole)), (log) => (log.open ? 0.7 * unfinishedWeight(index, log) : 0));
    }
  });
  const outputs = [...heads, ...inherited.map(({ head }) => head)].map(classCount);
  const sharing = data.bank && sharingOf(index, heads, data.bank.familyOf);
  const built = toTrainingSet(data, encodeItems(index, rows, encodingOf(data, rows)), rows, outputs, sharing);
  const openColumns = heads.map(({ logged }, head) => {
    const column = built.columns[head]?.indexOf(index.firstItemBlock + logged * index.itemBlockSize + 1);
    return index.layout.items[logged].closes && column >= 0 ? column : undefined;
  });
  return { ...built, openColumns, inherited: inherited.map(({ linear }) => linear) };
}

export function processTrainingSet(data: TrainingData, targets: readonly ProcessTarget[][]): TargetTrainingSet {
  const rows = targets.flatMap((own, head) => own.map((target) => ({ ...target, head, weight: 1 })));
  return toTrainingSet(
    data,
    encodeProcess(data.index, rows, encodingOf(data, rows)),
    rows,
    targets.map(() => 1),
    data.bank &&
      sharingOf(
        data.index,
        targets.map(([{ log }]) => ({ logged: log.item })),
        data.bank.familyOf,
      ),
  );
}

/** `values` has a class or a z-score for each attempt, or NaN. */
export function attemptsTrainingSet(
  data: TrainingData,
  target: "ability" | "pacing",
  values: readonly number[],
  outputs: number,
): TargetTrainingSet {
  const { index, attempts, attemptFeatures } = data;
  const random = seededRandom(data.seed, 2);
  const cuts = Math.max(0.5, Math.min(2, UNFINISHED_ROWS / 2 / attempts.length));
  const rows = attempts.flatMap((whole, attempt): (RowLabel & { features: AttemptFeatures })[] => {
    const value = values[attempt];
    if (Number.isNaN(value)) return [];
    const unfinished = Array.from({ length: Math.floor(cuts + random()) }, () =>
      extractFeatures(index, cutAttempt(whole, random)),
    );
    return [
      { attempt, value, weight: 1, features: attemptFeatures[attempt] },
      ...unfinished.map((features) => ({ attempt, value, weight: UNFINISHED_TESTS_WEIGHT / cuts, features })),
    ];
  });
  const read = rows.map(({ features }) => (target === "ability" ? evidenceOfAbility(features) : features));
  const { firstSummary, featureCount } = index;
  const most = sum(read, ({ logs }) => featureCount - firstSummary + sum(logs, (log) => mostItemEntries(index, log)));
  // Too few students have any one item of a bank to tell what its own features say of a whole test.
  const encoded = data.bank
    ? encodeSummaries(index, read)
    : encodeAttempts(index, read, target, sharedWriter(index, most));
  return toTrainingSet(data, encoded, rows, [outputs]);
}

function encodingOf({ index, bank }: TrainingData, rows: readonly { log: ItemFeatures }[]): ItemEncoding {
  const most = sum(rows, ({ log }) => mostItemEntries(index, log));
  return { withSteps: !bank, writer: sharedWriter(index, most) };
}

/** The rows are written straight into the memory that threads share. What is not used of it is never touched, and costs nothing. */
function sharedWriter(index: FeatureIndex, mostEntries: number): SparseRowWriter {
  const bytes = Int32Array.BYTES_PER_ELEMENT * mostEntries;
  return new SparseRowWriter(index, {
    ids: new Int32Array(new SharedArrayBuffer(bytes)),
    values: new Float32Array(new SharedArrayBuffer(bytes)),
  });
}

function toTrainingSet(
  { index, folds, heldOutFolds, hasManyLogs, seed }: TrainingData,
  encoded: EncodedRows,
  labels: readonly RowLabel[],
  headOutputs: number[],
  sharing?: Sharing,
): TargetTrainingSet {
  // No member of a bank's items reads expert columns.
  const columns = sharing ? [] : chooseExpertColumns(index, encoded, headOutputs.length);
  const trainingSet: TrainingSet = {
    rows: withExpertColumns(encoded, indexColumns(index, columns), SharedArrayBuffer),
    targets: {
      values: Float32Array.from(labels, ({ value }) => value),
      weights: Float32Array.from(labels, ({ weight }) => weight),
    },
    headOutputs,
    finished: Int32Array.from(labels, ({ weight }) => Number(weight === 1)),
    folds: Int32Array.from(labels, ({ attempt }) => folds[attempt]),
    heldOutFolds,
    seed,
  };
  return { trainingSet: shareArrays(trainingSet), columns, sharing, hasManyLogs };
}
