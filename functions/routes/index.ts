import { ROUTES } from "../../protocol/routes.ts";
import { health } from "../../protocol/schemas/common.ts";
import { HttpError } from "../http/http-error.ts";
import { openApiDocument } from "../http/openapi.ts";
import { type Route, route } from "../http/route.ts";
import { jobRoutes } from "../jobs/routes.ts";
import { ltiRoutes } from "../lti/routes.ts";
import { standardsRoutes } from "../standards/routes.ts";
import { attemptRoutes } from "./attempts.ts";
import { bankRoutes } from "./banks.ts";
import { checkRoutes } from "./checks.ts";
import { cohortRoutes } from "./cohorts.ts";
import { erasureRoutes } from "./erasures.ts";
import { estimateRoutes } from "./estimates.ts";
import { exportRoutes } from "./exports.ts";
import { modelRoutes } from "./models.ts";
import { resultRoutes } from "./results.ts";
import { sheetRoutes } from "./sheets.ts";

let document: object | undefined;

/** Every route of the app. */
export const routes: Route[] = [
  route({
    name: "health",
    ...ROUTES.health,
    summary: "Say that the server is up",
    allow: "anyone",
    returns: health,
    handle: () => ({ status: "ok" as const }),
  }),
  route({
    name: "ready",
    ...ROUTES.ready,
    summary: "Say whether the store takes writes",
    allow: "anyone",
    returns: health,
    async handle({ services }) {
      if (await services.isStoreReady()) return { status: "ok" as const };
      throw new HttpError("unavailable", "The store does not take writes.");
    },
  }),
  route({
    name: "openApi",
    ...ROUTES.openApi,
    summary: "This document",
    allow: "anyone",
    returns: "application/json",
    handle: () => (document ??= openApiDocument(routes)),
  }),
  ...attemptRoutes,
  ...estimateRoutes,
  ...cohortRoutes,
  ...sheetRoutes,
  ...resultRoutes,
  ...bankRoutes,
  ...modelRoutes,
  ...checkRoutes,
  ...exportRoutes,
  ...erasureRoutes,
  ...standardsRoutes,
  ...ltiRoutes,
  ...jobRoutes,
];
