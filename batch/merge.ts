/** The last step: the shards' estimates end to end, and their notes and rejected rows as one list each. */
import { InputError } from "../core/errors.ts";
import type { Message } from "../core/messages/index.ts";
import { ReadDiagnostics, type RejectedRow } from "../formats/logs/diagnostics.ts";
import { noAttemptsError } from "../formats/logs/read.ts";
import type { ObjectStore } from "../store/object-store.ts";
import { type BatchJob, batchKeys, readPlan, revisionsFolder } from "./job.ts";
import { type ScoredShard, sampleChecks, scoredShards } from "./records.ts";
import { isPlaceholder, splitLines } from "./result-lines.ts";
import { listedRejections, rejectedCsv, rejectionsCut } from "./scoring.ts";
import { subfolders } from "./subfolders.ts";

export interface BatchTotals {
  attempts: number;
  /** How many rows could not be read. */
  rejected: number;
  /** The items that have changed since training, and so did not move ability. */
  changedItems: string[];
  /** What was read, joined and left out, and why each of those items is named. */
  messages: Message[];
}

export interface MergedResults {
  totals: BatchTotals;
  rejectedRows: RejectedRow[];
  /** The header as text, and then each shard's lines as bytes. */
  results: AsyncIterable<string | Uint8Array>;
}

/** Writes the results and the list of rejected rows of the job's revision. */
export async function mergeResults(store: ObjectStore, job: BatchJob): Promise<BatchTotals> {
  const keys = batchKeys(job);
  const { totals, rejectedRows, results } = await collectResults(store, job);
  // Lines are counted afresh, as erasures may have taken some since their shard was scored.
  let attempts = 0;
  async function* counted(): MergedResults["results"] {
    for await (const lines of results) {
      if (typeof lines !== "string") for (const _ of splitLines(lines, job.format)) attempts++;
      yield lines;
    }
  }
  await store.put(keys.rejected, rejectedCsv(rejectedRows));
  await store.write(keys.results, counted());
  return { ...totals, attempts };
}

/** Erases the merged results of every revision before the job's. */
export async function eraseEarlierResults(store: ObjectStore, job: BatchJob): Promise<void> {
  const { revision: current = 0, folder } = job;
  if (current === 0) return;
  // The last is erased whether or not it is listed, as a merge that was killed may have left a part of it.
  const revisions = new Set([0, current - 1, ...(await subfolders(store, revisionsFolder(folder))).map(Number)]);
  const keys = [...revisions]
    .filter((revision) => revision < current)
    .map((revision) => batchKeys({ ...job, revision }))
    .flatMap(({ results, rejected }) => [results, rejected]);
  await Promise.all(keys.map((key) => store.erase(key)));
}

export async function collectResults(store: ObjectStore, job: BatchJob): Promise<MergedResults> {
  const plan = await readPlan(store, job);
  const diagnostics = new ReadDiagnostics();
  diagnostics.note(...plan.messages);
  const fileOrder = new Map(plan.sources.map(({ name }, index) => [name, index]));
  const byPlace = (a: RejectedRow, b: RejectedRow): number =>
    (fileOrder.get(a.file) ?? 0) - (fileOrder.get(b.file) ?? 0) || a.line - b.line;
  let first: ScoredShard | undefined;
  let rejectedRows: RejectedRow[] = [];
  let attempts = 0;
  let rejected = 0;
  for (let index = 0; index < plan.shards; index++) {
    const shard = (await scoredShards.read(store, batchKeys(job).scoredShard(index)))?.value;
    if (!shard) throw new Error(`Shard ${index} has not been scored.`);
    first ??= shard;
    if (shard.model !== first.model || shard.header !== first.header) {
      throw new InputError("The job's shards were scored by different models or releases. Score the files afresh.");
    }
    attempts += shard.attempts;
    rejected += shard.rejected.length;
    diagnostics.note(...shard.messages);
    const named = shard.rejected.map(({ file, ...row }) => ({
      ...row,
      file: typeof file === "string" ? file : plan.sources[file].name,
    }));
    rejectedRows = listedRejections(rejectedRows.concat(named).sort(byPlace));
  }
  if (job.strict && attempts === 0) throw noAttemptsError(diagnostics);
  diagnostics.note(...rejectionsCut(rejected));
  const results = resultsOf(store, job, first?.header ?? "", plan.shards);
  const { named = [], messages = [] } = (await sampleChecks.read(store, batchKeys(job).check))?.value ?? {};
  return {
    totals: { attempts, rejected, changedItems: named, messages: [...diagnostics.messages, ...messages] },
    rejectedRows,
    results,
  };
}

async function* resultsOf(store: ObjectStore, job: BatchJob, header: string, shards: number): MergedResults["results"] {
  yield header;
  for (let index = 0; index < shards; index++) {
    const estimates = await store.get(batchKeys(job).estimates(index));
    if (!estimates || isPlaceholder(estimates.body))
      throw new InputError(`The estimates of shard ${index} have been deleted.`);
    yield estimates.body;
  }
}
