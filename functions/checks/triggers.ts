/** Has a bank checked soon after its marks arrive, and never while their request waits. */
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { ignoreStoreFault } from "../../store/errors.ts";
import { CALLS_AT_ONCE, type ObjectStore } from "../../store/object-store.ts";
import { openBank } from "../records/bank-record.ts";
import { type Tenant, tenantOf } from "../records/tenant.ts";
import { openTest } from "../records/tests.ts";
import { type RunInWorker, runInline } from "../workers/pool.ts";
import { checkIfDue } from "./check-bank.ts";

/** Told, side by side with their write, that marks have come for a test, given by its id. It never rejects. */
export type OnMarks = (tenant: Tenant, test: string) => Promise<void>;

const DELAY_MS = 5000;
/** After a check, the next waits this many times as long as it took, so checks take a tenth of the time at most. */
const REST = 10;
const MINUTE_MS = 60_000;
const DUE_FOLDER = "checks-due/";

/** For a process that lives on between requests. One bank is checked at a time, and no timer keeps the process alive. */
export function checkOnTimer(store: ObjectStore, runInWorker: RunInWorker, onFault: (error: unknown) => void): OnMarks {
  const due = new Set<string>();
  let timer: NodeJS.Timeout | undefined;
  const run = async (): Promise<void> => {
    const started = performance.now();
    const tests = [...due];
    due.clear();
    await checkBanksOf(store, tests, runInWorker, onFault);
    timer =
      due.size > 0 ? setTimeout(run, Math.max(DELAY_MS, REST * (performance.now() - started))).unref() : undefined;
  };
  return async ({ name }, test) => {
    due.add(`${name}/${test}`);
    if (!timer) timer = setTimeout(run, DELAY_MS).unref();
  };
}

/** For a process that is frozen between requests. It leaves an empty object for each test and minute, for `runDueChecks`. */
export function checkOnSchedule(): OnMarks {
  const written = new LRUCache<string, true>({ max: 10_000 });
  return async ({ name, store }, test) => {
    const key = `${DUE_FOLDER}${name}/${test}.${Math.floor(Date.now() / MINUTE_MS)}`;
    if (written.has(key)) return;
    written.set(key, true);
    await store.put(key, "").catch((error: unknown) => {
      written.delete(key);
      ignoreStoreFault(error);
    });
  };
}

/**
 * Checks the models of the banks that have had marks, for an app made with `checks: "scheduled"`. Call it every minute or
 * so, as the AWS construct does. Calls may overlap.
 *
 * @throws The first fault, once every other bank has been checked. That bank is tried again at the next call.
 * @example
 * setInterval(() => runDueChecks(store).catch(console.error), 60_000);
 */
export async function runDueChecks(store: ObjectStore): Promise<void> {
  // Marks of this minute are still coming, and those of the last may still be on their way to the store.
  const openFrom = Math.floor(Date.now() / MINUTE_MS) - 1;
  const keys = await Array.fromAsync(store.list(DUE_FOLDER), ({ key }) => key);
  const testIn = (key: string): string => key.slice(DUE_FOLDER.length).split(".")[0];
  const faults: unknown[] = [];
  await checkBanksOf(
    store,
    [...new Set(keys.map(testIn))],
    runInline,
    (error) => void faults.push(error),
    async (test) => {
      for (const key of keys) if (testIn(key) === test && Number(key.split(".")[1]) < openFrom) await store.erase(key);
    },
  );
  if (faults.length > 0) throw faults[0];
}

/** Each of `tests` is `tenant/id`. */
async function checkBanksOf(
  store: ObjectStore,
  tests: string[],
  runInWorker: RunInWorker,
  onFault: (error: unknown) => void,
  onChecked?: (test: string) => Promise<void>,
): Promise<void> {
  const opened = await pLimit(CALLS_AT_ONCE).map(tests, async (test) => {
    const [name, id] = test.split("/");
    const tenant = tenantOf(store, name);
    const found = await openTest(tenant, id).catch(onFault);
    return found ? [{ test, tenant, bank: found.bank }] : [];
  });
  for (const onBank of Map.groupBy(opened.flat(), ({ tenant, bank }) => `${tenant.name}/${bank.id}`).values()) {
    const [{ tenant, bank }] = onBank;
    try {
      // Other banks' checks may have taken a while.
      await checkIfDue(tenant, await openBank(tenant, bank.id), runInWorker);
      await pLimit(CALLS_AT_ONCE).map(onBank, ({ test }) => onChecked?.(test));
    } catch (error) {
      onFault(error);
    }
  }
}
