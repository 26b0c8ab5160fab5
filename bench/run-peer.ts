/**
 * Runs the scripts of `peers/`, on one thread. Each prints a CSV. `PYTHON` and `RSCRIPT` name their interpreters.
 *
 * The peers of accuracy are seeded, so where `PEER_PREDICTIONS` names a folder their predictions are kept there, under a
 * hash of the script and the data. Nothing that is timed is ever kept.
 */
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { parse } from "csv-parse/sync";

export type Row = Record<string, string>;

/** A student, or a student's item. */
export interface CaseId {
  student: string;
  item?: string;
}

const pathOf = (script: string): string => join(import.meta.dirname, "peers", script);
const rowsOf = (csv = ""): Row[] => parse(csv, { columns: true });

function outputOf(script: string, args: string[]): string | undefined {
  const variable = script.endsWith(".R") ? "RSCRIPT" : "PYTHON";
  const interpreter = process.env[variable];
  if (!interpreter) {
    console.error(`${script} was not run, since ${variable} is not set.`);
    return undefined;
  }
  return execFileSync(interpreter, [pathOf(script), ...args], {
    encoding: "utf8",
    maxBuffer: Number.POSITIVE_INFINITY,
    stdio: ["ignore", "pipe", "inherit"],
    env: { ...process.env, OMP_NUM_THREADS: "1", OPENBLAS_NUM_THREADS: "1", PYTHONDONTWRITEBYTECODE: "1" },
  });
}

/** No rows where the interpreter is not named. */
export const runPeer = (script: string, ...args: string[]): Row[] => rowsOf(outputOf(script, args));

function keptOutputOf(script: string, folder: string, args: string[]): string | undefined {
  const kept = process.env.PEER_PREDICTIONS;
  if (!kept) return outputOf(script, [folder, ...args]);
  const data = readdirSync(folder).filter((name) => name.endsWith(".csv"));
  const hash = createHash("sha256");
  for (const input of [pathOf(script), pathOf("common.py"), ...data.sort().map((name) => join(folder, name))])
    hash.update(readFileSync(input));
  const file = join(kept, `${[basename(folder), ...args, hash.digest("hex").slice(0, 16)].join("-")}.csv`);
  if (existsSync(file)) return readFileSync(file, "utf8");
  const output = outputOf(script, [folder, ...args]);
  if (output === undefined) return undefined;
  mkdirSync(kept, { recursive: true });
  writeFileSync(file, output);
  return output;
}

/** Each peer's held-out prediction for each of `cases`, and NaN where it gave none. */
export function peerPredictions(
  cases: readonly CaseId[],
  script: string,
  folder: string,
  ...args: string[]
): Record<string, number[]> {
  const rows = rowsOf(keptOutputOf(script, folder, args));
  const keyOf = ({ student, item = "" }: Partial<CaseId>): string => JSON.stringify([student, item]);
  const byCase = new Map(rows.map((row) => [keyOf(row), row]));
  const matched = cases.map((own) => byCase.get(keyOf(own)));
  const peers = Object.keys(rows[0] ?? {}).filter((column) => column !== "student" && column !== "item");
  return Object.fromEntries(peers.map((peer) => [peer, matched.map((row) => Number.parseFloat(row?.[peer] ?? ""))]));
}
