/** What every request goes through: credentials, rate, body, validation, and then its handler within the deadline. */
import type { HonoRequest } from "hono";
import { LIMITS } from "../../protocol/limits.ts";
import { withDeadline } from "../../store/deadline.ts";
import type { ObjectStore } from "../../store/object-store.ts";
import { authenticator, credentialIn } from "../auth/authenticate.ts";
import { authorise, type Caller } from "../auth/caller.ts";
import { tenantOf } from "../records/tenant.ts";
import type { Services } from "../services.ts";
import type { ApiKey } from "../settings.ts";
import { bodyLimit, readBody, readJsonBody, validated } from "./body.ts";
import { runWithin } from "./deadline.ts";
import { HttpError } from "./http-error.ts";
import type { RequestMeter } from "./metrics.ts";
import { rateLimiter } from "./rate.ts";
import { readinessCheck } from "./readiness.ts";
import type { Input, Route } from "./route.ts";

interface PipelineOptions extends Pick<Services, "secret" | "jobs" | "runInWorker" | "onMarks"> {
  store: ObjectStore;
  apiKeys: ApiKey[];
  requestSeconds: number;
}

type Pipeline = (route: Route, request: HonoRequest, meter: RequestMeter) => Promise<Response>;

export function createPipeline({ store, apiKeys, requestSeconds, ...shared }: PipelineOptions): Pipeline {
  const authenticate = authenticator(shared.secret, apiKeys);
  const limitRate = rateLimiter();
  const isStoreReady = readinessCheck(store);
  const tenants = new Set(apiKeys.map(({ tenant }) => tenant));

  const servicesFor = ({ timeStore, timeScoring }: RequestMeter, signal: AbortSignal): Services => ({
    ...shared,
    isStoreReady,
    timeScoring,
    store: timeStore(withDeadline(store, signal)),
    openTenant(name) {
      if (!tenants.has(name)) throw new HttpError("not-found", "This server has no such tenant.");
      const tenant = tenantOf(store, name, signal);
      return { ...tenant, store: timeStore(tenant.store) };
    },
  });

  return async (route, request, meter) => {
    // The deadline starts once the body is in, so that a slow line is not taken for a stalled server.
    const respond = async (handle: (services: Services) => unknown): Promise<Response> => {
      const run = async (signal: AbortSignal): Promise<unknown> => handle(servicesFor(meter, signal));
      return asResponse(
        route,
        await (route.deadline === false ? run(new AbortController().signal) : runWithin(requestSeconds, run)),
      );
    };
    if (route.allow === "anyone") {
      const input = await readInput(route, request);
      return respond((services) => route.handle({ ...input, services }));
    }
    const inHeader = credentialIn(request.raw.headers.get("Authorization"));
    // Otherwise no body is read until the caller is known.
    const json = !inHeader && route.tokenInBody ? await readJsonBody(request.raw, bodyLimit()) : undefined;
    const caller = await authenticate(inHeader ?? tokenIn(json));
    meter.setTenant(caller.tenant);
    limitRate(caller);
    authorise(caller, route.allow, request.param());
    const input = await readInput(route, request, caller, json);
    return respond((services) =>
      route.handle({ ...input, services, caller, tenant: services.openTenant(caller.tenant) }),
    );
  };
}

async function readInput(
  route: Route,
  request: HonoRequest,
  caller?: Caller,
  json?: unknown,
): Promise<Omit<Input, "services">> {
  return {
    params: route.params ? validated(route.params, request.param(), "path") : request.param(),
    query: route.query ? validated(route.query, request.query(), "query") : request.query(),
    body: route.json && validated(route.json, json ?? (await readJsonBody(request.raw, bodyLimit(caller))), "body"),
    request: route.accepts && route.deadline !== false ? await buffered(request.raw, caller) : request.raw,
  };
}

/** The same request, with its whole body at hand. Its handler may hold it to a lower limit. */
async function buffered(request: Request, caller?: Caller): Promise<Request> {
  const body = await readBody(request, caller ? LIMITS.bodyBytes : bodyLimit());
  return new Request(request.url, { method: request.method, headers: request.headers, body: body as BodyInit });
}

function tokenIn(json: unknown): string | undefined {
  const token = (json as { token?: unknown } | null | undefined)?.token;
  return typeof token === "string" ? token : undefined;
}

function asResponse({ status }: Route, output: unknown): Response {
  if (output instanceof Response) return output;
  if (output === undefined) return new Response(null, { status: status ?? 204 });
  return new Response(JSON.stringify(output), {
    status: status ?? 200,
    headers: { "Content-Type": "application/json" },
  });
}
