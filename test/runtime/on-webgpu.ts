/** Run by device.test.ts in a process of its own, because the Vulkan loader's path is read when a process starts. */
import { compareDevices } from "../../bench/compare-devices.ts";
import { simulate } from "../../training/simulate/simulate.ts";
import { train } from "../../training/train.ts";

const { attempts, items } = simulate({ students: 150, items: 4, abilityOutcome: true });
const unfinished = attempts
  .slice(0, 20)
  .map((attempt, index) => ({ ...attempt, events: attempt.events.slice(0, 3 * index), marks: {} }));
const networks = {
  blend: undefined,
  GRU: { cell: "gru", layers: 1, units: 10, expert: true },
  LSTM: { cell: "lstm", layers: 2, units: 10, expert: true },
};
const compared = {};
for (const [name, network] of Object.entries(networks)) {
  const bundle = await train(attempts, { items, network, threads: 1 });
  compared[name] = await compareDevices(bundle, [...unfinished, ...attempts.slice(20, 30)], "webgpu");
}
console.log(JSON.stringify(compared));
