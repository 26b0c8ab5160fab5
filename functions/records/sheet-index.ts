/**
 * Which marks sheets a student is in: an empty object for each alias and sheet, under the alias's hash. Erasure lists
 * one student's entries, so its cost does not depend on the size of the tenant.
 *
 * An upload writes its entries, then looks at who has been erased, then writes the sheet. An erasure bars the student,
 * then lists the entries. So at least one of the two sees the other.
 *
 * A name's hash can be guessed, so entries expire. They outlast their sheet, since each write of it renews any that are old.
 */
import pLimit from "p-limit";
import type { MarksSheet } from "../../core/cohort/sheet.ts";
import { CALLS_AT_ONCE } from "../../store/object-store.ts";
import { recordKind } from "../../store/records.ts";
import { REINDEX_DAYS } from "../settings.ts";
import { type Alias, aliasHash } from "./erased.ts";
import { aliasesOf, earlierOf, pairsWith, withoutErased } from "./sheet-erasure.ts";
import { findSheet, type SheetAddress, sheetAddressOf, sheetKey, sheetRecords, sheetsOf } from "./sheet-record.ts";
import type { Tenant } from "./tenant.ts";

/** Version 1 kept no index. `after` is the key of the last of its sheets that has been added. */
interface Backfill {
  complete: boolean;
  after?: string;
}

/** About how much is indexed between one saving of progress and the next. */
const BACKFILL_STEP = { sheets: CALLS_AT_ONCE, bytes: 2 ** 20 };

const backfillRecords = recordKind<Backfill>("state of an index");
/** Among what never expires. */
const backfillKey = (tenant: Tenant): string => `${tenant.folder("tests")}sheet-index`;
const aliasFolder = (tenant: Tenant, alias: Alias): string => `${tenant.folder("sheet-index")}${aliasHash(alias)}/`;
const entryKey = (tenant: Tenant, alias: Alias, { cohort, id }: SheetAddress): string =>
  `${aliasFolder(tenant, alias)}${cohort}.${id}`;

const isRecent = (indexedAt = 0): boolean => Math.abs(Date.now() - indexedAt) < REINDEX_DAYS * 86_400_000;

/**
 * @param sources The sheet, and the earlier one that it is compared with.
 * @param indexed What the stored record already draws on, whose entries were written at `indexedAt`.
 * @returns The record's new `indexedAt`.
 */
export async function indexSheet(
  tenant: Tenant,
  address: SheetAddress,
  sources: MarksSheet[],
  indexed: MarksSheet[] = [],
  indexedAt?: number,
): Promise<number | undefined> {
  const now = Date.now();
  const keepsEntries = isRecent(indexedAt);
  await backfillState(tenant);
  const present = new Set(keepsEntries ? entryKeys(tenant, address, indexed) : []);
  await putEntries(
    tenant,
    entryKeys(tenant, address, sources).filter((key) => !present.has(key)),
  );
  return keepsEntries ? indexedAt : now;
}

/** Takes erased students out of a sheet. That is a write, which keeps the sheet for longer. Says whether it had a row of theirs. */
export async function eraseFromSheet(tenant: Tenant, address: SheetAddress): Promise<boolean> {
  const key = sheetKey(tenant, address);
  let hadRow = false;
  await sheetRecords.update(tenant.store, key, async (stored) => {
    const erasures = (stored?.erasures ?? 0) + 1;
    if (!stored?.sheet) return { erasures };
    const record = await withoutErased(tenant, address.cohort, stored);
    hadRow ||= record !== stored;
    // A comparison draws on the earlier sheet's rows too.
    const earlier = await earlierOf(tenant, address.cohort, record);
    const indexedAt = isRecent(record.indexedAt)
      ? record.indexedAt
      : await indexSheet(tenant, address, sheetsOf(record, earlier));
    const compared = record.earlier ? { ...pairsWith(record, earlier, record), analysis: undefined } : {};
    return { ...record, ...compared, indexedAt, erasures };
  });
  await tenant.store.eraseOldVersions(key);
  return hadRow;
}

export function sheetsWith(tenant: Tenant, alias: Alias): Promise<SheetAddress[]> {
  const folder = aliasFolder(tenant, alias);
  return Array.fromAsync(tenant.store.list(folder), ({ key }) => {
    const [cohort, id] = key.slice(folder.length).split(".");
    return { cohort, id };
  });
}

export function removeEntry(tenant: Tenant, alias: Alias, address: SheetAddress): Promise<void> {
  return tenant.store.erase(entryKey(tenant, alias, address));
}

/** Indexes the sheets that version 1 stored. It saves its place, so a call that runs out of time can be repeated. */
export async function completeIndex(tenant: Tenant): Promise<void> {
  const { complete, after } = await backfillState(tenant);
  if (complete) return;
  let keys: string[] = [];
  let bytes = 0;
  const indexWaiting = async (complete: boolean): Promise<void> => {
    const entries = await Promise.all(keys.map((key) => backfillEntries(tenant, sheetAddressOf(key))));
    await putEntries(tenant, entries.flat());
    const progress = { complete, after: keys.at(-1) };
    await backfillRecords.update(tenant.store, backfillKey(tenant), (state) => (state?.complete ? state : progress));
    keys = [];
    bytes = 0;
  };
  for await (const { key, size } of tenant.store.list(tenant.folder("sheets"), after)) {
    bytes += size;
    if (keys.push(key) >= BACKFILL_STEP.sheets || bytes >= BACKFILL_STEP.bytes) await indexWaiting(false);
  }
  await indexWaiting(true);
}

/** Settled before the tenant's first sheet is written, while any sheet that is there must be version 1's. */
function backfillState(tenant: Tenant): Promise<Backfill> {
  return backfillRecords.update(tenant.store, backfillKey(tenant), async (state) => {
    if (state) return state;
    for await (const _ of tenant.store.list(tenant.folder("sheets"))) return { complete: false };
    return { complete: true };
  });
}

async function backfillEntries(tenant: Tenant, address: SheetAddress): Promise<string[]> {
  const record = await findSheet(tenant, address);
  if (!record?.earlier) return entryKeys(tenant, address, record ? [record.sheet] : []);
  // Version 1 left a student whom it erased from the earlier sheet in this one's analysis. This also indexes both.
  await eraseFromSheet(tenant, address);
  return [];
}

function entryKeys(tenant: Tenant, address: SheetAddress, sources: MarksSheet[]): string[] {
  const aliases = sources.flatMap(({ students }) => students.flatMap(aliasesOf));
  return [...new Set(aliases.map((alias) => entryKey(tenant, alias, address)))];
}

async function putEntries({ store }: Tenant, keys: string[]): Promise<void> {
  await pLimit(CALLS_AT_ONCE).map(keys, (key) => store.put(key, ""));
}
