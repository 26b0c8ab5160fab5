/**
 * Ability against an outside criterion on real data, beside a joint model and ridge regression, and against the truth on
 * a simulated test.
 *
 * usage: ability.ts DATA_FOLDER [PART...] [--scale theta|outcome] [--quick]
 *
 * The parts are credential, chess, bank and simulated; by default, all that are there. `--quick` holds out the first
 * fold only, so its figures cannot be set against the targets.
 */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { measureOutcomeScale, measureTheta, readDataSet } from "./ability/criterion.ts";
import { measureSimulatedTest } from "./ability/simulated.ts";

const TARGETS: Record<string, { theta: string; outcome?: string }> = {
  credential: { theta: "r ≥ 0.68", outcome: "r ≥ 0.685" },
  chess: { theta: "r ≥ 0.72", outcome: "r ≥ 0.76" },
  bank: { theta: "r ≥ 0.55" },
};
const PARTS = [...Object.keys(TARGETS), "simulated"];

const { values, positionals } = parseArgs({
  options: { scale: { type: "string" }, quick: { type: "boolean" } },
  allowPositionals: true,
});
const [folder, ...chosen] = positionals;
if (
  !folder ||
  chosen.some((part) => !PARTS.includes(part)) ||
  ![undefined, "theta", "outcome"].includes(values.scale)
) {
  console.error(`usage: ability.ts DATA_FOLDER [PART...] [--scale theta|outcome] [--quick]\nparts: ${PARTS.join(" ")}`);
  process.exit(1);
}
const present = PARTS.filter((part) => part === "simulated" || existsSync(join(folder, part)));
const parts = chosen.length > 0 ? chosen : present;

// First, so that the peak memory that it reports is its own.
if (parts.includes("simulated")) await measureSimulatedTest();
for (const name of parts.filter((part) => part !== "simulated")) {
  const data = await readDataSet(folder, name, values.quick);
  if (values.scale !== "outcome") await measureTheta(data, TARGETS[name].theta);
  if (values.scale !== "theta") await measureOutcomeScale(data, TARGETS[name].outcome);
}
