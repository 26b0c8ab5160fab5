/**
 * A batch job is three steps over one folder of an object store: split the rows by student and check a sample of them, score
 * each shard, merge.
 * Each step writes the object that marks it done last, so any step can be killed, repeated or run twice at once.
 */
import type { ChangedItem } from "../core/check/result.ts";
import { InputError } from "../core/errors.ts";
import type { ReadOptions } from "../formats/logs/options.ts";
import type { ObjectStore } from "../store/object-store.ts";
import type { ResultFormat } from "./estimates-table.ts";
import { type SplitPlan, splitPlans } from "./records.ts";

export interface ScoringOptions {
  format: ResultFormat;
  reading?: ReadOptions;
  minutes?: number;
  /** Items already known to have changed. */
  changed?: ChangedItem[];
  /** Whether to look for others in a sample of the input. True by default. */
  check?: boolean;
  /** Stops at a bad row, instead of reporting it and going on. */
  strict?: boolean;
}

export interface BatchJob extends ScoringOptions {
  /** Ends in `/`. */
  folder: string;
  /** Names the merged results. A batch that is merged again after an erasure has a higher one. 0 by default. */
  revision?: number;
}

export interface BatchKeys {
  plan: string;
  check: string;
  rows(split: string, shard?: number): string;
  estimates(shard: number): string;
  /** The prefix under which each finished shard has one object. */
  scored: string;
  scoredShard(shard: number): string;
  results: string;
  rejected: string;
}

export const padded = (index: number): string => String(index).padStart(5, "0");

/** Holds a folder for each revision of the results but the first. */
export const revisionsFolder = (folder: string): string => `${folder}revisions/`;

export function batchKeys({ folder, format, revision }: BatchJob): BatchKeys {
  const merged = revision ? `${revisionsFolder(folder)}${revision}/` : folder;
  return {
    plan: `${folder}plan.json`,
    check: `${folder}check.json`,
    rows: (split, shard) => `${folder}shards/rows/${split}/${shard === undefined ? "" : `${padded(shard)}/`}`,
    estimates: (shard) => `${folder}shards/estimates/${padded(shard)}`,
    scored: `${folder}scored/`,
    scoredShard: (shard) => `${folder}scored/${padded(shard)}.json`,
    results: `${merged}results.${format}`,
    rejected: `${merged}rejected.csv`,
  };
}

export async function readPlan(store: ObjectStore, job: BatchJob): Promise<SplitPlan> {
  const found = await splitPlans.read(store, batchKeys(job).plan);
  if (!found) throw new InputError("The job's input has not been split, or has since been deleted.");
  return found.value;
}
