/** Fits whatever the attempts support: models of marks, of logs, or of both. Training and evaluation share it. */
import { ascending } from "d3-array";
import type { LabelledAttempt } from "../core/attempt.ts";
import type { Bundle } from "../core/bundle.ts";
import { InputError } from "../core/errors.ts";
import { digestAttempt } from "../core/logs/digest.ts";
import { earnestMarks } from "../core/logs/joint-evidence.ts";
import { type MatrixItem, marksMatrix } from "../core/marks/matrix.ts";
import { MARKS_GRAPH } from "../core/marks/model.ts";
import { createMarksScorer } from "../core/marks/scorer.ts";
import { fitLayout } from "./logs/fit-layout.ts";
import { type FittedLogModel, fitLogModel, type LogTraining } from "./logs/fit-log-model.ts";
import { MIN_STUDENTS } from "./logs/targets.ts";
import { type TrainedMarksModel, trainMarksModel } from "./marks/train.ts";

export interface Fitting extends Pick<LogTraining, "recipe" | "seed" | "runtime" | "threads" | "onProgress"> {
  /** Every marked item, with its maximum. */
  items: readonly MatrixItem[];
  anchor?: Bundle;
  /** Skips the archetypes and the blend of marks models. */
  irtOnly?: boolean;
}

export interface FittedModels {
  marks?: TrainedMarksModel;
  logs?: FittedLogModel;
}

export async function fitModels(given: readonly LabelledAttempt[], fitting: Fitting): Promise<FittedModels> {
  const { items, seed, anchor, irtOnly, runtime, onProgress } = fitting;
  const fitMarks = (rows: readonly Pick<LabelledAttempt, "student" | "marks">[]): Promise<TrainedMarksModel> =>
    trainMarksModel(marksMatrix(rows, items), { seed, anchor, irtOnly, runtime, onProgress });
  const hasMarks = given.some(({ marks }) => marks && Object.keys(marks).length > 0);
  if (!given.some(({ events }) => events.length > 0)) {
    if (!hasMarks) throw new InputError("There is nothing to train on: no student has a log or a mark.");
    return { marks: await fitMarks(given) };
  }

  const attempts = given.toSorted(
    (a, b) => ascending(a.student, b.student) || ascending(a.attempt ?? "", b.attempt ?? ""),
  );
  checkEnoughStudents(attempts);
  onProgress("Reading the logs", 0, 1);
  const index = fitLayout(attempts);
  const digests = attempts.map((attempt) => digestAttempt(index, attempt));
  const earnest = attempts.map((attempt, row) => ({
    student: attempt.student,
    marks: earnestMarks(index, attempt, digests[row]),
  }));
  const marks = hasMarks ? await fitMarks(earnest) : undefined;
  const scorer = marks && (await createMarksScorer(marks.model, marks.graphs[MARKS_GRAPH], runtime));
  const logs = await fitLogModel({ ...fitting, index, attempts, digests, earnest, marks: scorer }).finally(() =>
    scorer?.release(),
  );
  if (logs) return { marks, logs };
  throw new InputError(
    `The outcomes give the logs nothing to predict. An item needs ${MIN_STUDENTS} students with a log and a score, and not all the same score; ability and efficient must vary too. Check that the outcomes' columns are named after the logs' items.`,
  );
}

function checkEnoughStudents(attempts: readonly LabelledAttempt[]): void {
  const labelled = attempts.filter(
    ({ events, marks = {}, ability, efficient }) =>
      events.length > 0 && (ability !== undefined || efficient !== undefined || Object.keys(marks).length > 0),
  );
  const students = new Set(labelled.map(({ student }) => student)).size;
  if (students >= MIN_STUDENTS) return;
  throw new InputError(
    `Training needs at least ${MIN_STUDENTS} students with both a log and an outcome, and there ${students === 1 ? "is 1" : `are ${students}`}.`,
  );
}
