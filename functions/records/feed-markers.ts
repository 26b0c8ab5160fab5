/**
 * The writers' half of the feed. Before a write that the feed must report, the writer leaves a marker that names the
 * state that it is about to replace. Once the record has left that state, the write has happened or never will. So a
 * crash at any point loses nothing, no clock is read, and writers never wait for each other.
 */
import { randomUUID } from "node:crypto";
import { keySegment } from "../../store/object-store.ts";
import type { Tenant } from "./tenant.ts";

export type Subject = "attempt" | "bank" | "test" | "void";

/** A deleted attempt that starts afresh counts from 0 again, so its start is part of its state. */
export interface Revised {
  revision?: number;
  startedAt?: string;
}

export interface Marker {
  key: string;
  subject: Subject;
  id: string;
}

/** Under `attempts`, so that retention reaches it. */
export const feedFolder = (tenant: Tenant): string => `${tenant.folder("attempts")}sync/`;

export function markerKey(
  tenant: Tenant,
  subject: Subject,
  id: string,
  { revision = 0, startedAt = "" }: Revised = {},
): string {
  const state = keySegment(id, startedAt, `${revision}`);
  // Sixteen folders keep each one short, as a folder store reads a whole one to delete from it.
  return `${feedFolder(tenant)}markers/${state[0]}/${subject}.${id}.${state}`;
}

/** The write that follows must raise the record's `revision`. */
export function announce(tenant: Tenant, subject: Subject, id: string, replaced: Revised | undefined): Promise<void> {
  return tenant.store.put(markerKey(tenant, subject, id, replaced), "");
}

/**
 * Voiding names no attempt, so the feed looks through the finished attempts that hold statements. Call this once the
 * statements are void, and before their sender is answered.
 */
export const announceVoid = (tenant: Tenant): Promise<void> => announce(tenant, "void", randomUUID(), undefined);

/** An empty object for each finished attempt that holds statements. */
export const withStatementsFolder = (tenant: Tenant): string => `${feedFolder(tenant)}with-statements/`;

export async function* listMarkers(tenant: Tenant): AsyncIterable<Marker> {
  for await (const { key } of tenant.store.list(`${feedFolder(tenant)}markers/`)) {
    const [subject, id] = key.slice(key.lastIndexOf("/") + 1).split(".");
    yield { key, subject: subject as Subject, id };
  }
}
