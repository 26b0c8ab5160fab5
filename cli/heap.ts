/** Keeps the memory of training down. These settings are the whole process's, so they are the command's and not the library's. */
import { performance } from "node:perf_hooks";
import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import type { OnProgress } from "../core/progress.ts";
import { withProgress } from "./printing.ts";

/** Below these, collecting sooner would only take time. */
const LARGE_HEAP_BYTES = { waiting: 150e6, betweenStages: 330e6 };
const LOOK_EVERY_MS = 25;

/**
 * Shows the work's progress. V8 lets a large heap grow to several times what is in use before it collects, which on a bank is
 * gigabytes. It also keeps this thread's garbage from one stage to the next, and through a wait on the workers, just when
 * they need the room.
 */
export function withTightHeap<T>(work: (onProgress: OnProgress) => Promise<T>): Promise<T> {
  setFlagsFromString("--heap-growing-percent=25");
  let sizeWhenShrunk = 0;
  const shrinkIfOver = (bytes: number): void => {
    if (heapSize() <= Math.max(bytes, 2 * sizeWhenShrunk)) return;
    // Only contexts that are made from here on have the function.
    setFlagsFromString("--expose-gc");
    runInNewContext("gc")({ type: "major", execution: "sync", flavor: "last-resort" });
    sizeWhenShrunk = heapSize();
  };
  let lastLook = performance.eventLoopUtilization();
  const timer = setInterval(() => {
    if (performance.eventLoopUtilization(lastLook).utilization < 0.5) shrinkIfOver(LARGE_HEAP_BYTES.waiting);
    lastLook = performance.eventLoopUtilization();
  }, LOOK_EVERY_MS).unref();
  let lastStage: string | undefined;
  return withProgress((show) =>
    work((stage, done, total) => {
      if (stage !== lastStage) shrinkIfOver(LARGE_HEAP_BYTES.betweenStages);
      lastStage = stage;
      show(stage, done, total);
    }),
  ).finally(() => clearInterval(timer));
}

const heapSize = (): number => getHeapStatistics().total_heap_size;
