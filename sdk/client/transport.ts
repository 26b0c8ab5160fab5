/** Sends the client's requests: credentials, retries, and problem+json turned into errors. */
import { NEXT_CURSOR_HEADER } from "../../protocol/models.ts";
import type { ProblemDetails } from "../../protocol/problem.ts";
import { type Endpoint, fillPath } from "../../protocol/routes.ts";
import { ApiError, retrying, withDeadline } from "./retry.ts";

export interface ClientOptions {
  /** Where the API is mounted, without `/v1`. In a browser it may be relative. */
  url: string;
  /**
   * An API key on a host's server, or a token in a browser. A function is asked once, and again whenever the server
   * refuses what it gave.
   */
  token: string | (() => string | Promise<string>);
  fetch?: (url: string, init: RequestInit) => Response | Promise<Response>;
}

interface Call {
  path?: Record<string, string>;
  query?: object;
  json?: unknown;
  body?: Blob | Uint8Array | string | FormData;
  /** The ETag of the version already held. The answer is then 304 if it still stands. */
  held?: string;
  signal?: AbortSignal;
}

export interface Transport {
  send(endpoint: Endpoint, call?: Call): Promise<Response>;
  json<T>(endpoint: Endpoint, call?: Call): Promise<T>;
  /** Follows a file's pages to its end. */
  pages(endpoint: Endpoint, call: Call): AsyncGenerator<Uint8Array<ArrayBuffer>>;
  /** Follows a link that the server gave. It may lead to the store, so it gets no credential and no time limit. */
  follow(link: string, init?: RequestInit): Promise<Response>;
}

const TIMEOUT_MS = 120_000;

export function createTransport(options: ClientOptions): Transport {
  const base = options.url.replace(/\/+$/, "");
  const withToken = tokenKeeper(options.token);
  const send: Transport["send"] = (endpoint, call = {}) => {
    const query = `${new URLSearchParams(Object.entries(call.query ?? {}).filter(([, value]) => value != null))}`;
    const address = base + fillPath(endpoint.path, call.path) + (query && `?${query}`);
    const sendAs = (token: string): Promise<Response> => fetchOk(options, address, initOf(endpoint, call, token));
    return retrying(() => withToken(sendAs), call.signal);
  };
  return {
    send,
    json: async (endpoint, call) => (await send(endpoint, call)).json(),
    async *pages(endpoint, call) {
      let cursor: string | null = null;
      do {
        const response: Response = await send(endpoint, { ...call, query: { ...call.query, cursor } });
        yield new Uint8Array(await response.arrayBuffer());
        cursor = response.headers.get(NEXT_CURSOR_HEADER);
      } while (cursor);
    },
    follow: (link, init = {}) => retrying(() => fetchOk(options, link.startsWith("/") ? base + link : link, init)),
  };
}

function tokenKeeper(token: ClientOptions["token"]): (send: (token: string) => Promise<Response>) => Promise<Response> {
  if (typeof token === "string") return (send) => send(token);
  if (!token) throw new TypeError("The client needs a token or an API key.");
  let current: string | undefined;
  return async (send) => {
    current ??= await token();
    const used = current;
    try {
      return await send(used);
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 401)) throw error;
      if (current === used) current = await token();
      return send(current);
    }
  };
}

function initOf({ method }: Endpoint, { json, body, held, signal }: Call, token: string): RequestInit {
  const headers: Record<string, string> = { Authorization: `Bearer ${token}` };
  if (json !== undefined) headers["Content-Type"] = "application/json";
  else if (body !== undefined && !(body instanceof FormData)) headers["Content-Type"] = "application/octet-stream";
  if (held) headers["If-None-Match"] = held;
  return {
    method,
    headers,
    body: json === undefined ? (body as BodyInit) : JSON.stringify(json, refusingNaN),
    signal: withDeadline(TIMEOUT_MS, signal),
  };
}

async function fetchOk({ fetch = globalThis.fetch }: ClientOptions, url: string, init: RequestInit): Promise<Response> {
  // A link's query is as good as a credential, so no message quotes it.
  const [place] = url.split("?");
  let response: Response;
  try {
    response = await fetch(url, init);
  } catch (error) {
    const { cause, message } = error as Error;
    throw new ApiError(0, `${place} could not be reached: ${(cause as Error | undefined)?.message || message}`);
  }
  if (response.ok || response.status === 304) return response;
  const problem: Partial<ProblemDetails> | undefined = await response.json().catch(() => undefined);
  throw new ApiError(
    response.status,
    problem?.detail ?? `${place} answered ${response.status}.`,
    problem?.code,
    problem,
  );
}

/** JSON would turn NaN into `null`, which removes a mark. */
function refusingNaN(key: string, value: unknown): unknown {
  if (typeof value === "number" && !Number.isFinite(value)) throw new RangeError(`${key} is ${value}.`);
  return value;
}
