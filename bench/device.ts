/**
 * A GPU against one CPU thread on simulated attempts: agreement, placement and time.
 * Usage: bench/device.ts [--device webgpu|cuda] [--quick]
 */
import { parseArgs } from "node:util";
import type { Attempt } from "../core/attempt.ts";
import type { Bundle } from "../core/bundle.ts";
import type { OnnxRuntime } from "../core/onnx-runtime.ts";
import { createScorer } from "../core/scorer.ts";
import { type Device, loadOnnxRuntime } from "../runtime/onnx.ts";
import type { StudyNetwork } from "../training/logs/networks.ts";
import { simulate } from "../training/simulate/simulate.ts";
import { train } from "../training/train.ts";
import { compareDevices } from "./compare-devices.ts";
import { printRow, timed } from "./table.ts";

const { values } = parseArgs({
  options: { device: { type: "string", default: "webgpu" }, quick: { type: "boolean" } },
  allowPositionals: true,
});
const device = values.device as Device;
const [trainedOn, scored] = values.quick ? [200, 200] : [2000, 20_000];
const { attempts, items } = simulate({ students: trainedOn + scored, items: 10 });
const unseen = attempts.slice(trainedOn);

const MODELS: Record<string, StudyNetwork | undefined> = {
  "default blend": undefined,
  "GRU 1 x 20": { cell: "gru", layers: 1, units: 20, expert: true },
  "LSTM 2 x 100": { cell: "lstm", layers: 2, units: 100, expert: true },
};

for (const [name, network] of Object.entries(MODELS)) {
  const bundle = await train(attempts.slice(0, network ? 200 : trainedOn), { items, network });
  const { gap, onDevice, onCpu } = await compareDevices(bundle, unseen.slice(0, 2000), device);
  const recurrent = onDevice.filter((operator) => ["RNN", "GRU", "LSTM"].includes(operator));
  printRow(`${name}: largest gap, ${device} to CPU`, gap.toExponential(1), "", "<= 1e-4");
  printRow(`${name}: recurrent nodes on ${device}`, recurrent.join(", ") || "none");
  printRow(`${name}: nodes left on the CPU`, onCpu.join(", ") || "none");
  const times = [await timeOn(device, bundle, unseen), await timeOn("cpu", bundle, unseen)];
  printRow(`${name}: ${scored} attempts on ${device}`, times[0], `one CPU thread: ${times[1]}`);
}

async function timeOn(on: Device, bundle: Bundle, cohort: Attempt[]): Promise<string> {
  const runtime = await loadOnnxRuntime(on);
  let inGraphs = 0;
  const clocked: OnnxRuntime = {
    async open(model) {
      const session = await runtime.open(model);
      return {
        ...session,
        async run(inputs) {
          const { result, seconds } = await timed(() => session.run(inputs));
          inGraphs += seconds;
          return result;
        },
      };
    },
  };
  const scorer = await createScorer(bundle, clocked);
  // The first batches pay for compiling shaders and JavaScript.
  await scorer.score(cohort.slice(0, 2000));
  inGraphs = 0;
  const { seconds } = await timed(() => scorer.score(cohort));
  await scorer.release();
  return `${seconds.toFixed(2)} s (${inGraphs.toFixed(2)} s in the graphs)`;
}
