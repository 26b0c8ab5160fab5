/** Lists banks, tests and cohorts. Names are read from attempts, so a cohort whose attempts have gone is no longer listed. */
import pLimit from "p-limit";
import type { ListedBank, ListedCohort, ListedTest } from "../../protocol/banks.ts";
import { CALLS_AT_ONCE } from "../../store/object-store.ts";
import { type AttemptRecord, attemptKey, attemptRecords, isTombstone } from "./attempt-record.ts";
import { openBank } from "./bank-record.ts";
import { testId } from "./ids.ts";
import { currentModel } from "./publications.ts";
import { listAttempts } from "./read-attempts.ts";
import type { Tenant } from "./tenant.ts";
import { findTest, settingsFolder } from "./tests.ts";

interface Page<Row> {
  rows: Row[];
  next?: string;
}

const PAGE_SIZE = 200;
/** Past this many keys under one id, a new listing that starts beyond them is quicker than reading on. */
const KEYS_READ_THROUGH = 50;

/** The next ids that name something in a folder, with one more than a page if there are that many. */
async function idsIn(tenant: Tenant, folder: string, afterId = ""): Promise<string[]> {
  // Ids are hashes, so their first digits split them evenly, and the parts are listed side by side.
  const digits = [..."0123456789abcdef"].filter((digit) => digit >= afterId.slice(0, 1));
  const parts = await Promise.all(digits.map((digit) => idsFrom(tenant, folder, digit, afterId)));
  return parts.flat().slice(0, PAGE_SIZE + 1);
}

async function idsFrom({ store }: Tenant, folder: string, digit: string, afterId: string): Promise<string[]> {
  const ids: string[] = [];
  let last = afterId;
  for (let hasMore = true; hasMore && ids.length <= PAGE_SIZE; ) {
    let keys = 0;
    hasMore = false;
    // No character of a key sorts after `~`.
    for await (const { key } of store.list(folder + digit, last ? `${folder}${last}/~` : undefined)) {
      const [name] = key.slice(folder.length).split("/");
      keys = name === last ? keys + 1 : 1;
      if (name !== last && /^[0-9a-f]{24}$/.test(name)) ids.push(name);
      last = name;
      hasMore = keys > KEYS_READ_THROUGH || ids.length > PAGE_SIZE;
      if (hasMore) break;
    }
  }
  return ids;
}

async function pageOf<Row>(ids: string[], rowOf: (id: string) => Promise<Row | undefined>): Promise<Page<Row>> {
  const rows = await pLimit(CALLS_AT_ONCE).map(ids.slice(0, PAGE_SIZE), rowOf);
  return {
    rows: rows.filter((row) => row !== undefined),
    next: ids.length > PAGE_SIZE ? ids[PAGE_SIZE - 1] : undefined,
  };
}

async function anyAttempt(tenant: Tenant, within: string): Promise<AttemptRecord | undefined> {
  for await (const { id } of listAttempts(tenant, within)) {
    const record = (await attemptRecords.read(tenant.store, attemptKey(tenant, id)))?.value;
    if (record && !isTombstone(record)) return record;
  }
}

export async function listTests(tenant: Tenant, cursor?: string): Promise<Page<ListedTest>> {
  const found = await Promise.all(
    [tenant.folder("attempts"), settingsFolder(tenant)].map((at) => idsIn(tenant, at, cursor)),
  );
  return pageOf([...new Set(found.flat())].sort(), async (id) => {
    const settings = await findTest(tenant, id);
    const test = settings?.test ?? (await anyAttempt(tenant, id))?.test;
    return test === undefined ? undefined : { test, bank: settings?.bank ?? test };
  });
}

export async function listCohorts(tenant: Tenant, test: string, cursor?: string): Promise<Page<ListedCohort>> {
  const within = testId(test);
  return pageOf(await idsIn(tenant, `${attemptKey(tenant, within)}/`, cursor), async (part) => {
    const id = `${within}-${part}`;
    const cohort = (await anyAttempt(tenant, id))?.cohort;
    return cohort === undefined ? undefined : { id, cohort };
  });
}

export async function listBanks(tenant: Tenant, cursor?: string): Promise<Page<ListedBank>> {
  return pageOf(await idsIn(tenant, tenant.folder("tests"), cursor), async (id) => {
    const { record } = await openBank(tenant, id);
    const bank = record.name ?? (record.published.length > 0 ? (await anyAttempt(tenant, id))?.test : undefined);
    return bank === undefined ? undefined : { bank, model: currentModel(record), itemCount: record.items.length };
  });
}
