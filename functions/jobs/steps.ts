/**
 * A job is three kinds of step: split, score a shard, merge. Worker processes, Lambda and the GPU container all call
 * `performStep`. Any step may be killed, repeated or run twice at once. Each reads the job's record first, so cancelling
 * needs no signal, and again after it writes, so that it leaves nothing of a job that was deleted meanwhile.
 */
import { batchKeys } from "../../batch/job.ts";
import { eraseEarlierResults, mergeResults } from "../../batch/merge.ts";
import { possibleIds } from "../../batch/row-students.ts";
import { checkBatch, scoreShard } from "../../batch/shard.ts";
import { InputError, isInputError } from "../../core/errors.ts";
import type { Message } from "../../core/messages/index.ts";
import { createScorer, type Scorer } from "../../core/scorer.ts";
import { type Device, loadOnnxRuntime } from "../../runtime/onnx.ts";
import type { ObjectStore } from "../../store/object-store.ts";
import { erasedAmong } from "../records/erased.ts";
import { loadBundle } from "../records/models.ts";
import { type Tenant, tenantOf } from "../records/tenant.ts";
import { batchWithBank } from "./bank.ts";
import { cleanUploads } from "./clean-uploads.ts";
import { eraseFailure, INPUT_REFUSED, quotedText, saveFailure } from "./failures.ts";
import { eraseJobData, folderOf } from "./keys.ts";
import { discardSplits, stopJob } from "./lifecycle.ts";
import {
  awaitsUploads,
  batchOf,
  changeJob,
  isCurrent,
  isSplit,
  type JobRecord,
  readJob,
  type SplitJob,
} from "./record.ts";
import { retryingStore } from "./retrying-store.ts";
import type { JobRun } from "./runner.ts";
import { splitUploads } from "./split-step.ts";
import { removeJobFromIndex } from "./student-index.ts";
import { eraseSpentUploads } from "./uploads.ts";

/** Why a step used up its retries, where the runner can tell. */
export type FailureCause = "job-worker-failed" | "job-worker-died" | "job-disk-full" | "job-store-failed";

/** For a job that is not running, a step only takes erased students out of its files. */
export type Step = JobRun &
  ({ step: "split" | "merge" } | { step: "score"; shard: number } | { step: "fail"; cause?: FailureCause });

export interface StepResult {
  /** From a split: the shards to be scored. */
  shards: number[];
}

/** @throws Any fault but one in the job's input, for the runner to try the step again. */
export async function performStep(store: ObjectStore, step: Step, device: Device = "cpu"): Promise<StepResult> {
  const tenant = tenantOf(retryingStore(store), step.tenant);
  const record = await readJob(tenant, step.job);
  const isWanted = isCurrent(record, step);
  let shards: number[] = [];
  let fault: unknown;
  try {
    if (record && isWanted) shards = await advance(tenant, record, step, device);
    else if (record) await tidy(tenant, record, step);
  } catch (error) {
    fault = error;
  }
  const now = record && (await readJob(tenant, step.job));
  if (!now) {
    await Promise.all([eraseJobData(tenant, step.job), step.step === "split" && removeJobFromIndex(tenant, step.job)]);
    return { shards: [] };
  }
  // A step whose run was stopped under it may fail in any way.
  if (fault === undefined || isWanted !== isCurrent(now, step)) return { shards };
  if (!isWanted || !isInputError(fault)) throw fault;
  await refuseInput(tenant, now, fault.reason);
  return { shards: [] };
}

async function advance(tenant: Tenant, record: JobRecord, step: Step, device: Device): Promise<number[]> {
  if (step.step === "split") return split(tenant, record);
  if (step.step === "fail") await fail(tenant, record, { code: step.cause ?? "job-worker-failed", values: {} });
  else if (!isSplit(record)) throw new Error("The job has not been split.");
  else if (step.step === "merge") await merge(tenant, record);
  else if (step.step === "score") {
    await scoreShard(
      tenant.store,
      await batchWithBank(tenant, record),
      step.shard,
      await scorerFor(tenant, record, device),
    );
  }
  return [];
}

