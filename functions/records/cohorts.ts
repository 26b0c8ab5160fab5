/**
 * A live class. One listing gives every attempt's etag, so a refresh reads and scores only the attempts that have
 * changed, and a refresh with no change reads none.
 */
import { LRUCache } from "lru-cache";
import { LIMITS } from "../../protocol/limits.ts";
import { perStore } from "../../store/per-store.ts";
import type { RunInWorker } from "../workers/pool.ts";
import { type Row, workerTasks } from "../workers/rows.ts";
import { exposureInUse } from "./exposure.ts";
import { testOf } from "./ids.ts";
import { listAttempts } from "./read-attempts.ts";
import { freshRows, openRowSource, type RowSource, runSupplied } from "./rows.ts";
import type { Tenant } from "./tenant.ts";

interface RowVersion {
  id: string;
  /** Everything that the attempt's row depends on, but for exposure. */
  version: string;
}

/** Bounds what is scored in vain once a page is full. */
const ROWS_AT_ONCE = 250;
/** Room in a page for a row's flags, which are worked out last. */
const FLAG_BYTES = 1500;

/** Each attempt's latest row. A removed one has none. */
const latestRows = perStore(
  () =>
    new LRUCache<string, { version: string; row?: Row }>({
      maxSize: 32 * 2 ** 20,
      sizeCalculation: ({ version, row }) => version.length + (row ? row.json.length + row.work.length : 0),
    }),
);

/** `json` gives a `CohortPage`, and is called only if the caller does not hold `version` already. */
export async function cohortPage(
  tenant: Tenant,
  cohort: string,
  { cursor, minutes }: { cursor?: string; minutes?: number },
  runInWorker: RunInWorker,
): Promise<{ version: string[]; json(): Promise<string> }> {
  const test = testOf(cohort);
  const [source, exposure] = await Promise.all([
    openRowSource(tenant, test, runInWorker, { minutes }),
    exposureInUse(tenant, test),
  ]);
  const shared = [tenant.name, source.voided.version, source.bank.id, source.bank.version, minutes].join();
  const listed: RowVersion[] = [];
  for await (const { id, etag } of listAttempts(tenant, cohort, cursor)) {
    listed.push({ id, version: [id, etag, shared].join() });
    if (listed.length > LIMITS.cohortPageSize) break;
  }
  return {
    version: [exposure ?? "", ...listed.map(({ version }) => version)],
    json: () => pageJson(source, listed, exposure),
  };
}

async function pageJson(source: RowSource, listed: RowVersion[], exposure?: string): Promise<string> {
  const wanted = listed.slice(0, LIMITS.cohortPageSize);
  const page: (Row | undefined)[] = [];
  let bytes = 0;
  while (page.length < wanted.length && bytes < LIMITS.pageBytes) {
    for (const row of await rowsOf(source, wanted.slice(page.length, page.length + ROWS_AT_ONCE), exposure)) {
      bytes += row ? Buffer.byteLength(row.json) + FLAG_BYTES : 0;
      if (bytes < LIMITS.pageBytes || page.length === 0) page.push(row);
    }
  }
  const rows = page.filter((row) => row !== undefined);
  const works = rows.map(({ work, model }) => ({ work, model }));
  const schedules = await runSupplied(source, { ...workerTasks.flagSchedules, live: true }, works);
  const attempts = rows.map(({ json }, index) => `${json.slice(0, -1)},"flagSchedule":${schedules[index]}}`);
  const next = page.length < listed.length ? `,"next":"${listed[page.length - 1].id}"` : "";
  return `{"attempts":[${attempts.join()}]${next}}`;
}

async function rowsOf(source: RowSource, listed: RowVersion[], exposure?: string): Promise<(Row | undefined)[]> {
  const cache = latestRows(source.tenant.store);
  const held = listed.map(({ id, version }) => {
    const latest = cache.get(id);
    return latest?.version === version && (latest.row?.exposure ?? exposure) === exposure ? latest : undefined;
  });
  const changed = listed.filter((_, index) => !held[index]).map(({ id }) => id);
  const fresh = await freshRows(source, changed);
  return listed.map(({ id, version }, index) => {
    const latest = held[index] ?? { version, row: fresh.get(id) };
    cache.set(id, latest);
    return latest.row;
  });
}
