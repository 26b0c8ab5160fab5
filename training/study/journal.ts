/**
 * A checkpoint of finished fits, one JSON line each, so that a study that was stopped goes on where it left off. A fit is found by a
 * hash of its data and settings: changed data are fitted afresh, and never given an old result.
 */
import { createHash } from "node:crypto";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { STUDY_VERSION } from "../../core/study.ts";
import type { FitResult } from "./fit.ts";

/** Gives the fit that `identity` names, running it only if it is not already saved. */
export type Journal = (identity: object, runFit: () => Promise<FitResult>) => Promise<FitResult>;

/** Without a file, nothing is saved. Either way, no fit is made twice. */
export function openJournal(file: string | undefined): Journal {
  const lines = file !== undefined && existsSync(file) ? readFileSync(file, "utf8").split("\n") : [];
  const fits = new Map<string, FitResult | Promise<FitResult>>(lines.flatMap(parseJournalLine));
  const save = (key: string, fit: FitResult): FitResult => {
    // The line break comes first, so that a line cut short by a crash cannot spoil the next one.
    if (file !== undefined) appendFileSync(file, `\n${JSON.stringify({ key, fit })}`);
    return fit;
  };
  return async (identity, runFit) => {
    const key = createHash("sha256")
      .update(JSON.stringify([STUDY_VERSION, identity]))
      .digest("hex");
    const fit = fits.get(key) ?? runFit().then((result) => save(key, result));
    fits.set(key, fit);
    return fit;
  };
}

function parseJournalLine(line: string): [string, FitResult][] {
  try {
    const { key, fit } = JSON.parse(line);
    return [[key, fit]];
  } catch {
    return [];
  }
}
