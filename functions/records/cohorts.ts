/**
 * A live class. One listing gives every attempt's etag, so a refresh reads and scores only the attempts that have
 * changed, and a refresh with no change reads none.
 */
import { LRUCache } from "lru-cache";
import type { Estimate } from "../../core/estimate.ts";
import type { CohortAttempt } from "../../core/wire/cohorts.ts";
import { LIMITS } from "../../core/wire/limits.ts";
import { scorerFor } from "../scorers.ts";
import { summarise } from "./attempt-record.ts";
import { listAttempts, READS_AT_ONCE, type ReadAttempt, readListed } from "./attempts.ts";
import { testOf } from "./ids.ts";
import { publications } from "./models.ts";
import type { Tenant } from "./tenant.ts";
import { readVoided, type Voided } from "./voided.ts";

interface Listed {
  id: string;
  /** Everything that the attempt's row depends on. */
  version: string;
}

interface View {
  tenant: Tenant;
  voided: Voided;
  firstModel?: string;
  minutes?: number;
}

/** Each attempt's latest row as JSON, which is empty for an erased one. */
const rows = new LRUCache<string, { version: string; json: string }>({
  maxSize: 32 * 2 ** 20,
  sizeCalculation: ({ version, json }) => version.length + json.length,
});

/** `json` gives a `CohortPage`, and is called only if the caller does not hold `version` already. */
export async function cohortPage(
  tenant: Tenant,
  cohort: string,
  { cursor, minutes }: { cursor?: string; minutes?: number },
): Promise<{ version: string[]; json(): Promise<string> }> {
  const [published, voided] = await Promise.all([publications(tenant, testOf(cohort)), readVoided(tenant)]);
  const view = { tenant, voided, minutes, firstModel: published.at(0)?.model };
  const listed: Listed[] = [];
  for await (const { id, etag } of listAttempts(tenant, cohort, cursor)) {
    listed.push({ id, version: [tenant.name, id, etag, voided.version, view.firstModel, minutes].join() });
    if (listed.length > LIMITS.cohortPageSize) break;
  }
  return { version: listed.map(({ version }) => version), json: () => pageJson(view, listed) };
}

async function pageJson(view: View, listed: Listed[]): Promise<string> {
  const wanted = listed.slice(0, LIMITS.cohortPageSize);
  const page: string[] = [];
  let bytes = 0;
  while (page.length < wanted.length && bytes < LIMITS.pageBytes) {
    for (const json of await rowsOf(view, wanted.slice(page.length, page.length + READS_AT_ONCE))) {
      if (bytes < LIMITS.pageBytes) page.push(json);
      bytes += Buffer.byteLength(json);
    }
  }
  const next = page.length < listed.length ? `,"next":"${listed[page.length - 1].id}"` : "";
  return `{"attempts":[${page.filter(Boolean).join()}]${next}}`;
}

async function rowsOf(view: View, listed: Listed[]): Promise<string[]> {
  const held = listed.map(({ id, version }) => {
    const row = rows.get(id);
    return row?.version === version ? row.json : undefined;
  });
  const read = await Promise.all(
    listed.map(({ id }, index) => (held[index] === undefined ? readListed(view.tenant, id, view.voided) : undefined)),
  );
  const estimates = await estimatesOf(
    view,
    read.filter((one) => one !== undefined),
  );
  return listed.map(({ id, version }, index) => {
    const one = read[index];
    const row: CohortAttempt | undefined = one && {
      ...summarise(id, one.record, one.attempt),
      estimate: estimates.get(id),
    };
    const json = held[index] ?? (row ? JSON.stringify(row) : "");
    rows.set(id, { version, json });
    return json;
  });
}

async function estimatesOf({ tenant, firstModel, minutes }: View, read: ReadAttempt[]): Promise<Map<string, Estimate>> {
  const estimates = new Map<string, Estimate>();
  for (const [model, group] of Map.groupBy(read, ({ record }) => record.model ?? firstModel)) {
    if (model === undefined) continue;
    const attempts = group.map(({ attempt }) => attempt);
    const scored = await (await scorerFor(tenant, model)).score(attempts, { minutes });
    for (const [index, { id }] of group.entries()) estimates.set(id, scored[index]);
  }
  return estimates;
}
