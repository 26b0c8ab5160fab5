/**
 * The process that serves requests also takes every live exam's events, so whatever can last more than a moment, or
 * crash, runs in a worker process: scoring a cohort or the feed, work on a marks sheet, and checking a model. All apps
 * in a process share these workers, which start at the first such request and do not keep the process alive.
 */
import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { clamp } from "../../core/maths.ts";
import type { WorkerPool } from "../../runtime/worker-pool.ts";
import type { WorkerTask } from "../../runtime/worker-tasks.ts";
import { HttpError } from "../http/http-error.ts";

/** Tasks that are not `live` take turns, so that a live class never waits behind a queue of sheets. */
export type RunInWorker = <Input, Output>(
  task: WorkerTask<Input, Output> & { live?: true },
  input: Input,
) => Promise<Output>;

/** Each worker holds its own copy of every model in use. */
export const WORKER_COUNT: number = clamp(availableParallelism(), 2, 4);
/** Each holds a whole upload in memory while it waits. */
const MAX_WAITING = 32;

const oneAtATime = pLimit(1);
let workers: Promise<WorkerPool> | undefined;

export const runInWorkerPool: RunInWorker = async (task, input) => {
  workers ??= import("../../runtime/process-pool.ts").then(({ startProcessPool }) => startProcessPool(WORKER_COUNT));
  const pool = await workers;
  if (task.live) return pool.run(task, input);
  if (oneAtATime.pendingCount >= MAX_WAITING)
    throw new HttpError("rate-limited", "The server is busy with other uploads.");
  return oneAtATime(() => pool.run(task, input));
};

export const runInline: RunInWorker = async ({ perform }, input) => perform(input);
