/** Starts attempts and adds to them. Every write here may be repeated without harm. */
import { isDeepStrictEqual } from "node:util";
import type { Statement } from "../../formats/standards/statement.ts";
import type { AppendReceipt, AttemptUpdate, EventBatch, StartAttemptRequest } from "../../protocol/attempts.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { HttpError } from "../http/http-error.ts";
import {
  type AttemptRecord,
  attemptKey,
  attemptRecords,
  erasedRefusal,
  isTombstone,
  noSuchAttempt,
  unlessRemoved,
} from "./attempt-record.ts";
import { readChunks, sealFullTail } from "./chunks.ts";
import { registerColumns } from "./columns.ts";
import { type Chunk, chunkRecords, EMPTY_LOG, withBatch, withStatements } from "./event-log.ts";
import { changeBetween, countLater } from "./exposure.ts";
import { announce, withStatementsFolder } from "./feed-markers.ts";
import { attemptId, testId, testOf } from "./ids.ts";
import { firstWithin, jsonBytes } from "./json-size.ts";
import { markCount, markedKey } from "./marked-attempts.ts";
import { currentModel } from "./publications.ts";
import { hasStatements } from "./read-attempts.ts";
import { countEvents } from "./streams.ts";
import { registerAttempt } from "./students.ts";
import type { Tenant } from "./tenant.ts";
import { checkedSitting, openTest, readSitting } from "./tests.ts";

type AttemptStart = Omit<StartAttemptRequest, "grants" | "tokenSeconds">;
type Changes = Partial<AttemptRecord> | undefined;

/** Room for the names of an adaptive test's items, which bounds what a page can add to exposure. */
const GIVEN_BYTES = 16_000;

/**
 * Returns the attempt's id, whether it is new or not. The cohort that it was first started in stands, and whatever else is
 * given replaces what was.
 */
export async function startAttempt(tenant: Tenant, start: AttemptStart): Promise<string> {
  const { test, student, attempt, cohort } = start;
  const own = checkedSitting(start);
  const [id, { settings, bank }] = await Promise.all([
    registerAttempt(tenant, student, attemptId(start)),
    openTest(tenant, testId(test)),
  ]);
  const inherited = await readSitting(tenant, settings?.sitting);
  await registerColumns(tenant, testOf(id), [start, inherited ?? {}]);
  const asStarted = (record: AttemptRecord): Partial<AttemptRecord> => ({
    timeAllowance: start.timeAllowance ?? record.timeAllowance,
    sitting: own ? { ...record.sitting, ...own } : record.sitting,
    versions: start.versions ? { ...record.versions, ...start.versions } : record.versions,
    given: record.given ?? (own?.adaptive && []),
  });
  await attemptRecords.update(tenant.store, attemptKey(tenant, id), async (stored) => {
    if (stored && isTombstone(stored) && stored.removed === "erased") throw erasedRefusal();
    const record = stored && !isTombstone(stored) ? await sealFullTail(tenant, id, stored) : undefined;
    if (record)
      return (
        (await withChanges(
          tenant,
          id,
          record,
          onlyNew(record, withinLimit(record, { ...record, ...asStarted(record) })),
        )) ?? stored
      );
    const now = new Date().toISOString();
    const fresh: AttemptRecord = {
      ...{ test, student, attempt, cohort, log: EMPTY_LOG, marks: {}, covariates: {}, startedAt: now, updatedAt: now },
      model: currentModel(bank.record),
      bank: bank.record.items.length > 0 ? { id: bank.id, revision: bank.record.revision } : undefined,
      inherited: settings?.sitting,
      given: inherited?.adaptive && [],
    };
    return withinLimit(fresh, { ...fresh, ...asStarted(fresh) });
  });
  return id;
}

export async function appendEvents(
  tenant: Tenant,
  id: string,
  batch: EventBatch,
): Promise<Pick<AppendReceipt, "added" | "eventCount">> {
  const arrived = Date.now();
  let before = 0;
  const items = batch.events.map(({ item }) => item);
  const { log } = await changeAttempt(tenant, id, items, (record) => {
    before = countEvents(record.log.streams);
    const log = withBatch(record.log, batch, arrived);
    if (log === record.log) return undefined;
    return countEvents(log.streams) > before ? { log, lastEventAt: lastEventAt(record, batch, arrived) } : { log };
  });
  const eventCount = countEvents(log.streams);
  return { added: eventCount - before, eventCount };
}

/** A batch says how long it has held its events, whatever the time on its clock. */
function lastEventAt(record: AttemptRecord, { events, sentAt }: EventBatch, arrived: number): string {
  const held = sentAt === undefined ? 0 : Math.max(0, sentAt - Math.max(...events.map(({ time }) => time)));
  return new Date(Math.max(arrived - held, Date.parse(record.lastEventAt ?? record.startedAt))).toISOString();
}

