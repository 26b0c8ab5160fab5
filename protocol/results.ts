/** Finished attempts, and one student's work over time. Fields are in the schemas. */
import type { z } from "zod";
import type * as schemas from "./schemas/results.ts";

export type FinishedAttempt = z.infer<typeof schemas.finishedAttempt>;
export type FeedPage = z.infer<typeof schemas.feedPage>;
export type PastAttempt = z.infer<typeof schemas.pastAttempt>;
export type StudentHistory = z.infer<typeof schemas.studentHistory>;
export type TimelineStep = z.infer<typeof schemas.timelineStep>;
