/**
 * The readers' half of the feed: numbered segments that never change, each a list of ids. A reader who reaches the end
 * makes the next segment from the markers whose writes have settled, with a write that fails if it exists, and only then
 * deletes those markers. So every change lies beyond every cursor that was given before it.
 *
 * An entry is an attempt's id; or a test's, which stands for all of that test's attempts; or `VOID`, which stands for the
 * finished attempts that hold statements.
 */
import { range } from "d3-array";
import pLimit from "p-limit";
import { listingsAhead } from "../../store/listings-ahead.ts";
import { CALLS_AT_ONCE } from "../../store/object-store.ts";
import { recordKind } from "../../store/records.ts";
import { HttpError } from "../http/http-error.ts";
import { attemptKey, attemptRecords, isTombstone } from "./attempt-record.ts";
import { openBank } from "./bank-record.ts";
import { feedFolder, listMarkers, type Marker, markerKey, type Revised, withStatementsFolder } from "./feed-markers.ts";
import { testOf } from "./ids.ts";
import { listAttempts } from "./read-attempts.ts";
import type { Tenant } from "./tenant.ts";
import { findTest, testIdsOn } from "./tests.ts";

/** An attempt to report, or just the end of a segment or of a test. */
export interface FeedStep {
  id?: string;
  /** What has changed: the attempt itself, how its test is scored, or the set of voided statements. */
  cause?: Cause;
  /** Goes on from after this step. */
  cursor: string;
}

type Cause = "attempt" | "test" | "void";

interface Segment {
  number: number;
  entries: string[];
}

export const FEED_START = "1.0";
const MARKERS_PER_SEGMENT = 200;
const VOID = "void";

const segmentRecords = recordKind<{ entries: string[] }>("part of the feed");
/** The highest segment that has been read. It outlives the segments, so that no number is used twice. */
const endRecords = recordKind<{ last: number }>("end of the feed");

const segmentsFolder = (tenant: Tenant): string => `${feedFolder(tenant)}segments/`;
const segmentKey = (tenant: Tenant, number: number): string => segmentsFolder(tenant) + `${number}`.padStart(12, "0");
const endKey = (tenant: Tenant): string => `${tenant.folder("tests")}feed-end`;

/** A cursor is a segment, an entry in it and, within a test's entry, the last attempt given. */
export async function* feedSteps(tenant: Tenant, cursor: string): AsyncIterable<FeedStep> {
  const [from, first, after] = cursor.split(".");
  let last = await lastRead(tenant);
  if (+from > last + 1) throw new HttpError("invalid-request", "query.cursor: This feed has not got that far");
  for (let number = +from; ; number++) {
    const segment = await segmentFrom(tenant, number, last);
    if (!segment) return;
    number = segment.number;
    if (number > last) last = await markRead(tenant, number);
    const start = number === +from ? +first : 0;
    const { entries } = segment;
    const afterId = number === +from ? after : undefined;
    const list = (index: number): AsyncIterable<string> =>
      attemptsIn(tenant, entries[index], index === start ? afterId : undefined);
    for (const [index, ids] of listingsAhead(range(start, entries.length), list)) {
      const cause = causeOf(entries[index]);
      const next = `${number}.${index + 1}`;
      for await (const id of ids) yield { id, cause, cursor: cause === "attempt" ? next : `${number}.${index}.${id}` };
      if (cause !== "attempt") yield { cursor: next };
    }
    yield { cursor: `${number + 1}.0` };
  }
}

const causeOf = (entry: string): Cause => (entry === VOID ? "void" : entry === testOf(entry) ? "test" : "attempt");

async function* attemptsIn(tenant: Tenant, entry: string, afterId?: string): AsyncIterable<string> {
  const folder = withStatementsFolder(tenant);
  const cause = causeOf(entry);
  if (cause === "attempt") yield entry;
  else if (cause === "test") for await (const { id } of listAttempts(tenant, entry, afterId)) yield id;
  else
    for await (const { key } of tenant.store.list(folder, afterId && folder + afterId)) yield key.slice(folder.length);
}

const lastRead = async (tenant: Tenant): Promise<number> =>
  (await endRecords.read(tenant.store, endKey(tenant)))?.value.last ?? 0;

async function markRead(tenant: Tenant, last: number): Promise<number> {
  const end = await endRecords.update(tenant.store, endKey(tenant), (end) =>
    end && end.last >= last ? end : { last },
  );
  return end.last;
}

/** The first from `number` that has not expired, or a new one. Undefined where nothing has happened since. */
async function segmentFrom(tenant: Tenant, number: number, last: number): Promise<Segment | undefined> {
  const { store } = tenant;
  const found = await segmentRecords.read(store, segmentKey(tenant, number));
  if (found) return { number, entries: found.value.entries };
  if (number <= last) {
    for await (const { key } of store.list(segmentsFolder(tenant), segmentKey(tenant, number)))
      return segmentFrom(tenant, Number(key.slice(segmentsFolder(tenant).length)), last);
    return segmentFrom(tenant, last + 1, last);
  }
  const settled = await settledMarkers(tenant);
  if (settled.length === 0) {
    // Another reader may have just made the segment, and taken the markers.
    return (await store.head(segmentKey(tenant, number))) && segmentFrom(tenant, number, last);
  }
  const entries = [...new Set(settled.flatMap(({ entries }) => entries))];
  if (!(await store.putIf(segmentKey(tenant, number), segmentRecords.serialise({ entries }), undefined)))
    return segmentFrom(tenant, number, last);
  await pLimit(CALLS_AT_ONCE).map(settled, ({ key }) => store.erase(key));
  return { number, entries };
}

type SettledMarker = { key: string; entries: string[] };

async function settledMarkers(tenant: Tenant): Promise<SettledMarker[]> {
  const settled: SettledMarker[] = [];
  const waiting: Marker[] = [];
  const settleWaiting = async (): Promise<void> => {
    const outcomes = await Promise.all(waiting.splice(0).map((marker) => settle(tenant, marker)));
    settled.push(...outcomes.filter((outcome) => outcome !== undefined));
  };
  for await (const marker of listMarkers(tenant)) {
    if (waiting.push(marker) === CALLS_AT_ONCE) await settleWaiting();
    if (settled.length >= MARKERS_PER_SEGMENT) break;
  }
  await settleWaiting();
  return settled;
}

/** Undefined while the marker's write may still come. */
async function settle(tenant: Tenant, { key, subject, id }: Marker): Promise<SettledMarker | undefined> {
  const isAwaited = (record?: Revised): boolean => markerKey(tenant, subject, id, record) === key;
  if (subject === "void") return { key, entries: [VOID] };
  if (subject === "test") return isAwaited(await findTest(tenant, id)) ? undefined : { key, entries: [id] };
  if (subject === "bank") {
    const bank = await openBank(tenant, id);
    return isAwaited(bank.record) ? undefined : { key, entries: await testIdsOn(tenant, bank) };
  }
  const record = (await attemptRecords.read(tenant.store, attemptKey(tenant, id)))?.value;
  if (!record) return { key, entries: [] };
  return !isTombstone(record) && isAwaited(record) ? undefined : { key, entries: [id] };
}
