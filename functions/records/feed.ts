/** A page of the feed. It holds each attempt as it is now, so nothing of a student is stored for it but an id's hash. */
import { LIMITS } from "../../protocol/limits.ts";
import type { RunInWorker } from "../workers/pool.ts";
import { FEED_START, type FeedStep, feedSteps } from "./feed-log.ts";
import { testOf } from "./ids.ts";
import { freshRows, openRowSource } from "./rows.ts";
import type { Tenant } from "./tenant.ts";

/** Each segment and each test is a call of the store, made one after another. */
const ENDS_PER_PAGE = 50;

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
  const rows = new Map<string, string>();
  // Read only now, so that each row is no older than the change that listed it.
  for (const [test, ids] of Map.groupBy(new Set(steps.flatMap(({ id }) => id ?? [])), testOf)) {
    const source = await openRowSource(tenant, test, runInWorker, { forFeed: true });
    for (const [id, { json }] of await freshRows(source, ids)) rows.set(id, json);
  }
  const page: string[] = [];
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
    rows.delete(id);
    reached = cursor;
  }
  return `{"attempts":[${page.join()}],"cursor":"${reached}","more":${more}}`;
}
