/** The API's Lambda, behind an HTTP API. */
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { handle, type LambdaContext, type LambdaEvent } from "@hono/aws-lambda";
import { Hono } from "hono";
import { createApp } from "../app.ts";
import { dashboardApp } from "../http/dashboard.ts";
import { describeFault } from "../http/problem.ts";
import { AWS_ENVIRONMENT, type Settings } from "../settings.ts";
import { deployedStore, setting } from "./environment.ts";
import { fetchSettings } from "./secrets.ts";
import { stepFunctionsRunner } from "./step-functions-runner.ts";

type Handler = (event: LambdaEvent, context?: LambdaContext) => Promise<unknown>;

/** How long a key that has been replaced may go on working. */
const SECRETS_MS = 5 * 60_000;

/** Text goes back to Lambda inside JSON, where escaping can double it. Base64 adds a third, which the limits allow for. */
const AS_BASE64 = { isContentTypeBinary: () => true };

const store = deployedStore();
const jobs = stepFunctionsRunner(setting(AWS_ENVIRONMENT.stateMachineArn), AWS_ENVIRONMENT.gpuWorkers in process.env);

const mapping: { domain: string; prefix: string } | null = JSON.parse(process.env[AWS_ENVIRONMENT.mapping] ?? "null");

let settings = await fetchSettings();
let answer = handlerFor(settings);
let fetchedAt = Date.now();

export const handler = async (...call: Parameters<Handler>): Promise<unknown> => {
  if (Date.now() - fetchedAt > SECRETS_MS) await refreshSettings();
  return answer(...call);
};

/** A secret that cannot be read, or has been mistyped, must not stop a test that is being sat. */
async function refreshSettings(): Promise<void> {
  fetchedAt = Date.now();
  try {
    const latest = await fetchSettings();
    if (isDeepStrictEqual(latest, settings)) return;
    answer = handlerFor(latest);
    settings = latest;
  } catch (error) {
    console.error(JSON.stringify({ route: "secrets", fault: describeFault(error) }));
  }
}

function handlerFor(latest: Settings): Handler {
  const app = createApp({
    ...latest,
    store,
    jobs,
    sideThreads: false,
    checks: "scheduled",
    // Lambda puts a prefix on what `console` writes, and the construct's metric filters read whole lines of JSON.
    log: (entry) => process.stdout.write(`${JSON.stringify(entry)}\n`),
  });
  const site = app.route("/", dashboardApp(join(import.meta.dirname, "pages")));
  const atRoot = handle(site, AS_BASE64);
  if (!mapping) return atRoot;
  // The gateway takes a mapping's prefix off the path. It is put back, for the addresses that the app makes of its own.
  const underPrefix = handle(new Hono().route(mapping.prefix, site), AS_BASE64);
  return (event, context) => {
    const { rawPath, requestContext } = event as Extract<LambdaEvent, { rawPath: string }>;
    if (requestContext.domainName !== mapping.domain) return atRoot(event, context);
    return underPrefix({ ...event, rawPath: mapping.prefix + rawPath }, context);
  };
}
