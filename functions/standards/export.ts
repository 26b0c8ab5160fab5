import { toXapi } from "../../formats/standards/xapi-export.ts";
import type { StatementsQuery } from "../../protocol/exports.ts";
import { type ExportPage, openExport, pageOfLines } from "../records/export-pages.ts";
import type { Tenant } from "../records/tenant.ts";

/** One statement a line. */
export async function statementsPage(
  tenant: Tenant,
  query: StatementsQuery & { homePage: string; cursor?: string },
): Promise<ExportPage> {
  return pageOfLines(await openExport(tenant, query), query.cursor, ({ record, attempt }) =>
    toXapi(attempt, { homePage: query.homePage, cohort: record.cohort }).map((one) => `${JSON.stringify(one)}\n`),
  );
}
