/** Reads one test's attempts as they are stored, and has a worker make rows of them. */
import { range } from "d3-array";
import pLimit from "p-limit";
import { CALLS_AT_ONCE } from "../../store/object-store.ts";
import { type Placement, type RunInWorker, workerFor } from "../workers/pool.ts";
import { type RawAttempt, type Row, type RowOptions, workerTasks } from "../workers/rows.ts";
import type { Supplied, SuppliedTask } from "../workers/supplies.ts";
import { type AttemptRecord, attemptKey, attemptRecords, isTombstone, wholeLog } from "./attempt-record.ts";
import type { OpenBank } from "./bank-record.ts";
import { readChunks } from "./chunks.ts";
import { readExposure } from "./exposure.ts";
import { storedZip } from "./models.ts";
import { hasStatements } from "./read-attempts.ts";
import type { Tenant } from "./tenant.ts";
import { openTest, readSitting } from "./tests.ts";
import { openVoided, type Voided } from "./voided.ts";

export interface AttemptSource {
  tenant: Tenant;
  runInWorker: RunInWorker;
  voided: Voided;
  bank: OpenBank;
}

export interface RowSource extends AttemptSource {
  /** The test's id. */
  test: string;
  options: RowOptions;
}

/** A batch is large enough to score quickly, and small enough that reading and scoring overlap. */
const BATCH = { attempts: CALLS_AT_ONCE, bytes: 2 * 2 ** 20 };

export async function openRowSource(
  tenant: Tenant,
  test: string,
  runInWorker: RunInWorker,
  options: RowOptions,
): Promise<RowSource> {
  const [{ bank }, voided] = await Promise.all([openTest(tenant, test), openVoided(tenant)]);
  return { tenant, runInWorker, voided, bank, test, options };
}

/** By id. An attempt that has been removed has none, nor has an unfinished one in the feed. */
export async function freshRows(
  source: RowSource,
  ids: string[],
  needsRow: (raw: RawAttempt) => boolean = () => true,
): Promise<Map<string, Row>> {
  const { tenant, test, options } = source;
  const rows = new Map<string, Row>();
  const isWanted = ({ finishedAt }: AttemptRecord): boolean => !options.forFeed || finishedAt !== undefined;
  await inLiveBatches(ids, async (batch, placement) => {
    for await (const read of readInBatches(source, batch, isWanted)) {
      const isAdaptive = read.some(({ record }) => record.given && !record.finishedAt);
      const exposure = isAdaptive ? await readExposure(tenant, test) : undefined;
      const stored = read.map(({ raw }) => raw).filter(needsRow);
      if (stored.length === 0) continue;
      const made = await runSupplied(
        source,
        { ...workerTasks.attemptRows, ...placement },
        { ...options, stored, exposure },
      );
      for (const [id, row] of made) rows.set(id, row);
    }
  });
  return rows;
}

/** Shares attempts out among their own workers. Each worker's next batch is read while it scores one. */
export async function inLiveBatches(
  ids: string[],
  work: (batch: string[], placement: Placement) => Promise<void>,
): Promise<void> {
  const shares = Array.from(Map.groupBy(ids, workerFor), ([worker, own]) =>
    pLimit(2).map(range(0, own.length, BATCH.attempts), (first) =>
      work(own.slice(first, first + BATCH.attempts), { live: true, worker }),
    ),
  );
  await Promise.all(shares);
}

export interface ReadAttempt {
  record: AttemptRecord;
  raw: RawAttempt;
}

/** A record says how long its log is, so long logs are read a few at a time. */
export async function* readInBatches(
  { tenant, voided }: AttemptSource,
  ids: string[],
  isWanted: (record: AttemptRecord) => boolean = () => true,
): AsyncGenerator<ReadAttempt[]> {
  const found = await Promise.all(ids.map((id) => tenant.store.get(attemptKey(tenant, id))));
  let reads: Promise<ReadAttempt[]>[] = [];
  let bytes = 0;
  for (const [index, object] of found.entries()) {
    const record = object && attemptRecords.parse(object.body);
    if (!object || !record || isTombstone(record) || !isWanted(record)) continue;
    const id = ids[index];
    // In turn, so that attempts of one form share one object, which crosses to a worker once.
    const inherited = await readSitting(tenant, record.inherited);
    const read = async (): Promise<ReadAttempt[]> => {
      const chunks = await readChunks(tenant, id, record.log.chunks);
      if (!chunks) return [];
      const statements = voided.isEmpty || !hasStatements(record) ? [] : wholeLog(record, chunks).statements;
      return [{ record, raw: { id, body: object.body, chunks, inherited, voided: await voided.among(statements) } }];
    };
    const reading = read();
    // It is awaited below, and must not count as unhandled meanwhile.
    reading.catch(() => undefined);
    reads.push(reading);
    bytes += record.log.usage.events.bytes;
    if (bytes < BATCH.bytes) continue;
    yield (await Promise.all(reads)).flat();
    reads = [];
    bytes = 0;
  }
  if (reads.length > 0) yield (await Promise.all(reads)).flat();
}

/** Runs a task, and sends the bank and the models only to a worker that lacks them. */
export async function runSupplied<Input, Output>(
  { tenant, runInWorker, bank }: Omit<AttemptSource, "voided">,
  task: SuppliedTask<Input, Output> & Placement,
  input: Input,
): Promise<Output> {
  const supplies: Supplied<Input>["supplies"] = { bank: { id: bank.id, version: bank.version }, zips: {} };
  for (;;) {
    const answer = await runInWorker(task, { input, supplies });
    if ("output" in answer) return answer.output;
    supplies.bank = bank;
    await Promise.all(answer.needs.map(async (model) => (supplies.zips[model] ??= await storedZip(tenant, model))));
  }
}
