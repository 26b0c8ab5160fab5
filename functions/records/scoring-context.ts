/** What the server tells its scorer of an attempt's bank, boiled down for a device. It holds no item's key. */
import { itemStanding } from "../../core/item-standing.ts";
import type { ScoringContext } from "../../protocol/attempts.ts";
import { withVersions } from "./bank-table.ts";
import { exposureFor, readAttemptInBank } from "./banks.ts";
import { bankOptions } from "./findings.ts";
import { testOf } from "./ids.ts";
import { loadScorer } from "./models.ts";
import { sharesFor } from "./offers.ts";
import { noModel } from "./publications.ts";
import type { Tenant } from "./tenant.ts";

export async function readScoringContext(tenant: Tenant, id: string): Promise<ScoringContext> {
  const { attempt, record, bank, model = noModel() } = await readAttemptInBank(tenant, id);
  const { items, timeLimit, adaptive, timeAllowance } = attempt;
  const [{ bundle }, counts] = await Promise.all([loadScorer(tenant, model), exposureFor(tenant, testOf(id), attempt)]);
  const standing = itemStanding(bundle.manifest, bankOptions(bank.record, bundle, record.startedAt));
  const pool = items ?? bundle.manifest.marks?.items.map((item) => item.id) ?? [];
  const asSeen = withVersions({ ...attempt, items: pool, adaptive: undefined }, record, bank);
  // A finding's own reasons may state the new key.
  const changed = pool
    .filter((item) => standing.changeIn(item, asSeen))
    .map((item): ScoringContext["changed"][number] => ({ id: item, messages: [{ code: "item-changed", values: {} }] }));
  const exposure = counts && sharesFor(record, counts);
  return {
    model,
    items,
    timeLimit,
    adaptive,
    timeAllowance,
    exposure,
    changed,
    retired: pool.filter(standing.isRetired),
  };
}
