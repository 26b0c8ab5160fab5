/**
 * A bank's table, its models and what checks have found lie in one record, so an estimate reads them as they stood at one
 * moment, with one call. A test that has not been put on a bank has the bank of its own name, and so of its own id.
 */
import type { BankItem } from "../../core/bank/item.ts";
import type { Message } from "../../core/messages/index.ts";
import type { Publication } from "../../protocol/models.ts";
import { recordCache } from "../../store/cached-records.ts";
import { recordKind } from "../../store/records.ts";
import { announce } from "./feed-markers.ts";
import { bankId } from "./ids.ts";
import type { Tenant } from "./tenant.ts";

export interface StoredPublication extends Publication {
  /** The ids of the tests whose finished attempts have been moved on to it, or `EVERY_TEST`. */
  rescored?: string[];
}

/** A version that an item had, up to the revision of the bank that replaced it. */
export interface EarlierVersion {
  item: string;
  version: string;
  until: number;
}

/** An item that a check named. */
export interface Finding {
  id: string;
  messages: Message[];
  students: number;
  /** ISO 8601. */
  namedAt: string;
  clearedAt?: string;
  /** The start of the span that was checked. Attempts that started earlier are not held to it. */
  since: string;
  /** The version of the item that was checked. */
  itemVersion: string;
  /** From `calibrationOf`. The finding holds for every model that has learnt no more of the item. */
  calibration: string;
}

export interface BankRecord {
  /** Absent where release 0.1.0 wrote the record. */
  name?: string;
  /** Rises with every change. */
  revision: number;
  /** Oldest first, those withdrawn included. */
  published: StoredPublication[];
  /** Every test that has been put on it. A test's own record says whether it still is. */
  tests: string[];
  items: BankItem[];
  /** Oldest first. */
  earlierVersions: EarlierVersion[];
  findings: Finding[];
}

export interface OpenBank {
  id: string;
  /** Changes whenever the record does. */
  version: string;
  record: BankRecord;
}

const NEW_BANK: BankRecord = { revision: 0, published: [], tests: [], items: [], earlierVersions: [], findings: [] };

const bankRecords = recordKind<BankRecord>("bank", [(stored: object) => ({ ...NEW_BANK, ...stored })]);
const banksRead = recordCache(bankRecords);

export const bankFolder = (tenant: Tenant, id: string): string => `${tenant.folder("tests")}${id}/`;
const bankKey = (tenant: Tenant, id: string): string => `${bankFolder(tenant, id)}models`;

/** A bank that nothing has been put in is empty. */
export async function openBank(tenant: Tenant, id: string): Promise<OpenBank> {
  const found = await banksRead.read(tenant.store, bankKey(tenant, id));
  return { id, version: found?.hash ?? "", record: found?.value ?? NEW_BANK };
}

/** `rescores` says that finished attempts may now have other estimates, so that the feed gives them again. */
export type BankChange = Partial<BankRecord> & { rescores?: boolean };

/** `changesTo` may run several times, and gives nothing to leave the bank as it is. */
export async function changeBank(
  tenant: Tenant,
  bank: string | OpenBank,
  changesTo: (record: BankRecord) => BankChange | undefined,
): Promise<BankRecord> {
  const id = typeof bank === "string" ? bankId(bank) : bank.id;
  const changed = await bankRecords.update<BankRecord | undefined>(
    tenant.store,
    bankKey(tenant, id),
    async (stored) => {
      const record = stored ?? NEW_BANK;
      const change = changesTo(record);
      if (!change) return stored;
      const { rescores, ...changes } = change;
      if (rescores) await announce(tenant, "bank", id, record);
      return {
        ...record,
        ...changes,
        name: typeof bank === "string" ? bank : record.name,
        revision: record.revision + 1,
      };
    },
  );
  return changed ?? NEW_BANK;
}
