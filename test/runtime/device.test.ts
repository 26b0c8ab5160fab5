import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { loadOnnxRuntime } from "../../runtime/onnx.ts";
import { simulate } from "../../training/simulate/simulate.ts";
import { train } from "../../training/train.ts";
import { scratchFolder } from "../support/scratch.ts";
import { softwareGpu } from "../support/software-gpu.ts";

const scratch = scratchFolder();
const MAY_STAY_ON_THE_CPU = ["Sign", "Sum"];

test("WebGPU gives the CPU's estimates, and runs the recurrent nodes itself", { timeout: 400_000 }, async () => {
  const env = { ...process.env, ...softwareGpu(scratch.path("vulkan")) };
  const { stdout } = await promisify(execFile)(process.execPath, [join(import.meta.dirname, "on-webgpu.ts")], { env });
  const compared = JSON.parse(stdout);
  expect(compared.GRU.onDevice).toContain("GRU");
  expect(compared.LSTM.onDevice).toContain("LSTM");
  for (const { gap, onCpu } of Object.values(compared)) {
    expect(gap).toBeLessThan(1e-4);
    expect(MAY_STAY_ON_THE_CPU).toEqual(expect.arrayContaining(onCpu));
  }
});

test("a missing device is named with what it needs, and a broken model is not blamed on it", async () => {
  const marksOnly = simulate({ students: 40, items: 3 }).attempts.map((attempt) => ({ ...attempt, events: [] }));
  const [, graph] = [...(await train(marksOnly)).files].find(([name]) => name.endsWith(".onnx"));
  // A checkout never has the CUDA provider, because onnxruntime-node's install script is not run.
  const cuda = await loadOnnxRuntime("cuda");
  await expect(cuda.open(graph)).rejects.toMatchObject({
    name: "InputError",
    message: expect.stringMatching(/^The cuda device is not available .* It needs .*cuDNN/),
  });
  await expect(cuda.open(new Uint8Array([1, 2, 3]))).rejects.toThrow(/protobuf/i);
  await expect(loadOnnxRuntime("tpu")).rejects.toThrow("one of cpu, cuda, webgpu");
});
