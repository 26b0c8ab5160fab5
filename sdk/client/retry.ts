import type { Message } from "../../core/messages/index.ts";
import type { ProblemCode, ProblemDetails } from "../../protocol/problem.ts";

/** What every call of the client throws where the server refuses it or cannot be reached. */
export class ApiError extends Error {
  override readonly name: string = "ApiError";
  /** 0 where the server could not be reached. */
  readonly status: number;
  /** Absent where the answer did not come from Workings. */
  readonly code?: ProblemCode;
  /** The cause as data, where it lies in what was sent. `wordMessage` words it for another reader. */
  readonly reason?: Message;
  /** Where a marks sheet's layout is in doubt: the nearest reading, to correct and upload with the file. */
  readonly layout?: ProblemDetails["layout"];

  constructor(status: number, message: string, code?: ProblemCode, details?: Partial<ProblemDetails>) {
    super(message);
    this.status = status;
    this.code = code;
    this.reason = details?.reason;
    this.layout = details?.layout;
  }
}

const TRIES = 5;
const FIRST_WAIT_MS = 200;

export const isPassing = ({ status }: ApiError): boolean => status === 0 || status === 429 || status >= 500;

/** Every call of the API may be repeated without harm, so one that fails in passing is tried again. */
export async function retrying<T>(call: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  for (let tries = 1; ; tries++) {
    signal?.throwIfAborted();
    try {
      return await call();
    } catch (error) {
      if (!(error instanceof ApiError && isPassing(error)) || tries === TRIES) throw error;
    }
    await pause(FIRST_WAIT_MS * 2 ** (tries - 1) * (0.5 + Math.random()), signal);
  }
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

/** Aborts after so long, or with `signal`. `AbortSignal.any` would do, but is newer than the oldest browsers supported. */
export function withDeadline(milliseconds: number, signal?: AbortSignal): AbortSignal {
  const timeout = AbortSignal.timeout(milliseconds);
  if (!signal) return timeout;
  if (signal.aborted) return signal;
  const either = new AbortController();
  for (const one of [timeout, signal])
    one.addEventListener("abort", () => either.abort(one.reason), { signal: either.signal });
  return either.signal;
}
