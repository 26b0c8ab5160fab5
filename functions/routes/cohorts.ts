import { ROUTES } from "../../protocol/routes.ts";
import * as schemas from "../../protocol/schemas/cohorts.ts";
import { ticket } from "../../protocol/schemas/common.ts";
import { issueTicket } from "../auth/tokens.ts";
import { respondWithEtag } from "../http/etag.ts";
import { type Route, route } from "../http/route.ts";
import { cohortItemPage } from "../records/cohort-item.ts";
import { cohortPage } from "../records/cohorts.ts";
import * as ids from "../records/ids.ts";
import { recordWatcher } from "../records/watchers.ts";
import { scoringInWorker } from "../services.ts";

export const cohortRoutes: Route[] = [
  route({
    name: "openCohort",
    ...ROUTES.openCohort,
    summary: "Get a cohort's id, and a token for its teacher",
    allow: ["host"],
    json: schemas.openCohortRequest,
    returns: ticket,
    handle({ services, tenant, body: { test, cohort, grants = [], tokenSeconds } }) {
      const id = ids.cohortId(test, cohort);
      return issueTicket(services.secret, { kind: "cohort", tenant: tenant.name, id, grants }, tokenSeconds);
    },
  }),
  route({
    name: "readCohort",
    ...ROUTES.readCohort,
    summary: "List a cohort's attempts with their estimates. Send If-None-Match to poll",
    allow: ["host", "cohort"],
    params: schemas.cohortPath,
    query: schemas.cohortQuery,
    returns: schemas.cohortPage,
    async handle({ services, tenant, params, query, request }) {
      const { version, json } = await cohortPage(tenant, params.cohort, query, scoringInWorker(services));
      await recordWatcher(tenant, params.cohort);
      return respondWithEtag(request, version, json);
    },
  }),
  route({
    name: "readCohortItem",
    ...ROUTES.readCohortItem,
    summary: "Read how a cohort went about one item: each student's mark, answer and strategy",
    allow: ["host", "cohort"],
    params: schemas.cohortPath,
    query: schemas.cohortItemQuery,
    returns: schemas.cohortItemPage,
    handle: ({ services, tenant, params, query }) =>
      cohortItemPage(tenant, params.cohort, query, scoringInWorker(services)),
  }),
];
