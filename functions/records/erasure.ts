/**
 * Erases a student from attempts and marks sheets, in two steps. The student is first barred, so that nothing more of
 * theirs is stored. Then each place that the indexes name is cleaned, and only after that leaves its index. So an
 * erasure that is cut short goes on from where it was when it is repeated.
 */
import pLimit from "p-limit";
import type { SheetStudent } from "../../core/cohort/sheet.ts";
import { CALLS_AT_ONCE } from "../../store/object-store.ts";
import { HttpError } from "../http/http-error.ts";
import {
  type Alias,
  addBars,
  aliasHash,
  barredAmong,
  bothAliases,
  HOST_JOBS,
  looksLikeName,
  migrateErased,
} from "./erased.ts";
import { cohortOf } from "./ids.ts";
import { aliasesOf, idAsWritten } from "./sheet-erasure.ts";
import { completeIndex, eraseFromSheet, removeEntry, sheetsWith } from "./sheet-index.ts";
import { findSheet, type SheetAddress } from "./sheet-record.ts";
import { attemptIdsOf, cohortOfName, setCohortOfName } from "./students.ts";
import type { Tenant } from "./tenant.ts";

export interface ErasureScope {
  /** An id or a name. */
  student: string;
  /** The id of the only cohort to erase from. */
  cohort?: string;
  /** Set where the cohort was inferred. The jobs that no cohort made are then erased from too. */
  withHostJobs?: true;
}

/**
 * Returns where the student is to be erased from. A text that is nobody's id, but a name in one cohort, is confined to that.
 *
 * @param jobCohorts Gives the cohorts whose own jobs hold the text.
 * @throws HttpError, having changed nothing, where a name could mean more than one student.
 */
export async function barStudent(
  tenant: Tenant,
  asked: ErasureScope,
  jobCohorts: () => Promise<string[]>,
): Promise<ErasureScope> {
  const { student } = asked;
  const [id, name] = bothAliases(student);
  await Promise.all([migrateErased(tenant), completeIndex(tenant)]);
  const [named, sheets, attempts, chosen, isRepeat] = await Promise.all([
    sheetsWith(tenant, name),
    sheetsWith(tenant, id),
    attemptIdsOf(tenant, student),
    cohortOfName(tenant, student),
    isBarred(tenant, id),
  ]);
  const barIn = async (cohorts: string[], scope: ErasureScope): Promise<ErasureScope> => {
    const reach = scope.withHostJobs ? [HOST_JOBS] : [];
    await addBars(
      tenant,
      [...cohorts, ...reach].map((cohort) => ({ alias: name, cohort })),
    );
    await addBars(
      tenant,
      [scope.cohort, ...reach].map((cohort) => ({ alias: id, cohort })),
    );
    return scope;
  };
  const checkIn = (cohorts: string[]): Promise<unknown> =>
    pLimit(CALLS_AT_ONCE).map(
      named.filter((address) => cohorts.includes(address.cohort)),
      (address) => checkOneStudent(tenant, name, address),
    );
  const asName = (cohort: string): Promise<ErasureScope> => barIn([cohort], { student, cohort, withHostJobs: true });

  if (asked.cohort) {
    await checkIn([asked.cohort]);
    return barIn([asked.cohort], asked);
  }
  if (isRepeat) return asked;
  const knowingId = [...new Set([...attempts.map(cohortOf), ...sheets.map(({ cohort }) => cohort)])];
  // A repeat must not choose again, as the only students of that name who are left are the namesakes.
  if (chosen && knowingId.length === 0) return asName(chosen);
  const mayBeName = knowingId.length === 0 && (named.length > 0 || looksLikeName(student));
  const cohort = mayBeName ? await onlyCohort(tenant, named, await jobCohorts()) : undefined;
  await checkIn(cohort ? [cohort] : knowingId);
  return cohort ? asName(await setCohortOfName(tenant, student, cohort)) : barIn(knowingId, asked);
}

/** How else the cohort's sheets spell the name. A job is searched for a text as it is written. */
export async function otherSpellings(tenant: Tenant, { student, cohort }: ErasureScope): Promise<string[]> {
  if (!cohort) return [];
  const [, name] = bothAliases(student);
  const sheets = (await sheetsWith(tenant, name)).filter((address) => address.cohort === cohort);
  const rows = await pLimit(CALLS_AT_ONCE).map(sheets, (address) => rowsNamed(tenant, name, address));
  const aliases = rows.flat().flatMap(aliasesOf);
  const spellings = aliases.filter((alias) => aliasHash(alias) === aliasHash(name)).map(({ text }) => text);
  return [...new Set(spellings)].filter((spelling) => spelling !== student);
}

export const erasureUnfinished = (): HttpError =>
  new HttpError("unavailable", "The erasure is under way. Send the request again.");

/** Call it once the student is barred. Returns how many sheets had a row of theirs. */
export async function eraseFromSheets(tenant: Tenant, { student }: ErasureScope): Promise<number> {
  const cleaned = new Set<string>();
  const eraseAlias = async (alias: Alias): Promise<void> => {
    const byCohort = Map.groupBy(await sheetsWith(tenant, alias), ({ cohort }) => cohort);
    const limit = pLimit(CALLS_AT_ONCE);
    const barred = await limit.map(byCohort, async ([cohort, addresses]) =>
      (await isBarred(tenant, alias, cohort)) ? addresses : [],
    );
    await limit.map(barred.flat(), async (address) => {
      if (await eraseFromSheet(tenant, address)) cleaned.add(address.cohort + address.id);
      await removeEntry(tenant, alias, address);
    });
  };
  await Promise.all(bothAliases(student).map(eraseAlias));
  return cleaned.size;
}

const isBarred = async (tenant: Tenant, alias: Alias, cohort?: string): Promise<boolean> =>
  (await barredAmong(tenant, [alias], () => [alias], cohort)).size > 0;

/** The one cohort that has the name, if any has. */
async function onlyCohort(tenant: Tenant, named: SheetAddress[], jobCohorts: string[]): Promise<string | undefined> {
  const cohortsWith = (sheets: SheetAddress[]): string[] => [
    ...new Set([...sheets.map(({ cohort }) => cohort), ...jobCohorts]),
  ];
  if (cohortsWith(named).length <= 1) return cohortsWith(named).at(0);
  // The index outlives a sheet that has been deleted.
  const existing = await pLimit(CALLS_AT_ONCE).map(named, async (address) =>
    (await findSheet(tenant, address)) ? [address] : [],
  );
  const cohorts = cohortsWith(existing.flat());
  if (cohorts.length <= 1) return cohorts.at(0);
  throw new HttpError(
    "conflict",
    `Marks sheets or jobs in ${cohorts.length} cohorts have a student of this name. Give the \`test\` and \`cohort\` of the one to erase.`,
  );
}

async function rowsNamed(tenant: Tenant, name: Alias, address: SheetAddress): Promise<SheetStudent[]> {
  const hash = aliasHash(name);
  const students = (await findSheet(tenant, address))?.sheet.students ?? [];
  return students.filter((row) => aliasesOf(row).some((alias) => aliasHash(alias) === hash));
}

async function checkOneStudent(tenant: Tenant, name: Alias, address: SheetAddress): Promise<void> {
  const rows = await rowsNamed(tenant, name, address);
  if (new Set(rows.map((row) => JSON.stringify([idAsWritten(row).toLowerCase(), row.group]))).size > 1)
    throw new HttpError(
      "conflict",
      `Sheet ${address.id} has ${rows.length} students of this name. Erase the one that you mean as its analysis lists them.`,
    );
}
