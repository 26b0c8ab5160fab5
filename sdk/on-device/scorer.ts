/** Estimates in the browser, from the same scorer as the API's. Whoever holds a model can probe it for answers. */
import type { Attempt } from "../../core/attempt.ts";
import type { Estimate } from "../../core/estimate.ts";
import { adaptOnnxRuntime } from "../../core/onnx-runtime.ts";
import type { ScoreOptions } from "../../core/scorer.ts";
import { openEventStore } from "../delivery/event-store.ts";
import { otherPages } from "../delivery/other-pages.ts";
import type { Destination } from "../delivery/sender.ts";
import { wholeLog } from "./whole-log.ts";

export interface OnDeviceOptions extends Destination {
  /** Where you serve `onnxruntime-web/ort-wasm-simd-threaded.wasm`. */
  wasm: string | URL;
}

export interface OnDeviceScorer {
  /** Adds to `events` whatever they lack of the attempt's other tabs, and of what earlier page loads left unsent. */
  score(attempt: Attempt, options?: ScoreOptions): Promise<Estimate>;
  release(): Promise<void>;
}

/**
 * Fetches the attempt's model, which its token must grant, with its form and changed items, and ONNX Runtime. Nothing
 * heavy loads before this call, and all are kept for use offline.
 *
 * @param options As for `startCapture`, with `wasm`.
 * @returns A scorer that needs no network. Where there is one, `score` asks at most every ten seconds what has changed, and
 * throws ApiError once the attempt has no model left. Call `release` to free its memory.
 * @throws ApiError where the token lacks the `model` grant, the test has no model, or the API is out of reach and no
 * copy is cached. Error where `wasm` does not lead to ONNX Runtime's file.
 * @example
 * const scorer = await loadOnDeviceScorer({ url, attempt: ticket.id, token: ticket.token, wasm: "/ort.wasm" });
 * const estimate = await scorer.score({ student: "me", events });
 */
export async function loadOnDeviceScorer(options: OnDeviceOptions): Promise<OnDeviceScorer> {
  const others = otherPages(options.attempt);
  // Capture may not be running on this page. Where it is, it reports any fault of storage.
  const eventStore = others.join(openEventStore(options.attempt, () => {}));
  eventStore.leftovers.then(eventStore.close);
  const [{ followModel }, { loadWasm }, ort] = await Promise.all([
    import("./follow-model.ts"),
    import("./cached-downloads.ts"),
    import("onnxruntime-web/wasm"),
  ]);
  const { score, release } = await followModel(options, async () => {
    // More threads would need cross-origin isolation of the host's page.
    Object.assign(ort.env.wasm, { wasmBinary: await loadWasm(options.wasm, ort.env.versions.web), numThreads: 1 });
    return adaptOnnxRuntime(ort, { logSeverityLevel: 3 });
  });
  return {
    score: async (attempt, scoreOptions) =>
      score({ ...attempt, events: wholeLog(attempt.events, others.batches.values()) }, scoreOptions),
    release,
  };
}
