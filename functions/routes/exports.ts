import { NEXT_CURSOR_HEADER } from "../../protocol/models.ts";
import { ROUTES } from "../../protocol/routes.ts";
import { attemptsQuery, exportPath, exportQuery } from "../../protocol/schemas/exports.ts";
import { pageResponse } from "../http/page.ts";
import { type Route, route } from "../http/route.ts";
import { attemptsPage, tablePage } from "../records/exports.ts";

export const exportRoutes: Route[] = [
  route({
    name: "exportTable",
    ...ROUTES.exportTable,
    summary: `Export a file that \`workings train\` reads, in pages that ${NEXT_CURSOR_HEADER} links`,
    allow: ["host"],
    params: exportPath,
    query: exportQuery,
    returns: "text/csv",
    async handle({ tenant, params, query }) {
      const { text, next } = await tablePage(tenant, params.table, query);
      return pageResponse(text, "text/csv; charset=utf-8", next);
    },
  }),
  route({
    name: "exportAttempts",
    ...ROUTES.exportAttempts,
    summary: `Export attempts as lines of JSON, each followed by lists of its events, in pages that ${NEXT_CURSOR_HEADER} links`,
    allow: ["host"],
    query: attemptsQuery,
    returns: "application/jsonl",
    async handle({ tenant, query }) {
      const { text, next } = await attemptsPage(tenant, query);
      return pageResponse(text, "application/jsonl", next);
    },
  }),
];
