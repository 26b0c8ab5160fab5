/**
 * Whether anybody is watching an attempt live, so that its page knows how often to send. A watcher leaves a mark under
 * the cohort's or the attempt's id, and renews it about once a minute. It is only advice, so a fault here fails nothing.
 */
import { LRUCache } from "lru-cache";
import { ignoreStoreFault } from "../../store/errors.ts";
import { perStore } from "../../store/per-store.ts";
import { recordKind } from "../../store/records.ts";
import { cohortOf } from "./ids.ts";
import type { Tenant } from "./tenant.ts";

const WATCH_MS = 120_000;
const RENEW_MS = 60_000;
const RECHECK_MS = 10_000;

/** `until` is in milliseconds since 1970. */
const watchRecords = recordKind<{ until: number }>("watch");
const renewed = perStore(() => new LRUCache<string, true>({ max: 20_000, ttl: RENEW_MS }));
const checked = perStore(() => new LRUCache<string, Promise<number>>({ max: 20_000, ttl: RECHECK_MS }));

const watchKey = (tenant: Tenant, id: string): string => `${tenant.folder("attempts")}watched/${id}`;

/** `id` is a cohort's or an attempt's. */
export async function recordWatcher(tenant: Tenant, id: string): Promise<void> {
  const key = watchKey(tenant, id);
  if (renewed(tenant.store).has(key)) return;
  renewed(tenant.store).set(key, true);
  const until = Date.now() + WATCH_MS;
  checked(tenant.store).set(key, Promise.resolve(until));
  await watchRecords.put(tenant.store, key, { until }).catch(ignoreStoreFault);
}

export async function isWatched(tenant: Tenant, attempt: string): Promise<boolean> {
  const ends = await Promise.all([attempt, cohortOf(attempt)].map((id) => watchedUntil(tenant, id)));
  return Math.max(...ends) > Date.now();
}

function watchedUntil(tenant: Tenant, id: string): Promise<number> {
  const key = watchKey(tenant, id);
  const cache = checked(tenant.store);
  const known = cache.get(key);
  if (known) return known;
  const until = watchRecords
    .read(tenant.store, key)
    .catch(ignoreStoreFault)
    .then((found) => found?.value.until ?? 0);
  cache.set(key, until);
  return until;
}
