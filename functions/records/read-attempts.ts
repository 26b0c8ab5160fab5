/** Reads attempts: one, or all of a test's or a cohort's. */
import { listingsAhead } from "../../store/listings-ahead.ts";
import { CALLS_AT_ONCE } from "../../store/object-store.ts";
import {
  type AttemptRecord,
  asAttempt,
  attemptKey,
  attemptRecords,
  isTombstone,
  type LoadedAttempt,
  noSuchAttempt,
  unlessRemoved,
  wholeLog,
} from "./attempt-record.ts";
import { readChunks } from "./chunks.ts";
import { pathAsId } from "./ids.ts";
import type { Tenant } from "./tenant.ts";
import { readSitting } from "./tests.ts";
import { openVoided, type Voided } from "./voided.ts";

/** `version` changes whenever the attempt does. */
export async function readAttempt(tenant: Tenant, id: string): Promise<LoadedAttempt & { version: string }> {
  const found = await attemptRecords.read(tenant.store, attemptKey(tenant, id));
  const record = unlessRemoved(found?.value);
  const voided = hasStatements(record) ? await openVoided(tenant) : undefined;
  const loaded = await load(tenant, id, record, voided);
  if (!loaded) throw noSuchAttempt();
  return { ...loaded, version: `${found?.etag} ${voided?.version}` };
}

export const hasStatements = ({ log }: AttemptRecord): boolean =>
  log.sealedUntil !== undefined || log.tail.statements.length > 0;

/** Undefined for an attempt that has been removed. Without `voided`, voided statements count. */
export async function readIfPresent(tenant: Tenant, id: string, voided?: Voided): Promise<LoadedAttempt | undefined> {
  const record = (await attemptRecords.read(tenant.store, attemptKey(tenant, id)))?.value;
  return record && !isTombstone(record) ? load(tenant, id, record, voided) : undefined;
}

async function load(
  tenant: Tenant,
  id: string,
  record: AttemptRecord,
  voided?: Voided,
): Promise<LoadedAttempt | undefined> {
  const [chunks, inherited] = await Promise.all([
    readChunks(tenant, id, record.log.chunks),
    readSitting(tenant, record.inherited),
  ]);
  if (!chunks) return undefined;
  const log = wholeLog(record, chunks);
  return { id, record, log, attempt: asAttempt(record, log, inherited, await voided?.among(log.statements)) };
}

export interface ListedAttempt {
  id: string;
  etag: string;
}

/** The attempts of a test or a cohort, given by its id. Those that have been removed are still listed. */
export async function* listAttempts(tenant: Tenant, within: string, afterId?: string): AsyncIterable<ListedAttempt> {
  const start = tenant.folder("attempts").length;
  const listing = tenant.store.list(`${attemptKey(tenant, within)}/`, afterId && attemptKey(tenant, afterId));
  for await (const { key, etag } of listing) yield { id: pathAsId(key.slice(start)), etag };
}

/** Those of the tests or cohorts with these ids, which are in order. The attempts come in order of id too. */
export async function* attemptsOf(tenant: Tenant, within: string[], afterId?: string): AsyncIterable<LoadedAttempt> {
  const voided = await openVoided(tenant);
  const ids: string[] = [];
  const readWaiting = async (): Promise<LoadedAttempt[]> =>
    (await Promise.all(ids.splice(0).map((id) => readIfPresent(tenant, id, voided)))).filter(
      (read) => read !== undefined,
    );
  for (const [, listing] of listingsAhead(within, (one) => listAttempts(tenant, one, afterId)))
    for await (const { id } of listing) if (ids.push(id) === CALLS_AT_ONCE) yield* await readWaiting();
  yield* await readWaiting();
}
