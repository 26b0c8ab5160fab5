/** Starting, adding to and reading attempts. Every write here may be repeated without harm. */
import type { LabelledAttempt } from "../../core/attempt.ts";
import type { AppendReceipt, AttemptUpdate, EventBatch } from "../../core/wire/attempts.ts";
import { LIMITS } from "../../core/wire/limits.ts";
import type { Statement } from "../../formats/standards/statement.ts";
import { Refusal } from "../http/refusal.ts";
import { readJson, updateJson } from "../store/json.ts";
import { type AttemptRecord, asAttempt, attemptKey, living, type StoredAttempt } from "./attempt-record.ts";
import { noteColumns } from "./columns.ts";
import { type AttemptNames, attemptId, cohortId, pathAsId, testId, testOf } from "./ids.ts";
import { currentModel } from "./models.ts";
import { countEvents, mergeBatch } from "./streams.ts";
import { enrol } from "./students.ts";
import type { Tenant } from "./tenant.ts";
import { NONE_VOIDED, readVoided, type Voided } from "./voided.ts";

export interface ReadAttempt {
  id: string;
  record: AttemptRecord;
  attempt: LabelledAttempt;
}

/** Returns the attempt's id, whether it is new or not. The cohort that it was first started in stands. */
export async function startAttempt(tenant: Tenant, names: AttemptNames & { timeAllowance?: number }): Promise<string> {
  const { test, student, attempt, cohort, timeAllowance } = names;
  const id = await enrol(tenant, student, attemptId(names));
  if (timeAllowance !== undefined) await noteColumns(tenant, testOf(id), [{ timeAllowance }]);
  await updateJson<StoredAttempt>(tenant.store, attemptKey(tenant, id), async (stored) => {
    if (stored) {
      const record = living(stored);
      return (timeAllowance ?? record.timeAllowance) === record.timeAllowance ? record : { ...record, timeAllowance };
    }
    const now = new Date().toISOString();
    const empty = { streams: [], statements: [], marks: {}, covariates: {}, startedAt: now, updatedAt: now };
    const model = await currentModel(tenant, test);
    return { version: 1, test, student, attempt, cohort, timeAllowance, model, ...empty };
  });
  return id;
}

export async function appendEvents(tenant: Tenant, id: string, batch: EventBatch): Promise<AppendReceipt> {
  const arrived = Date.now();
  let before = 0;
  const { streams } = await changeAttempt(tenant, id, (record) => {
    before = countEvents(record.streams);
    const streams = mergeBatch(record.streams, batch, arrived);
    return streams === record.streams ? undefined : { streams };
  });
  const eventCount = countEvents(streams);
  return { added: eventCount - before, eventCount };
}

/** The first statement with an id stands. */
export async function appendStatements(tenant: Tenant, id: string, statements: Statement[]): Promise<void> {
  const outcomes = statements.map(({ item, mark, covariates, timeAllowance }) => {
    return { marks: item === undefined || mark === undefined ? {} : { [item]: mark }, covariates, timeAllowance };
  });
  await noteColumns(tenant, testOf(id), outcomes);
  await changeAttempt(tenant, id, (record) => {
    const seen = new Set(record.statements.map(({ id }) => id));
    const fresh = statements.filter(({ id }) => !seen.has(id) && seen.add(id));
    return fresh.length > 0 ? { statements: record.statements.concat(fresh) } : undefined;
  });
}

export async function updateAttempt(tenant: Tenant, id: string, update: AttemptUpdate): Promise<void> {
  await changeAttempt(tenant, id, async (record) => {
    const { timeAllowance, ability, efficient } = { ...record, ...update };
    const changes = {
      marks: withoutNulls({ ...record.marks, ...update.marks }),
      covariates: withoutNulls({ ...record.covariates, ...update.covariates }),
      timeAllowance: timeAllowance ?? undefined,
      ability: ability ?? undefined,
      efficient: efficient ?? undefined,
    };
    await noteColumns(tenant, testOf(id), [changes]);
    return changes;
  });
}

/** `version` changes whenever the attempt does. */
export async function readAttempt(tenant: Tenant, id: string): Promise<ReadAttempt & { version: string }> {
  const found = await readJson<StoredAttempt>(tenant.store, attemptKey(tenant, id));
  const record = living(found?.value);
  const voided = record.statements.length > 0 ? await readVoided(tenant) : NONE_VOIDED;
  return { id, record, attempt: asAttempt(record, voided.ids), version: `${found?.etag} ${voided.version}` };
}

/** The attempts of a test or a cohort, given by its id. Those of erased students are still listed. */
export async function* listAttempts(
  tenant: Tenant,
  within: string,
  afterId?: string,
): AsyncIterable<{ id: string; etag: string }> {
  const start = tenant.folder("attempts").length;
  const listing = tenant.store.list(`${attemptKey(tenant, within)}/`, afterId && attemptKey(tenant, afterId));
  for await (const { key, etag } of listing) yield { id: pathAsId(key.slice(start)), etag };
}

/** Undefined for an attempt that has been erased since it was listed, or before. */
export async function readListed(tenant: Tenant, id: string, voided: Voided): Promise<ReadAttempt | undefined> {
  const record = (await readJson<StoredAttempt>(tenant.store, attemptKey(tenant, id)))?.value;
  return record && !("erased" in record) ? { id, record, attempt: asAttempt(record, voided.ids) } : undefined;
}

/** As many as the AWS SDK has connections. */
export const READS_AT_ONCE = 50;

/** In order of id. */
export async function* attemptsOf(
  tenant: Tenant,
  { test, cohort }: { test: string; cohort?: string },
  afterId?: string,
): AsyncIterable<ReadAttempt> {
  const voided = await readVoided(tenant);
  const ids: string[] = [];
  const readWaiting = async (): Promise<ReadAttempt[]> =>
    (await Promise.all(ids.splice(0).map((id) => readListed(tenant, id, voided)))).filter((read) => read !== undefined);
  for await (const { id } of listAttempts(tenant, cohort ? cohortId(test, cohort) : testId(test), afterId))
    if (ids.push(id) === READS_AT_ONCE) yield* await readWaiting();
  yield* await readWaiting();
}

type Changes = Partial<AttemptRecord> | undefined;

async function changeAttempt(
  tenant: Tenant,
  id: string,
  changesTo: (record: AttemptRecord) => Changes | Promise<Changes>,
): Promise<AttemptRecord> {
  const changed = await updateJson<StoredAttempt>(tenant.store, attemptKey(tenant, id), async (stored) => {
    const record = living(stored);
    const changes = await changesTo(record);
    return changes ? withinLimits({ ...record, ...changes, updatedAt: new Date().toISOString() }, changes) : record;
  });
  return living(changed);
}

/** Only events are held to the limits, so a page that fills its attempt cannot keep the host's marks out. */
function withinLimits(record: AttemptRecord, { streams, statements }: Partial<AttemptRecord>): AttemptRecord {
  const count = streams ? countEvents(streams) : (statements?.length ?? 0);
  if (count > LIMITS.eventsPerAttempt || JSON.stringify(streams ?? statements ?? []).length > LIMITS.attemptBytes) {
    const limit = `${LIMITS.eventsPerAttempt} events in ${LIMITS.attemptBytes / 2 ** 20} MiB`;
    throw new Refusal("attempt-full", `An attempt may hold ${limit}. None of this batch was stored.`);
  }
  return record;
}

function withoutNulls(values: Record<string, number | null>): Record<string, number> {
  return Object.fromEntries(Object.entries(values).filter((entry): entry is [string, number] => entry[1] !== null));
}
