import { LIMITS } from "../../protocol/limits.ts";
import { type ModelHistory, NEXT_CURSOR_HEADER } from "../../protocol/models.ts";
import { ROUTES } from "../../protocol/routes.ts";
import { pageQuery } from "../../protocol/schemas/common.ts";
import * as schemas from "../../protocol/schemas/models.ts";
import { readBody } from "../http/body.ts";
import { HttpError } from "../http/http-error.ts";
import { pageResponse } from "../http/page.ts";
import { type Route, route } from "../http/route.ts";
import { type BankChange, type BankRecord, changeBank, openBank } from "../records/bank-record.ts";
import { bankId } from "../records/ids.ts";
import { joinModelParts, readModelPart, saveModel, saveModelPart } from "../records/models.ts";
import { currentModel, historyOf, withPublished, withRescored, withWithdrawn } from "../records/publications.ts";
import type { Tenant } from "../records/tenant.ts";
import { type BankOrTestName, bankNameOf, testIdsOn } from "../records/tests.ts";
import type { Services } from "../services.ts";
import { workerTasks } from "../workers/models.ts";

export const modelRoutes: Route[] = [
  route({
    name: "uploadModelPart",
    ...ROUTES.uploadModelPart,
    summary: "Upload one part, counted from 0, of a zip of a model bundle",
    allow: ["host"],
    params: schemas.modelPartPath,
    accepts: "application/octet-stream",
    handle: async ({ tenant, params, request }) =>
      saveModelPart(tenant, params.model, params.part, await readBody(request, LIMITS.bodyBytes)),
  }),
  route({
    name: "publishModel",
    ...ROUTES.publishModel,
    summary: "Make an uploaded model the one that a bank's or a test's new attempts get",
    allow: ["host"],
    json: schemas.publishRequest,
    returns: schemas.modelHistory,
    async handle({ services, tenant, body: { model, parts = 0, ifCurrent, ...names } }) {
      const bank = await wholeBank(tenant, names);
      const uploaded = await joinModelParts(tenant, model, parts);
      await saveModel(tenant, model, await services.runInWorker(workerTasks.validateModel, { model, zip: uploaded }));
      return changeModels(tenant, { ...names, bank }, (record) => withPublished(record, model, ifCurrent));
    },
  }),
  route({
    name: "listModels",
    ...ROUTES.listModels,
    summary: "List every model published to a bank, or to a test's",
    allow: ["host"],
    query: schemas.modelsQuery,
    returns: schemas.modelHistory,
    async handle({ tenant, query }) {
      const bank = await bankNameOf(tenant, query);
      return historyOf({ ...query, bank }, (await openBank(tenant, bankId(bank))).record);
    },
  }),
  route({
    name: "readModel",
    ...ROUTES.readModel,
    summary: `Download a model as a zip, in pages that ${NEXT_CURSOR_HEADER} links`,
    allow: ["host"],
    params: schemas.modelPath,
    query: pageQuery,
    returns: "application/zip",
    handle: ({ tenant, params, query }) => modelPage(tenant, params.model, query.cursor),
  }),
  route({
    name: "rollBackModel",
    ...ROUTES.rollBackModel,
    summary: "Withdraw the current model, so that it scores nobody and the one before it takes its place",
    allow: ["host"],
    json: schemas.rollbackRequest,
    returns: schemas.modelHistory,
    handle: ({ services, tenant, body: { from, ...names } }) =>
      withdraw(services, tenant, names, (record) =>
        currentModel(record) === from ? withWithdrawn(record, from) : undefined,
      ),
  }),
  route({
    name: "withdrawModel",
    ...ROUTES.withdrawModel,
    summary: "Withdraw any model, so that it scores nobody",
    allow: ["host"],
    json: schemas.withdrawRequest,
    returns: schemas.modelHistory,
    handle: ({ services, tenant, body: { model, ...names } }) =>
      withdraw(services, tenant, names, (record) => {
        if (record.published.some((publication) => publication.model === model)) return withWithdrawn(record, model);
        throw new HttpError("not-found", `Model ${model} was never published here.`);
      }),
  }),
  route({
    name: "rescore",
    ...ROUTES.rescore,
    summary: "Move a bank's or a test's finished attempts to the current model, and the others as they finish",
    allow: ["host"],
    json: schemas.rescoreRequest,
    returns: schemas.modelHistory,
    handle: async ({ tenant, body }) =>
      changeModels(tenant, { ...body, bank: await bankNameOf(tenant, body) }, (record) =>
        withRescored(record, body.test),
      ),
  }),
];

export async function modelPage(tenant: Tenant, model: string, part: number): Promise<Response> {
  const [bytes, more] = await readModelPart(tenant, model, part);
  return pageResponse(bytes, "application/zip", more ? `${part + 1}` : undefined);
}

/** A request that names one test must not change the model of others unawares. */
async function wholeBank(tenant: Tenant, names: BankOrTestName): Promise<string> {
  const bank = await bankNameOf(tenant, names);
  if (names.test === undefined || bank === names.test) return bank;
  throw new HttpError(
    "conflict",
    `This test has the models of the bank ${JSON.stringify(bank)}. Name the bank instead.`,
  );
}

/** What was named under the withdrawn model may be that model's fault. So the one that takes its place is checked afresh. */
async function withdraw(
  { onMarks }: Services,
  tenant: Tenant,
  names: BankOrTestName,
  changesTo: (record: BankRecord) => BankChange | undefined,
): Promise<ModelHistory> {
  const bank = await wholeBank(tenant, names);
  const history = await changeModels(tenant, { ...names, bank }, changesTo);
  const [test] = await testIdsOn(tenant, await openBank(tenant, bankId(bank)));
  if (test) await onMarks(tenant, test);
  return history;
}

async function changeModels(
  tenant: Tenant,
  names: { bank: string; test?: string },
  changesTo: (record: BankRecord) => BankChange | undefined,
): Promise<ModelHistory> {
  return historyOf(names, await changeBank(tenant, names.bank, changesTo));
}
