/** Sends the client's requests: credentials, retries, and problem+json turned into errors. */
import { NEXT_CURSOR_HEADER } from "../../core/wire/models.ts";
import type { Problem, ProblemCode } from "../../core/wire/problem.ts";
import { type Endpoint, fillPath } from "../../core/wire/routes.ts";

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

export class ApiError extends Error {
  override readonly name: string = "ApiError";
  /** 0 where the server could not be reached. */
  readonly status: number;
  /** Absent where the answer did not come from Workings. */
  readonly code?: ProblemCode;

  constructor(status: number, message: string, code?: ProblemCode) {
    super(message);
    this.status = status;
    this.code = code;
  }
}

export interface Call {
  path?: Record<string, string>;
  query?: object;
  json?: unknown;
  body?: Blob | Uint8Array | string;
  /** The ETag of the version already held. The answer is then 304 if it still stands. */
  held?: string;
  signal?: AbortSignal;
}

export interface Transport {
  send(endpoint: Endpoint, call?: Call): Promise<Response>;
  json<T>(endpoint: Endpoint, call?: Call): Promise<T>;
  /** Follows a file's pages to its end. */
  pages(endpoint: Endpoint, call: Call): AsyncIterable<Uint8Array<ArrayBuffer>>;
}

/** Every call of the API may be repeated without harm, so any that fails in passing is tried again. */
const TRIES = 5;
const FIRST_WAIT_MS = 200;
const TIMEOUT_MS = 120_000;

export const isPassing = ({ status }: ApiError): boolean => status === 0 || status === 429 || status >= 500;

export function createTransport(options: ClientOptions): Transport {
  const sendWithToken = tokenKeeper(options);
  const transport: Transport = {
    async send(endpoint, call = {}) {
      for (let tries = 1; ; tries++) {
        try {
          return await sendWithToken(endpoint, call);
        } catch (error) {
          if (!(error instanceof ApiError && isPassing(error)) || tries === TRIES) throw error;
        }
        await pause(FIRST_WAIT_MS * 2 ** (tries - 1) * (0.5 + Math.random()), call.signal);
      }
    },
    json: async (endpoint, call) => (await transport.send(endpoint, call)).json(),
    async *pages(endpoint, call) {
      let cursor: string | null = null;
      do {
        const response: Response = await transport.send(endpoint, { ...call, query: { ...call.query, cursor } });
        yield new Uint8Array(await response.arrayBuffer());
        cursor = response.headers.get(NEXT_CURSOR_HEADER);
      } while (cursor);
    },
  };
  return transport;
}

/** Ends early, and without an error, on `signal`. */
export function pause(milliseconds: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const finish = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", finish);
      resolve();
    };
    const timer = setTimeout(finish, signal?.aborted ? 0 : milliseconds);
    signal?.addEventListener("abort", finish);
  });
}

function tokenKeeper(options: ClientOptions): (endpoint: Endpoint, call: Call) => Promise<Response> {
  const { token } = options;
  if (typeof token === "string") return (endpoint, call) => sendOnce(options, token, endpoint, call);
  let current: string | undefined;
  return async (endpoint, call) => {
    current ??= await token();
    const used = current;
    try {
      return await sendOnce(options, used, endpoint, call);
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 401)) throw error;
      if (current === used) current = await token();
      return sendOnce(options, current, endpoint, call);
    }
  };
}

async function sendOnce(options: ClientOptions, token: string, endpoint: Endpoint, call: Call): Promise<Response> {
  const { url, fetch = globalThis.fetch } = options;
  const { json, body, held, signal } = call;
  signal?.throwIfAborted();
  const headers: Record<string, string> = { Authorization: `Bearer ${token}` };
  if (json !== undefined) headers["Content-Type"] = "application/json";
  else if (body !== undefined) headers["Content-Type"] = "application/octet-stream";
  if (held) headers["If-None-Match"] = held;
  const query = `${new URLSearchParams(Object.entries(call.query ?? {}).filter(([, value]) => value != null))}`;
  const address = url.replace(/\/+$/, "") + fillPath(endpoint.path, call.path) + (query && `?${query}`);
  const init = {
    method: endpoint.method,
    headers,
    body: json === undefined ? (body as BodyInit) : JSON.stringify(json, refusingNaN),
    signal: AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), ...(signal ? [signal] : [])]),
  };
  let response: Response;
  try {
    response = await fetch(address, init);
  } catch (error) {
    signal?.throwIfAborted();
    const { cause, message } = error as Error;
    throw new ApiError(0, `${url} could not be reached: ${(cause as Error | undefined)?.message || message}`);
  }
  if (response.ok || response.status === 304) return response;
  const problem: Partial<Problem> | undefined = await response.json().catch(() => undefined);
  throw new ApiError(response.status, problem?.detail ?? `${url} answered ${response.status}.`, problem?.code);
}

/** JSON would turn NaN into `null`, which removes a mark. */
function refusingNaN(key: string, value: unknown): unknown {
  if (typeof value === "number" && !Number.isFinite(value)) throw new RangeError(`${key} is ${value}.`);
  return value;
}
