/**
 * The process that serves requests also takes every live exam's events, so whatever can last more than a moment, or
 * crash, runs in a worker process: scoring a cohort or the feed, work on a marks sheet, and checking a model. All apps
 * in a process share these workers, which start at the first such request and do not keep the process alive.
 */
import { availableParallelism } from "node:os";
import { least } from "d3-array";
import pLimit from "p-limit";
import { clamp } from "../../core/maths.ts";
import type { WorkerPool } from "../../runtime/worker-pool.ts";
import type { WorkerTask } from "../../runtime/worker-tasks.ts";
import { HttpError } from "../http/http-error.ts";

/**
 * Tasks that are not `live` take turns, so that a live class never waits behind a queue of sheets. A worker remembers what
 * each item's log gave, so a task whose attempts it has scored before asks for it by `worker`, from `workerFor`.
 */
export type RunInWorker = <Input, Output>(task: WorkerTask<Input, Output> & Placement, input: Input) => Promise<Output>;

export interface Placement {
  live?: true;
  worker?: number;
}

/** Each worker holds its own copy of every model in use. */
const WORKER_COUNT = clamp(availableParallelism(), 2, 4);
/** Each holds a whole upload in memory while it waits. */
const MAX_WAITING = 32;

interface Worker {
  pool?: Promise<WorkerPool>;
  tasks: number;
  hasSlowTask?: boolean;
}

const oneAtATime = pLimit(1);
const workers: Worker[] = Array.from({ length: WORKER_COUNT }, () => ({ tasks: 0 }));

/** An attempt's id ends with a hash. */
export const workerFor = (attempt: string): number => Number.parseInt(attempt.slice(-4), 16) % WORKER_COUNT;

export const runInWorkerPool: RunInWorker = async (task, input) => {
  if (task.live) return run(task, input);
  if (oneAtATime.pendingCount >= MAX_WAITING)
    throw new HttpError("rate-limited", "The server is busy with other uploads.");
  return oneAtATime(() => run(task, input));
};

const run: RunInWorker = async (task, input) => {
  const free = workers.filter(({ hasSlowTask }) => !hasSlowTask);
  const worker =
    free.find((one) => one === workers[task.worker ?? -1]) ?? (least(free, ({ tasks }) => tasks) as Worker);
  worker.pool ??= import("../../runtime/process-pool.ts").then(({ startProcessPool }) => startProcessPool(1));
  worker.tasks++;
  if (!task.live) worker.hasSlowTask = true;
  try {
    return await (await worker.pool).run(task, input);
  } finally {
    worker.tasks--;
    if (!task.live) worker.hasSlowTask = false;
  }
};

export const runInline: RunInWorker = async ({ perform }, input) => perform(input);
