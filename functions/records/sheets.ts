/** Keeps a cohort's uploaded marks sheets and their analyses. */
import pLimit from "p-limit";
import type { Bundle } from "../../core/bundle.ts";
import type { CohortAnalysis } from "../../core/cohort/analysis.ts";
import { InputError, isInputError } from "../../core/errors.ts";
import { itemStanding } from "../../core/item-standing.ts";
import type { SheetList, SheetQuery, SheetSummary } from "../../protocol/cohorts.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { keySegment } from "../../store/object-store.ts";
import { HttpError } from "../http/http-error.ts";
import type { RunInWorker } from "../workers/pool.ts";
import { workerTasks } from "../workers/sheets.ts";
import { migrateErased } from "./erased.ts";
import { bankOptions } from "./findings.ts";
import { testOf } from "./ids.ts";
import { loadBundle } from "./models.ts";
import { isStanding } from "./publications.ts";
import { earlierOf, pairsWith, withoutErased } from "./sheet-erasure.ts";
import { indexSheet } from "./sheet-index.ts";
import {
  findSheet,
  type SheetAddress,
  type SheetRecord,
  sheetAddressOf,
  sheetKey,
  sheetRecords,
  sheetsOf,
} from "./sheet-record.ts";
import type { Tenant } from "./tenant.ts";
import { openTest } from "./tests.ts";

export type AnalysedRecord = SheetRecord & { analysis: CohortAnalysis };

/** A record may be tens of megabytes. */
const READS_AT_ONCE = 8;

export async function saveSheet(
  tenant: Tenant,
  cohort: string,
  upload: Omit<SheetRecord, "uploadedAt">,
  runInWorker: RunInWorker,
  { replaces, ifRevisedAt }: Pick<SheetQuery, "replaces" | "ifRevisedAt">,
): Promise<AnalysedRecord> {
  if (replaces) return reviseSheet(tenant, { cohort, id: replaces }, upload, runInWorker, ifRevisedAt);
  let { id } = upload;
  // The same file, uploaded as new, must not undo the corrections that were made to it.
  while ((await findSheet(tenant, { cohort, id }))?.revisedAt) id = keySegment(id);
  const record = { ...upload, id, uploadedAt: new Date().toISOString() };
  await checkEarlier(tenant, { cohort, id }, record);
  return writeAnalysed(tenant, { cohort, id }, () => record, runInWorker);
}

/** Analyses the sheet again with some of its fields changed. If that is refused, it stays as it was. */
export async function reviseSheet(
  tenant: Tenant,
  address: SheetAddress,
  changes: Partial<SheetRecord>,
  runInWorker: RunInWorker,
  ifRevisedAt?: string,
): Promise<AnalysedRecord> {
  await checkEarlier(tenant, address, changes);
  const changed = { ...changes, id: address.id, revisedAt: new Date().toISOString(), analysis: undefined };
  const revise = (stored?: SheetRecord): SheetRecord => {
    const current = stored ?? noSuchSheet(address);
    if (ifRevisedAt && ifRevisedAt !== (current.revisedAt ?? "never"))
      throw new HttpError("conflict", "The sheet has changed.", {
        reason: { code: "sheet-changed-since", values: {} },
      });
    return { ...current, ...changed };
  };
  const record = await writeAnalysed(tenant, address, revise, runInWorker);
  await tenant.store.eraseOldVersions(sheetKey(tenant, address));
  return record;
}

export async function readSheet(
  tenant: Tenant,
  address: SheetAddress,
  runInWorker: RunInWorker,
): Promise<AnalysedRecord> {
  const record = await existingSheet(tenant, address);
  const { analysis } = record;
  const earlier = record.earlier && (await findSheet(tenant, { ...address, id: record.earlier }));
  const { model } = record;
  const isWithdrawn = model && !isStanding((await openTest(tenant, testOf(address.cohort))).bank.record, model);
  if (analysis && !isWithdrawn && (!earlier || earlier.revisedAt === record.earlierRevisedAt))
    return { ...record, analysis };
  const analyseWith = (changes: Partial<SheetRecord>): Promise<AnalysedRecord> =>
    writeAnalysed(
      tenant,
      address,
      (stored) => ({ ...(stored ?? noSuchSheet(address)), ...(isWithdrawn && { model: undefined }), ...changes }),
      runInWorker,
    );
  // A replacement or an erasure may have left the two sheets with nobody in common. This one must still open.
  return analyseWith({}).catch((error) =>
    earlier && isInputError(error) ? analyseWith({ earlier: undefined }) : Promise.reject(error),
  );
}

