/** The one Hono app that `workings serve`, Lambda and a host's own server all run. */
import { Hono } from "hono";
import { cors } from "hono/cors";
import { NEXT_CURSOR_HEADER } from "../protocol/models.ts";
import type { ObjectStore } from "../store/object-store.ts";
import { checkOnSchedule, checkOnTimer } from "./checks/triggers.ts";
import { HttpError } from "./http/http-error.ts";
import { requestMeters, type Usage } from "./http/metrics.ts";
import { createPipeline } from "./http/pipeline.ts";
import { describeFault, problemOf, problemResponse } from "./http/problem.ts";
import type { JobRunner } from "./jobs/runner.ts";
import { routes } from "./routes/index.ts";
import { checkedSettings, type Settings } from "./settings.ts";
import { runInline, runInWorkerPool } from "./workers/pool.ts";

/** One request. It holds no URL, body or credential, and so nothing of any student. */
export interface LogEntry extends Usage {
  route: string;
  status: number;
  milliseconds: number;
  tenant?: string;
  /** Where a 5xx arose. */
  fault?: string;
}

export interface AppOptions extends Settings {
  store: ObjectStore;
  /** Runs batch jobs. Without one, the app refuses them. */
  jobs?: JobRunner;
  /** How long a request may take once its body has arrived, before it is answered with a 503. 25 by default. */
  requestSeconds?: number;
  /**
   * Live classes, marks sheets, checks and new models are worked on in worker threads, which load this package's own files. Give `false`
   * where those have been bundled, or where a process serves one request at a time.
   */
  sideThreads?: boolean;
  /**
   * How published models are checked as marks arrive. By default a `timer` in this process does it. Give `scheduled` where
   * the process is frozen between requests, and call `runDueChecks` every minute.
   */
  checks?: "timer" | "scheduled";
  /** Called after every request. By default faults go to standard error and the rest nowhere. */
  log?: (entry: LogEntry) => void;
}

/** Inside the 29 seconds that the Lambda is given, so that the caller hears why. */
const REQUEST_SECONDS = 25;
const XAPI_VERSION = "X-Experience-API-Version";
const CORS = {
  allowMethods: ["GET", "POST", "PUT", "PATCH", "DELETE"],
  allowHeaders: ["Authorization", "Content-Type", "If-None-Match", XAPI_VERSION],
  exposeHeaders: ["Date", "ETag", "Retry-After", "Workings-Ignored", NEXT_CURSOR_HEADER, XAPI_VERSION],
  maxAge: 24 * 3600,
};
const STANDING_HEADERS = { "Cache-Control": "no-store", "X-Content-Type-Options": "nosniff" };

/**
 * Makes the API, with every route under `/v1`.
 *
 * @param options `store`, `secret` and `apiKeys` are needed. With no `origins`, no other site's pages may call it, and
 * with no `jobs` it refuses batch jobs.
 * @returns A Hono app, to mount in your own or to serve by its `fetch`.
 * @throws InputError where a secret or key is too short or used twice, or a tenant's name or an origin is malformed.
 * @example
 * const workings = createApp({ store: folderStore("workings-data"), ...readSettings(process.env) });
 * hostApp.route("/workings", workings);
 */
export function createApp(options: AppOptions): Hono {
  const { store, jobs, sideThreads = true, requestSeconds = REQUEST_SECONDS, log = logFaults } = options;
  const { secret, acceptedSecrets, apiKeys, origins } = checkedSettings(options);
  const runInWorker = sideThreads ? runInWorkerPool : runInline;
  const logCheckFault = (error: unknown): void =>
    log({ route: "backgroundCheck", status: problemOf(error).status, milliseconds: 0, fault: describeFault(error) });
  const answer = createPipeline({
    store,
    jobs,
    apiKeys,
    requestSeconds,
    secret: [secret, ...acceptedSecrets],
    runInWorker,
    onMarks: options.checks === "scheduled" ? checkOnSchedule() : checkOnTimer(store, runInWorker, logCheckFault),
  });
  const startMeter = requestMeters();
  const app = new Hono();
  app.use("/v1/*", cors({ ...CORS, origin: origins }));
  for (const route of routes) {
    app.on(route.method, route.path.replace(/\{(\w+)\}/g, ":$1"), async (context) => {
      const meter = startMeter(route);
      let fault: string | undefined;
      const response = await answer(route, context.req, meter).catch((error: unknown) => {
        const problem = problemOf(error, route.spell);
        if (problem.status >= 500) fault = describeFault(error);
        return problemResponse(problem);
      });
      for (const [name, value] of Object.entries({ ...STANDING_HEADERS, ...route.headers }))
        if (!response.headers.has(name)) response.headers.set(name, value);
      log({ route: route.name, status: response.status, ...meter.finish(response.status), fault });
      return response;
    });
  }
  const noSuchRoute = new HttpError("not-found", "No route has this method and path. /v1/openapi.json lists them.");
  app.all("/v1/*", () => problemResponse(problemOf(noSuchRoute)));
  return app;
}

function logFaults(entry: LogEntry): void {
  if (entry.fault) console.error(JSON.stringify(entry));
}
