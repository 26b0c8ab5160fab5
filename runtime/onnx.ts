import { InputError } from "../core/errors.ts";
import { adaptOnnxRuntime, type OnnxRuntime } from "../core/onnx-runtime.ts";
import { disableTelemetry } from "./telemetry.ts";

export type Device = "cpu" | "cuda" | "webgpu";

export interface NodeRuntime extends OnnxRuntime {
  /** `wasm` is onnxruntime-web, which stands in where the native build is not installed. */
  build: "native" | "wasm";
}

/** One thread a session: work is spread over worker threads, which also keeps results repeatable. */
const SESSION_DEFAULTS = { intraOpNumThreads: 1, interOpNumThreads: 1, enableMemPattern: false, logSeverityLevel: 3 };

export async function loadOnnxRuntime(device: Device = "cpu"): Promise<NodeRuntime> {
  disableTelemetry();
  const native = await import("onnxruntime-node").catch(() => undefined);
  if (native)
    return { build: "native", ...adaptOnnxRuntime(native, { ...SESSION_DEFAULTS, executionProviders: [device] }) };
  if (device !== "cpu") throw new InputError(`The ${device} device needs onnxruntime-node, which is not installed.`);
  const web = await import("onnxruntime-web");
  web.env.wasm.numThreads = 1;
  return { build: "wasm", ...adaptOnnxRuntime(web, SESSION_DEFAULTS) };
}
