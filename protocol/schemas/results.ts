/** What is read once attempts are over, or of one student across them. */
import { z } from "zod";
import { name } from "../../core/field-schemas.ts";
import { attemptSummary } from "./attempts.ts";
import { cohortRow } from "./cohorts.ts";
import { flag } from "./core-types.ts";
import { ability } from "./estimate.ts";
import { object, strictObject } from "./objects.ts";

export const feedQuery = object({
  cursor: z
    .string()
    .regex(/^\d{1,12}\.\d{1,6}(\.[0-9a-f]{24}(-[0-9a-f]{24}){2})?$/, "This is not a cursor that the feed gave")
    .optional(),
});

export const finishedAttempt = object({ ...cohortRow.omit({ flagSchedule: true }).shape, flags: z.array(flag) });

export const feedPage = object({
  attempts: z.array(finishedAttempt),
  /** The ids of finished attempts that have since been deleted or erased. Drop what you hold of them. */
  removed: z.array(z.string()),
  /** Keep it once the attempts are safe with you, and send it next time. */
  cursor: z.string(),
  /** False once the feed has been read to its present end. */
  more: z.boolean(),
});

export const historyRequest = strictObject({ student: name });

export const pastAttempt = object({
  ...attemptSummary.pick({
    id: true,
    test: true,
    attempt: true,
    cohort: true,
    startedAt: true,
    finishedAt: true,
    progress: true,
  }).shape,
  model: z.string().optional(),
  ability: ability.optional(),
  /** The change in ability since `since`, the id of their last finished attempt with the same `scaleId`. */
  growth: object({ since: z.string(), estimate: z.number(), se: z.number() }).optional(),
});

export const studentHistory = object({
  student: z.string(),
  /** Oldest first. */
  attempts: z.array(pastAttempt),
}).meta({ id: "StudentHistory" });

export const timelineStep = object({
  item: z.string(),
  /** The visit's events are those of the attempt from `firstEvent`, up to the next step's. */
  firstEvent: z.int(),
  /** From the attempt's first event to the visit's first. Absent where the log has no times. */
  at: z.number().optional(),
  seconds: z.number().optional(),
  /** Given on the last visit to the item. */
  mark: z.number().optional(),
  /** From the work and the marks up to the end of this step. */
  ability: ability.optional(),
});

export const timeline = object({ steps: z.array(timelineStep) }).meta({ id: "Timeline" });
