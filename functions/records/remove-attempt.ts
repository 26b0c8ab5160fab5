/** Takes one attempt out of the store, for a deletion or an erasure. If cut short, it can be run again. */
import { attemptKey, attemptRecords, isTombstone, noSuchAttempt, type Tombstone } from "./attempt-record.ts";
import { blankChunks, listChunks, nextChunk } from "./chunks.ts";
import { announce } from "./feed-markers.ts";
import { markCount, markedKey } from "./marked-attempts.ts";
import type { Tenant } from "./tenant.ts";

export async function removeAttempt(tenant: Tenant, id: string, cause: Tombstone["removed"]): Promise<void> {
  const key = attemptKey(tenant, id);
  let stored: string[] = [];
  const { pendingChunk } = await attemptRecords.update<Tombstone>(tenant.store, key, async (record) => {
    if (!record && cause === "deleted") throw noSuchAttempt();
    // Listed before the swap, since after it a deleted attempt may begin afresh, with chunks that must stay.
    stored = await listChunks(tenant, id);
    if (record && !isTombstone(record) && markCount(record) > 0)
      await tenant.store.erase(markedKey(tenant, id, record));
    if (record && !isTombstone(record) && record.finishedAt) await announce(tenant, "attempt", id, record);
    if (!record || !isTombstone(record)) return { removed: cause, pendingChunk: record && nextChunk(record) };
    return cause === "erased" && record.removed === "deleted" ? { ...record, removed: cause } : record;
  });
  await Promise.all([
    blankChunks(tenant, id, [...new Set(stored.concat(pendingChunk ?? []))]),
    tenant.store.eraseOldVersions(key),
  ]);
}
