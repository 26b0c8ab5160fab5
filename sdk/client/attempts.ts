import type { Bundle } from "../../core/bundle.ts";
import type { Estimate } from "../../core/estimate.ts";
import type * as Wire from "../../protocol/attempts.ts";
import { ROUTES } from "../../protocol/routes.ts";
import { allPages, wholeBundle } from "./paged.ts";
import type { Transport } from "./transport.ts";
import { type StopWatching, type WatchOptions, watch } from "./watch.ts";

/**
 * `attempt` is always the `id` that `startAttempt` gave. Every call rejects with an `ApiError`, and may be repeated
 * without harm.
 */
export interface AttemptCalls {
  /** Starts an attempt, or gets a fresh token for one already started. `conflict` where it began in another cohort. */
  startAttempt(request: Wire.StartAttemptRequest): Promise<Wire.Ticket>;
  /** Resolves once the whole batch is durable. `attempt-full` where it would pass `LIMITS`. */
  appendEvents(attempt: string, batch: Wire.EventBatch): Promise<Wire.AppendReceipt>;
  /**
   * Records marks, choices, covariates, extra time or outcomes.
   *
   * @example
   * await client.updateAttempt(id, { marks: { Q1: 2, Q2: null } }); // Q2's mark is removed
   */
  updateAttempt(attempt: string, update: Wire.AttemptUpdate): Promise<void>;
  /** Says that the student has handed it in, which puts it in the feed. Events and marks that come later are still kept. */
  finishAttempt(attempt: string): Promise<void>;
  /** The attempt with all of its events. */
  readAttempt(attempt: string): Promise<Wire.AttemptDetail>;
  /** Deletes its events and marks, and every old version of them. It can then be started afresh, in any cohort. */
  deleteAttempt(attempt: string): Promise<void>;
  /** `minutes` uses only the start of the log, and no marks. `no-model` until the test has one. */
  readEstimate(attempt: string, options?: { minutes?: number }): Promise<Estimate>;
  /** Calls back with the estimate now, and whenever the attempt changes. */
  watchEstimate(attempt: string, onEstimate: (estimate: Estimate) => void, options?: WatchOptions): StopWatching;
  /** The attempt's model, for scoring on the device. */
  downloadModel(attempt: string): Promise<Bundle>;
  /** The attempt's model, form and rules, and the items that have changed or retired, for scoring on the device. */
  readScoringContext(attempt: string): Promise<Wire.ScoringContext>;
  /** Scores a log with its test's current model, and stores nothing. */
  score(request: Wire.ScoreRequest): Promise<Estimate>;
  /**
   * Erases a student for good, by id or by their name on a marks sheet. Repeat it until it succeeds.
   *
   * @param from The only cohort to erase from. By default an id is erased everywhere.
   * @returns How many attempts, sheets and jobs held them.
   * @throws ApiError `conflict`, with nothing erased, where a name could mean more than one student.
   * @example
   * await client.eraseStudent("Sam Lee", { test: "mock-1", cohort: "11A" });
   */
  eraseStudent(student: string, from?: { test: string; cohort: string }): Promise<Wire.ErasureReceipt>;
}

export function attemptCalls({ send, json, pages }: Transport): AttemptCalls {
  return {
    startAttempt: (request) => json(ROUTES.startAttempt, { json: request }),
    appendEvents: (attempt, batch) => json(ROUTES.appendEvents, { path: { attempt }, json: batch }),
    updateAttempt: async (attempt, update) =>
      void (await send(ROUTES.updateAttempt, { path: { attempt }, json: update })),
    finishAttempt: async (attempt) => void (await send(ROUTES.finishAttempt, { path: { attempt } })),
    async readAttempt(attempt) {
      const read = (cursor?: string): Promise<Wire.AttemptPage> =>
        json(ROUTES.readAttempt, { path: { attempt }, query: { cursor } });
      const all = await allPages(read, ({ eventCount }) => eventCount);
      return { ...all[all.length - 1], events: all.flatMap(({ events }) => events) };
    },
    deleteAttempt: async (attempt) => void (await send(ROUTES.deleteAttempt, { path: { attempt } })),
    readEstimate: (attempt, query) => json(ROUTES.readEstimate, { path: { attempt }, query }),
    watchEstimate(attempt, onEstimate, options = {}) {
      let held: string | undefined;
      const poll = async (signal: AbortSignal): Promise<Estimate | undefined> => {
        const query = { minutes: options.minutes };
        const response = await send(ROUTES.readEstimate, { path: { attempt }, query, held, signal });
        if (response.status === 304) return undefined;
        const estimate = await response.json();
        held = response.headers.get("ETag") ?? undefined;
        return estimate;
      };
      return watch(poll, onEstimate, options);
    },
    downloadModel: (attempt) => wholeBundle(pages(ROUTES.downloadModel, { path: { attempt } })),
    readScoringContext: (attempt) => json(ROUTES.readScoringContext, { path: { attempt } }),
    score: (request) => json(ROUTES.score, { json: request }),
    eraseStudent: (student, from) => json(ROUTES.eraseStudent, { json: { student, ...from } }),
  };
}
