/**
 * How many of a test's adaptive attempts have been given each item. A process counts in memory, so marks wait for nothing.
 * Every few seconds a request for an estimate adds that count to one of several shards, and reads the others'. A process
 * that dies loses its last seconds from the items and the students alike, which leaves the shares unbiased.
 *
 * A class works in step, so many may be told of an item before the first is seen to have it. A process therefore also
 * counts what it has offered as `next`.
 */
import { randomInt } from "node:crypto";
import { LRUCache } from "lru-cache";
import { LIMITS } from "../../protocol/limits.ts";
import { ignoreStoreFault } from "../../store/errors.ts";
import { keySegment } from "../../store/object-store.ts";
import { perStore } from "../../store/per-store.ts";
import { recordKind } from "../../store/records.ts";
import { testOf } from "./ids.ts";
import { firstWithin } from "./json-size.ts";
import type { Tenant } from "./tenant.ts";

export interface Exposure {
  /** Changes whenever the shares do. */
  version: string;
  shares: Record<string, number>;
}

interface Tally {
  students: number;
  items: Map<string, number>;
}

interface Offer {
  item: string;
  /** Whether its attempt has yet to be counted. */
  isFirst: boolean;
  at: number;
}

interface Counter {
  /** The shards as last read, with all that has been counted here since. */
  all: Tally;
  unsaved: Tally;
  /** By attempt. */
  offers: Map<string, Offer>;
  syncedAt: number;
  firstSync?: Promise<void>;
  exposure?: Exposure;
  /** How many more items may be given before the shares are worked out again. */
  slack: number;
}

type Shard = { students: number; items: [item: string, students: number][] };

const SHARDS = 8;
const SYNC_MS = 5000;
/** By then it has been taken up through another server, or never will be. */
const OFFER_MS = 10 * 60_000;
/** Working out the shares takes time in proportion to the pool, so it waits until one may have moved by this much. */
const STALENESS = 0.01;

const shardRecords = recordKind<Shard>("count of items given");
const counters = perStore(() => new LRUCache<string, Counter>({ max: 500 }));

const noTally = (): Tally => ({ students: 0, items: new Map() });
const folderOf = (tenant: Tenant, test: string): string => `${tenant.folder("tests")}${test}/exposure/`;

function counterOf(tenant: Tenant, test: string): Counter {
  const key = folderOf(tenant, test);
  const counter = counters(tenant.store).get(key) ?? {
    all: noTally(),
    unsaved: noTally(),
    offers: new Map(),
    syncedAt: 0,
    slack: 0,
  };
  counters(tenant.store).set(key, counter);
  return counter;
}

function add(tally: Tally, { students, items }: { students: number; items: Iterable<[string, number]> }): Tally {
  tally.students += students;
  for (const [item, count] of items) tally.items.set(item, (tally.items.get(item) ?? 0) + count);
  return tally;
}

/** @param isFirst Whether these are the first items of their attempt. */
export function countGiven(tenant: Tenant, attempt: string, items: string[], isFirst: boolean): void {
  const counter = counterOf(tenant, testOf(attempt));
  counter.offers.delete(attempt);
  const given: Shard = { students: isFirst ? 1 : 0, items: items.map((item) => [item, 1]) };
  add(counter.all, given);
  add(counter.unsaved, given);
  counter.slack -= items.length;
}

/** An attempt has one offer at a time. `item` is absent where it is told to stop. */
export function countOffer(tenant: Tenant, attempt: string, item: string | undefined, isFirst: boolean): void {
  const counter = counterOf(tenant, testOf(attempt));
  if (counter.offers.get(attempt)?.item === item) return;
  if (item === undefined) counter.offers.delete(attempt);
  else counter.offers.set(attempt, { item, isFirst, at: Date.now() });
  counter.slack--;
}

/** An item is never held back from an attempt that it has been offered to, whose own count may be what fills it. */
export function sharesFor(tenant: Tenant, attempt: string, { shares }: Exposure): Exposure["shares"] {
  const offer = counterOf(tenant, testOf(attempt)).offers.get(attempt);
  return offer ? { ...shares, [offer.item]: 0 } : shares;
}

/** Takes the test's id. It is only advice, so a fault of the store leaves it stale and fails nothing. */
export async function readExposure(tenant: Tenant, test: string): Promise<Exposure> {
  const counter = counterOf(tenant, test);
  if (Math.abs(Date.now() - counter.syncedAt) > SYNC_MS) {
    counter.syncedAt = Date.now();
    const syncing = sync(tenant, test, counter).catch(ignoreStoreFault);
    counter.firstSync ??= syncing;
    await syncing;
  }
  await counter.firstSync;
  if (counter.exposure && counter.slack >= 0) return counter.exposure;
  const tally = add(noTally(), counter.all);
  for (const { item, isFirst } of counter.offers.values()) add(tally, { students: +isFirst, items: [[item, 1]] });
  const { students, items } = tally;
  const given = [...items.values()].reduce((sum, count) => sum + count, 0);
  const shares = Object.fromEntries(Array.from(items, ([item, count]) => [item, Math.min(1, count / students)]));
  counter.slack = Math.floor(STALENESS * students);
  counter.exposure = { version: keySegment(`${students}`, `${given}`), shares };
  return counter.exposure;
}

async function sync(tenant: Tenant, test: string, counter: Counter): Promise<void> {
  const keys = Array.from({ length: SHARDS }, (_, shard) => folderOf(tenant, test) + shard);
  for (const [attempt, { at }] of counter.offers) if (Date.now() - at > OFFER_MS) counter.offers.delete(attempt);
  const saving = counter.unsaved;
  counter.unsaved = noTally();
  if (saving.items.size > 0)
    await shardRecords.update(tenant.store, keys[randomInt(SHARDS)], (shard) => {
      const { students, items } = add(add(noTally(), saving), shard ?? noTally());
      // A page can name any item, so the rarest make way.
      return {
        students,
        items: firstWithin(
          [...items].sort((a, b) => b[1] - a[1]),
          LIMITS.columnBytes,
        ),
      };
    });
  const shards = await Promise.all(keys.map((key) => shardRecords.read(tenant.store, key)));
  counter.all = shards.reduce((all, shard) => add(all, shard?.value ?? noTally()), add(noTally(), counter.unsaved));
  counter.slack = -1;
}

/** The version of a test's exposure, where this process has had to count or read it. Other tests then cost no call. */
export async function exposureInUse(tenant: Tenant, test: string): Promise<string | undefined> {
  return counters(tenant.store).has(folderOf(tenant, test)) ? (await readExposure(tenant, test)).version : undefined;
}
