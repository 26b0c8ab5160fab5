/** Runs a program and measures it, with every thread and process that it starts. Needs Linux and GNU time. */
import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { promisify } from "node:util";
import { sum } from "d3-array";

export interface Measured {
  seconds: number;
  /** User and system time. */
  cpu: number;
  /** The peak resident memory of the whole process tree. */
  gigabytes: number;
  stdout: string;
}

const SAMPLE_MILLISECONDS = 100;

/** GNU time gives the peak of the largest process alone, so the tree's total is sampled too. */
export async function measure(program: string, args: string[]): Promise<Measured> {
  const run = promisify(execFile)("/usr/bin/time", ["-f", "%e %U %S %M", program, ...args]);
  let sampled = 0;
  const timer = setInterval(() => {
    sampled = Math.max(sampled, treeKibibytes(String(run.child.pid)));
  }, SAMPLE_MILLISECONDS);
  const { stdout, stderr } = await run.finally(() => clearInterval(timer));
  const [seconds, user, system, largest] = stderr.trim().split(/\s+/).slice(-4).map(Number);
  return { seconds, cpu: user + system, gigabytes: (Math.max(largest, sampled) * 1024) / 1e9, stdout };
}

function treeKibibytes(pid: string): number {
  try {
    const own = Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0);
    const children = readdirSync(`/proc/${pid}/task`).flatMap(
      (task) => readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").match(/\d+/g) ?? [],
    );
    return own + sum(children, treeKibibytes);
  } catch {
    // It has just ended.
    return 0;
  }
}

export const timeText = ({ seconds, cpu }: Pick<Measured, "seconds" | "cpu">): string =>
  `${cpu.toFixed(1)} s of CPU, ${seconds.toFixed(1)} s in all`;

export const memoryText = ({ gigabytes }: Measured): string => `${gigabytes.toFixed(2)} GB`;
