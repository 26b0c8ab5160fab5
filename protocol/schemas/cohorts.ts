import { z } from "zod";
import { listOf, name } from "../../core/field-schemas.ts";
import { attemptSummary } from "./attempts.ts";
import { attemptId, cohortId, minutesQuery, nextPage, tokenSeconds } from "./common.ts";
import { message, scheduledFlag } from "./core-types.ts";
import { estimate } from "./estimate.ts";
import { object, strictObject } from "./objects.ts";

export const cohortPath = object({ cohort: cohortId });
export const cohortQuery = object({ cursor: attemptId.optional(), minutes: minutesQuery });
export const cohortGrant = z.literal("jobs");

export const openCohortRequest = strictObject({
  test: name,
  cohort: name,
  grants: listOf(cohortGrant, 1).optional(),
  /** How long the token lasts. An hour by default. */
  tokenSeconds,
});

export const cohortAttempt = object({
  ...attemptSummary.shape,
  /** Absent until the test has a model. */
  estimate: estimate.optional(),
  /** Why the model could not score this attempt. */
  unscored: z.string().optional(),
  /** The same as data. */
  unscoredReason: message.optional(),
  /** Which flags hold, by the seconds since `lastEventAt`. The client turns it into `flags`. */
  flagSchedule: z.array(scheduledFlag).optional(),
});

export const cohortPage = object({
  /** In a fixed order that means nothing. */
  attempts: z.array(cohortAttempt),
  /** The `cursor` of the next page, where there is one. */
  next: nextPage,
});
