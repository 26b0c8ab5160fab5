/** A job keeps a copy of its test's bank and changed items. Workers may not read a test's records, and every shard must use the same. */
import type { BatchJob } from "../../batch/job.ts";
import type { BankItem } from "../../core/bank/item.ts";
import type { ChangedItem } from "../../core/check/result.ts";
import { type RecordKind, recordKind } from "../../store/records.ts";
import type { Tenant } from "../records/tenant.ts";
import { keyOf } from "./keys.ts";
import { batchOf, type SplitJob } from "./record.ts";

interface JobBank {
  bank?: BankItem[];
  changed?: ChangedItem[];
}

const jobBanks: RecordKind<JobBank> = recordKind("job's bank");

export async function saveBank(tenant: Tenant, job: string, { bank = [], changed = [] }: JobBank): Promise<void> {
  if (bank.length + changed.length === 0) return;
  await jobBanks.put(tenant.store, keyOf(tenant, "banks", job), { bank: bank.length > 0 ? bank : undefined, changed });
}

/** The job's batch, with all that scoring it needs. */
export async function batchWithBank(tenant: Tenant, record: SplitJob): Promise<BatchJob> {
  const { bank, changed } = (await jobBanks.read(tenant.store, keyOf(tenant, "banks", record.job)))?.value ?? {};
  const batch = batchOf(tenant, record);
  return { ...batch, reading: { ...batch.reading, bank }, changed };
}
