import { LIMITS } from "../../protocol/limits.ts";
import { ROUTES } from "../../protocol/routes.ts";
import * as schemas from "../../protocol/schemas/attempts.ts";
import { pageQuery, ticket } from "../../protocol/schemas/common.ts";
import type { Caller } from "../auth/caller.ts";
import { issueTicket } from "../auth/tokens.ts";
import { HttpError } from "../http/http-error.ts";
import { type Route, route } from "../http/route.ts";
import { summariseAttempt } from "../records/attempt-summary.ts";
import { appendEvents, finishAttempt, startAttempt, updateAttempt } from "../records/attempts.ts";
import { readAttemptInBank } from "../records/banks.ts";
import { attemptId, testOf } from "../records/ids.ts";
import { firstWithin, jsonBytes } from "../records/json-size.ts";
import { removeAttempt } from "../records/remove-attempt.ts";
import { isWatched } from "../records/watchers.ts";

/** A request costs the same whatever it holds, so a page sends seldom unless its events are wanted at once. */
const SEND_AFTER_SECONDS = { soon: 2, later: 45 };
/** A page must not sit on events while its token runs out. */
const LAST_SECONDS = 2 * SEND_AFTER_SECONDS.later;

export const attemptRoutes: Route[] = [
  route({
    name: "startAttempt",
    ...ROUTES.startAttempt,
    summary: "Start an attempt, or get a fresh token for one already started",
    allow: ["host"],
    json: schemas.startAttemptRequest,
    returns: ticket,
    async handle({ services, tenant, body }) {
      const id = await startAttempt(tenant, body);
      if (body.cohort !== undefined && id !== attemptId(body))
        throw new HttpError(
          "conflict",
          "This attempt began outside that cohort. Give a retake its own `attempt` name.",
        );
      const holder = { kind: "attempt" as const, tenant: tenant.name, id, grants: body.grants ?? [] };
      return issueTicket(services.secret, holder, body.tokenSeconds);
    },
  }),
  route({
    name: "appendEvents",
    ...ROUTES.appendEvents,
    summary: "Add events. Batches may repeat, overlap and come in any order",
    allow: ["host", "attempt"],
    tokenInBody: true,
    params: schemas.attemptPath,
    json: schemas.eventBatch,
    returns: schemas.appendReceipt,
    async handle({ tenant, caller, params, body }) {
      const [counts, isSoon] = await Promise.all([
        appendEvents(tenant, params.attempt, body),
        needsPromptEvents(caller) || isWatched(tenant, params.attempt),
      ]);
      return { ...counts, sendAfterSeconds: SEND_AFTER_SECONDS[isSoon ? "soon" : "later"] };
    },
  }),
  route({
    name: "updateAttempt",
    ...ROUTES.updateAttempt,
    summary: "Record marks, choices, covariates, extra time or outcomes. null removes a value",
    allow: ["host"],
    params: schemas.attemptPath,
    json: schemas.attemptUpdate,
    async handle({ services, tenant, params: { attempt }, body }) {
      await Promise.all([
        updateAttempt(tenant, attempt, body),
        body.marks && services.onMarks(tenant, testOf(attempt)),
      ]);
    },
  }),
  route({
    name: "finishAttempt",
    ...ROUTES.finishAttempt,
    summary: "Say that an attempt has been handed in. Events and marks that come later are still kept",
    allow: ["host"],
    params: schemas.attemptPath,
    handle: ({ tenant, params }) => finishAttempt(tenant, params.attempt),
  }),
  route({
    name: "readAttempt",
    ...ROUTES.readAttempt,
    summary: "Read an attempt's events and marks",
    allow: ["host", "cohort"],
    params: schemas.attemptPath,
    query: pageQuery,
    returns: schemas.attemptPage,
    async handle({ tenant, params, query: { cursor } }) {
      const { id, record, attempt } = await readAttemptInBank(tenant, params.attempt);
      const { covariates = {}, ability, efficient, inefficiency, group, choices, versions } = attempt;
      const outcomes = { ability, efficient, inefficiency, group };
      const rest = { ...summariseAttempt(id, record, attempt), covariates, choices, versions, ...outcomes };
      const events = firstWithin(attempt.events.slice(cursor), LIMITS.pageBytes - jsonBytes(rest));
      const end = cursor + events.length;
      return { ...rest, events, next: end < attempt.events.length ? `${end}` : undefined };
    },
  }),
  route({
    name: "deleteAttempt",
    ...ROUTES.deleteAttempt,
    summary: "Delete an attempt's events and marks. It can then be started afresh, in any cohort",
    allow: ["host"],
    params: schemas.attemptPath,
    handle: ({ tenant, params }) => removeAttempt(tenant, params.attempt, "deleted"),
  }),
];

function needsPromptEvents(caller: Caller): boolean {
  if (caller.kind !== "attempt") return false;
  return caller.grants.includes("estimates") || caller.exp - Date.now() / 1000 < LAST_SECONDS;
}
