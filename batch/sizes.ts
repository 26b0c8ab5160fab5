/** Small enough that a worker's memory stays low, and that a killed one loses little. */
const SHARD_BYTES = 8e6;
const SHARD_ATTEMPTS = 10_000;
const MAX_SHARDS = 1000;

/** A shard's students are read and scored in this many groups, so that their events are collected as young garbage. */
export const GROUPS_A_SHARD = 16;

export const MAX_SHARD_BYTES = 256e6;

/** Logs usually shrink 5 to 20 times. */
export const unzippedSize = (bytes: number, isGzip: boolean): number => (isGzip ? 10 * bytes : bytes);

/**
 * A file's text, weighted by the work and the results that come of it. A row of outcomes or covariates is a whole attempt,
 * where a row of a log is one event of many. A marks sheet is counted by its attempts instead.
 */
export const weightedBytes = (role: "logs" | "marks" | "outcomes" | "covariates", textBytes: number): number =>
  textBytes * { logs: 1, marks: 0, outcomes: 4, covariates: 4 }[role];

/** It does not depend on the number of workers, so neither does the order of the results. */
export function shardCount(tableBytes: number, readyAttempts: number): number {
  return Math.min(MAX_SHARDS, Math.max(1, Math.ceil(tableBytes / SHARD_BYTES + readyAttempts / SHARD_ATTEMPTS)));
}
