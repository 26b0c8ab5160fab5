/** Checks a bank's current model against the latest attempts since it was published, and keeps what is named. */
import { sum } from "d3-array";
import pLimit from "p-limit";
import { versionOf } from "../../core/bank/item.ts";
import { wordMessage } from "../../core/messages/index.ts";
import type { CheckStatus } from "../../protocol/models.ts";
import { CALLS_AT_ONCE } from "../../store/object-store.ts";
import { recordKind } from "../../store/records.ts";
import { HttpError } from "../http/http-error.ts";
import { bankFolder, changeBank, type Finding, type OpenBank, openBank } from "../records/bank-record.ts";
import { tableOf } from "../records/bank-table.ts";
import { findingsAgainst } from "../records/findings.ts";
import { bankId } from "../records/ids.ts";
import { latestMarked, markCount } from "../records/marked-attempts.ts";
import { loadScorer } from "../records/models.ts";
import { currentModel, currentPublication, noModel } from "../records/publications.ts";
import { type AttemptSource, type ReadAttempt, readInBatches, runSupplied } from "../records/rows.ts";
import type { Tenant } from "../records/tenant.ts";
import { testIdsOn } from "../records/tests.ts";
import { openVoided } from "../records/voided.ts";
import { workerTasks } from "../workers/check.ts";
import type { RunInWorker } from "../workers/pool.ts";

/** What the server's own last look read. */
interface Look {
  /** 1 for a model's first. */
  number: number;
  attempts: number;
  marks: number;
  /** When the latest of those attempts started. */
  latestStart: string;
}

interface CheckRecord {
  model: string;
  checkedAt: string;
  students: number;
  look?: Look;
}

/** A large bank's check reads on past `least` attempts until an item has `marksPerItem` on average. */
const SAMPLE = { least: 1000, most: 4000, marksPerItem: 200, bytes: 64 * 2 ** 20 };
/** Every look spends some of the false-alarm rate, so the first waits for this many attempts and the next for more marks. */
const FIRST_LOOK_ATTEMPTS = 30;
const NEXT_LOOK_GROWTH = 0.25;

const checkRecords = recordKind<CheckRecord>("check");
const checkKey = (tenant: Tenant, bank: OpenBank): string => `${bankFolder(tenant, bank.id)}check`;

/** At the host's request. `since` is in ISO 8601. */
export async function checkNow(
  tenant: Tenant,
  bank: OpenBank,
  runInWorker: RunInWorker,
  since?: string,
): Promise<void> {
  const { model, publishedAt } = currentPublication(bank.record) ?? noModel();
  const source = { tenant, bank, runInWorker, voided: await openVoided(tenant) };
  const from = new Date(since ?? publishedAt).toISOString();
  await check(source, { model, since: from }, await latestAttempts(source, from));
}

/** Does nothing where the bank has no model, or few marks have come since the last look. */
export async function checkIfDue(tenant: Tenant, bank: OpenBank, runInWorker: RunInWorker): Promise<void> {
  const current = currentPublication(bank.record);
  if (!current) return;
  const source = { tenant, bank, runInWorker, voided: await openVoided(tenant) };
  const read = await latestAttempts(source, current.publishedAt);
  if (read.length < FIRST_LOOK_ATTEMPTS) return;
  const last = (await lastCheck(tenant, bank, current.model))?.look;
  const marks = sum(read, ({ record }) => markCount(record));
  if (last) {
    // Newer attempts push the oldest out of the sample, with their marks.
    const kept = Math.min(1, read.filter(({ record }) => record.startedAt <= last.latestStart).length / last.attempts);
    if (marks - kept * last.marks < NEXT_LOOK_GROWTH * Math.min(marks, last.marks)) return;
  }
  const look = { number: (last?.number ?? 0) + 1, attempts: read.length, marks, latestStart: read[0].record.startedAt };
  await check(source, { model: current.model, since: current.publishedAt }, read, look);
}

