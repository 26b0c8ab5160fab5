/** Estimates in the browser, from the same scorer as the API's. Whoever holds a model can probe it for answers. */
import type { Attempt } from "../../core/attempt.ts";
import type { Estimate } from "../../core/estimate.ts";
import { adaptOnnxRuntime } from "../../core/onnx-runtime.ts";
import type { ScoreOptions } from "../../core/scorer.ts";
import type { Destination } from "../delivery/sender.ts";

export interface OnDeviceOptions extends Destination {
  /** Where you serve `onnxruntime-web/ort-wasm-simd-threaded.wasm`. */
  wasm: string | URL;
}

export interface OnDeviceScorer {
  score(attempt: Attempt, options?: ScoreOptions): Promise<Estimate>;
  release(): Promise<void>;
}

/**
 * Fetches the attempt's model, which its token must grant, and ONNX Runtime. Nothing heavy loads before this call,
 * and both are kept for use offline.
 *
 * @example
 * const scorer = await loadOnDeviceScorer({ url, attempt: ticket.id, token: ticket.token, wasm: "/ort.wasm" });
 * const estimate = await scorer.score({ student: "me", events });
 */
export async function loadOnDeviceScorer(options: OnDeviceOptions): Promise<OnDeviceScorer> {
  const [{ createScorer }, { keptBundle, keptWasm }, ort] = await Promise.all([
    import("../../core/scorer.ts"),
    import("./kept-files.ts"),
    import("onnxruntime-web/wasm"),
  ]);
  const [bundle, wasmBinary] = await Promise.all([keptBundle(options), keptWasm(options.wasm, ort.env.versions.web)]);
  // More threads would need cross-origin isolation of the host's page.
  Object.assign(ort.env.wasm, { wasmBinary, numThreads: 1 });
  const runtime = adaptOnnxRuntime(ort, { logSeverityLevel: 3 });
  const scorer = await createScorer(bundle, runtime);
  return {
    score: async (attempt, scoreOptions) => (await scorer.score([attempt], scoreOptions))[0],
    release: () => scorer.release(),
  };
}
