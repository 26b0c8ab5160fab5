import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

let running = 0;

/**
 * V8 lets a large heap grow to several times what is in use before it collects, which on a bank is gigabytes. While `work`
 * runs, every heap of the process is collected once it has grown by a quarter.
 */
export async function withTightHeap<T>(work: () => Promise<T>): Promise<T> {
  if (running++ === 0) setFlagsFromString("--heap-growing-percent=25");
  try {
    return await work();
  } finally {
    if (--running === 0) setFlagsFromString("--heap-growing-percent=0");
  }
}

/** Gives back this thread's garbage, and its room for new objects, which V8 would keep through a wait on other threads. */
export function shrinkHeap(): void {
  // Only contexts that are made from here on have the function.
  setFlagsFromString("--expose-gc");
  runInNewContext("gc")({ type: "major", execution: "sync", flavor: "last-resort" });
}
