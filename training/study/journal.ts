/**
 * Finished fits, one JSON line each, so that a study that was stopped goes on where it left off. A fit is found by a
 * hash of its data and settings: changed data are fitted afresh, and never given an old result.
 */
import { createHash } from "node:crypto";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { STUDY_VERSION } from "../../core/study.ts";
import type { Fit } from "./fit.ts";

/** Gives the fit that `identity` names, making it only if it is not already kept. */
export type Journal = (identity: object, make: () => Promise<Fit>) => Promise<Fit>;

/** Without a file, nothing is kept. */
export function openJournal(file: string | undefined): Journal {
  if (file === undefined) return (_, make) => make();
  const kept = new Map(existsSync(file) ? readFileSync(file, "utf8").split("\n").flatMap(entryOf) : []);
  return async (identity, make) => {
    const key = createHash("sha256")
      .update(JSON.stringify([STUDY_VERSION, identity]))
      .digest("hex");
    const fit = kept.get(key) ?? (await make());
    // The line break comes first, so that a line cut short by a crash cannot spoil the next one.
    if (!kept.has(key)) appendFileSync(file, `\n${JSON.stringify({ key, fit })}`);
    return fit;
  };
}

function entryOf(line: string): [string, Fit][] {
  try {
    const { key, fit } = JSON.parse(line);
    return [[key, fit]];
  } catch {
    return [];
  }
}
