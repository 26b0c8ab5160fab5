/**
 * How many of a test's adaptive attempts have been offered or given each item. The counts are sums over several shards. A
 * process counts in memory, so marks wait for nothing, and every few seconds a request for an estimate adds that count to
 * a shard and reads the others. A process that dies loses its last seconds from the items and the students alike, which
 * leaves the shares unbiased.
 */
import { randomInt } from "node:crypto";
import { sum } from "d3-array";
import { LRUCache } from "lru-cache";
import { hashText } from "../../core/random.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { ignoreStoreFault } from "../../store/errors.ts";
import { keyedMutex } from "../../store/keyed-mutex.ts";
import { keySegment } from "../../store/object-store.ts";
import { perStore } from "../../store/per-store.ts";
import { recordKind } from "../../store/records.ts";
import type { AttemptRecord } from "./attempt-record.ts";
import { firstWithin } from "./json-size.ts";
import type { Tenant } from "./tenant.ts";

export interface Exposure {
  /** Changes whenever the shares do. */
  version: string;
  students: number;
  shares: Record<string, number>;
}

/** A count is below zero where an offer has been taken back. */
export interface Tally {
  students: number;
  items: [item: string, students: number][];
}

type Shard = Tally & { revision?: number };

interface Claim {
  tally: Tally;
  agrees(exposure: Exposure): Promise<boolean>;
}

type WaitingClaim = Claim & { isCounted?: boolean };

interface Counter {
  /** As last read or written. */
  shards: Shard[];
  /** For each shard: the claims that await their turn, and what is on its way to the store. */
  waiting: WaitingClaim[][];
  writing: Tally[];
  unsaved: { students: number; items: Map<string, number> };
  syncedAt: number;
  firstSync?: Promise<void>;
  exposure?: Exposure;
  /** How many more items may be counted before the shares are worked out again. */
  slack: number;
}

const SHARDS = 8;
const SYNC_MS = 5000;
/** Working out the shares takes time in proportion to the pool, so it waits until one may have moved by this much. */
const STALENESS = 0.01;
const NOBODY: Tally = { students: 0, items: [] };

const shardRecords = recordKind<Shard>("count of items given");
const mutexOf = perStore(keyedMutex);
const counters = perStore(() => new LRUCache<string, Counter>({ max: 500 }));

const folderOf = (tenant: Tenant, test: string): string => `${tenant.folder("tests")}${test}/exposure/`;

function counterOf(tenant: Tenant, test: string): Counter {
  const key = folderOf(tenant, test);
  const counter = counters(tenant.store).get(key) ?? {
    shards: Array(SHARDS).fill(NOBODY),
    waiting: Array.from({ length: SHARDS }, () => []),
    writing: Array(SHARDS).fill(NOBODY),
    unsaved: { students: 0, items: new Map() },
    syncedAt: 0,
    slack: 0,
  };
  counters(tenant.store).set(key, counter);
  return counter;
}

function total(...tallies: Tally[]): Tally {
  const items = new Map<string, number>();
  for (const tally of tallies) for (const [item, count] of tally.items) items.set(item, (items.get(item) ?? 0) + count);
  return { students: sum(tallies, ({ students }) => students), items: [...items].filter(([, count]) => count !== 0) };
}

export const less = (tally: Tally, { students, items }: Tally): Tally =>
  total(tally, { students: -students, items: items.map(([item, count]) => [item, -count]) });

/** What an attempt adds to the counts in going from one state to another. */
export function changeBetween(before: AttemptRecord, after: AttemptRecord): Tally {
  const tallyOf = ({ given = [], offered }: AttemptRecord): Tally => {
    const items = new Set(given.concat(offered ?? []));
    return { students: Math.min(1, items.size), items: Array.from(items, (item) => [item, 1]) };
  };
  return less(tallyOf(after), tallyOf(before));
}

/** In memory, until the next sync. Takes the test's id, as do the others here. */
export function countLater(tenant: Tenant, test: string, { students, items }: Tally): void {
  if (students === 0 && items.length === 0) return;
  const counter = counterOf(tenant, test);
  counter.unsaved.students += students;
  for (const [item, count] of items) counter.unsaved.items.set(item, (counter.unsaved.items.get(item) ?? 0) + count);
  counter.slack -= items.length;
}

/**
 * Adds a claim's tally to the item's own shard if it `agrees`, given the shares as that shard now has them. Every server's
 * offers of one item thus take turns, and each sees all that came before. Those that wait in one process share a write.
 *
 * @returns Whether it was added. Undefined where the store failed.
 */
