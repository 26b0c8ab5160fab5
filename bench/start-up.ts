/**
 * The built CLI from cold: help, one attempt scored, and default training on a folder of real logs. Needs GNU time.
 * usage: start-up.ts [DATA_FOLDER]   The folder holds climate/. Run `npm run build` first.
 */
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { median } from "d3-array";
import { logsCsv } from "../formats/logs/write.ts";
import { simulate } from "../training/simulate/simulate.ts";
import { printRow } from "./table.ts";

const folder = mkdtempSync(join(tmpdir(), "workings-bench-"));

function workings(...args: string[]): { seconds: number; megabytes: number } {
  const start = performance.now();
  const command = ["-f", "%M", process.execPath, resolve(import.meta.dirname, "../dist/cli/bin.js"), ...args];
  const { status, stderr } = spawnSync("/usr/bin/time", command, { cwd: folder, encoding: "utf8" });
  if (status !== 0) throw new Error(stderr);
  return { seconds: (performance.now() - start) / 1000, megabytes: Number(stderr.trim().split("\n").at(-1)) / 1024 };
}

const medianMs = (...args: string[]): string =>
  `${(1000 * (median(Array.from({ length: 9 }, () => workings(...args).seconds)) ?? 0)).toFixed(0)} ms`;

try {
  printRow("`workings --help`", medianMs("--help"), "", "< 150 ms");
  workings("simulate", "--students", "300", "--items", "30", "--out", "data");
  workings("train", "--logs", "data/logs.csv", "--outcomes", "data/outcomes.csv", "--out", "model");
  writeFileSync(join(folder, "one.csv"), [...logsCsv(simulate({ students: 1, items: 30 }).attempts)].join(""));
  printRow(
    "One simulated 30-item attempt scored by a cold CLI",
    medianMs("score", "model", "--logs", "one.csv"),
    "",
    "< 500 ms",
  );
  if (process.argv[2]) {
    const climate = (name: string): string => resolve(process.argv[2], "climate", name);
    const { seconds, megabytes } = workings(
      "train",
      "--logs",
      climate("events.csv"),
      "--outcomes",
      climate("outcomes.csv"),
      "--out",
      "model",
    );
    printRow(
      "Default training on climate",
      `${seconds.toFixed(1)} s, ${megabytes.toFixed(0)} MB`,
      "",
      "< 30 s, < 1 GB",
    );
  }
} finally {
  rmSync(folder, { recursive: true });
}
