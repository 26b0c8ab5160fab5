/** Keeps the memory of training down. These settings are the whole process's, so they are the command's and not the library's. */
import { performance } from "node:perf_hooks";
import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

/** Below it, collecting sooner would only take time. */
const LARGE_HEAP_BYTES = 150e6;
const LOOK_EVERY_MS = 25;

/**
 * V8 lets a large heap grow to several times what is in use before it collects, which on a bank is gigabytes. It also keeps
 * this thread's garbage through a wait on the workers, just when they need the room.
 */
export function keepHeapTight(): void {
  setFlagsFromString("--heap-growing-percent=25");
  let sizeWhenShrunk = 0;
  let lastLook = performance.eventLoopUtilization();
  setInterval(() => {
    const isWaiting = performance.eventLoopUtilization(lastLook).utilization < 0.5;
    if (isWaiting && heapSize() > Math.max(LARGE_HEAP_BYTES, 2 * sizeWhenShrunk)) {
      // Only contexts that are made from here on have the function.
      setFlagsFromString("--expose-gc");
      runInNewContext("gc")({ type: "major", execution: "sync", flavor: "last-resort" });
      sizeWhenShrunk = heapSize();
    }
    lastLook = performance.eventLoopUtilization();
  }, LOOK_EVERY_MS).unref();
}

const heapSize = (): number => getHeapStatistics().total_heap_size;
