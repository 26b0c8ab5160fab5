import { spawnSync } from "node:child_process";

const SCRIPT =
  "import sys, onnx; onnx.checker.check_model(onnx.load_from_string(sys.stdin.buffer.read()), full_check=True)";

/** Throws unless the official ONNX checker, with strict shape inference, accepts the model's bytes. */
export function checkOnnx(model) {
  const { status, stderr, error } = spawnSync("python", ["-c", SCRIPT], { input: model, encoding: "utf8" });
  if (status !== 0) throw error ?? new Error(stderr);
}
