/** Holds a device's estimates against the CPU's, and finds where ONNX Runtime ran each node. */
import { mkdtemp, readdir, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Attempt } from "../core/attempt.ts";
import type { Bundle } from "../core/bundle.ts";
import type { Estimate } from "../core/estimate.ts";
import type { OnnxRuntime } from "../core/onnx-runtime.ts";
import { createScorer } from "../core/scorer.ts";
import { type Device, loadOnnxRuntime } from "../runtime/onnx.ts";

export interface DeviceComparison {
  /** The largest difference between any two numbers of the estimates. */
  gap: number;
  /** The operators of the nodes that ran on the device. */
  onDevice: string[];
  onCpu: string[];
}

export async function compareDevices(bundle: Bundle, attempts: Attempt[], device: Device): Promise<DeviceComparison> {
  const folder = await mkdtemp(join(tmpdir(), "workings-profile-"));
  try {
    const runtime = await loadOnnxRuntime(device);
    let sessions = 0;
    const profiled: OnnxRuntime = {
      open: (model) => runtime.open(model, { enableProfiling: true, profileFilePrefix: join(folder, `${sessions++}`) }),
    };
    const gap = largestGap(
      await score(bundle, attempts, await loadOnnxRuntime()),
      await score(bundle, attempts, profiled),
    );
    const profiles = await Promise.all((await readdir(folder)).map((name) => readFile(join(folder, name), "utf8")));
    const nodes: { op_name: string; provider?: string }[] = profiles
      .flatMap((text) => JSON.parse(text))
      .flatMap(({ args }) => (args?.provider ? args : []));
    const operators = (onCpu: boolean): string[] =>
      [
        ...new Set(
          nodes.filter(({ provider }) => (provider === "CPUExecutionProvider") === onCpu).map((node) => node.op_name),
        ),
      ].sort();
    return { gap, onDevice: operators(false), onCpu: operators(true) };
  } finally {
    await rm(folder, { recursive: true });
  }
}

/** Releasing a session is what writes its profile. */
async function score(bundle: Bundle, attempts: Attempt[], runtime: OnnxRuntime): Promise<Estimate[]> {
  const scorer = await createScorer(bundle, runtime);
  return scorer.score(attempts).finally(() => scorer.release());
}

/** Infinite where the two differ in anything but a number. */
export function largestGap(a: unknown, b: unknown): number {
  if (typeof a === "number" && typeof b === "number") return Math.abs(a - b);
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) return a === b ? 0 : Number.POSITIVE_INFINITY;
  const keys = new Set([...Object.keys(a), ...Object.keys(b)]);
  return [...keys].reduce((gap, key) => Math.max(gap, largestGap(Reflect.get(a, key), Reflect.get(b, key))), 0);
}
