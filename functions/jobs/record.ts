/** A job's record. Every change to it is a compare-and-swap, which is all that orders steps, requests and erasures. */
import type { BatchJob } from "../../batch/job.ts";
import { type Message, textMessage } from "../../core/messages/index.ts";
import { isRunning, JOB_LIMITS, type JobRequest, type JobState } from "../../protocol/jobs.ts";
import { type RecordKind, recordKind } from "../../store/records.ts";
import { HttpError } from "../http/http-error.ts";
import type { Tenant } from "../records/tenant.ts";
import { keyOf } from "./keys.ts";

export interface JobRecord {
  job: string;
  request: JobRequest;
  model: string;
  /** The cohort whose token made the job. No other cohort's token can see it. */
  cohort?: string;
  createdAt: string;
  state: JobState;
  /** Rises each time that the job is given to a runner. */
  run: number;
  /** Rises when a student of this job is erased. A split or a merge that began at an earlier one is not accepted. */
  revision: number;
  /** Set while the latest run is only to take erased students out of the uploads. */
  cleaning?: true;
  /** Set once a split is accepted. From then on the uploads are not needed. */
  split?: {
    /** Inside the tenant's folder of jobs. */
    folder: string;
    shards: number;
  };
  /** Why it failed. It quotes no input: see failures.ts. */
  reason?: Message;
  outcome?: { attempts: number; rejectedRows: number; changedItems?: string[]; messages: Message[] };
}

export type SplitJob = JobRecord & Required<Pick<JobRecord, "split">>;

interface JobVersion1 {
  job: string;
  erasures: number;
  uploadsHoldErased?: boolean;
  shards?: number;
  error?: string;
  outcome?: { notes: string[] };
}

/** Version 1 kept its error and notes as English, and all of a job's files in one folder. */
function fromVersion1({ erasures: _, uploadsHoldErased: __, shards, error, outcome, ...rest }: JobVersion1): object {
  const { notes = [], ...counts } = outcome ?? {};
  return {
    ...rest,
    revision: 0,
    split: shards === undefined ? undefined : { folder: `data/${rest.job}/`, shards },
    reason: error === undefined ? undefined : textMessage(error),
    outcome: outcome && { ...counts, messages: notes.map((note) => textMessage(note)) },
  };
}

export const jobRecords: RecordKind<JobRecord> = recordKind("job", [fromVersion1]);

export const noSuchJob = (): HttpError => new HttpError("not-found", "There is no such job. It may have expired.");

export async function readJob(tenant: Tenant, job: string): Promise<JobRecord | undefined> {
  return (await jobRecords.read(tenant.store, keyOf(tenant, "records", job)))?.value;
}

/** `change` gives the fields to change, or nothing to leave the record as it is. It may run more than once. */
export function changeJob(
  tenant: Tenant,
  job: string,
  change: (record: JobRecord) => Partial<JobRecord> | undefined,
): Promise<JobRecord> {
  return jobRecords.update(tenant.store, keyOf(tenant, "records", job), (record) => {
    if (!record) throw noSuchJob();
    const changes = change(record);
    return changes ? { ...record, ...changes } : record;
  });
}

export const isSplit = (record: JobRecord): record is SplitJob => record.split !== undefined;

export const wasSplitByVersion1 = (record: JobRecord): record is SplitJob =>
  record.split?.folder.startsWith("data/") ?? false;

export const awaitsUploads = ({ state, split }: JobRecord): boolean => !split && !isRunning(state);

/** Whether the steps of this run should still go on. */
export const isCurrent = (record: JobRecord | undefined, { run }: { run: number }): boolean =>
  record?.run === run && isRunning(record.state);

export const readingOf = ({ request }: JobRecord): BatchJob["reading"] => ({
  ...request.reading,
  maxBytes: JOB_LIMITS.unzippedBytes,
});

export function batchOf(tenant: Tenant, record: JobRecord & { split: { folder: string } }): BatchJob {
  const { minutes, format = "csv" } = record.request;
  const folder = tenant.folder("jobs") + record.split.folder;
  return { folder, revision: record.revision, reading: readingOf(record), minutes, format };
}
