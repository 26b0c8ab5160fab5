/** The typed client for the whole API, for browsers and for hosts' servers. */
import { type AttemptCalls, attemptCalls } from "./attempts.ts";
import { type BankCalls, bankCalls } from "./banks.ts";
import { type CohortCalls, cohortCalls } from "./cohorts.ts";
import { type JobCalls, jobCalls } from "./jobs.ts";
import { type ModelCalls, modelCalls } from "./models.ts";
import { type ResultCalls, resultCalls } from "./results.ts";
import { type StandardsCalls, standardsCalls } from "./standards.ts";
import { type ClientOptions, createTransport } from "./transport.ts";

export type { Estimate } from "../../core/estimate.ts";
export * from "../../protocol/index.ts";
export type { JobFile, JobFiles } from "./jobs.ts";
export { ApiError } from "./retry.ts";
export type { ClientOptions } from "./transport.ts";
export type { StopWatching, WatchOptions } from "./watch.ts";

export interface Client
  extends AttemptCalls,
    BankCalls,
    CohortCalls,
    ResultCalls,
    ModelCalls,
    JobCalls,
    StandardsCalls {}

/**
 * Makes a client for the whole API. Each call tries a lost connection, a 429 or a 5xx five times, follows pages, and
 * rejects with an `ApiError`.
 *
 * @param options The API's `url`, and a `token`: an API key, a token, or a function that gets one. `fetch` is the global
 * one by default.
 * @throws TypeError where there is no `token`.
 * @example
 * const client = createClient({ url: "http://127.0.0.1:8787", token: process.env.WORKINGS_API_KEY });
 * const { id, token } = await client.startAttempt({ test: "mock-1", student: "0042", cohort: "11A" });
 */
export function createClient(options: ClientOptions): Client {
  const transport = createTransport(options);
  return {
    ...attemptCalls(transport),
    ...bankCalls(transport),
    ...cohortCalls(transport),
    ...resultCalls(transport),
    ...modelCalls(transport),
    ...jobCalls(transport),
    ...standardsCalls(transport),
  };
}
