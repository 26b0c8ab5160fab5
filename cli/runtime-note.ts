import { findPackageJSON } from "node:module";
import type { Command } from "commander";
import { note } from "./printing.ts";

const RUN_MODELS = ["train", "score", "evaluate", "marks", "study", "explain", "serve"];
const SLOWER = "ONNX Runtime is running as WebAssembly, which is slower than its native build.";

/** A `preAction` hook. Said here, and not where the runtime loads, because every worker thread loads its own. */
export async function noteSlowRuntime(_program: Command, command: Command): Promise<void> {
  if (!RUN_MODELS.includes(command.name())) return;
  const { loadOnnxRuntime } = await import("../runtime/onnx.ts");
  if ((await loadOnnxRuntime()).build === "native") return;
  try {
    findPackageJSON("onnxruntime-node", import.meta.url);
    note(`${SLOWER} onnxruntime-node is installed, but does not load on this system.`);
  } catch {
    note(
      `${SLOWER} To add that, run this in the project where workings is installed:`,
      "  ONNXRUNTIME_NODE_INSTALL=skip npm install --include=optional",
    );
  }
}
