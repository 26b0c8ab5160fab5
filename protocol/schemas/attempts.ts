/** Requests are strict, so that a misspelt field is an error and not a mark quietly lost. */
import { z } from "zod";
import type { ActionEvent } from "../../core/attempt.ts";
import { boundedNumber, listOf, name } from "../../core/field-schemas.ts";
import { LIMITS } from "../limits.ts";
import { sittingFields } from "./banks.ts";
import { attemptGrants, attemptId, byName, minutesQuery, nextPage, timestamp, tokenSeconds } from "./common.ts";
import { message, schemaOf } from "./core-types.ts";
import { object, strictObject } from "./objects.ts";

const timeAllowance = z.number().min(0.1).max(10).describe("1.25 for 25% extra time.");
const mark = boundedNumber.min(0);
const milliseconds = z.number().min(0).max(1e15).describe("Milliseconds.");
const numbersByName = z.record(z.string(), z.number());
const inefficiency = z.enum(["tooFast", "tooSlow"]);
const textsByName = z.record(z.string(), z.string());
const eventFields = {
  item: name,
  /** A short label such as `choose:B`. */
  action: name,
  /** The platform's name for the kind of item, such as `MCSS`. */
  itemType: name.optional(),
  /** The separately timed part of the test that it happened in. */
  block: name.optional(),
};
const actionEvent = schemaOf<ActionEvent>()(
  strictObject({ ...eventFields, time: boundedNumber.optional().describe("Seconds.") }),
);

export const attemptPath = object({ attempt: attemptId });
export const estimateQuery = object({ minutes: minutesQuery });

export const startAttemptRequest = strictObject({
  test: name,
  student: name,
  /** Tells a student's retakes apart. */
  attempt: name.optional().describe("A retake's name."),
  /** The class or sitting that lists this attempt. It cannot change later. */
  cohort: name.optional(),
  /** The student's time allowance over the standard one: 1.25 for 25% extra time. */
  timeAllowance: timeAllowance.optional(),
  ...sittingFields,
  /** The version of each item that the student is shown. By default it is the bank's as the attempt starts. */
  versions: byName(name).optional(),
  grants: attemptGrants.optional(),
  /** How long the token lasts. An hour by default. */
  tokenSeconds,
});

export const streamEvent = strictObject({
  /** Counts from 0 within the stream. The first event stored under a number stands. */
  seq: z.int().min(0),
  /** Milliseconds on the stream's clock: `Date.now()` when the stream began, plus monotonic time since. */
  time: milliseconds,
  ...eventFields,
});

export const eventBatch = strictObject({
  /** Random, and never used again. */
  stream: z.string().min(1).max(LIMITS.streamIdLength).describe("A random id for one page load."),
  events: listOf(streamEvent, LIMITS.eventsPerBatch),
  /**
   * The stream's clock as the request leaves, or `Date.now()` for a stream that an earlier page load left unsent.
   * It lets the server line up streams across a change of clock or of device.
   */
  sentAt: milliseconds.optional().describe("The stream's clock as the request leaves."),
  /** For a request that cannot have an Authorization header. */
  token: z.string().optional().describe("In place of the Authorization header."),
});

export const appendReceipt = object({
  /** How many were new. */
  added: z.int(),
  /** How many the attempt now holds. */
  eventCount: z.int(),
  /** How long the page may wait before it sends more: not long while somebody is watching. */
  sendAfterSeconds: z.number(),
});

export const attemptUpdate = strictObject({
  marks: byName(mark.nullable()).optional(),
  covariates: byName(boundedNumber.nullable()).optional(),
  timeAllowance: timeAllowance.nullish(),
  /** An outside measure of ability, exported for training. Never a feature. */
  ability: boundedNumber.nullish(),
  /** Whether the student went on to use their time well, exported for training. Never a feature. */
  efficient: z.boolean().nullish(),
  /** Why not, where `efficient` is false. */
  inefficiency: inefficiency.nullish(),
  /** A group to report figures and item bias by, exported for evaluation. Never a feature. */
  group: name.nullish(),
  /** The option chosen on each multiple-choice item, such as `B`. */
  choices: byName(name.nullable()).optional(),
  /** The version of an item that the student was shown, where that is not the bank's as the attempt started. */
  versions: byName(name.nullable()).optional(),
});

