import { availableParallelism } from "node:os";
import { Tinypool } from "tinypool";
import { InputError } from "../core/errors.ts";
import { type JobOutcome, jobWorkerUrl } from "./job-worker.ts";
import { disableTelemetry } from "./telemetry.ts";

/** A function exported by name from the module at `moduleUrl`, which is that module's `import.meta.url`. */
export interface Job<Input, Output> {
  moduleUrl: string;
  perform: (input: Input) => Output | Promise<Output>;
}

export interface Threads {
  readonly count: number;
  /** Inputs and outputs are copied as by `structuredClone`; arrays on a `SharedArrayBuffer` are shared. */
  run<Input, Output>(job: Job<Input, Output>, input: Input): Promise<Output>;
  close(): Promise<void>;
}

/** A pool of worker threads. With a count of 1, jobs run one after another on the calling thread. */
export function startThreads(count: number = availableParallelism()): Threads {
  if (count <= 1) return callingThread();
  disableTelemetry();
  // Some of the parent's flags, such as `--input-type`, would stop a worker from starting.
  const pool = new Tinypool({ filename: jobWorkerUrl, minThreads: count, maxThreads: count, execArgv: [] });
  // A worker that cannot start must fail the jobs, and not end the process, which may be a server.
  let fault: unknown;
  pool.on("error", (error) => {
    fault = error;
    pool.cancelPendingTasks();
  });
  return {
    count,
    async run<Input, Output>({ moduleUrl, perform }: Job<Input, Output>, input: Input): Promise<Output> {
      if (fault) throw fault;
      const outcome: JobOutcome = await pool.run({ moduleUrl, name: perform.name, input });
      if ("inputFault" in outcome) throw new InputError(outcome.inputFault);
      return outcome.output as Output;
    },
    close: () => pool.destroy(),
  };
}

export async function withThreads<T>(count: number | undefined, work: (threads: Threads) => Promise<T>): Promise<T> {
  const threads = startThreads(count);
  try {
    return await work(threads);
  } finally {
    await threads.close();
  }
}

function callingThread(): Threads {
  let previous: Promise<unknown> = Promise.resolve();
  return {
    count: 1,
    run(job, input) {
      const result = previous.then(() => job.perform(input));
      previous = result.catch(() => undefined);
      return result;
    },
    close: async () => undefined,
  };
}

/** A copy of plain data with its `Float32Array`s and `Int32Array`s in shared memory, so that jobs do not each copy them. */
export function shareArrays<T>(data: T): T {
  if (data instanceof Float32Array || data instanceof Int32Array) {
    const buffer = new SharedArrayBuffer(data.byteLength);
    const shared = data instanceof Float32Array ? new Float32Array(buffer) : new Int32Array(buffer);
    shared.set(data);
    return shared as T;
  }
  if (typeof data !== "object" || data === null || Array.isArray(data)) return data;
  return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, shareArrays(value)])) as T;
}