async function lastCheck(tenant: Tenant, bank: OpenBank, model: string): Promise<CheckRecord | undefined> {
  const last = (await checkRecords.read(tenant.store, checkKey(tenant, bank)))?.value;
  return last?.model === model ? last : undefined;
}

/** Newest first. */
async function latestAttempts(source: AttemptSource, since: string): Promise<ReadAttempt[]> {
  const { tenant, bank } = source;
  const lists = await pLimit(CALLS_AT_ONCE).map(await testIdsOn(tenant, bank), (test) =>
    latestMarked(tenant, test, Date.parse(since), SAMPLE.most),
  );
  const newestFirst = lists.flat().sort((a, b) => b.started - a.started);
  const ids = [...new Set(newestFirst.map(({ id }) => id))].slice(0, SAMPLE.most);
  const read: ReadAttempt[] = [];
  const items = new Set<string>();
  let marks = 0;
  let bytes = 0;
  while (ids.length > 0 && (read.length < SAMPLE.least || marks < SAMPLE.marksPerItem * items.size)) {
    for await (const batch of readInBatches(source, ids.splice(0, CALLS_AT_ONCE))) {
      for (const { record, raw } of batch) {
        for (const item of Object.keys(record.marks)) items.add(item);
        marks += markCount(record);
        bytes += raw.body.length + sum(raw.chunks, ({ length }) => length);
      }
      read.push(...batch);
      if (bytes > SAMPLE.bytes) return read;
    }
  }
  return read;
}

async function check(
  source: AttemptSource,
  { model, since }: { model: string; since: string },
  newestFirst: ReadAttempt[],
  look?: Look,
): Promise<void> {
  const { tenant, bank } = source;
  const stored = newestFirst.map(({ raw }) => raw).reverse();
  const { students, found } = await runSupplied(source, workerTasks.findChanges, {
    model,
    stored,
    since,
    look: look?.number,
  });
  const clearings = (findings: Finding[]): string => findings.flatMap(({ clearedAt }) => clearedAt ?? []).join();
  await changeBank(tenant, bank, ({ findings }) => {
    // A clearing that came meanwhile must not be undone by the very work that it set aside.
    if (clearings(findings) !== clearings(bank.record.findings)) return undefined;
    const standing = new Set(
      findings.filter(({ clearedAt }) => !clearedAt).map(({ id, calibration }) => id + calibration),
    );
    const added = found.filter(({ id, calibration }) => !standing.has(id + calibration));
    return added.length > 0 ? { findings: findings.concat(added), rescores: true } : undefined;
  });
  await checkRecords.update(tenant.store, checkKey(tenant, bank), (last) => {
    return {
      model,
      students,
      checkedAt: new Date().toISOString(),
      look: look ?? (last?.model === model ? last.look : undefined),
    };
  });
}

export async function checkStatus(tenant: Tenant, name: string): Promise<CheckStatus> {
  const bank = await openBank(tenant, bankId(name));
  const model = currentModel(bank.record) ?? noModel();
  const [{ bundle }, last] = await Promise.all([loadScorer(tenant, model), lastCheck(tenant, bank, model)]);
  const { rows } = tableOf(bank.record);
  const changed = findingsAgainst(bank.record, bundle)
    .filter(({ id, itemVersion }) => !rows.has(id) || versionOf(rows.get(id)) === itemVersion)
    .map(({ id, messages, students, namedAt }) => {
      return { id, reasons: messages.map((message) => wordMessage(message)), messages, students, namedAt };
    });
  return { bank: name, model, checkedAt: last?.checkedAt, students: last?.students, changed };
}

export async function clearItem(tenant: Tenant, bank: string, item: string): Promise<void> {
  const clearedAt = new Date().toISOString();
  await changeBank(tenant, bank, ({ findings }) => {
    const own = findings.filter(({ id }) => id === item);
    if (own.length === 0) throw new HttpError("not-found", "No check has named this item.");
    if (own.every((finding) => finding.clearedAt)) return undefined;
    return { findings: findings.map((one) => (one.id === item ? { ...one, clearedAt } : one)), rescores: true };
  });
}
