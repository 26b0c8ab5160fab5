/**
 * Each test's marked attempts, the latest to start first, so that a check finds them without reading the others. An entry
 * is an empty object under `attempts`, where retention reaches it.
 */
import type { AttemptRecord } from "./attempt-record.ts";
import { testOf } from "./ids.ts";
import type { Tenant } from "./tenant.ts";

export interface MarkedEntry {
  id: string;
  /** Milliseconds since 1970. */
  started: number;
}

/** Listings only go up, so times count down from here. */
const END_OF_TIME = 2e13;

const folderOf = (tenant: Tenant, test: string): string => `${tenant.folder("attempts")}marked/${test}/`;

export const markedKey = (tenant: Tenant, id: string, { startedAt }: AttemptRecord): string =>
  `${folderOf(tenant, testOf(id))}${END_OF_TIME - Date.parse(startedAt)}.${id}`;

export const markCount = ({ marks, log }: AttemptRecord): number => Object.keys(marks).length + log.usage.marks.count;

export async function latestMarked(tenant: Tenant, test: string, since: number, most: number): Promise<MarkedEntry[]> {
  const folder = folderOf(tenant, test);
  const entries: MarkedEntry[] = [];
  for await (const { key } of tenant.store.list(folder)) {
    const [countdown, id] = key.slice(folder.length).split(".");
    const started = END_OF_TIME - Number(countdown);
    if (started < since || entries.push({ id, started }) === most) break;
  }
  return entries;
}
