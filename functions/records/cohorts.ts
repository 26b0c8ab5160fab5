/**
 * A live class. One listing gives every attempt's etag, so a refresh reads and scores only the attempts that have
 * changed, and a refresh with no change reads none.
 */
import { LRUCache } from "lru-cache";
import { isInputError } from "../../core/errors.ts";
import type { Scorer } from "../../core/scorer.ts";
import type { CohortAttempt } from "../../core/wire/cohorts.ts";
import { LIMITS } from "../../core/wire/limits.ts";
import { scorerFor } from "../scorers.ts";
import { summarise } from "./attempt-record.ts";
import { listAttempts, type ReadAttempt, readListed } from "./attempts.ts";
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

/** Large batches run faster, and this bounds what is scored in vain once a page is full. */
const SCORED_AT_ONCE = 250;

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
    for (const json of await rowsOf(view, wanted.slice(page.length, page.length + SCORED_AT_ONCE))) {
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
  const changed = listed.filter((_, index) => held[index] === undefined);
  const read = await Promise.all(changed.map(({ id }) => readListed(view.tenant, id, view.voided)));
  const living = read.filter((one) => one !== undefined);
  const fresh = new Map<string, CohortAttempt>();
  for (const [model, group] of Map.groupBy(living, ({ record }) => record.model ?? view.firstModel)) {
    const scored = model ? await scoreEach(await scorerFor(view.tenant, model), group, view.minutes) : [];
    for (const [index, { id, record, attempt }] of group.entries())
      fresh.set(id, { ...summarise(id, record, attempt), ...scored[index] });
  }
  return listed.map(({ id, version }, index) => {
    const json = held[index] ?? (fresh.has(id) ? JSON.stringify(fresh.get(id)) : "");
    rows.set(id, { version, json });
    return json;
  });
}

/** One attempt that the model refuses must not blank the whole class. */
async function scoreEach(
  scorer: Scorer,
  group: ReadAttempt[],
  minutes: number | undefined,
): Promise<Pick<CohortAttempt, "estimate" | "unscored">[]> {
  const attempts = group.map(({ attempt }) => attempt);
  try {
    return (await scorer.score(attempts, { minutes })).map((estimate) => ({ estimate }));
  } catch (error) {
    if (!isInputError(error)) throw error;
    if (group.length === 1) return [{ unscored: error.message }];
    return (await Promise.all(group.map((one) => scoreEach(scorer, [one], minutes)))).flat();
  }
}
