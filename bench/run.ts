/**
 * Runs the benchmarks one after another and prints one table.
 * usage: npm run bench -- DATA_FOLDER [NAME...] [--quick]   `PYTHON` and `RSCRIPT` name the peers' interpreters.
 */
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { TABLE_HEADER } from "./table.ts";

/** Those that read the data folder; the rest simulate. */
const WITH_DATA = [
  "logs",
  "ability",
  "logs-and-marks",
  "marks",
  "study",
  "start-up",
  "standards",
  "check",
  "pacing",
  "strategies",
];
const SIMULATED = [
  "items",
  "jobs",
  "epoch",
  "training-shapes",
  "report",
  "sheets",
  "inspect",
  "bank",
  "calibration",
  "term",
  "batch",
  "api",
  "api-bank",
  "api-features",
  "api-storage",
  "sdk",
  "dashboard",
  "lambda",
  "cost",
  "faults",
];

const { values, positionals } = parseArgs({ options: { quick: { type: "boolean" } }, allowPositionals: true });
const [folder, ...chosen] = positionals;
const all = [...WITH_DATA, ...SIMULATED];
if (!folder || chosen.some((name) => !all.includes(name))) {
  console.error(`usage: npm run bench -- DATA_FOLDER [NAME...] [--quick]\nnames: ${all.join(" ")}`);
  process.exit(1);
}

console.log(TABLE_HEADER);
for (const name of chosen.length > 0 ? chosen : all) {
  const args = [...(WITH_DATA.includes(name) ? [folder] : []), ...(values.quick ? ["--quick"] : [])];
  const script = join(import.meta.dirname, `${name}.ts`);
  const { status } = spawnSync(process.execPath, [...process.execArgv, script, ...args], { stdio: "inherit" });
  if (status !== 0) process.exitCode = 1;
}
