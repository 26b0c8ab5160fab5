/** How a class went about one item. */

import { ascending } from "d3-array";
import type { CohortItem } from "../../protocol/cohorts.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { workerTasks } from "../workers/cohort-item.ts";
import type { RunInWorker } from "../workers/pool.ts";
import { tableOf } from "./bank-table.ts";
import { testOf } from "./ids.ts";
import { listAttempts } from "./read-attempts.ts";
import { inLiveBatches, openRowSource, readInBatches, runSupplied } from "./rows.ts";
import type { Tenant } from "./tenant.ts";

/** Only an item that one of the page's students has reached is described, so a teacher's token cannot browse the bank. */
export async function cohortItemPage(
  tenant: Tenant,
  cohort: string,
  { item, cursor }: { item: string; cursor?: string },
  runInWorker: RunInWorker,
): Promise<CohortItem & { next?: string }> {
  const source = await openRowSource(tenant, testOf(cohort), runInWorker, {});
  const ids: string[] = [];
  for await (const { id } of listAttempts(tenant, cohort, cursor)) if (ids.push(id) > LIMITS.cohortPageSize) break;
  const next = ids.splice(LIMITS.cohortPageSize).length > 0 ? ids.at(-1) : undefined;
  const { max, topic, retired } = tableOf(source.bank.record).rows.get(item) ?? {};
  let page: CohortItem = { item, students: [] };
  await inLiveBatches(ids, async (batch, placement) => {
    for await (const read of readInBatches(source, batch)) {
      const stored = read.map(({ raw }) => raw);
      const view = await runSupplied(source, { ...workerTasks.workOnItem, ...placement }, { item, stored });
      if (view.students.length > 0)
        page = { item, max, topic, retired, ...view, students: page.students.concat(view.students) };
    }
  });
  page.students.sort((a, b) => ascending(a.id, b.id));
  return { ...page, next };
}
