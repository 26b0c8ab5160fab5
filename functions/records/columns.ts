/**
 * The columns that a test's attempts have values for. An export comes in pages under one header, so the header must be
 * known before the attempts are read. A name is registered before any value under it is stored.
 *
 * Known names cost one read. A writer with new names tries once to add them to the test's list, and if another got there
 * first it leaves them in an object of their own, which the next export merges in. So no writer ever waits for another.
 */
import type { LabelledAttempt } from "../../core/attempt.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { recordCache } from "../../store/cached-records.ts";
import { CALLS_AT_ONCE, keySegment } from "../../store/object-store.ts";
import { recordKind } from "../../store/records.ts";
import { HttpError } from "../http/http-error.ts";
import { jsonBytes } from "./json-size.ts";
import type { Tenant } from "./tenant.ts";

export const MEASURES = [
  "ability",
  "efficient",
  "inefficiency",
  "group",
  "timeAllowance",
  "items",
  "timeLimit",
  "adaptive",
  "finished",
  "versions",
] as const;
export const COLUMN_KINDS = ["marks", "covariates", "measures", "choices"] as const;

type ColumnKind = (typeof COLUMN_KINDS)[number];
/** Each list only ever grows at its end. */
export type Columns = Record<ColumnKind, string[]>;
type ColumnValues = Pick<LabelledAttempt, "marks" | "covariates" | "choices" | (typeof MEASURES)[number]>;

interface ColumnsRecord extends Partial<Columns> {
  /** The kinds in which statements have brought more names than one header can hold. */
  overflowed: ColumnKind[];
}

/** A statement's sender cannot act on a refusal, and a bank may have more items, so their values are kept whatever the limits. */
type PastLimit = "refuse" | "keep";

const NO_COLUMNS: Required<ColumnsRecord> = { marks: [], covariates: [], measures: [], choices: [], overflowed: [] };
const columnsRecords = recordKind<ColumnsRecord>("list of columns", [
  (stored: object) => ({ ...stored, overflowed: [] }),
]);
const namesIn = (columns: Partial<Columns>, kind: ColumnKind): string[] => columns[kind] ?? NO_COLUMNS[kind];
const columnsRead = recordCache(columnsRecords);
const nameSets = new WeakMap<string[], Set<string>>();
const columnsKey = (tenant: Tenant, testId: string): string => `${tenant.folder("tests")}${testId}/columns`;
const unmergedFolder = (tenant: Tenant, testId: string): string => `${tenant.folder("tests")}${testId}/new-columns/`;

/** Every name that has been registered. */
export async function readColumns(tenant: Tenant, testId: string): Promise<Required<ColumnsRecord>> {
  const { store } = tenant;
  const key = columnsKey(tenant, testId);
  const unmerged = await Array.fromAsync(store.list(unmergedFolder(tenant, testId)), ({ key }) => key);
  while (unmerged.length > 0) {
    const keys = unmerged.splice(0, CALLS_AT_ONCE);
    const found = await Promise.all(keys.map((key) => columnsRecords.read(store, key)));
    const additions = found.flatMap((one) => one?.value ?? []);
    await columnsRecords.update(store, key, (known) => additions.reduce(withColumns, known ?? NO_COLUMNS));
    await Promise.all(keys.map((key) => store.erase(key)));
  }
  return { ...NO_COLUMNS, ...(await columnsRecords.read(store, key))?.value };
}

export async function registerColumns(
  tenant: Tenant,
  testId: string,
  values: ColumnValues[],
  pastLimit: PastLimit = "refuse",
): Promise<void> {
  const wanted: Columns = {
    marks: values.flatMap(({ marks = {} }) => Object.keys(marks)),
    covariates: values.flatMap(({ covariates = {} }) => Object.keys(covariates)),
    choices: values.flatMap(({ choices = {} }) => Object.keys(choices)),
    measures: MEASURES.filter((measure) => values.some((one) => one[measure] !== undefined)),
  };
  if (withColumns(NO_COLUMNS, wanted) === NO_COLUMNS) return;
  const { store } = tenant;
  const key = columnsKey(tenant, testId);
  const found = await columnsRead.read(store, key);
  const known = found?.value ?? NO_COLUMNS;
  if (holdsAll(known, wanted)) return;
  if (pastLimit === "refuse") checkLimits(known, wanted);
  const all = withColumns(known, wanted);
  if (all === known || (await store.putIf(key, columnsRecords.serialise(all), found?.etag))) return;
  // Students of one form bring the same names, which the winner has then added.
  const latest = (await columnsRecords.read(store, key))?.value ?? NO_COLUMNS;
  if (withColumns(latest, wanted) === latest) return;
  const json = columnsRecords.serialise({ ...wanted, overflowed: [] });
  await store.put(unmergedFolder(tenant, testId) + keySegment(json), json);
}

/** Takes no longer where the test has thousands of items. */
function holdsAll(known: ColumnsRecord, wanted: Columns): boolean {
  return COLUMN_KINDS.every((kind) => {
    const names = nameSets.get(namesIn(known, kind)) ?? new Set(namesIn(known, kind));
    nameSets.set(namesIn(known, kind), names);
    return wanted[kind].every((name) => names.has(name));
  });
}

const union = (known: string[], wanted: string[]): string[] =>
  wanted.length === 0 ? known : [...new Set(known.concat(wanted))];

function checkLimits(known: ColumnsRecord, wanted: Columns): void {
  for (const kind of COLUMN_KINDS) {
    const names = union(namesIn(known, kind), wanted[kind]);
    if (names.length === namesIn(known, kind).length) continue;
    if (names.length <= LIMITS.columnsPerTest && jsonBytes(names) <= LIMITS.columnBytes) continue;
    const limit = `${LIMITS.columnsPerTest} marked items, whose names may take ${LIMITS.columnBytes / 2 ** 20} MiB`;
    throw new HttpError("too-large", `A test may have ${limit}, and as many covariates.`);
  }
}

/** Gives `known` itself where there is nothing to add. */
function withColumns(known: ColumnsRecord, wanted: Partial<Columns>): ColumnsRecord {
  let all = known;
  for (const kind of COLUMN_KINDS) {
    const names = union(namesIn(known, kind), namesIn(wanted, kind));
    if (names.length === namesIn(known, kind).length || known.overflowed.includes(kind)) continue;
    const fits = jsonBytes(names) <= LIMITS.columnBytes;
    all = fits ? { ...all, [kind]: names } : { ...all, overflowed: [...all.overflowed, kind] };
  }
  return all;
}
