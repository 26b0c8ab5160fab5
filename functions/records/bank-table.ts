/** Edits to a bank's table, and which version of each item an attempt was shown. */
import { isDeepStrictEqual } from "node:util";
import type { Attempt } from "../../core/attempt.ts";
import { workedItems } from "../../core/attempt-scope.ts";
import { type BankItem, versionOf } from "../../core/bank/item.ts";
import { normaliseKey } from "../../core/cohort/options.ts";
import { ownValue } from "../../core/own-value.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { HttpError } from "../http/http-error.ts";
import type { AttemptRecord } from "./attempt-record.ts";
import type { BankChange, BankRecord, EarlierVersion, OpenBank } from "./bank-record.ts";
import { jsonBytes } from "./json-size.ts";

interface TableIndex {
  rows: Map<string, BankItem>;
  earlier: Map<string, EarlierVersion[]>;
  hasVersions: boolean;
}

/** What a model learnt of an item no longer holds once one of these changes. */
const DEFINING_FIELDS = ["key", "max", "options"] as const;

const indexes = new WeakMap<BankRecord, TableIndex>();

export function tableOf(record: BankRecord): TableIndex {
  const { items, earlierVersions } = record;
  const index = indexes.get(record) ?? {
    rows: new Map(items.map((row) => [row.item, row])),
    earlier: Map.groupBy(earlierVersions, ({ item }) => item),
    hasVersions: items.some(({ version }) => version !== undefined),
  };
  indexes.set(record, index);
  return index;
}

/** @param as `table` replaces every row and retires the items left out. `edits` changes only the fields given. */
export function withItems(record: BankRecord, given: BankItem[], as: "table" | "edits"): BankChange | undefined {
  const { rows, earlier } = tableOf(record);
  const listed = new Map<string, BankItem>();
  const earlierVersions = [...record.earlierVersions];
  for (const { key, ...fields } of given) {
    const { item } = fields;
    if (listed.has(item)) throw new HttpError("invalid-request", `Item ${JSON.stringify(item)} is listed twice.`);
    const before = rows.get(item);
    const row = { ...(as === "edits" && before), ...fields, ...(key !== undefined && { key: normaliseKey(key) }) };
    const version = fields.version ?? (before && versionAfter(before, row, earlier.get(item) ?? []));
    listed.set(item, version === undefined ? row : { ...row, version });
    if (before && versionOf(before) !== versionOf({ version }))
      earlierVersions.push({ item, version: versionOf(before), until: record.revision + 1 });
  }
  const kept = record.items.map((row) => listed.get(row.item) ?? (as === "table" ? { ...row, retired: true } : row));
  const items = kept.concat([...listed.values()].filter(({ item }) => !rows.has(item)));
  if (record.name !== undefined && isDeepStrictEqual(items, record.items)) return undefined;
  if (items.length > LIMITS.bankItems || jsonBytes([items, earlierVersions]) > LIMITS.bankBytes)
    throw new HttpError(
      "too-large",
      `A bank may have ${LIMITS.bankItems} items, retired ones included, in ${LIMITS.bankBytes / 2 ** 20} MiB.`,
    );
  return {
    items,
    earlierVersions,
    rescores: record.published.length > 0 && items.some((row) => reachesBack(row, rows.get(row.item))),
  };
}

/**
 * Whether a row can change the estimates of attempts that are over. They are taken to have seen the version that is first
 * listed, and a key that changes within a version is the key of what they saw.
 */
function reachesBack(row: BankItem, before: BankItem | undefined): boolean {
  return versionOf(row) === versionOf(before) ? row.key !== before?.key : before === undefined;
}

/** For a row that names no version: the same as before or, after an edit, the lowest number from 2 not yet used. */
function versionAfter(before: BankItem, row: BankItem, earlier: EarlierVersion[]): string | undefined {
  const isEdited = DEFINING_FIELDS.some(
    (field) => before[field] !== undefined && row[field] !== undefined && before[field] !== row[field],
  );
  if (!isEdited) return before.version;
  const used = new Set([before, ...earlier].map(({ version }) => version));
  let next = 2;
  while (used.has(`${next}`)) next++;
  return `${next}`;
}

/** Adds the version of each of its items as the bank stood when the attempt started, unless the host has named one. */
export function withVersions<T extends Attempt>(attempt: T, { bank }: AttemptRecord, { id, record }: OpenBank): T {
  const { rows, earlier, hasVersions } = tableOf(record);
  if (!hasVersions) return attempt;
  const revision = bank?.id === id ? bank.revision : 0;
  const form = attempt.adaptive ? [] : (attempt.items ?? []);
  const seen = [...form, ...workedItems(attempt)].flatMap((item) => {
    const replaced = earlier.get(item)?.find(({ until }) => until > revision);
    const version = (replaced ?? rows.get(item))?.version;
    return version === undefined ? [] : [[item, version]];
  });
  return { ...attempt, versions: { ...Object.fromEntries(seen), ...attempt.versions } };
}

/** The maxima of an attempt's marked items. The table holds none for an earlier version. Undefined where there is none. */
export function maximaOf({ marks = {}, versions }: Attempt, record: BankRecord): Record<string, number> | undefined {
  const maxima = Object.keys(marks).flatMap((item) => {
    const row = tableOf(record).rows.get(item);
    const isCurrent = row && versionOf(row) === versionOf({ version: ownValue(versions, item) });
    return isCurrent && row.max !== undefined ? [[item, row.max]] : [];
  });
  return maxima.length > 0 ? Object.fromEntries(maxima) : undefined;
}
