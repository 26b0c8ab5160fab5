/** Where xAPI clients and Caliper sensors send. Statements are taken in, but cannot be queried: this is not an LRS. */
import { z } from "zod";
import { CaliperVersionError, isObject, openEnvelope, readCaliper } from "../../formats/standards/caliper.ts";
import { noParsedStatements, type ParsedStatements } from "../../formats/standards/parsed-statements.ts";
import { readXapi } from "../../formats/standards/xapi.ts";
import { statementId } from "../../formats/standards/xapi-schema.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { NEXT_CURSOR_HEADER } from "../../protocol/models.ts";
import { statementsQuery } from "../../protocol/schemas/exports.ts";
import { statementIds, xapiAbout } from "../../protocol/schemas/xapi.ts";
import { STANDARDS_ROUTES } from "../../protocol/standards.ts";
import { bodyLimit, readBody, readJsonBody } from "../http/body.ts";
import { HttpError } from "../http/http-error.ts";
import { pageResponse } from "../http/page.ts";
import { type Route, route } from "../http/route.ts";
import { statementsPage } from "./export.ts";
import { recordStatements } from "./record.ts";

const VERSION_HEADER = "X-Experience-API-Version";
const VERSIONS = ["1.0.3", "2.0.0"];
const XAPI = { headers: { [VERSION_HEADER]: VERSIONS[0] } };
const JSON_LINES = "application/x-ndjson";

export const standardsRoutes: Route[] = [
  route({
    ...XAPI,
    name: "xapiAbout",
    method: "GET",
    path: "/v1/xapi/about",
    summary: "List the xAPI versions that are accepted",
    allow: "anyone",
    returns: xapiAbout,
    handle: () => ({ version: VERSIONS }),
  }),
  route({
    ...XAPI,
    name: "postStatements",
    method: "POST",
    path: "/v1/xapi/statements",
    summary: "Take one xAPI statement or an array of them, and return their ids",
    allow: ["host", "attempt"],
    accepts: "application/json",
    returns: statementIds,
    async handle({ services, tenant, caller, request }) {
      const version = versionOf(request);
      const parsed = noParsedStatements();
      const ids = readXapi([await statementsIn(request, bodyLimit(caller))].flat(), parsed, Date.now() / 1000);
      await recordStatements(tenant, caller, parsed, services.onMarks);
      return Response.json(ids, { headers: { ...version, ...ignoredHeader(parsed) } });
    },
  }),
  route({
    ...XAPI,
    name: "putStatement",
    method: "PUT",
    path: "/v1/xapi/statements",
    summary: "Take one xAPI statement under a given id",
    allow: ["host", "attempt"],
    query: z.object({ statementId }),
    accepts: "application/json",
    status: 204,
    async handle({ services, tenant, caller, request, query }) {
      const version = versionOf(request);
      const parsed = noParsedStatements();
      const statement = await statementsIn(request, bodyLimit(caller));
      if (!isObject(statement)) throw new HttpError("invalid-request", "PUT takes one statement. POST takes an array.");
      const [id] = readXapi([{ ...statement, id: statement.id ?? query.statementId }], parsed, Date.now() / 1000);
      if (id !== query.statementId)
        throw new HttpError("invalid-request", "The statement's id is not the statementId.");
      await recordStatements(tenant, caller, parsed, services.onMarks);
      return new Response(null, { status: 204, headers: { ...version, ...ignoredHeader(parsed) } });
    },
  }),
  route({
    name: "exportStatements",
    ...STANDARDS_ROUTES.exportStatements,
    summary: `Export a test's attempts as xAPI statements. While there are more, ${NEXT_CURSOR_HEADER} gives \`cursor\``,
    allow: ["host"],
    query: statementsQuery,
    returns: JSON_LINES,
    async handle({ tenant, query, request }) {
      const { text, next } = await statementsPage(tenant, {
        ...query,
        homePage: query.homePage ?? new URL(request.url).origin,
      });
      return pageResponse(text, JSON_LINES, next);
    },
  }),
  route({
    name: "postCaliper",
    method: "POST",
    path: "/v1/caliper",
    summary: "Take a Caliper 1.1 or 1.2 envelope",
    allow: ["host", "attempt"],
    accepts: "application/json",
    status: 200,
    async handle({ services, tenant, caller, request }) {
      const parsed = noParsedStatements();
      try {
        readCaliper(openEnvelope(await readJsonBody(request, bodyLimit(caller))), parsed);
      } catch (error) {
        throw error instanceof CaliperVersionError ? new HttpError("unsupported-version", error.message) : error;
      }
      await recordStatements(tenant, caller, parsed, services.onMarks);
      return new Response(null, { headers: ignoredHeader(parsed) });
    },
  }),
];

/** The header that answers in the client's own version. */
function versionOf(request: Request): Record<string, string> {
  const asked = request.headers.get(VERSION_HEADER) ?? VERSIONS[0];
  const version = VERSIONS.find((one) => one.slice(0, 4) === `${asked}.`.slice(0, 4));
  if (!version) throw new HttpError("invalid-request", `${VERSION_HEADER} must be 1.0.x or 2.0.x.`);
  return { [VERSION_HEADER]: version };
}

/** Statements with attachments come as the first part of a multipart body. The attachments are not kept. */
async function statementsIn(request: Request, limit: number): Promise<unknown> {
  const type = request.headers.get("Content-Type") ?? "";
  const [, quoted, bare] = /^multipart\/mixed.*?boundary=(?:"([^"]+)"|([^;\s]+))/i.exec(type) ?? [];
  if (!(quoted ?? bare)) return readJsonBody(request, limit);
  const [, part = ""] = new TextDecoder()
    .decode(await readBody(request, LIMITS.bodyBytes))
    .split(`--${quoted ?? bare}`, 2);
  const body = part.slice(part.search(/\r?\n\r?\n/));
  return readJsonBody(new Request(request.url, { method: "POST", body }), limit);
}

/** Both standards fix the body of the answer, so what was left out is told in a header. */
function ignoredHeader({ ignored }: ParsedStatements): Record<string, string> {
  const counts = Object.entries(ignored).map(([reason, count]) => `${reason}=${count}`);
  return counts.length > 0 ? { "Workings-Ignored": counts.join(", ") } : {};
}
