import { ROUTES } from "../../protocol/routes.ts";
import * as schemas from "../../protocol/schemas/checks.ts";
import { modelsQuery } from "../../protocol/schemas/models.ts";
import { checkNow, checkStatus, clearItem } from "../checks/check-bank.ts";
import { type Route, route } from "../http/route.ts";
import { openBank } from "../records/bank-record.ts";
import { bankId } from "../records/ids.ts";
import { bankNameOf } from "../records/tests.ts";

export const checkRoutes: Route[] = [
  route({
    name: "checkModel",
    ...ROUTES.checkModel,
    summary: "Hold the current model against its bank's latest attempts, and stop trusting the items that have changed",
    allow: ["host"],
    json: schemas.checkRequest,
    returns: schemas.checkStatus,
    async handle({ services, tenant, body }) {
      const name = await bankNameOf(tenant, body);
      await checkNow(tenant, await openBank(tenant, bankId(name)), services.runInWorker, body.since);
      return checkStatus(tenant, name);
    },
  }),
  route({
    name: "readCheck",
    ...ROUTES.readCheck,
    summary: "List the items that checks have named, and why",
    allow: ["host"],
    query: modelsQuery,
    returns: schemas.checkStatus,
    handle: async ({ tenant, query }) => checkStatus(tenant, await bankNameOf(tenant, query)),
  }),
  route({
    name: "clearItem",
    ...ROUTES.clearItem,
    summary: "Trust an item that a check named",
    allow: ["host"],
    json: schemas.clearRequest,
    returns: schemas.checkStatus,
    async handle({ tenant, body }) {
      const name = await bankNameOf(tenant, body);
      await clearItem(tenant, name, body.item);
      return checkStatus(tenant, name);
    },
  }),
];
