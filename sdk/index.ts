export type { ActionEvent } from "../core/attempt.ts";
export { type Capture, type CaptureOptions, startCapture } from "./start-capture.ts";
