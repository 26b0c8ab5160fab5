import { InputError } from "../core/errors.ts";
import { adaptOnnxRuntime, type OnnxRuntime, type OnnxRuntimeModule } from "../core/onnx-runtime.ts";
import { disableTelemetry } from "./telemetry.ts";

export const DEVICES = ["cpu", "cuda", "webgpu"] as const;
export type Device = (typeof DEVICES)[number];

export interface NodeRuntime extends OnnxRuntime {
  /** `wasm` is onnxruntime-web, which stands in where the native build is not installed. */
  build: "native" | "wasm";
}

/** One thread a session: work is spread over worker threads, which also keeps results repeatable. */
const SESSION_DEFAULTS = { intraOpNumThreads: 1, interOpNumThreads: 1, enableMemPattern: false, logSeverityLevel: 3 };

/** A GPU is dispatched to for each step of a sequence, whatever the batch's size, so small batches leave it idle. */
const GPU_BATCH_SCALE = 32;

const NEEDS = {
  cuda: "Linux on x64, an NVIDIA GPU, CUDA, cuDNN 9, and the CUDA provider that onnxruntime-node downloads at install",
  webgpu: "a GPU with a Vulkan, Metal or Direct3D 12 driver, and on Linux x64 the Vulkan loader (libvulkan1)",
};

/** A device that is missing is an error at the first `open`, never a silent move to the CPU. */
export async function loadOnnxRuntime(device: Device = "cpu"): Promise<NodeRuntime> {
  if (!DEVICES.includes(device)) throw new InputError(`The device must be one of ${DEVICES.join(", ")}.`);
  disableTelemetry();
  const native = await import("onnxruntime-node").catch(() => undefined);
  if (native) return { build: "native", ...onDevice(native, device) };
  if (device !== "cpu") throw new InputError(`The ${device} device needs onnxruntime-node, which is not installed.`);
  const web = await import("onnxruntime-web");
  web.env.wasm.numThreads = 1;
  return { build: "wasm", ...adaptOnnxRuntime(web, SESSION_DEFAULTS) };
}

function onDevice(native: OnnxRuntimeModule, device: Device): OnnxRuntime {
  const runtime = adaptOnnxRuntime(native, { ...SESSION_DEFAULTS, executionProviders: [device] });
  if (device === "cpu") return runtime;
  return {
    async open(model, sessionOptions) {
      try {
        return { ...(await runtime.open(model, sessionOptions)), batchScale: GPU_BATCH_SCALE };
      } catch (cause) {
        // A model that is at fault fails here too, with its own error.
        await (await onDevice(native, "cpu").open(model)).release();
        const reason = (cause as Error).message
          .trim()
          .split(/\. |\n/)
          .at(-1);
        throw new InputError(`The ${device} device is not available (${reason}). It needs ${NEEDS[device]}.`, {
          cause,
        });
      }
    },
  };
}