/** Pages go by id, and each is sorted oldest first. */
export async function listSheets(tenant: Tenant, cohort: string, cursor?: string): Promise<SheetList> {
  const addresses: SheetAddress[] = [];
  const keyOf = (id: string): string => sheetKey(tenant, { cohort, id });
  for await (const { key } of tenant.store.list(keyOf(""), cursor && keyOf(cursor)))
    if (addresses.push(sheetAddressOf(key)) > LIMITS.sheetsPerPage) break;
  const page = addresses.slice(0, LIMITS.sheetsPerPage);
  const found = await pLimit(READS_AT_ONCE).map(page, async (address) => {
    const record = await findSheet(tenant, address);
    return record ? [summaryOf(record)] : [];
  });
  const sheets = found.flat().sort((a, b) => a.uploadedAt.localeCompare(b.uploadedAt));
  return { sheets, next: page.length < addresses.length ? page.at(-1)?.id : undefined };
}

export function deleteSheet(tenant: Tenant, address: SheetAddress): Promise<void> {
  return tenant.store.erase(sheetKey(tenant, address));
}

export function summaryOf({ id, name, title, uploadedAt, revisedAt, sheet }: SheetRecord): SheetSummary {
  return { id, name, title, uploadedAt, revisedAt, students: sheet.students.length };
}

export function sheetTooLarge(): never {
  throw new HttpError(
    "too-large",
    `An uploaded sheet may have ${LIMITS.sheetStudents} students, ${LIMITS.sheetQuestions} questions and ${LIMITS.sheetMarks} marks. Its text and its ` +
      `analysis may each take ${LIMITS.storedSheetBytes / 1e6} MB, and the analysis of its questions and doubtful ` +
      `cells ${LIMITS.pageBytes / 2 ** 20} MiB. Divide a larger one, analyse it on your own computer, or score it as a batch job.`,
  );
}

export const existingSheet = async (tenant: Tenant, address: SheetAddress): Promise<SheetRecord> =>
  (await findSheet(tenant, address)) ?? noSuchSheet(address);

function noSuchSheet({ id }: SheetAddress): never {
  throw new HttpError("not-found", `This cohort has no sheet ${id}.`);
}

async function checkEarlier(
  tenant: Tenant,
  { cohort, id }: SheetAddress,
  { earlier }: Partial<SheetRecord>,
): Promise<void> {
  if (earlier === id) throw new InputError({ code: "earlier-is-same", values: {} });
  if (earlier) await existingSheet(tenant, { cohort, id: earlier });
}

/**
 * Students are indexed, and who has been erased is then looked up, inside the swap. So an erasure that overtakes it has it
 * done again.
 */
async function writeAnalysed(
  tenant: Tenant,
  address: SheetAddress,
  recordFrom: (stored: SheetRecord | undefined) => SheetRecord,
  runInWorker: RunInWorker,
): Promise<AnalysedRecord> {
  const { cohort } = address;
  const cleaned = (record: SheetRecord): Promise<SheetRecord> => withoutErased(tenant, cohort, record);
  await migrateErased(tenant);
  return sheetRecords.update<AnalysedRecord>(tenant.store, sheetKey(tenant, address), async (found) => {
    const stored = found?.sheet ? found : undefined;
    const given = await cleaned(recordFrom(stored));
    const compared = await earlierOf(tenant, cohort, given);
    const wasCompared = stored?.earlier === compared?.id && stored?.earlierRevisedAt === compared?.revisedAt;
    const indexed = sheetsOf(stored, wasCompared ? compared : undefined);
    const indexedAt = await indexSheet(tenant, address, sheetsOf(given, compared), indexed, stored?.indexedAt);
    const [record, earlier] = await Promise.all([cleaned(given), compared && cleaned(compared)]);
    const { sheet, title, boundaries, model, questionMap } = record;
    const { earlierStudents, pairedRows } = pairsWith(
      record,
      earlier,
      stored?.earlier === record.earlier ? stored : undefined,
    );
    const bundle = model ? await loadBundle(tenant, model) : undefined;
    const changed = bundle && (await changedItems(tenant, cohort, bundle));
    const input = { changed, sheet, title, boundaries, bundle, questionMap, earlier: earlier?.sheet, earlierStudents };
    const analysis = (await runInWorker(workerTasks.analyse, input)) ?? sheetTooLarge();
    return {
      ...record,
      earlierStudents,
      pairedRows,
      earlierRevisedAt: earlier?.revisedAt,
      analysis,
      indexedAt,
      erasures: found?.erasures,
    };
  });
}

/** As the bank stands now, since a sheet does not say which version of an item was sat. */
async function changedItems(tenant: Tenant, cohort: string, bundle: Bundle): Promise<string[]> {
  const { bank } = await openTest(tenant, testOf(cohort));
  const standing = itemStanding(bundle.manifest, bankOptions(bank.record, bundle));
  return bundle.manifest.marks?.items.map(({ id }) => id).filter((id) => standing.changeIn(id, {})) ?? [];
}