export const scoreRequest = strictObject({
  test: name,
  student: name.optional(),
  attempt: name.optional(),
  /** In order, with times in seconds. */
  events: listOf(actionEvent, LIMITS.eventsPerAttempt).optional(),
  marks: byName(mark).optional(),
  /** The option chosen on each multiple-choice item, such as `B`. */
  choices: byName(name).optional(),
  covariates: byName(boundedNumber).optional(),
  timeAllowance: timeAllowance.optional(),
  ...sittingFields,
  versions: byName(name).optional(),
  finished: z.boolean().optional(),
  /** Use only the first so many minutes of the log. */
  minutes: z.number().positive().optional(),
});

export const scoringContext = object({
  /** The hash of the model that scores the attempt now. */
  model: z.string(),
  /** In an adaptive test, the share of students who have had each item. */
  exposure: z.record(z.string(), z.number()).optional(),
  ...sittingFields,
  timeAllowance: z.number().optional(),
  /** The items that the model is not trusted on in this attempt, and why. */
  changed: z.array(object({ id: z.string(), messages: z.array(message) })),
  retired: z.array(z.string()),
});

export const attemptSummary = object({
  id: z.string(),
  test: z.string(),
  student: z.string(),
  attempt: z.string().optional(),
  cohort: z.string().optional(),
  /** ISO 8601, by the server's clock. */
  startedAt: timestamp,
  /** When anything last arrived. ISO 8601, by the server's clock. */
  updatedAt: timestamp,
  /** When the latest event happened, by the server's clock. Idle time counts from here. */
  lastEventAt: timestamp.optional(),
  /** When the host finished it. */
  finishedAt: timestamp.optional(),
  /** Its form: any other item was not given. Absent where none was named, and for an adaptive test. */
  items: z.array(z.string()).optional(),
  adaptive: z.literal(true).optional(),
  /** In minutes, before `timeAllowance`. */
  timeLimit: z.number().optional(),
  progress: object({
    /** Finished by the host, or marked on every item of its form. */
    finished: z.boolean(),
    /** How many of its items have been visited or marked. */
    reached: z.int(),
    marked: z.int(),
    /** The length of its form, or an adaptive test's `maxItems`. */
    of: z.int().optional(),
  }),
  eventCount: z.int(),
  /** The items with any event, in the order first visited. */
  visited: z.array(z.string()),
  /** The item of the latest event. */
  currentItem: z.string().optional(),
  /** From the first event to the last. */
  seconds: z.number(),
  marks: numbersByName,
  timeAllowance: z.number().optional(),
});

export const attemptDetail = object({
  ...attemptSummary.shape,
  /** In order, with times in seconds since 1970. */
  events: z.array(actionEvent),
  covariates: numbersByName,
  ability: z.number().optional(),
  efficient: z.boolean().optional(),
  inefficiency: inefficiency.optional(),
  group: z.string().optional(),
  choices: textsByName.optional(),
  /** The version that the student saw of each of its items that has one. */
  versions: textsByName.optional(),
});

/** A long attempt's events come in pages. */
export const attemptPage = object({ ...attemptDetail.shape, next: nextPage });

export const erasureRequest = strictObject({
  /** An id, or a name on a marks sheet. */
  student: name,
  test: name.optional(),
  /** Confines the erasure to this cohort of `test`, so that namesakes elsewhere stay. */
  cohort: name.optional().describe("With `test`, the only cohort to erase from."),
}).refine(({ test, cohort }) => (test === undefined) === (cohort === undefined), "Give `test` and `cohort` together");

export const erasureReceipt = object({ attempts: z.int(), sheets: z.int(), jobs: z.int() });
