import { z } from "zod";
import { listOf, name } from "../../core/field-schemas.ts";
import { attemptSummary } from "./attempts.ts";
import { attemptId, cohortId, minutesQuery, nextPage, tokenSeconds } from "./common.ts";
import { message, scheduledFlag, strategy } from "./core-types.ts";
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

export const cohortRow = object({
  ...attemptSummary.shape,
  /** The bank's maximum for each marked item, where it states one for the version that the student saw. */
  maxima: z.record(z.string(), z.number()).optional(),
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
  attempts: z.array(cohortRow),
  /** The `cursor` of the next page, where there is one. */
  next: nextPage,
});

export const cohortItemQuery = object({ item: name, cursor: attemptId.optional() });

export const cohortItem = object({
  item: z.string(),
  /** These three are from the bank's table. */
  max: z.number().optional(),
  topic: z.string().optional(),
  retired: z.boolean().optional(),
  /** The current model, which the rest is by. */
  model: z.string().optional(),
  /** Why a check has named it. */
  changed: z.array(message).optional(),
  /** As the model found them in training, with their shares and pass rates there. */
  strategies: z.array(strategy).optional(),
  /** Why it has none. */
  noStrategies: message.optional(),
  commonWrongAnswers: z.array(object({ answer: z.string(), students: z.int(), share: z.number() })).optional(),
  /** Those who have reached it. */
  students: z.array(
    object({
      /** The attempt's. */
      id: z.string(),
      student: z.string(),
      mark: z.number().optional(),
      /** The choice that the host recorded, or else the last action that gave an answer. */
      answer: z.string().optional(),
      seconds: z.number().optional(),
      strategy: object({ id: z.int(), label: z.string(), probability: z.number() }).optional(),
      rapidGuess: z.literal(true).optional(),
      skipped: z.literal(true).optional(),
    }),
  ),
});

export const cohortItemPage = object({ ...cohortItem.shape, next: nextPage });