export async function appendStatements(tenant: Tenant, id: string, statements: Statement[]): Promise<void> {
  const outcomes = statements.map(({ item, mark, covariates, timeAllowance }) => {
    return { marks: item === undefined || mark === undefined ? {} : { [item]: mark }, covariates, timeAllowance };
  });
  await registerColumns(tenant, testOf(id), outcomes, "keep");
  const items = statements.flatMap(({ item }) => item ?? []);
  await changeAttempt(tenant, id, items, async (record) => {
    const readSealed = async (): Promise<Chunk[]> =>
      ((await readChunks(tenant, id, record.log.chunks)) ?? []).map(chunkRecords.parse);
    const log = await withStatements(record.log, statements, readSealed);
    if (log === record.log) return undefined;
    const changes =
      log.usage.events.count > record.log.usage.events.count ? { log, lastEventAt: new Date().toISOString() } : { log };
    await indexIfFirstMarks(tenant, id, record, changes);
    return changes;
  });
}

export async function updateAttempt(tenant: Tenant, id: string, update: AttemptUpdate): Promise<void> {
  await changeAttempt(tenant, id, Object.keys(withoutNulls(update.marks ?? {})), async (record) => {
    const { timeAllowance, ability, efficient, inefficiency, group } = { ...record, ...update };
    const changes = {
      marks: withoutNulls({ ...record.marks, ...update.marks }),
      covariates: withoutNulls({ ...record.covariates, ...update.covariates }),
      choices: update.choices ? withoutNulls({ ...record.choices, ...update.choices }) : record.choices,
      versions: update.versions ? withoutNulls({ ...record.versions, ...update.versions }) : record.versions,
      timeAllowance: timeAllowance ?? undefined,
      ability: ability ?? undefined,
      efficient: efficient ?? undefined,
      inefficiency: inefficiency ?? undefined,
      group: group ?? undefined,
    };
    withinLimit(record, { ...record, ...changes });
    const pastLimit = record.bank || record.inherited || record.sitting ? "keep" : "refuse";
    await Promise.all([
      registerColumns(tenant, testOf(id), [changes], pastLimit),
      indexIfFirstMarks(tenant, id, record, changes),
    ]);
    return onlyNew(record, changes);
  });
}

/** The first time stands. */
export async function finishAttempt(tenant: Tenant, id: string): Promise<void> {
  await changeAttempt(tenant, id, [], async (record) => {
    if (record.finishedAt) return undefined;
    await registerColumns(tenant, testOf(id), [{ finished: true }]);
    return { finishedAt: new Date().toISOString() };
  });
}

/** @param items Those that the change shows the student to have been given. */
async function changeAttempt(
  tenant: Tenant,
  id: string,
  items: string[],
  changesTo: (record: AttemptRecord) => Changes | Promise<Changes>,
): Promise<AttemptRecord> {
  let before: AttemptRecord | undefined;
  const changed = await attemptRecords.update<AttemptRecord>(tenant.store, attemptKey(tenant, id), async (stored) => {
    const current = unlessRemoved(stored);
    const record = await sealFullTail(tenant, id, current);
    if (!record) throw noSuchAttempt();
    before = record;
    const changes = await changesTo(record);
    const given = record.given && firstWithin([...new Set(record.given.concat(items))], GIVEN_BYTES);
    return (await withChanges(tenant, id, record, changes && { ...changes, given })) ?? current;
  });
  if (before?.given) countLater(tenant, testOf(id), changeBetween(before, changed));
  return changed;
}

/** The record to write, if any. The feed is told first of every change to a finished attempt. */
async function withChanges(
  tenant: Tenant,
  id: string,
  record: AttemptRecord,
  changes: Changes,
): Promise<AttemptRecord | undefined> {
  if (!changes) return undefined;
  const next = { ...record, ...changes, updatedAt: new Date().toISOString() };
  if (!next.finishedAt) return next;
  await Promise.all([
    announce(tenant, "attempt", id, record),
    hasStatements(next) && tenant.store.put(withStatementsFolder(tenant) + id, ""),
  ]);
  return { ...next, revision: (record.revision ?? 0) + 1 };
}

function onlyNew(record: AttemptRecord, changes: Partial<AttemptRecord>): Changes {
  const isNew = Object.entries(changes).some(
    ([field, value]) => !isDeepStrictEqual(value, record[field as keyof AttemptRecord]),
  );
  return isNew ? changes : undefined;
}

async function indexIfFirstMarks(tenant: Tenant, id: string, record: AttemptRecord, changes: Changes): Promise<void> {
  if (markCount(record) === 0 && markCount({ ...record, ...changes }) > 0)
    await tenant.store.put(markedKey(tenant, id, record), "");
}

function withinLimit(before: AttemptRecord, after: AttemptRecord): AttemptRecord {
  const bytesOf = ({ marks, covariates, choices, versions }: AttemptRecord): number =>
    jsonBytes([marks, covariates, choices, versions]);
  if (bytesOf(after) <= Math.max(LIMITS.markBytes, bytesOf(before))) return after;
  const limit = `${LIMITS.markBytes / 2 ** 10} KiB`;
  throw new HttpError(
    "too-large",
    `An attempt's marks and covariates, with its choices and versions, may take ${limit}.`,
  );
}

function withoutNulls<T>(values: Record<string, T | null>): Record<string, T> {
  return Object.fromEntries(Object.entries(values).filter((entry): entry is [string, T] => entry[1] !== null));
}
