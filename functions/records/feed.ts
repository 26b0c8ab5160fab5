/** A page of the feed. It holds each attempt as it is now, so nothing of a student is stored for it but an id's hash. */
import pLimit from "p-limit";
import { LIMITS } from "../../protocol/limits.ts";
import { CALLS_AT_ONCE } from "../../store/object-store.ts";
import type { RunInWorker } from "../workers/pool.ts";
import type { RawAttempt } from "../workers/rows.ts";
import { attemptKey, attemptRecords, isTombstone } from "./attempt-record.ts";
import { FEED_START, type FeedStep, feedSteps } from "./feed-log.ts";
import { testOf } from "./ids.ts";
import { freshRows, openRowSource } from "./rows.ts";
import type { Tenant } from "./tenant.ts";

/** Each segment is a call of the store, made one after another, and each test takes several. */
const ENDS_PER_PAGE = 50;
const TESTS_AT_ONCE = 16;

/** Gives a `FeedPage`. */
export async function feedPageJson(
  tenant: Tenant,
  cursor: string | undefined,
  runInWorker: RunInWorker,
): Promise<string> {
  const steps: FeedStep[] = [];
  let ends = 0;
  let more = false;
  for await (const step of feedSteps(tenant, cursor ?? FEED_START)) {
    if (!step.id) ends++;
    more = steps.push(step) - ends >= LIMITS.feedPageSize || ends >= ENDS_PER_PAGE;
    if (more) break;
  }
  // Read only now, so that each row is no older than the change that listed it.
  const rows = await rowsOf(tenant, steps, runInWorker);
  const changed = steps.flatMap(({ id = "", cause }) => (cause === "attempt" && !rows.has(id) ? id : []));
  const gone = await removedAmong(tenant, changed);
  const page: string[] = [];
  const removed: string[] = [];
  let bytes = 0;
  let reached = cursor ?? FEED_START;
  for (const { id = "", cursor } of steps) {
    const json = rows.get(id);
    bytes += Buffer.byteLength(json ?? "");
    if (bytes > LIMITS.pageBytes && page.length > 0) {
      more = true;
      break;
    }
    if (json) page.push(json);
    if (gone.delete(id)) removed.push(id);
    rows.delete(id);
    reached = cursor;
  }
  return `{"attempts":[${page.join()}],"removed":${JSON.stringify(removed)},"cursor":"${reached}","more":${more}}`;
}

async function rowsOf(tenant: Tenant, steps: FeedStep[], runInWorker: RunInWorker): Promise<Map<string, string>> {
  const rows = new Map<string, string>();
  const certain = new Set(steps.flatMap(({ id, cause }) => (cause !== "void" && id) || []));
  const needsRow = ({ id, voided }: RawAttempt): boolean => certain.has(id) || voided.size > 0;
  const byTest = Map.groupBy(new Set(steps.flatMap(({ id }) => id ?? [])), testOf);
  await pLimit(TESTS_AT_ONCE).map(byTest, async ([test, ids]) => {
    const source = await openRowSource(tenant, test, runInWorker, { forFeed: true });
    for (const [id, { json }] of await freshRows(source, ids, needsRow)) rows.set(id, json);
  });
  return rows;
}

/** One that has been started afresh is unfinished. One that has only expired has no record, and its results stand. */
async function removedAmong(tenant: Tenant, ids: string[]): Promise<Set<string>> {
  const found = await pLimit(CALLS_AT_ONCE).map(ids, async (id) => {
    const record = (await attemptRecords.read(tenant.store, attemptKey(tenant, id)))?.value;
    return record && (isTombstone(record) || !record.finishedAt) ? [id] : [];
  });
  return new Set(found.flat());
}
