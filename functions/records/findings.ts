/** Which of the items that checks have named still count against a model. */
import type { Bundle } from "../../core/bundle.ts";
import type { ChangedItem } from "../../core/check/result.ts";
import type { ScoreOptions } from "../../core/scorer.ts";
import { keySegment } from "../../store/object-store.ts";
import type { BankRecord, Finding } from "./bank-record.ts";

const findingsHeld = new WeakMap<BankRecord, Map<string, Finding[]>>();

/**
 * Gives a hash of what a bundle has learnt of an item. It stays the same through a retraining that only carries the item
 * over, and changes with one that has new work on it.
 */
export function calibrationsOf({ id: model, manifest }: Bundle): (item: string) => string {
  const items = new Map(manifest.marks?.items.map((item) => [item.id, item]));
  return (id) => {
    const item = items.get(id);
    return item ? keySegment(JSON.stringify([item.slope, item.intercepts, item.students])) : model;
  };
}

/** The same array for as long as the bank is unchanged. */
export function findingsAgainst(bank: BankRecord, bundle: Bundle): Finding[] {
  const byModel = findingsHeld.get(bank) ?? new Map<string, Finding[]>();
  findingsHeld.set(bank, byModel);
  let held = byModel.get(bundle.id);
  if (!held) {
    const calibrationOf = calibrationsOf(bundle);
    held = bank.findings.filter(({ id, calibration, clearedAt }) => !clearedAt && calibration === calibrationOf(id));
    byModel.set(bundle.id, held);
  }
  return held;
}

/** What the scorer is told of the bank, for an attempt that started at `startedAt` or, without that, now. */
export function bankOptions(
  bank: BankRecord,
  bundle: Bundle,
  startedAt?: string,
): Pick<ScoreOptions, "bank" | "changed"> {
  const changed = startedAt === undefined ? findingsAgainst(bank, bundle) : changedFor(bank, bundle, startedAt);
  return { bank: bank.items.length > 0 ? bank.items : undefined, changed };
}

/** A model that knows an item only from before an edit fails later attempts, and one that learnt it since fails earlier ones. */
function changedFor(bank: BankRecord, bundle: Bundle, startedAt: string): ChangedItem[] {
  const editedLater = bundle.manifest.edits?.filter(({ namedAt }) => startedAt < namedAt) ?? [];
  return [
    ...editedLater.map(
      ({ item }): ChangedItem => ({ id: item, messages: [{ code: "item-edited-later", values: {} }] }),
    ),
    ...findingsAgainst(bank, bundle).filter(({ since }) => since <= startedAt),
  ];
}

/** The same for two attempts that are held to the same findings, so that they can be scored together. */
export const findingsKey = (bank: BankRecord, bundle: Bundle | undefined, startedAt: string): string =>
  JSON.stringify(bundle ? changedFor(bank, bundle, startedAt).map(({ id, messages }) => [id, messages[0].code]) : []);
