/** `workings/runtime`: ONNX Runtime and bundles on disk, under Node. */
export { openBundle, saveBundle } from "./bundle-folder.ts";
export { type Device, loadOnnxRuntime, type NodeRuntime } from "./onnx.ts";
