import { availableParallelism } from "node:os";
import { Tinypool } from "tinypool";
import { disableTelemetry } from "./telemetry.ts";
import { outputOf, workerUrl } from "./worker.ts";
import type { WorkerTask } from "./worker-tasks.ts";

const LEAN = { minThreads: 0, idleTimeout: 200, resourceLimits: { maxYoungGenerationSizeMb: 6 } };

export interface WorkerPool {
  readonly count: number;
  /** Inputs and outputs are copied as by `structuredClone`; arrays on a `SharedArrayBuffer` are shared. */
  run<Input, Output>(task: WorkerTask<Input, Output>, input: Input): Promise<Output>;
  close(): Promise<void>;
}

/**
 * A pool of worker threads. With a count of 1, tasks run one after another on the calling thread. A server uses
 * `startProcessPool` instead.
 *
 * @param lean For tasks that work in typed arrays. A thread then has little room for new objects, in place of V8's 128 MB, and
 * ends when it falls idle, since until it next collects garbage it holds on to every array that was shared with it.
 */
export function startWorkerPool(count: number = availableParallelism(), lean = false): WorkerPool {
  if (count <= 1) return callingThread();
  disableTelemetry();
  // Some of the parent's flags, such as `--input-type`, would stop a worker from starting.
  const pool = new Tinypool({
    filename: workerUrl,
    minThreads: count,
    maxThreads: count,
    execArgv: [],
    ...(lean && LEAN),
  });
  // A worker that cannot start must fail the tasks, and not end the process.
  let fault: unknown;
  pool.on("error", (error) => {
    fault = error;
    pool.cancelPendingTasks();
  });
  const unfinished = new Set<Promise<unknown>>();
  return {
    count,
    async run<Input, Output>({ moduleUrl, key }: WorkerTask<Input, Output>, input: Input): Promise<Output> {
      if (fault) throw fault;
      const outcome = pool.run({ moduleUrl, key, input });
      unfinished.add(outcome);
      return outputOf(await outcome.finally(() => unfinished.delete(outcome)));
    },
    async close() {
      // Ending a thread that is inside ONNX Runtime aborts the whole process.
      pool.cancelPendingTasks();
      await Promise.allSettled(unfinished);
      await pool.destroy();
    },
  };
}

export async function withWorkerPool<T>(
  count: number | undefined,
  work: (pool: WorkerPool) => Promise<T>,
  lean = false,
): Promise<T> {
  const pool = startWorkerPool(count, lean);
  try {
    return await work(pool);
  } finally {
    await pool.close();
  }
}

function callingThread(): WorkerPool {
  let previous: Promise<unknown> = Promise.resolve();
  return {
    count: 1,
    run(task, input) {
      const result = previous.then(() => task.perform(input));
      previous = result.catch(() => undefined);
      return result;
    },
    close: async () => undefined,
  };
}

/** A copy of plain data with its `Float32Array`s and `Int32Array`s in shared memory, so that tasks do not each copy them. */
export function shareArrays<T>(data: T): T {
  if (data instanceof Float32Array || data instanceof Int32Array) {
    if (data.buffer instanceof SharedArrayBuffer) return data;
    const buffer = new SharedArrayBuffer(data.byteLength);
    const shared = data instanceof Float32Array ? new Float32Array(buffer) : new Int32Array(buffer);
    shared.set(data);
    return shared as T;
  }
  if (typeof data !== "object" || data === null || Array.isArray(data)) return data;
  return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, shareArrays(value)])) as T;
}