async function split(tenant: Tenant, started: JobRecord): Promise<number[]> {
  const record = await splitUploads(tenant, started);
  if (!record || !isSplit(record)) return [];
  // The uploads go last: while they are there, an erasure will look for other tries too.
  await discardSplits(tenant, record.job);
  await tenant.store.eraseOldVersions(folderOf(tenant, "work", record.job));
  await eraseSpentUploads(tenant, record.job, record);
  const scored = await Array.fromAsync(tenant.store.list(batchKeys(batchOf(tenant, record)).scored));
  const { shards } = record.split;
  // Those already scored are passed over quickly, unless it was by a release that wrote other columns.
  if (!isCurrent(record, started) || scored.length >= shards) return [];
  const scorer = await scorerFor(tenant, record, "cpu");
  const { useless } = await checkBatch(tenant.store, await batchWithBank(tenant, record), scorer);
  if (useless) throw new InputError(useless);
  return [...new Array(shards).keys()];
}

/** Steps that were killed may have left these, with students who have since been erased. */
async function eraseLeftovers(tenant: Tenant, record: SplitJob): Promise<void> {
  const { store } = tenant;
  const batch = batchOf(tenant, record);
  await Promise.all([
    discardSplits(tenant, record.job),
    eraseEarlierResults(store, batch),
    store.eraseOldVersions(batch.folder),
  ]);
}

async function merge(tenant: Tenant, started: SplitJob): Promise<void> {
  const { store } = tenant;
  const { job } = started;
  const batchAt = ({ revision }: JobRecord): ReturnType<typeof batchOf> => batchOf(tenant, { ...started, revision });
  let record = await changeJob(tenant, job, (now) =>
    isCurrent(now, started) && now.state !== "merging" ? { state: "merging" } : undefined,
  );
  while (isCurrent(record, started)) {
    const batch = batchAt(record);
    const totals = await mergeResults(store, batch).catch(async (error: unknown) => {
      // An erasure also deletes results that are half written.
      record = (await readJob(tenant, job)) ?? record;
      if (record.revision === batch.revision) throw error;
    });
    if (!totals) continue;
    const { rejected, ...outcome } = totals;
    await eraseLeftovers(tenant, { ...started, revision: record.revision });
    const done: Partial<JobRecord> = { state: "done", outcome: { ...outcome, rejectedRows: rejected } };
    record = await changeJob(tenant, job, (now) =>
      isCurrent(now, started) && now.revision === batch.revision ? done : undefined,
    );
    if (record.revision !== batch.revision) await eraseEarlierResults(store, batchAt(record));
  }
}

const fail = (tenant: Tenant, record: JobRecord, reason: Message): Promise<JobRecord> =>
  stopJob(tenant, record.job, { state: "failed", reason }, (now) => isCurrent(now, record));

async function refuseInput(tenant: Tenant, record: JobRecord, reason: Message): Promise<void> {
  await saveFailure(tenant, record.job, reason);
  // Checked after it is saved, so that an erasure either finds it or is seen here.
  const quoted = await erasedAmong(tenant, new Set(possibleIds(quotedText(reason))), record.cohort);
  if (quoted.size > 0) await eraseFailure(tenant, record.job);
  const failed = await fail(tenant, record, INPUT_REFUSED);
  // The uploads stay for the next try, and may hold students who were erased before they arrived.
  if (awaitsUploads(failed)) await cleanUploads(tenant, failed);
}

/** For a run that is not, or no longer, the job's current one. Clears up after any of its steps that was killed. */
async function tidy(tenant: Tenant, record: JobRecord, { step, run }: Step): Promise<void> {
  if (step === "score") return;
  if (isSplit(record)) return step === "fail" ? undefined : eraseLeftovers(tenant, record);
  if (run !== record.run || step === "merge") return;
  if (step === "split") await cleanUploads(tenant, await discardSplits(tenant, record.job));
  // An erasure that still finds its student in the uploads asks for another run.
  await changeJob(tenant, record.job, (now) => (now.cleaning && now.run === run ? { cleaning: undefined } : undefined));
}

/** A worker performs one step at a time, and mostly for the job that it served last. */
let lastOpened: { name: string; scorer: Scorer } | undefined;

async function scorerFor(tenant: Tenant, { model }: JobRecord, device: Device): Promise<Scorer> {
  const name = `${model} on ${device}`;
  if (lastOpened?.name !== name) {
    const scorer = await createScorer(await loadBundle(tenant, model), await loadOnnxRuntime(device));
    await lastOpened?.scorer.release();
    lastOpened = { name, scorer };
  }
  return lastOpened.scorer;
}