export async function countIf(tenant: Tenant, test: string, item: string, claim: Claim): Promise<boolean | undefined> {
  const counter = counterOf(tenant, test);
  const place = (hashText(item) >>> 0) % SHARDS;
  const key = folderOf(tenant, test) + place;
  const own: WaitingClaim = { ...claim };
  counter.waiting[place].push(own);
  await mutexOf(tenant.store)(key, async () => {
    const claims = counter.waiting[place].splice(0);
    if (claims.length > 0) await settle(tenant, key, counter, place, claims).catch(ignoreStoreFault);
  });
  return own.isCounted;
}

async function settle(
  { store }: Tenant,
  key: string,
  counter: Counter,
  place: number,
  claims: WaitingClaim[],
): Promise<void> {
  const agreed = new Set<Claim>();
  try {
    const written = await shardRecords.update<Shard | undefined>(store, key, async (shard) => {
      remember(counter, place, shard);
      counter.writing[place] = NOBODY;
      counter.slack -= agreed.size;
      agreed.clear();
      for (const claim of claims) {
        if (!(await claim.agrees(exposureOf(counter)))) continue;
        agreed.add(claim);
        counter.writing[place] = total(counter.writing[place], claim.tally);
        counter.slack--;
      }
      return agreed.size > 0 ? withTally(shard, counter.writing[place]) : shard;
    });
    remember(counter, place, written);
    for (const claim of claims) claim.isCounted = agreed.has(claim);
  } finally {
    counter.writing[place] = NOBODY;
  }
}

/** It is only advice, so a fault of the store leaves it stale and fails nothing. */
export async function readExposure(tenant: Tenant, test: string): Promise<Exposure> {
  const counter = counterOf(tenant, test);
  if (Math.abs(Date.now() - counter.syncedAt) > SYNC_MS) {
    counter.syncedAt = Date.now();
    const syncing = sync(tenant, folderOf(tenant, test), counter).catch(ignoreStoreFault);
    counter.firstSync ??= syncing;
    await syncing;
  }
  await counter.firstSync;
  return exposureOf(counter);
}

/** The version of a test's exposure, where this process has had to count or read it. Other tests then cost no call. */
export async function exposureInUse(tenant: Tenant, test: string): Promise<string | undefined> {
  return counters(tenant.store).has(folderOf(tenant, test)) ? (await readExposure(tenant, test)).version : undefined;
}

const unsavedOf = ({ unsaved }: Counter): Tally => ({ students: unsaved.students, items: [...unsaved.items] });

function exposureOf(counter: Counter): Exposure {
  if (counter.exposure && counter.slack >= 0) return counter.exposure;
  const { students, items } = total(...counter.shards, ...counter.writing, unsavedOf(counter));
  const counted = items.filter(([, count]) => count > 0);
  const shares = Object.fromEntries(counted.map(([item, count]) => [item, count / Math.max(count, students)]));
  const checksum = sum(counted, ([item, count]) => count * (hashText(item) & 0xffff));
  counter.slack = Math.floor(STALENESS * students);
  counter.exposure = { version: keySegment(`${students}`, `${checksum}`), students, shares };
  return counter.exposure;
}

/** Answers may come out of order, and the later state stands. */
function remember(counter: Counter, place: number, shard: Shard = NOBODY): void {
  const writes = (shard.revision ?? 0) - (counter.shards[place].revision ?? 0);
  if (writes < 0) return;
  counter.shards[place] = shard;
  counter.slack -= writes;
}

function withTally(shard: Shard | undefined, tally: Tally): Shard {
  const { students, items } = total(shard ?? NOBODY, tally);
  // A page can name any item, so the rarest make way.
  items.sort((a, b) => b[1] - a[1]);
  return { students, items: firstWithin(items, LIMITS.columnBytes), revision: (shard?.revision ?? 0) + 1 };
}

async function sync({ store }: Tenant, folder: string, counter: Counter): Promise<void> {
  const saving = unsavedOf(counter);
  counter.unsaved = { students: 0, items: new Map() };
  if (saving.items.length > 0)
    await shardRecords.update(store, folder + randomInt(SHARDS), (shard) => withTally(shard, saving));
  const found = await Promise.all(counter.shards.map((_, place) => shardRecords.read(store, folder + place)));
  for (const [place, shard] of found.entries()) remember(counter, place, shard?.value);
  counter.slack = -1;
}
