import type { BankItem } from "../../core/bank/item.ts";
import type { Bank } from "../../protocol/banks.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { ROUTES } from "../../protocol/routes.ts";
import * as schemas from "../../protocol/schemas/banks.ts";
import { readBody, validated } from "../http/body.ts";
import { type Route, route } from "../http/route.ts";
import { type BankRecord, changeBank, openBank } from "../records/bank-record.ts";
import { withItems } from "../records/bank-table.ts";
import { bankId, testId } from "../records/ids.ts";
import { listBanks, listCohorts, listTests } from "../records/listings.ts";
import { currentModel } from "../records/publications.ts";
import type { Tenant } from "../records/tenant.ts";
import { findTest, putTest, readSitting, testsOn } from "../records/tests.ts";
import { workerTasks } from "../workers/sheets.ts";

export const bankRoutes: Route[] = [
  route({
    name: "putBank",
    ...ROUTES.putBank,
    summary: "Set a bank's table. An item that is no longer listed is retired",
    allow: ["host"],
    json: schemas.bankRequest,
    returns: schemas.bankDetail,
    handle: ({ tenant, body: { bank, items } }) => setItems(tenant, bank, items, "table"),
  }),
  route({
    name: "uploadBank",
    ...ROUTES.uploadBank,
    summary: "Set a bank's table from a CSV or xlsx file",
    allow: ["host"],
    query: schemas.bankQuery,
    accepts: "application/octet-stream",
    returns: schemas.bankDetail,
    async handle({ services, tenant, query: { bank }, request }) {
      const content = await readBody(request, LIMITS.bodyBytes);
      const read = await services.runInWorker(workerTasks.readBankFile, { content });
      return setItems(tenant, bank, validated(schemas.bankRequest, { bank, items: read }, "table").items, "table");
    },
  }),
  route({
    name: "updateItems",
    ...ROUTES.updateItems,
    summary: "Add, edit, version or retire some of a bank's items",
    allow: ["host"],
    json: schemas.bankRequest,
    returns: schemas.bankDetail,
    handle: ({ tenant, body: { bank, items } }) => setItems(tenant, bank, items, "edits"),
  }),
  route({
    name: "readBank",
    ...ROUTES.readBank,
    summary: "Read a bank's table",
    allow: ["host"],
    query: schemas.bankQuery,
    returns: schemas.bankDetail,
    handle: async ({ tenant, query: { bank } }) =>
      describeBank(tenant, bank, (await openBank(tenant, bankId(bank))).record),
  }),
  route({
    name: "listBanks",
    ...ROUTES.listBanks,
    summary: "List the banks",
    allow: ["host"],
    query: schemas.listQuery,
    returns: schemas.bankList,
    async handle({ tenant, query }) {
      const { rows, next } = await listBanks(tenant, query.cursor);
      return { banks: rows, next };
    },
  }),
  route({
    name: "putTest",
    ...ROUTES.putTest,
    summary: "Set a test's bank, and the form, time limit and adaptive rules that its new attempts get",
    allow: ["host"],
    json: schemas.testSettings,
    handle: ({ tenant, body }) => putTest(tenant, body),
  }),
  route({
    name: "readTest",
    ...ROUTES.readTest,
    summary: "Read a test's settings",
    allow: ["host"],
    query: schemas.testQuery,
    returns: schemas.testSettings,
    async handle({ tenant, query: { test } }) {
      const settings = await findTest(tenant, testId(test));
      return { test, bank: settings?.bank ?? test, ...(await readSitting(tenant, settings?.sitting)) };
    },
  }),
  route({
    name: "listTests",
    ...ROUTES.listTests,
    summary: "List the tests that have settings or attempts",
    allow: ["host"],
    query: schemas.listQuery,
    returns: schemas.testList,
    async handle({ tenant, query }) {
      const { rows, next } = await listTests(tenant, query.cursor);
      return { tests: rows, next };
    },
  }),
  route({
    name: "listCohorts",
    ...ROUTES.listCohorts,
    summary: "List a test's cohorts that have attempts",
    allow: ["host"],
    query: schemas.cohortsQuery,
    returns: schemas.cohortList,
    async handle({ tenant, query }) {
      const { rows, next } = await listCohorts(tenant, query.test, query.cursor);
      return { cohorts: rows, next };
    },
  }),
];

async function setItems(tenant: Tenant, name: string, items: BankItem[], as: "table" | "edits"): Promise<Bank> {
  return describeBank(tenant, name, await changeBank(tenant, name, (bank) => withItems(bank, items, as)));
}

async function describeBank(tenant: Tenant, bank: string, record: BankRecord): Promise<Bank> {
  return {
    bank,
    model: currentModel(record),
    tests: await testsOn(tenant, { id: bankId(bank), record }),
    items: record.items,
  };
}
