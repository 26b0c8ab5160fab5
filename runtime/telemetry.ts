/**
 * ONNX Runtime reports usage to its makers unless told not to. Call this on the main thread before the first session
 * and before starting workers: a worker's `process.env` does not reach native code.
 */
export function disableTelemetry(): void {
  process.env.ORT_DISABLE_TELEMETRY = "1";
}
