import { setFlagsFromString } from "node:v8";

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
