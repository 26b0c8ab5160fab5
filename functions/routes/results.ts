import { ROUTES } from "../../protocol/routes.ts";
import { attemptPath } from "../../protocol/schemas/attempts.ts";
import * as schemas from "../../protocol/schemas/results.ts";
import { respondWithEtag } from "../http/etag.ts";
import { textResponse } from "../http/gzip.ts";
import { type Route, route } from "../http/route.ts";
import { readAttemptInBank } from "../records/banks.ts";
import { feedPageJson } from "../records/feed.ts";
import { readHistory } from "../records/history.ts";
import { readAttempt } from "../records/read-attempts.ts";
import { runSupplied } from "../records/rows.ts";
import { scoringInWorker } from "../services.ts";
import { workerFor } from "../workers/pool.ts";
import { workerTasks } from "../workers/timeline.ts";

export const resultRoutes: Route[] = [
  route({
    name: "readFeed",
    ...ROUTES.readFeed,
    summary: "Read finished attempts from a cursor. Each comes at least once, and again when it changes or is rescored",
    allow: ["host"],
    query: schemas.feedQuery,
    returns: schemas.feedPage,
    async handle({ services, tenant, query, request }) {
      const json = await feedPageJson(tenant, query.cursor, scoringInWorker(services));
      return textResponse(request, json, { "Content-Type": "application/json" });
    },
  }),
  route({
    name: "readHistory",
    ...ROUTES.readHistory,
    summary: "List a student's attempts over time, with growth where two are on one scale",
    allow: ["host"],
    json: schemas.historyRequest,
    returns: schemas.studentHistory,
    handle: ({ tenant, body }) => readHistory(tenant, body.student),
  }),
  route({
    name: "readAttemptHistory",
    ...ROUTES.readAttemptHistory,
    summary: "List the attempts of this attempt's student over time",
    allow: ["host", "cohort"],
    params: attemptPath,
    returns: schemas.studentHistory,
    handle: async ({ tenant, params }) =>
      readHistory(tenant, (await readAttempt(tenant, params.attempt)).record.student),
  }),
  route({
    name: "readTimeline",
    ...ROUTES.readTimeline,
    summary: "List an attempt's visits to items, with ability as it developed. Send If-None-Match to poll",
    allow: ["host", "cohort"],
    params: attemptPath,
    returns: schemas.timeline,
    async handle({ services, tenant, params, request }) {
      const { attempt, record, version, bank, model } = await readAttemptInBank(tenant, params.attempt);
      return respondWithEtag(request, [version], async () => {
        const source = { tenant, bank, runInWorker: scoringInWorker(services) };
        const steps = await runSupplied(
          source,
          { ...workerTasks.timelineOf, live: true, worker: workerFor(params.attempt) },
          { attempt, model, startedAt: record.startedAt },
        );
        return JSON.stringify({ steps });
      });
    },
  }),
];
