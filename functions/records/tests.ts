/** A test's settings. A test needs none: it then has the bank of its own name, and no form. */
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import type { Attempt } from "../../core/attempt.ts";
import type { TestSettings } from "../../protocol/banks.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { recordCache } from "../../store/cached-records.ts";
import { StoreError } from "../../store/errors.ts";
import { CALLS_AT_ONCE, keySegment } from "../../store/object-store.ts";
import { perStore } from "../../store/per-store.ts";
import { recordKind } from "../../store/records.ts";
import { HttpError } from "../http/http-error.ts";
import { changeBank, type OpenBank, openBank } from "./bank-record.ts";
import { announce } from "./feed-markers.ts";
import { bankId, testId } from "./ids.ts";
import { jsonBytes } from "./json-size.ts";
import type { Tenant } from "./tenant.ts";

/** How a test is sat. */
export type Sitting = Pick<Attempt, "items" | "timeLimit" | "adaptive">;

export interface TestRecord {
  test: string;
  bank?: string;
  /** The hash under which its `Sitting` is stored. An attempt keeps that, and not a copy of a pool of thousands. */
  sitting?: string;
  revision: number;
}

export interface OpenTest {
  settings?: TestRecord;
  bank: OpenBank;
}

/** What a request names: one of the two. */
export interface BankOrTestName {
  bank?: string;
  test?: string;
}

const testRecords = recordKind<TestRecord>("test");
const testsRead = recordCache(testRecords);
const sittingRecords = recordKind<{ sitting: Sitting }>("form");
const sittingsRead = perStore(() => new LRUCache<string, Sitting>({ maxSize: 32 * 2 ** 20 }));

export const settingsFolder = (tenant: Tenant): string => `${tenant.folder("tests")}settings/`;
const sittingKey = (tenant: Tenant, hash: string): string => `${tenant.folder("tests")}forms/${hash}`;

export async function findTest(tenant: Tenant, id: string): Promise<TestRecord | undefined> {
  return (await testsRead.read(tenant.store, settingsFolder(tenant) + id))?.value;
}

const bankIdOf = (id: string, settings?: TestRecord): string => (settings?.bank ? bankId(settings.bank) : id);

/** Takes the test's id. A test seldom changes bank, so the two are read side by side. */
export async function openTest(tenant: Tenant, id: string): Promise<OpenTest> {
  const expected = bankIdOf(id, testsRead.peek(tenant.store, settingsFolder(tenant) + id)?.value);
  const [settings, bank] = await Promise.all([findTest(tenant, id), openBank(tenant, expected)]);
  const actual = bankIdOf(id, settings);
  return { settings, bank: actual === expected ? bank : await openBank(tenant, actual) };
}

export async function bankNameOf(tenant: Tenant, { bank, test = "" }: BankOrTestName): Promise<string> {
  return bank ?? (await findTest(tenant, testId(test)))?.bank ?? test;
}

/** The tests that have been put on a bank, and still are. */
export async function testsOn(tenant: Tenant, { id, record }: Omit<OpenBank, "version">): Promise<string[]> {
  const found = await pLimit(CALLS_AT_ONCE).map(record.tests, (test) => findTest(tenant, testId(test)));
  return record.tests.filter((test, index) => bankIdOf(testId(test), found[index]) === id);
}

/** The ids of all the tests that a bank scores, in order. One of the bank's own name needs no settings. */
export async function testIdsOn(tenant: Tenant, bank: OpenBank): Promise<string[]> {
  const [tests, namesake] = await Promise.all([testsOn(tenant, bank), findTest(tenant, bank.id)]);
  const own = bankIdOf(bank.id, namesake) === bank.id ? [bank.id] : [];
  return [...new Set([...own, ...tests.map(testId)])].sort();
}

/** Undefined where nothing is set. */
export function checkedSitting({ items, timeLimit, adaptive }: Sitting): Sitting | undefined {
  const sitting: Sitting = JSON.parse(JSON.stringify({ items: items && [...new Set(items)], timeLimit, adaptive }));
  if (jsonBytes(sitting) > LIMITS.sittingBytes)
    throw new HttpError("too-large", `A form and its adaptive rules may take ${LIMITS.sittingBytes / 2 ** 10} KiB.`);
  return Object.keys(sitting).length > 0 ? sitting : undefined;
}

export async function putTest(tenant: Tenant, { test, bank, ...rest }: TestSettings): Promise<void> {
  const id = testId(test);
  const sitting = checkedSitting(rest);
  const hash = sitting && keySegment(JSON.stringify(sitting));
  if (sitting && hash) await sittingRecords.put(tenant.store, sittingKey(tenant, hash), { sitting });
  // First, so that a bank never scores a test that it does not know of.
  await changeBank(tenant, bank ?? test, (record) => {
    if (record.tests.includes(test)) return undefined;
    const tests = [...record.tests, test];
    if (tests.length <= LIMITS.bankTests && jsonBytes(tests) <= LIMITS.bankTestBytes) return { tests };
    const limit = `${LIMITS.bankTests} tests, whose names may take ${LIMITS.bankTestBytes / 2 ** 10} KiB`;
    throw new HttpError("too-large", `A bank may have ${limit}. Attempts of one test can each have their own items.`);
  });
  await testRecords.update(tenant.store, settingsFolder(tenant) + id, async (before) => {
    if (before && before.bank === bank && before.sitting === hash) return before;
    if ((before?.bank ?? test) !== (bank ?? test)) await announce(tenant, "test", id, before);
    return { test, bank, sitting: hash, revision: (before?.revision ?? 0) + 1 };
  });
}

/** The same object each time, so that a scorer indexes a pool once. */
export async function readSitting(tenant: Tenant, hash: string | undefined): Promise<Sitting | undefined> {
  if (hash === undefined) return undefined;
  const key = sittingKey(tenant, hash);
  const known = sittingsRead(tenant.store).get(key);
  if (known) return known;
  const found = await tenant.store.get(key);
  if (!found) throw new StoreError("A test's form is missing from the store.");
  const { sitting } = sittingRecords.parse(found.body);
  sittingsRead(tenant.store).set(key, sitting, { size: found.body.length });
  return sitting;
}

/** An attempt's own adaptive rules are laid over its test's, one by one. */
export function inherit(test: Sitting = {}, own: Sitting = {}): Sitting {
  const adaptive =
    test.adaptive && own.adaptive ? { ...test.adaptive, ...own.adaptive } : (own.adaptive ?? test.adaptive);
  return { items: own.items ?? test.items, timeLimit: own.timeLimit ?? test.timeLimit, adaptive };
}
