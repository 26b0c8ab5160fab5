/**
 * Where jobs are kept, under `jobs/TENANT/`:
 *
 *   records/JOB          its state
 *   banks/JOB            its test's bank and changed items, as they were when it was created
 *   uploads/JOB/         files that have not been split. One listing finds every job's, and any sent late to an old link
 *   work/JOB/SPLIT/      rows, estimates and results. Each try at the split has a folder, and the record names the winner
 *   failures/JOB         why it failed, where that may quote its input
 *   students/JOB/        a large job's share of the index of students
 *   file-names/HASH/JOB  says that one of its files has this name
 *   heartbeats/JOB       changes while a server is working on it
 *   data/JOB/            version 1 kept uploads and work here
 */
import type { Tenant } from "../records/tenant.ts";

type Area = "records" | "banks" | "uploads" | "work" | "failures" | "students" | "file-names" | "heartbeats" | "data";

export const areaOf = (tenant: Tenant, area: Area): string => `${tenant.folder("jobs")}${area}/`;

/** A job's id has a fixed length, so as a prefix this is the job's object or folder and no other's. */
export const keyOf = (tenant: Tenant, area: Area, job: string): string => areaOf(tenant, area) + job;

export const folderOf = (tenant: Tenant, area: Area, job: string): string => `${keyOf(tenant, area, job)}/`;

/** The job that a key in this area belongs to. */
export const jobOfKey = (tenant: Tenant, area: Area, key: string): string =>
  key.slice(areaOf(tenant, area).length).split("/")[0];

export const jobsIn = (tenant: Tenant, area: Area): Promise<string[]> =>
  Array.fromAsync(tenant.store.list(areaOf(tenant, area)), ({ key }) => jobOfKey(tenant, area, key));

/** All of a job but its record and its heartbeat, which is what leads to any step of a deleted job that was killed. */
export async function eraseJobData(tenant: Tenant, job: string): Promise<void> {
  const areas = ["banks", "uploads", "work", "failures", "students", "data"] as const;
  await Promise.all(areas.map((area) => tenant.store.erase(keyOf(tenant, area, job))));
}
