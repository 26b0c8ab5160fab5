/** What a host and a test player send about an attempt, and what they get back. Fields are in the schemas. */
import type { z } from "zod";
import type * as schemas from "./schemas/attempts.ts";
import type { attemptGrant, ticket } from "./schemas/common.ts";

/** What a test-taker's token may do besides writing events. Either lets its holder probe for answers. */
export type AttemptGrant = z.infer<typeof attemptGrant>;

/** Starting is idempotent on `test`, `student` and `attempt`: ask again for a fresh token. */
export type StartAttemptRequest = z.infer<typeof schemas.startAttemptRequest>;

/** Access to one attempt or one cohort, for a host to hand to a browser. */
export type Ticket = z.infer<typeof ticket>;

/** What an attempt's estimate depends on besides its model and its work, for scoring on the device. */
export type ScoringContext = z.infer<typeof schemas.scoringContext>;

export type StreamEvent = z.infer<typeof schemas.streamEvent>;

/**
 * Events from one stream, which is one page load. Batches may repeat, overlap and arrive in any order.
 *
 * The body is JSON under any content type. Sent as `text/plain` with the token inside, it needs no CORS preflight,
 * which a closing page has no time for.
 */
export type EventBatch = z.infer<typeof schemas.eventBatch>;

/** Sent only once every event of the batch is durable. */
export type AppendReceipt = z.infer<typeof schemas.appendReceipt>;

/** Laid over what is already recorded. `null` removes a value. */
export type AttemptUpdate = z.infer<typeof schemas.attemptUpdate>;

export type AttemptSummary = z.infer<typeof schemas.attemptSummary>;

export type AttemptDetail = z.infer<typeof schemas.attemptDetail>;

export type AttemptPage = z.infer<typeof schemas.attemptPage>;

/** A log to score with the test's current model. Nothing of it is stored. */
export type ScoreRequest = z.infer<typeof schemas.scoreRequest>;

export type ErasureRequest = z.infer<typeof schemas.erasureRequest>;

/** How many of each held the student. */
export type ErasureReceipt = z.infer<typeof schemas.erasureReceipt>;
