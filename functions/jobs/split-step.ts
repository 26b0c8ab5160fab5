/**
 * Splits a job's uploads. Each try writes to a folder of its own and is accepted by one swap of the job's record, so any
 * number may run at once, on any servers, and none can harm another that has been accepted.
 */
import { randomUUID } from "node:crypto";
import { eraseFromBatch } from "../../batch/erase.ts";
import { splitStored } from "../../batch/split.ts";
import { InputError } from "../../core/errors.ts";
import type { Tenant } from "../records/tenant.ts";
import { erasedInJob, renameFiles } from "./clean-uploads.ts";
import { batchOf, changeJob, isCurrent, type JobRecord, readJob } from "./record.ts";
import { addToIndex } from "./student-index.ts";
import { completeUploads } from "./uploads.ts";

const POLL_MS = 2000;

/** Returns once the job has been split, by this call or another, or once this run has been stopped. */
export async function splitUploads(tenant: Tenant, started: JobRecord): Promise<JobRecord | undefined> {
  let record: JobRecord | undefined = started;
  while (record && !record.split && isCurrent(record, started)) {
    await trySplit(tenant, record);
    record = await readJob(tenant, started.job);
  }
  return record;
}

async function trySplit(tenant: Tenant, record: JobRecord): Promise<void> {
  const { store } = tenant;
  const { job } = record;
  const folder = `work/${job}/${randomUUID()}/`;
  const batch = batchOf(tenant, { ...record, split: { folder, shards: 0 } });
  const uploads = await completeUploads(tenant, record);
  const isWanted = (now: JobRecord | undefined): boolean =>
    isCurrent(now, record) && now?.revision === record.revision && !now.split;
  const areUploadsUnchanged = async (): Promise<boolean> =>
    JSON.stringify(await completeUploads(tenant, record)) === JSON.stringify(uploads);

  const unwanted = new AbortController();
  const check = async (): Promise<unknown> => isWanted(await readJob(tenant, job)) || unwanted.abort();
  // A check that fails is made again at the next tick.
  const poll = setInterval(() => check().catch(() => undefined), POLL_MS);
  let shards: number;
  try {
    if ("missing" in uploads) throw new InputError({ code: "job-upload-missing", values: { file: uploads.missing } });
    const students = new Set<string>();
    const plan = await splitStored(store, batch, uploads, { students, signal: unwanted.signal });
    const erased = await erasedInJob(tenant, record, students);
    if (erased.size > 0) await eraseFromBatch(store, batch, plan, erased);
    for (const student of erased) students.delete(student);
    await addToIndex(tenant, new Map([[job, students]]));
    if (!(await areUploadsUnchanged())) return await store.erase(batch.folder);
    ({ shards } = plan);
    if (erased.size > 0) await renameFiles(tenant, record, erased);
  } catch (error) {
    await store.erase(batch.folder);
    // Files that changed under the reader, or were erased by a try that won, may seem damaged.
    if ((await areUploadsUnchanged()) && isWanted(await readJob(tenant, job))) throw error;
    return;
  } finally {
    clearInterval(poll);
  }
  // If this throws, the swap may have been made all the same, so the folder stays for a later step to judge.
  const { split } = await changeJob(tenant, job, (now) =>
    isWanted(now) ? { state: "scoring", split: { folder, shards } } : undefined,
  );
  if (split?.folder !== folder) await store.erase(batch.folder);
}
